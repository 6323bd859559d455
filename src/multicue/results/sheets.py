"""CSV files that a spreadsheet opens as they are meant, and that read back unchanged."""

import csv
import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from multicue.readers.cells import escape, protect


def write_sheet(rows: Iterable[Mapping[str, object]], columns: Sequence[str], path: Path) -> None:
    """Write the named values of each row. Without the byte order mark, Excel would not assume UTF-8."""
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        bare, quoted = csv.writer(file), csv.writer(file, quoting=csv.QUOTE_ALL)
        bare.writerow(map(_cell, columns))
        for row in rows:
            cells = [_cell(row.get(column)) for column in columns]
            # Readers drop a leading space unless it is quoted.
            (quoted if any(cell[:1] == " " for cell in cells) else bare).writerow(cells)


def _cell(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, str):
        return protect(value)
    return escape(json.dumps(value, ensure_ascii=False, allow_nan=False))
