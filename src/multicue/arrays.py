"""The kinds of array that pass between layers, and two things that several layers do with them."""

from collections.abc import Iterator
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.floating[Any]]
"""Float32 from the cues. Users' own features may be float64, and then stay so."""
Doubles = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]
Precision = TypeVar("Precision", bound=np.floating[Any])

BLOCK = 512
"""Rows compared at a time, so that temporaries stay small."""


def blocks(count: int, size: int = BLOCK) -> Iterator[slice]:
    """Slices that together cover `count` rows."""
    return (slice(start, start + size) for start in range(0, count, size))


def softmax(logits: NDArray[Precision]) -> NDArray[Precision]:
    """Along the last axis. SciPy has one too, but labelling would wait for its import."""
    odds: NDArray[Precision] = np.exp(logits - logits.max(axis=-1, keepdims=True))
    odds /= odds.sum(axis=-1, keepdims=True)
    return odds
