"""Tommasi's method with OpenCV's SIFT and scikit-learn's k-means and χ² distances.

python benchmarks/peer_tommasi.py LABELS.csv

The search and the SVMs are multicue's own, which call scikit-learn, so that both sides try the same settings.
"""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import patch

import cv2
import numpy as np
from measuring import read_rows
from sklearn.cluster import KMeans
from sklearn.metrics.pairwise import additive_chi2_kernel, pairwise_distances_argmin
from threadpoolctl import threadpool_limits

from multicue.cues.visual_words import DESCRIPTORS_PER_WORD, VisualWords2007, spatial_histogram
from multicue.fusion import MultiCueKernel

WORDS = VisualWords2007()
CENTRES = range(2 * WORDS.cell, WORDS.side - 2 * WORDS.cell + 1, WORDS.cell)
KEYPOINTS = [cv2.KeyPoint(x, y, WORDS.cell / 1.5, 0) for y in CENTRES for x in CENTRES]
"""OpenCV's cells are 1.5 times a keypoint's size."""


def sift(grey: np.ndarray) -> np.ndarray:
    return cv2.SIFT_create().compute(grey, KEYPOINTS)[1]


def read(path: str) -> np.ndarray:
    return cv2.resize(cv2.imread(path, cv2.IMREAD_GRAYSCALE), (WORDS.side, WORDS.side), interpolation=cv2.INTER_AREA)


def describe(grey: np.ndarray, descriptors: np.ndarray, vocabulary: np.ndarray) -> np.ndarray:
    words = pairwise_distances_argmin(descriptors.astype(np.float32), vocabulary).reshape(len(CENTRES), -1)
    pixels = cv2.resize(grey, (32, 32), interpolation=cv2.INTER_AREA).ravel().astype(np.float32)
    return np.concatenate([pixels / pixels.sum(), spatial_histogram(words, WORDS.size, WORDS.grid)])


def train(rows: list[dict[str, str]]) -> None:
    cv2.setNumThreads(1)
    random = np.random.default_rng(0)
    with ThreadPoolExecutor(2) as threads, threadpool_limits(1):
        greys = list(threads.map(read, (row["image"] for row in rows)))
        descriptors = list(threads.map(lambda grey: sift(grey).astype(np.uint8), greys))
        drawn = [random.choice(d, DESCRIPTORS_PER_WORD * WORDS.size // len(rows) + 1) for d in descriptors]
        means = KMeans(WORDS.size, init="random", n_init=1, max_iter=15).fit(np.concatenate(drawn, dtype=np.float32))
        matrix = np.array(list(threads.map(describe, greys, descriptors, [means.cluster_centers_] * len(rows))))
        machine = MultiCueKernel({"pixels": slice(1024), "sift": slice(1024, None)}, "chi2", n_jobs=2)
        known: dict[int, np.ndarray] = {}

        def distances(x: np.ndarray, y: np.ndarray, jobs: int) -> np.ndarray:
            """Each cue's once, as a careful script would."""
            if x.shape[1] not in known:
                halves = threads.map(lambda half: -additive_chi2_kernel(half, y), np.array_split(x, jobs))
                known[x.shape[1]] = np.concatenate(list(halves))
            return known[x.shape[1]]

        with patch("multicue.kernels.chi2_distances", distances):
            machine.fit(matrix, [row["label"] for row in rows], [row["group"] for row in rows])


if __name__ == "__main__":
    train(read_rows(Path(sys.argv[1])))
