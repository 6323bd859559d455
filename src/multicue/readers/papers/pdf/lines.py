"""A page's text as lines, each with its place, size and font."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from ctypes import c_double, create_string_buffer
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from multicue.readers.papers.pdf.geometry import Rect, union
from multicue.readers.papers.pdf.objects import mapped, to_view

HYPHEN = "\x02"
"""PDFium's mark for a hyphen that ends a line."""
ASCENT, DESCENT = 0.8, 0.22
WIDEST_SPACE = 1.6
"""In font sizes. A wider gap parts columns or cells."""
SLANT_DEGREES = 5
FEWEST_LINE_NUMBERS = 5

_WORD = re.compile(r"[^\s\x02]+\x02?")


class Word(NamedTuple):
    text: str
    box: Rect
    baseline: float
    size: float
    font: bytes
    turn: int


@dataclass(eq=False)
class Line:
    """Words on one baseline. `box` and `baseline` hold for the page after `turn` quarter turns, where it reads across."""

    text: str
    box: Rect
    baseline: float
    size: float
    font: bytes
    first_font: bytes
    turn: int

    @property
    def place(self) -> Rect:
        """The box on the page as shown."""
        return self.box.turned(-self.turn)


def read_lines(page: pdfium.PdfPage) -> tuple[list[Line], list[Rect]]:
    """The lines in the order in which they were drawn, and the places of any line numbers."""
    sheet = Rect(0, 0, *page.get_size())
    words = [word for word in _words(page) if sheet.overlaps(word.box.turned(-word.turn))]
    numbers = _line_numbers(words)
    runs: list[list[Word]] = []
    for word in words:
        if word in numbers:
            continue
        if runs and _follows(runs[-1][-1], word):
            runs[-1].append(word)
        else:
            runs.append([word])
    return [_line(run) for run in runs], [word.box.turned(-word.turn) for word in numbers]


def _words(page: pdfium.PdfPage) -> Iterator[Word]:
    """Upright and sideways words. Slanted ones are watermarks or parts of a drawing."""
    textpage, view = page.get_textpage(), to_view(page)
    handle = textpage.raw
    codes = (raw.FPDFText_GetUnicode(handle, index) for index in range(textpage.count_chars()))
    text = "".join(chr(code) if 0 < code <= 0x10FFFF else "\ufffd" for code in codes)
    matrix, name = raw.FS_MATRIX(), create_string_buffer(128)
    left, right, bottom, top, x, y = (c_double() for _ in range(6))

    def glyph(index: int, turn: int) -> Rect:
        raw.FPDFText_GetCharBox(handle, index, left, right, bottom, top)
        return mapped(view, left.value, bottom.value, right.value, top.value).turned(turn)

    def spans(start: int, end: int, turn: int) -> Iterator[tuple[int, int, Rect, Rect]]:
        """Text drawn out of order can run together across lines or columns: halve it until it does not."""
        first, last = glyph(start, turn), glyph(end - 1, turn)
        em = max(first.height, last.height, first.width, last.width, 4.0)
        if end - start > 1 and not (
            first.down(last) > -em and -em < last.left - first.left < 2 * em * (end - start)
        ):
            middle = (start + end) // 2
            yield from spans(start, middle, turn)
            yield from spans(middle, end, turn)
        else:
            yield start, end, first, last

    for match in _WORD.finditer(text):
        raw.FPDFText_GetMatrix(handle, match.start(), matrix)
        across, down = view.a * matrix.a + view.c * matrix.b, view.b * matrix.a + view.d * matrix.b
        nominal = raw.FPDFText_GetFontSize(handle, match.start())
        angle = math.degrees(math.atan2(down * nominal, across * nominal))
        if abs(angle - 90 * round(angle / 90)) > SLANT_DEGREES:
            continue
        turn = round(angle / 90) % 4
        stated = abs(nominal * (matrix.a * matrix.d - matrix.b * matrix.c)) / (math.hypot(across, down) or 1)
        raw.FPDFText_GetFontInfo(handle, match.start(), name, len(name), None)
        for start, end, first, last in spans(*match.span(), turn):
            raw.FPDFText_GetCharOrigin(handle, start, x, y)
            origin = mapped(view, x.value, y.value, x.value, y.value).turned(turn)
            tallest = max(first.height, last.height)
            size = stated if stated > tallest / 2 else tallest / ASCENT  # Type 3 fonts state any size.
            box = Rect(
                min(origin.left, first.left),
                origin.top - ASCENT * size,
                max(first.right, last.right),
                origin.top + DESCENT * size,
            )
            yield Word(text[start:end], box, origin.top, round(size, 1), name.value.rpartition(b"+")[2], turn)
    textpage.close()


def _line_numbers(words: list[Word]) -> set[Word]:
    """Numbers that count up by one or five in a column, with the text wholly to one side."""
    columns = defaultdict(list)
    for word in words:
        if word.text.isdecimal() and len(word.text) < 6:
            columns[word.turn, word.box.left // 72].append(word)
    found: set[Word] = set()
    for (turn, _), numbers in columns.items():
        others = [word.box for word in words if word.turn == turn and not word.text.isdecimal()]
        if len(numbers) < FEWEST_LINE_NUMBERS or not others:
            continue
        lefts, rights = sorted(box.left for box in others), sorted(box.right for box in others)
        stray = len(others) // 50  # A running head may reach into the margin.
        margin = [n for n in numbers if n.box.right < lefts[stray] or n.box.left > rights[-1 - stray]]
        margin.sort(key=lambda number: number.baseline)
        steps = sum(int(lower.text) - int(upper.text) in (1, 5) for upper, lower in pairwise(margin))
        if steps >= max(FEWEST_LINE_NUMBERS - 1, 0.7 * len(margin)):
            found.update(margin)
    return found


def _follows(last: Word, word: Word) -> bool:
    size = max(last.size, word.size)
    return (
        last.turn == word.turn
        and abs(last.baseline - word.baseline) < 0.6 * size
        and -size < word.box.left - last.box.right < WIDEST_SPACE * size
    )


def _line(words: list[Word]) -> Line:
    sizes: Counter[float] = Counter()
    fonts: Counter[bytes] = Counter()
    for word in words:
        sizes[word.size] += len(word.text)
        fonts[word.font] += len(word.text)
    size, font = sizes.most_common(1)[0][0], fonts.most_common(1)[0][0]
    baseline = next(word.baseline for word in words if word.size == size)
    text = _clean(" ".join(word.text for word in words))
    return Line(text, union(word.box for word in words), baseline, size, font, words[0].font, words[0].turn)


def _clean(text: str) -> str:
    """Spell out ligatures, join surrogate pairs, and drop what fonts without a character map give."""
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    text = re.sub("[\ufb00-\ufb06]", lambda match: unicodedata.normalize("NFKC", match[0]), text)
    text = re.sub("[\xad\ufffe]$", HYPHEN, text)
    return " ".join(re.sub("[\0\x01\x03-\x1f\x7f-\x9f\xad\u200b\ufeff\ufffd\ufffe]", "", text).split())
