"""Auditing and labelling DICOM, and what must never come of it."""

import os
import shutil
import zipfile

import numpy as np
import pytest
from command import records, run
from dicom_files import identifying_tags, write_radiograph
from drawings import KINDS, draw, write_images, write_table
from PIL import Image

from multicue import cache
from multicue.results import read_records

MARKER, FOLDER_MARKER = "ZXQSECRET", "QJXFOLDER"
PARTS = dict(zip(KINDS, ["C SPINE", "CHEST", "HAND"], strict=True))
STATED = {("bars", 1): "CHEST", ("bars", 2): "cspine", ("rings", 3): ""}


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    folder = tmp_path_factory.mktemp("archive") / FOLDER_MARKER
    with pytest.warns(UserWarning, match="Invalid value"):  # noqa: PT031
        for kind in KINDS:
            for n in range(14):
                tags = identifying_tags(f"{MARKER}{kind[0]}{n}") | {
                    "BodyPartExamined": STATED.get((kind, n), PARTS[kind])
                }
                write_radiograph(folder / kind / f"{FOLDER_MARKER}{n}", np.asarray(draw(kind, n).convert("L")), **tags)
    return folder


def contents(path):
    if not zipfile.is_zipfile(path):
        return path.read_bytes()
    with zipfile.ZipFile(path) as archive:
        return b"".join(map(archive.read, archive.namelist()))


def test_audit_finds_the_wrong_header_and_fills_the_empty_one(archive):
    before = {path: path.read_bytes() for path in archive.glob("*/*")}
    found = records("audit", archive)
    assert [(r["header"], r["guess"]) for r in found if r["suspect"]] == [("CHEST", "C SPINE")]
    assert [(r["label"], r["suspect"]) for r in found if r["header"] is None] == [("CHEST", False)]
    assert {r["header"] for r in found} == {*PARTS.values(), None}
    assert {path: path.read_bytes() for path in archive.glob("*/*")} == before


def test_audit_finds_a_mislabelled_row_among_only_two_classes(tmp_path):
    rows = write_images(tmp_path, 14)[:28]
    rows[5]["label"], rows[20]["label"] = "rings", ""
    Image.new("L", (64, 64)).save(tmp_path / "blank.png")
    rows.append(rows[20] | {"image": "blank.png"})
    result = run("audit", write_table(tmp_path / "labels.csv", rows))
    assert "Proposals for 1 of 2 empty values" in result.stderr
    lines = result.stdout.splitlines()
    assert [line.split()[:3] for line in lines if ".png" in line] == [
        ["bars/5.png", "rings", "bars"],
        ["rings/6.png", "(empty)", "rings"],
    ]


@pytest.mark.parametrize(("tag", "message"), [("PatientName", "not among those known"), ("Modality", "only one value")])
def test_audit_refuses_a_tag_that_identifies_or_teaches_nothing(archive, tag, message):
    assert message in run("audit", archive, "--tag", tag, code=2).stderr


def test_dicom_goes_to_the_radiology_model_and_the_rest_to_figures(archive, tmp_path):
    draw("bars", 0).save(tmp_path / "chart.png")
    found = records("label", tmp_path / "chart.png", archive / "rings" / f"{FOLDER_MARKER}0")
    assert [r["model"].partition("@")[0] for r in found] == ["figures", "radiology"]
    assert list(found[1]["axes"]) == ["modality", "plane", "organ"]
    assert {r["status"] for r in records("label", archive, "--modality", "CT,MR")} == {"skipped"}


def test_no_header_text_is_written_anywhere_and_no_path_is_shared(archive, tmp_path, monkeypatch):
    for part in ("weights", "compiled"):
        shutil.copytree(cache.folder(part), tmp_path / "cache" / part)
    monkeypatch.setenv("MULTICUE_CACHE", str(tmp_path / "cache"))
    commands = [
        ["label", archive, "-o", "labels.csv"],
        ["audit", archive, "-o", "audit.jsonl"],
        ["train", archive, "-o", "model"],
        ["evaluate", archive, "--cues", "pixels", "-o", "folds.jsonl", "--report", "report.html"],
        ["export", "labels.csv", "-o", "listed"],
    ]
    said = "".join(r.stdout + r.stderr for r in (run(*command, cwd=tmp_path) for command in commands))
    written = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert MARKER not in said
    assert [path for path in written if MARKER.encode() in contents(path)] == []
    assert len({record.series for record in read_records(tmp_path / "labels.csv")}) == 42
    named = {path.relative_to(tmp_path).parts[0] for path in written if FOLDER_MARKER.encode() in contents(path)}
    assert named == {"labels.csv", "audit.jsonl", "folds.jsonl", "listed"}
    if os.name == "posix":
        assert [
            name for name in (*named, "cache/features", "cache/keys") if (tmp_path / name).stat().st_mode & 0o077
        ] == []
