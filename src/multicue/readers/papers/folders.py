"""Finding the files that an article names, inside its own folder only."""

from collections import defaultdict
from functools import lru_cache
from pathlib import Path, PurePosixPath, PureWindowsPath
from urllib.parse import unquote

IMAGE_SUFFIXES = (".tif", ".tiff", ".png", ".jpg", ".jpeg", ".webp", ".bmp", ".gif")
"""Best first. Packages hold their thumbnails as GIF."""
XML_SUFFIXES = (".xml", ".nxml")


def inside(name: str) -> PurePosixPath | None:
    """`name` as a relative path, unless it is an address or leads out of its folder."""
    path = PureWindowsPath(name)  # Knows both separators, and drives.
    if not path.parts or path.anchor or ".." in path.parts or ":" in name or "\0" in name:
        return None
    return PurePosixPath(*path.parts)


def versions(name: str, suffixes: tuple[str, ...] = IMAGE_SUFFIXES) -> list[str]:
    """The lower-case names that a reference may mean: itself, then with each suffix added or exchanged."""
    name = name.lower()
    stem, dot, suffix = name.rpartition(".")
    stems = [name, stem] if dot + suffix in (*suffixes, ".eps", ".svg") else [name]
    return list(dict.fromkeys([name, *(stem + suffix for stem in stems for suffix in suffixes)]))


def find(folder: Path, href: str, suffixes: tuple[str, ...] = IMAGE_SUFFIXES) -> list[Path]:
    """The files in or below `folder` that a reference may mean, best first."""
    if not (relative := inside(unquote(href))):
        return []
    home = folder / relative.parent
    files = _listing(home)[0]
    found = [
        home / name
        for version in versions(relative.name, suffixes)
        for name in sorted(files.get(version, ()), key=lambda name: name != relative.name)
    ]
    return [path for path in found if path.resolve().is_relative_to(folder.resolve())]


def with_suffix(folder: Path, suffix: str) -> list[str]:
    """The names of the folder's own files that end so."""
    return _listing(folder)[1].get(suffix, [])


Index = dict[str, list[str]]


def _listing(folder: Path) -> tuple[Index, Index]:
    try:
        return _indexed(folder.absolute(), folder.stat().st_mtime_ns)
    except OSError:
        return {}, {}


@lru_cache(maxsize=16)
def _indexed(folder: Path, _changed: int) -> tuple[Index, Index]:
    """File names by lower-case name and by suffix. One folder may serve thousands of articles."""
    by_name, by_suffix = defaultdict(list), defaultdict(list)
    for path in sorted(folder.iterdir()):
        if path.is_file() and not path.name.startswith("._"):
            by_name[path.name.lower()].append(path.name)
            by_suffix[path.suffix.lower()].append(path.name)
    return by_name, by_suffix
