"""What every cue is."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import NDArray

from multicue.kernels import Family
from multicue.records import Sample

Vector = NDArray[np.float32]


@dataclass(frozen=True)
class Cue(ABC):
    """One way to describe a sample, in two steps: `extract` needs no fitting, and `describe` may.

    A cue is a frozen dataclass of its settings and of what `fit` learned. The model file stores those fields,
    so they are numbers, text, arrays, or lists and dicts of those.
    """

    kernel: ClassVar[Family] = "rbf"
    needs: ClassVar[Literal["image", "caption"]] = "image"
    fit_rows: ClassVar[int] = 100
    """How many training samples `fit` wants to see, at most."""
    holds: ClassVar[str] = "a feature vector"
    """What a model keeps of each training sample, in words for its user."""

    def prepare(self) -> None:  # noqa: B027 - Most cues need nothing.
        """Fetch or check what the cue needs, before workers start on it."""

    def applies(self, sample: Sample) -> bool:
        return sample.image is not None if self.needs == "image" else bool(sample.record.caption)

    @abstractmethod
    def extract(self, sample: Sample) -> Any:
        """All that the cue needs of one sample."""

    def fit(self, extracts: Sequence[Any], seed: int) -> Self:
        """A copy that has learned from the extracts of some training samples."""
        return self

    def describe(self, extract: Any) -> Vector:
        """A vector whose length is the same for every sample."""
        return np.asarray(extract, np.float32)


@dataclass(frozen=True)
class StandardisedCue(Cue):
    """A cue whose extracts are vectors, each entry of which is brought to zero mean and unit variance."""

    fit_rows = 1_000

    mean: Vector | None = None
    spread: Vector | None = None

    def fit(self, extracts: Sequence[Vector], seed: int) -> Self:
        matrix = np.array(extracts, np.float32)
        spread = matrix.std(axis=0)
        return replace(self, mean=matrix.mean(axis=0), spread=np.where(spread > 1e-6, spread, np.float32(1)))

    def describe(self, extract: Vector) -> Vector:
        assert self.mean is not None
        assert self.spread is not None
        return (np.asarray(extract, np.float32) - self.mean) / self.spread
