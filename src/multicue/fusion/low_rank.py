"""Least-squares SVMs in the span of the landmarks (Nyström's method).

With K the kernel of rows by landmarks and L that of the landmarks, they solve (KᵀK + λL) a = Kᵀy. Adding 1 to
the kernel gives the intercept. Both products are sums over rows, so K is never held whole, time is linear in the
rows, and one pass serves all the folds.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import scipy.linalg
from threadpoolctl import threadpool_limits

from multicue.arrays import Doubles, Indices, blocks
from multicue.fusion.comparison import CHUNK, SelfComparison
from multicue.fusion.training_set import Signs
from multicue.kernels import Kernel

RIDGE = 0.3
"""Divided by C, this regularises the least-squares SVM about as much as C does the SVM."""
JITTER = 3e-4
"""Added to L's diagonal, as a share of it. Landmarks that are alike leave L singular or, in float32, indefinite."""

Solution = tuple[Doubles, Doubles]
"""Coefficients of shape (n_references, n_machines), and intercepts."""


@dataclass(frozen=True)
class _Sums:
    """KᵀK and Kᵀ[y 1] of some rows, and the sums of their [y 1]."""

    squares: Doubles
    products: Doubles
    totals: Doubles


@dataclass(frozen=True)
class LowRank:
    comparison: SelfComparison
    kernels: Mapping[str, Kernel]
    penalty: float

    def fit(self, rows: Indices, signs: Signs) -> Solution:
        return self._solve([self._sums(rows, signs)], np.arange(len(self.comparison.reference_parts)))

    def fit_without(self, folds: Sequence[Indices], rows: Indices, signs: Signs) -> Iterator[Solution]:
        """For each fold, the solution for the others, on landmarks that hold none of its rows."""
        sums = [self._sums(rows[fold], signs[fold]) for fold in folds]
        for fold, own in zip(folds, sums, strict=True):
            held_out = np.isin(self.comparison.reference_parts, self.comparison.parts[rows[fold]])
            yield self._solve([other for other in sums if other is not own], np.flatnonzero(~held_out))

    def _sums(self, rows: Indices, signs: Signs) -> _Sums:
        count, targets = len(self.comparison.reference_parts), np.column_stack([signs, np.ones(len(rows))])
        squares, products = np.zeros((count, count)), np.zeros((count, targets.shape[1]))
        for chunk in blocks(len(rows), CHUNK):
            gram = self.comparison.gram(self.kernels, rows[chunk])
            gram += 1
            with threadpool_limits(self.comparison.jobs):
                squares += gram.T @ gram
                products += gram.T @ targets[chunk]
        return _Sums(squares, products, targets.sum(axis=0))

    def _solve(self, sums: Sequence[_Sums], used: Indices) -> Solution:
        """Landmarks that are not `used` get the coefficient 0."""
        normal = self.comparison.of_references.gram(self.kernels, used, used)
        normal += 1
        normal[np.diag_indices(len(used))] *= 1 + JITTER
        normal *= RIDGE / self.penalty
        for some in sums:
            normal += some.squares[np.ix_(used, used)]
        normal[np.diag_indices(len(used))] *= 1 + 1e-8  # With a large C, the rounding of KᵀK would outweigh L.
        products, totals = np.sum([s.products for s in sums], axis=0), np.sum([s.totals for s in sums], axis=0)
        means = totals[:-1] / totals[-1]
        coefficients = np.zeros((len(products), len(means)))
        with threadpool_limits(self.comparison.jobs):
            factor = scipy.linalg.cho_factor(normal.T, overwrite_a=True)
            coefficients[used] = scipy.linalg.cho_solve(factor, products[used, :-1] - products[used, -1:] * means)
        return coefficients, means + coefficients.sum(axis=0)
