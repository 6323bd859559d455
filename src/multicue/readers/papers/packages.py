"""A JATS file together with the images and the PDF beside it: each figure once, from its best source."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from difflib import SequenceMatcher
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from multicue.errors import ReadError
from multicue.readers.papers import folders, jats, labels
from multicue.readers.papers.figures import Figure, or_note

if TYPE_CHECKING:
    from PIL.Image import Image

CAPTION_ALONE = "The figure's image is not with the XML, so it is labelled from its caption alone."
NOTHING_TO_LABEL = "The figure has no caption, and its image is not with the XML."
SAME_CAPTION = 0.8
"""How alike two captions must be to pair figures whose labels do not match."""
PDFS_OF_ONE_ARTICLE = 20
"""A folder with more is a collection, and its PDFs are not searched for the title."""


def read(xml: Path, stack: ExitStack) -> list[Figure]:
    """The figures and tables of each article in the file. `stack` keeps open the PDF they may be cut from."""
    articles = jats.parse(xml)
    found = []
    for article in articles:
        identity = jats.identify(article)
        printed = cache(partial(_printed, xml, article, stack))
        figures: list[Figure] = []
        for item in jats.floats(article):
            terms = replace(identity, licence=item.licence or identity.licence)
            figure = Figure(terms, item.label, item.caption, item.table)
            figures.extend(_illustrated(figure, [_files(xml, names) for names in item.graphics], printed))
        found += or_note(figures, identity)
    return found


def companions(xml: Path) -> set[Path]:
    found: set[Path] = set()
    for article in jats.parse(xml):
        found.update(_files(xml, jats.pictures(article)))
        if pdf := _pdf(xml, article):
            found.add(pdf)
    return found


def _illustrated(figure: Figure, graphics: list[list[Path]], printed: Callable[[], list[Figure]]) -> Iterator[Figure]:
    """The figure with each of its image files; failing that, as the PDF prints it; failing that, bare."""
    if not (graphics and all(graphics)) and (twin := _twin(figure, printed())):
        yield replace(figure, draw=twin.draw, page=twin.page, box=twin.box, message=twin.message)
        return
    for files in graphics if any(graphics) else [[]]:
        if files:
            yield replace(figure, draw=partial(_decode, files))
        elif figure.table:
            yield figure
        elif figure.caption:
            yield replace(figure, message=CAPTION_ALONE)
        else:
            yield replace(figure, status="skipped", message=NOTHING_TO_LABEL)


def _files(xml: Path, names: list[str]) -> list[Path]:
    return [path for name in names for path in folders.find(xml.parent, name)]


def _decode(files: list[Path], side: int | None) -> tuple[Image, tuple[int, int]]:
    """The first of a picture's alternatives that can be read."""
    from multicue.readers.images import decode

    failures = []
    for file in files:
        try:
            return decode(file.read_bytes(), side)
        except (ReadError, OSError) as error:
            failures.append(f"{file.name}: {error}")
    raise ReadError(failures[0])


def _printed(xml: Path, article: jats.Element, stack: ExitStack) -> list[Figure]:
    if not (path := _pdf(xml, article)):
        return []
    from multicue.readers.papers import pdf

    try:
        return [figure for figure in pdf.read(path, stack) if figure.draw]
    except ReadError:
        return []  # The XML's records then say that they have no image.


def _twin(figure: Figure, printed: list[Figure]) -> Figure | None:
    """The PDF's figure with the same label or, without one, much the same caption."""

    def key(other: Figure) -> labels.Key | None:
        label = labels.opening(f"{other.label}. ")
        return label.key if label else None

    def likeness(other: Figure) -> float:
        ours, theirs = ((found.caption or "").lower().split() for found in (figure, other))
        return SequenceMatcher(None, ours, theirs).ratio() if ours else 0.0

    if wanted := key(figure):
        return max((other for other in printed if key(other) == wanted), key=likeness, default=None)
    return max((other for other in printed if likeness(other) >= SAME_CAPTION), key=likeness, default=None)


def _pdf(xml: Path, article: jats.Element) -> Path | None:
    """The article's PDF: named like the XML, named in it, or bearing its title in a folder of its own."""
    folder = xml.parent
    for name in (f"{xml.stem}.pdf", *jats.links(article, "self-uri")):
        for path in folders.find(folder, name, (".pdf",)):
            if path.suffix.lower() == ".pdf":
                return path
    names, title = folders.with_suffix(folder, ".pdf"), jats.title(article)
    articles = sum(len(folders.with_suffix(folder, suffix)) for suffix in folders.XML_SUFFIXES)
    if not title or not names or max(len(names), articles) > PDFS_OF_ONE_ARTICLE:
        return None
    from multicue.readers.papers import pdf

    supplements = jats.links(article, "media", "supplementary-material", "inline-supplementary-material")
    candidates = (folder / name for name in names if name not in supplements)
    return next((path for path in candidates if _opens_with(pdf.first_page(path), title)), None)


def _opens_with(page: str, title: str) -> bool:
    """Whether the title heads the page, and not as that of a supplement or a correction."""
    page, title = (re.sub(r"[\W_]", "", words).lower() for words in (page, title))
    before, found, _ = page.partition(title)
    return bool(found) and not re.search("supplementa|supportinginfo|correction|erratum", before[-60:])
