"""`multicue extract`."""

from pathlib import Path
from typing import Annotated

import typer

from multicue.cli import options
from multicue.cli.terminal import running


def extract(
    papers: Annotated[
        list[str], typer.Argument(help="PDFs, JATS files, packages, PMC ids or folders.", show_default=False)
    ],
    out: Annotated[Path, typer.Option("--out", "-o", help="The folder for the images and figures.csv.")],
    jobs: options.Jobs = None,
) -> None:
    """Save the figures of papers, with a table of their captions that `train` and `label` read."""
    from multicue.cli.output import conclude_export
    from multicue.export import extract_figures

    with running(jobs, None) as workers:
        outcome = extract_figures(papers, out, workers)
    conclude_export(outcome)
