"""Giving letters to parts whose labels could not be read, where the layout leaves little doubt."""

from collections.abc import Sequence
from itertools import count, takewhile
from string import ascii_lowercase, ascii_uppercase

from multicue.panels.cuts import Cut, Figure
from multicue.panels.gutters import trim
from multicue.panels.layout import distance, likeliest, reading_order
from multicue.panels.letters import Label
from multicue.records import Box

EXPECTED = -4.0
"""The log odds that a gutter needs where a part is known to be missing."""
LEAD = 1.0
"""By how much the last cut made must beat the first one not made."""


def in_reading_order(figure: Figure, box: Box, letters: str) -> dict[str, Box]:
    """A part of the region for each letter, or nothing unless it falls into just that many."""
    if len(letters) < 2:
        return {}
    parts: dict[Box, Cut | None] = {}
    halves: Sequence[Box] = [box]
    weakest = float("inf")
    while True:
        for half in halves:
            part = trim(figure.traits, half)
            parts[part] = likeliest(figure.cuts(part))
        choices = [(cut, part) for part, cut in parts.items() if cut and cut.odds > EXPECTED]
        cut, part = max(choices, key=lambda choice: choice[0].odds, default=(None, box))
        if len(parts) == len(letters):
            unsure = cut and cut.odds > max(weakest - LEAD, 0)
            return {} if unsure else dict(zip(letters, reading_order(list(parts)), strict=True))
        if cut is None:
            return {}
        del parts[part]
        halves, weakest = cut.halves(part), min(weakest, cut.odds)


def implied_letters(labels: Sequence[Label], named: str) -> str:
    """From A to the last letter that is read or named, in the labels' case."""
    alphabet = ascii_lowercase if labels[0].letter.islower() else ascii_uppercase
    return alphabet[: ascii_lowercase.index(max(labels[-1].letter.lower(), named[-1:].lower())) + 1]


def with_unread(figure: Figure, regions: dict[str, Box], labels: Sequence[Label], named: str) -> dict[str, Box]:
    """Look for each implied letter, in the whole layout or beside its neighbours."""
    letters = implied_letters(labels, named)
    unread = set(letters) - set(regions)
    if not unread:
        return regions
    parts = in_reading_order(figure, figure.box, letters)
    if parts and all(_holds(parts[label.letter], label) for label in labels):
        return parts
    for label in labels:
        before, after = (
            "".join(takewhile(unread.__contains__, map(chr, count(ord(label.letter) + step, step))))[::step]
            for step in (-1, 1)
        )
        for earlier, later in dict.fromkeys([(before, after), (before, ""), ("", after)]):
            parts = in_reading_order(figure, regions[label.letter], earlier + label.letter + later)
            if parts and _holds(parts[label.letter], label):
                regions, unread = regions | parts, unread - set(parts)
                break
    return regions


def _holds(box: Box, label: Label) -> bool:
    """A cut made without the labels may leave one just outside its part."""
    return distance(box, label.box) <= 1.5 * label.size
