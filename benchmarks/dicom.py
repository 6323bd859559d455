"""Radiographs written as DICOM: are they labelled like their PNGs, and does the audit find swapped headers?

python benchmarks/dicom.py [PART...]
"""

import sys
import tempfile
from itertools import cycle, product
from pathlib import Path

import numpy as np
from measuring import data, main, print_row, read_rows
from PIL import Image

import multicue
from multicue.audit import audit

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from dicom_files import FORMS, LOSSLESS_SYNTAXES, write_radiograph

SWAPPED = 0.05


def same_guess() -> None:
    rows = read_rows(data("xray", "labels.csv"))[:200]
    variants = cycle(product((True, False), LOSSLESS_SYNTAXES.values(), FORMS))
    with tempfile.TemporaryDirectory() as folder:
        for n, (row, (window, syntax, form)) in enumerate(zip(rows, variants, strict=False)):
            image = Image.open(row["image"]).convert("L")
            image.save(Path(folder, f"{n}.png"))
            write_radiograph(Path(folder, f"{n}.dcm"), np.asarray(image), form, window=window, syntax=syntax)
        model = multicue.load("radiology")
        plain, dicom = (model.label(sorted(Path(folder).glob(pattern))) for pattern in ("*.png", "*.dcm"))
    print_row(
        "same guess", sum(a.status == "ok" and a.guess == b.guess for a, b in zip(plain, dicom, strict=True)), len(rows)
    )


def swapped_headers() -> None:
    rows, random = read_rows(data("xray", "labels.csv")), np.random.default_rng(1)
    parts = sorted({row["label"] for row in rows})
    swapped = set(random.choice(len(rows), round(SWAPPED * len(rows)), replace=False).tolist())
    with tempfile.TemporaryDirectory() as folder:
        for n, row in enumerate(rows):
            part = random.choice([p for p in parts if p != row["label"]]) if n in swapped else row["label"]
            greys = np.asarray(Image.open(row["image"]).convert("L"))
            write_radiograph(Path(folder, f"{n}.dcm"), greys, PatientID=row["group"], BodyPartExamined=part.upper())
        suspects = {int(Path(record.id).stem) for record in audit(folder) if record.suspect}
    print_row("swapped ones that are suspect", len(swapped & suspects) / len(swapped), len(swapped))
    print_row("suspects that are swapped", len(swapped & suspects) / len(suspects), len(suspects))


if __name__ == "__main__":
    main(__doc__, [same_guess, swapped_headers])
