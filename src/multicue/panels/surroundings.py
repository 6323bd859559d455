"""What lies on the two sides of a gutter, as features.

Plain loops throughout: Numba takes ten times as long to compile array expressions.
"""

from math import log, log1p, sqrt

import numpy as np

from multicue.arrays import Matrix
from multicue.cache import compiled
from multicue.panels.gutters import BLACK_GUTTER, BLUR, INK, LIT, STEP_X, STEP_Y, TRAITS, Counts, Pixels, peak
from multicue.records import Box

STRIDE = 3
"""Of the coarse grid that tells how content lies along a gutter."""
NEAR = 15
"""The lines beside a gutter that show whether something carries on across it."""

GUTTER_FEATURES, SIDE_FEATURES = 6, 2 * TRAITS + 12


@compiled
def content_sums(traits: Pixels) -> tuple[Counts, Counts]:
    """Running counts, along x and along y, of one pixel in STRIDE² that is not plain white or plain black.

    Each has its running axis first.
    """
    rows, columns = -(-traits.shape[0] // STRIDE), -(-traits.shape[1] // STRIDE)
    along_x, along_y = np.zeros((columns + 1, rows), np.int32), np.zeros((rows + 1, columns), np.int32)
    for y in range(rows):
        for x in range(columns):
            pixel = traits[STRIDE * y, STRIDE * x]
            content = (pixel >> INK & pixel >> LIT | pixel >> STEP_X | pixel >> STEP_Y) & 1
            along_x[x + 1, y], along_y[y + 1, x] = along_x[x, y] + content, along_y[y, x] + content
    return along_x, along_y


def surroundings(profile: Counts, found: Counts, sums: Counts, box: Box, axis: int) -> Matrix:
    """A row of features for each gutter `found` in a region's profile. `sums` run along the same axis."""
    across = np.empty((len(found), GUTTER_FEATURES), np.float32)
    sides = np.empty((2, len(found), SIDE_FEATURES), np.float32)
    spreads = np.empty((4, box[3 - axis] // STRIDE - box[1 - axis] // STRIDE), np.float32)
    _describe(profile, found, sums, box, axis, spreads, across, sides)
    return np.concatenate([across, sides[0], sides[1], np.abs(sides[0] - sides[1])], axis=1)


@compiled
def _correlation(one: Matrix, other: Matrix) -> float:
    x = y = xx = yy = xy = 0.0
    for at in range(len(one)):
        x, y = x + one[at], y + other[at]
        xx, yy, xy = xx + one[at] * one[at], yy + other[at] * other[at], xy + one[at] * other[at]
    n = len(one)
    return (xy - x * y / n) / sqrt(abs((xx - x * x / n) * (yy - y * y / n)) + 1e-3)


@compiled
def _total(counts: Counts, start: int, stop: int) -> int:
    total = 0
    for count in counts[start:stop]:
        total += count
    return total


@compiled
def _side(
    profile: Counts, trait: int, floor: int, near: int, far: int, length: int, spread: Matrix, out: Matrix
) -> None:
    """Describe the lines from the gutter at `near` to the region's edge at `far`, and their nearest block."""
    marks, extent, step = profile[trait], abs(far - near), 1 if far > near else -1
    block, longest, blank, run = extent, 0, 0, 0
    for depth in range(extent):
        run = run + 1 if marks[near + step * depth - (step < 0)] <= floor else 0
        longest, blank = max(longest, run), blank + (run > 0)
        if run and depth >= BLUR:
            block = min(block, depth)
    first, last, filled, densest = len(spread), 0, 0, 0.0
    for at in range(len(spread)):
        if spread[at]:
            first, last, filled, densest = min(first, at), at + 1, filled + 1, max(densest, spread[at])
    breadth, start, stop, end = max(last - first, 1), min(near, far), max(near, far), near + step * block
    for each in range(TRAITS):
        out[each] = sqrt(_total(profile[each], start, stop) / (extent * STRIDE * breadth))
        out[TRAITS + each] = sqrt(_total(profile[each], min(near, end), max(near, end)) / (block * length))
    values = (
        log(extent),
        log(breadth),
        log(block),
        log1p(longest),
        blank / extent,
        peak(marks, start, start + 4) / length,
        peak(marks, stop - 4, stop) / length,
        peak(marks, start, stop) / length,
        first / len(spread),
        last / len(spread),
        filled / breadth,
        densest,
    )
    for index in range(len(values)):
        out[2 * TRAITS + index] = values[index]


@compiled
def _describe(
    profile: Counts,
    found: Counts,
    sums: Counts,
    box: Box,
    axis: int,
    spreads: Matrix,
    across: Matrix,
    sides: Matrix,
) -> None:
    extent, steps = profile.shape[1], profile[STEP_X + axis]
    origin, offset, length = box[axis], box[1 - axis] // STRIDE, box[3 - axis] - box[1 - axis]
    for gutter in range(len(found)):
        start, stop = found[gutter, 0] + 0, found[gutter, 1] + 0  # Widened, to share one tuple type.
        spans = (0, start), (stop, extent), (max(start - NEAR, 0), start), (stop, min(stop + NEAR, extent))
        for span in range(4):
            first, last = -(-(origin + spans[span][0]) // STRIDE), -(-(origin + spans[span][1]) // STRIDE)
            for at in range(spreads.shape[1]):
                spreads[span, at] = (sums[last, offset + at] - sums[first, offset + at]) / max(last - first, 1)
        trait = LIT if found[gutter, 2] == BLACK_GUTTER else INK
        floor = profile[trait, start] if stop > start else 0
        across[gutter, 0] = log1p(floor)
        across[gutter, 1] = peak(steps, start - 2, start + 2) / length
        across[gutter, 2] = peak(steps, stop - 1, stop + 3) / length
        across[gutter, 3] = sqrt(_total(steps, spans[2][0], spans[3][1]) / (length * (stop - start + 2 * NEAR)))
        across[gutter, 4] = _correlation(spreads[0], spreads[1])
        across[gutter, 5] = _correlation(spreads[2], spreads[3])
        for side in range(2):
            near, far = (stop, extent) if side else (start, 0)
            _side(profile, trait, floor, near, far, length, spreads[side], sides[side, gutter])
