"""The DOI and licence that a PDF states for itself, as opposed to those of the papers that it cites."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain

from multicue.readers.papers.figures import Article
from multicue.readers.papers.licences import creative_commons
from multicue.readers.papers.pdf.furniture import in_margin
from multicue.readers.papers.pdf.lines import Line
from multicue.readers.papers.pdf.pages import Body, Page
from multicue.readers.papers.pdf.paragraphs import paragraphs
from multicue.readers.papers.pdf.words import HYPHEN

SHORT = 250
"""Longer text than this, in characters, is an abstract or running text, where a DOI is another paper's."""

_LEAD = re.compile(r"\W*((doi|https?|dx|org|www|digital object identifier)\W*)*", re.IGNORECASE)
_BRACKET = re.compile(r"[(\[](doi|https?)\S*\s?$", re.IGNORECASE)
_DOI = re.compile(r"\b10\.\d{4,9}/[^\s\"<>]*[A-Za-z0-9]")
_REFERENCES = re.compile(r"\W*(\d\.? )?(references?( and notes)?|literature cited|bibliography|works cited)\W*", re.I)
_CITED = re.compile(r"^\[?\d{1,3}[.\]] |\bet al\b|\(\d{4}\)\.? [A-Z]|\b\d{4}; ?\d+", re.MULTILINE)
_SELF = re.compile(r"cite this|citation|to cite|cite as|this version posted|link to this article", re.IGNORECASE)
_OTHER = re.compile(
    r"\b(refers? to|original article|correction to|erratum|comment(ary)? on|related (article|to)|"
    r"data (are|is) available|deposited|dryad|zenodo|figshare)",
    re.IGNORECASE,
)
_OWN_TERMS = re.compile(
    r"open.?access|this (article|work|paper|preprint|manuscript)|the authors?\b"
    r"|©|copyright|licensee|made available",
    re.IGNORECASE,
)
_BORROWED = re.compile(r"\b(adapted|reproduced|reprinted|modified|redrawn|taken) (from|with|under)", re.IGNORECASE)
_RETRACTED = re.compile(r"RETRACTED( ARTICLE)?(:|$)|Retracted( [Aa]rticle)?:")


def identify(pages: list[Page], metadata: dict[str, str], body: Body) -> Article:
    """Captions are not among the pages' lines, so the credit for a borrowed figure is never taken."""
    first = pages[0]
    properties = [metadata.get(key, "") for key in ("Subject", "Title", "Keywords")]
    running = Counter(doi for page in pages for line in page.running for doi in _dois(line.text))
    dois = chain(
        (doi for doi, _ in running.most_common(1)),
        (doi for value in properties if len(value) < SHORT for doi in _dois(value)),
        _first_page_dois(first, body),
        _closing_dois(pages),
    )
    doi = next(dois, None)
    heads = [metadata.get("Title", ""), *(line.text for line in (*first.lines, *first.running))]
    return Article(doi, doi, _licence(pages, body), any(map(_RETRACTED.match, heads)) or None)


def _blocks(page: Page, body: Body) -> list[str]:
    lines = [*page.lines, *page.running]
    turns = sorted({line.turn for line in lines})
    return [_text(run) for turn in turns for run in paragraphs((o for o in lines if o.turn == turn), body)]


def _text(run: list[Line]) -> str:
    """A paragraph, with addresses that break across lines made whole."""
    text = "\n".join(line.text for line in run).replace(f"{HYPHEN}\n", "-")
    return re.sub(r"(\b10\.(?:\d{4,9}(?:/\S*)?)?(?<=[/._-]))\n(?=[a-z\d]\S*[\d.]|S\d)", r"\1", text)


def _dois(text: str) -> list[str]:
    found = [re.sub(r"/-/DC\w+$", "", doi) for doi in _DOI.findall(text)]
    return [doi + ")" * (doi.count("(") > doi.count(")")) for doi in found]


def _first_page_dois(page: Page, body: Body) -> list[str]:
    """Best first: in the head or foot, in "Cite this", alone on a line, then any that cites nothing."""
    has_references = any(_REFERENCES.fullmatch(line.text) for line in page.lines)
    edges = {doi for line in page.lines if in_margin(page, line.place) for doi in _dois(line.text)}
    ranked = []
    for block in _blocks(page, body):
        for doi in _dois(block):
            before = block[: block.find(doi.rstrip(")"))]
            line = before.rpartition("\n")[2]
            alone, own = bool(_LEAD.fullmatch(line)), bool(_SELF.search(before))
            cited = (_CITED.search(before) or len(before) > SHORT) and (has_references or not alone)
            bracketed = not alone and _BRACKET.search(line)
            if own or not (cited or bracketed or _OTHER.search(before[-100:] + doi)):
                ranked.append(((doi not in edges, not own, not alone), doi))
    return [doi for _, doi in sorted(ranked, key=lambda item: item[0])]


def _closing_dois(pages: list[Page]) -> Iterator[str]:
    for page in pages[-2:]:
        if match := re.search(r"cite this article", text := _text(page.lines), re.IGNORECASE):
            yield from _dois(text[match.end() : match.end() + 2 * SHORT])


def _licence(pages: list[Page], body: Body) -> str | None:
    """From the first page or, failing that, from the last page that states terms for the article."""
    for page in (pages[0], *reversed(pages[1:])):
        if not creative_commons(" ".join(line.text for line in (*page.lines, *page.running))):
            continue
        blocks = [block for block in _blocks(page, body) if not _BORROWED.search(block)]
        stating = [b for b in blocks if _OWN_TERMS.search(b) or (page.index == 0 and len(b) < SHORT)]
        if licence := creative_commons(" ".join(stating)):
            return licence
    return None
