"""Filling the template and writing it."""

from pathlib import Path

import jinja2

from multicue.evaluation import Evaluation
from multicue.execution import Workers
from multicue.files import PathName, replacing, writing
from multicue.report import plots
from multicue.report.mistakes import surest_mistakes, thumbnails


def write_report(
    evaluation: Evaluation, path: PathName, workers: Workers | None = None, *, dicom_thumbnails: bool = False
) -> None:
    """DICOM images may show a patient's name, so they appear only if asked for, and then for the owner alone."""
    mistakes = {axis: surest_mistakes(evaluation, axis) for axis in evaluation.by_axis}
    sources = [
        m.row.source for found in mistakes.values() for m in found if dicom_thumbnails or not m.row.source.is_dicom
    ]
    with workers or Workers(1) as running:
        pictures = thumbnails(sources, running)
    page = _template().render(evaluation=evaluation, mistakes=mistakes, thumbnails=pictures, plots=plots)
    out = Path(path).expanduser()
    with writing(out), replacing(out.resolve(), private=any(source.is_dicom for source in sources)) as draft:
        draft.write_text(page, encoding="utf-8", errors="replace")


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("multicue.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"score": "{:.3f}".format, "percent": "{:.1%}".format, "number": "{:,}".format}
    return environment.get_template("report.html")
