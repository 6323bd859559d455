"""Checking the labels against what training needs, before any long work."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np

from multicue.arrays import Indices
from multicue.errors import TableError
from multicue.readers import Labels, Row
from multicue.records import AXIS_SEPARATOR
from multicue.taxonomy import Taxonomy


def tidied(labels: Labels, taxonomy: Taxonomy) -> Labels:
    """The labels in the taxonomy's own spelling. Raises TableError for those that it does not allow."""
    spellings = {}
    for axis in labels.axes:
        given = [row.labels[axis] for row in labels.rows if axis in row.labels]
        spellings[axis] = dict(zip(given, taxonomy.tidy(given), strict=True))
        if len(labels.axes) > 1 and (odd := [label for label in given if AXIS_SEPARATOR in label]):
            raise TableError(f"The label {odd[0]!r} holds {AXIS_SEPARATOR!r}, which joins axes. Rename it.")
    rows = [replace(r, labels={axis: spellings[axis][x] for axis, x in r.labels.items()}) for r in labels.rows]
    return replace(labels, rows=rows)


def check_classes(rows: Sequence[Row], axes: Sequence[str]) -> None:
    for axis in axes:
        if len(classes := {row.labels[axis] for row in rows if axis in row.labels}) < 2:
            found = f"only one class, {classes.pop()!r}," if classes else "no labelled image"
            raise TableError(f"{axis!r} has {found} to train on. Add examples, so that there are at least two.")


def numbered(keys: Sequence[Hashable]) -> Indices:
    """Equal keys get the same number, from 0 in the order met."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.intp)


def group_numbers(rows: Sequence[Row]) -> Indices:
    """A row without a group is a group of its own."""
    return numbered([row.group or n for n, row in enumerate(rows)])
