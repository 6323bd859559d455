"""A table's file as bytes or as text, within the limit."""

from collections.abc import Iterator
from pathlib import Path

from multicue.errors import TableError
from multicue.readers.limits import MAX_TABLE_BYTES

ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
"""What spreadsheets and editors write."""

Lines = Iterator[tuple[int, list[str]]]
"""The cells of each row, with the number of the line on which it starts."""


def read_bytes(path: Path, count: int = -1) -> bytes:
    """A table's file, or its first `count` bytes, if it is there and within the limit."""
    try:
        check_size(path.stat().st_size, path)
        with path.open("rb") as file:
            return file.read(count)
    except OSError as error:
        raise TableError(f"{path} cannot be opened: {error.strerror}.") from None


def check_size(size: int, path: Path) -> None:
    if size > MAX_TABLE_BYTES:
        raise TableError(f"{path} holds {size:,} bytes; a table's limit is {MAX_TABLE_BYTES:,}. Split it.")


def read_text(path: Path) -> str:
    """A text file that a person saved."""
    return decoded(read_bytes(path), path)


def decoded(data: bytes, path: Path) -> str:
    import chardet

    try:
        return data.decode(
            chardet.detect(data, include_encodings=ENCODINGS, max_bytes=MAX_TABLE_BYTES)["encoding"] or "utf-8"
        )
    except UnicodeError:
        raise TableError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252. Save it as CSV UTF-8.") from None
