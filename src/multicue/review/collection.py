"""What is under review: the records of a results file, or blank ones for the images in a folder."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from multicue.errors import ReadError, UsageError
from multicue.execution import Workers
from multicue.readers import Source, discover, images, load
from multicue.readers.formats import IMAGE_SIGNATURES, Format
from multicue.records import Record, holds_dicom
from multicue.results import decisions_path, read_records

GLIMPSE = 64
"""Pixels along the side of an image that is read only to learn that it is there."""


@dataclass(frozen=True)
class Collection:
    """The `ok` records, each known by its position, and how many others were `left_out`."""

    path: Path
    records: list[Record]
    left_out: int

    @property
    def private(self) -> bool:
        return holds_dicom(self.records)

    @property
    def decisions_path(self) -> Path:
        return decisions_path(self.path)

    @property
    def model_path(self) -> Path:
        return self.decisions_path.with_suffix(".multicue")


def read_collection(path: Path, workers: Workers) -> Collection:
    if not path.exists():
        raise UsageError(f"There is no {path}. Give a file that `label` or `audit` wrote, or a folder of images.")
    path = path.absolute()
    found = list(_folder_records(path.resolve(), workers) if path.is_dir() else read_records(path))
    records = list({record.id: record for record in found if record.status == "ok"}.values())
    if not records:
        reason = f" The first entry is {found[0].id}: {found[0].message}" if found else ""
        raise UsageError(f"{path} has no image to review.{reason}")
    return Collection(path, records, sum(record.status != "ok" for record in found))


def _folder_records(folder: Path, workers: Workers) -> Iterator[Record]:
    """Ids are relative to the folder, so that decisions hold however it is named and wherever it moves."""
    sources = [
        replace(source, id=source.id.removeprefix(f"{folder.as_posix()}/"))
        for source in discover(folder)
        if source.format is not Format.OTHER or source.status != "skipped"
    ]
    several = [source for source in sources if _may_hold_several(source)]
    opened = workers.map(_records_within, several, lambda source, reason: [source.failed(reason)], "Opening")
    within = dict(zip(several, opened, strict=True))
    for source in sources:
        yield from within.get(source) or [source.record()]


def _may_hold_several(source: Source) -> bool:
    if source.format is Format.IMAGE:
        with Path(source.path).open("rb") as file:
            return bool(re.match(IMAGE_SIGNATURES["TIFF"], file.read(4)))
    return source.format in (Format.PAPER, Format.JATS)


def _records_within(sources: Sequence[Source]) -> list[list[Record]]:
    return [[s.record()] if _is_one_page(s) else [sample.record for sample in load(s, GLIMPSE)] for s in sources]


def _is_one_page(source: Source) -> bool:
    if source.format is not Format.IMAGE:
        return False
    try:
        with images.opened(Path(source.path)) as file:
            return len(images.page_frames(file)) == 1
    except ReadError:
        return False
