"""Figures and tables in a PDF, found from its layout alone.

Text becomes `lines` and `pages`; `captions` finds the labelled paragraphs; `layout` gives each a region; and
`assembly` makes figures of them.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

import pypdfium2 as pdfium
import pypdfium2.raw as raw
from PIL.Image import Image

from multicue.errors import ReadError
from multicue.readers.papers import limits
from multicue.readers.papers.figures import Figure
from multicue.readers.papers.pdf import furniture
from multicue.readers.papers.pdf.assembly import assemble
from multicue.readers.papers.pdf.captions import find_captions
from multicue.readers.papers.pdf.geometry import Rect
from multicue.readers.papers.pdf.identity import identify
from multicue.readers.papers.pdf.layout import Layout
from multicue.readers.papers.pdf.pages import Page, body_of, read_pages
from multicue.readers.papers.pdf.rendering import Crop, render
from multicue.readers.papers.pdf.sequels import follow_overleaf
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
    return assemble(article, text, captions, crops, partial(_draw, document))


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
