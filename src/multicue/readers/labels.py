"""Labelled images: from a table, a folder for each class, Label Studio, or lists in memory."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path

from multicue.errors import TableError, UsageError
from multicue.files import PathName
from multicue.readers.discovery import Input, item_source, row_source
from multicue.readers.folders import folder_sources, is_foreign
from multicue.readers.label_studio import is_json, read_tasks
from multicue.readers.limits import PER_SERIES
from multicue.readers.rows import Labels, Origin, Row, checked
from multicue.readers.tables import MissingColumnError, TableRow, column_key, read_table
from multicue.records import UNKNOWN

OPTIONAL_COLUMNS = ("caption", "group", "fold", "contains", "source")


def read_labels(
    path: PathName,
    columns: Sequence[str] = ("label",),
    *,
    nested: bool = False,
    modalities: Collection[str] | None = None,
    per_series: int | None = PER_SERIES,
    keep_bare: bool = False,
) -> Labels:
    """Read a folder, a table or a Label Studio export, with one axis for each of `columns`.

    In a folder the class is the first level of subfolders or, if `nested`, all of them (`a/b/c`).
    Rows without any label are skipped, unless `keep_bare`.
    Raises TableError, naming the rows, for whatever would spoil training.
    """
    path = Path(path)
    axes = (columns,) if isinstance(columns, str) else tuple(columns)
    if path.is_dir():
        origin, rows = Origin(str(path), None), _folder_rows(path, axes, nested)
    elif is_json(path):
        origin, rows = Origin(str(path), "task"), [_row(row, axes, path) for row in read_tasks(path, axes)]
    else:
        origin, rows = Origin(str(path), "line"), [_row(row, axes, path) for row in _table(path, axes)]
    return checked(rows, axes, origin, modalities, per_series, keep_bare)


def label_rows(inputs: Iterable[Input], labels: Iterable[object], groups: Iterable[object] | None = None) -> Labels:
    """The same for lists in memory. A label is text, a mapping from axis to text, or None."""
    items = list(inputs)
    answers = [label if isinstance(label, Mapping) else {"label": label} for label in labels]
    members = [None] * len(items) if groups is None else list(groups)
    for name, values in (("labels", answers), ("groups", members)):
        if len(values) != len(items):
            raise UsageError(f"There are {len(items)} inputs but {len(values)} {name}. Give one for each.")
    rows = [
        Row(item_source(item, number), _filled(answer), _text(group), line=number)
        for number, (item, answer, group) in enumerate(zip(items, answers, members, strict=True), 1)
    ]
    axes = tuple(dict.fromkeys(axis for answer in answers for axis in answer))
    return checked(rows, axes, Origin("The list of inputs", "item"), None, PER_SERIES)


def _table(path: Path, axes: tuple[str, ...]) -> list[TableRow]:
    try:
        return read_table(path, ["image", *axes], OPTIONAL_COLUMNS)
    except MissingColumnError as error:
        if "image" not in error.missing:
            raise TableError(f"{error} Name one with --label.") from None
        if not {"id", "source", "status"} <= set(error.found):
            raise TableError(f"{error} Name the column of file paths 'image'.") from None
        return _results(path, axes, error.found)


def _results(path: Path, axes: tuple[str, ...], found: Sequence[str]) -> list[TableRow]:
    """multicue's own CSV output. There an axis's column is `plane_label`, and `unknown` is no label."""
    columns = {key: f"{key}_label" if f"{key}_label" in found else key for key in map(column_key, axes)}
    rows = read_table(path, ["id", "source", *columns.values()], OPTIONAL_COLUMNS)
    for row in rows:
        row.update({key: "" if row[name] == UNKNOWN else row[name] for key, name in columns.items()})
        row["image"] = row["id"]
    return rows


def _row(cells: TableRow, axes: tuple[str, ...], table: Path) -> Row:
    kinds = tuple(kind.strip() for kind in cells.get("contains", "").split("+") if kind.strip())
    labels = _filled({axis: cells[column_key(axis)] for axis in axes})
    group, fold = _text(cells.get("group")), _fold(cells.get("fold", ""))
    return Row(row_source(cells, table), labels, group, fold, kinds or None, cells.line)


def _folder_rows(folder: Path, axes: tuple[str, ...], nested: bool) -> list[Row]:
    if len(axes) != 1:
        raise UsageError(f"{folder} is a folder, which gives one label for each image. Several need a table.")
    rows = []
    for number, source in enumerate((s for s in folder_sources(folder) if not is_foreign(s)), 1):
        parents = Path(source.id).relative_to(folder).parts[:-1]
        rows.append(Row(source, _filled({axes[0]: "/".join(parents if nested else parents[:1])}), line=number))
    return rows


def _text(value: object) -> str | None:
    """None for an empty cell, which in pandas is NaN."""
    return None if value is None or value != value else str(value).strip() or None


def _fold(cell: str) -> str | None:
    """Unlike a label, a fold that is a number is the same however it is written: pandas saves 1 as 1.0."""
    try:
        return f"{float(cell):.15g}"
    except ValueError:
        return _text(cell)


def _filled(labels: Mapping[str, object]) -> dict[str, str]:
    return {axis: str(label) for axis, label in labels.items() if _text(label)}
