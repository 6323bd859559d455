"""Splitting a figure into panels, each with its letter and its piece of the caption."""

from PIL.Image import Image

from multicue.panels.captions import caption_pieces
from multicue.panels.cuts import Figure
from multicue.panels.gutters import trim
from multicue.panels.layout import divide, likeliest, reading_order, separate
from multicue.panels.letters import Label, read_letters
from multicue.records import Box, Panel

__all__ = ["split"]

# The log odds that a gutter needs to be cut...
UNLETTERED = 0.0
"""...in a figure without letters,"""
WITHIN_LETTER = 2.0
"""...inside one lettered part,"""
EXPECTED = -2.0
"""...and where a letter is known to be missing."""


def split(image: Image, caption: str | None) -> list[Panel]:
    """The panels of an L or RGB figure in reading order: at least one.

    Several panels may share a letter. A panel without a letter, or one that the caption does not name,
    has the whole caption.
    """
    whole = (0, 0, *image.size)
    figure = Figure(image)
    pieces = caption_pieces(caption or "")
    if labels := read_letters(figure.grey, pieces):
        regions = _with_unread(figure, separate(figure, whole, labels), labels, "".join(pieces))
    else:
        regions = _in_order(figure, whole, "".join(pieces))
    if not regions:
        boxes = reading_order(divide(figure, whole, UNLETTERED))
        return [Panel(box, caption=caption) for box in (boxes if len(boxes) > 1 else [whole])]
    return [
        Panel(box, letter=letter, caption=pieces.get(letter, pieces.get(letter.swapcase(), caption)))
        for letter, region in sorted(regions.items())
        for box in reading_order(divide(figure, region, WITHIN_LETTER))
    ]


def _in_order(figure: Figure, box: Box, letters: str) -> dict[str, Box]:
    """Give letters to a region's parts in reading order, if it falls into just as many."""
    if len(letters) < 2:
        return {}
    parts = {box: likeliest(figure.cuts(box)) for box in [trim(figure.traits, box)]}
    while True:
        choices = [(cut, part) for part, cut in parts.items() if cut]
        cut, part = max(choices, key=lambda choice: choice[0].odds, default=(None, box))
        if len(parts) == len(letters):
            unsure = cut and cut.odds > WITHIN_LETTER
            return {} if unsure else dict(zip(letters, reading_order(list(parts)), strict=True))
        if cut is None or cut.odds < EXPECTED:
            return {}
        del parts[part]
        for half in cut.halves(part):
            trimmed = trim(figure.traits, half)
            parts[trimmed] = likeliest(figure.cuts(trimmed))


def _with_unread(figure: Figure, regions: dict[str, Box], labels: list[Label], named: str) -> dict[str, Box]:
    """Find the parts whose letters were not read, inside the regions of the letters next to them."""
    first, case = ("a", str.lower) if labels[0].letter.islower() else ("A", str.upper)
    last = max(labels[-1].letter, case(named[-1:]))
    unread = [chr(code) for code in range(ord(first), ord(last) + 1) if chr(code) not in regions]
    regions = dict(regions)
    for label in labels:
        beside = {label.letter}
        for step in (-1, 1):
            code = ord(label.letter) + step
            while chr(code) in unread:
                beside.add(chr(code))
                code += step
        parts = _in_order(figure, regions[label.letter], "".join(sorted(beside)))
        if parts and _holds(parts[label.letter], label.box):
            regions |= parts
            unread = [letter for letter in unread if letter not in parts]
    return regions


def _holds(box: Box, inner: Box) -> bool:
    return all(box[axis] <= (inner[axis] + inner[axis + 2]) / 2 <= box[axis + 2] for axis in (0, 1))
