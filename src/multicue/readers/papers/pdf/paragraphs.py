"""Lines gathered into paragraphs, and which of them are running text."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable

from multicue.readers.papers.pdf.geometry import Rect, union
from multicue.readers.papers.pdf.lines import Line
from multicue.readers.papers.pdf.pages import Body, Page, is_wordy, same_size

SINGLE_SPACING = 1.65
"""The longest step between the lines of a single-spaced paragraph, in font sizes."""


class Column:
    """Lines of one direction, to be searched from top to bottom."""

    def __init__(self, lines: Iterable[Line]) -> None:
        self.lines = sorted(lines, key=lambda line: (line.baseline, line.box.left))
        self._baselines = [line.baseline for line in self.lines]

    def between(self, upper: float, lower: float) -> list[Line]:
        return self.lines[bisect_left(self._baselines, upper) : bisect_right(self._baselines, lower)]

    def level_with(self, line: Line) -> list[Line]:
        """The lines on the same baseline, from left to right."""
        level = self.between(line.baseline - line.size / 2, line.baseline + line.size / 2)
        return sorted(level, key=lambda other: other.box.left)

    def below(self, line: Line, span: Rect, reach: float) -> Line | None:
        """The next line down within `span`'s width, at most `reach` font sizes on, subscripts apart."""
        near = self.between(line.baseline + 0.7 * line.size, line.baseline + reach * line.size)
        first = next(
            (o for o in near if span.across(o.box) > 0 and (len(o.text) > 3 or o.size > 0.8 * line.size)),
            None,
        )
        return first and next(other for other in self.level_with(first) if span.across(other.box) > 0)

    def above(self, line: Line, reach: float) -> Line | None:
        near = self.between(line.baseline - reach * line.size, line.baseline - 0.7 * line.size)
        return next((other for other in reversed(near) if line.box.across(other.box) > 0), None)


def reach(body: Body) -> float:
    """The longest step between the lines of a paragraph in this document, in font sizes."""
    return max(SINGLE_SPACING, 1.15 * body.spacing)


def paragraphs(lines: Iterable[Line], body: Body) -> list[list[Line]]:
    """Runs of lines of one direction and size that start under one another."""
    column, taken, found = Column(lines), set(), []
    for line in column.lines:
        if line in taken:
            continue
        run = [line]
        while (lower := column.below(run[-1], run[-1].box, reach(body))) and lower not in taken:
            if not same_size(lower.size, line.size) or abs(lower.box.left - run[-1].box.left) > 4 * line.size:
                break
            run.append(lower)
            taken.add(lower)
        found.append(run)
    return found


def left_margins(pages: list[Page], body: Body) -> set[int]:
    """Where columns of running text, and their indented first lines, begin."""
    starts = Counter(
        round(line.box.left) for page in pages for line in page.lines if body.sets(line) and is_wordy(line)
    )
    return {start + slack for start, count in starts.items() if count >= 3 for slack in (-1, 0, 1)}


def is_prose(run: list[Line], body: Body, margins: set[int]) -> bool:
    """Whether a paragraph is text or a heading of the article, and so no part of a figure."""
    first, wordy = run[0], [line for line in run if is_wordy(line)]
    at_margin = any(round(line.box.left) in margins for line in run)
    wide = sum(line.box.width > 0.8 * body.width for line in wordy)
    if any(map(body.sets, run)):
        return wide >= 2 or (at_margin and any(sum(map(str.isalpha, line.text)) > 2 for line in run))
    if wide >= 3 or (wide == 2 and at_margin) or (len(wordy) >= 6 and len(wordy) > 0.7 * len(run)):
        return True
    lettered = len(first.text.split(" ")[0].strip("().")) == 1 and not first.text[0].isdecimal()
    heading = first.size >= body.size - 1 and sum(map(str.isalpha, first.text)) >= 6 and not lettered
    return at_margin and (heading or wide > 0)


def box_of(lines: Iterable[Line]) -> Rect:
    return union(line.box for line in lines)
