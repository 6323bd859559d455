"""From a DICOM file to one image: choosing a frame, and decoding it whole or not at all."""

from functools import cache
from typing import Any

from numpy.typing import NDArray
from PIL import Image
from pydicom import Dataset, uid
from pydicom.encaps import get_frame
from pydicom.pixels.decoders.base import Decoder, get_decoder
from pydicom.pixels.utils import as_pixel_options, get_expected_length

from multicue.errors import ReadError
from multicue.readers.dicom import jpeg
from multicue.readers.dicom.datasets import CUT_OFF, numbers, opened
from multicue.readers.dicom.display import displayed
from multicue.readers.images import reduce
from multicue.readers.limits import check_pixels
from multicue.records import Record, Sample

PLUGINS = {
    uid.JPEGBaseline8Bit: "pillow",
    uid.RLELossless: "pydicom",
    **dict.fromkeys(uid.JPEGLSTransferSyntaxes, "pyjpegls"),
    **dict.fromkeys(uid.JPEG2000TransferSyntaxes, "pylibjpeg"),
    **dict.fromkeys(jpeg.SYNTAXES, "libjpeg-turbo"),
}
"""One decoder for each syntax, so that pixels do not depend on what else is installed."""

_PIXEL_KEYWORDS = ("PixelData", "FloatPixelData", "DoubleFloatPixelData")
_TRAILING_BYTES = 64
"""Writers pad a stream after its end marker, seldom by more than a word."""


def read_sample(record: Record, side: int | None) -> Sample:
    """The image of the file `record.source`; of several frames, the middle one."""
    with opened(record.source) as dataset:
        if not any(dataset.get(keyword) for keyword in _PIXEL_KEYWORDS):
            raise ReadError(f"{CUT_OFF}: it ends before its pixels do.")
        check_pixels(dataset.Columns, dataset.Rows)
        dataset.NumberOfFrames = frames = max([1, *map(int, numbers(dataset, "NumberOfFrames"))])
        frame = frames // 2
        image = Image.fromarray(displayed(_stored_values(dataset, frame), dataset, frame))
    if frames > 1:
        record.message = f"The middle frame was read: {frame + 1} of {frames}."
    return Sample(record, reduce(image, side), image.size)


def _stored_values(dataset: Dataset, frame: int) -> NDArray[Any]:
    syntax = dataset.file_meta.TransferSyntaxUID
    decoder = _decoder(syntax)
    if not _is_whole(dataset, frame):
        raise ReadError(f"{CUT_OFF}: its pixel data ends early.")
    try:
        return decoder.as_array(
            dataset, index=frame, decoding_plugin=PLUGINS.get(syntax, ""), **as_pixel_options(dataset)
        )[0]
    except (RuntimeError, ValueError):
        raise ReadError(f"{CUT_OFF}: its pixel data ({syntax.name}) cannot be decoded.") from None


@cache
def _decoder(syntax: uid.UID) -> Decoder:
    if syntax in jpeg.SYNTAXES:
        decoder = Decoder(syntax)
        decoder.add_plugin(PLUGINS[syntax], (jpeg.__name__, jpeg.decode_frame.__name__))
        return decoder
    if syntax in PLUGINS or syntax in uid.UncompressedTransferSyntaxes:
        return get_decoder(syntax)
    name = syntax.name if syntax.type == "Transfer Syntax" else "a private transfer syntax"
    raise ReadError(f"The pixels are stored as {name}, which cannot be read. Export the file uncompressed.")


def _is_whole(dataset: Dataset, frame: int) -> bool:
    syntax = dataset.file_meta.TransferSyntaxUID
    pixels = next(dataset[keyword].value for keyword in _PIXEL_KEYWORDS if keyword in dataset)
    if not syntax.is_encapsulated:
        return len(pixels) >= get_expected_length(dataset)
    if syntax == uid.RLELossless:  # It has no end marker; its decoder counts the bytes.
        return True
    stream = get_frame(pixels, frame, number_of_frames=dataset.NumberOfFrames)
    return jpeg.END_OF_IMAGE in stream.rstrip(b"\0")[-_TRAILING_BYTES:]
