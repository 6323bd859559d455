"""A pydicom decoding plug-in for lossless and 12-bit JPEG, by libjpeg-turbo.

pydicom's own choices are under the GPL, or cannot read 12 bits and abort the process on a damaged stream.
"""

from typing import Any

import imagecodecs
import numpy as np
from numpy.typing import NDArray
from pydicom import uid
from pydicom.pixels.decoders.base import DecodeRunner

SYNTAXES = (uid.JPEGExtended12Bit, uid.JPEGLossless, uid.JPEGLosslessSV1)
DECODER_DEPENDENCIES = dict.fromkeys(SYNTAXES, ("imagecodecs",))

END_OF_IMAGE = b"\xff\xd9"


def is_available(syntax: str) -> bool:
    return syntax in SYNTAXES


def decode_frame(stream: bytes, runner: DecodeRunner) -> bytes:
    """One frame's samples, interleaved, and in the colour space in which they were stored."""
    frame = _decode(stream, runner)
    # Where data ends early, libjpeg paints the rest flat. Then bytes added at the end change the picture.
    if frame[-1].min() == frame[-1].max() > 0:
        longer = stream[: stream.rindex(END_OF_IMAGE)] + b"\x55" * frame[0].nbytes + END_OF_IMAGE
        if not np.array_equal(frame, _decode(longer, runner)):
            raise EOFError
    runner.set_option("planar_configuration", 0)
    runner.set_option("bits_allocated", 8 * frame.itemsize)
    return frame.tobytes()


def _decode(stream: bytes, runner: DecodeRunner) -> NDArray[Any]:
    space = "RGB" if runner.samples_per_pixel == 3 else None  # The same in and out: no conversion.
    return imagecodecs.jpeg8_decode(stream, colorspace=space, outcolorspace=space)
