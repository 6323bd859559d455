"""`multicue export`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from multicue.cli.terminal import running, say

if TYPE_CHECKING:
    from multicue.export import Outcome

FILTERS = "Filters"


def export(
    results: Annotated[Path, typer.Argument(help="What `label` or `audit` wrote.", show_default=False)],
    out: Annotated[Path, typer.Option("--out", "-o", help="A folder; for irma-run, a file.")],
    format: Annotated[
        Literal["files", "panels", "label-studio", "irma-run"], typer.Option(help="What to write.")
    ] = "files",
    label: Annotated[
        list[str] | None, typer.Option(help="This label. Repeat for any of several.", rich_help_panel=FILTERS)
    ] = None,
    kind: Annotated[
        list[str] | None, typer.Option(help="This kind of panel. May be repeated.", rich_help_panel=FILTERS)
    ] = None,
    min_confidence: Annotated[
        float, typer.Option(min=0, max=1, metavar="P", help="At least this sure.", rich_help_panel=FILTERS)
    ] = 0.0,
    caption: Annotated[
        list[str] | None, typer.Option(help="All these words in the caption.", rich_help_panel=FILTERS)
    ] = None,
    licence: Annotated[
        list[str] | None,
        typer.Option("--licence", "--license", help="Such as CC-BY. May be repeated.", rich_help_panel=FILTERS),
    ] = None,
    suspect: Annotated[
        bool, typer.Option("--suspect", help="Pixels that contradict their header.", rich_help_panel=FILTERS)
    ] = False,
    copy: Annotated[
        bool, typer.Option("--copy", help="Copy DICOM files instead of listing them. Not de-identified.")
    ] = False,
    jobs: Annotated[int | None, typer.Option(help="Processes to use. Default: one for each core.")] = None,
) -> None:
    """Save the figures or panels that pass the filters, or write results for another tool."""
    from multicue.export import export_results
    from multicue.results import Filter

    words = " ".join(caption or ()).split()
    wanted = Filter(label or (), kind or (), min_confidence, words, licence or (), suspect or None)
    with running(jobs, None) as workers:
        outcome = export_results(results, out, workers, format, wanted, copy=copy)
    conclude(outcome)


def conclude(outcome: "Outcome") -> None:
    """Say what was written, and exit with 1 if any input failed."""
    for line in (*outcome.failures, *outcome.notes):
        say(line)
    entries = "1 entry" if outcome.count == 1 else f"{outcome.count:,} entries"
    failed = f" {len(outcome.failures):,} failed." if outcome.failures else ""
    say((f"Wrote {entries} to {outcome.path}." if outcome.count else "Nothing was written.") + failed)
    if outcome.failures:
        raise typer.Exit(1)
