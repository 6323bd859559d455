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


@compiled
def profiles(traits: Pixels, box: Box) -> tuple[Counts, Counts]:
    """How many pixels have each trait, in each column (TRAITS, width) and each row (TRAITS, height)."""
    left, top, right, bottom = box
    columns = np.zeros((TRAITS, right - left), np.uint16)
    rows = np.zeros((TRAITS, bottom - top), np.int32)
    for y in range(top, bottom):
        line = traits[y, left:right]
        for trait in range(TRAITS):
            counts, bit, total = columns[trait], np.uint8(1 << trait), np.uint16(0)
            for x in range(len(line)):
                has = np.uint16(np.uint8(line[x] & bit) != 0)
                counts[x] += has
                total = np.uint16(total + has)
            rows[trait, y - top] = total
    return columns.astype(np.int32), rows


@compiled
def _is_blank(traits: Pixels, box: Box, trait: int, share: float) -> bool:
    """Whether at most `share` of the box has the trait."""
    count = 0
    for y in range(box[1], box[3]):
        for pixel in traits[y, box[0] : box[2]]:
            count += pixel >> trait & 1
    return count <= share * (box[2] - box[0]) * (box[3] - box[1])


@compiled
def _edge(box: Box, side: int, depth: int) -> Box:
    """The line that lies `depth` pixels inside one side of a box."""
    left, top, right, bottom = box
    if side % 2 == 0:
        x = left + depth if side == 0 else right - 1 - depth
        return x, top, x + 1, bottom
    y = top + depth if side == 1 else bottom - 1 - depth
    return left, y, right, y + 1


@compiled
def trim(traits: Pixels, box: Box) -> Box:
    """Drop white margins, and black ones that end at a picture's edge: other black is part of the picture."""
    for trait in (LIT, INK):
        for side in (1, 3, 0, 2):
            extent = box[2 + side % 2] - box[side % 2]
            depth = 0
            while depth < extent and _is_blank(traits, _edge(box, side, depth), trait, 0.0):
                depth += 1
            if depth + 3 >= extent:
                continue
            if trait == INK or (depth > 3 and not _is_blank(traits, _edge(box, side, depth + 3), LIT, 0.7)):
                box = (
                    box[0] + depth * (side == 0),
                    box[1] + depth * (side == 1),
                    box[2] - depth * (side == 2),
                    box[3] - depth * (side == 3),
                )
    return box


@compiled
def gutters(profile: Counts, axis: int, length: int) -> Counts:
    """Rows of (start, stop, sort) among the lines of one profile, each line `length` pixels long."""
    extent = profile.shape[1]
    found = np.empty((3 * extent, 3), np.int32)
    count = 0
    for sort, trait in ((WHITE_GUTTER, INK), (BLACK_GUTTER, LIT)):
        marks = profile[trait]
        start = 0
        while start < extent:
            stop = start + 1
            while stop < extent and abs(marks[stop] - marks[start]) <= (marks[start] > 0):
                stop += 1
            inside = start > 0 and stop < extent and MIN_SIDE <= (start + stop) // 2 <= extent - MIN_SIDE
            stray = marks[start] <= 4 + STRAY_SHARE * length
            if inside and stray and marks[start - 1] > marks[start] < marks[stop]:
                found[count] = start, stop, sort
                count += 1
            start = stop
    steps, blank = profile[STEP_X + axis], count
    for line in range(MIN_SIDE, extent - MIN_SIDE):
        if steps[line] > SEAM_SHARE * length and np.argmax(steps[line - 4 : line + 5]) == 4:
            beside = False
            for start, stop, _ in found[:blank]:
                beside |= start - 3 <= line <= stop + 3 and stop - start < MIN_SIDE
            if not beside:
                found[count] = line, line, SEAM
                count += 1
    return found[:count]
