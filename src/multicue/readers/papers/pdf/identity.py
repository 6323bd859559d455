"""The DOI and licence that a PDF states for itself, as opposed to those of the papers that it cites."""

import re
from collections import Counter

from multicue.readers.papers.figures import Article
from multicue.readers.papers.licences import creative_commons
from multicue.readers.papers.pdf.lines import HYPHEN, Line
from multicue.readers.papers.pdf.pages import Body, Page
from multicue.readers.papers.pdf.paragraphs import paragraphs

_DOI = re.compile(r"\b10\.\d{4,9}/[^\s\"<>]*[A-Za-z0-9]")
_REFERENCES = re.compile(
    r"\W*(\d\.? )?(references?( and notes)?|literature cited|bibliography|works cited)\W*", re.I
)
_CITED = re.compile(r"^\[?\d{1,3}[.\]] |\bet al\b|\(\d{4}\)\.? [A-Z]|\b\d{4}; ?\d+", re.MULTILINE)
_SELF = re.compile(
    r"cite this|citation|to cite|cite as|this version posted|link to this article", re.IGNORECASE
)
_OTHER = re.compile(
    r"\b(refers? to|original article|correction to|erratum|comment(ary)? on|related (article|to)|"
    r"data (are|is) available|deposited|dryad|zenodo|figshare)",
    re.IGNORECASE,
)
_OWN_TERMS = re.compile(
    r"open.?access|this (article|work|paper|preprint|manuscript)|the authors?\b|©|copyright|licensee|made available",
    re.IGNORECASE,
)
_BORROWED = re.compile(
    r"\b(adapted|reproduced|reprinted|modified|redrawn|taken) (from|with|under)", re.IGNORECASE
)
_RETRACTED = re.compile(r"RETRACTED( ARTICLE)?(:|$)|Retracted( [Aa]rticle)?:")


def identify(pages: list[Page], metadata: dict[str, str], body: Body) -> Article:
    """Captions are not among the pages' lines, so the credit for a borrowed figure is never taken."""
    blocks = [_blocks(page, body) for page in pages]
    doi = _doi(pages, blocks[0], metadata)
    heads = [metadata.get("Title", ""), *(line.text for line in (*pages[0].lines, *pages[0].running))]
    return Article(doi, doi, _licence(blocks), any(map(_RETRACTED.match, heads)) or None)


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


def _doi(pages: list[Page], first_page: list[str], metadata: dict[str, str]) -> str | None:
    """From the running heads, the file's properties, or the first page outside its references."""
    running = Counter(doi for page in pages for line in page.running for doi in _dois(line.text))
    stated = [
        doi
        for key in ("Subject", "Title", "Keywords")
        if len(metadata.get(key, "")) < 250
        for doi in _dois(metadata.get(key, ""))
    ]
    if found := [*(doi for doi, _ in running.most_common(1)), *stated]:
        return found[0]
    has_references = any(_REFERENCES.fullmatch(line.text) for line in pages[0].lines)
    candidates = []
    for block in first_page:
        for doi in _dois(block):
            before = block[: block.find(doi.rstrip(")"))]
            line = before.rpartition("\n")[2]
            alone = bool(
                re.fullmatch(r"\W*((doi|https?|dx|org|www|digital object identifier)\W*)*", line, re.I)
            )
            cited = bool(_CITED.search(before)) or len(before) > 300
            if _SELF.search(before):
                candidates.append((0, doi))
            elif not _OTHER.search(before[-100:] + doi) and not (cited and (has_references or not alone)):
                if alone or not re.search(r"[(\[](doi|https?)\S*\s?$", line, re.I):
                    candidates.append((1 if alone else 2, doi))
    if candidates:
        return min(candidates, key=lambda candidate: candidate[0])[1]
    closing = (
        block
        for page in pages[-2:]
        for block in _SELF.split(_text(page.lines))[1:2]
        if "cite this" in _text(page.lines).lower()
    )
    return next((doi for block in closing for doi in _dois(block[:500])), None)


def _licence(blocks: list[list[str]]) -> str | None:
    """From the first page or, failing that, from the last page that states terms for the article."""
    for page in (blocks[0], *reversed(blocks[1:])):
        stating = [block for block in page if _OWN_TERMS.search(block) and not _BORROWED.search(block)]
        if page is blocks[0]:
            stating += [block for block in page if len(block) < 200 and not _BORROWED.search(block)]
        if licence := creative_commons(" ".join(stating)):
            return licence
    return None
