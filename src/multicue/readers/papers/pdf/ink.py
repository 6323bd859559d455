"""Where a page shows something other than text.

The page is rendered, since the boxes of its objects say nothing of clipping, white fills or blank borders.
"""

import math
from collections.abc import Iterable

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw
from scipy import ndimage

from multicue.arrays import Mask
from multicue.readers.papers.pdf.geometry import Rect
from multicue.readers.papers.pdf.lines import Line
from multicue.readers.papers.pdf.objects import drawn
from multicue.readers.papers.pdf.pages import GRAPHICS, Page, rounded

CONTRAST = 10
"""The step in grey that counts as an edge. With edges, a tinted box is a frame like any other."""
LONGEST_SIDE = 2_000
"""Pages are rendered at a pixel to the point, and posters at less."""
FRAME = 9
"""How far in, in points, the border of a frame may reach at its rounded corners."""
DOT_GAP = 3
"""Marks this many pixels apart in a row are one, so that a dotted rule is a rule."""
STAMP = 120
"""A run of text that is both wider and taller than this, in points, is a slanted watermark."""


def survey(
    source: pdfium.PdfPage, page: Page, captions: list[Rect], framed: list[Rect]
) -> tuple[list[Rect], list[Line]]:
    """The boxes of a page's connected marks, but for frames around `framed`, and its visible lines."""
    scale = min(1.0, LONGEST_SIDE / max(page.sheet.width, page.sheet.height))
    edges = _edges(source, page, scale)
    visible = [line for line in page.lines if edges[_window(line.place, scale)].any()]
    for box in (*page.blanks, *captions, *(line.place for line in visible)):
        edges[_window(box.grown(1.5), scale)] = False
    return [Rect(*(edge / scale for edge in box)) for box in _marks(edges, framed, scale)], visible


def _edges(source: pdfium.PdfPage, page: Page, scale: float) -> Mask:
    hidden = [
        found.handle
        for found in drawn(source, (raw.FPDF_PAGEOBJ_TEXT, *(GRAPHICS if page.watermarks else ())))
        if rounded(found.shown) in page.watermarks
        or (found.kind == raw.FPDF_PAGEOBJ_TEXT and min(found.box.width, found.box.height) > STAMP)
    ]
    for handle in hidden:
        raw.FPDFPageObj_SetIsActive(handle, False)
    grey = source.render(scale=scale, grayscale=True, draw_annots=False).to_numpy().astype(np.int16)
    for handle in hidden:
        raw.FPDFPageObj_SetIsActive(handle, True)
    grey = np.pad(grey.reshape(grey.shape[:2]), ((1, 0), (1, 0)), constant_values=255)
    steps = np.maximum(np.abs(np.diff(grey, axis=0))[:, 1:], np.abs(np.diff(grey, axis=1))[1:])
    edges: Mask = steps >= CONTRAST
    return edges


def _marks(edges: Mask, captions: list[Rect], scale: float) -> Iterable[Rect]:
    edges |= ndimage.binary_closing(edges, np.ones((1, DOT_GAP + 1)))
    numbered, _ = ndimage.label(edges, np.ones((3, 3)))
    windows = ndimage.find_objects(numbered)
    inner = [Rect(*(edge * scale for edge in caption.grown(-2))) for caption in captions]
    frames = [(n, window) for n, window in enumerate(windows, 1) if any(map(_box(window).holds, inner))]
    for number, window in frames:
        border = numbered[window] == number
        border[FRAME:-FRAME, FRAME:-FRAME] = False
        edges[window][border] = False
    if frames:
        windows = ndimage.find_objects(ndimage.label(edges, np.ones((3, 3)))[0])
    return map(_box, windows)


def _box(window: tuple[slice, slice]) -> Rect:
    rows, columns = window
    return Rect(columns.start, rows.start, columns.stop, rows.stop)


def _window(box: Rect, scale: float) -> tuple[slice, slice]:
    left, top, right, bottom = (max(0.0, edge * scale) for edge in box)
    return slice(int(top), math.ceil(bottom)), slice(int(left), math.ceil(right))
