"""`multicue export`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from multicue.cli import options
from multicue.cli.terminal import running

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
    jobs: options.Jobs = None,
) -> None:
    """Save the figures or panels that pass the filters, or write results for another tool."""
    from multicue.cli.output import conclude_export
    from multicue.export import export_results
    from multicue.results import Filter

    words = " ".join(caption or ()).split()
    wanted = Filter(label or (), kind or (), min_confidence, words, licence or (), suspect or None)
    with running(jobs, None) as workers:
        outcome = export_results(results, out, workers, format, wanted, copy=copy)
    conclude_export(outcome)
