"""Marks that stand alone and have the size of a letter, such as "A", "b." or "(c)"."""

import numpy as np

from multicue.arrays import Mask, Matrix
from multicue.cache import compiled
from multicue.panels.blobs import short_words
from multicue.panels.gutters import Counts, Pixels

INKS = ((165, False), (70, False), (190, True))
"""Thresholds, and whether ink is lighter: dark on paper, black on a picture, white on a picture."""
PICTURE_STRIDE = 7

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
        words = short_words(ink)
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
