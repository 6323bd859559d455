"""Splitting a figure into panels, each with its letter and its piece of the caption."""

from functools import partial

from PIL.Image import Image

from multicue.panels.captions import caption_pieces
from multicue.panels.cuts import Figure
from multicue.panels.gutters import trim
from multicue.panels.layout import distance, divide, reading_order, separate
from multicue.panels.letters import read_letters
from multicue.panels.unread import implied_letters, in_reading_order, with_unread
from multicue.records import Box, Panel

__all__ = ["split"]

UNLETTERED = 0.0
"""The log odds that a gutter needs in a figure without letters."""
WITHIN_LETTER = 3.0
"""The same inside a lettered part, which its author meant as one thing."""
DESPITE_CAPTION = 1.5
"""The same for the first cut, if there is a caption and it names no parts."""


def split(image: Image, caption: str | None) -> list[Panel]:
    """The panels of an L or RGB figure by letter, and otherwise in reading order: at least one.

    Several panels may share a letter. A panel without a letter, or one that the caption does not name,
    has the whole caption.
    """
    figure = Figure(image)
    pieces = caption_pieces(caption or "")
    named = "".join(pieces)
    if labels := read_letters(figure.grey, named):
        regions = separate(figure, figure.box, labels)
        for label in labels:
            figure.erase(label.box)
        regions = with_unread(figure, regions, labels, named)
    else:
        regions = in_reading_order(figure, figure.box, named)
    if not regions:
        simple = caption and not named and not _is_plainly_compound(figure)
        boxes = [figure.box] if simple else _parts(figure, figure.box, UNLETTERED)
        return [Panel(box, caption=caption) for box in boxes]
    # While a letter is unaccounted for, it may belong to any part but the one beside a label.
    doubted = {label.letter: label.box for label in labels if len(regions) < len(implied_letters(labels, named))}
    panels = []
    for letter, region in sorted(regions.items()):
        piece = pieces.get(letter) or pieces.get(letter.swapcase(), caption)
        boxes = _parts(figure, region, WITHIN_LETTER)
        sure = [min(boxes, key=partial(distance, doubted[letter]))] if letter in doubted else boxes
        panels += [
            Panel(box, letter=letter, caption=piece) if box in sure else Panel(box, caption=caption) for box in boxes
        ]
    return panels


def _is_plainly_compound(figure: Figure) -> bool:
    return any(cut.odds > DESPITE_CAPTION for cut in figure.cuts(trim(figure.traits, figure.box)))


def _parts(figure: Figure, region: Box, min_odds: float) -> list[Box]:
    """A region that is not cut keeps its margins, and so its label."""
    boxes = divide(figure, region, min_odds)
    return reading_order(boxes) if len(boxes) > 1 else [region]
