"""Trained machines and their fusions. Each turns a comparison into margins of shape (n_rows, n_classes)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from multicue.arrays import Doubles, Indices, Matrix, blocks
from multicue.fusion.comparison import CHUNK, Comparison
from multicue.kernels import Kernel

Margins = Doubles

STACKED = "margins"
"""The name of the only cue that a second-level machine has."""


@dataclass(frozen=True)
class Machine:
    """Binary kernel machines on a weighted sum of kernels. With several cues, this is the multi-cue kernel.

    `coefficients` has shape (n_references, n_machines). A cue with a linear kernel needs no references: its
    part is folded into `directions`, of shape (n_features, n_machines), so no training row is kept for it.
    """

    kernels: Mapping[str, Kernel]
    coefficients: Matrix
    directions: Mapping[str, Matrix]
    intercepts: Matrix
    one_vs_one: bool

    def margins(self, comparison: Comparison, rows: Indices | None = None) -> Margins:
        rows = np.arange(len(comparison)) if rows is None else rows
        scores = np.tile(self.intercepts.astype(float), (len(rows), 1))
        for chunk, (cue, kernel) in product(blocks(len(rows), CHUNK), self.kernels.items()):
            if cue in self.directions:
                scores[chunk] += comparison.features[cue][rows[chunk]] @ self.directions[cue]
            elif kernel.weight:
                scores[chunk] += kernel(comparison.of_rows(cue, kernel.measure, rows[chunk])) @ self.coefficients
        return worst_duels(scores) if self.one_vs_one else scores

    @property
    def machines(self) -> list["Machine"]:
        """Those that measure rows against the references."""
        return [self]

    @property
    def shares(self) -> dict[str, float]:
        """Each cue's weight in the fusion."""
        return {cue: kernel.weight for cue, kernel in self.kernels.items()}


@dataclass(frozen=True)
class Accumulation:
    """The discriminative accumulation scheme (Nilsback and Caputo): a weighted sum of the cues' margins."""

    machines: Sequence[Machine]
    shares: Mapping[str, float]

    def margins(self, comparison: Comparison) -> Margins:
        return accumulate([machine.margins(comparison) for machine in self.machines], list(self.shares.values()))


@dataclass(frozen=True)
class Stack:
    """A second machine on the cues' margins (Rafkind et al. 2006). It has no weights to show."""

    machines: Sequence[Machine]
    references: Matrix
    second: Machine

    def margins(self, comparison: Comparison) -> Margins:
        stacked = stack([machine.margins(comparison) for machine in self.machines])
        return self.second.margins(Comparison({STACKED: stacked}, {STACKED: self.references}))

    @property
    def shares(self) -> dict[str, float]:
        return {}


Fusion = Machine | Accumulation | Stack


def support_vectors(fusion: Fusion) -> int:
    """How many references count in some machine."""
    return int(np.any([machine.coefficients.any(axis=1) for machine in fusion.machines], axis=0).sum())


def accumulate(margins: Sequence[Margins], weights: Sequence[float]) -> Margins:
    """Weighted sum of the cues' margins, each of shape (n_rows, n_classes)."""
    return np.tensordot(weights, margins, axes=1)


def stack(margins: Sequence[Margins]) -> Margins:
    """Join each cue's unit-length margins into (n_rows, n_cues * n_classes)."""
    return np.hstack([m / np.linalg.norm(m, axis=1, keepdims=True).clip(min=1e-9) for m in margins])


def worst_duels(duels: Margins) -> Margins:
    """Each class's lowest margin against another, from one column for each pair (0, 1), (0, 2), ...

    A class that wins all its duels, and so the usual vote, is the only one above zero. Unlike votes, these
    margins can be calibrated. They add up less well than one-vs-all margins do, since a cue decides even the duels that
    it knows nothing about.
    """
    count = int(np.sqrt(2 * duels.shape[1])) + 1
    first, second = np.triu_indices(count, 1)
    sides = [np.hstack([duels[:, first == one], -duels[:, second == one]]) for one in range(count)]
    return np.stack([side.min(axis=1) for side in sides], axis=1)
