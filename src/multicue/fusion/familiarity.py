"""Telling when a row is unlike anything in training. A margin cannot: it only compares the known classes."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from multicue.arrays import Indices, Mask, Matrix, blocks
from multicue.fusion.comparison import CHUNK, Comparison, SelfComparison
from multicue.kernels import Measure

FALSE_REJECTIONS = 0.002
"""The share of training rows that are allowed to lie past the limit."""
LEAST_RATIO = 2.0
"""The limit is at least this many typical distances."""
SMALL_SET = 20
"""A small set says little about the tail, so its limit is wider: twice the farthest row at this many rows."""


@dataclass(frozen=True)
class Familiarity:
    """A row is familiar if some reference lies within `limit` of it, by one cue's measure."""

    cue: str
    measure: Measure
    limit: float

    @classmethod
    def fit(cls, comparison: SelfComparison, cue: str, measure: Measure, rows: Indices) -> Self:
        """Set the limit by how far each of `rows` lies from the references of other groups."""

        def nearest_among_others(some: Indices) -> Matrix:
            distances = comparison.of_rows(cue, measure, some)
            distances[comparison.parts[some, None] == comparison.reference_parts] = np.inf
            return np.asarray(distances.min(axis=1))

        nearest = np.concatenate([nearest_among_others(rows[chunk]) for chunk in blocks(len(rows), CHUNK)])
        tail = np.quantile(nearest, 1 - FALSE_REJECTIONS, method="higher") * (1 + SMALL_SET / len(rows))
        return cls(cue, measure, float(min(max(tail, LEAST_RATIO * np.median(nearest)), np.finfo("f").max)))

    def __call__(self, comparison: Comparison) -> Mask:
        return np.asarray(comparison.measured(self.cue, self.measure).min(axis=1) <= self.limit)
