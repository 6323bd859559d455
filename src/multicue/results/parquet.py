"""Records as Parquet, with nested fields as maps, lists and structs."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from multicue.errors import TableError
from multicue.readers.cells import escape, unescape
from multicue.records import Record
from multicue.results.values import FIELDS, Values, record_from

GROUP_ROWS = 2000
"""Records in memory at once."""

_TEXT, _NUMBER = pa.string(), pa.float64()
_ANSWER = pa.struct({"guess": _TEXT, "label": _TEXT, "confidence": _NUMBER})
_PANEL = pa.struct(
    {"box": pa.list_(pa.int64()), "kind": _TEXT, "confidence": _NUMBER, "letter": _TEXT, "caption": _TEXT}
)
_NOT_TEXT = {
    "confidence": _NUMBER,
    "probabilities": pa.map_(_TEXT, _NUMBER),
    "cues": pa.map_(_TEXT, _TEXT),
    "axes": pa.map_(_TEXT, _ANSWER),
    "page": pa.int64(),
    "box": pa.list_(_NUMBER),
    "retracted": pa.bool_(),
    "contains": pa.list_(_TEXT),
    "panels": pa.list_(_PANEL),
    "suspect": pa.bool_(),
}
SCHEMA = pa.schema({name: _NOT_TEXT.get(name, _TEXT) for name in FIELDS})
_MAPS = [field.name for field in SCHEMA if pa.types.is_map(field.type)]


def write(rows: Iterable[Values], path: Path) -> None:
    rest = iter(rows)
    with path.open("wb") as file, pq.ParquetWriter(file, SCHEMA, compression="zstd") as writer:
        while group := [_with_text(escape, row) for row in islice(rest, GROUP_ROWS)]:
            writer.write_table(pa.Table.from_pylist(group, SCHEMA))


def read(path: Path) -> Iterator[Record]:
    with path.open("rb") as file:
        try:
            batches = pq.ParquetFile(file).iter_batches(GROUP_ROWS)
            for number, row in enumerate(chain.from_iterable(map(_rows, batches)), 1):
                yield record_from(row, f"{path}, row {number}")
        except pa.ArrowException as error:
            raise TableError(f"{path} is not a whole Parquet file: {error}") from None


def _rows(batch: Any) -> Any:
    rows = batch.to_pylist()
    for row in rows:  # pyarrow can make these dictionaries itself, but takes three times as long.
        row |= {name: dict(row[name]) for name in _MAPS if row.get(name) is not None}
    # Nearly all batches hold no escape, and searching their bytes is quicker than visiting each value.
    escaped = "\ufffd".encode() in batch.serialize().to_pybytes()
    return _with_text(unescape, rows) if escaped else rows


def _with_text(change: Callable[[str], str], value: Any) -> Any:
    if isinstance(value, str):
        return change(value)
    if isinstance(value, dict):
        return {change(key): item and _with_text(change, item) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_text(change, item) for item in value]
    return value
