"""Bags of visual words: how often each kind of local texture occurs, and in which part of the image."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from multicue.arrays import Indices, Matrix
from multicue.cues.cue import Cue, Vector
from multicue.cues.dense_sift import LENGTH, dense_sift
from multicue.cues.nearest_words import nearest_words, products_graph
from multicue.cues.thumbnails import grey
from multicue.records import Sample

DESCRIPTORS_PER_WORD = 60
"""How many descriptors k-means is given."""


@dataclass(frozen=True)
class VisualWords(Cue):
    """Histograms of dense SIFT words in `grid` × `grid` subimages.

    The image is stretched to `side` pixels, and a descriptor covers 4×4 cells of `cell` pixels. The defaults
    are lighter than the paper's, since beside the encoder more words and descriptors gain nothing.
    """

    kernel = "chi2"
    fit_rows = 400
    holds = "counts of visual words"

    side: int = 192
    cell: int = 4
    size: int = 256
    grid: int = 2
    vocabulary: Matrix | None = None

    def prepare(self) -> None:
        products_graph()

    def extract(self, sample: Sample) -> NDArray[np.uint8]:
        return grey(sample, self.side)

    def fit(self, extracts: Sequence[NDArray[np.uint8]], seed: int) -> Self:
        """k-means on random descriptors. Unlike the paper, never on those of test images."""
        from sklearn.cluster import KMeans

        random = np.random.default_rng(seed)
        each = DESCRIPTORS_PER_WORD * self.size // len(extracts) + 1
        drawn = [random.choice(dense_sift(image, self.cell).reshape(-1, LENGTH), each) for image in extracts]
        distinct = np.unique(np.concatenate(drawn), axis=0)
        means = KMeans(min(self.size, len(distinct)), init="random", n_init=1, max_iter=15, random_state=seed)
        return replace(self, vocabulary=means.fit(distinct).cluster_centers_)

    def describe(self, extract: NDArray[np.uint8]) -> Vector:
        assert self.vocabulary is not None
        words = nearest_words(dense_sift(extract, self.cell), self.vocabulary)
        return spatial_histogram(words, len(self.vocabulary), self.grid)


@dataclass(frozen=True)
class VisualWords2007(VisualWords):
    """The settings of Tommasi et al.: 500 words, and 1,521 descriptors in each of four subimages.

    They sample at random points and do not state their scale. A regular grid is faster and repeatable.
    """

    side: int = 324
    size: int = 500


def spatial_histogram(words: Indices, size: int, grid: int) -> Vector:
    """The shares of a map's words, subimage by subimage: `grid`² × `size` numbers that sum to one."""
    rows, columns = (np.arange(length) * grid // length for length in words.shape)
    counts = np.bincount(((rows[:, None] * grid + columns) * size + words).ravel(), minlength=grid**2 * size)
    return (counts / words.size).astype(np.float32)
