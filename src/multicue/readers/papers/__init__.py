"""Figures and tables from papers: PDF, JATS, article packages and PubMed Central ids.

Each format's module is imported when a paper first needs it, since lxml, PDFium and httpx are slow to load.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from multicue.errors import ReadError
from multicue.readers.formats import PMC_ID, is_archive, is_jats, is_pdf, read_head
from multicue.readers.papers.figures import STACKED, Figure, named, to_sample
from multicue.records import Record, Sample

if TYPE_CHECKING:
    from PIL.Image import Image

__all__ = ["companions", "load_paper", "reopen_figure"]


def load_paper(path: str, paper_id: str, side: int | None) -> list[Sample]:
    """A sample for each figure and table of a file or PMC id, reduced to fit `side`; at least one.

    Raises ReadError if the paper as a whole cannot be read.
    """
    if PMC_ID.fullmatch(path) and not Path(path).exists():
        from multicue.readers.papers import pmc

        download = pmc.fetch(path.upper())
        source, stated = download.path, download.article
    else:
        source, stated = Path(path), None
    with _figures(source) as figures:
        return [
            to_sample(figure, Record(f"{paper_id}#{name}", str(source) if stated else path), stated, side)
            for name, figure in named(figures).items()
        ]


def companions(xml: Path) -> set[Path]:
    """The images and the PDF that a JATS file stands for. A broken file or a package stands for none."""
    from multicue.readers.papers import packages

    try:
        return packages.companions(xml) if is_jats(read_head(xml)) else set()
    except (ReadError, OSError):
        return set()


def reopen_figure(record: Record, side: int | None) -> Image | None:
    """The image of a written record again, or None if it has none."""
    if record.status != "ok":
        return None
    source = Path(record.source)
    if record.page and record.box and STACKED not in (record.message or "") and is_pdf(read_head(source)):
        from multicue.readers.papers import pdf

        return pdf.reopen(source, record.page, record.box, side)
    with _figures(source) as figures:
        figure = named(figures).get(record.id.rpartition("#")[2])
        return figure.draw(side)[0] if figure and figure.draw else None


@contextmanager
def _figures(path: Path) -> Iterator[list[Figure]]:
    """The paper's figures, which can be drawn until the block ends."""
    head = read_head(path)
    with ExitStack() as stack:
        if is_archive(head):
            from multicue.readers.papers import archives, packages

            articles = stack.enter_context(archives.unpacked(path))
            yield [figure for xml in articles for figure in packages.read(xml, stack)]
        elif is_pdf(head):
            from multicue.readers.papers import pdf

            yield pdf.read(path, stack)
        else:
            from multicue.readers.papers import packages

            yield packages.read(path, stack)
