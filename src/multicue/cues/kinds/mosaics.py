"""Compound figures composed from single-kind ones, so that the kind of every patch is known.

The encoder's tokens take on the colour of their surroundings. Mosaics teach the network to see through that,
and to know each kind at the size of a panel.
"""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from multicue.arrays import Indices
from multicue.cues.dinov2.tokens import GRID, PATCH, SIDE
from multicue.records import Box

MOST_CUTS = 3
MOST_MARGIN = 5
"""Pixels of paper around a tile."""
LEAST_CROP = SIDE * 3 // 5
RARITY = 0.6
"""From 0, where figures are drawn evenly, to 1, where kinds are."""


def compose(
    squares: Sequence[Image.Image], kinds: Sequence[int], random: np.random.Generator
) -> tuple[Image.Image, Indices]:
    """A 224×224 mosaic of two to four of the images, and the kind of each of its patches."""
    odds = np.bincount(kinds)[kinds] ** -RARITY
    mosaic, kind_of_patch = Image.new("RGB", (SIDE, SIDE), "white"), np.empty((GRID, GRID), np.intp)
    for left, top, right, bottom in _tiles(random):
        chosen = random.choice(len(squares), p=odds / odds.sum())
        margin = int(random.integers(1, MOST_MARGIN + 1))
        size = (right - left) * PATCH - 2 * margin, (bottom - top) * PATCH - 2 * margin
        tile = squares[chosen].resize(size, Image.Resampling.BICUBIC, _crop(random))
        mosaic.paste(tile, (left * PATCH + margin, top * PATCH + margin))
        kind_of_patch[top:bottom, left:right] = kinds[chosen]
    return mosaic, kind_of_patch.ravel()


def _tiles(random: np.random.Generator) -> list[Box]:
    """Boxes in patches, made by cutting one of the larger ones, mostly across its longer side."""
    tiles = [(0, 0, GRID, GRID)]
    for _ in range(random.integers(1, MOST_CUTS + 1)):
        tiles.sort(key=lambda tile: (tile[2] - tile[0]) * (tile[3] - tile[1]) * random.uniform(0.5, 1))
        left, top, right, bottom = tiles.pop()
        share = random.uniform(0.3, 0.7)
        if (right - left) * random.uniform(0.6, 1.4) > bottom - top:
            cut = left + round((right - left) * share)
            tiles += [(left, top, cut, bottom), (cut, top, right, bottom)]
        else:
            cut = top + round((bottom - top) * share)
            tiles += [(left, top, right, cut), (left, cut, right, bottom)]
    return tiles


def _crop(random: np.random.Generator) -> Box:
    """Half of the time, the whole image."""
    width, height = random.integers(LEAST_CROP, SIDE, 2) if random.random() < 0.5 else (SIDE, SIDE)
    left, top = random.integers(SIDE - width + 1), random.integers(SIDE - height + 1)
    return int(left), int(top), int(left + width), int(top + height)
