"""Where records go: to a file, to standard output as JSON Lines, or to a table for a person."""

import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

import typer

from multicue.cli.terminal import say, show_table
from multicue.errors import MulticueError
from multicue.files import PathName
from multicue.readers import Source
from multicue.records import AXIS_SEPARATOR, Record, Status
from multicue.results import check_output, json_line, read_records, write_records

if TYPE_CHECKING:
    from multicue.export import Outcome

STDOUT = "-"
MOST_FAILURES = 10
"""Failures that are spelled out on standard error."""


def check_out(out: str | None, inputs: Iterable[PathName | None]) -> None:
    """Refuse, before any work, an output that cannot be written or that is an input."""
    if out not in (None, STDOUT):
        check_output(out, filter(None, inputs))


def without_earlier_output(sources: list[Source], out: str | None) -> list[Source]:
    """Results that an earlier run wrote into an input folder are there to be replaced, and are no input."""
    if out is None or out == STDOUT:
        return sources
    try:
        next(read_records(out))
    except (MulticueError, StopIteration):
        return sources
    target = Path(out).resolve()
    return [s for s in sources if s.status != "skipped" or Path(s.path).resolve() != target] or sources


def write_out(records: Iterable[Record], out: str, *, private: bool) -> Counter[Status]:
    counts: Counter[Status] = Counter()
    counted = (counts.update([record.status]) or record for record in records)
    if out == STDOUT:
        for record in counted:
            sys.stdout.buffer.write(f"{json_line(record)}\n".encode())
            sys.stdout.buffer.flush()
    else:
        write_records(counted, out, private=private)
    return counts


def show_records(records: Sequence[Record]) -> None:
    names = _short_names([record.id for record in records])
    rows = [
        (name, _spaced(r.label or r.status), r.confidence, _notes(r)) for name, r in zip(names, records, strict=True)
    ]
    show_table(["Image", "Label", "Confidence", "Notes"], rows)


def say_failures(failures: Sequence[Record]) -> None:
    for record in failures[:MOST_FAILURES]:
        say(f"{record.id}: {record.message}")
    if len(failures) > MOST_FAILURES:
        say(f"And {len(failures) - MOST_FAILURES:,} more could not be read.")


def conclude(counts: Counter[Status], out: str | None) -> None:
    """Say what became of the inputs, and exit with 1 if any failed."""
    words: dict[Status, str] = {"ok": "labelled", "skipped": "skipped", "error": "failed"}
    outcome = ", ".join(f"{counts[status]:,} {word}" for status, word in words.items() if status in counts)
    say(f"{outcome}." if out in (None, STDOUT) else f"{outcome}. Wrote {out}.")
    if counts["error"]:
        raise typer.Exit(1)


def conclude_export(outcome: "Outcome") -> None:
    """Say what was written, and exit with 1 if any input failed."""
    for line in (*outcome.failures, *outcome.notes):
        say(line)
    entries = "1 entry" if outcome.count == 1 else f"{outcome.count:,} entries"
    failed = f" {len(outcome.failures):,} failed." if outcome.failures else ""
    say((f"Wrote {entries} to {outcome.path}." if outcome.count else "Nothing was written.") + failed)
    if outcome.failures:
        raise typer.Exit(1)


def _short_names(ids: Sequence[str]) -> Sequence[str]:
    """With only as many folders as it takes to tell them apart, so that they fit in 80 columns."""
    paths = [PurePath(id).parts for id in ids]
    for depth in range(1, max(map(len, paths), default=0)):
        if len(set(names := [str(PurePath(*parts[-depth:])) for parts in paths])) == len(ids):
            return names
    return ids


def _spaced(label: str | None) -> str:
    """So that a long label wraps between its axes."""
    return (label or "").replace(AXIS_SEPARATOR, f" {AXIS_SEPARATOR} ")


def _notes(record: Record) -> str:
    notes = [f"Guess: {_spaced(record.guess)}."] if record.guess != record.label else []
    if record.contains and record.contains != [record.label]:
        panels = f"{len(record.panels)} panels: " if len(record.panels or ()) > 1 and record.panels else "Has "
        notes.append(f"{panels}{', '.join(record.contains)}.")
    return " ".join(filter(None, [*notes, record.message]))
