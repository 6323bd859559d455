"""Finding captions: a label that opens a paragraph, and the lines that go with it."""

from collections.abc import Container
from dataclasses import dataclass, field

from multicue.readers.papers import labels
from multicue.readers.papers.pdf import wording
from multicue.readers.papers.pdf.geometry import Rect
from multicue.readers.papers.pdf.lines import Line
from multicue.readers.papers.pdf.pages import SAME_SIZE, Body, Page, is_wordy, same_size
from multicue.readers.papers.pdf.paragraphs import SINGLE_SPACING, Column, box_of, reach
from multicue.readers.papers.pdf.wording import ends_sentence, label_of

GUTTER = 45
"""The widest gap, in points, between the columns of one caption."""
TAB = 7
"""The widest indent, or gap after a label, in font sizes."""
LOOSE_SPACING = 2.6
"""The longest step after a label on a line of its own, or in mid-sentence, in font sizes."""
TITLE_SIZE = 4
"""How much larger, in points, a caption's title may be than its legend."""
ILLUSTRATION = 40
"""A page with no graphic this wide and tall, in points, is text only."""


@dataclass(eq=False)
class Caption:
    page: Page
    label: labels.Label
    lines: list[Line]
    styled: bool
    """Whether its type sets it off from the running text."""
    listed: bool
    """Whether it stands in a list of legends, away from the figures."""
    sequel: list[Line] = field(default_factory=list)
    """Its lines on later pages, or on the far side of its figure."""

    @property
    def turn(self) -> int:
        return self.lines[0].turn

    @property
    def box(self) -> Rect:
        return box_of(self.lines)

    @property
    def table(self) -> bool:
        return self.label.key.kind == "table"

    @property
    def continued(self) -> bool:
        """Whether it says that it goes on from, or stands for, a caption elsewhere."""
        return wording.points_back(self.label.rest.strip() or "".join(line.text for line in self.lines[1:2]))

    def text(self, compounds: Container[str] = ()) -> str:
        """The caption without its label."""
        first, later = ([line.text for line in lines] for lines in (self.lines[1:], self.sequel))
        return wording.caption_text(self.label.rest, first, later, compounds)


def find_captions(pages: list[Page], body: Body) -> list[Caption]:
    """All captions, in order of pages. Their lines are taken out of the pages' own."""
    openings = [[(line, label) for line in p.lines if (label := label_of(line.text))] for p in pages]
    legends = [
        0 if _is_illustrated(page) else sum(_may_be_legend(label) for _, label in found)
        for page, found in zip(pages, openings, strict=True)
    ]
    captions = []
    for page, found in zip(pages, openings, strict=True):
        listed = legends[page.index] > 0 and sum(legends[max(0, page.index - 1) : page.index + 2]) > 1
        readers = {turn: Reader(page, turn, body, listed) for turn in {line.turn for line, _ in found}}
        on_page = [caption for line, label in found if (caption := readers[line.turn].caption(line, label))]
        captions += sorted(_distinct(on_page), key=lambda c: (len(c.label.key.number), c.label.key.number, c.box.top))
    # Where a label opens both a styled paragraph and a plain one, the plain one is running text.
    styled = {caption.label.key for caption in captions if caption.styled and caption.text()}
    captions = [c for c in captions if c.styled or c.listed or c.label.key not in styled or not c.text()]
    used = {line for caption in captions for line in caption.lines}
    for page in pages:
        page.lines = [line for line in page.lines if line not in used]
    return captions


def _distinct(captions: list[Caption]) -> list[Caption]:
    """A page's captions, without labels inside another caption or printed again inside the figure."""
    inner = {line for caption in captions for line in caption.lines[1:]}
    worded = {caption.label.key for caption in captions if caption.text()}
    return [c for c in captions if c.lines[0] not in inner and (c.text() or c.continued or c.label.key not in worded)]


def _is_illustrated(page: Page) -> bool:
    boxes = page.graphics - page.watermarks - set(page.blanks)
    return any(min(box.width, box.height) > ILLUSTRATION and not box.holds(page.sheet.grown(-5)) for box in boxes)


def _may_be_legend(label: labels.Label) -> bool:
    return label.key.kind != "table" and not wording.is_mention(label.rest) and not wording.reads_on(label.rest)


class Reader:
    """Reads captions among the lines of one page that run in one direction."""

    def __init__(self, page: Page, turn: int, body: Body, listed: bool) -> None:
        self.page, self.body, self.listed = page, body, listed
        self.column = Column(line for line in page.lines if line.turn == turn)

    def caption(self, line: Line, label: labels.Label) -> Caption | None:
        """The caption that starts at a line, unless the label there is only a mention."""
        first = self._first_row(line, label)
        rest = " ".join([label.rest, *(other.text for other in first[1:])])
        other_size = not same_size(line.size, self.body.size)
        set_off = other_size and line.first_font != max(first, key=lambda part: len(part.text)).font
        if wording.is_mention(rest) and not (set_off and wording.names_panels(rest)):
            return None
        if (wording.reads_on(rest) and not set_off) or self._carries_on(line, rest):
            return None
        table = label.key.kind == "table"
        lines = self._paragraph(first, table=table, bare=not rest.strip(" .:|"))
        # Justification may have torn a narrow first line apart.
        span = box_of(lines).grown(1)
        torn = [o for o in self.column.level_with(line) if first[-1].box.right < o.box.left < o.box.right < span.right]
        lines[len(first) : len(first)] = torn
        lines += [] if table else self.further_columns(lines)
        styled = other_size or line.first_font != self.body.font or label.printed[:3].isupper()
        return Caption(self.page, label, lines, styled, self.listed and not table)

    def further_columns(self, lines: list[Line]) -> list[Line]:
        """The rest of a caption that is set in several columns, under a wide figure."""
        span, last = box_of(lines), lines[-1]
        if len(lines) == 1 and not is_wordy(last):
            return []
        for line in self.column.level_with(lines[0]):
            if not 0 < line.box.left - span.right < GUTTER or label_of(line.text):
                continue
            upper = self.column.above(line, SINGLE_SPACING)
            if not same_size(line.size, last.size) or (upper and is_wordy(upper) and upper.size == line.size):
                continue
            if line.font not in {own.font for own in lines} or (self.body.sets(line) and ends_sentence(last.text)):
                continue
            more = self._paragraph([line])
            # Columns are balanced: the next is no longer than this one, and about as wide.
            box = box_of(more)
            if box.bottom < span.bottom + 2 * last.size and (len(more) == 1 or box.width > 0.7 * span.width):
                return more + self.further_columns(more)
        return []

    def overleaf(self, line: Line) -> list[Line]:
        """The rest of a caption, from the line at which it resumes."""
        lines = self._paragraph([line])
        return lines + self.further_columns(lines)

    def _first_row(self, line: Line, label: labels.Label) -> list[Line]:
        """The label's line with what stands right after it, but was drawn apart or follows a tab."""
        row, widest = [line], 1 if label.rest.strip(" .:|") else TAB
        for other in self.column.level_with(line):
            if -1 < other.box.left - row[-1].box.right < widest * line.size and other is not line:
                if label_of(other.text) or (widest == 1 and abs(other.size - line.size) > 0.6):
                    break
                row.append(other)
                widest = 1
        return row

    def _carries_on(self, line: Line, rest: str) -> bool:
        """Whether the line belongs to the text above it, which happened to break just before a mention."""
        upper = self.column.above(line, 1.1 * max(self.body.spacing, 1.2))
        if not upper or not is_wordy(upper) or not same_size(upper.size, line.size) or upper.font != line.font:
            return False
        plain = line.first_font == line.font
        if ends_sentence(upper.text) or upper.box.width < 0.8 * self.body.width:
            return plain and not wording.is_punctuated(rest) and not self.listed
        return (plain or (self.body.sets(upper) and not self.listed)) and not wording.points_back(rest)

    def _paragraph(self, first: list[Line], *, table: bool = False, bare: bool = False) -> list[Line]:
        """The lines from `first` to the caption's end. A table's ends at a rule or a row of cells."""
        lines, last, step = list(first), first[-1], None
        while lower := self.column.below(last, span := box_of(lines), 2 * reach(self.body)):
            row = [line for line in self.column.level_with(lower) if span.across(line.box) > 0]
            main = max(row, key=lambda line: len(line.text))
            drop = (main.baseline - last.baseline) / last.size
            if self._opens_another(lower, last) or not _aligned(box_of(row), span, last.size):
                break
            if table and (len(row) > 1 or self._rule_between(last, lower)):
                break
            if bare:
                fits = drop <= max(LOOSE_SPACING, reach(self.body)) and abs(main.size - last.size) <= TITLE_SIZE
                fits = fits and (is_wordy(main) or ends_sentence(main.text) or table or main.size == last.size)
            else:
                fits = self._same_type(main, last) and drop <= self._longest_step(main, last, step, table)
            if not fits:
                break
            lines += row
            last, step, bare = main, None if bare else step or drop, False
        return lines

    def _opens_another(self, line: Line, upper: Line) -> bool:
        label = label_of(line.text)
        if not label or wording.is_mention(label.rest) or wording.reads_on(label.rest):
            return False
        return not self._carries_on(line, label.rest) or line.first_font != upper.font

    def _same_type(self, line: Line, last: Line) -> bool:
        """Whether a line is set so as to carry on a caption. A title may be larger than its legend."""
        if self.body.sets(line) and last.size < line.size - SAME_SIZE and not self.listed:
            return False
        if self.listed and ends_sentence(last.text) and not is_wordy(line) and line.font != self.body.font:
            return ends_sentence(line.text)  # Or else it is the next section's heading.
        return abs(line.size - last.size) <= 0.6 or (0 < last.size - line.size <= TITLE_SIZE and is_wordy(line))

    def _longest_step(self, line: Line, last: Line, step: float | None, table: bool) -> float:
        """How far below `last`, in font sizes, the next line may be. `step` is the spacing so far."""
        usual, closed = reach(self.body), ends_sentence(last.text)
        if table:
            return 1.3 * step if step else usual
        if self.listed or (wording.opens_panel(line.text) and is_wordy(line)):
            return 2 * usual
        if not self.body.sets(line):
            loose = not closed and is_wordy(last) and line.text[:1].islower()
            return 1.8 * step if step else max(usual, LOOSE_SPACING if loose else 2.0)
        # In the type of the running text, only space tells the two apart.
        if step:
            return 1.3 * step
        if not self.body.sets(last):  # A bold title, with its legend in a paragraph of its own.
            return 1.2 * usual
        if last.box.width < 0.7 * self.body.width and usual > SINGLE_SPACING:
            return SINGLE_SPACING
        return usual if closed else max(usual, LOOSE_SPACING * line.text[:1].islower())

    def _rule_between(self, upper: Line, lower: Line) -> bool:
        """Whether a rule or the edge of a tinted row parts two lines. The shading of one line is neither."""
        return any(
            upper.baseline + 1 < box.top + 0.5 < lower.baseline - lower.size / 2
            and box.across(lower.box) > 0
            and box.width > 2 * upper.size
            and not (0.9 * lower.size < box.height < 1.4 * lower.size)
            for box in (box.turned(upper.turn) for box in self.page.graphics)
        )


def _aligned(row: Rect, span: Rect, size: float) -> bool:
    flush = abs(row.right - span.right) < size / 2 or abs(row.centre - span.centre) < size
    return flush or -4 * size < row.left - span.left < TAB * size
