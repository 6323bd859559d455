import os
import pickle
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from multicue.errors import UsageError
from multicue.readers import Source, discover, load, reopen

ARTICLE = """<article article-type="research-article" xmlns:xlink="http://www.w3.org/1999/xlink"><body>
<fig><label>Figure 1</label><caption><p>A blot.</p></caption><graphic xlink:href="fig1"/></fig>
</body></article>"""


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def draw(*names):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("L", (8, 8)).save(name, "PNG")


def records(inputs):
    return [sample.record for source in discover(inputs) for sample in load(source)]


def outcomes(inputs):
    return [(record.id, record.status) for record in records(inputs)]


def test_folder_is_read_in_order_with_absolute_sources(tmp_path):
    draw("in/b.png", "in/a/z.png", "in/c.png")
    found = records(["in"])
    assert [record.id for record in found] == ["in/a/z.png", "in/b.png", "in/c.png"]
    assert found[0].source == str(tmp_path / "in/a/z.png")


def test_clutter_is_no_failure_but_a_broken_image_is():
    draw("in/a.png", "in/._a.png", "in/.git/b.png", "in/__MACOSX/c.png")
    clutter = {".DS_Store": "x", "Thumbs.db": "x", "notes.txt": "BMI of P1", "todo": "", "page.xml": "<a/>"}
    for name, text in (clutter | {"empty.png": "", "login.JPG": "<html>"}).items():
        Path("in", name).write_text(text, encoding="utf-8")
    assert dict(outcomes(["in"])) == {
        "in/a.png": "ok",
        **dict.fromkeys(["in/empty.png", "in/login.JPG"], "error"),
        **dict.fromkeys(["in/notes.txt", "in/todo", "in/page.xml"], "skipped"),
    }


@pytest.mark.skipif(os.name == "nt", reason="needs links and pipes")
def test_link_loops_and_pipes_do_not_hang():
    draw("in/sub/a.png")
    Path("in/sub/up").symlink_to("..")
    Path("in/self.png").symlink_to("self.png")
    os.mkfifo("in/pipe")
    assert outcomes(["in"]) == [("in/self.png", "error"), ("in/sub/a.png", "ok")]


def test_every_input_gets_a_record():
    Path("empty").mkdir()
    Path("notes.txt").write_text("file,kind\n", encoding="utf-8")
    Path("rowless.csv").write_text("image\n", encoding="utf-8")
    found = records(["gone.png", "empty", "notes.txt", "rowless.csv", "x" * 5000, "", "a\0b"])
    assert [record.status for record in found] == ["error", "skipped", "error", "skipped", *["error"] * 3]
    assert found[0].message == "There is no such file."
    assert "no column 'image'. Found: file, kind" in found[2].message


def test_repeats_get_ids_of_their_own():
    draw("a.png", "a.png~2")
    assert [source.id for source in discover(["a.png", "a.png", "a.png~2", Path("a.png")])] == [
        *("a.png", "a.png~3", "a.png~2", "a.png~4")
    ]


def test_table_rows():
    draw("in/img/a.png")
    text = "image,caption\nimg\\a.png,A blot\n,Only words\ngone.png,\nimg\\a.png,\n"
    Path("in/list.csv").write_text(text, encoding="utf-8")
    found = records(["in/list.csv"])
    assert [(record.id, record.status, record.caption) for record in found] == [
        ("img\\a.png", "ok", "A blot"),
        ("list.csv#line3", "ok", "Only words"),
        ("gone.png", "error", None),
        ("img\\a.png~2", "ok", None),
    ]
    assert "caption alone" in found[1].message
    assert reopen(found[1]) is None


def test_images_and_captions_in_memory():
    draw("a.png")
    image = Image.new("RGBA", (2048, 8))
    sources = discover([image, (image, "One"), ("a.png", "Two"), (None, "Three"), Source("own", "a.png")])
    found = [load(source)[0] for source in pickle.loads(pickle.dumps(sources))]
    assert [s.record.id for s in found] == ["image-1", "image-2", "a.png", "caption-4", "own"]
    assert [s.record.caption for s in found] == [None, "One", "Two", "Three", None]
    assert [s.size for s in found] == [(2048, 8), (2048, 8), (8, 8), None, (8, 8)]
    assert found[0].image.getextrema() == ((255, 255),) * 3


def test_one_input_needs_no_list_and_nonsense_is_refused():
    draw("a.png")
    assert outcomes("a.png") == [("a.png", "ok")]
    with pytest.raises(UsageError, match="Input 2 is of type int"):
        discover(["a.png", 7])


def test_pmc_id_unless_a_file_has_that_name(tmp_path):
    draw("PMC2")
    assert [(s.path, s.status) for s in discover(["pmc1", "PMC2"])] == [
        ("PMC1", "ok"),
        (str(tmp_path / "PMC2"), "ok"),
    ]


def test_article_stands_for_its_images():
    draw("in/fig1.png", "in/other/a.png")
    Path("in/paper.xml").write_text(ARTICLE, encoding="utf-8")
    found = records(["in"])
    assert [record.id for record in found] == ["in/other/a.png", "in/paper.xml#figure-1"]
    assert reopen(found[1]).size == (8, 8)


def test_failed_keeps_what_is_known():
    record = Source("a", "/a", "Words", series="s").failed("It crashed.")
    assert (record.status, record.message, record.caption, record.series) == (
        "error",
        "It crashed.",
        "Words",
        "s",
    )


def test_plain_images_import_no_heavy_library():
    draw("a.png")
    script = "import sys; from multicue.readers import *; load(discover('a.png')[0]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"pydicom", "lxml", "pypdfium2", "imagecodecs", "charset_normalizer"} & set(loaded)
