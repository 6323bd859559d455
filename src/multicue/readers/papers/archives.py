"""Article packages: tar and zip files that hold JATS."""

import gzip
import lzma
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO, cast

from multicue.errors import ReadError
from multicue.readers.formats import HEAD_BYTES, is_jats
from multicue.readers.papers import limits
from multicue.readers.papers.folders import IMAGE_SUFFIXES, XML_SUFFIXES, inside

Opener = Callable[[], IO[bytes]]

# zipfile raises RuntimeError for a password, and for a method that it does not know.
DAMAGE = (
    tarfile.TarError,
    zipfile.BadZipFile,
    gzip.BadGzipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    RuntimeError,
)
WANTED = (*XML_SUFFIXES, *IMAGE_SUFFIXES, ".pdf", "")


def holds_article(path: Path) -> bool:
    """Whether the archive holds JATS. One that breaks off or is too large may, and so gets its error."""
    try:
        if not _is_zip(path) and not tarfile.is_tarfile(path):
            return False
        return any(_is_article(name, opener) for name, opener in _members(path))
    except (ReadError, OSError, *DAMAGE):
        return True


@contextmanager
def unpacked(path: Path) -> Iterator[list[Path]]:
    """The package's JATS files, in a temporary folder with its images and PDFs."""
    with TemporaryDirectory(prefix="multicue-") as folder:
        articles = []
        try:
            for name, opener in _members(path):
                if name.suffix.lower() in WANTED:
                    target = Path(folder, name)
                    target.parent.mkdir(parents=True, exist_ok=True)
                    with opener() as member, target.open("wb") as copy:
                        shutil.copyfileobj(member, copy)
                    if _is_article(name, cast(Opener, partial(target.open, "rb"))):
                        articles.append(target)
        except (OSError, *DAMAGE) as error:
            raise ReadError(f"The package is broken, cut off or encrypted: {error}. Fetch it again.") from error
        if not articles:
            raise ReadError("The archive holds no JATS article. Unpack it and give the folder.")
        yield sorted(set(articles))


def _is_article(name: PurePosixPath, opener: Opener) -> bool:
    if name.suffix.lower() not in XML_SUFFIXES:
        return False
    with opener() as member:
        return is_jats(member.read(HEAD_BYTES))


def _is_zip(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(2) == b"PK"


def _members(path: Path) -> Iterator[tuple[PurePosixPath, Opener]]:
    """The regular files that stay inside the package. Limits are checked before a member is unpacked."""
    total = 0
    for count, (name, size, opener) in enumerate(_entries(path), 1):
        total += size
        if count > limits.ARCHIVE_MEMBERS:
            raise ReadError(f"The archive has more than the limit of {limits.ARCHIVE_MEMBERS:,} members. Unpack it.")
        if total > limits.ARCHIVE_BYTES:
            megabytes = limits.ARCHIVE_BYTES // limits.MEGABYTE
            raise ReadError(f"The archive unpacks to more than the limit of {megabytes:,} MB. Unpack it.")
        if opener and (relative := inside(name)) and not relative.name.startswith("._"):
            yield relative, opener


def _entries(path: Path) -> Iterator[tuple[str, int, Opener | None]]:
    if _is_zip(path):
        with zipfile.ZipFile(path) as zipped:
            for entry in zipped.infolist():
                yield entry.filename, entry.file_size, None if entry.is_dir() else partial(zipped.open, entry)
    else:
        with tarfile.open(path) as tarred:
            for member in tarred:
                opener = cast(Opener, partial(tarred.extractfile, member))
                yield member.name, member.size, opener if member.isfile() else None
