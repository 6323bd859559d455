"""Tables as people save them: text in any usual encoding and separator, or a workbook."""

from __future__ import annotations

import csv
import io
import math
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING

from multicue.errors import TableError
from multicue.readers.cells import unprotect
from multicue.readers.limits import MAX_TABLE_BYTES, MAX_TITLE_ROWS

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

SEPARATORS = ",;\t|"
ENCODINGS = {"utf_8": 0, "utf_16": 0, "utf_32": 0, "cp1252": 1, "utf_16_le": 2, "utf_16_be": 2}
"""What spreadsheets and editors write, by rank. Judged by its look alone, UTF-8 can lose to Windows-1252."""

_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_OPEN_DOCUMENT = b"opendocument"
_BINARY = b"\0\0"
_SHOWN_COLUMNS = 12

Lines = Iterator[tuple[int, list[str]]]
"""The cells of each row, with the number of the line on which it starts."""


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
    is_workbook = data.startswith((_ZIP, _OLE))
    readings = _sheets(data, path) if is_workbook else _dialects(data, path)
    headers = [(*_likeliest_header(lines, keys), lines) for lines in readings]
    _, header, lines = max(headers, key=lambda found: found[0])
    columns = [column_key(name) for name in header]
    if missing := [name for name in required if column_key(name) not in columns]:
        if not is_workbook and _BINARY in data:  # What was found could be a DICOM header's text.
            raise TableError(f"{path} is not a table. Give a CSV, TSV or xlsx file.")
        found = ", ".join([name.strip()[:40] for name in header if name.strip()][:_SHOWN_COLUMNS])
        names = " or ".join(map(repr, missing))
        raise MissingColumnError(f"{path} has no column {names}. Found: {found or 'nothing'}.", missing, columns)
    if repeated := [name for name in (*required, *optional) if columns.count(column_key(name)) > 1]:
        raise TableError(f"{path} has more than one column {repeated[0]!r}. Rename or remove the others.")
    # Tables that were joined end to end repeat their header.
    return list(_rows((line for line in lines if line[1] != header), columns, path))


def read_bytes(path: Path, count: int = -1) -> bytes:
    """A table's file, or its first `count` bytes, if it is there and within the limit."""
    try:
        _check_size(path.stat().st_size, path)
        with path.open("rb") as file:
            return file.read(count)
    except OSError as error:
        raise TableError(f"{path} cannot be opened: {error.strerror}.") from None


def _check_size(size: int, path: Path) -> None:
    if size > MAX_TABLE_BYTES:
        raise TableError(f"{path} holds {size:,} bytes; a table's limit is {MAX_TABLE_BYTES:,}. Split it.")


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


def read_text(path: Path) -> str:
    """A text file that a person saved, under the limit and in the encodings of a table."""
    data = read_bytes(path)
    return data.decode(_encoding(data, path))


def _encoding(data: bytes, path: Path) -> str:
    from charset_normalizer import from_bytes

    matches = from_bytes(data, cp_isolation=list(ENCODINGS), threshold=math.inf, preemptive_behaviour=False)
    if not matches:
        raise TableError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252. Save it as CSV UTF-8.")
    match = min(matches, key=lambda m: ("\0" in str(m)[:4], ENCODINGS[m.encoding], m.chaos))
    return "utf_8_sig" if match.encoding == "utf_8" else match.encoding


def _dialects(data: bytes, path: Path) -> list[Lines]:
    encoding = _encoding(data, path)
    csv.field_size_limit(MAX_TABLE_BYTES)
    return [
        _delimited(io.TextIOWrapper(io.BytesIO(data), encoding, newline=""), separator, path)
        for separator in SEPARATORS
    ]


def _delimited(text: Iterable[str], separator: str, path: Path) -> Lines:
    reader = csv.reader(text, delimiter=separator, skipinitialspace=True, strict=True)

    def next_row() -> tuple[int, list[str]]:
        line = reader.line_num + 1
        try:
            return line, next(reader)
        except csv.Error as error:
            raise TableError(
                f"{path}, line {line}: {error}. Close each quote, and double the quotes inside a quoted cell."
            ) from None

    return iter(next_row, None)  # Unlike a generator, this can go on after an error.


def _sheets(data: bytes, path: Path) -> list[Lines]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if data.startswith(_ZIP):
            _check_size(sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()), path)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        merges = _OPEN_DOCUMENT not in data[:100]  # Calamine cannot tell that format's merged cells.
        sheets = [_grid(book.get_sheet_by_name(n, load_merged_cells=merges), merges) for n in book.sheet_names]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise TableError(f"{path} is not a workbook that can be read: {error}.") from None
    return [enumerate(sheet, 1) for sheet in sheets or [[]]]


def _grid(sheet: CalamineSheet, merges: bool) -> list[list[str]]:
    """A sheet's cells as text. A label or group that is merged down several rows holds for each."""
    grid = [[_text(cell) for cell in row] for row in sheet.to_python(skip_empty_area=False)]
    for (top, left), (bottom, _) in sheet.merged_cell_ranges if merges else []:
        for row in grid[top + 1 : bottom + 1]:
            row[left : left + 1] = grid[top][left : left + 1]
    return grid


def _text(cell: object) -> str:
    """A workbook's cell as the spreadsheet shows it by default."""
    if isinstance(cell, bool):
        return str(cell).upper()
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)
