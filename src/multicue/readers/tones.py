"""From deep or measured values to the 256 greys of a screen."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

USUAL_DEPTHS = (8, 10, 12, 14, 16)
"""Bits that cameras and detectors fill. Files pad them to 16 and seldom say so."""

TAIL_PERCENT = 0.5
TAIL_REACH = 0.25
"""A value is an outlier when it lies beyond the outer percentiles by this share of their distance."""

SAMPLE_SIDE = 512
"""Percentiles are taken on a grid of about this many pixels a side."""


def stretch(values: NDArray[Any], black: float, white: float) -> NDArray[np.uint8]:
    """Map `black` to 0 and `white` to 255, clipping what lies outside. NaN becomes 0."""
    greys = np.subtract(values, black, dtype=np.result_type(values, np.float32))
    greys *= 255 / (white - black) if white != black else 0
    np.nan_to_num(greys, copy=False)
    return np.rint(greys.clip(0, 255, out=greys), out=greys).astype(np.uint8)  # type: ignore[no-any-return]


def thinned(values: NDArray[Any]) -> NDArray[Any]:
    """An even grid of an image's pixels, for statistics."""
    height, width = values.shape[:2]
    return values[:: max(1, height // SAMPLE_SIDE), :: max(1, width // SAMPLE_SIDE)]


def robust_range(values: NDArray[Any]) -> tuple[float, float]:
    """The least and greatest value, but for outliers such as dead pixels and burned-in markers.

    Cutting at the percentiles themselves would change the contrast of an image that has no outliers.
    """
    values = values[np.isfinite(values)]
    if not values.size:
        return 0.0, 0.0
    low, high = np.percentile(values, [TAIL_PERCENT, 100 - TAIL_PERCENT])
    if high > low:
        reach = TAIL_REACH * (high - low)
        values = values[(values >= low - reach) & (values <= high + reach)]
    return float(values.min()), float(values.max())


def eight_bit(values: NDArray[Any]) -> NDArray[np.uint8]:
    """For a file that states neither black nor white: scale by the least usual depth that holds it."""
    return stretch(values, *_implied_range(values))


def _implied_range(values: NDArray[Any]) -> tuple[float, float]:
    is_float = values.dtype.kind == "f"
    finite = values[np.isfinite(values)] if is_float else values
    if finite.size and finite.min() >= 0:
        brightest = finite.max()
        for white in (2**depth - 1 for depth in ((1, *USUAL_DEPTHS) if is_float else USUAL_DEPTHS)):
            # Floats far below a usual white are measurements, on a scale of their own.
            if (white / 4 if is_float else 0) <= brightest <= white:
                return 0, white
    return robust_range(thinned(values))
