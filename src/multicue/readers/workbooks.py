"""Tables saved as xlsx, xls or ods."""

from __future__ import annotations

import io
import zipfile
from pathlib import Path
from typing import TYPE_CHECKING

from multicue.errors import TableError
from multicue.readers.table_files import Lines, check_size

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_OPEN_DOCUMENT = b"opendocument"


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLE))


def sheets(data: bytes, path: Path) -> list[Lines]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if data.startswith(_ZIP):
            check_size(sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()), path)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        merges = _OPEN_DOCUMENT not in data[:100]  # Calamine cannot tell that format's merged cells.
        grids = [_grid(book.get_sheet_by_name(n, load_merged_cells=merges), merges) for n in book.sheet_names]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise TableError(f"{path} is not a workbook that can be read: {error}.") from None
    return [enumerate(grid, 1) for grid in grids or [[]]]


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
