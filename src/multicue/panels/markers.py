"""Where a caption names its panels: "(A)", "B.", "c)", "(D–F)", "Panel G" or a bare "h"."""

import re
from dataclasses import dataclass
from string import ascii_lowercase

# Every repeat is bounded, so a search takes linear time.
_LETTER = r"[A-Za-z](?:\d|['’]{1,2})?(?![\w'’])"
_DASH = r"[-\u2010-\u2015−~]|\bto\b|\bthrough\b"
_JOIN = rf" ?(?:{_DASH}|, and\b|[,&+/]|\band\b) ?"
_GROUP = rf"{_LETTER}(?:{_JOIN}{_LETTER}){{0,12}}"
_CHAIN = rf"{_LETTER}(?:(?: ?\))?{_JOIN}\(?{_LETTER}){{0,12}}"
_SENTENCE_START = r"(?:^|(?<=[.:;)] )|(?<=\w\w\.))"

STYLES = tuple(
    re.compile(pattern)
    for pattern in (
        rf"(?<!\b\w)[(\[] ?(?:[Pp]anels? )?(?P<letters>{_CHAIN})(?: ?[)\]]|(?=[,:;] | (?:left|right|top)))",
        rf"\b(?:[Pp]anels?|[Pp]arts?|Fig(?:ures?|\.)) \d{{0,2}}(?P<letters>{_GROUP})[.,:]?",
        rf"(?<![^ .,;])(?P<letters>{_GROUP}) ?[):]",
        rf"{_SENTENCE_START}(?P<letters>{_GROUP})(?: ?[.,:;)]| [-–—](?= ))",
        rf"(?<![^ (])(?P<letters>{_GROUP})\.(?= [A-Z0-9][^.])",
        rf"{_SENTENCE_START}(?P<letters>{_GROUP})(?:[.,:)]|(?= ))|(?<= )(?P<inline>[a-z])(?= [A-Z])",
    )
)
"""The ways to write a marker, least ambiguous first. A caption keeps to one."""

_LONE = re.compile(r"(?<![A-Za-z])[A-Za-z](?![A-Za-z])")
_TOKEN = re.compile(rf"(?P<dash>{_DASH})|\b(?P<letter>[A-Za-z])(?![A-Za-z])")


@dataclass(frozen=True, slots=True)
class Marker:
    """A span of the caption, and the letters that it names."""

    start: int
    end: int
    letters: str


def find_markers(caption: str) -> list[Marker]:
    """The markers of the first style that names a run A, B..., or of a later one that carries the run on."""
    if len(set(_LONE.findall(caption))) < 2:
        return []
    best: list[Marker] = []
    named: set[str] = set()
    for style in STYLES:
        found = [
            Marker(*match.span(), _expand(match["letters"] or match["inline"])) for match in style.finditer(caption)
        ]
        for alphabet in (ascii_lowercase.upper(), ascii_lowercase):
            run = _run({letter for marker in found for letter in marker.letters}, alphabet)
            if len(run) > 1 and run > named:
                best, named = [marker for marker in found if run.issuperset(marker.letters)], run
    return best


def _expand(group: str) -> str:
    """Spell out a group: from "A, C–E", "ACDE"."""
    letters, ranged = "", False
    for token in _TOKEN.finditer(group):
        if letter := token["letter"]:
            if ranged and letter.isupper() == letters[-1].isupper():
                letters += "".join(map(chr, range(ord(letters[-1]) + 1, ord(letter))))
            letters += letter
        ranged = not letter
    return "".join(dict.fromkeys(letters))


def _run(named: set[str], alphabet: str) -> set[str]:
    """The named letters from A on. One may be missing, if the next two are there."""
    for index, letter in enumerate(alphabet):
        if letter not in named and not named.issuperset(alphabet[index + 1 : index + 3]):
            return named.intersection(alphabet[:index])
    return named.intersection(alphabet)
