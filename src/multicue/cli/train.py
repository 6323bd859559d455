"""`multicue train`."""

from pathlib import Path
from typing import Annotated

import typer

from multicue.cli import options
from multicue.cli.terminal import running, say


def train(
    labels: options.LabelsPath,
    out: Annotated[Path, typer.Option("--out", "-o", metavar="FILE", help="The model file to write.")],
    recipe: options.RecipeName = None,
    cues: options.Cues = None,
    fusion: options.Fusion = None,
    multiclass: options.Multiclass = None,
    label: options.Columns = None,
    taxonomy: options.TaxonomyName = None,
    irma_codes: options.IrmaCodes = None,
    seed: options.Seed = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Learn your own classes from labelled images."""
    from multicue.cli.output import say_failures
    from multicue.labeler import Labeler
    from multicue.results.destination import check_destination

    method = options.given(recipe=recipe, cues=cues, fusion=fusion, multiclass=multiclass, seed=seed)
    labeler = Labeler(**method, **options.given(label=label, taxonomy=taxonomy, irma_codes=irma_codes))
    table = labeler.read_labels(labels)
    check_destination(out, [labels, irma_codes or labels, *labeler.recipe.cues, *table.paths])
    with running(jobs, scheduler) as workers:
        labeler.fit(table, workers=workers).save(out)
    say_failures(labeler.failures_)
    count = len(table.rows) - len(labeler.failures_)
    say(f"Trained on {count:,} images, with the cues {', '.join(labeler.model_.cues)}. Wrote {out}.")
    if labeler.failures_:
        raise typer.Exit(1)
