"""`multicue label`."""

from collections import Counter
from itertools import chain
from typing import Annotated

import typer

from multicue.cli import options
from multicue.cli.terminal import running


def label(
    inputs: Annotated[
        list[str],
        typer.Argument(metavar="INPUT...", help="Images, DICOM files, papers, PMC ids, folders or tables."),
    ],
    model: Annotated[
        str | None,
        typer.Option(metavar="figures|radiology|FILE", help="Default: radiology for DICOM, and figures for the rest."),
    ] = None,
    out: options.Out = None,
    min_confidence: options.MinConfidence = None,
    modality: options.Modalities = None,
    per_series: options.PerSeries = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Label images, or the figures of papers. An unfinished run to a file goes on where it stopped."""
    from multicue.cli.output import STDOUT, check_out, conclude, show_records, without_earlier_output, write_out
    from multicue.labeler.labeler import labelling_for
    from multicue.readers import discover
    from multicue.results import run_key, write_resumably

    sources = discover(inputs, **options.given(modalities=modality, per_series=per_series))
    sources = without_earlier_output(sources, out)
    check_out(out, [*inputs, model, *(source.path for source in sources)])
    labelling = labelling_for(sources, model, **options.given(min_confidence=min_confidence))
    private = any(source.is_dicom for source in sources)
    with running(jobs, scheduler) as workers:
        if out is None:
            records = list(chain.from_iterable(labelling.run(sources, workers)))
            show_records(records)
            counts = Counter(record.status for record in records)
        elif out == STDOUT:
            counts = write_out(chain.from_iterable(labelling.run(sources, workers)), out, private=private)
        else:
            key = run_key(sources, [(answerer.name, answerer.min_confidence) for answerer in labelling.answerers])
            counts = write_resumably(out, key, lambda done: labelling.run(sources[done:], workers), private=private)
    conclude(counts, out)
