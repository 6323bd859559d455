"""Accuracy figures that take more than one `multicue evaluate`. All use the given folds.

python benchmarks/accuracy.py [PART...]
"""

import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path

import numpy as np
from measuring import cold_cache, data, main, print_row, read_rows, write_rows
from safetensors.numpy import load_file

import multicue
from multicue.cues.dinov2.graph import build_graph
from multicue.cues.dinov2.weights import graph_file, weights_file
from multicue.labeler.answering import UNFAMILIAR
from multicue.readers import Labels, read_labels

IRMA_NAMES = {
    "modality": {"x-ray": "1100", "mammography": "1100", "fluoroscopy": "1200", "angiography": "1300", "ct": "1400"}
    | {"ultrasound": "2000", "mri": "3100", "nuclear": "4000"},
    "plane": {"coronal": "100", "frontal": "120", "sagittal": "200", "lateral": "210", "longitudinal": "200"}
    | {"axial": "300", "transverse": "320", "mammo cc": "310", "mammo mlo": "410", "oblique": "410"},
    "organ": {"skull and contents": "230-100", "face, sinuses, and neck": "210-000", "spine and contents": "300-100"}
    | {"lung, mediastinum, pleura": "520-300", "heart and great vessels": "550-210", "breast": "600-620"}
    | {"gastrointestinal": "700-400", "genitourinary": "700-500", "musculoskeletal": "120-700"}
    | {"vascular and lymphatic": "000-200"},
}


def split(table: Labels, fold: str) -> tuple[Labels, Labels]:
    """The rows outside a fold, and those in it."""
    rest, held = ([row for row in table.rows if (row.fold == fold) == inside] for inside in (False, True))
    return replace(table, rows=rest), replace(table, rows=held)


def captions() -> None:
    """Figures without their captions, under models trained with and without captions."""
    table = read_labels(data("figures", "labels.csv"))
    bare = replace(table, rows=[replace(row, source=replace(row.source, caption=None)) for row in table.rows])
    right = 0.0
    for fold in sorted({str(row.fold) for row in table.rows}):
        scores = multicue.evaluate(split(bare, fold)[1], multicue.Labeler().fit(split(table, fold)[0])).scores
        right += scores.accuracy * scores.count
    print_row("figures without captions, trained with them", right / len(table.rows))
    print_row("figures without captions, trained without", multicue.evaluate(bare).scores.accuracy)


def unfamiliar() -> None:
    """Graphs and gels under a model of radiographs."""
    model = multicue.Labeler().fit(data("xray", "labels.csv"))
    rows = read_rows(data("figures", "labels.csv"))
    records = model.label([row["image"] for row in rows if row["label"] in ("graph", "gel")])
    print_row("graphs and gels", len(records))
    print_row("labelled unknown", np.mean([record.label == "unknown" for record in records]))
    print_row("rejected as unfamiliar", np.mean([record.message == UNFAMILIAR for record in records]))


def long_tail() -> None:
    """The regime of IRMA: 800 images in about a hundred codes. Radiology's three axes are mapped to codes by name."""
    rows = [
        row | {"label": "-".join(codes[row[axis]] for axis, codes in IRMA_NAMES.items())}
        for row in read_rows(data("radiology", "labels.csv"))
        if all(row[axis] in codes for axis, codes in IRMA_NAMES.items())
    ]
    rows = [rows[n] for n in np.random.default_rng(0).permutation(len(rows))[:1000]]
    sizes = Counter(row["label"] for row in rows if row["fold"] != "0")
    with tempfile.TemporaryDirectory() as folder:
        table = write_rows(Path(folder, "labels.csv"), rows)
        summary = multicue.evaluate(table, taxonomy="irma", irma_codes=data("irma", "codes.txt")).summary()
    print_row(
        "images, classes and classes of one, outside fold 0", sizes.total(), len(sizes), Counter(sizes.values())[1]
    )
    for name in ("accuracy", "expected_calibration_error", "irma_error", "irma_error_without_wildcards", "unfamiliar"):
        print_row(name, summary[name])


@contextmanager
def float32_encoder() -> Iterator[None]:
    """It takes the int8 encoder's place, in a cache of its own."""
    graph = build_graph(load_file(weights_file()), quantised=False).SerializeToString()
    with cold_cache():
        graph_file().write_bytes(graph)
        yield


def float32() -> None:
    with float32_encoder():
        for name, label in (("xray", "label"), ("figures", "label"), ("radiology", "modality,plane,organ")):
            for axis, scores in multicue.evaluate(data(name, "labels.csv"), label=label).by_axis.items():
                print_row(f"{name}, {axis}, float32", scores.accuracy)


def seeds() -> None:
    """How far figures' accuracy moves with the seed alone, under each encoder."""
    for name, encoder in (("int8", nullcontext), ("float32", float32_encoder)):
        with encoder():
            for seed in (1, 2):
                print_row(name, seed, multicue.evaluate(data("figures", "labels.csv"), seed=seed).scores.accuracy)


if __name__ == "__main__":
    main(__doc__, [captions, unfamiliar, long_tail, float32, seeds])
