"""Telling a paper's format from its first bytes."""

import re

HEAD_BYTES = 16_384
"""Enough to pass an XML file's comments and declarations."""

_JATS_DECLARATION = re.compile(rb"<!DOCTYPE\s+(article|pmc-articleset)\b[^>]*(NLM|JATS|nlm|jats)")
_JATS_ROOT = re.compile(rb"<(\w+:)?(article|pmc-articleset)[\s>]")
_JATS_SIGN = re.compile(rb"<(\w+:)?(front|body|fig|floats-group|processing-meta)[\s>/]|article-type=|dtd-version=")
_WEB_PAGE = re.compile(rb"<html[\s>]|<!doctype html", re.IGNORECASE)


def is_pdf(head: bytes) -> bool:
    return b"%PDF-" in head[:1024]


def is_archive(head: bytes) -> bool:
    """Whether this starts a gzip, zip or tar file."""
    return head.startswith((b"\x1f\x8b", b"PK\x03\x04")) or head[257:262] == b"ustar"


def is_jats(head: bytes) -> bool:
    head = head.replace(b"\0", b"")  # Markup in UTF-16 then reads as ASCII.
    if _JATS_DECLARATION.search(head):
        return True
    root = _JATS_ROOT.search(head)
    return bool(root and _JATS_SIGN.search(head) and not _WEB_PAGE.search(head, 0, root.start()))
