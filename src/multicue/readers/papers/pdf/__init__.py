"""Figures and tables in a PDF, found from its layout alone.

Text becomes `lines` and `pages`; `captions` finds the labelled paragraphs; `layout` gives each a region.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

import pypdfium2 as pdfium
import pypdfium2.raw as raw
from PIL.Image import Image

from multicue.errors import ReadError
from multicue.readers.papers import labels, limits
from multicue.readers.papers.figures import STACKED, Article, Figure, or_note
from multicue.readers.papers.pdf import furniture
from multicue.readers.papers.pdf.captions import Caption, find_captions
from multicue.readers.papers.pdf.geometry import Rect
from multicue.readers.papers.pdf.identity import identify
from multicue.readers.papers.pdf.layout import Layout
from multicue.readers.papers.pdf.pages import Page, body_of, read_pages
from multicue.readers.papers.pdf.rendering import Crop, render
from multicue.readers.papers.pdf.sequels import follow_overleaf
from multicue.readers.papers.pdf.wording import compounds_in
from multicue.readers.papers.pdf.words import HYPHEN

SCAN = "The PDF is a scan without text, so its captions cannot be read. Run OCR on it first."
STAMP_CHARACTERS = 200
"""A scanned page may carry this much real text, such as a library's stamp."""


def read(path: Path, stack: ExitStack) -> list[Figure]:
    """The figures and tables in the order of their captions, then the misses. `stack` keeps the file open."""
    document = stack.enter_context(_opened(path))
    with _reading():
        pages = read_pages(document)
        body = body_of(pages)
        furniture.set_aside(pages, body)
        text = " ".join(line.text for page in pages for line in page.lines).replace(f"{HYPHEN} ", "")
        captions = find_captions(pages, body)
        follow_overleaf(captions, pages, body)
        article = identify(pages, document.get_metadata_dict(), body)
        if not captions and sum(map(_is_scanned, pages)) > len(pages) / 2:
            return [Figure(article, status="skipped", message=SCAN)]
        regions = Layout(document, pages, captions, body).regions
    crops = {c: Crop(page.index, Rect(*(round(edge, 1) for edge in box))) for c, (page, box) in regions.items()}
    compounds = compounds_in(text)
    figures = [_figure(document, article, group, crops, compounds) for group in _groups(captions, crops)]
    return or_note(figures + _misses(article, text, captions), article)


def reopen(path: Path, page: int, box: tuple[float, float, float, float], side: int | None) -> Image:
    with _opened(path) as document:
        return _draw(document, [Crop(page - 1, Rect(*box))], side)[0]


def first_page(path: Path) -> str:
    """The text of the first page, or nothing if the file cannot be read."""
    try:
        with _opened(path) as document, _reading():
            return str(document[0].get_textpage().get_text_range())
    except ReadError:
        return ""


@contextmanager
def _opened(path: Path) -> Iterator[pdfium.PdfDocument]:
    with _reading():
        document = pdfium.PdfDocument(path)
    with document:
        if len(document) > limits.PAGES:
            raise ReadError(f"The PDF has {len(document):,} pages, over the limit of {limits.PAGES:,}. Split it.")
        yield document


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise ReadError("The PDF is encrypted. Save a copy without the password.") from error
        raise ReadError(f"The PDF is broken or cut off. Fetch it again. {error}") from error


def _draw(document: pdfium.PdfDocument, crops: list[Crop], side: int | None) -> tuple[Image, tuple[int, int]]:
    with _reading():
        return render(document, crops, side)


def _is_scanned(page: Page) -> bool:
    covered = sum(box.area for box in page.graphics) > page.sheet.area / 2
    return covered and sum(len(line.text) for line in page.lines) < STAMP_CHARACTERS


def _groups(captions: list[Caption], crops: dict[Caption, Crop]) -> Iterator[list[Caption]]:
    """The captions of each figure: its own, and any that continue it or only number its page."""
    by_key: dict[labels.Key, list[list[Caption]]] = defaultdict(list)
    ordered: list[list[Caption]] = []
    for caption in captions:
        groups = by_key[caption.label.key]
        worded = [other for other in groups[-1] if other in crops and other.text()] if groups else []
        # Numbers may start again in an appendix, or in the next article.
        if not groups or (worded and caption in crops and _is_another(caption, worded[0])):
            groups.append([])
            ordered.append(groups[-1])
        groups[-1].append(caption)
    for group in ordered:
        listed_only = group[0].label.key.supplementary or not any(caption.text() for caption in group)
        if any(caption in crops for caption in group) or not listed_only:
            yield group


def _is_another(caption: Caption, earlier: Caption) -> bool:
    wording = caption.text()
    return bool(wording) and not caption.continued and wording[:30] != earlier.text()[:30]


def _figure(
    document: pdfium.PdfDocument,
    article: Article,
    group: list[Caption],
    crops: dict[Caption, Crop],
    compounds: set[str],
) -> Figure:
    whole = [caption for caption in group if not caption.continued and caption.text()] or group[:1]
    main = max(whole, key=lambda caption: (caption in crops or caption.listed, len(caption.text())))
    pieces = [c.text(compounds) for c in group if c is main or (c.continued and not c.table)]
    wording = " ".join(dict.fromkeys(filter(None, pieces)))
    figure = Figure(article, main.label.printed, wording or None, main.table, page=main.page.index + 1)
    if parts := [crops[caption] for caption in group if caption in crops]:
        figure.page, figure.box = parts[0].page + 1, (*parts[0].box,)
        figure.draw = partial(_draw, document, parts)
        if len(parts) > 1:
            figure.message = f"Printed on pages {', '.join(str(part.page + 1) for part in parts)}: {STACKED}."
    elif not main.table:
        figure.status, figure.message = "skipped", "The caption was found, but not its figure."
    return figure


def _misses(article: Article, text: str, captions: list[Caption]) -> list[Figure]:
    found = {key for caption in captions for key in labels.covered(caption.label)}
    missing = sorted((key.kind, int(key.number)) for key in labels.cited(text) - found)
    message = "The text cites this figure, but it was not found."
    return [Figure(article, f"{kind.title()} {number}", status="skipped", message=message) for kind, number in missing]
