"""Cutting a figure into regions: first between its labels, then wherever a gutter is convincing."""

from collections.abc import Iterator, Sequence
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
FORCED = -7.0
"""The log odds of a cut that follows no gutter."""


def divide(figure: Figure, box: Box, min_odds: float) -> list[Box]:
    """Cut a region at its likeliest gutter, and so on, while the log odds exceed `min_odds`."""
    box = trim(figure.traits, box)
    cut = likeliest(figure.cuts(box))
    if cut is None or cut.odds <= min_odds:
        return [box]
    return [part for half in cut.halves(box) for part in divide(figure, half, min_odds)]


def likeliest(cuts: Sequence[Cut]) -> Cut | None:
    return max(cuts, key=lambda cut: cut.odds, default=None)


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

    def merit(cut: Cut) -> float:
        groups = _groups(cut, labels)
        if not all(groups):
            return -inf
        left, top, right, bottom = box
        halves = (
            ((left, top, right, cut.start), (left, cut.stop, right, bottom))
            if cut.axis
            else ((left, top, cut.start, bottom), (cut.stop, top, right, bottom))
        )
        straying = sum(_straying(half, group, anchor) for half, group in zip(halves, groups, strict=True))
        interleaved = groups[0][-1].letter > groups[1][0].letter
        evidence = 0.4 * min(max(cut.odds, -10), 4) + 0.3 * log1p(cut.stop - cut.start)
        return evidence - STRAYING * straying / max(figure.grey.shape) - 0.5 * interleaved + 0.3 * cut.axis

    cuts = figure.cuts(box)
    cut = max(cuts, key=merit, default=None)
    if cut is None or merit(cut) < FORCED / 2:
        cut = max([*cuts, *_forced_cuts(figure, box, labels, anchor)], key=merit)
    for half, group in zip(cut.halves(box), _groups(cut, labels), strict=True):
        yield from _separate(figure, _around(trim(figure.traits, half), group), group, anchor)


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
        ordered = sorted(label.box[axis::2] for label in labels)
        margin = min(*_margins(box, labels, axis), 12)
        for (_, start), (stop, _) in pairwise(ordered):
            if start < stop:
                lines = np.arange(start, stop)
                expected = stop - margin + anchor[axis] * (start - stop + 2 * margin)
                busy = detail[lines - box[axis]] / (box[3 - axis] - box[1 - axis])
                best = int(np.argmin(busy + np.abs(lines - expected) / 300))
                yield Cut(axis, start + best, start + best, FORCED - 10 * float(busy[best]))
