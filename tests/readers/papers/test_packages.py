"""Articles as folders and archives."""

import gzip
from pathlib import Path

import pytest
from paper_files import (
    BLUE,
    GREEN,
    colour_of,
    fig,
    jats,
    picture_bytes,
    simple_pdf,
    write_files,
    write_package,
)

from multicue.errors import ReadError
from multicue.readers.formats import Format, format_of
from multicue.readers.papers import companions, limits, load_paper, reopen_figure

XML = jats(fig() + fig("Figure 2", "<p>From the XML.</p>", "f2"))


@pytest.fixture
def files(tmp_path):
    """Figure 1 has a blue image. Figure 2 is only in the PDF, where it is green."""
    pdf = simple_pdf(tmp_path / "draft.pdf", ["Red.", "Green."], "Squares of several colours").read_bytes()
    thumbnail = picture_bytes(size=(40, 30), format="GIF")
    return {"p/a.nxml": XML, "p/f1.png": picture_bytes(BLUE), "p/f1.gif": thumbnail, "p/main.pdf": pdf}


@pytest.mark.parametrize("kind", ["folder", "tar", "zip"])
def test_each_figure_comes_once_from_its_best_source(tmp_path, files, kind):
    path = write_files(tmp_path, files) if kind == "folder" else write_package(tmp_path / "package", files, kind)
    assert format_of(path) is (Format.JATS if kind == "folder" else Format.PAPER)
    samples = load_paper(str(path), "a", 100)
    assert [(colour_of(s.image), s.record.page, s.record.source) for s in samples] == [
        (BLUE, None, str(path)),
        (GREEN, 2, str(path)),
    ]
    assert samples[1].record.caption == "From the XML."
    assert [reopen_figure(s.record, 100) for s in samples] == [s.image for s in samples]


def test_companions_leave_strangers_alone(tmp_path, files):
    xml = write_files(tmp_path, {**files, "p/holiday.png": picture_bytes()})
    simple_pdf(xml.parent / "another.pdf", first_line="Circles")
    simple_pdf(xml.parent / "extra.pdf", first_line="Supplementary figures for Squares of several colours")
    assert {path.name for path in companions(xml)} == {"f1.png", "f1.gif", "main.pdf"}


def test_a_flat_folder_of_many_articles_is_listed_once(tmp_path, monkeypatch):
    for n in range(30):
        write_files(tmp_path, {f"a{n}.xml": jats(fig(href=f"a{n}.g1")), f"a{n}.g1.jpg": b"", f"a{n}.pdf": b""})
    listed, iterdir = [], Path.iterdir
    monkeypatch.setattr(Path, "iterdir", lambda folder: listed.append(folder) or iterdir(folder))
    for n in range(30):
        assert companions(tmp_path / f"a{n}.xml") == {tmp_path / f"a{n}.g1.jpg", tmp_path / f"a{n}.pdf"}
    assert listed == [tmp_path]


def test_a_broken_pdf_leaves_the_captions(tmp_path):
    samples = load_paper(str(write_files(tmp_path, {"a.xml": XML, "a.pdf": b"%PDF-1.4"})), "a", 100)
    assert [(s.record.status, s.image) for s in samples] == [("ok", None)] * 2


def test_broken_xml_has_no_companions(tmp_path):
    assert companions(write_files(tmp_path, {"a.xml": XML[:-30], "a.pdf": b""})) == set()


@pytest.mark.parametrize("kind", ["tar", "zip"])
def test_members_that_point_outside_are_not_unpacked(tmp_path, kind):
    target = tmp_path / "escaped.png"
    files = {"a.xml": XML, "../f1.png": picture_bytes(), str(target): picture_bytes()}
    samples = load_paper(str(write_package(tmp_path / "package", files, kind)), "a", 100)
    assert samples[0].image is None
    assert not target.exists()


@pytest.mark.parametrize("kind", ["tar", "zip"])
def test_a_cut_off_package_is_a_paper_with_an_error(tmp_path, files, kind):
    path = write_package(tmp_path / "package", files, kind)
    path.write_bytes(path.read_bytes()[:-900])
    assert format_of(path) is Format.PAPER
    with pytest.raises(ReadError, match="broken, cut off"):
        load_paper(str(path), "a", 100)


@pytest.mark.parametrize("kind", ["tar", "zip"])
@pytest.mark.parametrize(("limit", "value"), [("ARCHIVE_MEMBERS", 2), ("ARCHIVE_BYTES", 2000)])
def test_archive_limits(tmp_path, files, monkeypatch, kind, limit, value):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(ReadError, match="more than the limit"):
        load_paper(str(write_package(tmp_path / "package", files, kind)), "a", 100)


def test_other_archives_are_no_papers(tmp_path):
    assert format_of(write_package(tmp_path / "book.xlsx", {"xl/workbook.xml": b"<workbook/>"}, "zip")) is Format.OTHER
    assert format_of(write_files(tmp_path, {"brain.nii.gz": gzip.compress(b"voxels" * 500)})) is Format.OTHER
