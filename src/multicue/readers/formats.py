"""Telling a file's format by its content."""

import re
import zipfile
from enum import StrEnum
from pathlib import Path

from multicue.errors import ReadError


class Format(StrEnum):
    IMAGE = "image"
    DICOM = "dicom"
    PAPER = "paper"
    """A PDF, an article package or a PMC id."""
    JATS = "jats"
    CAPTION = "caption"
    """No file: a caption alone."""
    OTHER = "other"


PMC_ID = re.compile(r"PMC\d+(\.\d+)?", re.IGNORECASE)

IMAGE_SIGNATURES = {
    "PNG": rb"\x89PNG",
    "JPEG": rb"\xff\xd8\xff",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "GIF": rb"GIF8[79]a",
    "BMP": rb"BM.{12}.\0\0\0",
    "WEBP": rb"RIFF.{4}WEBP",
    "JPEG2000": rb"\0\0\0\x0cjP  |\xff\x4f\xff\x51",
    "AVIF": rb".{4}ftypavi[fs]",
    "PPM": rb"P[1-6]\s+(#[^\n]*\n\s*)*\d+\s+\d+\s",
}
"""By Pillow's names. Its other formats are rare, or run an outside program, as EPS does."""

HEAD_BYTES = 16_384
"""Enough to pass an XML file's comments and declarations."""
_IMAGE = re.compile(b"|".join(IMAGE_SIGNATURES.values()), re.DOTALL)
# Without a preamble, a file opens with an early element of group 2 or 8, then its type or a short length.
_DICOM = re.compile(rb".{128}DICM|([\x02\x08]\0.\0|\0\x08\0.)([A-Z]{2}|.\0\0\0)", re.DOTALL)
_XML = re.compile(rb"(\xef\xbb\xbf|\xff\xfe|\xfe\xff)?[\s\0]*<")
_JATS_DECLARATION = re.compile(rb"<!DOCTYPE\s+(article|pmc-articleset)\b[^>]*(NLM|JATS|nlm|jats)")
_JATS_ROOT = re.compile(rb"<(\w+:)?(article|pmc-articleset)[\s>]")
_JATS_SIGN = re.compile(rb"<(\w+:)?(front|body|fig|floats-group|processing-meta)[\s>/]|article-type=|dtd-version=")
_WEB_PAGE = re.compile(rb"<html[\s>]|<!doctype html", re.IGNORECASE)


def format_of(path: Path) -> Format:
    """What a file holds, judged by its first bytes. Raises ReadError if it cannot be opened."""
    head = read_head(path)
    if _DICOM.match(head):  # First, because a DICOM preamble may be a TIFF header.
        return Format.DICOM
    if _IMAGE.match(head):
        return Format.IMAGE
    if _XML.match(head):
        return Format.JATS if is_jats(head) else Format.OTHER
    if is_archive(head):
        from multicue.readers.papers.archives import holds_article

        return Format.PAPER if not _is_office_file(path) and holds_article(path) else Format.OTHER
    return Format.PAPER if is_pdf(head) else Format.OTHER


def read_head(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(HEAD_BYTES)
    except OSError as error:
        raise ReadError(f"The file cannot be opened: {error.strerror}.") from None


def is_pdf(head: bytes) -> bool:
    return bool(re.search(rb"%PDF-\d", head[:1024]))


def is_archive(head: bytes) -> bool:
    """Whether this starts a gzip, zip or tar file."""
    return head.startswith((b"\x1f\x8b", b"PK\x03\x04")) or head[257:262] == b"ustar"


def is_jats(head: bytes) -> bool:
    head = head.replace(b"\0", b"")  # Markup in UTF-16 then reads as ASCII.
    if _JATS_DECLARATION.search(head):
        return True
    root = _JATS_ROOT.search(head)
    return bool(root and _JATS_SIGN.search(head) and not _WEB_PAGE.search(head, 0, root.start()))


def _is_office_file(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return "[Content_Types].xml" in archive.namelist()
    except zipfile.BadZipFile:
        return False
