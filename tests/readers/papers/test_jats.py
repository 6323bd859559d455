import pytest
from paper_files import BLUE, GREEN, RED, colour_of, fig, jats, picture_bytes, write_files

from multicue.errors import ReadError
from multicue.readers.formats import Format, format_of
from multicue.readers.papers import limits, load_paper


@pytest.fixture
def load(tmp_path):
    def load(xml, images=None):
        return load_paper(str(write_files(tmp_path / "article", {"a.nxml": xml, **(images or {})})), "a", None)

    return load


def graphics(*names):
    return "".join(f'<graphic xlink:href="{name}"/>' for name in names)


def test_record_fields(load):
    (sample,) = load(jats(fig("Fig. 1.")), {"f1.png": picture_bytes()})
    record = sample.record
    assert (record.id, record.figure, record.caption) == ("a#figure-1", "Fig. 1", "A red square.")
    assert (record.article, record.doi, record.licence) == ("PMC123", "10.1234/own.5", "CC BY")
    assert (record.status, record.message, record.retracted, sample.size) == ("ok", None, None, (400, 300))


TEX = r"<tex-math>\documentclass{minimal}\usepackage{amsmath}\begin{document}$$x^2$$\end{document}</tex-math>"
MATHML = "<mml:math><mml:mi>x</mml:mi><mml:mo>=</mml:mo><mml:mn>2</mml:mn></mml:math>"


@pytest.mark.parametrize(
    ("caption", "text"),
    [
        (
            "<title>Title.</title><p>CO<sub>2</sub>:<list><list-item><p>one</p></list-item>"
            "<list-item><p>two</p></list-item></list></p><p>End<!-- note -->.</p>",
            "Title. CO2: one two End.",
        ),
        (
            f"<p>If <inline-formula><alternatives>{TEX}{MATHML}</alternatives></inline-formula>.</p>",
            "If x=2.",
        ),
        (f"<p>If <inline-formula>{TEX}{MATHML}</inline-formula>.</p>", "If x=2."),
        (f"<p>If <inline-formula>{TEX}</inline-formula>.</p>", "If x^2."),
        (
            "<p>5 &micro;m &lt; 1&nbsp;mm &amp;amp; &alpha;</p>",
            "5 µm < 1 mm &amp; \N{GREEK SMALL LETTER ALPHA}",
        ),
    ],
)
def test_caption_text(load, caption, text):
    assert load(jats(fig(caption=caption)))[0].record.caption == text


def test_a_bare_figure_takes_nothing_from_its_neighbours(load):
    samples = load(jats(fig() + fig(None, None, "f2") + fig(None, None, "f3")), {"f2.png": picture_bytes()})
    assert [(s.record.id, s.record.figure, s.record.caption, s.record.status) for s in samples[1:]] == [
        ("a#unlabelled", None, None, "ok"),
        ("a#paper", None, None, "skipped"),
    ]


def test_groups_and_supplements(load):
    members = fig("(a)", "<p>One.</p>") + fig("Figure 1—figure supplement 1.", "<p>Two.</p>")
    samples = load(jats(f"<fig-group><label>Figure 1</label><caption><p>Both.</p></caption>{members}</fig-group>"))
    assert [(s.record.figure, s.record.caption) for s in samples] == [
        ("Figure 1 (a)", "Both. One."),
        ("Figure 1—figure supplement 1", "Both. Two."),
    ]


def test_each_graphic_and_one_of_each_set_of_alternatives(load):
    thumbnail = '<graphic content-type="thumb" xlink:href="small.png"/>'
    inner = f"{graphics('r')}<alternatives>{thumbnail}{graphics('absent.eps', 'g', 'b')}</alternatives>"
    images = {"r.png": RED, "g.png": GREEN, "b.png": BLUE, "small.png": BLUE}
    samples = load(jats(fig(href=None, inner=inner)), {name: picture_bytes(c) for name, c in images.items()})
    assert [(s.record.id, colour_of(s.image)) for s in samples] == [
        ("a#figure-1", RED),
        ("a#figure-1.2", GREEN),
    ]


@pytest.mark.parametrize(
    ("href", "right", "wrong"),
    [
        ("abc.12345fig01", "abc.12345fig01.jpg", "abc.jpg"),
        ("abc.12345fig01", "abc.12345fig01", "abc.12345fig01.jpg"),
        ("abc.g001", "abc.g001.JPG", "abc.g001.gif"),
        ("abc.tif", "abc.jpg", "abc.gif"),
        ("images/abc.png", "images/abc.png", "abc.png"),
    ],
)
def test_which_file_an_href_means(load, href, right, wrong):
    (sample,) = load(jats(fig(href=href)), {wrong: picture_bytes(BLUE), right: picture_bytes(RED)})
    assert colour_of(sample.image) == RED


def test_figures_are_found_wherever_they_stand(load):
    after = (
        f"<back><app>{fig('Figure 2')}</app></back><floats-group>{fig('Figure 3')}</floats-group>"
        f"<sub-article><body>{fig('Figure 1')}</body></sub-article>"
    )
    samples = load(jats(f"<p>Text {fig()} more.</p>", after))
    assert [s.record.id for s in samples] == ["a#figure-1", "a#figure-2", "a#figure-3", "a#figure-1.2"]


def test_without_images_the_caption_alone_is_labelled(load):
    (sample,) = load(jats(fig()))
    assert (sample.record.status, sample.image) == ("ok", None)
    assert "caption alone" in sample.record.message


def test_a_broken_image_costs_one_record(load):
    samples = load(jats(fig() + fig("Figure 2", href="f2")), {"f1.png": b"", "f2.png": picture_bytes()})
    assert [sample.record.status for sample in samples] == ["error", "ok"]
    assert "f1.png" in samples[0].record.message


def test_tables_by_tag_or_label_and_a_note_that_there_are_no_figures(load):
    samples = load(jats("<table-wrap><caption><p>Doses.</p></caption><table/></table-wrap>" + fig("Table 2")))
    assert [(s.record.status, s.record.guess) for s in samples] == [("ok", "table")] * 2 + [("skipped", None)]


def test_a_figures_own_terms_and_a_retraction(load):
    terms = "<permissions><copyright-statement>© A Museum</copyright-statement></permissions>"
    notice = '<related-article related-article-type="retraction-forward"/>'
    samples = load(jats(fig(inner=terms) + fig("Figure 2"), meta=notice))
    assert [(s.record.licence, s.record.retracted) for s in samples] == [
        ("© A Museum", True),
        ("CC BY", True),
    ]


def test_nothing_outside_the_folder_is_read(load, tmp_path):
    outside = write_files(tmp_path, {"outside.png": picture_bytes(), "secret.txt": b"classified"})
    hrefs = ("../outside.png", r"..\outside.png", outside, outside.as_uri())
    doctype = f'<!DOCTYPE article [<!ENTITY leak SYSTEM "{(tmp_path / "secret.txt").as_uri()}">]>'
    samples = load(jats("".join(fig(caption="<p>A &leak;</p>", href=href) for href in hrefs), doctype=doctype))
    assert [(s.image, "classified" in s.record.caption) for s in samples] == [(None, False)] * 4


def test_a_link_to_a_file_outside_is_not_followed(load, tmp_path):
    outside = write_files(tmp_path, {"outside.png": picture_bytes()})
    (tmp_path / "article").mkdir()
    (tmp_path / "article" / "f1.png").symlink_to(outside)
    assert load(jats(fig()))[0].image is None


def test_utf16(load):
    xml = jats(fig(caption="<p>5 µm</p>")).decode().replace("UTF-8", "UTF-16").encode("utf-16")
    assert load(xml)[0].record.caption == "5 µm"


def test_broken_xml_is_a_paper_with_an_error(load, tmp_path):
    with pytest.raises(ReadError, match="broken or cut off"):
        load(jats(fig())[:-40])
    assert format_of(tmp_path / "article" / "a.nxml") is Format.JATS


def test_depth_limit(load):
    def nested(depth):
        return jats(fig(caption="<p>" * depth + "Deep." + "</p>" * depth))

    assert load(nested(limits.XML_DEPTH - 10))[0].record.caption == "Deep."
    with pytest.raises(ReadError, match="deeper than the limit"):
        load(nested(limits.XML_DEPTH + 10))


def test_size_limit(load, monkeypatch):
    monkeypatch.setattr(limits, "XML_BYTES", 100)
    with pytest.raises(ReadError, match="larger than the limit"):
        load(jats(fig()))


@pytest.mark.parametrize("text", [b"<svg><g/></svg>", b"<html><body><article>News</article></body></html>", b""])
def test_other_markup_is_no_paper(tmp_path, text):
    assert format_of(write_files(tmp_path, {"a.xml": text})) is Format.OTHER
