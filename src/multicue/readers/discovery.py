"""From what the user named to the list of work, without decoding a pixel."""

import os
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path
from unicodedata import normalize

from PIL.Image import Image

from multicue.errors import TableError, UsageError
from multicue.files import PathName
from multicue.readers.folders import absolute, file_source, folder_sources, is_foreign
from multicue.readers.formats import PMC_ID, Format
from multicue.readers.limits import PER_SERIES
from multicue.readers.source import Source
from multicue.readers.tables import TableRow, read_table
from multicue.readers.triage import triage

Input = PathName | Image | tuple[PathName | Image | None, str | None] | Source


def discover(
    inputs: Input | Iterable[Input],
    *,
    modalities: Collection[str] | None = None,
    per_series: int | None = PER_SERIES,
    tag: str | None = None,
) -> list[Source]:
    """At least one source for each input, in order, each with an id of its own.

    DICOM files are triaged by header: only `modalities` are read, if given, and only `per_series` slices
    of a CT or MR series (None for all). The value of `tag` goes into `Source.header`.
    """
    if isinstance(inputs, str | os.PathLike | Image | Source):
        inputs = [inputs]
    sources = [source for number, item in enumerate(inputs, 1) for source in _expand(item, number)]
    return with_unique_ids(triage(sources, modalities, per_series, tag))


def item_source(item: object, number: int) -> Source:
    """The source of one file, image, caption or pair. What has no name is known by its `number`."""
    match item:
        case Source():
            return item
        case str() | os.PathLike():
            return _named_source(os.fspath(item), Path(item))
        case Image():
            return Source(f"image-{number}", "", format=Format.IMAGE, image=item)
        case (None, str() | None as caption):
            return _caption_source(f"caption-{number}", "", _caption(caption))
        case (image, str() | None as caption):
            return replace(item_source(image, number), caption=_caption(caption))
    raise UsageError(
        f"Input {number} is of type {type(item).__name__}. Give a path, a PIL image, or a pair of one "
        "of those and a caption."
    )


def row_source(row: TableRow, table: Path) -> Source:
    """The source of a table's row: its `image`, or else the part of its `source` that has this id."""
    name, caption = row["image"].strip(), _caption(row.get("caption"))
    if not name:
        return _caption_source(f"{table.name}#line{row.line}", absolute(table), caption)
    source = _named_source(name, _located(name, table))
    if origin := row.get("source", "").strip():
        whole = _named_source(origin, _located(origin, table))
        same_name = Path(origin).is_absolute() and Path(origin).name == Path(source.path).name
        if whole.format is not None and (source.format is None or same_name):
            if is_foreign(whole) and caption:
                return _caption_source(name, whole.path, caption)
            source = replace(whole, id=name, part=name)
    return replace(source, caption=caption)


def with_unique_ids(sources: list[Source]) -> list[Source]:
    """Number the repeats of an id: `a.png`, `a.png~2`, `a.png~3`."""
    taken = {source.id for source in sources}
    seen: Counter[str] = Counter()
    unique = []
    for source in sources:
        name = source.id
        seen[name] += 1
        if seen[name] > 1:
            while f"{name}~{seen[name]}" in taken:
                seen[name] += 1
            source = replace(source, id=f"{name}~{seen[name]}")
        unique.append(source)
    return unique


def _expand(item: object, number: int) -> list[Source]:
    if not isinstance(item, str | os.PathLike):
        return [item_source(item, number)]
    path = Path(item)
    if item and os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises on names that are too long.
        return folder_sources(path)
    source = item_source(item, number)
    if not is_foreign(source):
        return [source]
    try:
        sources = [row_source(row, path) for row in read_table(path, ["image"], ["caption"])]
    except TableError as error:
        return [source.settled("error", f"{source.message} As a table: {error}")]
    return sources or [source.settled("skipped", "The table has no rows.")]


def _named_source(name: str, path: Path) -> Source:
    source = file_source(name, path)
    if source.format is None and PMC_ID.fullmatch(name):
        return Source(name, name.upper(), format=Format.PAPER)
    return source


def _caption_source(name: str, path: str, caption: str | None) -> Source:
    source = Source(name, path, caption, format=Format.CAPTION)
    return source if caption else source.settled("error", "There is neither an image nor a caption.")


def _caption(text: str | None) -> str | None:
    return (text or "").replace("\r\n", "\n").strip() or None


def _located(cell: str, table: Path) -> Path:
    """Where a cell points, on whatever system it was written: Windows' backslashes, macOS's split accents.

    Files are named in UTF-8 even where the locale says otherwise, as it may in a batch job.
    """
    name = cell.replace("\\", "/")
    forms = [name, normalize("NFC", name), normalize("NFD", name)]
    forms += [os.fsdecode(form.encode(errors="replace")) for form in forms]
    paths = [table.parent / form for form in dict.fromkeys(forms)]
    return next(filter(os.path.isfile, paths), paths[0])
