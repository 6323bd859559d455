"""The references of a set that is too large to compare exactly: means of small clusters of its rows.

Means serve Nyström's method better than random rows do, since every row counts in one. They come from a single step
of k-means, and no label is used, so all axes share them.

A machine is less sure of a row that is in a landmark than of a new one, which would spoil its calibration. So no
cluster crosses from one part of the set to another, and a part can be held out together with its landmarks.
"""

from collections.abc import Mapping

import numpy as np

from multicue.arrays import Indices, Matrix
from multicue.fusion.folds import split_by
from multicue.kernels import by_blocks, pairwise


def clusters_around(seeds: Indices, features: Mapping[str, Matrix], parts: Indices, jobs: int) -> list[Indices]:
    """For each of the rows `seeds`, the rows of its part to which it is the nearest. A part may have no seed."""
    # Histograms go by their square roots: close to χ², and a matrix product.
    forms = {cue: np.sqrt if matrix.min() >= 0 else np.positive for cue, matrix in features.items()}
    nearest = np.full(len(parts), len(seeds))
    for part in np.unique(parts[seeds]):
        rows, own = np.flatnonzero(parts == part), np.flatnonzero(parts[seeds] == part)
        nearest[rows] = own[_nearest(features, forms, rows, seeds[own], jobs)]
    nearest[seeds] = np.arange(len(seeds))  # Of two equal seeds, one would be left without rows.
    return split_by(nearest)[: len(seeds)]


def cluster_means(matrix: Matrix, clusters: list[Indices]) -> Matrix:
    """Shape (n_clusters, n_features). A row of zeros lacks the cue, and does not count."""
    has_cue = np.asarray(matrix.any(axis=1))
    return np.stack([matrix[rows].sum(axis=0) / max(int(has_cue[rows].sum()), 1) for rows in clusters])


def _nearest(
    features: Mapping[str, Matrix], forms: Mapping[str, np.ufunc], rows: Indices, seeds: Indices, jobs: int
) -> Indices:
    """With every cue in its form, at unit variance."""
    centres = {cue: forms[cue](matrix[seeds]) for cue, matrix in features.items()}
    variances = {cue: float(matrix.var(axis=0).sum()) or 1.0 for cue, matrix in centres.items()}

    def nearest(block: slice) -> Indices:
        distances = sum(
            pairwise("euclidean", forms[cue](matrix[rows[block]]), centres[cue]) / variances[cue]
            for cue, matrix in features.items()
        )
        return np.asarray(np.argmin(distances, axis=1))

    return by_blocks(nearest, len(rows), jobs)
