"""Turning a source into samples, and a written record back into its image."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from PIL.Image import Image

from multicue.errors import ReadError
from multicue.readers import images
from multicue.readers.discovery import Input, discover
from multicue.readers.formats import PMC_ID, Format, format_of
from multicue.readers.limits import WORKING_SIDE
from multicue.readers.source import Source
from multicue.records import Record, Sample


def read(inputs: Input | Iterable[Input], side: int | None = None) -> Iterator[Sample]:
    """Each image in the inputs, with its record so far: at native size, or reduced to fit `side`."""
    for source in discover(inputs):
        yield from load(source, side)


def load(source: Source, side: int | None = WORKING_SIDE) -> list[Sample]:
    """At least one sample, with images reduced to fit `side`. A bad file gives an `error` record."""
    if source.status != "ok":
        return [Sample(source.record())]
    try:
        samples = _samples(source, side)
        return samples if source.part is None else [_part(samples, source, source.part)]
    except ReadError as error:
        return [Sample(source.failed(str(error)))]


def first_sample(source: Source) -> Sample:
    """A row of labels means one image: of a file with several, the first."""
    sample = load(source)[0]
    sample.record.id, sample.record.guess = source.id, None
    return sample


def reopen(record: Record, side: int | None = None) -> Image | None:
    """A record's image as the model saw it. None if it had none, or its file can no longer be read."""
    if record.status != "ok":
        return None
    try:
        found = _format(record.source)
        if found in (Format.PAPER, Format.JATS):
            from multicue.readers.papers import reopen_figure

            return reopen_figure(record, side)
        if found is Format.IMAGE and record.page is not None:
            with images.opened(Path(record.source)) as file:
                frames = dict(enumerate(images.page_frames(file), 1))
                return images.read_page(file, side, frames[record.page])[0] if record.page in frames else None
    except ReadError:
        return None
    return load(Source(record.id, record.source, format=found), side)[0].image


def _format(path: str) -> Format:
    return Format.PAPER if PMC_ID.fullmatch(path) else format_of(Path(path))


def _samples(source: Source, side: int | None) -> list[Sample]:
    if source.image is not None:
        return [Sample(source.record(), *images.displayed(source.image, side))]
    match source.format or _format(source.path):
        case Format.IMAGE:
            return _pages(source, side)
        case Format.DICOM:
            from multicue.readers.dicom.frames import read_sample

            return [read_sample(source.record(), side)]
        case Format.PAPER | Format.JATS:
            from multicue.readers.papers import load_paper

            return load_paper(source.path, source.id, side)
        case Format.CAPTION:
            return [Sample(replace(source.record(), message="No image: labelled from the caption alone."))]
        case _:
            raise ReadError("The file is not an image, a DICOM file or a paper.")


def _pages(source: Source, side: int | None) -> list[Sample]:
    with images.opened(Path(source.path)) as file:
        frames = images.page_frames(file)
        if len(frames) == 1:
            record = source.record()
            if images.is_animation(file):
                record.message = "An animation: its first frame was read."
            return [Sample(record, *images.read_page(file, side))]
        samples = []
        for page, frame in enumerate(frames, 1):
            suffix = f"#page{page}"
            if source.part is not None and not source.part.endswith(suffix):
                continue
            record = replace(source.record(), id=source.id + suffix, page=page)
            try:
                samples.append(Sample(record, *images.read_page(file, side, frame)))
            except ReadError as error:
                samples.append(Sample(replace(record, status="error", message=str(error))))
        return samples


def _part(samples: list[Sample], source: Source, part: str) -> Sample:
    """The sample that was once written as `part`: an id is its file's name, however given, and a suffix."""
    suffixes = {sample.record.id.removeprefix(source.id): sample for sample in samples}
    matches = [suffix for suffix in suffixes if part.endswith(suffix)]
    if not matches:
        raise ReadError(f"The file has no figure or page with the id {part!r}.")
    sample = suffixes[max(matches, key=len)]
    sample.record.id = source.id
    sample.record.caption = source.caption or sample.record.caption
    return sample
