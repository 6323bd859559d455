"""Records as JSON Lines."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from multicue.errors import TableError
from multicue.records import Record
from multicue.results.values import Values, plain, record_from


def json_line(record: Record) -> str:
    """One line, without its end. It is printable ASCII, so it suits any terminal and any file name."""
    return encode(plain(record))


def encode(values: object) -> str:
    return json.dumps(values, allow_nan=False)


def write(rows: Iterable[Values], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(encode(row) + "\n" for row in rows)


def read(path: Path) -> Iterator[Record]:
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            if line.isspace():
                continue
            where = f"{path}, line {number}"
            try:
                values = json.loads(line)
            except ValueError:
                raise TableError(f"{where} is not JSON in UTF-8. Was the file cut off?") from None
            yield record_from(values, where)
