"""What a PDF's records say: sizes, identifiers, misses and failures."""

import pytest
from paper_files import FULL, GREEN, HEIGHT, LEFT, RED, WIDTH, Pdf, colour_of, simple_pdf

from multicue.errors import ReadError
from multicue.readers.papers import limits, load_paper, reopen_figure


@pytest.fixture
def path(tmp_path):
    return tmp_path / "paper.pdf"


def records(path):
    return [sample.record for sample in load_paper(str(path), "paper", 64)]


def test_ids_source_and_reopening(tmp_path):
    path = simple_pdf(tmp_path / "no-extension", ["Red.", "Green."])
    samples = load_paper(str(path), "a#b", 128)
    assert [(s.record.id, s.record.source) for s in samples] == [(f"a#b#figure-{n}", str(path)) for n in (1, 2)]
    assert [colour_of(sample.image) for sample in samples] == [RED, GREEN]
    for sample in samples:
        assert max(sample.image.size) == 128
        assert reopen_figure(sample.record, 128) == sample.image
        assert reopen_figure(sample.record, None).size == sample.size


@pytest.mark.parametrize(("pixels", "dpi"), [(None, 300), (800, 400), (100, 150), (2000, 600)])
def test_native_size_follows_the_bitmaps_within_bounds(path, pixels, dpi):
    pdf, box = Pdf(path), (LEFT, 80, LEFT + 144, 224)
    pdf.bitmap(box, pixels=(pixels, pixels)) if pixels else pdf.chart(box)
    pdf.caption("Figure 1.", "Red.", LEFT, 240)
    (sample,) = load_paper(str(pdf.save()), "paper", None)
    left, _, right, _ = sample.record.box
    assert sample.image.size == sample.size
    assert sample.size[0] == pytest.approx((right - left) / 72 * dpi, abs=1)


def test_rendered_pixels_are_limited(path, monkeypatch):
    monkeypatch.setattr(limits, "RENDERED_PIXELS", 10_000)
    (sample,) = load_paper(str(simple_pdf(path)), "paper", None)
    assert sample.image.width * sample.image.height == pytest.approx(10_000, rel=0.02)


def test_a_cited_figure_that_is_not_found_leaves_a_record(path):
    cites = "Figs. 1 and 2, Suppl. Fig. 5, Fig. S6, Figure 7 in Smith et al., a good figure. 19 mice died."
    found, missed = records(simple_pdf(path, first_line=cites))
    assert (found.status, missed.status, missed.figure) == ("ok", "skipped", "Figure 2")
    assert "cites" in missed.message
    assert reopen_figure(missed, None) is None


def test_a_caption_without_its_figure_is_skipped_and_a_list_of_supplements_is_not_a_miss(path):
    pdf = Pdf(path)
    pdf.prose(88, 400)
    for y, label in ((440, "Figure 1."), (480, "S1 Fig."), (520, "Figure S2.")):
        pdf.caption(label, "Not here.", LEFT, y)
    assert [(r.figure, r.status, r.caption) for r in records(pdf.save())] == [("Figure 1", "skipped", "Not here.")]


def test_a_paper_with_only_logos_has_no_figures(path):
    pdf = Pdf(path)
    pdf.bitmap((LEFT, 40, 200, 140))
    pdf.prose(180, 720)
    (record,) = records(pdf.save())
    assert (record.id, record.status) == ("paper#paper", "skipped")
    assert "No figures" in record.message


def test_a_scan_says_so(path):
    pdf = Pdf(path)
    pdf.bitmap((0, 0, WIDTH, HEIGHT))
    pdf.line("Downloaded from the library", LEFT, 780)
    (record,) = records(pdf.save())
    assert record.status == "skipped"
    assert "scan" in record.message


def test_an_encrypted_paper_says_so(path):
    with pytest.raises(ReadError, match="encrypted"):
        records(simple_pdf(path, encrypt="secret"))


def test_a_cut_off_paper_says_so(path):
    path.write_bytes(simple_pdf(path).read_bytes()[:900])
    with pytest.raises(ReadError, match="broken or cut off"):
        records(path)


def test_too_many_pages(path, monkeypatch):
    monkeypatch.setattr(limits, "PAGES", 1)
    with pytest.raises(ReadError, match="2 pages, over the limit of 1"):
        records(simple_pdf(path, ["Red.", "Green."]))


@pytest.mark.parametrize(
    ("text", "doi"),
    [
        ("https://doi.org/10.1234/own.5", "10.1234/own.5"),
        ("DOI: 10.1016/S2352-3026(20)30366-5.", "10.1016/S2352-3026(20)30366-5"),
        ("Citation: Lee A, et al. (2020) Squares. https://doi.org/10.1234/\nown.5", "10.1234/own.5"),
        ("This comment refers to the article at\nhttps://doi.org/10.1234/other", None),
        ("As was shown before (doi:10.1234/other), cells grow.", None),
        ("References\n1. Lee A, et al. Circles. 2019; 4: 1.\ndoi:10.1234/other", None),
    ],
)
def test_only_the_papers_own_doi_is_taken(path, text, doi):
    pdf = Pdf(path)
    pdf.prose(88, 300)
    pdf.text(text, LEFT, 400, FULL, 8)
    pdf.page()
    pdf.text("2. Kim B. Triangles.\nhttps://doi.org/10.1234/cited", LEFT, 400, FULL, 8)
    assert records(pdf.save())[0].doi == doi


@pytest.mark.parametrize(
    ("text", "licence"),
    [
        ("This article is under a Creative Commons Attribution 4.0 International License.", "CC BY"),
        (
            "Open access under the Creative Commons Attribution-NonCommercial-\nNoDerivs License.",
            "CC BY-NC-ND",
        ),
        ("© The Authors. http://creativecommons.org/licenses/\nby-nc-sa/4.0/", "CC BY-NC-SA"),
        ("It is made available under aCC-BY-NC 4.0 International license.", "CC BY-NC"),
        (
            "This work is under the Creative Commons Attribution-Non Commercial License 4.0 (CCBY-NC).",
            "CC BY-NC",
        ),
        ("This work is made available under the Creative Commons CC0 public domain dedication.", "CC0"),
        ("This article is CC BY. creativecommons.org/publicdomain/zero/1.0/ applies to its data.", "CC BY"),
        ("The map was adapted from Lee, © the authors, under CC BY 4.0.", None),
        ("© The Publisher. All rights reserved.", None),
    ],
)
def test_only_the_papers_own_licence_is_taken(path, text, licence):
    pdf = Pdf(path)
    pdf.prose(88, 300)
    pdf.page()
    pdf.text(text, LEFT, 400, FULL, 8)
    assert records(pdf.save())[0].licence == licence


def test_a_retraction_stamp_is_flagged(path):
    assert records(simple_pdf(path, first_line="RETRACTED ARTICLE: Squares"))[0].retracted is True
    assert records(simple_pdf(path, first_line="Retracted papers: a survey"))[0].retracted is None
