"""Each lettered panel's own piece of a caption."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from multicue.panels.markers import Marker, find_markers

MIN_CLAUSE_WORDS = 3
"""A shorter clause, as in "Growth of liver (A) and of lung (B)", means nothing without its sentence."""

_SENTENCE_END = re.compile(r"(?<!\bvs)(?<!\b[Ff]ig)(?<!\be\.g)(?<!\bi\.e)[.!?](?: (?=[A-Z(\[*#])|(?=\())")
_OPENS = re.compile(r"(?:[,;:]|\b(?:and|or|of|in|on|for|with|by|to|from|at|the|showing|shows?)) ?$")
_CLOSES = re.compile(r" ?(?:[,;:.]|(?:and|or)\b|$)")
_LOOSE_START = re.compile(r"^[ ,;:.–—-]*(?:(?:and|or) )?")


def caption_pieces(caption: str) -> dict[str, str]:
    """For each letter that the caption names, in order: the shared lead-in, then the letter's own text."""
    text = " ".join(caption.split())
    markers = find_markers(text)
    letters = "".join(sorted({letter for marker in markers for letter in marker.letters}))
    pieces: dict[str, list[str]] = defaultdict(list)
    owners = letters
    sentences = list(_sentences(text, markers))
    introduced = {inside[0].letters for start, _, inside in sentences if inside and inside[0].start == start}
    for start, end, inside in sentences:
        opens = bool(inside) and inside[0].start == start
        # "(C) As in (A), but..." only refers to A.
        own = [m for m in inside if m.start == start or not introduced.issuperset(m.letters)]
        if not own:
            clauses = [(owners, text[start:end])]
        elif _markers_lead(text, own[opens:]) or (opens and not _is_subdivided(own)):
            clauses = list(_after_markers(text, start, end, own))
            introduced.update(*(m.letters for m in own if len(m.letters) == 1))
            owners = own[0].letters if _is_subdivided(own) else own[-1].letters
        else:
            clauses = list(_before_markers(text, own[0].end if opens else start, end, own[opens:]))
            owners = _letters(own)
        for named, clause in clauses:
            for letter in named:
                pieces[letter].append(_tidy(clause))
    return {letter: " ".join(filter(None, pieces[letter])) or text for letter in letters}


def _sentences(text: str, markers: list[Marker]) -> Iterator[tuple[int, int, list[Marker]]]:
    """Each sentence's span and markers. The full stop of "A." ends no sentence."""
    starts = [marker.start for marker in markers]
    ends = {marker.end for marker in markers}
    breaks = {stop.end() for stop in _SENTENCE_END.finditer(text) if stop.start() + 1 not in ends}
    breaks.update(start for start in starts if text.endswith((".", ". "), 0, start))
    for start, end in pairwise(sorted({0, len(text), *breaks})):
        yield start, end, markers[bisect_left(starts, start) : bisect_left(starts, end)]


def _letters(markers: list[Marker]) -> str:
    return "".join(dict.fromkeys(letter for marker in markers for letter in marker.letters))


def _is_subdivided(markers: list[Marker]) -> bool:
    """Whether the first marker covers the rest, as in "(A, B) Liver (A) and lung (B)"."""
    return markers[0].letters == _letters(markers)


def _markers_lead(text: str, markers: list[Marker]) -> bool:
    """Whether a sentence reads "of (a) liver, (b) lung" rather than "of liver (a), lung (b)"."""
    opening = sum(bool(_OPENS.search(text[max(m.start - 10, 0) : m.start])) for m in markers)
    unbracketed = sum(text[m.start] not in "([" for m in markers)
    closing = sum(bool(_CLOSES.match(text, m.end)) for m in markers)
    return opening + unbracketed > closing or not markers


def _after_markers(text: str, start: int, end: int, markers: list[Marker]) -> Iterator[tuple[str, str]]:
    yield _letters(markers), text[start : markers[0].start]
    for marker, stop in zip(markers, [*(marker.start for marker in markers[1:]), end], strict=True):
        yield marker.letters, text[marker.end : stop]


def _before_markers(text: str, start: int, end: int, markers: list[Marker]) -> Iterator[tuple[str, str]]:
    spans = zip([start, *(marker.end for marker in markers)], markers, strict=False)
    clauses = [(marker.letters, _tidy(text[begin : marker.start])) for begin, marker in spans]
    terse = {letter for named, clause in clauses[1:] if clause.count(" ") + 1 < MIN_CLAUSE_WORDS for letter in named}
    tail = _tidy(text[markers[-1].end : end])
    for letter in _letters(markers):
        own = " ".join([*(clause for named, clause in clauses if letter in named), tail])
        yield letter, text[start:end] if letter in terse else own.rstrip(" .") + "."


def _tidy(clause: str) -> str:
    """Drop the commas and conjunctions that joined a clause to its neighbours."""
    return _LOOSE_START.sub("", clause).rstrip().removesuffix(" and").rstrip(" ,;(")
