"""Tables saved as text."""

import csv
import io
from collections.abc import Iterable
from pathlib import Path

from multicue.errors import TableError
from multicue.readers.limits import MAX_TABLE_BYTES
from multicue.readers.table_files import Lines, decoded

SEPARATORS = ",;\t|"


def dialects(data: bytes, path: Path) -> list[Lines]:
    """The text as each separator would cut it. Only the header can tell which is meant."""
    lines = io.StringIO(decoded(data, path), newline="").readlines()
    csv.field_size_limit(MAX_TABLE_BYTES)
    return [_delimited(lines, separator, path) for separator in SEPARATORS]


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
