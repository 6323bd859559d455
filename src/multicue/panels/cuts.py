"""How likely each gutter of a region is to run between panels, rather than through one."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import log1p

import numpy as np
from PIL.Image import Image

from multicue.arrays import Matrix
from multicue.panels.gutters import (
    BLACK_GUTTER,
    BLUR,
    MIN_SIDE,
    WHITE_GUTTER,
    Counts,
    gutters,
    pixel_traits,
    profiles,
)
from multicue.panels.network import logits
from multicue.panels.surroundings import content_sums, surroundings
from multicue.records import Box

MAX_GUTTERS = 14
"""Of each direction in a region, the widest are judged."""
SHARPNESS = 12
"""A step along a gutter's whole length counts as so many pixels of width."""

WITHIN, ALIKE, UNLIKE = range(3)
"""The network's outputs: the gutter is inside a panel, between panels of one kind, or between kinds."""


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
        self.box = (0, 0, *image.size)
        self.grey = np.asarray(image.convert("L"))
        self.traits = pixel_traits(self.grey, np.asarray(image.getchannel(0)))
        self._content = content_sums(self.traits)

    def describe(self, box: Box) -> Iterator[tuple[int, Counts, Matrix]]:
        """For each axis with gutters in a region: the axis, their starts and stops, and their features."""
        both = profiles(self.traits, box)
        sizes = box[2] - box[0], box[3] - box[1]
        every = [gutters(both[axis], axis, sizes[1 - axis]) for axis in (0, 1)]
        widths = [found[:, 1] - found[:, 0] for found in every]
        for axis in (0, 1):
            extent, length = sizes[axis], sizes[1 - axis]
            if not len(every[axis]) or length < MIN_SIDE:
                continue
            prominence = widths[axis] + SHARPNESS * every[axis][:, 3] / length
            found = every[axis][np.argsort(-prominence, kind="stable")[:MAX_GUTTERS]]
            region = (
                axis,
                log1p(len(every[axis])),
                log1p(widths[axis].max()),
                log1p(widths[1 - axis].max(initial=0)),
                extent / self.grey.shape[1 - axis],
                length / self.grey.shape[axis],
                log1p(max(self.grey.shape)),
            )
            own = [
                (
                    *region,
                    sort == WHITE_GUTTER,
                    sort == BLACK_GUTTER,
                    log1p(rank),
                    log1p(stop - start),
                    (stop - start) / extent,
                    min(start, extent - stop) / extent,
                )
                for rank, (start, stop, sort, _) in enumerate(found.tolist())
            ]
            around = surroundings(both[axis], found, self._content[axis], box, axis)
            yield axis, found[:, :2] + box[axis], np.concatenate([np.array(own, np.float32), around], axis=1)

    def cuts(self, box: Box) -> list[Cut]:
        """A region's gutters, judged."""
        described = list(self.describe(box))
        if not described:
            return []
        outputs = logits("cuts", np.concatenate([features for _, _, features in described])).T
        odds = np.logaddexp(outputs[ALIKE], outputs[UNLIKE]) - outputs[WITHIN]
        unlike = outputs[UNLIKE] - np.logaddexp(outputs[ALIKE], outputs[WITHIN])
        places = [(axis, *span) for axis, spans, _ in described for span in spans.tolist()]
        return list(map(Cut, *zip(*places, strict=True), odds.tolist(), unlike.tolist()))

    def erase(self, box: Box) -> None:
        """Paint a label over with its ground, so that it blocks no gutter."""
        left, top = max(box[0] - BLUR, 0), max(box[1] - BLUR, 0)
        patch = self.traits[top : box[3] + BLUR, left : box[2] + BLUR]
        patch[:] = np.bincount(patch.ravel()).argmax()
