"""What triage needs to know of a file, read without its pixels."""

from dataclasses import dataclass

import numpy as np
from pydicom import Dataset, uid

from multicue.errors import ReadError
from multicue.readers.dicom.datasets import CUT_OFF, numbers, opened, text
from multicue.readers.dicom.pseudonyms import pseudonym

KEYWORDS = (
    *("SOPClassUID", "SOPInstanceUID", "SeriesInstanceUID", "StudyInstanceUID", "PatientID"),
    *("Modality", "ImageType", "PresentationIntentType", "Rows"),
    *("InstanceNumber", "ImagePositionPatient", "ImageOrientationPatient"),
)

_PICTURES = ("Image Storage", "Volume Storage", "Parametric Map")
"""In the standard's names of the classes that show anatomy. Doses and segmentations have pixels too."""


@dataclass(frozen=True, slots=True)
class Header:
    """Identifiers are pseudonyms. `unsuitable` says why the file is not worth labelling, if it is not."""

    patient: str | None
    series: str | None
    instance: str | None
    modality: str
    position: tuple[float, float]
    """Depth along the slice's normal, then instance number."""
    unsuitable: str | None
    value: str | None


def read_header(path: str, key: bytes, tag: str | None) -> Header:
    """Raises ReadError if the header is cut off. `value` is that of `tag`."""
    with opened(path, [*KEYWORDS, tag] if tag else KEYWORDS) as dataset:
        patient, study = text(dataset, "PatientID"), text(dataset, "StudyInstanceUID")
        series, instance = text(dataset, "SeriesInstanceUID"), text(dataset, "SOPInstanceUID")
        number = (numbers(dataset, "InstanceNumber") or [0.0])[0]
        # Careless anonymisers give many files one UID, so a UID alone does not make two files alike.
        return Header(
            patient=pseudonym(key, "patient", patient) or pseudonym(key, "study", study),
            series=pseudonym(key, "series", series and f"{patient}/{series}"),
            instance=pseudonym(key, "instance", instance and f"{patient}/{series}/{instance}/{number}"),
            modality=text(dataset, "Modality").upper(),
            position=(_depth(dataset), number),
            unsuitable=_unsuitable(dataset),
            value=(text(dataset, tag) or None) if tag else None,
        )


def _unsuitable(dataset: Dataset) -> str | None:
    kind = uid.UID(text(dataset, "SOPClassUID") or text(dataset.file_meta, "MediaStorageSOPClassUID"))
    if kind == uid.MediaStorageDirectoryStorage:
        return "A DICOMDIR: an index of files, not an image."
    standard = kind.type == "SOP Class"  # Then its name is the standard's, not the file's.
    whole = "SOPInstanceUID" in dataset
    if whole and standard and not any(words in kind.name for words in _PICTURES):
        return f"Not an image: {kind.name.removesuffix(' Storage')}."
    if "Rows" not in dataset:
        if whole and not standard:
            return "Not an image: a DICOM object without pixels."
        raise ReadError(f"{CUT_OFF}: it ends before its image.")
    if "LOCALIZER" in text(dataset, "ImageType").upper():
        return "A localizer, taken to plan a scan."
    if text(dataset, "PresentationIntentType").upper() == "FOR PROCESSING" or (
        standard and kind.name.endswith("For Processing")
    ):
        return "A FOR PROCESSING image: raw detector values, not meant for viewing."
    return None


def _depth(dataset: Dataset) -> float:
    corner, axes = numbers(dataset, "ImagePositionPatient"), numbers(dataset, "ImageOrientationPatient")
    if len(corner) != 3:
        return 0.0
    return float(np.cross(axes[:3], axes[3:]) @ corner) if len(axes) == 6 else corner[2]
