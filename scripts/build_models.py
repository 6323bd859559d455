"""Rebuild a built-in model from the data that its card in docs/models.md names.

python scripts/build_models.py figures|radiology LABELS.csv

Each rebuild adds megabytes to the repository: commit one only when features or quality change.
"""

import argparse

from multicue import Labeler
from multicue.labeler.labeler import BUILT_IN

COLUMNS = {"figures": "label", "radiology": "modality,plane,organ"}
MOST_BYTES = 15_000_000

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=COLUMNS)
    parser.add_argument("labels")
    arguments = parser.parse_args()
    labeler = Labeler(label=COLUMNS[arguments.name]).fit(arguments.labels)
    if labeler.failures_:
        raise SystemExit(f"{len(labeler.failures_)} images could not be read.")
    labeler.save(path := BUILT_IN[arguments.name])
    print(f"{labeler.name_}: {path.stat().st_size:,} bytes")
    if path.stat().st_size > MOST_BYTES:
        raise SystemExit(f"That is more than the {MOST_BYTES:,} bytes that a built-in model may have.")
