"""`multicue evaluate`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from multicue.cli import options
from multicue.cli.terminal import running, say, show_json
from multicue.errors import UsageError
from multicue.records import holds_dicom


def evaluate(
    labels: options.LabelsPath,
    model: Annotated[
        str | None, typer.Option("--model", metavar="MODEL", help="Score this model instead of training.")
    ] = None,
    compare: Annotated[bool, typer.Option("--compare", help="Set every cue and fusion side by side.")] = False,
    min_confidence: options.MinConfidence = None,
    out: options.Out = None,
    json: options.Json = False,
    report: Annotated[Path | None, typer.Option(metavar="FILE.html", help="Write a page with plots.")] = None,
    dicom_thumbnails: Annotated[
        bool, typer.Option("--dicom-thumbnails", help="Show DICOM images in the report. Not de-identified.")
    ] = False,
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
    """Measure accuracy by cross-validation, on the table's own folds if it has them."""
    from multicue.cli.output import STDOUT, check_out, say_failures, write_out
    from multicue.cli.scores import show_evaluation
    from multicue.evaluation.plan import prepare

    if json and out == STDOUT:
        raise UsageError("--json and -o - both write to standard output. Give -o a file.")
    if dicom_thumbnails and not report:
        raise UsageError("--dicom-thumbnails is for the report. Add --report FILE.html.")
    method = options.given(recipe=recipe, cues=cues, fusion=fusion, multiclass=multiclass, seed=seed)
    targets = options.given(label=label, taxonomy=taxonomy, irma_codes=irma_codes)
    plan = prepare(labels, model, compare=compare, **method, **targets)
    inputs = [labels, irma_codes, model, *plan.table.paths]
    check_out(out, inputs)
    if report:
        _check_report(report, out, inputs)
    with running(jobs, scheduler) as workers:
        evaluation = plan.run(workers, **options.given(min_confidence=min_confidence))
        if out:
            records = [*evaluation.records, *(source.record() for source in plan.table.skipped)]
            write_out(records, out, private=holds_dicom(records))
        if report:
            from multicue.report import write_report

            write_report(evaluation, report, workers, dicom_thumbnails=dicom_thumbnails)
    if json:
        show_json(evaluation.summary())
    elif out != STDOUT:
        show_evaluation(evaluation)
    if report:
        say(f"Wrote {report}.")
    say_failures(evaluation.failures)
    if evaluation.failures:
        raise typer.Exit(1)


def _check_report(report: Path, out: str | None, inputs: Iterable[str | Path | None]) -> None:
    from multicue.results.destination import check_destination

    check_destination(report, filter(None, inputs))
    if out and Path(out).resolve() == report.resolve():
        raise UsageError(f"--report and -o both name {report}. Give each its own file.")
    if report.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"{report} is not named like a page. End its name in .html.")
