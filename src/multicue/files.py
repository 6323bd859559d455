"""Naming a file, and writing one so that it is either whole or absent."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from multicue.errors import UsageError

PathName = str | os.PathLike[str]


@contextmanager
def replacing(path: Path, *, private: bool = False) -> Iterator[Path]:
    """Yield an empty file beside `path`, which takes its place only if the block succeeds.

    A `private` file is readable by its owner alone, from its first byte on.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{secrets.token_hex(8)}.tmp")
    draft.touch(mode=0o600 if private else 0o666, exist_ok=False)
    try:
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def writing(out: Path, advice: str = "Make room or choose another place.") -> Iterator[None]:
    """Turn the system's refusal, such as a full disk, into a message."""
    try:
        yield
    except OSError as error:
        raise UsageError(f"{out} cannot be written: {error.strerror or error}. {advice}") from error
