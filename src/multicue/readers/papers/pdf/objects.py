"""What is drawn on a page, in the coordinates of the page as a viewer shows it."""

from collections.abc import Iterator
from ctypes import addressof, c_float
from typing import Any, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from multicue.readers.papers.pdf.geometry import Rect

RECTANGLE_POINTS = 6


class Drawn(NamedTuple):
    handle: Any
    kind: int
    box: Rect
    shown: Rect
    """What clipping leaves of the box. Paths, which come by the thousand, are clipped by their forms only."""

    @property
    def hidden(self) -> bool:
        return self.shown.width < 0 or self.shown.height < 0


def to_view(page: pdfium.PdfPage) -> pdfium.PdfMatrix:
    """From the PDF's own coordinates to points from the top left of the cropped and rotated page."""
    left, bottom, right, top = page.get_bbox()
    matrices = {
        0: (1, 0, 0, -1, -left, top),
        90: (0, 1, 1, 0, -bottom, -left),
        180: (-1, 0, 0, 1, right, -bottom),
        270: (0, -1, -1, 0, top, right),
    }
    return pdfium.PdfMatrix(*matrices[page.get_rotation()])


def mapped(matrix: pdfium.PdfMatrix, left: float, bottom: float, right: float, top: float) -> Rect:
    a, b, c, d = matrix.a, matrix.b, matrix.c, matrix.d
    x, y = a * left + c * bottom + matrix.e, b * left + d * bottom + matrix.f
    width, height = right - left, top - bottom
    for_x, for_y = (a * width, c * height), (b * width, d * height)
    return Rect(
        x + min(0, *for_x, sum(for_x)),
        y + min(0, *for_y, sum(for_y)),
        x + max(0, *for_x, sum(for_x)),
        y + max(0, *for_y, sum(for_y)),
    )


def address(handle: Any) -> int:
    """What two handles of one object have in common."""
    return addressof(handle.contents) if handle else 0


def drawn(page: pdfium.PdfPage, kinds: tuple[int, ...]) -> Iterator[Drawn]:
    """The page's objects of some kinds, also those nested in forms."""
    count = raw.FPDFPage_CountObjects(page.raw)
    handles = (raw.FPDFPage_GetObject(page.raw, index) for index in range(count))
    return _walk(handles, to_view(page), Rect(0, 0, *page.get_size()), kinds)


def _walk(handles: Iterator[Any], matrix: pdfium.PdfMatrix, window: Rect, kinds: tuple[int, ...]) -> Iterator[Drawn]:
    left, bottom, right, top = c_float(), c_float(), c_float(), c_float()
    for handle in handles:
        kind = raw.FPDFPageObj_GetType(handle)
        if kind == raw.FPDF_PAGEOBJ_FORM:
            own = raw.FS_MATRIX()
            raw.FPDFPageObj_GetMatrix(handle, own)
            count = raw.FPDFFormObj_CountObjects(handle)
            children = (raw.FPDFFormObj_GetObject(handle, index) for index in range(count))
            inner = pdfium.PdfMatrix.from_raw(own).multiply(matrix)
            yield from _walk(children, inner, _clipped(window, handle, matrix), kinds)
        elif kind in kinds and raw.FPDFPageObj_GetBounds(handle, left, bottom, right, top):
            box = mapped(matrix, left.value, bottom.value, right.value, top.value)
            own_window = window if kind == raw.FPDF_PAGEOBJ_PATH else _clipped(window, handle, matrix)
            yield Drawn(handle, kind, box, box.within(own_window))


def _clipped(window: Rect, handle: Any, matrix: pdfium.PdfMatrix) -> Rect:
    """The part of `window` within the rectangles that clip an object."""
    clip, x, y = raw.FPDFPageObj_GetClipPath(handle), c_float(), c_float()
    for path in range(raw.FPDFClipPath_CountPaths(clip)):
        if 0 < (count := raw.FPDFClipPath_CountPathSegments(clip, path)) <= RECTANGLE_POINTS:
            segments = (raw.FPDFClipPath_GetPathSegment(clip, path, index) for index in range(count))
            points = [(x.value, y.value) for segment in segments if raw.FPDFPathSegment_GetPoint(segment, x, y)]
            xs, ys = zip(*points, strict=True)
            window = window.within(mapped(matrix, min(xs), min(ys), max(xs), max(ys)))
    return window
