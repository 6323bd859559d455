"""Labelled images: from a table, a folder for each class, Label Studio, or lists in memory."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from multicue.errors import UsageError
from multicue.readers.discovery import Input, PathName, item_source, row_source, with_unique_ids
from multicue.readers.folders import folder_sources
from multicue.readers.source import Source
from multicue.readers.spellings import common_spellings
from multicue.readers.tables import TableRow, column_key, read_table

log = logging.getLogger(__name__)

SHOWN = 5
"""Faults of one kind that a message spells out."""


@dataclass(frozen=True, slots=True)
class Row:
    """One labelled image. `labels` has no entry for an axis on which it is not labelled."""

    source: Source
    labels: dict[str, str]
    group: str | None = None
    fold: str | None = None
    contains: tuple[str, ...] | None = None
    line: int = 0
    """Its line in a table; elsewhere its position, from 1."""


@dataclass(frozen=True, slots=True)
class Labels:
    """The rows to learn from, and the sources that were left out, each with its reason."""

    axes: tuple[str, ...]
    rows: list[Row]
    skipped: list[Source] = field(default_factory=list)


def read_labels(path: PathName, columns: Sequence[str] = ("label",), *, nested: bool = False) -> Labels:
    """Read and check LABELS. Raises TableError, naming the rows, for what would spoil training."""
    path, axes = Path(path), tuple(columns)
    if path.is_dir():
        rows = _folder_rows(path, axes, nested)
    else:
        rows = [_table_row(cells, axes, path) for cells in read_table(path, ["image", *axes])]
    return _checked(rows, axes, str(path))


def label_rows(
    inputs: Iterable[Input], labels: Iterable[object], groups: Iterable[object] | None = None
) -> Labels:
    """Labels for lists in memory. A label is text, or a mapping from axis to text; None is no label."""
    items, answers = list(inputs), [x if isinstance(x, Mapping) else {"label": x} for x in labels]
    members = [None] * len(items) if groups is None else list(groups)
    for name, values in (("labels", answers), ("groups", members)):
        if len(values) != len(items):
            raise UsageError(f"There are {len(items)} inputs but {len(values)} {name}. Give one for each.")
    rows = [
        Row(item_source(item, line), _filled(answer), _text(group) or None, line=line)
        for line, (item, answer, group) in enumerate(zip(items, answers, members, strict=True), 1)
    ]
    return _checked(rows, tuple(dict.fromkeys(axis for answer in answers for axis in answer)), "The list")


def _text(value: object) -> str:
    return "" if value is None or value != value else str(value).strip()  # NaN is pandas' empty cell.


def _filled(labels: Mapping[str, object]) -> dict[str, str]:
    return {axis: str(label) for axis, label in labels.items() if _text(label)}


def _table_row(cells: TableRow, axes: tuple[str, ...], table: Path) -> Row:
    kinds = tuple(kind.strip() for kind in cells.get("contains", "").split("+") if kind.strip())
    return Row(
        row_source(cells, table),
        _filled({axis: cells[column_key(axis)] for axis in axes}),
        _text(cells.get("group")) or None,
        _text(cells.get("fold")) or None,
        kinds or None,
        cells.line,
    )


def _folder_rows(folder: Path, axes: tuple[str, ...], nested: bool) -> list[Row]:
    rows = []
    for line, source in enumerate(folder_sources(folder), 1):
        parents = Path(source.id).relative_to(folder).parts[:-1]
        rows.append(Row(source, _filled({axes[0]: "/".join(parents if nested else parents[:1])}), line=line))
    return [row for row in rows if row.source.status != "skipped"]


def _checked(rows: list[Row], axes: tuple[str, ...], where: str) -> Labels:
    rows = [row for row in rows if row.labels]
    names = {axis: common_spellings(row.labels[axis] for row in rows if axis in row.labels) for axis in axes}
    sources = with_unique_ids([row.source for row in rows])
    return Labels(
        axes,
        [
            replace(row, source=source, labels={a: names[a][t] for a, t in row.labels.items()})
            for row, source in zip(rows, sources, strict=True)
        ],
    )
