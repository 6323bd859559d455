"""Ordinary image files, as a viewer shows them: 8-bit, L or RGB, upright, on white."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import numpy as np
from PIL import Image, UnidentifiedImageError
from PIL.ExifTags import Base as Tag

from multicue.errors import ReadError
from multicue.readers import tones
from multicue.readers.deep import is_deep, read_deep
from multicue.readers.formats import IMAGE_SIGNATURES
from multicue.readers.limits import MAX_FILE_PIXELS, MAX_PAGES, MAX_PIXELS, check_pixels

Size = tuple[int, int]

REDUCING_GAP = 2.0
"""Whole blocks are averaged down to this multiple of the final size, and only the rest is filtered."""

_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
"""By EXIF orientation. Pillow's `exif_transpose` would turn the image before it is reduced."""

_SIDEWAYS = (5, 6, 7, 8)
_THUMBNAIL_OR_MASK = 0b101


def decode(data: bytes, side: int | None) -> tuple[Image.Image, Size]:
    """The first page of an image file, reduced to fit `side`, and its native size."""
    with opened(io.BytesIO(data)) as file:
        return read_page(file, side)


def reduce(image: Image.Image, side: int | None) -> Image.Image:
    """Shrink to fit a square of `side`. An image that fits already is returned as it is."""
    if side is None or max(image.size) <= side:
        return image
    return image.resize(_fitted(image.size, side), Image.Resampling.BICUBIC, reducing_gap=REDUCING_GAP)


@contextmanager
def opened(file: Path | IO[bytes]) -> Iterator[Image.Image]:
    """Open an image file without decoding it."""
    with _decoding():
        image = Image.open(file, formats=list(IMAGE_SIGNATURES))
    with image:
        yield image


def page_frames(file: Image.Image) -> list[int]:
    """The frames that are pages: all of a TIFF's but its thumbnails, and the first of anything else."""
    frames, pixels = [0], 0
    if file.format != "TIFF":
        return frames
    with _decoding():
        for frame in range(1, MAX_PAGES + 1):
            pixels += file.width * file.height
            try:
                file.seek(frame)
            except EOFError:
                break
            if not file.getexif().get(Tag.NewSubfileType, 0) & _THUMBNAIL_OR_MASK:
                frames.append(frame)
        else:
            raise ReadError(f"The file has more than {MAX_PAGES} pages, which is the limit. Split it.")
    if pixels > MAX_FILE_PIXELS:
        raise ReadError(f"The pages hold {pixels:,} pixels; the limit is {MAX_FILE_PIXELS:,}. Split the file.")
    return frames


def is_animation(file: Image.Image) -> bool:
    """Whether the frames after the first are moments in time, not pages or previews."""
    with _decoding():
        return file.format not in ("TIFF", "MPO") and getattr(file, "is_animated", False)


def read_page(file: Image.Image, side: int | None, frame: int = 0) -> tuple[Image.Image, Size]:
    """One page of an open file, reduced to fit `side`, and its native size when upright."""
    with _decoding():
        file.seek(frame)
        check_pixels(*file.size)
        if is_deep(file):
            return displayed(read_deep(file), side)
        native = file.size
        if side is not None and max(native) > side and file.draft(None, _fitted(native, side)):
            return _displayed(file, side, native)
        return displayed(file, side)


def displayed(image: Image.Image, side: int | None) -> tuple[Image.Image, Size]:
    """A copy of a Pillow image of any mode, reduced to fit `side`, and its native size when upright."""
    with _decoding():
        image.load()  # Pillow turns a TIFF upright here, and drops its orientation.
        return _displayed(image, side, image.size)


def _displayed(image: Image.Image, side: int | None, native: Size) -> tuple[Image.Image, Size]:
    shown = reduce(_eight_bit(image), side)
    orientation = image.getexif().get(Tag.Orientation)
    shown = shown.transpose(_TURNS[orientation]) if orientation in _TURNS else shown.copy()
    shown.info = {}
    return shown, (native[1], native[0]) if orientation in _SIDEWAYS else native


def _eight_bit(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        return Image.fromarray(tones.eight_bit(np.asarray(image)))
    mode = "L" if image.mode in ("1", "L", "LA", "La") else "RGB"
    if not image.has_transparency_data:
        return image if image.mode == mode else image.convert(mode)
    layer = image.convert(f"{mode}A")
    paper = Image.new(mode, image.size, "white")
    paper.paste(layer, mask=layer)
    return paper


def _fitted(size: Size, side: int) -> Size:
    scale = side / max(size)
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


@contextmanager
def _decoding() -> Iterator[None]:
    """Turn what Pillow throws at a bad file, which may be of any type, into a ReadError."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except ReadError:
        raise
    except Image.DecompressionBombError:
        raise ReadError(f"The image is over the limit of {MAX_PIXELS:,} pixels. Save a smaller copy.") from None
    except UnidentifiedImageError:
        raise ReadError("The image is cut off, damaged or of a kind that cannot be read.") from None
    except Exception as error:
        raise ReadError(f"The image is cut off or damaged: {error}") from error
