"""Saving the figures of papers, with a table to fill in."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

from multicue.errors import UsageError
from multicue.execution import Workers
from multicue.export.crops import PROVENANCE, whole_image
from multicue.export.folders import Folder
from multicue.export.outcome import Outcome
from multicue.files import PathName
from multicue.readers import Source, discover, load
from multicue.readers.formats import Format
from multicue.records import Record

COLUMNS = ("image", "caption", "label", "group", *PROVENANCE)
GLANCE = 32
"""Figures are found at this size and drawn afterwards, so that a long PDF's are not all in memory at once."""


def extract_figures(papers: Iterable[PathName], out: PathName, workers: Workers) -> Outcome:
    """Save each figure and table of `papers` in the folder `out`, with a table whose labels are empty."""
    folder = Folder.at(Path(out), "figures.csv")
    found = discover(papers)
    sources = [s for s in found if s.format in (Format.PAPER, Format.JATS) or s.status == "error"]
    if not sources:
        raise UsageError("There is no paper among the inputs. Give PDFs, JATS files, packages or PMC ids.")
    records = list(chain.from_iterable(workers.map(_find, sources, _lost, "Finding figures")))
    figures = [replace(record, label=None) for record in records if record.status == "ok"]
    outcome = folder.write(figures, partial(whole_image, copy_dicom=False), COLUMNS, workers)
    for record in records:
        if record.status != "ok":
            lines = outcome.failures if record.status == "error" else outcome.notes
            lines.append(f"{record.id}: {record.message}")
    if others := len(found) - len(sources):
        outcome.notes.append(f"Files left out because they are not papers: {others:,}.")
    return outcome


def _find(sources: Sequence[Source]) -> list[list[Record]]:
    return [[sample.record for sample in load(source, GLANCE)] for source in sources]


def _lost(source: Source, reason: str) -> list[Record]:
    return [source.failed(f"The paper could not be read: {reason}.")]
