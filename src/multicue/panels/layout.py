"""Cutting a figure into regions: first between its labels, then wherever a gutter is convincing."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from math import inf, log1p

import numpy as np

from multicue.panels.cuts import Cut, Figure
from multicue.panels.gutters import STEP_X, STEP_Y, profiles, trim
from multicue.panels.letters import Label
from multicue.records import Box

Anchor = tuple[float, float]
"""Where labels sit in their panels on each axis: 0 at the start, 0.5 in the middle, 1 at the end."""

STRAYING = 25.0
"""The cost, in log odds, of a label a whole figure's side away from where labels sit."""
FRAGMENT = (0.1, 0.05)
"""A narrower or lower strip, as a share of the figure's longer side, is an axis title or row of labels."""
UNLIKE_ODDS = 0.0
"""The log odds of a change of kind at which a gutter is always cut."""
MAX_MARGIN = 12
"""Between a label and its panel's edge, in pixels."""
FORCED = -7.0
"""The log odds of a cut that follows no gutter."""


def divide(figure: Figure, box: Box, min_odds: float) -> list[Box]:
    """Cut a region again and again, at gutters with log odds over `min_odds` or between different kinds."""
    box = trim(figure.traits, box)
    side = max(figure.grey.shape)
    cut = likeliest(
        [
            cut
            for cut in figure.cuts(box)
            if (cut.odds > min_odds or cut.unlike > UNLIKE_ODDS)
            and min(cut.start - box[cut.axis], box[cut.axis + 2] - cut.stop) > FRAGMENT[cut.axis] * side
        ]
    )
    if cut is None:
        return [box]
    return [part for half in cut.halves(box) for part in divide(figure, half, min_odds)]


def likeliest(cuts: Sequence[Cut]) -> Cut | None:
    return max(cuts, key=lambda cut: cut.odds, default=None)


def distance(one: Box, other: Box) -> int:
    """The gap between two boxes, along x plus along y."""
    return sum(max(one[axis] - other[axis + 2], other[axis] - one[axis + 2], 0) for axis in (0, 1))


def separate(figure: Figure, box: Box, labels: Sequence[Label]) -> dict[str, Box]:
    """The region of each label."""
    box = trim(figure.traits, box)
    return dict(_separate(figure, box, labels, (_anchor(box, labels, 0), _anchor(box, labels, 1))))


def reading_order(boxes: Sequence[Box]) -> list[Box]:
    """Rows from the top, and each row from the left. A box mostly below a row starts the next."""
    rows: list[list[Box]] = []
    for box in sorted(boxes, key=lambda box: box[1]):
        if rows and 2 * box[1] < rows[-1][0][1] + min(rows[-1][0][3], box[3]):
            rows[-1].append(box)
        else:
            rows.append([box])
    return [box for row in rows for box in sorted(row)]


def _separate(figure: Figure, box: Box, labels: Sequence[Label], anchor: Anchor) -> Iterator[tuple[str, Box]]:
    if len(labels) == 1:
        yield labels[0].letter, box
        return

    merit = partial(_merit, box=box, labels=labels, anchor=anchor, side=max(figure.grey.shape))
    cuts = figure.cuts(box)
    cut = max(cuts, key=merit, default=None)
    if cut is None or merit(cut) < FORCED / 2:
        cut = max([*cuts, *_forced_cuts(figure, box, labels, anchor)], key=merit)
    for half, group in zip(cut.halves(box), _groups(cut, labels), strict=True):
        yield from _separate(figure, _around(trim(figure.traits, half), group), group, anchor)


def _merit(cut: Cut, box: Box, labels: Sequence[Label], anchor: Anchor, side: int) -> float:
    """A good cut follows a likely gutter, and leaves the labels on both sides where labels sit."""
    groups = _groups(cut, labels)
    if not all(groups):
        return -inf
    halves = (
        Cut(cut.axis, cut.start, cut.start).halves(box)[0],
        Cut(cut.axis, cut.stop, cut.stop).halves(box)[1],
    )
    gutter = 0.4 * min(max(cut.odds, -10), 4) + 0.3 * log1p(cut.stop - cut.start)
    straying = sum(_straying(half, group, anchor) for half, group in zip(halves, groups, strict=True))
    # Labels at the start of their panels come right after the cut; those beneath them, right before it.
    beneath = bool(cut.axis and anchor[1])
    adrift = _margins(halves[not beneath], groups[not beneath], cut.axis)[beneath] / labels[0].size
    snug = max(1 - max(adrift, 0) / 2, 0) if anchor[cut.axis] == beneath else 0
    at = (cut.start + cut.stop) // 2
    severed = any(label.box[cut.axis] < at < label.box[cut.axis + 2] for label in labels)
    interleaved = groups[0][-1].letter > groups[1][0].letter
    return gutter + snug - STRAYING * straying / side - 3 * severed - 0.5 * interleaved + 0.3 * cut.axis


def _around(box: Box, labels: Sequence[Label]) -> Box:
    lefts, tops, rights, bottoms = zip(box, *(label.box for label in labels), strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def _groups(cut: Cut, labels: Sequence[Label]) -> tuple[list[Label], list[Label]]:
    """The labels before a cut, and those after it."""
    groups: tuple[list[Label], list[Label]] = [], []
    for label in labels:
        groups[label.box[cut.axis] + label.box[cut.axis + 2] > cut.start + cut.stop].append(label)
    return groups


def _margins(box: Box, labels: Sequence[Label], axis: int) -> tuple[int, int]:
    """The space in a region before its first label and after its last."""
    return (
        min(label.box[axis] for label in labels) - box[axis],
        box[axis + 2] - max(label.box[axis + 2] for label in labels),
    )


def _anchor(box: Box, labels: Sequence[Label], axis: int) -> float:
    before, after = _margins(box, labels, axis)
    if axis:
        return float(before > after)
    return 0.0 if before < 0.45 * after else 1.0 if after < 0.25 * before else 0.5


def _straying(box: Box, labels: Sequence[Label], anchor: Anchor) -> float:
    """How far a region's labels are, in pixels, from where its first panel's would be."""
    edge = box[3] if anchor[1] else box[1]
    if anchor[0] == 0.5:
        before, after = _margins(box, labels, 0)
        return abs(before - after) / 4 + min(abs(label.box[1] - edge) for label in labels)
    side = 2 * int(anchor[0])
    return min(abs(label.box[side] - box[side]) + abs(label.box[1] - edge) for label in labels)


def _forced_cuts(figure: Figure, box: Box, labels: Sequence[Label], anchor: Anchor) -> Iterator[Cut]:
    """Between each two labels, the quietest line near where the anchor puts their border."""
    for axis, profile in enumerate(profiles(figure.traits, box)):
        detail = profile[STEP_Y - axis] - 0.5 * profile[STEP_X + axis]
        ordered = sorted((label.box[axis::2] for label in labels), key=sum)
        margin = min(*_margins(box, labels, axis), MAX_MARGIN)
        for earlier, later in pairwise(ordered):
            start, stop = earlier[1], later[0]
            if start >= stop:
                start, stop = (sum(earlier) + 1) // 2, (sum(later) + 1) // 2
            if start < stop:
                lines = np.arange(start, stop)
                expected = stop - margin + anchor[axis] * (start - stop + 2 * margin)
                busy = detail[lines - box[axis]] / (box[3 - axis] - box[1 - axis])
                best = int(np.argmin(busy + np.abs(lines - expected) / 300))
                yield Cut(axis, start + best, start + best, FORCED - 10 * float(busy[best]))
