"""A document's pages, apart from their furniture: running heads, page numbers, logos and watermarks."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from multicue.readers.papers import labels
from multicue.readers.papers.pdf.geometry import Rect
from multicue.readers.papers.pdf.lines import Line, read_lines
from multicue.readers.papers.pdf.objects import drawn

MARGIN = 0.11
"""The share of a page's height or width, at each edge, in which furniture is looked for."""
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
    blanks: list[Rect]
    """Where the furniture is."""
    running: list[Line] = field(default_factory=list)
    watermarks: set[Rect] = field(default_factory=set)


@dataclass(frozen=True)
class Body:
    """How the running text is set. `spacing` is the step from line to line, in font sizes."""

    size: float
    font: bytes
    spacing: float
    width: float

    def sets(self, line: Line) -> bool:
        return abs(line.size - self.size) <= SAME_SIZE and line.font == self.font


def read_pages(document: pdfium.PdfDocument) -> list[Page]:
    pages = []
    for index, page in enumerate(document):
        lines, numbers = read_lines(page)
        graphics = {rounded(found.box) for found in drawn(page, GRAPHICS)}
        pages.append(Page(index, Rect(0, 0, *page.get_size()), lines, graphics, numbers))
        page.close()
    _set_running_text_aside(pages)
    _set_repeated_graphics_aside(pages)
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


def is_wordy(line: Line) -> bool:
    """Whether a line reads like part of a sentence, unlike a row of numbers or a DNA sequence."""
    text = line.text
    return len(text) >= LONG_LINE and text.count(" ") >= 3 and sum(map(str.islower, text)) > 0.4 * len(text)


def rounded(box: Rect) -> Rect:
    return Rect(*(round(edge, 0) for edge in box))


def _margin(sheet: Rect, box: Rect) -> Rect | None:
    """The strip from the page's edge up to and including a box that lies in a margin."""
    if box.bottom < MARGIN * sheet.height:
        return sheet._replace(bottom=box.bottom)
    if box.top > (1 - MARGIN) * sheet.height:
        return sheet._replace(top=box.top)
    if box.right < MARGIN * sheet.width:
        return sheet._replace(right=box.right)
    if box.left > (1 - MARGIN) * sheet.width:
        return sheet._replace(left=box.left)
    return None


def _often(pages: list[Page]) -> float:
    """On how many pages furniture appears. Left and right pages differ, and so may the first."""
    return max(2, min(len(pages) / 4, 8))


def _set_running_text_aside(pages: list[Page]) -> None:
    found: dict[Hashable, list[tuple[Page, Line]]] = defaultdict(list)
    for page in pages:
        for line in page.lines:
            if (
                not _margin(page.sheet, line.place)
                or labels.opening(line.text)
                or "continued" in line.text.lower()
            ):
                continue
            if line.text.isdecimal() and len(line.text) < 7:  # A page number keeps step with the pages.
                found[int(line.text) - page.index, round(line.baseline / 8)].append((page, line))
            elif len(line.text) > 3:  # Not a panel's letter, which may well recur in one place.
                found[re.sub(r"[\d\s]+", "", line.text), round(line.baseline / 3)].append((page, line))
    for places in found.values():
        if len({page.index for page, _ in places}) >= _often(pages):
            for page, line in places:
                page.running.append(line)
    for page in pages:
        running = set(page.running)
        page.blanks += [line.place for line in running]
        page.lines = [line for line in page.lines if line not in running]


def _set_repeated_graphics_aside(pages: list[Page]) -> None:
    """What recurs in a margin is a logo or a rule; what recurs under running text is a watermark."""
    counts = Counter(box for page in pages for box in page.graphics)
    repeated = {box for box, count in counts.items() if count >= _often(pages)}
    under_text: Counter[Rect] = Counter()
    for page in pages:
        prose = [line.place for line in page.lines if is_wordy(line)]
        for box in page.graphics & repeated:
            if _margin(page.sheet, box):
                page.blanks.append(box)
            elif sum(box.overlaps(line, 3) and not box.holds(line) for line in prose) >= 2:
                under_text[box] += 1
    watermarks = {box for box, count in under_text.items() if count >= counts[box] / 3}
    for page in pages:
        page.watermarks = page.graphics & watermarks
