"""The references of a set that is too large to compare exactly: means of small clusters of its rows.

Means serve Nyström's method better than random rows do, since every row has a part in one. They come from a single
step of k-means. No label is used, so every axis and inner fold can share them.
"""

from collections.abc import Mapping

import numpy as np

from multicue.arrays import Indices, Matrix
from multicue.fusion.folds import split_by
from multicue.kernels import by_blocks, pairwise


def nearest_seeds(features: Mapping[str, Matrix], seeds: Indices, jobs: int) -> Indices:
    """Each row's cluster: the position of the nearest of the rows `seeds`, with every cue at unit variance.

    Histograms are compared by their square roots, which is close to χ² and costs only a matrix product.
    """
    forms = {cue: np.sqrt if matrix.min() >= 0 else np.positive for cue, matrix in features.items()}
    centres = {cue: forms[cue](matrix[seeds]) for cue, matrix in features.items()}
    variances = {cue: float(matrix.var(axis=0).sum()) or 1.0 for cue, matrix in centres.items()}

    def nearest(block: slice) -> Indices:
        distances = sum(
            pairwise("euclidean", forms[cue](matrix[block]), centres[cue]) / variances[cue]
            for cue, matrix in features.items()
        )
        return np.argmin(distances, axis=1)

    clusters = by_blocks(nearest, len(next(iter(features.values()))), jobs)
    clusters[seeds] = np.arange(len(seeds))  # Of two equal seeds, one would be left without rows.
    return clusters


def cluster_means(matrix: Matrix, clusters: Indices) -> Matrix:
    """Shape (n_clusters, n_features). A row of zeros lacks the cue, and does not count."""
    has_cue = np.asarray(matrix.any(axis=1))
    return np.stack([matrix[rows].sum(axis=0) / max(int(has_cue[rows].sum()), 1) for rows in split_by(clusters)])
