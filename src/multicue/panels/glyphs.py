"""Marks that stand alone and have the size of a letter, such as "A", "b." or "(c)"."""

import numpy as np
from numpy.typing import NDArray

from multicue.cache import compiled
from multicue.panels.gutters import Counts, Pixels
from multicue.panels.network import Matrix

INKS = ((165, False), (70, False), (190, True))
"""Thresholds, and whether ink is lighter: dark on paper, black on a picture, white on a picture."""

MIN_HEIGHT, MAX_HEIGHT = 5, 64
MAX_ASPECT = 2.2
"""Width over height of the widest label, "(M)"."""
LETTER_SPACING = 0.3
"""Blobs closer than this share of their height belong to one word."""
MAX_CLEARANCE = 2.0

PATCH_HEIGHT, PATCH_WIDTH = 14, 18
FEATURES = PATCH_HEIGHT * PATCH_WIDTH + 2


def find_glyphs(grey: Pixels) -> tuple[Counts, Matrix, Matrix]:
    """Boxes (n, 4), looks (n, FEATURES), and the clear space on each side in glyph heights (n, 4)."""
    found = []
    for threshold, light in INKS:
        ink = grey > threshold if light else grey < threshold
        boxes, clearances = _isolated(ink, _words(_blobs(ink)))
        found.append((boxes, _looks(grey, boxes, light), clearances))
    boxes, looks, clearances = (np.concatenate(column) for column in zip(*found, strict=True))
    return boxes, looks, clearances


@compiled
def _root(parents: Counts, node: int) -> int:
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node


@compiled
def _unite(boxes: Counts, parents: Counts) -> Counts:
    """The box around each set of a union-find forest."""
    united = boxes.copy()
    for node in range(len(boxes)):
        root = _root(parents, node)
        for side in range(2):
            united[root, side] = min(united[root, side], boxes[node, side])
            united[root, side + 2] = max(united[root, side + 2], boxes[node, side + 2])
    return united[np.flatnonzero(parents == np.arange(len(boxes)))]


@compiled
def _runs(ink: NDArray[np.bool_]) -> Counts:
    """The box of each horizontal run of ink, row by row."""
    height, width = ink.shape
    runs = np.empty((height * (width // 2 + 1), 4), np.int32)
    changes = np.zeros(width // 8 * 8 + 8, np.uint8)
    octets = changes.view(np.uint64)  # Most of a row has no change, and is passed eight pixels at a time.
    edges = np.empty(len(changes) + 1, np.int32)
    count = 0
    for y in range(height):
        row = ink[y]
        changes[0], changes[width] = row[0], row[-1]
        for x in range(width - 1):
            changes[x + 1] = row[x] != row[x + 1]
        found = 0
        for octet in range(len(octets)):
            if octets[octet]:
                for x in range(8 * octet, 8 * octet + 8):
                    edges[found] = x
                    found += changes[x]
        for edge in range(0, found, 2):
            runs[count, 0], runs[count, 1], runs[count, 2], runs[count, 3] = (
                edges[edge],
                y,
                edges[edge + 1],
                y + 1,
            )
            count += 1
    return runs[:count]


@compiled
def _blobs(ink: NDArray[np.bool_]) -> Counts:
    """Boxes of the 8-connected components that could be a label or part of one."""
    runs = _runs(ink)
    parents = np.arange(len(runs), dtype=np.int32)
    first = 0
    for run in range(len(runs)):
        left, above, right = runs[run, 0], runs[run, 1] - 1, runs[run, 2]
        while runs[first, 1] < above or (runs[first, 1] == above and runs[first, 2] < left):
            first += 1
        other = first
        while runs[other, 1] == above and runs[other, 0] <= right:
            parents[_root(parents, run)] = _root(parents, other)
            other += 1
    boxes = _unite(runs, parents)
    widths, heights = boxes[:, 2] - boxes[:, 0], boxes[:, 3] - boxes[:, 1]
    return boxes[
        np.flatnonzero((heights <= MAX_HEIGHT) & (widths <= 2 * MAX_HEIGHT) & (widths * heights > 2))
    ]


@compiled
def _words(blobs: Counts) -> Counts:
    """Join blobs that sit side by side on a line, or that overlap as the pieces of a faint letter do."""
    blobs = blobs[np.argsort(blobs[:, 0], kind="mergesort")]
    parents = np.arange(len(blobs), dtype=np.int32)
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
    return _unite(blobs, parents)


@compiled
def _count(ink: NDArray[np.bool_], left: int, top: int, right: int, bottom: int) -> int:
    """Ink in a box, which may reach outside the figure."""
    count = 0
    for y in range(max(top, 0), min(bottom, ink.shape[0])):
        for x in range(max(left, 0), min(right, ink.shape[1])):
            count += ink[y, x]
    return count


@compiled
def _isolated(ink: NDArray[np.bool_], words: Counts) -> tuple[Counts, Matrix]:
    """The words shaped like a label and free of clutter, and the clear space on their four sides."""
    kept = np.zeros(len(words), np.bool_)
    clearances = np.zeros((len(words), 4), np.float32)
    for word in range(len(words)):
        left, top, right, bottom = words[word, 0], words[word, 1], words[word, 2], words[word, 3]
        width, height = right - left, bottom - top
        if not MIN_HEIGHT <= height <= MAX_HEIGHT or width > MAX_ASPECT * height:
            continue
        reach = int(MAX_CLEARANCE * height)
        clutter = 0
        for side in range(4):
            clear = reach
            for step in range(reach):
                if side % 2:
                    y = top - 1 - step if side == 1 else bottom + step
                    count = _count(ink, left, y, right, y + 1)
                else:
                    x = left - 1 - step if side == 0 else right + step
                    count = _count(ink, x, top, x + 1, bottom)
                if count:
                    clear = step
                    break
            clearances[word, side] = clear / height
            clutter += clear <= max(1, 0.2 * height)
        kept[word] = clutter <= 2
    return words[np.flatnonzero(kept)], clearances[np.flatnonzero(kept)]


@compiled
def _looks(grey: Pixels, boxes: Counts, light: bool) -> Matrix:
    """Each box stretched to a patch, with ink as 1 and ground as 0, then its aspect and its smallness."""
    looks = np.empty((len(boxes), FEATURES), np.float32)
    last_y, last_x = grey.shape[0] - 1, grey.shape[1] - 1
    for glyph in range(len(boxes)):
        left, top = boxes[glyph, 0], boxes[glyph, 1]
        width, height = boxes[glyph, 2] - left, boxes[glyph, 3] - top
        patch = looks[glyph, :-2]
        for row in range(PATCH_HEIGHT):
            y = max(top - 0.8 + (height + 0.6) * (row + 0.5) / PATCH_HEIGHT, 0.0)
            upper, lower, down = grey[int(y)], grey[min(int(y) + 1, last_y)], y - int(y)
            for column in range(PATCH_WIDTH):
                x = max(left - 0.8 + (width + 0.6) * (column + 0.5) / PATCH_WIDTH, 0.0)
                near, far, across = int(x), min(int(x) + 1, last_x), x - int(x)
                level = (1 - down) * ((1 - across) * upper[near] + across * upper[far])
                level += down * ((1 - across) * lower[near] + across * lower[far])
                patch[row * PATCH_WIDTH + column] = level if light else -level
        patch -= patch.min()
        patch /= max(patch.max(), 60.0)
        looks[glyph, -2], looks[glyph, -1] = 2 * np.log(width / height), 10 / height
    return looks
