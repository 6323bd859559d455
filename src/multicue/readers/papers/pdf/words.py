"""A page's visible words, upright or sideways, each with its place, size and font."""

import math
import re
import sys
from collections.abc import Iterator
from ctypes import c_double, create_string_buffer
from typing import Any, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from multicue.readers.papers.pdf.geometry import Rect
from multicue.readers.papers.pdf.objects import address, drawn, to_view

HYPHEN = "\x02"
"""PDFium's mark for a hyphen that ends a line."""
ASCENT, DESCENT = 0.8, 0.22
SLANT_DEGREES = 5
SMALLEST_SIZE = 2

_WORD = re.compile(r"[^\s\x02]+\x02?")


class Word(NamedTuple):
    text: str
    box: Rect
    baseline: float
    size: float
    font: bytes
    turn: int


class Setting(NamedTuple):
    """How a text object is set. `matrix` leads to the coordinates in which it reads across."""

    turn: int
    matrix: tuple[float, ...]
    size: float
    font: bytes


def read_words(page: pdfium.PdfPage) -> Iterator[Word]:
    textpage, view = page.get_textpage(), to_view(page)
    # A figure may be a whole page of the manuscript, with all but the drawing clipped away.
    settings: dict[int, Setting | None] = {
        address(found.handle): None for found in drawn(page, (raw.FPDF_PAGEOBJ_TEXT,)) if found.hidden
    }
    glyphs = Glyphs(textpage.raw)
    for match in _WORD.finditer(_characters(textpage)):
        owner = address(raw.FPDFText_GetTextObject(textpage.raw, match.start()))
        if owner not in settings:
            settings[owner] = glyphs.setting(match.start(), view)
        if setting := settings[owner]:
            yield from glyphs.words(match[0], match.start(), setting)
    textpage.close()


def _characters(textpage: pdfium.PdfTextPage) -> str:
    """The page's text, with a character for each of PDFium's indices."""
    count = textpage.count_chars()
    text: str = textpage.get_text_range().replace("\ufffe", HYPHEN)
    if len(text) == count:
        return text
    codes = (raw.FPDFText_GetUnicode(textpage.raw, index) for index in range(count))
    return "".join(chr(code) if 0 < code <= sys.maxunicode else "\ufffd" for code in codes)


class Glyphs:
    """Measures a page's characters. Much of a paper's time goes here, so it asks PDFium little."""

    def __init__(self, handle: Any) -> None:
        self._handle = handle
        self._values = [c_double() for _ in range(4)]
        self._matrix, self._name = raw.FS_MATRIX(), create_string_buffer(128)

    def setting(self, index: int, view: pdfium.PdfMatrix) -> Setting | None:
        """None for slanted text, which is a watermark or part of a drawing."""
        own = self._matrix
        raw.FPDFText_GetMatrix(self._handle, index, own)
        nominal = raw.FPDFText_GetFontSize(self._handle, index)
        across, down = view.a * own.a + view.c * own.b, view.b * own.a + view.d * own.b
        angle = math.degrees(math.atan2(down * nominal, across * nominal))
        if not abs(math.remainder(angle, 90)) <= SLANT_DEGREES:
            return None
        turn, (a, b, c, d, e, f) = round(angle / 90) % 4, view.get()
        for _ in range(turn):
            a, b, c, d, e, f = b, -a, d, -c, f, -e
        size = abs(nominal * (own.a * own.d - own.b * own.c)) / (math.hypot(across, down) or 1)
        if size < SMALLEST_SIZE:  # Type 3 fonts state any size, so it is measured.
            raw.FPDFText_GetLooseCharBox(self._handle, index, box := raw.FS_RECTF())
            size = abs(b * (box.right - box.left) + d * (box.top - box.bottom))
        raw.FPDFText_GetFontInfo(self._handle, index, self._name, len(self._name), None)
        return Setting(turn, (a, b, c, d, e, f), max(round(size, 1), 0.1), self._name.value.rpartition(b"+")[2])

    def words(self, text: str, index: int, setting: Setting) -> Iterator[Word]:
        """One word, or its pieces where text that was drawn out of order runs together."""
        turn, (a, b, c, d, e, f), size, font = setting
        left, right, bottom, top = self._values
        raw.FPDFText_GetCharOrigin(self._handle, index, left, top)
        start, baseline = a * left.value + c * top.value + e, b * left.value + d * top.value + f
        raw.FPDFText_GetCharBox(self._handle, index + len(text) - 1, left, right, bottom, top)
        end = max(a * left.value, a * right.value) + max(c * bottom.value, c * top.value) + e
        level = b * left.value + d * bottom.value + f
        if len(text) == 1 or (abs(level - baseline) < 1.1 * size and -size < end - start < 1.5 * size * len(text)):
            box = Rect(start, baseline - ASCENT * size, max(start, end), baseline + DESCENT * size)
            yield Word(text, box, baseline, size, font, turn)
        else:
            middle = len(text) // 2
            yield from self.words(text[:middle], index, setting)
            yield from self.words(text[middle:], index + middle, setting)
