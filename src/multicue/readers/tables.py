"""Tables as people save them: finding the header among titles and sheets, and the rows below it."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path

from multicue.errors import TableError
from multicue.readers.cells import unprotect
from multicue.readers.delimited import dialects
from multicue.readers.limits import MAX_TITLE_ROWS
from multicue.readers.table_files import Lines, read_bytes
from multicue.readers.workbooks import is_workbook, sheets

_BINARY = b"\0\0"
_SHOWN_COLUMNS = 12


class TableRow(dict[str, str]):
    """A row's cells by `column_key`, and the line on which it starts, from 1."""

    def __init__(self, cells: Iterable[tuple[str, str]], line: int) -> None:
        super().__init__(cells)
        self.line = line


class MissingColumnError(TableError):
    """No row of the table names all the required columns."""

    def __init__(self, message: str, missing: Sequence[str] = (), found: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.missing = missing
        self.found = found


def column_key(name: str) -> str:
    """The form in which column names are compared."""
    return " ".join(name.split()).casefold()


def read_table(path: Path, required: Sequence[str], optional: Sequence[str] = ()) -> list[TableRow]:
    """The rows below the first one that names all `required` columns. Cells stay text; empty rows go.

    A `required` or `optional` column that occurs twice is ambiguous, and refused.
    """
    keys = {column_key(name) for name in required}
    data = read_bytes(path)
    readings = sheets(data, path) if is_workbook(data) else dialects(data, path)
    headers = [(*_likeliest_header(lines, keys), lines) for lines in readings]
    _, header, lines = max(headers, key=lambda found: found[0])
    columns = [column_key(name) for name in header]
    if missing := [name for name in required if column_key(name) not in columns]:
        if not is_workbook(data) and _BINARY in data:  # What was found could be a DICOM header's text.
            raise TableError(f"{path} is not a table. Give a CSV, TSV or xlsx file.")
        found = ", ".join([name.strip()[:40] for name in header if name.strip()][:_SHOWN_COLUMNS])
        names = " or ".join(map(repr, missing))
        raise MissingColumnError(f"{path} has no column {names}. Found: {found or 'nothing'}.", missing, columns)
    if repeated := [name for name in (*required, *optional) if columns.count(column_key(name)) > 1]:
        raise TableError(f"{path} has more than one column {repeated[0]!r}. Rename or remove the others.")
    # Tables that were joined end to end repeat their header.
    return list(_rows((line for line in lines if line[1] != header), columns, path))


def _likeliest_header(lines: Lines, keys: set[str]) -> tuple[tuple[int, int], list[str]]:
    """Read up to the header. Returns how well it fits (required columns, then all columns) and its cells."""
    best: tuple[tuple[int, int], list[str]] = ((0, 0), [])
    for _ in range(MAX_TITLE_ROWS + 1):
        with suppress(TableError):  # Quotes need make no sense in a title, or under the wrong separator.
            _, cells = next(lines, (0, []))
            named = {column_key(cell) for cell in cells} - {""}
            if (fit := (len(keys & named), len(named))) > best[0]:
                best = fit, cells
            if named and keys <= named:
                break
    return best


def _rows(lines: Lines, columns: list[str], path: Path) -> Iterator[TableRow]:
    for line, cells in lines:
        if any(cell.strip() for cell in cells[len(columns) :]):
            raise TableError(
                f"{path}, line {line}: {len(cells)} cells under {len(columns)} columns. "
                "Put quotes around text that holds the separator."
            )
        if any(cell.strip() for cell in cells):
            named = zip_longest(columns, cells, fillvalue="")
            yield TableRow(((column, unprotect(cell)) for column, cell in named if column), line)
