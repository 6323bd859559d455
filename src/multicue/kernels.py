"""Kernels, each split into a costly measure of all pairs and a cheap function of that measure.

A search computes the measure once and tries many settings on it.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Literal, TypeVar, cast

import numpy as np
from threadpoolctl import threadpool_limits

from multicue.arrays import Indices, Matrix, blocks
from multicue.cache import compiled

Array = TypeVar("Array", Matrix, Indices)
Family = Literal["linear", "polynomial", "rbf", "chi2"]
Measure = Literal["dot", "euclidean", "chi2"]

MEASURES: dict[Family, Measure] = {"linear": "dot", "polynomial": "dot", "rbf": "euclidean", "chi2": "chi2"}
STRIP = 32
"""Rows that stay in the processor's cache while all the others pass by."""


@dataclass(frozen=True)
class Kernel:
    """x·y (linear), (x·y + 1) ** parameter (polynomial), or exp(-parameter * distance).

    It is multiplied by `scale`, which makes cues comparable, and by `weight`, its share in a sum of kernels.
    """

    family: Family
    parameter: float = 1.0
    scale: float = 1.0
    weight: float = 1.0

    @property
    def measure(self) -> Measure:
        return MEASURES[self.family]

    def __call__(self, measured: Matrix) -> Matrix:
        if self.family == "linear":
            return measured * np.float32(self.scale * self.weight)
        if self.family == "polynomial":
            gram = (measured + np.float32(1)) ** int(self.parameter)
        else:
            gram = measured * np.float32(-self.parameter)
            np.exp(gram, out=gram)
        gram *= np.float32(self.scale * self.weight)
        return gram


def pairwise(measure: Measure, x: Matrix, y: Matrix, jobs: int = 1) -> Matrix:
    """Dot products, squared Euclidean distances or χ² distances, of shape (len(x), len(y))."""
    if measure == "chi2":
        return chi2_distances(x, y, jobs)
    measured = x @ y.T
    if measure == "euclidean":
        measured *= -2
        measured += np.einsum("ij,ij->i", x, x)[:, None]
        measured += np.einsum("ij,ij->i", y, y)
        np.maximum(measured, 0, out=measured)
    return measured


def by_blocks(work: Callable[[slice], Array], count: int, jobs: int) -> Array:
    """The results for blocks of `count` rows, joined. Unlike BLAS's own threads, these do not affect rounding."""
    with threadpool_limits(1), ThreadPoolExecutor(jobs) as threads:
        return cast(Array, np.concatenate(list(threads.map(work, blocks(count)))))


def chi2_distances(x: Matrix, y: Matrix, jobs: int = 1) -> Matrix:
    """Sum of (x - y)² / (x + y) for each pair of non-negative rows. Half the work is saved when `x is y`."""
    symmetric = x is y
    x, y = np.ascontiguousarray(x, np.float32), np.ascontiguousarray(y, np.float32)
    distances = np.empty((len(x), len(y)), np.float32)

    def fill(start: int) -> None:
        stop = start + STRIP
        _chi2_strip(x, y, start, min(stop, len(x)), symmetric, distances)
        if symmetric:
            distances[stop:, start:stop] = distances[start:stop, stop:].T

    with ThreadPoolExecutor(jobs) as threads:
        list(threads.map(fill, range(0, len(x), STRIP)))
    return distances


@compiled
def _chi2_strip(x: Matrix, y: Matrix, start: int, stop: int, symmetric: bool, distances: Matrix) -> None:
    for j in range(start if symmetric else 0, len(y)):
        for i in range(start, stop):
            total = np.float32(0)
            for k in range(x.shape[1]):
                gap = x[i, k] - y[j, k]
                total += gap * gap / (x[i, k] + y[j, k] + np.float32(1e-30))
            distances[i, j] = total
