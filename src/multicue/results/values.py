"""A record as the plain values that every format stores, and back."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any

from multicue.errors import TableError
from multicue.records import Record

Values = dict[str, Any]

FIELDS = tuple(field.name for field in fields(Record))


def plain(value: Any) -> Any:
    """A record, or any part of one, as dictionaries, lists, text and Python's own numbers."""
    if value is None or type(value) in (str, float, int, bool):
        return value
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if is_dataclass(value):
        return {field.name: plain(getattr(value, field.name)) for field in fields(value)}
    return value.tolist()


def record_from(values: object, where: str) -> Record:
    """Check and convert. Fields of a later version are ignored, and absent ones are null."""
    try:
        return _validator()(values)
    except ValueError as error:
        fault = error.errors()[0]  # type: ignore[attr-defined]
        name = ".".join(map(str, fault["loc"])) or "record"
        raise TableError(f"{where}: {name}: {fault['msg']}. Is this a results file of multicue?") from None


@cache
def _validator() -> Callable[[object], Record]:
    from pydantic import TypeAdapter

    return TypeAdapter(Record).validate_python
