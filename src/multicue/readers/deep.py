"""PNG and TIFF files with more than 8 bits a sample.

Pillow keeps only the high byte of deep colour, which leaves a 12-bit image nearly black.
"""

import io
import mmap
from contextlib import AbstractContextManager, nullcontext
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, PngImagePlugin, TiffImagePlugin
from PIL.ExifTags import Base as Tag

from multicue.readers import tones

_WHITE_IS_ZERO, _BLACK_IS_ZERO, _RGB = 0, 1, 2
_FLOAT = 3
_SEPARATE_PLANES = 2

# NumPy's default type is a common one in TIFF files. Pillow can unpack it, but does not list it.
for _order, _raw_mode in ((TiffImagePlugin.II, "F;64F"), (TiffImagePlugin.MM, "F;64BF")):
    TiffImagePlugin.OPEN_INFO.setdefault((_order, _BLACK_IS_ZERO, (_FLOAT,), 1, (64,), ()), ("F", _raw_mode))


def is_deep(file: Image.Image) -> bool:
    """Whether the current page of a file, not yet loaded, is for `read_deep`."""
    if isinstance(file, TiffImagePlugin.TiffImageFile):
        plain = file.tag_v2.get(Tag.PhotometricInterpretation) in (_WHITE_IS_ZERO, _BLACK_IS_ZERO, _RGB)
        return plain and file.tag_v2.get(Tag.BitsPerSample, (1,))[0] in (16, 32, 64)
    return isinstance(file, PngImagePlugin.PngImageFile) and ";16" in str(file.tile[0].args)


def read_deep(file: Image.Image) -> Image.Image:
    """The current page in 8 bits, with its transparency and its EXIF orientation still to be applied."""
    samples, tags = _samples(file)
    has_alpha = samples.shape[2] in (2, 4)
    colours = tones.eight_bit(samples[..., :-1] if has_alpha else samples)
    if tags.get(Tag.PhotometricInterpretation) == _WHITE_IS_ZERO:
        colours = ~colours
    image = Image.fromarray(colours[..., 0] if colours.shape[2] == 1 else colours)
    if has_alpha:
        image.putalpha(Image.fromarray(tones.eight_bit(samples[..., -1])))
    image.getexif()[Tag.Orientation] = tags.get(Tag.Orientation, 1)
    return image


def _samples(file: Any) -> tuple[NDArray[Any], Image.Exif]:
    """Rows, columns and channels, and the page's tags."""
    import imagecodecs

    tags = Image.Image.getexif(file)  # A PNG's own method would decode the file to look further.
    with _contents(file.fp) as data:
        if file.format == "PNG":
            return np.atleast_3d(imagecodecs.png_decode(data)), tags
        samples = imagecodecs.tiff_decode(data, index=file.tell())
    if samples.ndim == 3 and tags.get(Tag.PlanarConfiguration) == _SEPARATE_PLANES:
        samples = np.moveaxis(samples, 0, -1)
    return np.atleast_3d(samples), tags


def _contents(file: IO[bytes]) -> AbstractContextManager[Any]:
    """A file's bytes without a copy, which each page of a long stack would otherwise pay for."""
    if isinstance(file, io.BytesIO):
        return nullcontext(file.getvalue())
    return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
