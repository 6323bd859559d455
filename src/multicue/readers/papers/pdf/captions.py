"""Finding captions: a label that opens a paragraph, and the lines that go with it."""

import re
from collections import Counter
from dataclasses import dataclass, field

from multicue.readers.papers import labels
from multicue.readers.papers.pdf.geometry import Rect
from multicue.readers.papers.pdf.lines import HYPHEN, Line
from multicue.readers.papers.pdf.pages import SAME_SIZE, Body, Page, is_wordy
from multicue.readers.papers.pdf.paragraphs import SINGLE_SPACING, Column, box_of, paragraphs, reach

GUTTER = 45
"""The widest gap, in points, between the columns of one caption."""

_MARK = r"[\s.:|│\u2223—–•■▪◂▸◀▶◄►-]"
_POINTER = (
    r"(?:(?:(?:figure|legend|caption)\s)*cont(?:inued|inues|[’']?d|\.)(?:\s(?:on|from)\s(?:the\s)?\w+\spage|\soverleaf)?"
    r"|(?:see\s)?(?:figure|legend|caption)\son\s(?:the\s)?\w+\spage|see\s\w+\spage\sfor\s(?:caption|legend))"
)
_LEAD_IN = re.compile(rf"(?:\({_POINTER}\.?\)|[^\w(\[\"“\u2018])*", re.IGNORECASE)
_POINTS_BACK = re.compile(rf"^{_MARK}*(?:[(\[]{_POINTER}\.?[)\]]|{_POINTER}(?:[.:]|$))", re.IGNORECASE)
_POINTS_ON = re.compile(
    rf"(?:\((?:fig\w*\.? ?\w+ )?{_POINTER}\.?\)|(?:fig\w*\.? ?\w+ |(?<=\. ))(?=\w+ on ){_POINTER})\W*$",
    re.IGNORECASE,
)
_ADDRESS = re.compile(r"\s*(?:doi:\s*|https?://(?:dx\.)?doi\.org/)+10\.\S+\.[gt]?\d{3}$", re.IGNORECASE)
_SENTENCE_END = re.compile(r"[.!?][)\]”\"]*$")
_PANELS = re.compile(r"^\s*(?:\(?[A-Za-z](?:\s?[,–-]\s?[A-Za-z])*\)?(?=\s|$))?")


@dataclass(eq=False)
class Caption:
    page: Page
    label: labels.Label
    lines: list[Line]
    styled: bool
    """Whether its type sets it off from the running text."""
    sequel: list[Line] = field(default_factory=list)
    """Its lines on later pages."""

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
        return bool(_POINTS_BACK.match(self.label.rest))

    def wording(self, document: str = "") -> str:
        """The caption without its label. `document` shows which broken words have a hyphen of their own."""
        text = _joined([self.label.rest, *(line.text for line in self.lines[1:])], document)
        text = _POINTS_ON.sub("", _POINTS_BACK.sub("", text))
        text = _joined([text, *(line.text for line in self.sequel)], document)
        return _ADDRESS.sub("", re.sub(rf"^{_MARK}+", "", text)).strip()


def label_of(line: Line) -> labels.Label | None:
    """The label that opens a line, perhaps after an arrow or "(See figure on previous page.)"."""
    return labels.opening(_LEAD_IN.sub("", line.text, count=1))


def find_captions(pages: list[Page], body: Body) -> list[Caption]:
    """All captions, in order of pages. Their lines are taken out of the pages' own."""
    found = []
    for page in pages:
        for turn in sorted({line.turn for line in page.lines if label_of(line)}):
            column = Column(line for line in page.lines if line.turn == turn)
            found += [caption for line in column.lines if (caption := _caption(page, line, column, body))]
    captions = _without_mentions(found)
    used = {line for caption in captions for line in caption.lines}
    for page in pages:
        page.lines = [line for line in page.lines if line not in used]
    return captions


def follow_overleaf(caption: Caption, pages: list[Page], captions: list[Caption], body: Body) -> None:
    """Add the rest of a caption that runs off the foot of its page."""
    page, last = caption.page, caption.lines[-1]
    while page.index + 1 < len(pages):
        under = [line for line in page.lines if line.turn == last.turn and line.baseline > last.baseline + 1]
        under += [
            other.lines[0] for other in captions if other.page is page and other.box.top > last.baseline
        ]
        notices = [line for line in [last, *under] if _POINTS_ON.search(line.text)]
        if not notices and any(
            line.box.across(caption.box) > 0 and not line.text.isdecimal() for line in under
        ):
            return
        page = pages[page.index + 1]
        runs = paragraphs((line for line in page.lines if line.turn == last.turn), body)
        alike = [run for run in runs if _same_type(run[0], last) and (is_wordy(run[0]) or _ends(run[-1]))]
        if not alike:
            return
        run = min(alike, key=lambda run: (run[0].baseline // last.size, run[0].box.left))
        later = [other.box for other in captions if other.page is page]
        earlier = [*later, *(other[0].box for other in runs if is_wordy(other[0]))]
        leads = not any(box.top < run[0].box.top - 1 and box.across(run[0].box) > 0 for box in earlier)
        at_foot = last.box.bottom > 0.8 * page.sheet.turned(last.turn).bottom
        # Set like the running text, only an open sentence or a list of legends shows that it goes on.
        listed = (
            sum(other.page in (caption.page, page) for other in captions) > 1 and not caption.page.graphics
        )
        goes_on = (
            not _ends(last) or listed or (not body.sets(last) and len(caption.lines) > 2 and is_wordy(run[0]))
        )
        if not (notices or (leads and at_foot and goes_on and is_wordy(caption.lines[0]) | listed)):
            return
        if (
            not notices
            and body.sets(last)
            and len(caption.lines) == 1
            and run[0].text[:1].isupper()
            and not listed
        ):
            return
        run += _next_column(run, Column(line for line in page.lines if line.turn == last.turn), body)
        caption.sequel += run
        page.lines = [line for line in page.lines if line not in run]
        page.blanks += [line.place for line in run]
        last = run[-1]


def _caption(page: Page, line: Line, column: Column, body: Body) -> Caption | None:
    if not (label := label_of(line)):
        return None
    first = [line]
    if not label.rest.strip(" .:|"):  # A tab may part the label from its text.
        level = [
            other for other in column.level_with(line) if 0 < other.box.left - line.box.right < 5 * line.size
        ]
        first += [other for other in level[:1] if not label_of(other)]
    rest = " ".join([label.rest, *(other.text for other in first[1:])])
    styled = (
        line.first_font != body.font or abs(line.size - body.size) > SAME_SIZE or label.printed[:3].isupper()
    )
    if _reads_on(rest, line, body) or _inside_paragraph(line, rest, column, body):
        return None
    table = label.key.kind == "table"
    lines = _paragraph(first, column, body, page if table else None)
    if not table:
        lines += _next_column(lines, column, body)
    return Caption(page, label, lines, styled)


def _reads_on(rest: str, line: Line, body: Body) -> bool:
    """Whether the label is the subject of a sentence, as in "Figure 2 shows" and "Figure 2B, left"."""
    if re.match(r"\s*[,;)\]]|\w|\.\)", rest) or re.search(
        r"\.{5}|(\. ){5}", rest
    ):  # Dots lead to a page number.
        return True
    if _POINTS_BACK.match(rest) or re.match(rf"\s*(?!\s){_MARK}", rest):
        return False
    set_off = line.first_font != line.font and abs(line.size - body.size) > SAME_SIZE
    return bool(re.match(r"\s*[a-z]+\b(?![-\d])", _PANELS.sub("", rest))) and not set_off


def _inside_paragraph(line: Line, rest: str, column: Column, body: Body) -> bool:
    """Whether the line merely carries on the text above it, which broke just before a mention."""
    upper = column.above(line, reach(body))
    if not upper or not is_wordy(upper) or abs(upper.size - line.size) > SAME_SIZE or label_of(upper):
        return False
    if line.baseline - upper.baseline > 1.1 * max(body.spacing, 1.2) * line.size or upper.font != line.font:
        return False
    if not _ends(upper):
        return upper.box.width > 0.8 * min(body.width, line.box.width) and line.first_font == line.font
    return line.first_font == line.font and not re.match(rf"\s*(?!\s){_MARK}", rest)


def _without_mentions(captions: list[Caption]) -> list[Caption]:
    """Where a label opens both a styled paragraph and a plain one, the plain one is running text."""
    styled = Counter(caption.label.key for caption in captions if caption.styled and caption.wording())
    return [
        caption
        for caption in captions
        if caption.styled or not styled[caption.label.key] or not caption.wording()
    ]


def _paragraph(first: list[Line], column: Column, body: Body, ruled: Page | None) -> list[Line]:
    """The lines from `first` down to the end of the caption. A table's ends at a rule or a row of cells."""
    lines, last, step = list(first), first[-1], None
    bare = len(first) == 1 and len(last.text) < 24
    while True:
        span = box_of(lines)
        longest = 2.6 if bare else max(reach(body), 0 if body.sets(last) or ruled else 2.0)
        lower = column.below(
            last, span, max(longest, 2.5 if not step and not _ends(last) and not ruled else 0)
        )
        if not lower or _opens_caption(lower, last):
            return lines
        row = [line for line in column.level_with(lower) if span.across(line.box) > 0]
        drop = lower.baseline - last.baseline
        if step and drop > (1.3 if body.sets(last) else 1.8) * step:
            return lines
        if not _belongs(max(row, key=lambda line: len(line.text)), box_of(row), last, span, body, bare):
            return lines
        if ruled and (len(row) > 1 or _rule_between(last, lower, ruled)):
            return lines
        if drop > longest * last.size and not (
            is_wordy(last) and _same_type(last, lower) and lower.text[:1].islower()
        ):
            return lines
        lines += row
        last, step, bare = max(row, key=lambda line: len(line.text)), None if bare else step or drop, False


def _opens_caption(line: Line, upper: Line) -> bool:
    label = label_of(line)
    if not label or re.match(r"\s*[,;)\]]|\w|\.\)|\s+(?!cont)[a-z]{2}", label.rest):
        return False
    return _ends(upper) or not is_wordy(upper) or line.first_font != upper.font or bool(label_of(upper))


def _belongs(line: Line, row: Rect, last: Line, span: Rect, body: Body, bare: bool) -> bool:
    """Whether a row has the size and alignment to carry on a caption. A title may be larger than its legend."""
    if bare:
        return abs(line.size - last.size) <= 2.5 and len(line.text) > 12 and _aligned(row, span, last.size)
    if not -1.6 <= line.size - last.size <= 0.6 or (
        body.sets(line) and abs(last.size - body.size) > SAME_SIZE and _ends(last)
    ):
        return False
    return _aligned(row, span, last.size) and (abs(line.size - last.size) <= 0.6 or is_wordy(line))


def _aligned(row: Rect, span: Rect, size: float) -> bool:
    flush = abs(row.right - span.right) < size / 2 or abs(row.centre - span.centre) < size
    return flush or -4 * size < row.left - span.left < 7 * size


def _rule_between(upper: Line, lower: Line, page: Page) -> bool:
    boxes = (box.turned(upper.turn) for box in page.graphics)
    return any(
        upper.baseline + 1 < box.top + 0.5 < lower.baseline - lower.size / 2 and box.across(lower.box) > 0
        for box in boxes
        if box.width > 2 * upper.size
    )


def _next_column(lines: list[Line], column: Column, body: Body) -> list[Line]:
    """The further columns of a caption that is set in several, under a wide figure."""
    span, last = box_of(lines), lines[-1]
    level = column.between(lines[0].baseline - 0.6 * last.size, lines[0].baseline + 0.6 * last.size)
    for line in level:
        if (
            not 0 < line.box.left - span.right < GUTTER
            or label_of(line)
            or not is_wordy(last) | (len(lines) > 1)
        ):
            continue
        upper = column.above(line, SINGLE_SPACING)
        if abs(line.size - last.size) > SAME_SIZE or (upper and is_wordy(upper) and upper.size == line.size):
            continue
        if line.font not in {own.font for own in lines} or (body.sets(line) and _ends(last)):
            continue
        more = _paragraph([line], column, body, None)
        # Columns are balanced: the next is no longer than this one, and about as wide.
        if box_of(more).bottom < span.bottom + 2 * last.size and (
            len(more) == 1 or box_of(more).width > 0.7 * span.width
        ):
            return more + _next_column(more, column, body)
    return []


def _same_type(line: Line, other: Line) -> bool:
    return abs(line.size - other.size) <= SAME_SIZE and other.font in (line.font, line.first_font)


def _ends(line: Line) -> bool:
    return bool(_SENTENCE_END.search(line.text))


def _joined(texts: list[str], document: str) -> str:
    joined = ""
    for text in texts:
        if joined.endswith(HYPHEN):
            head, tail = re.split(r"\W", joined[-40:-1])[-1], re.split(r"\W", text)[0]
            own = not (head[-1:].islower() and tail[:1].islower()) or f"{head}-{tail}".lower() in document
            joined = joined[:-1] + ("-" if own else "") + text
        else:
            joined += text if re.search(r"\w-$", joined) else f" {text}"
    return " ".join(joined.split()).replace(f"{HYPHEN} ", "-")


def is_notice(line: Line) -> bool:
    """Whether the line only says something like "(legend on next page)"."""
    return bool(_POINTS_ON.match(line.text))
