"""Writing DICOM files: one picture in the many forms that archives hold."""

import imagecodecs
import numpy as np
from pydicom import Dataset, FileMetaDataset, dcmwrite, uid
from pydicom.encaps import encapsulate

LOSSLESS_SYNTAXES = {
    "implicit": uid.ImplicitVRLittleEndian,
    "explicit": uid.ExplicitVRLittleEndian,
    "big-endian": uid.ExplicitVRBigEndian,
    "deflated": uid.DeflatedExplicitVRLittleEndian,
    "rle": uid.RLELossless,
    "jpeg-lossless": uid.JPEGLosslessSV1,
    "jpeg-ls": uid.JPEGLSLossless,
    "jpeg-2000": uid.JPEG2000Lossless,
}

FORMS = ("8-bit", "12-bit", "16-bit", "monochrome1", "inverse-shape", "signed", "rescaled", "negative-slope")

IDENTIFYING_KEYWORDS = (
    *(
        "PatientName",
        "PatientID",
        "OtherPatientNames",
        "PatientAddress",
        "PatientBirthDate",
        "PatientComments",
    ),
    *("AccessionNumber", "InstitutionName", "ReferringPhysicianName", "OperatorsName", "StationName"),
    *("StudyID", "StudyDate", "StudyDescription", "SeriesDescription", "ProtocolName", "ImageComments"),
    *("StudyInstanceUID", "DeviceSerialNumber"),
)


def dicom_dataset(pixels, *, syntax=uid.ExplicitVRLittleEndian, **tags):
    """A radiograph with these stored values, or no pixels for None. A tag given as None is left out.

    Colour needs `SamplesPerPixel=3`, and several frames `NumberOfFrames`.
    """
    settings = {
        "SOPClassUID": uid.ComputedRadiographyImageStorage,
        "SOPInstanceUID": uid.generate_uid(),
        "SeriesInstanceUID": uid.generate_uid(),
        "StudyInstanceUID": uid.generate_uid(),
        "Modality": "CR",
    }
    if pixels is not None:
        frames = pixels if tags.get("NumberOfFrames", 1) > 1 else pixels[None]
        bits = tags.get("BitsStored", 8 * pixels.itemsize)
        settings |= {
            "Rows": frames.shape[1],
            "Columns": frames.shape[2],
            "SamplesPerPixel": 1,
            "PlanarConfiguration": 0 if frames.ndim == 4 else None,
            "PhotometricInterpretation": "RGB" if frames.ndim == 4 else "MONOCHROME2",
            "BitsAllocated": 8 * pixels.itemsize,
            "BitsStored": bits,
            "HighBit": bits - 1,
            "PixelRepresentation": int(pixels.dtype.kind == "i"),
        }
    dataset = Dataset()
    dataset.update({keyword: value for keyword, value in (settings | tags).items() if value is not None})
    dataset.file_meta = FileMetaDataset()
    dataset.file_meta.TransferSyntaxUID = syntax
    if pixels is not None:
        _store(dataset, frames, syntax)
    return dataset


def write_dicom(path, pixels, *, syntax=uid.ExplicitVRLittleEndian, **tags):
    """Write `dicom_dataset` as a file, and return its path."""
    return save(path, dicom_dataset(pixels, syntax=syntax, **tags))


def save(path, dataset):
    path.parent.mkdir(parents=True, exist_ok=True)
    dcmwrite(path, dataset, enforce_file_format=True)
    return path


def write_radiograph(path, greys, form="12-bit", *, window=True, **tags):
    """Write an 8-bit picture in one of `FORMS`, such that a viewer shows that picture."""
    deep = np.rint(np.asarray(greys) * (4095 / 255)).astype(np.uint16)
    inverted = {"PhotometricInterpretation": "MONOCHROME1"}
    # Stored values, their tags, and the measured values that are black and white before any inversion.
    stored, settings, (low, high) = {
        "8-bit": (np.asarray(greys, np.uint8), {"BitsStored": 8}, (0, 255)),
        "12-bit": (deep, {}, (0, 4095)),
        "16-bit": (np.asarray(greys, np.uint16) * 257, {"BitsStored": 16}, (0, 65535)),
        "monochrome1": (4095 - deep, inverted, (0, 4095)),
        "inverse-shape": (4095 - deep, inverted | {"PresentationLUTShape": "INVERSE"}, (0, 4095)),
        "signed": (deep.astype(np.int16) - 2048, {}, (-2048, 2047)),
        "rescaled": (deep, {"RescaleSlope": 0.5, "RescaleIntercept": -1024}, (-1024, 1023.5)),
        "negative-slope": (4095 - deep, {"RescaleSlope": -1, "RescaleIntercept": 4095}, (0, 4095)),
    }[form]
    if window:
        settings |= {"WindowCenter": (low + high + 1) / 2, "WindowWidth": high - low + 1}
    return write_dicom(path, stored, **{"BitsStored": 12} | settings | tags)


def identifying_tags(marker):
    """`marker` in every identifying field. pydicom warns that it is no date and no UID."""
    return dict.fromkeys(IDENTIFYING_KEYWORDS, marker)


def _store(dataset, frames, syntax):
    if syntax in (uid.JPEGLosslessSV1, uid.JPEGExtended12Bit, uid.JPEGBaseline8Bit):
        bits = dataset.BitsStored
        codes = frames.view(f"u{frames.itemsize}") & (2**bits - 1)
        options = {"lossless": True, "predictor": 1} if syntax == uid.JPEGLosslessSV1 else {"level": 98}
        streams = [imagecodecs.jpeg8_encode(frame, bitspersample=bits, **options) for frame in codes]
        dataset.add_new("PixelData", "OB", encapsulate(streams))
        return
    order = "<" if syntax.is_little_endian else ">"
    data = frames.astype(frames.dtype.newbyteorder(order)).tobytes()
    dataset.add_new("PixelData", "OW" if frames.itemsize > 1 else "OB", data)
    if syntax.is_compressed:
        dataset.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
        plugin = "pydicom" if syntax == uid.RLELossless else ""
        dataset.compress(syntax, encoding_plugin=plugin, generate_instance_uid=False)
