"""Records as CSV."""

import json
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from multicue.errors import TableError
from multicue.readers.tables import read_table
from multicue.records import Record
from multicue.results.json_lines import encode
from multicue.results.sheets import write_sheet
from multicue.results.values import FIELDS, Values, record_from

REQUIRED = ("id", "source")
NESTED = ("probabilities", "cues", "axes", "box", "panels")
KIND_SEPARATOR = "+"
"""As in the `contains` column of a table of labels."""


def write(rows: Iterable[Values], path: Path) -> None:
    """The header depends on the axes of every row, so the rows wait on disk until all are seen."""
    of_axes: dict[str, None] = {}
    with tempfile.TemporaryFile("w+", encoding="utf-8", dir=path.parent) as waiting:
        for row in rows:
            answers = axis_cells(row["axes"])
            of_axes |= dict.fromkeys(answers)
            waiting.write(encode(_cells(row) | answers) + "\n")
        waiting.seek(0)
        after = FIELDS.index("label") + 1
        write_sheet(map(json.loads, waiting), [*FIELDS[:after], *of_axes, *FIELDS[after:]], path)


def read(path: Path) -> Iterator[Record]:
    for row in read_table(path, REQUIRED):
        where = f"{path}, line {row.line}"
        yield record_from(_values(row, where), where)


def axis_cells(axes: Values | None) -> Values:
    """`plane_guess`, `plane_label` and `plane_confidence`, and so on for each axis."""
    return {f"{axis}_{part}": value for axis, answer in (axes or {}).items() for part, value in answer.items()}


def _cells(row: Values) -> Values:
    cells = {name: value for name, value in row.items() if value is not None}
    if "contains" in cells:
        cells["contains"] = KIND_SEPARATOR.join(row["contains"])
    if "panels" in cells:
        # Many panels that repeat a long caption would overflow the 32,767 characters of Excel's cells.
        whole = ("caption", row["caption"])
        cells["panels"] = [dict(item for item in panel.items() if item != whole) for panel in row["panels"]]
    # An empty cell is null, so blank text is told from it by one more space.
    return cells | {name: f"{value} " for name, value in cells.items() if _is_blank(value)}


def _values(row: Mapping[str, str], where: str) -> Values:
    cells = {name: row[name] for name in FIELDS if row.get(name)}
    values: Values = {name: cell[:-1] if _is_blank(cell) else cell for name, cell in cells.items()}
    values.setdefault("source", "")
    if "confidence" in cells:
        values["confidence"] = cells["confidence"].replace(",", ".")
    if "contains" in cells:
        values["contains"] = [kind for kind in values["contains"].split(KIND_SEPARATOR) if kind]
    for name in cells.keys() & NESTED:
        try:
            values[name] = json.loads(cells[name])
            if name == "panels":
                values[name] = [{"caption": values.get("caption")} | panel for panel in values[name]]
        except (ValueError, TypeError):
            raise TableError(f"{where}: {name} is not the JSON that was written. Empty the cell.") from None
    return values


def _is_blank(value: object) -> bool:
    return isinstance(value, str) and not value.strip(" ")
