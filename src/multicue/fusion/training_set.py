"""What a machine learns from."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from multicue.arrays import Doubles, Indices, Mask
from multicue.fusion.comparison import SelfComparison
from multicue.fusion.folds import INNER_FOLDS, assign_folds, separable, split_by
from multicue.kernels import Measure

Signs = NDArray[np.int8]

SEARCH_ROWS = 2_000
"""Settings are chosen on at most this many rows."""


@dataclass(frozen=True)
class TrainingSet:
    """Some `rows` of a comparison, with a target and a group for each.

    `costs[truth, guess]` is what a mistake costs, and its size gives the number of classes.
    """

    comparison: SelfComparison
    rows: Indices
    targets: Indices
    groups: Indices
    costs: Doubles
    one_vs_one: bool = False
    seed: int = 0

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, chosen: Mask | Indices) -> TrainingSet:
        return replace(self, rows=self.rows[chosen], targets=self.targets[chosen], groups=self.groups[chosen])

    @property
    def signs(self) -> Signs:
        """Shape (n_rows, n_machines): 1 or -1 for a row's side in a binary machine, 0 where it has none."""
        classes = np.eye(len(self.costs), dtype=np.int8)
        if not self.one_vs_one:
            return 2 * classes[self.targets] - 1
        return np.transpose([first - second for first, second in combinations(classes, 2)])[self.targets]

    def folds(self, count: int = INNER_FOLDS) -> list[Indices]:
        """The positions in each fold."""
        return split_by(assign_folds(self.targets, self.separable_groups, count, self.seed))

    @property
    def separable_groups(self) -> Indices:
        return separable(self.groups)

    def for_search(self, measures: Mapping[str, Measure]) -> TrainingSet:
        """At most `SEARCH_ROWS` random rows, compared exactly and with each other alone."""
        drawn = self[np.sort(np.random.default_rng(self.seed).permutation(len(self))[:SEARCH_ROWS])]
        return replace(drawn, comparison=self.comparison.among(drawn.rows, measures), rows=np.arange(len(drawn)))
