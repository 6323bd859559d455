"""`multicue score`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from multicue.cli import options
from multicue.cli.terminal import show, show_json


def score(
    truth: Annotated[Path, typer.Argument(help="The true codes: an `id code` line for each image.")],
    run: Annotated[Path, typer.Argument(help="The answers, in the same form.")],
    irma_codes: Annotated[Path, typer.Option(metavar="FILE", help="The IRMA code table.")],
    json: options.Json = False,
) -> None:
    """Score an ImageCLEF run by the official IRMA error."""
    from multicue.evaluation.runs import score_run
    from multicue.taxonomy import Irma

    result = score_run(truth, run, Irma.from_table(irma_codes))
    if json:
        show_json(asdict(result))
    else:
        show(f"IRMA error {result.irma_error:.4f} on {result.images:,} images; {result.accuracy:.1%} right in full.")
