"""From a results file, through decisions and a filter, to one of the formats."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal, get_args

from multicue.errors import ReadError, UsageError
from multicue.execution import Workers
from multicue.export.crops import PROVENANCE, panel_images, whole_image
from multicue.export.folders import Folder
from multicue.export.irma_run import write_run
from multicue.export.label_studio import write_tasks
from multicue.export.outcome import Outcome
from multicue.files import PathName
from multicue.readers import formats
from multicue.records import Record, holds_dicom
from multicue.results import Decisions, Filter, decisions_path, read_records
from multicue.results.destination import check_destination
from multicue.results.spreadsheet import axis_cells
from multicue.results.values import plain

Format = Literal["files", "panels", "label-studio", "irma-run"]

PANEL_COLUMNS = ("image", "kind", "confidence", "letter", "caption", "box", "figure_label", "group")
NOT_DEIDENTIFIED = "are not de-identified: headers, names and burned-in text may identify patients"


def export_results(
    results: PathName,
    out: PathName,
    workers: Workers,
    format: Format = "files",
    wanted: Filter | None = None,
    *,
    copy: bool = False,
) -> Outcome:
    """Write the `wanted` records of `results`, as corrected in review. DICOM is copied only with `copy`."""
    if format not in get_args(Format):
        raise UsageError(f"There is no format {format!r}. Choose from: {', '.join(get_args(Format))}.")
    out, wanted, decisions = Path(out), wanted or Filter(), Decisions(decisions_path(results))
    records = list(decisions.apply(map(_recognised, read_records(results))))
    if format == "irma-run":
        check_destination(out, [results, decisions.path, *(record.source for record in records)])
        outcome = write_run(list(filter(wanted.matches, records)), out)
    elif format == "panels":
        outcome = _panels(records, wanted, out, workers)
    else:
        outcome = _images(records, wanted, out, workers, format, copy)
    if not outcome.count and not outcome.failures:
        outcome.notes.append(_on_offer(records))
    return outcome


def _recognised(record: Record) -> Record:
    """A DICOM file must be treated as one even if a spreadsheet has dropped the `series` column."""
    with suppress(ReadError):
        if not (record.is_dicom or record.figure) and formats.format_of(Path(record.source)) is formats.Format.DICOM:
            return replace(record, series="")
    return record


def _images(records: list[Record], wanted: Filter, out: Path, workers: Workers, format: Format, copy: bool) -> Outcome:
    chosen = [record for record in records if record.status == "ok" and wanted.matches(record)]
    dicom = holds_dicom(chosen)
    if format == "files":
        cut = partial(whole_image, copy_dicom=copy)
        outcome = Folder.at(out, "images.csv").write(chosen, cut, _image_columns(chosen), workers)
    elif dicom and not copy:
        raise UsageError(f"The tasks would hold copies of DICOM images, which {NOT_DEIDENTIFIED}. Add --copy.")
    else:
        outcome = write_tasks(chosen, records, out, workers)
    if dicom:
        listed = "DICOM files are listed by their paths; --copy makes copies."
        outcome.notes.append(f"The copies of DICOM images {NOT_DEIDENTIFIED}." if copy else listed)
    return outcome


def _panels(records: list[Record], wanted: Filter, out: Path, workers: Workers) -> Outcome:
    figures = [
        replace(record, panels=panels)
        for record in records
        if record.status == "ok" and not record.is_dicom
        if (panels := [panel for panel in record.panels or () if wanted.matches_panel(record, panel)])
    ]
    return Folder.at(out, "panels.csv").write(figures, panel_images, (*PANEL_COLUMNS, *PROVENANCE), workers)


def _image_columns(records: list[Record]) -> list[str]:
    of_axes = dict.fromkeys(column for record in records for column in axis_cells(plain(record.axes)))
    audit = ["header", "suspect"] if any(record.suspect is not None for record in records) else []
    answers = ["label", "guess", "confidence", *of_axes, *audit, "contains"]
    return ["image", *answers, "caption", "group", "series", *PROVENANCE]


def _on_offer(records: list[Record], shown: int = 20) -> str:
    found = {
        "Labels": {record.label for record in records},
        "Kinds of panel": {panel.kind for record in records for panel in record.panels or ()},
        "Licences": {record.licence for record in records},
    }
    lists = {title: sorted(filter(None, names)) for title, names in found.items()}
    return "Nothing matches. " + " ".join(
        f"{title}: {', '.join(names[:shown]) or 'none'}{' and more' * (len(names) > shown)}."
        for title, names in lists.items()
    )
