"""A page's text as lines, each with its place, size and font."""

import re
import unicodedata
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import pairwise

import pypdfium2 as pdfium

from multicue.readers.papers.pdf.geometry import Rect, union
from multicue.readers.papers.pdf.words import HYPHEN, Word, read_words

WIDEST_SPACE = 1.6
"""In font sizes. A wider gap parts columns or cells."""
FEWEST_LINE_NUMBERS = 5
ADOBE_VARIANTS = 0xF700
"""Adobe's fonts keep small capitals and old-style digits this far above ASCII."""


@dataclass(eq=False)
class Line:
    """Words on one baseline. `box` and `baseline` hold after the `turn` that makes them read across."""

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
    words = list(read_words(page))
    numbers = _line_numbers(words)
    runs: list[list[Word]] = []
    for word in words:
        if numbers and word in numbers:
            continue
        if runs and _follows(runs[-1][-1], word):
            runs[-1].append(word)
        else:
            runs.append([word])
    lines = [line for line in map(_line, runs) if line.text and sheet.overlaps(line.place)]
    return lines, [word.box.turned(-word.turn) for word in numbers]


def _line_numbers(words: list[Word]) -> set[Word]:
    """Numbers that count up by one or five in a column, with the text wholly to one side."""
    columns = defaultdict(list)
    for word in words:
        if word.text.isdecimal() and len(word.text) < 6:
            columns[word.turn, word.box.left // 72].append(word)
    found: set[Word] = set()
    for (turn, _), numbers in columns.items():
        if len(numbers) < FEWEST_LINE_NUMBERS:
            continue
        if not (others := [word.box for word in words if word.turn == turn and not word.text.isdecimal()]):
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
    text = re.sub("[\uf730-\uf739\uf761-\uf77a]", lambda match: chr(ord(match[0]) - ADOBE_VARIANTS), text)
    text = re.sub("[\ufb00-\ufb06]", lambda match: unicodedata.normalize("NFKC", match[0]), text)
    text = re.sub("[\xad\ufffe]$", HYPHEN, text)
    return " ".join(re.sub("[\0\x01\x03-\x1f\x7f-\x9f\xad\u200b\ufeff\ufffd\ufffe]", "", text).split())
