"""What recurs from page to page: running heads, page numbers, logos and watermarks."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable
from statistics import median_high, median_low

from multicue.readers.papers import labels
from multicue.readers.papers.pdf.geometry import Rect, union
from multicue.readers.papers.pdf.lines import Line
from multicue.readers.papers.pdf.pages import Body, Page, is_wordy
from multicue.readers.papers.pdf.paragraphs import paragraphs

MARGIN = 0.14
"""The share of a page's height or width, at each edge, in which furniture is looked for."""


def set_aside(pages: list[Page], body: Body) -> None:
    """Move the furniture out of each page's lines, and note where it is."""
    recurring = _recurring_lines(pages, body)
    areas = _type_areas(pages, recurring)
    for page in pages:
        area = areas.get(page.sheet)
        running = {line for line in page.lines if line in recurring and not (area and area.overlaps(line.place, 2))}
        page.running = [line for line in page.lines if line in running]
        page.lines = [line for line in page.lines if line not in running]
        page.blanks += [line.place for line in running]
        strips = filter(None, (_strip(page, line) for line in page.running))
        page.strips = [strip for strip in strips if not (area and area.overlaps(strip, 2))]
    _set_graphics_aside(pages, areas)


def in_margin(page: Page, box: Rect) -> bool:
    across, down = MARGIN * page.sheet.width, MARGIN * page.sheet.height
    return not box.overlaps(Rect(across, down, page.sheet.right - across, page.sheet.bottom - down), -1e-3)


def _strip(page: Page, line: Line) -> Rect | None:
    """The strip from a running head or foot to the edge of the page."""
    sheet = page.sheet.turned(line.turn)
    if line.box.bottom < sheet.top + MARGIN * sheet.height:
        return sheet._replace(bottom=line.box.bottom).turned(-line.turn)
    if line.box.top > sheet.bottom - MARGIN * sheet.height:
        return sheet._replace(top=line.box.top).turned(-line.turn)
    return None


def _often(pages: list[Page]) -> float:
    """On how many pages furniture appears. Left and right pages differ, and so may the first."""
    return max(2, min(len(pages) / 4, 8))


def _marginal_lines(page: Page, body: Body) -> list[Line]:
    """The lines in the margins, but for those of paragraphs that reach into them."""
    runs = paragraphs((line for line in page.lines if not line.turn and is_wordy(line)), body)
    inner = {line for run in runs if not all(in_margin(page, line.box) for line in run) for line in run}
    return [line for line in page.lines if line not in inner and in_margin(page, line.place)]


def _recurring_lines(pages: list[Page], body: Body) -> set[Line]:
    found: dict[Hashable, dict[Line, int]] = defaultdict(dict)
    for page in pages:
        for line in _marginal_lines(page, body):
            if labels.opening(line.text) or "continued" in line.text.lower():
                continue
            words = re.sub(r"[\d\s|]+", "", line.text)
            if not words and (number := re.search(r"\d{1,6}", line.text)):  # It keeps step with the pages.
                found[int(number[0]) - page.index, round(line.baseline / 8)][line] = page.index
            elif len(line.text) > 3:  # Not a panel's letter, which may well recur in one place.
                found[words, round(line.baseline / 3)][line] = page.index
    return {line for lines in found.values() if len(set(lines.values())) >= _often(pages) for line in lines}


def _type_areas(pages: list[Page], recurring: set[Line]) -> dict[Rect, Rect]:
    """For each size of sheet, the area that text usually fills. What recurs inside it belongs to figures."""
    filled = defaultdict(list)
    for page in pages:
        if prose := [line.box for line in page.lines if is_wordy(line) and not line.turn and line not in recurring]:
            filled[page.sheet].append(union(prose))
    areas = {}
    for sheet, boxes in filled.items():
        lefts, tops, rights, bottoms = zip(*boxes, strict=True)
        areas[sheet] = Rect(median_high(lefts), median_high(tops), median_low(rights), median_low(bottoms))
    return areas


def _set_graphics_aside(pages: list[Page], areas: dict[Rect, Rect]) -> None:
    """What recurs in a margin is a logo or a rule; what recurs under running text is a watermark."""
    counts = Counter(box for page in pages for box in page.graphics)
    repeated = {box for box, count in counts.items() if count >= _often(pages)}
    under_text: Counter[Rect] = Counter()
    for page in pages:
        prose = [line.place for line in page.lines if is_wordy(line)]
        area = areas.get(page.sheet)
        for box in page.graphics & repeated:
            if in_margin(page, box) and not (area and area.overlaps(box, -1)):
                page.blanks.append(box)
            elif sum(box.overlaps(line, 3) and not box.holds(line) for line in prose) >= 2:
                under_text[box] += 1
    watermarks = {box for box, count in under_text.items() if count >= counts[box] / 3}
    for page in pages:
        page.watermarks = page.graphics & watermarks
