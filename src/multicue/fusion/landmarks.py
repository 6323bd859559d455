"""The references of a set that is too large to compare exactly: means of small clusters of its rows.

Means serve Nyström's method better than random rows do, since every row has a part in one. They come from a single
step of k-means. No label is used, so every axis and inner fold can share them.
"""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from threadpoolctl import threadpool_limits

from multicue.arrays import Indices, Matrix, blocks
from multicue.fusion.folds import split_by
from multicue.kernels import pairwise


def nearest_seeds(features: Mapping[str, Matrix], seeds: Indices, jobs: int) -> Indices:
    """Each row's cluster: the position of the nearest of the rows `seeds`, with every cue at unit variance."""
    centres = {cue: matrix[seeds] for cue, matrix in features.items()}
    variances = {cue: float(matrix.var(axis=0).sum()) or 1.0 for cue, matrix in centres.items()}

    def nearest(block: slice) -> Indices:
        distances = [pairwise("euclidean", x[block], centres[cue]) / variances[cue] for cue, x in features.items()]
        return np.asarray(np.sum(distances, axis=0).argmin(axis=1))

    with threadpool_limits(1), ThreadPoolExecutor(jobs) as threads:
        clusters = np.concatenate(list(threads.map(nearest, blocks(len(next(iter(features.values())))))))
    clusters[seeds] = np.arange(len(seeds))  # Of two equal seeds, one would be left without rows.
    return clusters


def cluster_means(matrix: Matrix, clusters: Indices) -> Matrix:
    """Shape (n_clusters, n_features). A row of zeros lacks the cue, and does not count."""
    has_cue = np.asarray(matrix.any(axis=1))
    return np.stack([matrix[rows].sum(axis=0) / max(int(has_cue[rows].sum()), 1) for rows in split_by(clusters)])
