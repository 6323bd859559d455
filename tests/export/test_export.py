import base64
import io
import json
import os
import shutil
import zipfile
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from dicom_files import write_dicom
from made_records import FIGURE, SCAN
from PIL import Image

from multicue.errors import TableError, UsageError
from multicue.execution import Workers
from multicue.export import export_results, extract_figures
from multicue.export.names import stem_of
from multicue.readers import discover, load, read_labels
from multicue.readers.tables import read_table
from multicue.records import Panel, Record
from multicue.results import Decisions, Filter, decisions_path, write_records

ARTICLE = """<article xmlns:xlink="http://www.w3.org/1999/xlink"><front><article-meta>
<article-id pub-id-type="doi">10.1000/a</article-id>
<permissions><license xlink:href="https://creativecommons.org/licenses/by/4.0/"/></permissions>
</article-meta></front><body>
<fig><label>Figure 1</label><caption><p>=Blots.</p></caption><graphic xlink:href="one"/></fig>
<fig><label>Figure 2</label><caption><p>Curves.</p></caption><graphic xlink:href="two"/></fig>
<fig><label>Figure 3</label><caption><p>Cells.</p></caption><graphic xlink:href="absent"/></fig>
</body></article>"""


@pytest.fixture(scope="module")
def workers():
    with Workers(1) as shared:
        yield shared


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def export(workers):
    def run(records, format="files", out="out", copy=False, **conditions):
        write_records(records, "results.jsonl")
        return export_results("results.jsonl", out, workers, format, Filter(**conditions), copy=copy)

    return run


def drawn(name, size=(100, 60)):
    path = Path(name).absolute()
    path.parent.mkdir(exist_ok=True)
    Image.fromarray(np.random.default_rng(0).integers(0, 255, (*size[::-1], 3), np.uint8)).save(path)
    return path


def figure(name, **fields):
    return replace(FIGURE, id=name, source=str(drawn(name)), page=None, box=None, **fields)


def package():
    with zipfile.ZipFile("paper.zip", "w") as archive:
        archive.writestr("paper.nxml", ARTICLE)
        archive.write(drawn("parts/one.png", (1500, 40)), "one.png")
        archive.write(drawn("parts/two.png"), "two.png")
    return "paper.zip"


def scan():
    Path("Doe.dcm").write_bytes(bytes(128) + b"DICM")
    return replace(SCAN, id="Doe.dcm", source=str(Path("Doe.dcm").absolute()))


def rows(path):
    return read_table(Path(path), ["image"])


def pixels(path):
    with Image.open(path) as image:
        return np.asarray(image)


def test_extract_saves_native_figures_and_a_table_to_label(workers):
    outcome = extract_figures([package(), drawn("photo.png"), "absent.pdf"], "out", workers)
    table = rows("out/figures.csv")
    assert [(row["image"], row["caption"], row["label"]) for row in table] == [
        ("paper-figure-1.png", "=Blots.", ""),
        ("paper-figure-2.png", "Curves.", ""),
        ("", "Cells.", ""),
    ]
    assert {(row["doi"], row["licence"], row["group"]) for row in table} == {("10.1000/a", "CC BY", "10.1000/a")}
    assert np.array_equal(pixels("out/paper-figure-1.png"), pixels("parts/one.png"))
    assert (outcome.count, outcome.failures) == (3, ["absent.pdf: There is no such file."])
    assert len(list(Path("out").iterdir())) == 3

    shutil.move("out", "moved")
    samples = [load(source, None)[0] for source in discover("moved/figures.csv")]
    assert [(sample.record.status, sample.size) for sample in samples] == [
        ("ok", (1500, 40)),
        ("ok", (100, 60)),
        ("ok", None),
    ]


def test_extract_needs_a_paper(workers):
    with pytest.raises(UsageError, match="no paper among the inputs"):
        extract_figures([drawn("photo.png")], "out", workers)


def test_files_are_filtered_after_decisions(export):
    records = [figure("a.jpg"), figure("b.bmp", label="gel"), figure("c.png"), Record("d", "d", "error")]
    Decisions(decisions_path("results.jsonl")).set_many([(records[0], {"label": "gel"})])
    assert export(records, labels=["gel"]).count == 2
    assert [(row["image"], row["label"], row["confidence"]) for row in rows("out/images.csv")] == [
        ("a.jpg", "gel", "1.0"),
        ("b.png", "gel", "0.75"),
    ]
    assert Path("out/a.jpg").read_bytes() == Path("a.jpg").read_bytes()
    assert np.array_equal(pixels("out/b.png"), pixels("b.bmp"))


def test_each_page_of_a_tiff_is_its_own_file(export):
    Image.new("L", (9, 9), 10).save("a.tif", save_all=True, append_images=[Image.new("L", (9, 9), 200)])
    export([sample.record for sample in load(discover("a.tif")[0])])
    assert [pixels(f"out/a-page{page}.png")[0, 0] for page in (1, 2)] == [10, 200]


def test_panels_are_cut_with_their_own_caption(export):
    assert export([figure("a.png")], "panels", kinds=["chart"]).count == 1
    [row] = rows("out/panels.csv")
    names = ("image", "kind", "caption", "confidence", "doi", "licence")
    assert [row[name] for name in names] == [
        "a-B.png",
        "chart",
        "Growth curves.",
        "0.6",
        "10.1000/a",
        "CC BY 4.0",
    ]
    assert np.array_equal(pixels("out/a-B.png"), pixels("a.png")[:, 40:])


@pytest.mark.parametrize("format", ["files", "panels", "label-studio"])
def test_a_lost_file_is_a_failure_and_the_rest_is_written(export, format):
    records = [figure("gone.png"), figure("a.png", panels=FIGURE.panels[:1])]
    Path("gone.png").unlink()
    outcome = export(records, format)
    assert outcome.count == 1
    assert [line.split(":")[0] for line in outcome.failures] == ["gone.png"]
    assert not export(records[:1], format, "other").path.exists()


def test_a_changed_file_gives_no_wrong_panel(export):
    outcome = export([figure("a.png", panels=[Panel((0, 0, 500, 500))])], "panels")
    assert "the file has changed" in outcome.failures[0]


def test_a_caption_alone_keeps_its_row(export):
    Path("table.csv").write_text("image,caption\n,A blot.\n", encoding="utf-8")
    outcome = export([load(discover("table.csv")[0])[0].record])
    assert (outcome.failures, rows("out/images.csv")[0]["caption"]) == ([], "A blot.")


def test_nothing_is_overwritten(export):
    records = [figure("one/a.png"), figure("two/A.png"), figure("a-2.png")]
    Path("out").mkdir()
    Path("out/a.png").write_bytes(b"mine")
    export(records)
    assert [row["image"] for row in rows("out/images.csv")] == ["a-2.png", "A-3.png", "a-2-2.png"]
    assert Path("out/a.png").read_bytes() == b"mine"
    with pytest.raises(UsageError, match="exists already"):
        export(records)
    with pytest.raises(UsageError, match="cannot be written"):
        export(records, out="results.jsonl")


def test_an_interrupted_export_leaves_nothing():
    def interrupt(title, done, total):
        if done == 2:
            raise KeyboardInterrupt

    write_records([figure("a.png"), figure("b.png")], "results.csv")
    with Workers(1, progress=interrupt) as workers, pytest.raises(KeyboardInterrupt):
        export_results("results.csv", "out", workers)
    assert list(Path("out").iterdir()) == []


def test_a_csv_name_is_the_spreadsheet(export):
    export([figure("a.png")], out="blots.csv")
    assert rows("blots.csv")[0]["image"] == "blots/a.png"
    assert Path("blots/a.png").exists()


def test_no_match_says_what_there_is(export):
    outcome = export([figure("a.png")], labels=["blot"])
    assert outcome.notes == ["Nothing matches. Labels: mix. Kinds of panel: chart, gel. Licences: CC BY 4.0."]
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("id", "source", "stem"),
    [
        ("x/p.tar.gz#figure-2", "/x/p.tar.gz", "p-figure-2"),
        ("p.pdf#../../up", "/p.pdf", "p-up"),
        ("a#1.png", "/a#1.png", "a-1"),
        ("x", "/-rf: *?\udce9 é.png", "rf-é"),
        ("x", "/NUL.png", "_NUL"),
        ("x", "/1.2.840.5", "1.2.840.5"),
        ("x", "/" + "图" * 80 + ".png", "图" * 40),
        ("x", "", "image"),
    ],
)
def test_names_are_safe(id, source, stem):
    assert stem_of(Record(id, source)) == stem


def test_dicom_is_listed_unless_copies_are_asked_for(export):
    record = scan()
    export([record], suspect=True)
    assert [path.name for path in Path("out").iterdir()] == ["images.csv"]
    [row] = rows("out/images.csv")
    assert (row["image"], row["plane_guess"], row["header"]) == (record.source, "axial", "HEAD")
    with pytest.raises(UsageError, match="Add --copy"):
        export([record], "label-studio", "tasks")

    assert "not de-identified" in export([record], out="copies", copy=True).notes[0]
    assert Path("copies/Doe.dcm").read_bytes() == Path("Doe.dcm").read_bytes()
    if os.name == "posix":
        for name in ("out/images.csv", "copies", "copies/Doe.dcm", "copies/images.csv"):
            assert Path(name).stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("lost", ["the header's series", "the results' column"])
def test_dicom_without_a_series_is_still_not_copied(export, lost):
    uid = None if lost == "the header's series" else "1.2.3"
    write_dicom(Path("Doe.dcm"), np.eye(16, dtype=np.uint8), SeriesInstanceUID=uid)
    record = load(discover("Doe.dcm")[0])[0].record
    assert record.is_dicom
    record = replace(record, series=None) if uid else record
    export([record])
    assert [path.name for path in Path("out").iterdir()] == ["images.csv"]
    with pytest.raises(UsageError, match="Add --copy"):
        export([record], "label-studio", "tasks")


def test_label_studio_tasks_fit_their_config_and_come_back(export):
    records = [figure("a.png"), figure("b.png", guess='<"é&>', caption=None), figure("c.png", guess="graph")]
    export([*records[:2], replace(records[2], confidence=0.1)], "label-studio", min_confidence=0.5)
    tasks = json.loads(Path("out/tasks.json").read_bytes())
    [question] = ElementTree.parse("out/tasks.xml").iter("Choices")
    assert question.get("name") == "label"
    assert [choice.get("value") for choice in question] == ['<"é&>', "gel", "graph", "mix"]
    assert [task["data"]["caption"] for task in tasks] == [FIGURE.caption, ""]
    embedded = base64.b64decode(tasks[0]["data"]["image"].removeprefix("data:image/jpeg;base64,"))
    assert pixels(io.BytesIO(embedded)).shape == (60, 100, 3)

    accepted = [{"data": task["data"], "annotations": task["predictions"]} for task in tasks]
    Path("back.json").write_text(json.dumps(accepted), encoding="utf-8")
    assert [(row.source.path, row.labels["label"]) for row in read_labels("back.json").rows] == [
        (record.source, record.guess) for record in records[:2]
    ]


def test_label_studio_asks_one_question_for_each_axis(export):
    export([figure("a.png", axes=SCAN.axes, probabilities={"mr|axial": 0.1})], "label-studio", "t.json")
    questions = ElementTree.parse("t.xml").iter("Choices")
    assert {q.get("name"): [choice.get("value") for choice in q] for q in questions} == {
        "Modality": ["ct", "mr"],
        "plane": ["axial"],
    }
    [task] = json.loads(Path("t.json").read_bytes())
    assert [result["from_name"] for result in task["predictions"][0]["result"]] == ["Modality", "plane"]


def test_irma_run_has_a_line_for_every_image(export):
    records = [
        Record("x/1.png", "/x/1.png", guess="1121-127-700-500", label="1121-12*-7**-***"),
        Record("x/2.png", "/x/2.png", guess="1121-127-700-500", label="unknown"),
        Record("x/3.png", "/x/3.png", "error"),
    ]
    export(records, "irma-run", "run.txt")
    assert Path("run.txt").read_bytes() == b"1 1121-12*-7**-***\n2 ****-***-***-***\n3 ****-***-***-***\n"
    with pytest.raises(UsageError, match="would overwrite the input"):
        export(records, "irma-run", "results.jsonl")


@pytest.mark.parametrize(
    ("records", "message"),
    [
        ([Record("a", "/x/1.png"), Record("b", "/y/1.jpg")], "a and b would both get the id '1'"),
        ([Record("a", "/x/left hand.png")], "not one word"),
        ([Record("a", "/x/1.png", label="gel")], "not an IRMA code"),
    ],
)
def test_irma_run_refuses_what_could_not_be_scored(export, records, message):
    with pytest.raises(TableError, match=message):
        export(records, "irma-run", "run.txt")
    assert not Path("run.txt").exists()
