"""The labels that a person has decided on, kept in a table that `train` reads."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from multicue.errors import UsageError
from multicue.files import PathName, replacing, writing
from multicue.readers.tables import column_key, read_table
from multicue.records import ONLY_AXIS, Answer, Record
from multicue.results.destination import sole_writer
from multicue.results.sheets import write_sheet

COLUMNS = ("image", "source", "caption", "group")
NOT_AXES = ("", *COLUMNS, "fold", "contains")
"""Names that mean something else in a table of labels."""

PATIENCE = 30
"""Seconds to wait for another writer of the table."""

Rows = dict[str, dict[str, str]]


def decisions_path(results_or_folder: PathName) -> Path:
    """`results.decisions.csv` beside `results.csv`, or `multicue-decisions.csv` inside a folder."""
    path = Path(results_or_folder)
    return path / "multicue-decisions.csv" if path.is_dir() else path.with_suffix(".decisions.csv")


def article_of(record: Record) -> str | None:
    """What keeps the figures of one paper in one fold. A DICOM file tells its patient by itself."""
    return record.article or record.doi or (record.source if record.figure else None)


class Decisions:
    """A table of decisions by record id. Each change is on disk, whole, before its method returns.

    Axes are named in lower case, as columns are read. Threads and processes may share a table. It is
    readable by its owner alone if `private`, and also once it holds a DICOM file.
    """

    def __init__(self, path: PathName, *, private: bool = False) -> None:
        self.path = Path(path)
        self._private = private
        self._rows: Rows = {}
        self._stamp: tuple[int, int, int] | None = None
        self._refresh()

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[str]:
        return iter(self._rows)

    def __contains__(self, id: object) -> bool:
        return id in self._rows

    @property
    def axes(self) -> list[str]:
        """The axes on which anything is decided."""
        return [name for name in _names(self._rows) if name not in NOT_AXES]

    def get(self, id: str) -> dict[str, str]:
        """The decided label on each axis; empty if there is none."""
        return {name: text for name, text in self._rows.get(id, {}).items() if name not in NOT_AXES}

    def set_many(self, decided: Iterable[tuple[Record, Mapping[str, str]]]) -> None:
        """Give each record these labels by axis (`label` if there is one), in place of all that it had."""
        with self._changing() as rows:
            for record, labels in decided:
                if reserved := [axis for axis in labels if column_key(axis) in NOT_AXES]:
                    raise UsageError(f"An axis cannot be named {reserved[0]!r}. Choose another name.")
                self._private |= record.is_dicom
                about = (record.id, record.source, record.caption or "", article_of(record) or "")
                rows[record.id] = dict(zip(COLUMNS, about, strict=True)) | {
                    column_key(axis): label.strip() for axis, label in labels.items() if label.strip()
                }
                if rows[record.id].keys() == set(COLUMNS):
                    del rows[record.id]

    def apply(self, records: Iterable[Record]) -> Iterator[Record]:
        """Each record, or a copy of it that answers as decided, with confidence 1."""
        for record in records:
            labels = self.get(record.id)
            yield _decided(record, labels) if labels and record.status == "ok" else record

    @contextmanager
    def _changing(self) -> Iterator[Rows]:
        path = self.path.resolve()
        with sole_writer(path, PATIENCE), writing(self.path):
            self._refresh()
            rows = dict(self._rows)
            yield rows
            with replacing(path, private=self._private) as draft:
                write_sheet(rows.values(), _names(rows) or [*COLUMNS, ONLY_AXIS], draft)
            self._rows, self._stamp = rows, _stamp(path)

    def _refresh(self) -> None:
        """Take up what another process, or a person with a spreadsheet, has written."""
        if (stamp := _stamp(self.path)) == self._stamp:
            return
        rows: Rows = {}
        if stamp is not None:
            self._private |= not self.path.stat().st_mode & 0o077
            for row in read_table(self.path, ["image"]):
                kept = {name: cell for name, cell in row.items() if cell.strip()}
                rows[kept.get("image", "")] = dict.fromkeys(COLUMNS, "") | kept
        self._rows, self._stamp = rows, stamp


def _names(rows: Rows) -> list[str]:
    return list(dict.fromkeys(name for row in rows.values() for name in row))


def _stamp(path: Path) -> tuple[int, int, int] | None:
    if not path.exists():
        return None
    stat = path.stat()
    return stat.st_ino, stat.st_size, stat.st_mtime_ns


def _decided(record: Record, labels: dict[str, str]) -> Record:
    if list(labels) == [ONLY_AXIS] and not record.axes:
        label = labels[ONLY_AXIS]
        suspect = record.suspect and column_key(record.header or "") != column_key(label)
        return replace(record, guess=label, label=label, confidence=1.0, suspect=suspect)
    axes = record.answers
    spelled = {column_key(axis): axis for axis in axes}
    axes |= {spelled.get(axis, axis): Answer(label, label, 1.0) for axis, label in labels.items()}
    whole = Answer.joined(axes.values())
    return replace(record, guess=whole.guess, label=whole.label, confidence=whole.confidence, axes=axes)
