"""Training rows as a model keeps them: one byte a number."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from multicue.arrays import Matrix

STEPS = 127


@dataclass(frozen=True)
class Quantised:
    """Each row in steps of its own largest value. Steps grow with the square, so small counts survive."""

    codes: NDArray[np.int8]
    peaks: Matrix

    @classmethod
    def of(cls, rows: Matrix) -> Self:
        peaks = np.abs(rows).max(axis=1, keepdims=True, initial=1e-30)
        return cls((np.sign(rows) * np.sqrt(np.abs(rows) / peaks) * STEPS).round().astype(np.int8), peaks)

    @cached_property
    def rows(self) -> Matrix:
        steps = self.codes / np.float32(STEPS)
        return np.asarray(steps * np.abs(steps) * self.peaks, np.float32)


def as_stored(rows: Matrix) -> Matrix:
    """What comes back from a model that keeps these rows."""
    return Quantised.of(rows).rows
