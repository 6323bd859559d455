"""Time and memory at the size of an archive.

python benchmarks/scale.py [PART...]

Altered copies of images and features serve for timing only. Keep the machine otherwise idle.
"""

import sys
import tempfile
import time
import warnings
from collections import Counter
from pathlib import Path

import numpy as np
from measuring import MULTICUE, cold_cache, data, main, print_row, read_rows, watch, write_rows
from PIL import Image
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from threadpoolctl import threadpool_limits

from multicue import Labeler
from multicue.evaluation.metrics import calibration_bins, calibration_error
from multicue.execution import Workers
from multicue.fusion import MultiCueKernel
from multicue.fusion.comparison import EXACT_ROWS, LANDMARKS
from multicue.labeler.features import Features
from multicue.labeler.training import Trainer

KERNELS = {"encoder": "rbf", "sift": "chi2"}


def altered_copies(folder: Path, sizes: list[int]) -> list[dict[str, object]]:
    """Classes of those sizes. Each has a share of the radiographs, taken in order of body part, cropped at random."""
    originals = sorted(read_rows(data("xray", "labels.csv")), key=lambda row: row["label"])
    random, rows = np.random.default_rng(0), []
    for n, label in enumerate(np.repeat(np.arange(len(sizes)), sizes)):
        image = Image.open(originals[n * len(originals) // sum(sizes)]["image"])
        margins = random.uniform(0, 0.12, 4) * [*image.size, *image.size]
        image.crop((*margins[:2], *(image.size - margins[2:]))).save(folder / f"{n}.jpg")
        rows.append({"image": folder / f"{n}.jpg", "label": label})
    return rows


def imageclef() -> None:
    """Training on 11,000 images in 116 classes."""
    sizes = Counter(data("irma", "train-2007.txt").read_text(encoding="ascii").split()[1::2])
    with cold_cache() as folder:
        table = write_rows(folder / "labels.csv", altered_copies(folder, list(sizes.values())))
        cost = watch(sys.executable, "-c", f"{_IMPORT}; scale.train({str(table)!r}, {str(folder / 'times')!r})")
        print_row(f"{sizes.total():,} images, {len(sizes)} classes", (folder / "times").read_text(), cost)


def train(table: str, times: str) -> None:
    """What `multicue train` does, with a watch on each half."""
    labeler, start = Labeler(), time.perf_counter()
    with Workers() as workers:
        features = labeler.describe(labeler.read_labels(table), workers)
    middle = time.perf_counter()
    Trainer(features, ["label"], labeler.taxonomy, 0, workers.jobs).model(labeler.recipe)
    Path(times).write_text(f"features {middle - start:.0f} s, fitting {time.perf_counter() - middle:.0f} s")


def radiology() -> tuple[Features, np.ndarray, dict[str, slice]]:
    """Its features, also as one matrix with each cue's columns."""
    labeler = Labeler(label="modality,plane,organ")
    with Workers() as workers:
        features = labeler.describe(labeler.read_labels(data("radiology", "labels.csv")), workers)
    width = features.matrices["encoder"].shape[1]
    columns = {"encoder": slice(width), "sift": slice(width, None)}
    return features, np.hstack([features.matrices[cue] for cue in columns]), columns


def low_rank() -> None:
    """Accuracy and calibration error, with the share of landmarks that a set gets just past the switch."""
    features, matrix, columns = radiology()
    for axis in ("modality", "plane", "organ"):
        kept = [n for n, row in enumerate(features.rows) if axis in row.labels]
        labels, groups, folds = np.array(
            [(r.labels[axis], r.group, r.fold) for r in features.rows if axis in r.labels]
        ).T
        for name, rank in (("exact", None), ("low-rank", round(0.8 * len(kept) * LANDMARKS / EXACT_ROWS))):
            machine, split = MultiCueKernel(columns, KERNELS, rank=rank, n_jobs=2), PredefinedSplit(folds.astype(int))
            with threadpool_limits(1), warnings.catch_warnings(action="ignore"):  # A rare plane is not in every fold.
                chances = cross_val_predict(
                    machine, matrix[kept], labels, cv=split, params={"groups": groups}, method="predict_proba"
                )
            right = np.unique(labels)[chances.argmax(axis=1)] == labels
            print_row(axis, name, right.mean(), calibration_error(calibration_bins(chances.max(axis=1), right)))


def many_rows() -> None:
    """Fitting on 25,000 and 100,000 rows of features."""
    for count in (25_000, 100_000):
        print_row(f"{count:,} rows", watch(sys.executable, "-c", f"{_IMPORT}; scale.fit_copies({count})"))


def fit_copies(count: int) -> None:
    features = radiology()[0]
    random = np.random.default_rng(0)
    drawn = random.integers(len(features.rows), size=count)
    matrices = {cue: rows[drawn] for cue, rows in features.matrices.items()}
    for matrix in matrices.values():
        for row in matrix:
            row *= random.uniform(0.5, 1.5, len(row))
    present = dict.fromkeys(matrices, np.ones(count, bool))
    labeler, start = Labeler(), time.perf_counter()
    copies = Features(features.cues, [features.rows[n] for n in drawn], matrices, present, [])
    Trainer(copies, ["organ"], labeler.taxonomy, 0, 2).model(labeler.recipe)
    print(f"Fitting {count:,} rows took {time.perf_counter() - start:.0f} s", file=sys.stderr)


def streaming() -> None:
    """Labelling 2,000 and 20,000 rows. They repeat the radiographs, so memory counts here, and not time."""
    rows = read_rows(data("xray", "labels.csv"))
    with tempfile.TemporaryDirectory() as folder:
        for count in (2_000, 20_000):
            table = write_rows(Path(folder, "images.csv"), [rows[n % len(rows)] for n in range(count)])
            cost = watch(*MULTICUE, "label", table, "--model", "radiology", "-o", Path(folder, "out.parquet"))
            print_row(f"{count:,} images", cost)


_IMPORT = f"import sys; sys.path.insert(0, {str(Path(__file__).parent)!r}); import scale"

if __name__ == "__main__":
    main(__doc__, [imageclef, low_rank, many_rows, streaming])
