"""Messages and progress on standard error, and tables on standard output. Users' text is never interpreted."""

from __future__ import annotations

import json
import logging
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rich.console import Console, JustifyMethod

    from multicue.execution import Workers

UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
"""Control codes, overrides of the writing direction, and the bytes of a file name that are not text."""
UNBROKEN = 30
"""Names up to this long stay on one line, and the other columns make room."""


def printable(text: object) -> str:
    return UNPRINTABLE.sub(lambda found: " " if found[0].isspace() else "?", str(text))


def say(text: str) -> None:
    sys.stderr.write(f"{printable(text)}\n")


def show_messages() -> None:
    """Pass the library's log on to the user."""

    class Say(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            say(record.getMessage())

    log = logging.getLogger("multicue")
    log.handlers, log.propagate = [Say()], False
    log.setLevel(logging.INFO)


def console() -> Console:
    from rich.console import Console

    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    return Console(markup=False, emoji=False, highlight=False)


def show(text: str = "") -> None:
    console().print(printable(text))


def show_json(value: Any) -> None:
    sys.stdout.write(f"{json.dumps(value, indent=2)}\n")


def show_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Numbers go to the right, shares with three decimals. Long text wraps, so none is lost."""
    from rich import box
    from rich.table import Table

    rows = list(rows)
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for n, heading in enumerate(headings):
        numeric = any(isinstance(row[n], int | float) for row in rows)
        short = all(len(str(row[n])) <= UNBROKEN for row in rows)
        justify: JustifyMethod = "right" if numeric else "left"
        table.add_column(printable(heading), justify=justify, overflow="fold", no_wrap=n == 0 and short)
    for row in rows:
        table.add_row(*(f"{x:.3f}" if isinstance(x, float) else "" if x is None else printable(x) for x in row))
    console().print(table)


@contextmanager
def running(jobs: int | None, scheduler: str | None) -> Iterator[Workers]:
    """Workers whose progress is shown."""
    from multicue.cli.progress import Meter
    from multicue.execution import Workers

    with Meter() as meter, Workers(jobs, scheduler, meter.update) as workers:
        yield workers
