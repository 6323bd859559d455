"""How likely each gutter of a region is to run between panels, rather than through one."""

from dataclasses import dataclass

import numpy as np
from PIL.Image import Image

from multicue.cache import compiled
from multicue.panels.gutters import (
    BLACK_GUTTER,
    INK,
    LIT,
    STEP_X,
    STEP_Y,
    TRAITS,
    WHITE_GUTTER,
    Counts,
    Pixels,
    gutters,
    pixel_traits,
    profiles,
)
from multicue.panels.network import Matrix, logits
from multicue.records import Box

MAX_GUTTERS = 14
"""Of each direction in a region, the widest are judged."""
STRIDE = 3
"""Of the coarse table that tells how content lies along a gutter."""

WITHIN, ALIKE, UNLIKE = range(3)
"""The network's outputs: the gutter is inside a panel, between panels of one kind, or between kinds."""

GUTTER_FEATURES, SIDE_FEATURES = 19, 2 * TRAITS + 12
FEATURES = GUTTER_FEATURES + 3 * SIDE_FEATURES


@dataclass(frozen=True, slots=True)
class Cut:
    """A gutter from `start` to `stop` on an axis (0 is x), with the log odds that it parts panels at all,
    and that it parts panels of different kinds.
    """

    axis: int
    start: int
    stop: int
    odds: float = 0.0
    unlike: float = 0.0

    def halves(self, box: Box) -> tuple[Box, Box]:
        left, top, right, bottom = box
        at = (self.start + self.stop) // 2
        if self.axis:
            return (left, top, right, at), (left, at, right, bottom)
        return (left, top, at, bottom), (at, top, right, bottom)


class Figure:
    """The pixels of a figure, prepared for cutting."""

    def __init__(self, image: Image) -> None:
        self.grey = np.asarray(image.convert("L"))
        self.traits = pixel_traits(self.grey, np.asarray(image.getchannel(0)))
        self._content = _content_table(self.traits)

    def describe(self, box: Box) -> tuple[Counts, Matrix]:
        """A region's gutters as rows of (axis, start, stop), and their features."""
        return _describe(self.traits, self._content, box)

    def cuts(self, box: Box) -> list[Cut]:
        places, features = self.describe(box)
        outputs = logits("cuts", features).T
        odds = np.logaddexp(outputs[ALIKE], outputs[UNLIKE]) - outputs[WITHIN]
        unlike = outputs[UNLIKE] - np.logaddexp(outputs[ALIKE], outputs[WITHIN])
        return list(map(Cut, *places.T.tolist(), odds.tolist(), unlike.tolist()))


@compiled
def _content_table(traits: Pixels) -> Counts:
    """A summed-area table of the pixels that are neither plain white nor plain black, one in STRIDE²."""
    sampled = traits[::STRIDE, ::STRIDE]
    table = np.zeros((sampled.shape[0] + 1, sampled.shape[1] + 1), np.int32)
    for y in range(sampled.shape[0]):
        total = 0
        for x in range(sampled.shape[1]):
            pixel = sampled[y, x]
            total += (pixel >> INK & pixel >> LIT | pixel >> STEP_X | pixel >> STEP_Y) & 1
            table[y + 1, x + 1] = table[y, x + 1] + total
    return table


@compiled
def _spread(table: Counts, box: Box, axis: int, start: int, stop: int) -> Matrix:
    """The share of content at each point along a gutter, in the lines from `start` to `stop`."""
    first, last = (box[axis] + start + STRIDE - 1) // STRIDE, (box[axis] + stop + STRIDE - 1) // STRIDE
    origin = box[1 - axis] // STRIDE
    spread = np.empty(max(box[3 - axis] // STRIDE - origin, 1), np.float32)
    for step in range(len(spread)):
        at = origin + step
        if axis:
            count = table[last, at + 1] - table[last, at] - table[first, at + 1] + table[first, at]
        else:
            count = table[at + 1, last] - table[at, last] - table[at + 1, first] + table[at, first]
        spread[step] = count / max(last - first, 1)
    return spread


@compiled
def _correlation(one: Matrix, other: Matrix) -> float:
    one, other = one - one.mean(), other - other.mean()
    return float((one * other).sum() / np.sqrt((one * one).sum() * (other * other).sum() + 1e-6))


@compiled
def _blank_runs(marks: Counts, floor: int) -> tuple[int, int, int]:
    """The lines before the first blank run, the longest such run, and all the blank lines."""
    first, longest, total, run = len(marks), 0, 0, 0
    for line in range(len(marks)):
        run = run + 1 if marks[line] <= floor else 0
        longest, total = max(longest, run), total + (run > 0)
        if run and line > 2:
            first = min(first, line)
    return first, longest, total


@compiled
def _side(profile: Counts, trait: int, floor: int, length: int, spread: Matrix, out: Matrix) -> None:
    """Describe one side of a gutter. `profile` starts at the gutter and leads away from it."""
    marks, extent = profile[trait], profile.shape[1]
    block, longest, blank = _blank_runs(marks, floor)
    filled = np.flatnonzero(spread)
    first, last = (filled[0], filled[-1] + 1) if len(filled) else (0, 1)
    for each in range(TRAITS):
        out[each] = np.sqrt(profile[each].sum() / (extent * STRIDE * (last - first)))
        out[TRAITS + each] = np.sqrt(profile[each, :block].sum() / (block * length))
    values = (
        np.log(extent),
        np.log(last - first),
        np.log(block),
        np.log1p(longest),
        blank / extent,
        marks[:4].max() / length,
        marks[-4:].max() / length,
        marks.max() / length,
        first / len(spread),
        last / len(spread),
        len(filled) / (last - first),
        np.float64(spread.max()),
    )
    for index in range(len(values)):
        out[2 * TRAITS + index] = values[index]


@compiled
def _describe(traits: Pixels, table: Counts, box: Box) -> tuple[Counts, Matrix]:
    both = profiles(traits, box)
    lengths = box[3] - box[1], box[2] - box[0]
    found = gutters(both[0], 0, lengths[0]), gutters(both[1], 1, lengths[1])
    places = np.empty((2 * MAX_GUTTERS, 3), np.int32)
    features = np.empty((2 * MAX_GUTTERS, FEATURES), np.float32)
    count = 0
    for axis in range(2):
        profile, length, extent = both[axis], lengths[axis], lengths[1 - axis]
        widths, crossing = (
            found[axis][:, 1] - found[axis][:, 0],
            found[1 - axis][:, 1] - found[1 - axis][:, 0],
        )
        steps = profile[STEP_X + axis]
        sharpness = np.array([steps[max(a - 2, 0) : b + 3].max() / length for a, b, _ in found[axis]])
        for rank, gutter in enumerate(np.argsort(-widths - 12 * sharpness, kind="mergesort")[:MAX_GUTTERS]):
            start, stop, sort = found[axis][gutter]
            trait = LIT if sort == BLACK_GUTTER else INK
            floor = profile[trait, start] if stop > start else 0
            before, after = _spread(table, box, axis, 0, start), _spread(table, box, axis, stop, extent)
            values = (
                float(axis),
                1.0 * (sort == WHITE_GUTTER),
                1.0 * (sort == BLACK_GUTTER),
                np.log1p(stop - start),
                (stop - start) / extent,
                np.log1p(floor),
                np.log1p(rank),
                np.log1p(len(widths)),
                np.log1p(widths.max()),
                np.log1p(crossing.max()) if len(crossing) else 0.0,
                extent / traits.shape[1 - axis],
                length / traits.shape[axis],
                np.log(max(traits.shape)),
                steps[max(start - 2, 0) : start + 2].max() / length,
                steps[max(stop - 1, 0) : stop + 3].max() / length,
                np.sqrt(steps[max(start - 12, 0) : stop + 12].mean() / length),
                min(start, extent - stop) / extent,
                _correlation(before, after),
                _correlation(
                    _spread(table, box, axis, max(start - 15, 0), start),
                    _spread(table, box, axis, stop, min(stop + 15, extent)),
                ),
            )
            for index in range(len(values)):
                features[count, index] = values[index]
            sides = features[count, GUTTER_FEATURES:].reshape(3, SIDE_FEATURES)
            _side(profile[:, start - 1 :: -1], trait, floor, length, before, sides[0])
            _side(profile[:, stop:], trait, floor, length, after, sides[1])
            for index in range(SIDE_FEATURES):
                sides[2, index] = abs(sides[0, index] - sides[1, index])
            places[count, 0], places[count, 1], places[count, 2] = axis, box[axis] + start, box[axis] + stop
            count += 1
    return places[:count], features[:count]
