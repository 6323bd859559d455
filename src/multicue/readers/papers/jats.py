"""Figures, tables and identifiers in JATS XML."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from html.entities import html5
from pathlib import Path
from typing import Any

from lxml import etree

from multicue.errors import ReadError
from multicue.readers.papers import labels, limits
from multicue.readers.papers.figures import Article
from multicue.readers.papers.licences import creative_commons

Element = Any

FLOATS = ("fig", "fig-group", "table-wrap", "table-wrap-group")
FORMULAS = ("inline-formula", "disp-formula")
BLOCKS = {
    "title",
    "p",
    "list",
    "list-item",
    "label",
    "def-item",
    "term",
    "def",
    "break",
    "td",
    "th",
    "disp-formula",
}
UNPRINTED = {
    *FLOATS,
    "object-id",
    "annotation",
    "annotation-xml",
    "alt-text",
    "long-desc",
    "supplementary-material",
}


@dataclass
class Float:
    """A figure or table. Each of its `graphics` lists the names of one picture's alternatives, best first."""

    label: str | None
    caption: str | None
    table: bool
    graphics: list[list[str]]
    licence: str | None
    """The figure's own terms, where it has any."""


def parse(path: Path) -> list[Element]:
    """The articles in a file, without namespaces. No DTD or external entity is read."""
    if path.stat().st_size > limits.XML_BYTES:
        raise ReadError(f"The XML is larger than the limit of {limits.XML_BYTES // limits.MEGABYTE} MB.")
    data = re.sub(rb"&([A-Za-z][A-Za-z0-9]*;)", _numeric_entity, path.read_bytes())
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(data.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        if "depth" in error.msg:
            raise ReadError(f"The XML is nested deeper than the limit of {limits.XML_DEPTH} levels.") from error
        raise ReadError(f"The XML is broken or cut off: {error.msg}. Fetch it again.") from error
    for element in root.iter(etree.Element):
        if element.tag[0] == "{":
            element.tag = element.tag.rpartition("}")[2]
    if not (articles := list(root.iter("article"))):
        raise ReadError(f"The XML holds no JATS article: its root is <{root.tag}>.")
    return articles


def identify(article: Element) -> Article:
    """The article's own identifiers and terms, never those of a sub-article or a reference."""
    ids = {node.get("pub-id-type"): text(node) for node in article.iterfind("front/article-meta/article-id")}
    pmc = ids.get("pmcid") or ids.get("pmc")
    notices = article.iterfind("front/article-meta/related-article")
    retracted = any(notice.get("related-article-type") == "retraction-forward" for notice in notices)
    return Article(
        id=f"PMC{pmc.removeprefix('PMC')}" if pmc else ids.get("doi") or ids.get("publisher-id"),
        doi=ids.get("doi"),
        licence=_licence(article.find("front/article-meta")),
        retracted=retracted or None,
    )


def title(article: Element) -> str | None:
    return text(article.find("front/article-meta/title-group/article-title"))


def floats(article: Element) -> Iterator[Float]:
    """Every figure and table, wherever it stands, in the order of the file."""
    for element in article.iter(*FLOATS):
        graphics = _graphics(element)
        if element.tag.endswith("-group") and not graphics:
            continue
        parent = element.getparent()
        lineage = [parent, element] if parent.tag == f"{element.tag}-group" else [element]
        label = " ".join(filter(None, (text(node.find("label")) for node in lineage)))
        if labels.opening(own := text(element.find("label")) or ""):
            label = own  # Not merely "(a)", which needs its group's number.
        caption = " ".join(filter(None, (text(node.find("caption")) for node in lineage)))
        printed = labels.opening(label)
        table = element.tag.startswith("table") or bool(printed and printed.key.kind == "table")
        yield Float(label.rstrip(" .:|") or None, caption or None, table, graphics, _licence(element))


def pictures(article: Element) -> list[str]:
    """The names of all images that belong to figures, tables, formulas and the running text."""
    return [
        href(node)
        for node in article.iter("graphic", "inline-graphic")
        if node.tag == "inline-graphic" or next(node.iterancestors(*FLOATS, *FORMULAS), None) is not None
    ]


def links(article: Element, *tags: str) -> list[str]:
    return [href(node) for node in article.iter(*tags)]


def href(element: Element) -> str:
    return next((str(value) for name, value in element.items() if name.endswith("href")), "")


def text(element: Element | None) -> str | None:
    """All that a reader would see of an element, on one line."""
    return None if element is None else " ".join(_spelled(element).split()) or None


def _spelled(element: Element) -> str:
    if element.tag is etree.Entity:
        return html5.get(f"{element.name};", str(element.text))
    if element.tag in UNPRINTED:
        return " " if element.tag in FLOATS else ""
    if element.tag == "tex-math":
        formula = (element.text or "").rpartition(r"\begin{document}")[2].partition(r"\end{document}")[0]
        return formula.strip().strip("$")
    if element.tag == "alternatives":
        forms = sorted(element, key=lambda form: form.tag == "tex-math")
        return next((spelled for form in forms if (spelled := _spelled(form)).strip()), "")
    repeated = "tex-math" if element.tag in FORMULAS and element.find("math") is not None else None
    parts = [element.text or ""]
    for child in element:
        parts += ["" if child.tag == repeated else _spelled(child), child.tail or ""]
    return f" {''.join(parts)} " if element.tag in BLOCKS else "".join(parts)


def _graphics(element: Element) -> list[list[str]]:
    sets: dict[Element, list[Element]] = {}
    for graphic in element.iter("graphic"):
        if next(graphic.iterancestors(*FLOATS, *FORMULAS, "caption", "table")) is element:
            parent = graphic.getparent()
            sets.setdefault(parent if parent.tag == "alternatives" else graphic, []).append(graphic)
    # A thumbnail may also stand beside its picture, outside any <alternatives>.
    full = [found for found in sets.values() if not all(map(_is_thumbnail, found))] or sets.values()
    return [[href(graphic) for graphic in sorted(found, key=_is_thumbnail)] for found in full]


def _is_thumbnail(graphic: Element) -> bool:
    return "thumb" in graphic.get("content-type", "") + graphic.get("specific-use", "")


def _licence(owner: Element | None) -> str | None:
    if owner is None:
        return None
    terms = [*owner.iterfind("permissions/license"), *owner.iterfind("license")]
    addresses = [address for node in terms for inner in node.iter(etree.Element) if (address := href(inner))]
    wording = " ".join(filter(None, map(text, terms)))
    statement = text(owner.find(".//copyright-statement"))
    short = creative_commons(" ; ".join([*addresses, wording, statement or ""]))
    return short or wording or next(iter(addresses), statement)


def _numeric_entity(match: re.Match[bytes]) -> bytes:
    """JATS takes its named entities from the same sets as HTML, so its DTD is not needed."""
    characters = html5.get(match[1].decode("ascii"))
    return b"".join(b"&#%d;" % ord(character) for character in characters) if characters else match[0]
