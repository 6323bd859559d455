import logging
import os
import warnings

import numpy as np
import pytest
from dicom_files import (
    FORMS,
    LOSSLESS_SYNTAXES,
    dicom_dataset,
    identifying_tags,
    save,
    write_dicom,
    write_radiograph,
)
from numpy.testing import assert_allclose, assert_array_equal
from pydicom import Dataset, dcmread, uid
from pydicom.encaps import encapsulate, get_frame
from pydicom.pixels import apply_modality_lut, apply_windowing, convert_color_space

from multicue import cache
from multicue.errors import TableError, UsageError
from multicue.readers import discover, load, read_labels, reopen

GREYS = np.add.outer(np.arange(40) * 3, np.arange(60) * 2).astype(np.uint8)
DEEP = GREYS.astype(np.uint16) * 16
COLOURS = np.dstack([GREYS, GREYS[::-1], GREYS // 2])
NOISE = np.random.default_rng(0).integers(0, 256, (64, 64), np.uint8)
COMPRESSED = [name for name, syntax in LOSSLESS_SYNTAXES.items() if syntax.is_compressed]
MARKER = "ZQXMARKER"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "scan"


def sample(path, side=1024):
    (source,) = discover([path])
    (found,) = load(source, side)
    assert found.record.is_dicom
    return found


def read(path):
    found = sample(path)
    assert found.record.status == "ok", found.record.message
    return np.asarray(found.image)


def item(**tags):
    dataset = Dataset()
    dataset.update(tags)
    return dataset


def lut(first, bits, entries, vr="OW"):
    table = Dataset()
    table.add_new("LUTDescriptor", "SS" if first < 0 else "US", [len(entries), first, bits])
    table.add_new("LUTData", vr, np.array(entries, "<u2").tobytes() if vr == "OW" else list(entries))
    return [table]


def row(*values, dtype=np.uint16):
    return np.array([values], dtype)


@pytest.mark.parametrize("syntax", LOSSLESS_SYNTAXES)
@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("window", [True, False])
def test_every_form_of_a_radiograph_gives_its_pixels(path, syntax, form, window):
    write_radiograph(path, GREYS, form, window=window, syntax=LOSSLESS_SYNTAXES[syntax])
    assert_array_equal(read(path), GREYS)


@pytest.mark.parametrize(("syntax", "form"), [(uid.JPEGExtended12Bit, "12-bit"), (uid.JPEGBaseline8Bit, "8-bit")])
def test_lossy_jpeg(path, syntax, form):
    assert_allclose(read(write_radiograph(path, GREYS, form, syntax=syntax)), GREYS, atol=2)


@pytest.mark.parametrize("function", ["LINEAR", "LINEAR_EXACT", "SIGMOID"])
def test_first_window_agrees_with_pydicom(path, function):
    window = {"WindowCenter": [40, 900], "WindowWidth": [400, 10], "VOILUTFunction": function}
    dataset = dcmread(write_dicom(path, DEEP, RescaleSlope=0.5, RescaleIntercept=-1024, **window))
    expected = (apply_windowing(apply_modality_lut(DEEP, dataset), dataset) + 1024) / (65535 / 2) * 255
    assert_allclose(read(path), expected, atol=0.51)


def test_window_comes_before_inversion(path):
    tags = {"WindowCenter": 128, "WindowWidth": 256, "PhotometricInterpretation": "MONOCHROME1"}
    assert read(write_dicom(path, row(0, 55, 255, 4000), **tags)).tolist() == [[255, 200, 0, 0]]


@pytest.mark.parametrize("vr", ["OW", "US"])
def test_voi_lut_after_a_float_rescale_rounds_and_clips(path, vr):
    table = lut(-1, 8, [10, 20, 30, 40], vr)
    tags = {"RescaleSlope": 0.1, "RescaleIntercept": -5, "WindowCenter": 9, "WindowWidth": 9}
    write_dicom(path, row(0, 44, 46, 58, 2610, dtype=np.int16), VOILUTSequence=table, **tags)
    assert read(path).tolist() == [[10, 10, 20, 30, 40]]


def test_modality_lut(path):
    tags = {"ModalityLUTSequence": lut(5, 16, [200, 100, 0]), "WindowCenter": 128, "WindowWidth": 256}
    assert read(write_dicom(path, row(0, 6, 9), **tags)).tolist() == [[200, 100, 0]]


@pytest.mark.parametrize("window", [{}, {"WindowCenter": 0, "WindowWidth": 0}, {"WindowCenter": "", "WindowWidth": ""}])
def test_without_a_window_a_hot_pixel_does_not_darken_the_image(path, window):
    stored = DEEP + 9000
    stored[5, 5] = 65535
    assert_allclose(read(write_dicom(path, stored, **window))[10:], GREYS[10:] * (255 / GREYS.max()), atol=1)


@pytest.mark.parametrize("polarity", ["MONOCHROME1", "MONOCHROME2"])
def test_padding_is_black_and_takes_no_part_in_the_range(path, polarity):
    dataset = dicom_dataset(row(-2000, -1990, 0, 100, 500, dtype=np.int16), PhotometricInterpretation=polarity)
    dataset.add_new("PixelPaddingValue", "SS", -2000)
    dataset.add_new("PixelPaddingRangeLimit", "SS", -1990)
    expected = [0, 0, 0, 51, 255] if polarity == "MONOCHROME2" else [0, 0, 255, 204, 0]
    assert read(save(path, dataset)).tolist() == [expected]


def test_bits_above_those_stored_are_ignored(path):
    assert_allclose(read(write_dicom(path, DEEP | 0x8000, BitsStored=12)), GREYS, atol=1)


def test_float_pixels(path):
    dataset = dicom_dataset(row(0, 0, 0, dtype=np.uint32))
    for keyword in ("PixelData", "BitsStored", "HighBit", "PixelRepresentation"):
        del dataset[keyword]
    dataset.FloatPixelData = np.array([-0.5, 0.3, 0.5], "<f4").tobytes()
    assert read(save(path, dataset)).tolist() == [[0, 204, 255]]


def test_ybr_is_converted_once(path):
    ybr = convert_color_space(COLOURS, "RGB", "YBR_FULL")
    write_dicom(path, ybr, SamplesPerPixel=3, PhotometricInterpretation="YBR_FULL")
    assert_allclose(read(path), COLOURS, atol=2)


@pytest.mark.parametrize("scale", [1, 257])
def test_palette(path, scale):
    dataset = dicom_dataset(row(0, 1, dtype=np.uint8), PhotometricInterpretation="PALETTE COLOR")
    for name, entries in {"Red": [255, 0], "Green": [0, 100], "Blue": [9, 0]}.items():
        dataset.add_new(f"{name}PaletteColorLookupTableDescriptor", "US", [2, 0, 16])
        dataset.add_new(f"{name}PaletteColorLookupTableData", "OW", (np.array(entries, "<u2") * scale).tobytes())
    assert read(save(path, dataset)).tolist() == [[[255, 0, 9], [0, 100, 0]]]


@pytest.mark.parametrize("syntax", ["explicit", "rle", "jpeg-lossless"])
def test_of_three_frames_the_middle_one_is_read_and_not_as_colour(path, syntax):
    stack = np.stack([np.full((3, 3), shade, np.uint8) for shade in (10, 20, 30)])
    found = sample(write_dicom(path, stack, NumberOfFrames=3, syntax=LOSSLESS_SYNTAXES[syntax]))
    assert_array_equal(found.image, stack[1])
    assert "2 of 3" in found.record.message


def test_enhanced_file_keeps_its_settings_in_functional_groups(path):
    windows = [item(FrameVOILUTSequence=[item(WindowCenter=c, WindowWidth=256)]) for c in (0, 128, 0)]
    shared = [item(PixelValueTransformationSequence=[item(RescaleSlope=1, RescaleIntercept=-1000)])]
    groups = {"PerFrameFunctionalGroupsSequence": windows, "SharedFunctionalGroupsSequence": shared}
    write_dicom(path, np.stack([row(1000, 1070)] * 3), NumberOfFrames=3, **groups)
    assert read(path).tolist() == [[0, 70]]


@pytest.mark.parametrize("syntax", ["implicit", "explicit", "big-endian"])
@pytest.mark.parametrize("meta", [True, False])
def test_no_preamble_and_no_file_meta(path, syntax, meta):
    data = write_radiograph(path, GREYS, syntax=LOSSLESS_SYNTAXES[syntax]).read_bytes()
    meta_length = 12 + dcmread(path).file_meta.FileMetaInformationGroupLength
    path.write_bytes(data[132 + (0 if meta else meta_length) :])
    assert_array_equal(read(path), GREYS)


def test_large_radiograph_is_reduced_and_reopens_whole(path):
    found = sample(write_dicom(path, np.zeros((200, 2048), np.uint16)))
    assert (found.image.size, found.size) == ((1024, 100), (2048, 200))
    assert reopen(found.record).size == (2048, 200)


@pytest.mark.parametrize("syntax", LOSSLESS_SYNTAXES)
def test_cut_off_file(path, syntax):
    data = write_radiograph(path, NOISE, syntax=LOSSLESS_SYNTAXES[syntax]).read_bytes()
    for length in [*range(132, 900, 23), len(data) // 2, len(data) - 20]:
        path.write_bytes(data[:length])
        record = sample(path).record
        assert (record.status, "cut off" in record.message) == ("error", True), (length, record.message)


@pytest.mark.parametrize(("syntax", "end"), [*((name, b"") for name in COMPRESSED), ("jpeg-lossless", b"\xff\xd9")])
def test_cut_off_stream_in_a_whole_file(path, syntax, end):
    dataset = dcmread(write_radiograph(path, NOISE, syntax=LOSSLESS_SYNTAXES[syntax]))
    stream = get_frame(dataset.PixelData, 0)
    dataset.PixelData = encapsulate([stream[: len(stream) // 2] + end])
    record = sample(save(path, dataset)).record
    assert record.status == "error"
    assert "cut off" in record.message


def test_flat_last_row_is_not_taken_for_a_cut(path):
    picture = np.vstack([NOISE, np.full((4, 64), 128, np.uint8)])
    assert_array_equal(read(write_radiograph(path, picture, syntax=uid.JPEGLosslessSV1)), picture)


def test_damaged_lossless_header_neither_crashes_nor_prints(path, capfd):
    data = write_radiograph(path, NOISE, syntax=uid.JPEGLosslessSV1).read_bytes()
    start, statuses = data.index(b"\xff\xd8\xff"), set()
    for place in range(start, start + 96):
        path.write_bytes(data[:place] + bytes([data[place] ^ 0x11]) + data[place + 1 :])
        statuses.add(sample(path).record.status)
    assert "error" in statuses
    assert capfd.readouterr() == ("", "")


def test_video_names_its_syntax(path):
    dataset = dicom_dataset(GREYS, syntax=uid.JPEGBaseline8Bit)
    dataset.file_meta.TransferSyntaxUID = uid.MPEG2MPML
    assert "MPEG2" in sample(save(path, dataset)).record.message


def test_limits(path, monkeypatch):
    assert "limit is 150,000,000" in sample(write_dicom(path, GREYS, Rows=60000, Columns=60000)).record.message
    monkeypatch.setattr("multicue.readers.dicom.datasets.MAX_DICOM_BYTES", 1000)
    assert "limit of 1,000 bytes" in sample(write_dicom(path, GREYS)).record.message
    write_dicom(path, GREYS * 0, syntax=uid.DeflatedExplicitVRLittleEndian)
    assert path.stat().st_size < 1000
    assert "limit of 1,000 bytes" in discover([path])[0].message


@pytest.mark.parametrize(
    ("pixels", "tags", "reason"),
    [
        (None, {"SOPClassUID": uid.BasicTextSRStorage}, "Basic Text SR"),
        (None, {"SOPClassUID": uid.GrayscaleSoftcopyPresentationStateStorage}, "Presentation State"),
        (None, {"SOPClassUID": "1.2.3.4"}, "without pixels"),
        (GREYS, {"SOPClassUID": uid.RTDoseStorage}, "RT Dose"),
        (GREYS, {"ImageType": ["ORIGINAL", "PRIMARY", "LOCALIZER"]}, "localizer"),
        (GREYS, {"PresentationIntentType": "FOR PROCESSING"}, "FOR PROCESSING"),
        (GREYS, {"SOPClassUID": uid.DigitalXRayImageStorageForProcessing}, "FOR PROCESSING"),
    ],
)
def test_skipped_by_header(path, pixels, tags, reason):
    (source,) = discover([write_dicom(path, pixels, **tags)])
    assert source.status == "skipped"
    assert reason in load(source)[0].record.message


def test_dicomdir_is_skipped(tmp_path):
    index = dicom_dataset(None, SOPClassUID=None, SOPInstanceUID=None, DirectoryRecordSequence=[])
    index.file_meta.MediaStorageSOPClassUID = uid.MediaStorageDirectoryStorage
    index.file_meta.MediaStorageSOPInstanceUID = uid.generate_uid()
    save(tmp_path / "disc" / "DICOMDIR", index)
    (source,) = discover([tmp_path / "disc"])
    assert (source.status, "DICOMDIR" in source.message) == ("skipped", True)


def test_modality_filter_and_repeated_instances(tmp_path):
    first = write_dicom(tmp_path / "a", GREYS, Modality="DX")
    (tmp_path / "b").write_bytes(first.read_bytes())
    write_dicom(tmp_path / "c", GREYS, Modality="US")
    kept, repeated, other = discover([tmp_path], modalities=["dx", "CR"])
    assert (kept.status, repeated.status, other.status) == ("ok", "skipped", "skipped")
    assert "repeated instance" in repeated.message
    assert other.message == "Its modality is not CR or DX."


def write_series(folder, modality="CT", count=20):
    """Sagittal slices, in files named by their position but numbered in another order."""
    for position in range(count):
        geometry = {"ImagePositionPatient": [-position, 0, 0], "ImageOrientationPatient": [0, 1, 0, 0, 0, -1]}
        tags = {"Modality": modality, "SeriesInstanceUID": "1.2.3", "InstanceNumber": position * 7 % count}
        write_dicom(folder / str(position), GREYS, PatientID="p", **geometry, **tags)


def test_series_is_sampled_evenly_by_position(tmp_path):
    write_series(tmp_path)
    sources = discover([tmp_path])
    assert sorted(int(s.id.rpartition("/")[2]) for s in sources if s.status == "ok") == [2, 6, 10, 14, 18]
    assert sum("5 evenly spaced slices of 20" in (s.message or "") for s in sources) == 15
    assert len({load(s)[0].record.series for s in sources} - {None}) == 1
    assert {s.status for s in discover([tmp_path], per_series=None)} == {"ok"}
    with pytest.raises(UsageError, match="1 or more"):
        discover([tmp_path], per_series=0)


def test_radiographs_of_one_series_are_all_read(tmp_path):
    write_series(tmp_path, "CR", 8)
    assert {source.status for source in discover([tmp_path])} == {"ok"}


def test_labelled_series_is_sampled_within_each_class_and_grouped_by_patient(tmp_path):
    write_series(tmp_path)
    lines = [f"{n},{'neck' if n < 2 else 'head'}" for n in range(20)]
    (tmp_path / "labels.csv").write_text("\n".join(["image,label", *lines]), encoding="utf-8")
    labels = read_labels(tmp_path / "labels.csv")
    assert [row.labels["label"] for row in labels.rows] == ["neck"] * 2 + ["head"] * 5
    assert len(labels.skipped) == 13
    assert len({row.group for row in labels.rows} - {None}) == 1


def test_pseudonyms_are_stable_and_need_the_key(tmp_path, monkeypatch):
    for name, patient, study in zip("abcdef", ["7", "7", "8", "", "", ""], "123445", strict=True):
        write_dicom(tmp_path / "in" / name, GREYS, PatientID=patient, StudyInstanceUID=study)
    groups = [source.group for source in discover([tmp_path / "in"])]
    assert [groups.index(group) for group in groups] == [0, 0, 2, 3, 3, 5]
    assert groups == [source.group for source in discover([tmp_path / "in"])]
    (key,) = cache.folder("keys").iterdir()
    assert os.name == "nt" or key.stat().st_mode & 0o077 == 0
    monkeypatch.setenv("MULTICUE_CACHE", str(tmp_path / "elsewhere"))
    assert not set(groups) & {source.group for source in discover([tmp_path / "in"])}


def test_only_coded_tags_are_shown(path):
    write_dicom(path, GREYS, BodyPartExamined="HAND ", ViewPosition="")
    assert load(discover([path], tag="bodypartexamined")[0])[0].record.header == "HAND"
    assert discover([path], tag="ViewPosition")[0].header is None
    assert discover([path])[0].header is None
    with pytest.raises(UsageError, match=r"'PatientName' is not.*BodyPartExamined, ViewPosition"):
        discover([], tag="PatientName")


@pytest.mark.parametrize(
    "spoiled",
    [None, "SpecificCharacterSet", "PhotometricInterpretation", "Modality", "SOPClassUID", "WindowCenter"],
)
def test_no_header_text_gets_out(path, spoiled, caplog, capfd):
    stand_in = {"SpecificCharacterSet": "ISO_IR 100"}.get(spoiled, "1234567890")
    with warnings.catch_warnings(action="ignore"):
        dataset = dicom_dataset(GREYS, WindowWidth=9, **identifying_tags(MARKER))
        dataset.update({spoiled: stand_in} if spoiled else {})
        dataset.SeriesInstanceUID = dataset.SOPInstanceUID = MARKER
        data = save(path, dataset).read_bytes()
    path.write_bytes(data.replace(stand_in.encode(), f"{MARKER}X".encode()))
    caplog.clear()
    with (
        warnings.catch_warnings(record=True, action="always") as caught,
        caplog.at_level(logging.DEBUG, "pydicom"),
    ):
        sources = discover([path], modalities=["CR"], tag="BodyPartExamined")
        records = [found.record for found in load(sources[0])]
        with pytest.raises(TableError) as refusal:
            read_labels(path)
    said = [sources, records, refusal.value, caplog.text, capfd.readouterr(), [w.message for w in caught]]
    assert MARKER not in repr(said)


def test_real_radiographs_have_bright_bone_on_a_dark_ground(data):
    hand = read(data / "dicom" / "hand.dcm")
    assert np.median(hand) < 80 < 160 < np.percentile(hand, 99)
