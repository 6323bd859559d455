"""The sources that a file or a folder stands for."""

# Unlike pathlib's tests, those of os.path never raise, even on a name that is too long.
# ruff: noqa: PTH110, PTH112, PTH113

from collections.abc import Iterator
from dataclasses import replace
from os.path import exists, isdir, isfile
from pathlib import Path

from multicue.errors import ReadError
from multicue.readers.formats import Format, format_of
from multicue.readers.source import Source

SYSTEM_NAMES = {"thumbs.db", "desktop.ini", "__macosx", "@eadir", "$recycle.bin", "system volume information"}

PROMISING_SUFFIXES = {
    *(".png", ".jpg", ".jpeg", ".tif", ".tiff", ".gif", ".bmp", ".webp", ".jp2", ".avif"),
    *(".dcm", ".dicom", ".ima", ".pdf", ".nxml"),
}
"""A file named like this that holds something else is broken, not foreign."""


def file_source(name: str, path: Path) -> Source:
    """The source of a file that was asked for by name, so that anything unreadable is an error."""
    source = Source(name, absolute(path))
    if not isfile(path):
        return source.settled("error", "There is no such file.")
    try:
        found = format_of(path)
    except ReadError as error:
        return source.settled("error", str(error))
    source = replace(source, format=found)
    if found is not Format.OTHER:
        return source
    what = "not an image, a DICOM file or a paper" if path.stat().st_size else "empty"
    return source.settled("error", f"The file is {what}.")


def folder_sources(folder: Path) -> list[Source]:
    """The files in and below a folder, by name, without those that a JATS file among them stands for."""
    sources = list(_walk(folder, {folder.resolve()}))
    if articles := [Path(source.path) for source in sources if source.format is Format.JATS]:
        from multicue.readers.papers import companions

        covered = {path.resolve() for article in articles for path in companions(article)}
        sources = [source for source in sources if Path(source.path).resolve() not in covered]
    return sources or [Source(folder.as_posix(), absolute(folder)).settled("skipped", "The folder is empty.")]


def is_foreign(source: Source) -> bool:
    """Whether a file neither holds nor is named as something that can be read."""
    return source.format is Format.OTHER and Path(source.path).suffix.lower() not in PROMISING_SUFFIXES


def absolute(path: Path) -> str:
    """A path that works from any folder. It keeps the name of a link, unless `..` makes that unsafe."""
    return str(path.resolve() if ".." in path.parts else path.absolute())


def _walk(folder: Path, entered: set[Path]) -> Iterator[Source]:
    try:
        paths = sorted(folder.iterdir(), key=lambda path: path.name)
    except OSError as error:
        reason = f"The folder cannot be opened: {error.strerror}."
        yield Source(folder.as_posix(), absolute(folder)).settled("error", reason)
        return
    for path in paths:
        if path.name.startswith((".", "~$")) or path.name.lower() in SYSTEM_NAMES:
            continue
        if isdir(path):
            if (target := path.resolve()) not in entered:
                entered.add(target)
                yield from _walk(path, entered)
        elif isfile(path) or not exists(path):  # A broken link is an error; a pipe or a socket is nothing.
            source = file_source(path.as_posix(), path)
            yield replace(source, status="skipped") if is_foreign(source) else source
