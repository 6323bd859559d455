"""The parts of a caption that stand apart from its label: overleaf, or on the far side of the figure."""

from collections import defaultdict

from multicue.readers.papers.pdf.captions import Caption, Reader
from multicue.readers.papers.pdf.geometry import Rect
from multicue.readers.papers.pdf.lines import Line
from multicue.readers.papers.pdf.pages import Body, Page, is_wordy, same_size
from multicue.readers.papers.pdf.paragraphs import box_of, paragraphs
from multicue.readers.papers.pdf.wording import ends_sentence, points_on

FOOT = 0.8
"""A caption that ends higher on its page than this share was not cut off by the page's end."""
NOTE_GAP, NOTE_LINES = 25, 14
"""The furthest, in points, that a legend stands from a figure with its title on top, and its most lines."""


def follow_overleaf(captions: list[Caption], pages: list[Page], body: Body) -> None:
    """Add the rest of each caption that runs off the foot of its page and resumes without a label."""
    on_page = defaultdict(list)
    for caption in captions:
        on_page[caption.page].append(caption)
    for caption in captions:
        page, lines = caption.page, caption.lines
        while not caption.table and caption.text() and page.index + 1 < len(pages):
            following = pages[page.index + 1]
            if any(other.label.key == caption.label.key for other in on_page[following]):
                break
            under = [*page.lines, *(other.lines[0] for other in on_page[page])]
            under = [o for o in under if o.turn == caption.turn and o.baseline > lines[-1].baseline + 1]
            announced = any(points_on(line.text) for line in (lines[-1], *under))
            if not announced and not _is_cut_off(lines, under, page):
                break
            start = _resumption(lines[-1], following, on_page[following], body, announced)
            if not start:
                break
            more = Reader(following, caption.turn, body, caption.listed).overleaf(start)
            if not (announced or _goes_on(caption, lines, more, following, body)):
                break
            caption.sequel += more
            following.lines = [line for line in following.lines if line not in more]
            following.set_apart += [line.place for line in more]
            page, lines = following, more


def add_note(caption: Caption, region: Rect, body: Body) -> None:
    """Add the legend in small type that stands under or beside a figure whose title is above it."""
    for run in paragraphs((line for line in caption.page.lines if line.turn == caption.turn), body):
        box = box_of(run)
        small = run[0].size < body.size - 0.5 and is_wordy(run[0]) and len(run) <= NOTE_LINES
        near = box.gap(region) <= NOTE_GAP and box.top > region.top - 2 and not box.overlaps(region, 2)
        if small and near and box.across(region) > -NOTE_GAP and ends_sentence(run[-1].text):
            caption.sequel += run
            return


def _is_cut_off(lines: list[Line], under: list[Line], page: Page) -> bool:
    last, sheet = lines[-1], page.sheet.turned(lines[-1].turn)
    blocked = any(line.box.across(box_of(lines)) > 0 and not line.text.isdecimal() for line in under)
    return not blocked and last.box.bottom > sheet.top + FOOT * sheet.height


def _resumption(last: Line, page: Page, captions: list[Caption], body: Body, announced: bool) -> Line | None:
    """The first text on a page in the caption's type. Unless announced, it must have none above it."""
    runs = paragraphs((line for line in page.lines if line.turn == last.turn), body)
    starts = [run[0] for run in runs if any(map(is_wordy, run)) or ends_sentence(run[-1].text)]
    alike = [
        o for o in starts if same_size(o.size, last.size) and (not body.sets(o) or same_size(last.size, body.size))
    ]
    if not (start := min(alike, key=lambda line: (line.baseline // line.size, line.box.left), default=None)):
        return None
    others = [*(line.box for line in starts), *(caption.box for caption in captions)]
    leads = not any(box.top < start.box.top - 1 and box.across(start.box) > 0 for box in others)
    return start if leads or announced else None


def _goes_on(caption: Caption, lines: list[Line], more: list[Line], page: Page, body: Body) -> bool:
    if caption.listed or len(more) == len(page.lines):
        return True
    if len(lines) == 1 and (body.sets(more[0]) or ends_sentence(lines[0].text) or not is_wordy(lines[0])):
        return False  # A title need not end with a full stop.
    if body.sets(more[0]):  # Then only an open sentence on a full line tells.
        return not ends_sentence(lines[-1].text) and lines[-1].box.width > 0.8 * box_of(lines).width
    return more[0].font in {line.font for line in lines} and ends_sentence(more[-1].text)
