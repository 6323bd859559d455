"""Opening DICOM files leniently, and keeping what pydicom says of them private."""

import logging
import warnings
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydicom import Dataset, dcmread, uid
from pydicom.multival import MultiValue

from multicue.errors import ReadError
from multicue.readers.limits import MAX_DICOM_BYTES

CUT_OFF = "The DICOM file is cut off or damaged"

_META_START = 144
"""The preamble, the prefix, and the element that gives the length of the rest of the file meta."""

_SYNTAXES = {
    (True, True): uid.ImplicitVRLittleEndian,
    (False, True): uid.ExplicitVRLittleEndian,
    (False, False): uid.ExplicitVRBigEndian,
}
"""By whether the types are implicit, and whether the bytes are little-endian."""


@contextmanager
def opened(path: str, keywords: Sequence[str] | None = None) -> Iterator[Dataset]:
    """A whole file, or only these `keywords` of its header.

    pydicom parses a value when it is first used, and quotes it in warnings, logs and exceptions.
    So all use of the dataset belongs inside this block, which lets none of those out.
    """
    logger = logging.getLogger("pydicom")
    level = logger.level
    logger.setLevel(logging.CRITICAL + 1)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield _read(path, keywords)
    except ReadError:
        raise
    except Exception as error:
        raise ReadError(f"{CUT_OFF} ({type(error).__name__}).") from None
    finally:
        logger.setLevel(level)


def values(dataset: Dataset, keyword: str) -> list[Any]:
    """An element's values: none if it is absent, empty or malformed."""
    try:
        value = dataset.get(keyword)
    except (ValueError, TypeError, OverflowError):
        return []
    return [item for item in (value if isinstance(value, MultiValue | list) else [value]) if item not in (None, "")]


def text(dataset: Dataset, keyword: str) -> str:
    """An element as it is written, without padding."""
    return "\\".join(str(value).strip() for value in values(dataset, keyword))


def numbers(dataset: Dataset, keyword: str) -> list[float]:
    """An element's numbers: none if any is malformed. Some scanners write a decimal comma."""
    try:
        return [float(str(value).replace(",", ".")) for value in values(dataset, keyword)]
    except ValueError:
        return []


def _read(path: str, keywords: Sequence[str] | None) -> Dataset:
    _check_inflated_size(path)
    if keywords is not None:
        return dcmread(path, force=True, stop_before_pixels=True, specific_tags=list(keywords))
    _check_size(Path(path).stat().st_size)
    dataset = dcmread(path, force=True)
    if not dataset.file_meta.get("TransferSyntaxUID"):
        implicit, little = dataset.original_encoding
        dataset.file_meta.TransferSyntaxUID = _SYNTAXES[bool(implicit), bool(little)]
    return dataset


def _check_inflated_size(path: str) -> None:
    """pydicom inflates a deflated file whole, even for its header, and it may grow a thousandfold."""
    with Path(path).open("rb") as file:
        head = file.read(1024)
        if head[128:132] != b"DICM" or uid.DeflatedExplicitVRLittleEndian.encode() not in head:
            return
        file.seek(_META_START + int.from_bytes(head[_META_START - 4 : _META_START], "little"))
        inflater, size = zlib.decompressobj(-zlib.MAX_WBITS), 0
        while not inflater.eof and (packed := file.read(2**14)):
            size += len(inflater.decompress(packed))
            _check_size(size)


def _check_size(size: int) -> None:
    if size > MAX_DICOM_BYTES:
        raise ReadError(f"The DICOM file is over the limit of {MAX_DICOM_BYTES:,} bytes. Export fewer frames.")
