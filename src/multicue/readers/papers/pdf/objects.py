"""What is drawn on a page, in the coordinates of the page as a viewer shows it."""

from collections.abc import Iterator
from ctypes import c_float
from typing import Any, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from multicue.readers.papers.pdf.geometry import Rect


class Drawn(NamedTuple):
    handle: Any
    kind: int
    box: Rect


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
    a, b, c, d, e, f = matrix.get()
    xs = (a * left + c * bottom, a * left + c * top, a * right + c * bottom, a * right + c * top)
    ys = (b * left + d * bottom, b * left + d * top, b * right + d * bottom, b * right + d * top)
    return Rect(min(xs) + e, min(ys) + f, max(xs) + e, max(ys) + f)


def drawn(page: pdfium.PdfPage, kinds: tuple[int, ...] | None = None) -> Iterator[Drawn]:
    """The page's objects, also those nested in forms. Boxes ignore clipping."""
    handles = (
        raw.FPDFPage_GetObject(page.raw, index) for index in range(raw.FPDFPage_CountObjects(page.raw))
    )
    return _walk(handles, to_view(page), kinds)


def _walk(handles: Iterator[Any], matrix: pdfium.PdfMatrix, kinds: tuple[int, ...] | None) -> Iterator[Drawn]:
    left, bottom, right, top = c_float(), c_float(), c_float(), c_float()
    for handle in handles:
        kind = raw.FPDFPageObj_GetType(handle)
        if kind == raw.FPDF_PAGEOBJ_FORM:
            own = raw.FS_MATRIX()
            raw.FPDFPageObj_GetMatrix(handle, own)
            count = raw.FPDFFormObj_CountObjects(handle)
            children = (raw.FPDFFormObj_GetObject(handle, index) for index in range(count))
            yield from _walk(children, pdfium.PdfMatrix.from_raw(own).multiply(matrix), kinds)
        elif (kinds is None or kind in kinds) and raw.FPDFPageObj_GetBounds(handle, left, bottom, right, top):
            yield Drawn(handle, kind, mapped(matrix, left.value, bottom.value, right.value, top.value))
