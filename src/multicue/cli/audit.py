"""`multicue audit`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from multicue.cli import options
from multicue.cli.terminal import running, say, show_table
from multicue.records import UNKNOWN, holds_dicom


def audit(
    archive: Annotated[
        Path,
        typer.Argument(metavar="DICOM_FOLDER|LABELS", help="DICOM files, or a table or folder of labels."),
    ],
    tag: Annotated[
        str | None,
        typer.Option(metavar="KEYWORD", help="The tag, or column, to check. Default: BodyPartExamined, or label."),
    ] = None,
    out: options.Out = None,
    modality: options.Modalities = None,
    per_series: options.PerSeries = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Find images whose pixels contradict their header or label, and propose values for empty ones."""
    from multicue.audit import audit, ranked_suspects
    from multicue.cli.output import check_out, conclude, say_failures, write_out

    check_out(out, [archive])
    with running(jobs, scheduler) as workers:
        records = audit(archive, tag, workers=workers, **options.given(modalities=modality, per_series=per_series))
    suspects = ranked_suspects(records)
    empty = [record for record in records if record.status == "ok" and record.header is None]
    proposals = [record for record in empty if record.label != UNKNOWN]
    if out:
        write_out(records, out, private=holds_dicom(records))
    else:
        rows = [(r.id, r.header or "(empty)", r.guess, r.confidence) for r in (*suspects, *proposals)]
        show_table(["Image", "Stated", "Pixels say", "Confidence"], rows)
        say_failures([record for record in records if record.status == "error"])
    say(f"{len(suspects):,} suspect. Proposals for {len(proposals):,} of {len(empty):,} empty values.")
    conclude(Counter(record.status for record in records), out)
