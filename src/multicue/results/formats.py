"""Files of records, in the format that their suffix names."""

from collections.abc import Iterable, Iterator
from importlib import import_module
from pathlib import Path
from typing import Protocol, cast

from multicue.errors import TableError, UsageError
from multicue.files import PathName, replacing, writing
from multicue.records import Record
from multicue.results.destination import check_destination
from multicue.results.values import Values, plain

FORMATS = {".csv": "spreadsheet", ".jsonl": "json_lines", ".parquet": "parquet"}
"""The module for each suffix, imported only when used: pyarrow is slow to load."""


class Format(Protocol):
    def write(self, rows: Iterable[Values], path: Path) -> None: ...
    def read(self, path: Path) -> Iterator[Record]: ...


def check_output(out: PathName, inputs: Iterable[PathName] = ()) -> None:
    """Raise UsageError now for an output that would fail, or overwrite an input, after the work is done."""
    check_destination(Path(out), inputs)
    _format(Path(out))


def write_records(records: Iterable[Record], out: PathName, *, private: bool = False) -> None:
    """Write all of `records` or nothing. A `private` file is readable by its owner alone."""
    with writing(Path(out)):
        write_rows(map(plain, records), Path(out), private=private)


def write_rows(rows: Iterable[Values], out: Path, *, private: bool) -> None:
    format = _format(out)
    with replacing(out.resolve(), private=private) as draft:
        format.write(rows, draft)


def read_records(path: PathName) -> Iterator[Record]:
    """The records of a results file. Raises TableError, with the line, for one that is damaged."""
    try:
        yield from _format(Path(path)).read(Path(path))
    except OSError as error:
        raise TableError(f"{path} cannot be opened: {error.strerror or error}.") from None


def _format(path: Path) -> Format:
    if (name := FORMATS.get(path.suffix.lower())) is None:
        raise UsageError(f"{path} is not named like a results file. End its name in {', '.join(FORMATS)}.")
    return cast(Format, import_module(f"{__package__}.{name}"))
