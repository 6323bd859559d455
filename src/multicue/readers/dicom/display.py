"""Stored values to what a viewer shows, in the order of DICOM PS3.3 C.11.

1. The Modality LUT, or else rescale slope and intercept.
2. The first VOI LUT, or else the first window, or else a range taken from the pixels.
3. One inversion, for MONOCHROME1, for PresentationLUTShape INVERSE, or for both.
4. Padding turns black.

pydicom's functions for these steps are not used: they wrap around on 8-bit tables and on rescaled
values, and work on every pixel in double precision.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydicom import Dataset
from pydicom.pixels.processing import apply_color_lut

from multicue.arrays import Doubles, Mask
from multicue.readers import tones
from multicue.readers.dicom.datasets import numbers, text, values

WELL_FILLED = 0.5
"""Pixels that span this share of their stored bits' range were scaled for that range, and keep it."""


def displayed(stored: NDArray[Any], dataset: Dataset, frame: int) -> NDArray[np.uint8]:
    """One frame as 8-bit greys (rows, columns) or RGB (rows, columns, 3)."""
    stored = stored.astype(stored.dtype.newbyteorder("="), copy=False)
    if text(dataset, "PhotometricInterpretation") == "PALETTE COLOR":
        return _colours(apply_color_lut(stored, dataset)[..., :3])
    if dataset.SamplesPerPixel > 1:  # pydicom has turned YBR into RGB.
        return tones.stretch(stored, 0, 2**dataset.BitsStored - 1)
    if stored.itemsize > 2:
        return _greys(stored, stored, dataset, frame)
    # Transform each possible value once, and look the pixels up.
    codes = np.arange(256**stored.itemsize, dtype=f"u{stored.itemsize}")
    return _greys(codes.view(stored.dtype), stored, dataset, frame)[stored.view(codes.dtype)]


def _colours(colours: NDArray[Any]) -> NDArray[np.uint8]:
    """A palette's 16-bit entries sometimes hold 8-bit values."""
    return tones.stretch(colours, 0, 255 if colours.max() <= 255 else 65535)


def _greys(levels: NDArray[Any], stored: NDArray[Any], dataset: Dataset, frame: int) -> NDArray[np.uint8]:
    """The grey of each of `levels`, in the image whose pixels are `stored`."""
    rescale = _functional_group(dataset, frame, "PixelValueTransformationSequence")
    measured = _modality(levels, rescale)
    greys = _voi(measured, _functional_group(dataset, frame, "FrameVOILUTSequence"))
    if greys is None:
        greys = tones.stretch(measured, *_own_range(stored, dataset, rescale))
    if "MONOCHROME1" in text(dataset, "PhotometricInterpretation") or (
        text(dataset, "PresentationLUTShape") == "INVERSE"
    ):
        greys = ~greys
    greys[_is_padding(levels, dataset)] = 0
    return greys


def _functional_group(dataset: Dataset, frame: int, keyword: str) -> Dataset:
    """Where a step's settings are. Enhanced files keep them for each frame, or once for all."""
    own = dataset.get("PerFrameFunctionalGroupsSequence") or []
    for groups in (*own[frame : frame + 1], *(dataset.get("SharedFunctionalGroupsSequence") or [])):
        if groups.get(keyword):
            return groups[keyword][0]  # type: ignore[no-any-return]
    return dataset


def _modality(stored: NDArray[Any], settings: Dataset) -> Doubles:
    levels = stored.astype(np.float64)
    if table := _first_table(settings, "ModalityLUTSequence"):
        return _look_up(levels, table)[0].astype(np.float64)
    slope, intercept = numbers(settings, "RescaleSlope") or [1], numbers(settings, "RescaleIntercept") or [0]
    return levels * (slope[0] or 1) + intercept[0]


def _voi(measured: Doubles, settings: Dataset) -> NDArray[np.uint8] | None:
    if table := _first_table(settings, "VOILUTSequence"):
        looked_up, top = _look_up(measured, table)
        return tones.stretch(looked_up, 0, top)
    centres, widths = numbers(settings, "WindowCenter"), numbers(settings, "WindowWidth")
    if not (centres and widths and widths[0] > 0):
        return None
    centre, width, function = centres[0], widths[0], text(settings, "VOILUTFunction")
    if function == "SIGMOID":
        return tones.stretch(np.tanh(2 * (measured - centre) / width), -1, 1)
    # LINEAR counts whole values, so its window is one shorter; that means nothing for a width of 1 or less.
    shorter = function != "LINEAR_EXACT" and width > 1
    return tones.stretch(measured, centre - width / 2, centre + width / 2 - shorter)


def _own_range(stored: NDArray[Any], dataset: Dataset, rescale: Dataset) -> tuple[float, float]:
    """Black and white for a file without a window."""
    sample = tones.thinned(stored)
    low, high = tones.robust_range(_modality(sample[~_is_padding(sample, dataset)], rescale))
    if stored.dtype.kind == "f":
        return low, high
    count = 2**dataset.BitsStored
    ends = np.array([0, count - 1]) - (count // 2 if stored.dtype.kind == "i" else 0)
    least, most = sorted(_modality(ends, rescale))
    return (least, most) if count <= 256 or high - low >= WELL_FILLED * (most - least) > 0 else (low, high)


def _is_padding(stored: NDArray[Any], dataset: Dataset) -> Mask:
    ends = numbers(dataset, "PixelPaddingValue")
    if not ends:
        return np.zeros(stored.shape, bool)
    # The cast mends a negative value that was written as unsigned.
    limits = np.array(ends + numbers(dataset, "PixelPaddingRangeLimit"), np.int64).astype(stored.dtype)
    return (stored >= limits.min()) & (stored <= limits.max())  # type: ignore[no-any-return]


def _first_table(settings: Dataset, keyword: str) -> Dataset | None:
    return next((item for item in settings.get(keyword) or [] if item.get("LUTData")), None)


def _look_up(levels: Doubles, table: Dataset) -> tuple[NDArray[Any], int]:
    """A LUT's entries for levels that are rounded and clipped to it, and the greatest entry it allows."""
    count, first, bits = values(table, "LUTDescriptor")
    if isinstance(table.LUTData, bytes):
        word = ">u2" if table.original_encoding[1] is False else "<u2"
        entries = np.frombuffer(table.LUTData, "u1" if len(table.LUTData) == count else word)
    else:
        entries = np.array(values(table, "LUTData"))
    if first >= 2**15 and levels.min() < 0:  # Written as unsigned, for values that are not.
        first -= 2**16
    index = np.nan_to_num(np.rint(levels - first)).clip(0, len(entries) - 1).astype(np.intp)
    return entries[index], max(2**bits - 1, int(entries.max()))
