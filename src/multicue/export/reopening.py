"""Decoding the images of written records again, in workers, a file at a time."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import chain, groupby
from pathlib import Path
from typing import TypeVar

from PIL.Image import Image

from multicue.errors import ReadError
from multicue.execution import Workers
from multicue.readers import Source, load, reopen
from multicue.readers.formats import Format, format_of
from multicue.records import Record, Sample

Result = TypeVar("Result")

Opener = Callable[[int | None], Image | None]
"""Gives a record's image, fitted to a side; None if it never had one. Raises ReadError if it is gone."""


def over_images(
    use: Callable[[Record, Opener], Result], records: Sequence[Record], workers: Workers, title: str
) -> Iterator[tuple[Record, Result | ReadError]]:
    """Each record with what `use` made of it in a worker, or with the reason why it could not."""
    files = [list(same) for _, same in groupby(records, lambda record: record.source)]
    results = workers.map(partial(_use_files, use), files, _lost, title)
    return zip(records, chain.from_iterable(results), strict=True)


def _use_files(
    use: Callable[[Record, Opener], Result], files: Sequence[list[Record]]
) -> list[list[Result | ReadError]]:
    return [list(_use_file(use, records)) for records in files]


def _use_file(use: Callable[[Record, Opener], Result], records: list[Record]) -> Iterator[Result | ReadError]:
    whole = cache(partial(load, Source("", records[0].source)))
    for record in records:
        try:
            yield use(record, partial(_image, record, whole, len(records) == 1))
        except ReadError as error:
            yield error


def _lost(records: list[Record], reason: str) -> list[Result | ReadError]:
    return [ReadError(f"The file could not be read: {reason}.")] * len(records)


def _image(record: Record, whole: Callable[[int | None], list[Sample]], alone: bool, side: int | None) -> Image | None:
    """A page of a PDF or TIFF is reached directly. JATS would be read anew for each of its figures."""
    if not record.source or (record.message and format_of(Path(record.source)) is Format.OTHER):
        return None  # A caption alone, whose source is its table.
    paged = record.page and record.source.lower().endswith((".pdf", ".tif", ".tiff"))
    if (alone or paged) and (image := reopen(record, side)) is not None:
        return image
    samples = whole(side)
    named = [sample for sample in samples if record.id.endswith(sample.record.id)]
    if not named or named[0].record.status != "ok":
        raise ReadError((named and named[0].record.message) or "The file no longer holds this image.")
    return named[0].image
