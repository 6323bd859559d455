"""A figure as the encoder's grid of patches."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image

from multicue.arrays import Mask, Matrix
from multicue.cues.dinov2.tokens import GRID, PATCH
from multicue.records import Box

STEPS_PER_UNIT = 6
"""Tokens are kept as bytes. Nearly all their values lie within ±20."""
PAPER_LEVEL = 235
PAPER_NOISE = 3


@dataclass(frozen=True)
class Patches:
    """`tokens` has shape (256, 384). `ink` tells the patches that show more than blank paper."""

    tokens: NDArray[np.int8]
    ink: Mask


def patch_bytes(tokens: NDArray[np.float32]) -> NDArray[np.int8]:
    """The patch tokens among all that the encoder gives."""
    return (tokens[1:] * STEPS_PER_UNIT).round().clip(-127, 127).astype(np.int8)


def inked(square: Image) -> Mask:
    """Which patches of a 224×224 image are not blank paper. If none is, all count."""
    cut = np.asarray(square.convert("L"), np.float32).reshape(GRID, PATCH, GRID, PATCH)
    levels = cut.swapaxes(1, 2).reshape(GRID**2, -1)
    ink = (levels.std(axis=1) > PAPER_NOISE) | (levels.mean(axis=1) < PAPER_LEVEL)
    return np.asarray(ink if ink.any() else ~ink)


def overlaps(box: Box, size: tuple[int, int]) -> Matrix:
    """How much of each patch lies inside a box of an image of that size."""
    edges = np.arange(GRID + 1)
    across, down = (
        np.diff(edges.clip(box[axis] * GRID / size[axis], box[axis + 2] * GRID / size[axis])) for axis in (0, 1)
    )
    return np.outer(down, across).ravel().astype(np.float32)
