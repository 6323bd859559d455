"""Rows measured against reference rows, cue by cue. Every machine of a model shares one comparison."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np

from multicue.arrays import Doubles, Indices, Matrix, blocks
from multicue.errors import UsageError
from multicue.fusion.folds import INNER_FOLDS, assign_folds, separable
from multicue.fusion.landmarks import cluster_means, clusters_around
from multicue.kernels import Kernel, Measure, by_blocks, pairwise

EXACT_ROWS = 12_000
"""Up to here every training row is a reference. A Gram matrix of this size takes 1.2 GB."""
LANDMARKS = 6_000
"""References for larger sets, which get a low-rank machine."""
CHUNK = 2_048
"""Rows whose measures against all the references are held at a time, where they are not kept."""


def check_multiclass(one_vs_one: bool, is_exact: bool) -> None:
    if one_vs_one and not is_exact:
        raise UsageError(f"One-vs-one needs exact machines, which take at most {EXACT_ROWS:,} rows. Use ova.")


@dataclass
class Comparison:
    """Each cue's `features` against its `references`. A measure is computed when first needed, and once."""

    features: Mapping[str, Matrix]
    references: Mapping[str, Matrix]
    jobs: int = 1
    _measured: dict[tuple[str, Measure], Matrix] = field(default_factory=dict, init=False, repr=False)

    def __len__(self) -> int:
        return len(next(iter(self.features.values())))

    def measured(self, cue: str, measure: Measure) -> Matrix:
        """Shape (n_rows, n_references)."""
        if (cue, measure) not in self._measured:
            self._measured[cue, measure] = pairwise(measure, self.features[cue], self.references[cue], self.jobs)
        return self._measured[cue, measure]

    def of_rows(self, cue: str, measure: Measure, rows: Indices) -> Matrix:
        """A new array of shape (len(rows), n_references)."""
        return self.measured(cue, measure)[rows]

    def gram(self, kernels: Mapping[str, Kernel], rows: Indices, columns: Indices | None = None) -> Doubles:
        """The sum of the cues' kernels, between some rows and some references, or all."""
        gram = np.zeros((len(rows), len(next(iter(self.references.values())) if columns is None else columns)))
        for chunk in blocks(len(rows), CHUNK):
            for cue, kernel in kernels.items():
                if kernel.weight:
                    measured = self.of_rows(cue, kernel.measure, rows[chunk])
                    gram[chunk] += kernel(measured if columns is None else measured.take(columns, axis=1))
        return gram


@dataclass
class SelfComparison(Comparison):
    """Training rows against themselves or, if they are many, against landmarks.

    Each row lies in one of the `parts`, and each reference comes from rows of one of them, its `reference_parts`.
    A part is a group where the comparison is exact, and otherwise an inner fold of whole groups.
    """

    parts: Indices = field(kw_only=True)
    reference_parts: Indices = field(kw_only=True)

    @classmethod
    def of(
        cls,
        features: Mapping[str, Matrix],
        groups: Indices | None = None,
        seed: int = 0,
        jobs: int = 1,
        rank: int | None = None,
        as_stored: Callable[[Matrix], Matrix] = np.asarray,
    ) -> Self:
        """With `rank` landmarks. By default all rows, or `LANDMARKS` of more than `EXACT_ROWS`.

        `as_stored` rounds the landmarks as a model will, so that machines are fitted to what they later get.
        """
        count = len(next(iter(features.values())))
        groups = np.arange(count) if groups is None else groups
        rank = rank or (count if count <= EXACT_ROWS else LANDMARKS)
        if rank >= count:
            return cls(features, features, jobs, parts=groups, reference_parts=groups)
        parts = assign_folds(np.zeros_like(groups), separable(groups), INNER_FOLDS, seed)
        seeds = np.sort(np.random.default_rng(seed).choice(count, rank, replace=False))
        clusters = clusters_around(seeds, features, parts, jobs)
        landmarks = {cue: as_stored(cluster_means(matrix, clusters)) for cue, matrix in features.items()}
        return cls(features, landmarks, jobs, parts=parts, reference_parts=parts[seeds])

    @property
    def is_exact(self) -> bool:
        return len(self.reference_parts) == len(self)

    def of_rows(self, cue: str, measure: Measure, rows: Indices) -> Matrix:
        """Measures against landmarks are made afresh: kept, each cue's would take 2.4 GB for 100,000 rows."""
        if self.is_exact:
            return super().of_rows(cue, measure, rows)
        features, references = self.features[cue], self.references[cue]
        return by_blocks(lambda block: pairwise(measure, features[rows[block]], references), len(rows), self.jobs)

    @cached_property
    def of_references(self) -> Comparison:
        """The references against each other."""
        return Comparison(self.references, self.references, self.jobs)

    def among(self, rows: Indices, measures: Mapping[str, Measure]) -> Self:
        """Some rows against each other, exactly. What this comparison has to measure anyway is not measured twice."""
        few = self.of({cue: self.features[cue][rows] for cue in measures}, jobs=self.jobs, rank=len(rows))
        if self.is_exact:
            few._measured = {key: self.measured(*key)[rows].take(rows, axis=1) for key in measures.items()}
        return few
