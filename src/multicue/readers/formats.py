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

_HEAD_BYTES = 1024
_IMAGE = re.compile(b"|".join(IMAGE_SIGNATURES.values()), re.DOTALL)
# Without a preamble, a file opens with an early element of group 2 or 8, then its type or a short length.
_DICOM = re.compile(rb".{128}DICM|([\x02\x08]\0.\0|\0\x08\0.)([A-Z]{2}|.\0\0\0)", re.DOTALL)
_XML = re.compile(rb"(\xef\xbb\xbf|\xff\xfe|\xfe\xff)?[\s\0]*<")
_ARCHIVE = re.compile(rb"\x1f\x8b|PK\x03\x04|.{257}ustar", re.DOTALL)
_PDF = re.compile(rb"%PDF-\d")


def format_of(path: Path) -> Format:
    """What a file holds, judged by its first bytes. Raises ReadError if it cannot be opened."""
    try:
        with path.open("rb") as file:
            head = file.read(_HEAD_BYTES)
    except OSError as error:
        raise ReadError(f"The file cannot be opened: {error.strerror}.") from None
    if _DICOM.match(head):  # First, because a DICOM preamble may be a TIFF header.
        return Format.DICOM
    if _IMAGE.match(head):
        return Format.IMAGE
    if _XML.match(head):
        return Format.JATS if _is_paper(path) else Format.OTHER
    if _ARCHIVE.match(head):
        return Format.PAPER if not _is_office_file(path) and _is_paper(path) else Format.OTHER
    return Format.PAPER if _PDF.search(head) else Format.OTHER


def _is_paper(path: Path) -> bool:
    from multicue.readers.papers import is_paper

    return is_paper(path)


def _is_office_file(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return "[Content_Types].xml" in archive.namelist()
    except zipfile.BadZipFile:
        return False
