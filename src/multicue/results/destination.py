"""Making sure that a place can be written, is not an input, and has one writer."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from multicue.errors import UsageError
from multicue.files import PathName, writing


def check_destination(out: Path, inputs: Iterable[PathName] = ()) -> None:
    """Refuse a file that could not be written, or that is one of `inputs` under any name."""
    with writing(out):
        target = out.resolve()
        if target.is_dir():
            raise UsageError(f"{out} is a folder. Name a file to write.")
        if target.exists():
            for path in inputs:
                with suppress(OSError, ValueError):  # An input may be missing, or a PMC id.
                    if target.samefile(path):
                        raise UsageError(f"{out} would overwrite the input {path}. Choose another name.")
            if not target.is_file() or not os.access(target, os.W_OK):
                raise UsageError(f"{out} is read-only, or not a regular file. Choose another name.")
        tempfile.TemporaryFile(dir=next(folder for folder in target.parents if folder.exists())).close()


@contextmanager
def sole_writer(out: Path, patience: float = 0) -> Iterator[None]:
    """Keep other threads and processes from `out`. The system frees the lock of a killed process."""
    from filelock import FileLock, Timeout

    lock = FileLock(beside(out, "lock"), timeout=patience)
    with writing(out):
        try:
            lock.acquire()
        except Timeout:
            raise UsageError(f"Another run is writing {out}. Wait for it, or choose another name.") from None
    try:
        yield
    finally:
        with suppress(OSError):  # filelock notices when the file that it waited for is gone.
            beside(out, "lock").unlink()
        lock.release()


def beside(out: Path, suffix: str) -> Path:
    """A companion of `out`. It is hidden, so that it is taken for neither an output nor an input."""
    return out.with_name(f".{out.name}.{suffix}")
