"""Marks that stand alone and have the size of a letter, such as "A", "b." or "(c)"."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from multicue.arrays import Mask, Matrix
from multicue.cache import compiled
from multicue.panels.gutters import Counts, Pixels

INKS = ((165, False), (70, False), (190, True))
"""Thresholds, and whether ink is lighter: dark on paper, black on a picture, white on a picture."""
PICTURE_STRIDE = 7

MIN_HEIGHT, MAX_HEIGHT = 5, 64
MAX_ASPECT = 2.2
"""Width over height of the widest label, "(M)"."""
LETTER_SPACING = 0.3
"""Blobs closer than this share of their height belong to one word."""
USUAL_HEIGHT = 0.018
"""Of a label, as a share of the figure's longer side."""
CROWDING = np.array([2.0, 1.0, 1.0, 0.5])
"""The cost, in log odds, of ink right beside a mark: to its left, above, to its right, and below."""
MIN_STANDING = -3.4

PATCH_HEIGHT, PATCH_WIDTH = 14, 18
FRINGE = 0.3
MIN_CONTRAST = 60


def find_glyphs(grey: Pixels) -> tuple[Counts, Matrix, Matrix]:
    """Boxes (n, 4), looks (n, n_features), and log odds that each is a label, by size and place alone."""
    found = []
    for threshold, light in INKS if _has_picture(grey) else INKS[:1]:
        ink = grey > threshold if light else grey < threshold
        words = _label_shaped(_merged(_blobs(ink), _link_blobs))
        clearances = _clearances(ink, words)
        heights = words[:, 3] - words[:, 1]
        standing = _standing(heights / max(grey.shape), clearances / heights[:, None])
        kept = standing > MIN_STANDING
        found.append((words[kept], _looks(grey, words[kept], light), standing[kept]))
    boxes, looks, standing = (np.concatenate(column) for column in zip(*found, strict=True))
    return boxes, looks, standing


def _has_picture(grey: Pixels) -> bool:
    """Whether any patch is filled, so that a letter could be printed on it."""
    filled = (grey[::PICTURE_STRIDE, ::PICTURE_STRIDE] < INKS[-1][0]).view(np.uint8)
    rows = filled[:-2] + filled[1:-1] + filled[2:]
    return bool((rows[:, :-2] + rows[:, 1:-1] + rows[:, 2:] >= 8).any())


def _standing(heights: Matrix, clearances: Matrix) -> Matrix:
    """Labels are larger than most text, and have more space around them."""
    size = np.minimum(np.maximum(2 * np.log(heights / USUAL_HEIGHT), -1.5), 0.7)
    standing: Matrix = size - (1 - clearances) @ CROWDING
    return standing


def _blobs(ink: Mask) -> Counts:
    """Boxes of the 8-connected components that could be a label or part of one, from left to right."""
    runs = np.empty((ink.shape[0] * (ink.shape[1] // 2 + 1) + 1, 4), np.int32)
    changes = np.zeros(ink.shape[1] // 8 * 8 + 8, np.uint8)
    runs = runs[: _find_runs(ink, changes, changes.view(np.uint64), runs.reshape(-1, 2))]
    boxes = _merged(runs, _link_runs)
    widths, heights = (boxes[:, 2:] - boxes[:, :2]).T
    boxes = boxes[(heights <= MAX_HEIGHT) & (widths <= 2 * MAX_HEIGHT) & (widths * heights > 2)]
    ordered: Counts = boxes[np.argsort(boxes[:, 0], kind="stable")]
    return ordered


def _merged(boxes: Counts, link: Callable[[Counts, Counts], None]) -> Counts:
    """The box around each set that `link` makes in a union-find forest."""
    parents = np.arange(len(boxes), dtype=np.int32)
    link(boxes, parents)
    return boxes[: _gather(boxes, parents)]


def _label_shaped(words: Counts) -> Counts:
    widths, heights = (words[:, 2:] - words[:, :2]).T
    shaped: Counts = words[(heights >= MIN_HEIGHT) & (heights <= MAX_HEIGHT) & (widths <= MAX_ASPECT * heights)]
    return shaped


@compiled
def _root(parents: Counts, node: int) -> int:
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node


@compiled
def _gather(boxes: Counts, parents: Counts) -> int:
    """Grow each root's box around its set, move those boxes to the front, and count them."""
    for node in range(len(boxes)):
        root = _root(parents, node)
        for side in range(2):
            boxes[root, side] = min(boxes[root, side], boxes[node, side])
            boxes[root, side + 2] = max(boxes[root, side + 2], boxes[node, side + 2])
    count = 0
    for node in range(len(boxes)):
        if parents[node] == node:
            for side in range(4):
                boxes[count, side] = boxes[node, side]
            count += 1
    return count


@compiled
def _find_runs(ink: Mask, changes: Pixels, octets: NDArray[np.uint64], corners: Counts) -> int:
    """Write the two corners of each horizontal run of ink, row by row, and count them.

    `octets` is a view of the buffer `changes`: most of a row has none, and is passed eight pixels at a time.
    """
    height, width = ink.shape
    edges = 0
    for y in range(height):
        row = ink[y]
        changes[0], changes[width] = row[0], row[-1]
        for x in range(width - 1):
            changes[x + 1] = row[x] != row[x + 1]
        for octet in range(len(octets)):
            if octets[octet]:
                for x in range(8 * octet, 8 * octet + 8):
                    corners[edges, 0], corners[edges, 1] = x, y + (edges & 1)
                    edges += changes[x]
    return edges // 2


@compiled
def _link_runs(runs: Counts, parents: Counts) -> None:
    """Join each run to those that it touches in the row above."""
    first = 0
    for run in range(len(runs)):
        left, above, right = runs[run, 0], runs[run, 1] - 1, runs[run, 2]
        while runs[first, 1] < above or (runs[first, 1] == above and runs[first, 2] < left):
            first += 1
        other = first
        while runs[other, 1] == above and runs[other, 0] <= right:
            parents[_root(parents, run)] = _root(parents, other)
            other += 1


@compiled
def _link_blobs(blobs: Counts, parents: Counts) -> None:
    """Join blobs that sit side by side on a line, or that overlap as the pieces of a faint letter do."""
    for one in range(len(blobs)):
        top, right, bottom = blobs[one, 1], blobs[one, 2], blobs[one, 3]
        reach = right + 1 + 2 * LETTER_SPACING * (bottom - top)
        for other in range(one + 1, len(blobs)):
            if blobs[other, 0] > reach:
                break
            shared = min(bottom, blobs[other, 3]) - max(top, blobs[other, 1])
            if shared <= 0:
                continue
            height = blobs[other, 3] - blobs[other, 1]
            short, tall = min(height, bottom - top), max(height, bottom - top)
            close = blobs[other, 0] - right <= 0.5 + LETTER_SPACING * min(tall, 1.5 * short)
            if close and 2 * shared >= short and (tall <= 2.2 * short or tall < 14):
                parents[_root(parents, other)] = _root(parents, one)


@compiled
def _clearances(ink: Mask, boxes: Counts) -> Counts:
    """The lines without ink beyond each side of each box, up to the box's height."""
    clearances = np.empty((len(boxes), 4), np.int32)
    for glyph in range(len(boxes)):
        height = boxes[glyph, 3] - boxes[glyph, 1]
        for side in range(4):
            axis, clear = side % 2, height
            for step in range(height):
                line = boxes[glyph, side] + (step if side > 1 else -1 - step)
                if clear < height or not 0 <= line < ink.shape[1 - axis]:
                    break
                for at in range(boxes[glyph, 1 - axis], boxes[glyph, 3 - axis]):
                    if ink[line, at] if axis else ink[at, line]:
                        clear = step
            clearances[glyph, side] = clear
    return clearances


def _looks(grey: Pixels, boxes: Counts, light: bool) -> Matrix:
    """Each box stretched to a patch, with ink as 1 and ground as 0, then its aspect and its smallness."""
    patches = np.empty((len(boxes), PATCH_HEIGHT * PATCH_WIDTH), np.float32)
    _resample(grey, boxes, patches)
    patches *= 1 if light else -1
    patches -= patches.min(axis=1, keepdims=True)
    patches /= np.maximum(patches.max(axis=1, keepdims=True), MIN_CONTRAST)
    widths, heights = (boxes[:, 2:] - boxes[:, :2]).T.astype(np.float32)
    return np.column_stack([patches, 2 * np.log(widths / heights), 10 / heights])


@compiled
def _resample(grey: Pixels, boxes: Counts, patches: Matrix) -> None:
    """Bilinear samples of each box and a fringe around it."""
    last_y, last_x = grey.shape[0] - 1, grey.shape[1] - 1
    for glyph in range(len(boxes)):
        left, top = boxes[glyph, 0], boxes[glyph, 1]
        step_x = (boxes[glyph, 2] - left + 2 * FRINGE) / PATCH_WIDTH
        step_y = (boxes[glyph, 3] - top + 2 * FRINGE) / PATCH_HEIGHT
        for row in range(PATCH_HEIGHT):
            y = max(top - FRINGE - 0.5 + step_y * (row + 0.5), 0.0)
            upper, lower, down = grey[int(y)], grey[min(int(y) + 1, last_y)], y - int(y)
            for column in range(PATCH_WIDTH):
                x = max(left - FRINGE - 0.5 + step_x * (column + 0.5), 0.0)
                near, far, across = int(x), min(int(x) + 1, last_x), x - int(x)
                above = (1 - across) * upper[near] + across * upper[far]
                below = (1 - across) * lower[near] + across * lower[far]
                patches[glyph, row * PATCH_WIDTH + column] = (1 - down) * above + down * below
