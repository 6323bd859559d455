"""Rows measured against reference rows, cue by cue. Every machine of a model shares one comparison."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import NDArray

from multicue.kernels import Kernel, Matrix, Measure, pairwise

Indices = NDArray[np.intp]

EXACT_ROWS = 12_000
"""Up to here every training row is a reference. A Gram matrix of this size takes 1.2 GB."""
LANDMARKS = 4_096
"""References for larger sets, which get a low-rank machine."""
BLOCK = 512
"""Rows of a Gram matrix made at a time, so that temporaries stay small."""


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

    def gram(self, kernels: Mapping[str, Kernel], rows: Indices, columns: Indices) -> NDArray[np.float64]:
        """The sum of the cues' kernels, between some rows and some references."""
        gram = np.zeros((len(rows), len(columns)))
        for start in range(0, len(rows), BLOCK):
            for cue, kernel in kernels.items():
                block = self.measured(cue, kernel.measure)[rows[start : start + BLOCK]]
                gram[start : start + BLOCK] += kernel(block.take(columns, axis=1))
        return gram


@dataclass
class SelfComparison(Comparison):
    """Training rows against themselves. `landmarks` are the rows that serve as references."""

    landmarks: Indices = field(kw_only=True)

    @classmethod
    def of(cls, features: Mapping[str, Matrix], seed: int = 0, jobs: int = 1, rank: int | None = None) -> Self:
        """With `rank` random landmarks. By default all rows, or `LANDMARKS` of more than `EXACT_ROWS`."""
        count = len(next(iter(features.values())))
        rank = rank or (count if count <= EXACT_ROWS else LANDMARKS)
        if rank >= count:
            return cls(features, features, jobs, landmarks=np.arange(count))
        landmarks = np.sort(np.random.default_rng(seed).choice(count, rank, replace=False))
        return cls(features, {cue: x[landmarks] for cue, x in features.items()}, jobs, landmarks=landmarks)

    @property
    def is_exact(self) -> bool:
        return len(self.landmarks) == len(self)
