"""How far a step has come, at what rate, and how long it has left."""

import sys
from typing import Any, Self

from tqdm import tqdm

QUIET_SECONDS = 1
"""A step that is over sooner shows nothing."""
LOG_SECONDS = 30
"""Between updates when standard error is a file."""


class Meter:
    """One bar at a time, on standard error."""

    def __init__(self) -> None:
        self._bar: tqdm[Any] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()

    def update(self, title: str, done: int, total: int) -> None:
        if done == 0 or self._bar is None:
            pause = 0.2 if sys.stderr.isatty() else LOG_SECONDS
            delay = max(pause, QUIET_SECONDS)
            self._bar = tqdm(desc=title, total=total, unit=" files", leave=False, delay=delay, mininterval=pause)
        self._bar.update(done - self._bar.n)
        if done == total:
            self._bar.close()
