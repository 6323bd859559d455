"""Choosing, by their headers, the DICOM files that are worth decoding."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from multicue.errors import ReadError, UsageError
from multicue.readers.source import Source

if TYPE_CHECKING:
    from multicue.readers.dicom.headers import Header

SLICED = {"CT", "MR", "PT"}
"""Modalities whose series are stacks of similar slices."""

CODED_TAGS = (
    *("BodyPartExamined", "ViewPosition", "Modality", "Laterality", "ImageLaterality", "PatientPosition"),
    *("PatientOrientation", "ImageType", "PhotometricInterpretation", "ScanningSequence", "MRAcquisitionType"),
)
"""The tags whose value may be shown: short codes that describe the image, not the person."""


def triage(
    sources: Sequence[Source],
    modalities: Collection[str] | None,
    per_series: int | None,
    tag: str | None = None,
    classes: Sequence[Hashable] | None = None,
) -> list[Source]:
    """The same sources, with DICOM files given their pseudonyms and, if not to be read, the reason.

    With `classes`, one for each source, repeats and slices are counted within each class, so none is lost.
    """
    keyword = _coded_tag(tag) if tag else None
    wanted = _modalities(modalities)
    if per_series is not None and per_series < 1:
        raise UsageError(f"Cannot read {per_series} slices of a series. Ask for 1 or more.")
    triaged = list(sources)
    pending = [n for n, s in enumerate(sources) if s.is_dicom and s.status == "ok" and s.series is None]
    if not pending:
        return triaged

    from multicue.readers.dicom.headers import read_header
    from multicue.readers.dicom.pseudonyms import pseudonym, secret_key

    key = secret_key()
    instances: set[Hashable] = set()
    stacks: dict[Hashable, dict[int, Header]] = defaultdict(dict)
    for n in pending:
        alone = pseudonym(key, "series", sources[n].path)
        try:
            header = read_header(sources[n].path, key, keyword)
        except ReadError as error:
            triaged[n] = replace(sources[n], series=alone).settled("error", str(error))
            continue
        triaged[n] = replace(sources[n], group=header.patient, series=header.series or alone, header=header.value)
        label = classes[n] if classes else None
        if reason := _reason_to_skip(header, wanted, repeated=(header.instance, label) in instances):
            triaged[n] = triaged[n].settled("skipped", reason)
        elif header.modality in SLICED and header.series:
            stacks[header.series, label][n] = header
        instances.add((header.instance, label))
    for stack in stacks.values():
        for n in _unsampled(stack, per_series or len(stack)):
            reason = f"Its series is sampled: {per_series} evenly spaced slices of {len(stack)} are read."
            triaged[n] = triaged[n].settled("skipped", reason)
    return triaged


def _coded_tag(tag: str) -> str:
    for keyword in CODED_TAGS:
        if keyword.casefold() == tag.casefold():
            return keyword
    raise UsageError(
        f"The tag {tag!r} is not among those known not to identify a patient. Use one of: {', '.join(CODED_TAGS)}."
    )


def _modalities(modalities: Collection[str] | None) -> set[str]:
    names = modalities.split(",") if isinstance(modalities, str) else modalities or ()
    return {name.strip().upper() for name in names}


def _reason_to_skip(header: Header, wanted: set[str], *, repeated: bool) -> str | None:
    if header.unsuitable:
        return header.unsuitable
    if wanted and header.modality not in wanted:
        return f"Its modality is not {' or '.join(sorted(wanted))}."
    if header.instance and repeated:
        return "A repeated instance: an earlier file has the same SOP Instance UID."
    return None


def _unsampled(stack: dict[int, Header], count: int) -> set[int]:
    """All but the middle slice of each of `count` equal runs. The ends of a stack often show only air."""
    order = sorted(stack, key=lambda n: stack[n].position)
    count = min(count, len(order))
    return set(order) - {order[(2 * run + 1) * len(order) // (2 * count)] for run in range(count)}
