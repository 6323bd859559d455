"""Rendering regions of pages, upright and at the resolution that they deserve."""

import math
from collections.abc import Sequence
from ctypes import c_uint
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw
from PIL import Image

from multicue.readers.papers import limits
from multicue.readers.papers.pdf.geometry import Rect
from multicue.readers.papers.pdf.lines import read_lines
from multicue.readers.papers.pdf.objects import drawn
from multicue.readers.papers.pdf.wording import label_of

POINTS_PER_INCH = 72
VECTOR_DPI = 300
LEAST_DPI, MOST_DPI = 150, 600
BITMAP_SHARE = 0.25
"""Where bitmaps fill less of a region than this, it is rendered as vector art."""


class Crop(NamedTuple):
    """A region of a page, counted from 0."""

    page: int
    box: Rect


def render(
    document: pdfium.PdfDocument, crops: Sequence[Crop], side: int | None
) -> tuple[Image.Image, tuple[int, int]]:
    """The crops one above the other, fitting `side`, and the size that they have without one."""
    pages = [document[crop.page] for crop in crops]
    turns = [_turn(page, crop.box) for page, crop in zip(pages, crops, strict=True)]
    upright = [crop.box.turned(turn) for crop, turn in zip(crops, turns, strict=True)]
    width, height = max(box.width for box in upright), sum(box.height for box in upright)
    scale = min(_dpi(pages[0], crops[0].box) / POINTS_PER_INCH, math.sqrt(limits.RENDERED_PIXELS / (width * height)))
    native = _pixels(width * scale), _pixels(height * scale)
    if side:
        scale = min(scale, side / max(width, height))
    image, top = Image.new("RGB", (_pixels(width * scale), _pixels(height * scale)), "white"), 0
    for page, crop, turn in zip(pages, crops, turns, strict=True):
        part = _part(page, crop.box, scale).rotate(90 * turn, expand=True)
        image.paste(part, (0, top))
        top += part.height
        page.close()
    return image, native


def _part(page: pdfium.PdfPage, box: Rect, scale: float) -> Image.Image:
    width, height = _pixels(box.width * scale), _pixels(box.height * scale)
    bitmap = pdfium.PdfBitmap.new_native(width, height, raw.FPDFBitmap_BGR)
    bitmap.fill_rect((255, 255, 255, 255), 0, 0, width, height)
    frame = (round(length * scale) for length in (-box.left, -box.top, *page.get_size()))
    raw.FPDF_RenderPageBitmap(bitmap, page, *frame, 0, 0)
    image: Image.Image = bitmap.to_pil()
    return image


def _turn(page: pdfium.PdfPage, box: Rect) -> int:
    """A figure stands the way that the nearest label reads."""
    labelled = [line for line in read_lines(page)[0] if label_of(line.text)]
    return min(labelled, key=lambda line: line.place.gap(box)).turn if labelled else 0


def _dpi(page: pdfium.PdfPage, box: Rect) -> float:
    """The resolution of the bitmaps in a region, averaged over the area that each fills."""
    width, height, area, pixels = c_uint(), c_uint(), 0.0, 0.0
    for found in drawn(page, (raw.FPDF_PAGEOBJ_IMAGE,)):
        if found.shown.overlaps(box) and raw.FPDFImageObj_GetImagePixelSize(found.handle, width, height):
            shown = found.shown.within(box).area
            area += shown
            pixels += width.value * height.value * shown / found.box.area
    if area < BITMAP_SHARE * box.area:
        return VECTOR_DPI
    return min(max(POINTS_PER_INCH * math.sqrt(pixels / area), LEAST_DPI), MOST_DPI)


def _pixels(length: float) -> int:
    return max(1, round(length))
