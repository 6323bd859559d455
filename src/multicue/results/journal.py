"""Long runs that can stop at any moment and go on later.

Records go to a journal first: a line that identifies the run, then one line for each source, holding all its
records. A line counts only if it is whole. The output is made from the journal after the last source.
"""

import hashlib
import json
import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Set
from contextlib import suppress
from io import FileIO
from pathlib import Path

from multicue.files import PathName, writing
from multicue.readers import Source
from multicue.records import Record, Status
from multicue.results.destination import beside, sole_writer
from multicue.results.formats import check_output, write_rows
from multicue.results.json_lines import encode
from multicue.results.values import FIELDS, Values, plain

ADVICE = "Put that right and run the same command again: it goes on where it stopped."

log = logging.getLogger(__name__)


def run_key(sources: Iterable[Source], *settings: object) -> str:
    """A digest that changes with the sources, the sizes and times of their files, and `settings`."""
    digest = hashlib.sha256(json.dumps(settings, sort_keys=True, default=_setting).encode())
    for source in sources:
        digest.update(ascii((source, _stamp(source.path))).encode())
        if source.image is not None:
            digest.update(source.image.tobytes())
    return digest.hexdigest()


def write_resumably(
    out: PathName, key: str, produce: Callable[[int], Iterable[list[Record]]], *, private: bool
) -> Counter[Status]:
    """Write the records of every source to `out`, and count them by status.

    `produce(n)` yields the records of each source after the first `n`, which an unfinished run with the
    same `key` has done already.
    """
    out = Path(out)
    check_output(out)
    journal = beside(out.resolve(), "partial")
    with sole_writer(out.resolve()):
        with writing(out, ADVICE):
            done = _recover(journal, f"{encode([key, FIELDS])}\n".encode(), private)
        with FileIO(journal, "a") as file:
            for records in produce(done):
                with writing(out, ADVICE):
                    _append(file, f"{encode(plain(records))}\n".encode())
        counts: Counter[Status] = Counter()
        with writing(out, ADVICE):
            write_rows(_rows(journal, counts), out, private=private)
            journal.unlink()
    return counts


def _recover(journal: Path, heading: bytes, private: bool) -> int:
    """Cut the journal back to its whole lines, or start one. Returns the number of sources in it."""
    with suppress(FileNotFoundError), journal.open("rb+") as file:
        if file.readline() == heading:
            done, end = 0, len(heading)
            while _is_whole(line := file.readline()):
                done, end = done + 1, end + len(line)
            file.truncate(end)
            if private:
                journal.chmod(0o600)
            if done:
                log.info("Resuming an unfinished run: %d inputs are done.", done)
            return done
        log.warning("An unfinished run to this output had other inputs or settings. Starting again.")
    journal.unlink(missing_ok=True)
    journal.touch(mode=0o600 if private else 0o666, exist_ok=False)
    journal.write_bytes(heading)
    return 0


def _is_whole(line: bytes) -> bool:
    """A kill leaves a line without its end; a power cut may leave zeros inside one."""
    return line.endswith(b"]\n") and b"\0" not in line


def _append(file: FileIO, line: bytes) -> None:
    """Unbuffered, so that a full disk is reported here, and not once more on closing."""
    while line:
        line = line[file.write(line) :]


def _rows(journal: Path, counts: Counter[Status]) -> Iterator[Values]:
    with journal.open("rb") as file:
        file.readline()
        for line in file:
            for row in json.loads(line):
                counts[row["status"]] += 1
                yield row


def _stamp(path: str) -> tuple[int, int] | None:
    with suppress(OSError, ValueError):
        if Path(path).is_absolute():
            stat = Path(path).stat()
            return stat.st_size, stat.st_mtime_ns
    return None


def _setting(value: object) -> object:
    """The order of a set changes from one process to the next."""
    return sorted(map(str, value)) if isinstance(value, Set) else str(value)
