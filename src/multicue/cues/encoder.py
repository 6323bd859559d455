"""The pretrained encoder as a cue."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from multicue import cache
from multicue.arrays import Matrix
from multicue.cues.cue import StandardisedCue, Vector
from multicue.cues.dinov2.tokens import GRID, SIDE, WIDTH, encode
from multicue.cues.dinov2.weights import GRAPH, SHA256, check_weights, graph_file
from multicue.cues.thumbnails import square
from multicue.records import Sample


@dataclass(frozen=True)
class Encoder(StandardisedCue):
    """DINOv2's class token for what is shown, and its patch tokens averaged by quadrant for where."""

    holds = "an embedding"

    weights: str = SHA256

    def prepare(self) -> None:
        check_weights(self.weights)

    def extract(self, sample: Sample) -> Vector:
        return from_tokens(sample, "quadrants", _pool)

    def describe(self, extract: Vector) -> Vector:
        vector = super().describe(extract)
        vector[WIDTH:] /= 2  # The four quadrants together then count as much as the class token.
        return vector


def from_tokens(sample: Sample, name: str, derive: Callable[[Matrix], NDArray[Any]]) -> NDArray[Any]:
    """Something derived from the sample's tokens, cached by `name` and by the pixels that the encoder sees."""
    image = square(sample, SIDE)

    def compute() -> NDArray[Any]:
        if "tokens" not in sample.memo:
            sample.memo["tokens"] = encode(image, graph_file())
        return derive(sample.memo["tokens"])

    return cache.remembered(f"{GRAPH} {name} {hashlib.sha256(image.tobytes()).hexdigest()}", compute)


def _pool(tokens: Matrix) -> Vector:
    quadrants = tokens[1:].reshape(2, GRID // 2, 2, GRID // 2, WIDTH).mean(axis=(1, 3))
    return np.concatenate([tokens[0], quadrants.ravel()])
