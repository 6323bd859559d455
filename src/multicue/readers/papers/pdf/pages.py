"""A document's pages, and how its running text is set."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from multicue.readers.papers.pdf.geometry import Rect
from multicue.readers.papers.pdf.lines import Line, read_lines
from multicue.readers.papers.pdf.objects import drawn

LONG_LINE = 30
"""Characters in a line that may be running text."""
SAME_SIZE = 0.3
GRAPHICS = (raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_SHADING)


@dataclass(eq=False)
class Page:
    index: int
    sheet: Rect
    lines: list[Line]
    graphics: set[Rect]
    """The rounded boxes of paths and images."""
    bitmaps: set[Rect]
    blanks: list[Rect]
    """Where the furniture is."""
    set_apart: list[Rect] = field(default_factory=list)
    """Where a caption from the page before goes on."""
    running: list[Line] = field(default_factory=list)
    strips: list[Rect] = field(default_factory=list)
    """The edges of the page that its running heads stand in."""
    watermarks: set[Rect] = field(default_factory=set)


@dataclass(frozen=True)
class Body:
    """How the running text is set. `spacing` is the step from line to line, in font sizes."""

    size: float
    font: bytes
    spacing: float
    width: float

    def sets(self, line: Line) -> bool:
        return same_size(line.size, self.size) and line.font == self.font


def read_pages(document: pdfium.PdfDocument) -> list[Page]:
    pages = []
    for index, page in enumerate(document):
        lines, numbers = read_lines(page)
        shown = {(rounded(found.shown), found.kind) for found in drawn(page, GRAPHICS) if not found.hidden}
        graphics = {box for box, _ in shown}
        bitmaps = {box for box, kind in shown if kind == raw.FPDF_PAGEOBJ_IMAGE}
        pages.append(Page(index, Rect(0, 0, *page.get_size()), lines, graphics, bitmaps, numbers))
        page.close()
    return pages


def body_of(pages: list[Page]) -> Body:
    styles: Counter[tuple[float, bytes]] = Counter()
    for page in pages:
        for line in page.lines:
            if is_wordy(line):
                styles[line.size, line.font] += len(line.text)
    if not styles:
        return Body(10.0, b"", 1.2, 240.0)
    size, font = styles.most_common(1)[0][0]
    lines = [line for page in pages for line in page.lines if (line.size, line.font) == (size, font)]
    steps = [(lower.baseline - upper.baseline) / (size or 1) for upper, lower in pairwise(lines)]
    spacing = median([step for step in steps if 0.9 < step < 3.2] or [1.2])
    return Body(size, font, spacing, median(line.box.width for line in lines if is_wordy(line)))


def same_size(one: float, other: float) -> bool:
    return abs(one - other) <= SAME_SIZE


def is_wordy(line: Line) -> bool:
    """Whether a line reads like part of a sentence, unlike a row of numbers or a DNA sequence."""
    text = line.text
    return len(text) >= LONG_LINE and text.count(" ") >= 3 and sum(map(str.islower, text)) > 0.4 * len(text)


def rounded(box: Rect) -> Rect:
    return Rect(*(round(edge, 0) for edge in box))
