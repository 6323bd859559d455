"""The ablations of the two papers, on the given folds.

python benchmarks/ablations.py [PART...]

Each cue is fitted once on all the images, without their labels, as Tommasi et al. fit their vocabulary.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import numpy as np
from measuring import data, main, print_row, read_rows
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from threadpoolctl import threadpool_limits

import multicue
from multicue.cues import CUES, Cue
from multicue.cues.visual_words import VisualWords2007
from multicue.fusion import MultiCueKernel

Rows = Sequence[dict[str, str]]


def features(cue: Cue, rows: Rows) -> np.ndarray:
    with ThreadPoolExecutor(2) as threads:
        extracts = list(threads.map(lambda row: cue.extract(next(multicue.read(row["image"]))), rows))
        fitted = cue.fit(extracts[:: len(extracts) // cue.fit_rows + 1], 0)
        return np.array(list(threads.map(fitted.describe, extracts)))


def are_right(matrix: np.ndarray, labels: Sequence[str], rows: Rows, **settings: object) -> np.ndarray:
    folds = PredefinedSplit([int(row["fold"]) for row in rows])
    groups = {"groups": [row["group"] for row in rows]}
    return cross_val_predict(MultiCueKernel(n_jobs=2, **settings), matrix, labels, cv=folds, params=groups) == labels


def image_features() -> None:
    """Rafkind's four image cues on figures: alone, intensity with each other one, and all."""
    rows = read_rows(data("figures", "labels.csv"))
    names = ["intensity", "edge-directions", "edge-axes", "edge-regions"]
    described = {name: features(CUES[name](), rows) for name in names}
    for chosen in (*combinations(names, 1), *((names[0], other) for other in names[1:]), names):
        matrix = np.hstack([described[name] for name in chosen])
        print_row(" + ".join(chosen), are_right(matrix, [row["label"] for row in rows], rows).mean())


def visual_words() -> None:
    """On radiographs: the descriptor's scale, the vocabulary's size, and subimages."""
    rows = read_rows(data("xray", "labels.csv"))
    for changes in ({}, {"cell": 3}, {"cell": 6}, {"cell": 9}, {"size": 125}, {"size": 1000}, {"grid": 1}):
        cue = VisualWords2007(**changes)
        right = are_right(features(cue, rows), [row["label"] for row in rows], rows, kernels="chi2")
        print_row(f"{4 * cue.cell} px", cue.size, f"{cue.grid}×{cue.grid}", right.mean())


def whole_labels() -> None:
    """One classifier for whole labels against one for each axis: the share of radiology right on all three."""
    rows = [row for row in read_rows(data("radiology", "labels.csv")) if row["modality"]]
    axes, matrix = ("modality", "plane", "organ"), features(VisualWords2007(), rows)
    whole = ["|".join(row[axis] for axis in axes) for row in rows]
    print_row("whole labels", are_right(matrix, whole, rows, kernels="chi2").mean())
    each = [are_right(matrix, [row[axis] for row in rows], rows, kernels="chi2") for axis in axes]
    print_row("one classifier for each axis", np.all(each, axis=0).mean())


if __name__ == "__main__":
    with threadpool_limits(1):
        main(__doc__, [image_features, visual_words, whole_labels])
