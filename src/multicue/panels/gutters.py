"""Lines along which a region might be cut: blank gutters, and seams where two pictures meet."""

import numpy as np
from numpy.typing import NDArray

from multicue.cache import compiled
from multicue.records import Box

Pixels = NDArray[np.uint8]
Counts = NDArray[np.int32]

# What is known of a pixel, one bit each. A step is a change from the pixel to the left (X) or above (Y).
INK, LIT, STEP_X, STEP_Y, SOLID, COLOUR = range(6)
TRAITS = 6

PAPER = 228
"""Anything lighter is white paper, allowing for JPEG's ringing."""
BLACK = 24
STEP = 14
SOLID_INK = 110
CHROMA = 20

BLUR = 3
"""An edge takes up to so many pixels."""
MIN_SIDE = 28
"""No panel is narrower, in pixels."""
STRAY_SHARE = 0.03
"""The share of a gutter's length that a frame, or an overhanging label, may cover."""
SEAM_SHARE = 0.45
"""The share of a seam's length along which the two sides differ."""

WHITE_GUTTER, BLACK_GUTTER, SEAM = range(3)


@compiled
def pixel_traits(grey: Pixels, red: Pixels) -> Pixels:
    """The bits of each pixel, from the figure's grey levels and its red channel."""
    height, width = grey.shape
    traits = np.empty((height, width), np.uint8)
    for y in range(height):
        row, above, reds, out = grey[y], grey[max(y - 1, 0)], red[y], traits[y]
        for x in range(width):
            level = np.int16(row[x])
            out[x] = (
                (level < PAPER) << INK
                | (level > BLACK) << LIT
                | (abs(level - np.int16(above[x])) > STEP) << STEP_Y
                | (level < SOLID_INK) << SOLID
                | (abs(level - np.int16(reds[x])) > CHROMA) << COLOUR
            )
        for x in range(width - 1):
            out[x + 1] |= (abs(np.int16(row[x + 1]) - np.int16(row[x])) > STEP) << STEP_X
    return traits


def profiles(traits: Pixels, box: Box) -> tuple[Counts, Counts]:
    """How many pixels have each trait, in each column (TRAITS, width) and each row (TRAITS, height)."""
    left, top, right, bottom = box
    columns, rows = np.zeros((TRAITS, right - left), np.uint16), np.empty((TRAITS, bottom - top), np.int32)
    _count_traits(traits, left, top, columns, rows)
    return columns.astype(np.int32), rows


def trim(traits: Pixels, box: Box) -> Box:
    """Drop white margins, and black ones that end at a picture's edge: other black is part of the picture."""
    edges = np.array(box)
    for trait in (LIT, INK):
        _peel(traits, edges, trait)
    left, top, right, bottom = edges.tolist()
    return left, top, right, bottom


@compiled
def _count_traits(traits: Pixels, left: int, top: int, columns: NDArray[np.uint16], rows: Counts) -> None:
    for y in range(rows.shape[1]):
        line = traits[top + y, left : left + columns.shape[1]]
        for trait in range(TRAITS):
            counts, bit, total = columns[trait], np.uint8(1 << trait), np.uint16(0)
            for x in range(len(line)):
                has = np.uint16(np.uint8(line[x] & bit) != 0)
                counts[x] += has
                total = np.uint16(total + has)
            rows[trait, y] = total


@compiled
def _line_share(traits: Pixels, edges: NDArray[np.int_], side: int, depth: int, trait: int) -> float:
    """The share of pixels with a trait, on the line `depth` pixels inside one side of a box."""
    axis = side % 2
    line = edges[side] + (depth if side < 2 else -1 - depth)
    count = 0
    for at in range(edges[1 - axis], edges[3 - axis]):
        count += (traits[line, at] if axis else traits[at, line]) >> trait & 1
    share: float = count / (edges[3 - axis] - edges[1 - axis])
    return share


@compiled
def _peel(traits: Pixels, edges: NDArray[np.int_], trait: int) -> None:
    """Move each edge inwards, past the lines that lack a trait."""
    for side in (1, 3, 0, 2):
        limit = edges[2 + side % 2] - edges[side % 2] - BLUR
        for depth in range(limit):
            if _line_share(traits, edges, side, depth, trait) > 0:
                if trait == INK or (depth > BLUR and _line_share(traits, edges, side, depth + BLUR, trait) > 0.7):
                    edges[side] += depth if side < 2 else -depth
                break


@compiled
def gutters(profile: Counts, axis: int, length: int) -> Counts:
    """Rows of (start, stop, sort, sharpest step) among a profile's lines, each `length` pixels long."""
    extent, steps = profile.shape[1], profile[STEP_X + axis]
    found = np.empty((3 * extent, 4), np.int32)
    count = 0
    for sort in range(3):
        marks, blank = profile[LIT if sort == BLACK_GUTTER else INK], count
        stop = 0
        while stop < extent:
            start, stop = stop, stop + 1
            while sort != SEAM and stop < extent and abs(marks[stop] - marks[start]) <= (marks[start] > 0):
                stop += 1
            if start == 0 or stop == extent or not MIN_SIDE <= (start + stop) // 2 <= extent - MIN_SIDE:
                continue
            if sort == SEAM:
                valid = steps[start] > max(SEAM_SHARE * length, peak(steps, start - 4, start))
                valid &= steps[start] >= peak(steps, stop, stop + 4)
                for other in range(blank if valid else 0):
                    narrow = found[other, 1] - found[other, 0] < MIN_SIDE
                    valid &= not (narrow and found[other, 0] - BLUR <= start <= found[other, 1] + BLUR)
            else:
                valid = marks[start - 1] > marks[start] < marks[stop] and marks[start] <= 4 + STRAY_SHARE * length
            if valid:
                end = start if sort == SEAM else stop
                found[count, 0], found[count, 1], found[count, 2] = start, end, sort
                found[count, 3] = peak(steps, start - 2, end + 3)
                count += 1
    return found[:count]


@compiled
def peak(counts: Counts, start: int, stop: int) -> int:
    """The highest count in a span, which may reach outside the array."""
    highest = 0
    for line in range(max(start, 0), min(stop, len(counts))):
        highest = max(highest, counts[line])
    return highest
