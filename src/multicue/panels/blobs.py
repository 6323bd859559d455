"""Connected blobs of ink, joined into words. SciPy could label them, but labelling would wait for its import."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from multicue.arrays import Mask
from multicue.cache import compiled
from multicue.panels.gutters import Counts, Pixels

MIN_HEIGHT, MAX_HEIGHT = 5, 64
MAX_ASPECT = 2.2
"""Width over height of the widest label, "(M)"."""
LETTER_SPACING = 0.3
"""Blobs closer than this share of their height belong to one word."""


def short_words(ink: Mask) -> Counts:
    """Boxes (n, 4) of the words that have the size and shape of a panel's label."""
    return _label_shaped(_merged(_blobs(ink), _link_blobs))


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
