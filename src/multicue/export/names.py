"""File names that every system takes, and that never replace a file."""

import re
import unicodedata
from collections import Counter
from pathlib import Path

from multicue.records import Record

LONGEST_STEM = 120
"""In bytes. It leaves room for a panel's letter, a number and a suffix within any system's limit."""

_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
_SUFFIX = re.compile(r"(\.tar)?\.[a-z]\w{1,4}$", re.IGNORECASE)
"""The last number of a name such as 1.2.840.5 is no suffix."""


def stem_of(record: Record, *more: str) -> str:
    """`paper-figure-2` for the id `papers/paper.pdf#figure-2`."""
    name = _SUFFIX.sub("", Path(record.source).name)
    _, mark, part = record.id.rpartition("#")
    parts = [name, part] if mark and not record.id.endswith(Path(record.source).name) else [name]
    stem = "-".join(filter(None, map(_safe, [*parts, *more]))) or "image"
    stem = stem.encode()[-LONGEST_STEM:].decode(errors="ignore").lstrip(".-")
    return f"_{stem}" if _DEVICE.match(stem) else stem


class Names:
    """Hands out new files in a folder, with names that also differ where letter case does not count."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._taken = {path.name.casefold() for path in folder.iterdir()}
        self._asked: Counter[str] = Counter()

    def claim(self, stem: str, suffix: str) -> Path:
        """An empty file that was not there before: `a.png`, else `a-2.png`, and so on."""
        wish = f"{stem}{suffix}".casefold()
        while True:
            self._asked[wish] += 1
            name = f"{stem}{suffix}" if self._asked[wish] == 1 else f"{stem}-{self._asked[wish]}{suffix}"
            if name.casefold() not in self._taken:
                self._taken.add(name.casefold())
                path = self._folder / name
                path.touch(exist_ok=False)
                return path


def _safe(text: str) -> str:
    return re.sub(r"[^\w.]+", "-", unicodedata.normalize("NFC", text)).strip(".-")
