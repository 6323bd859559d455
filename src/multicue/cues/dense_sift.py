"""Upright SIFT descriptors at one scale, on a regular grid.

A descriptor (Lowe 2004) is a 4×4 block of cells, each an 8-bin histogram of gradient directions. With a flat
window and a grid whose step is the cell size, neighbouring descriptors share their cells, so gradients are
binned once and a descriptor is a copy and two normalisations.
"""

import numpy as np
from numpy.typing import NDArray

from multicue.cache import compiled

DIRECTIONS = 8
CELLS = 4
LENGTH = CELLS * CELLS * DIRECTIONS
CLIP = 0.2
"""Lowe's cap on one entry, which keeps a single hard edge from deciding a descriptor."""
FLAT = 0.25
"""Mean gradient, in grey levels a pixel, below which a block holds only rounding noise and is described as 0."""

Floats = NDArray[np.float32]


def dense_sift(grey: NDArray[np.uint8], cell: int) -> Floats:
    """Descriptors of shape (rows, columns, 128) for every block of 4×4 cells of `cell` pixels.

    A pixel votes for its own cell alone, and for the two nearest directions. Lowe also shares votes between
    cells, and weights them by a Gaussian; without either, cells can be shared.
    """
    cells = _bin_gradients(np.pad(grey, 1, mode="edge").astype(np.float32), cell)
    return _join_cells(cells, np.float32(FLAT * CELLS * cell**2))


@compiled
def _bin_gradients(padded: Floats, cell: int) -> Floats:
    """Direction histograms of shape (rows, columns * 8), from an image with a border of one pixel."""
    rows, columns = (padded.shape[0] - 2) // cell, (padded.shape[1] - 2) // cell
    width = columns * cell
    cells = np.empty((rows, columns * DIRECTIONS), np.float32)
    votes = np.empty((DIRECTIONS, width), np.float32)
    angle, strength = np.empty(width, np.float32), np.empty(width, np.float32)
    for row in range(rows):
        votes[:] = 0
        for y in range(row * cell, (row + 1) * cell):
            above, level, below = padded[y], padded[y + 1], padded[y + 2]
            for x in range(width):
                across, down = level[x + 2] - level[x], below[x + 1] - above[x + 1]
                strength[x] = np.float32(0.5) * np.sqrt(across * across + down * down)
                angle[x] = _eighths(across, down)
            # Every direction gets a vote, mostly of 0: that vectorises, and a scatter would not.
            for direction in range(DIRECTIONS):
                for x in range(width):
                    away = abs(angle[x] - np.float32(direction))
                    away = min(away, np.float32(DIRECTIONS) - away)
                    votes[direction, x] += strength[x] * max(np.float32(1) - away, np.float32(0))
        cells[row] = 0
        for offset in range(cell):
            for column in range(columns):
                for direction in range(DIRECTIONS):
                    cells[row, column * DIRECTIONS + direction] += votes[direction, column * cell + offset]
    return cells


@compiled
def _eighths(across: np.float32, down: np.float32) -> np.float32:
    """The angle of a vector in eighths of a turn, from 0 to 8. Within 0.002 of atan2, and it vectorises."""
    wide, tall = abs(across), abs(down)
    slope = min(wide, tall) / max(wide, tall, np.float32(1e-6))
    angle = slope + slope * (np.float32(1) - slope) * (np.float32(0.3116) + np.float32(0.0844) * slope)
    angle = np.float32(2) - angle if tall > wide else angle
    angle = np.float32(4) - angle if across < 0 else angle
    return np.float32(8) - angle if down < 0 else angle


@compiled
def _join_cells(cells: Floats, floor: np.float32) -> Floats:
    """Every block of cells: scaled to unit length, clipped, and scaled again."""
    rows, columns = cells.shape[0] - CELLS + 1, cells.shape[1] // DIRECTIONS - CELLS + 1
    run = CELLS * DIRECTIONS
    descriptors = np.empty((rows, columns, LENGTH), np.float32)
    for row in range(rows):
        for column in range(columns):
            block = descriptors[row, column]
            for line in range(CELLS):
                source, target = cells[row + line, column * DIRECTIONS :], block[line * run :]
                for i in range(run):
                    target[i] = source[i]
            length = _length(block)
            cap = np.float32(CLIP) * length if length >= floor else np.float32(0)
            for i in range(LENGTH):
                block[i] = min(block[i], cap)
            scale = np.float32(1) / max(_length(block), np.float32(1e-6))
            for i in range(LENGTH):
                block[i] *= scale
    return descriptors


@compiled
def _length(block: Floats) -> np.float32:
    total = np.float32(0)
    for i in range(LENGTH):
        total += block[i] * block[i]
    return np.float32(np.sqrt(total))
