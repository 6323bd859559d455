import json
import os
import unicodedata
from pathlib import Path

import pytest
from command import records
from PIL import Image

from multicue.errors import TableError, UsageError
from multicue.readers import label_rows, load, read_labels
from multicue.spellings import common_spellings

ARTICLE = """<article article-type="research-article"><body>
<fig><label>Figure 1</label><caption><p>A blot.</p></caption></fig>
<fig><label>Figure 11</label><caption><p>A chart.</p></caption></fig>
</body></article>"""


@pytest.fixture(autouse=True)
def _among_images(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    draw("a.png", "b.png", "c.png", "d.png")


def draw(*names):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("L", (8, 8)).save(name)


def table(text, *columns):
    Path("labels.csv").write_text(text, encoding="utf-8")
    return read_labels("labels.csv", columns or ["label"])


def classes(labels, axis="label"):
    return [row.labels.get(axis) for row in labels.rows]


def test_all_columns(tmp_path):
    (row,) = table("fold,image,other,label,caption,group,contains\n2,a.png,x,CD4+,Words,g,gel + chart\n").rows
    assert (row.source.id, row.source.path, row.source.caption) == ("a.png", str(tmp_path / "a.png"), "Words")
    assert (row.labels, row.group, row.fold, row.line) == ({"label": "CD4+"}, "g", "2", 2)
    assert row.contains == ("gel", "chart")


def test_spellings_are_one_class_reported_once(caplog):
    assert classes(table("image,label\na.png,Gel\nb.png,gel\nc.png,gel \nd.png,gel\0\n")) == ["gel"] * 4
    (message,) = caplog.messages
    assert "'Gel' as 'gel'" in message


def test_inner_spaces_count_unless_told():
    values = ["C SPINE", "CSPINE", "cspine", "CSPINE", "C_SPINE"]
    assert set(common_spellings(values).values()) == {"C SPINE", "CSPINE", "C_SPINE"}
    assert set(common_spellings(values, inner_spaces=True).values()) == {"CSPINE"}


def test_empty_cell_leaves_out_one_axis_and_an_unlabelled_row_goes(caplog):
    labels = table("image,Plane,organ\na.png,axial,\nb.png,,lung\nc.png, ,\ngone.png,,\n", "plane", "Organ")
    assert labels.axes == ("plane", "Organ")
    assert [row.labels for row in labels.rows] == [{"plane": "axial"}, {"Organ": "lung"}]
    assert [source.id for source in labels.skipped] == ["c.png", "gone.png"]
    assert caplog.messages == ["Left out 2 without a label: line 4 (c.png); line 5 (gone.png)."]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "image,label\na.png,x\nb.png,x\n./a.png,y\n",
            r"line 2 \(a.png\) is 'x' but line 4 \(./a.png\) is 'y'",
        ),
        ("image,label\na.png,x\ngone.png,y\n", r"missing: line 3 \(gone.png\)"),
        ("image,label\n" + "".join(f"{n}.png,x\n" for n in range(9)), r"line 6 \(4.png\).*and 4 more"),
        ("image,label\n,x\n", "line 2.*neither an image nor a caption"),
        ("image,label,group,fold\na.png,x,g,0\nb.png,x,g,1\n", "line 2.* fold 0 and line 3.* fold 1"),
        ("image,type\na.png,x\n", "no column 'label'. Found: image, type. Name one with --label"),
        ("file,label\na.png,x\n", "no column 'image'. Found: file, label"),
        ("image,label\n", "no labelled images"),
        ('[{"image": "a.png", "choice": "x"}]', "not JSON-MIN"),
    ],
)
def test_refusals_name_the_rows(text, message):
    with pytest.raises(TableError, match=message):
        table(text)


def test_repeated_image_counts_once_and_a_broken_one_stays_for_its_record():
    Path("b.png").write_bytes(b"")
    rows = table("image,label,caption\na.png,x\na.png,X\nb.png,x\n,x,One\n,y,Two\n").rows
    assert [row.line for row in rows] == [2, 4, 5, 6]
    assert [load(row.source)[0].record.status for row in rows] == ["ok", "error", "ok", "ok"]


@pytest.mark.parametrize(("on_disk", "in_table"), [("NFC", "NFD"), ("NFD", "NFC")])
def test_backslashes_and_split_accents(on_disk, in_table):
    draw(unicodedata.normalize(on_disk, "img/é.png"))
    (row,) = table(unicodedata.normalize(in_table, "image,label\nimg\\é.png,x\n")).rows
    assert load(row.source)[0].size == (8, 8)


def test_folder_for_each_class():
    draw("set/limb/arm/1.png", "set/limb/2.png", "set/head/3.png", "set/loose.png")
    Path("set/head/notes.txt").write_text("Notes", encoding="utf-8")
    assert classes(read_labels("set")) == ["head", "limb", "limb"]
    assert classes(read_labels("set", nested=True)) == ["head", "limb", "limb/arm"]
    with pytest.raises(TableError, match="a subfolder for each class"):
        read_labels("set/head")
    with pytest.raises(UsageError, match="Several need a table"):
        read_labels("set", ["plane", "organ"])


def test_rows_name_pages_and_figures_by_record_id(tmp_path):
    Image.new("L", (8, 8), 1).save("scan.tif", save_all=True, append_images=[Image.new("L", (8, 8), 2)])
    Path("paper.xml").write_text(ARTICLE, encoding="utf-8")
    named = {
        "old/scan.tif#page2": "scan.tif",
        "old/paper.xml#figure-11": "paper.xml",
        "old/paper.xml#figure-1": "paper.xml",
        "old/a.png": "a.png",
        "old/scan.tif#page3": "scan.tif",
    }
    rows = table("image,source,label\n" + "".join(f"{k},{tmp_path / v},x\n" for k, v in named.items())).rows
    (page,), (chart,), (blot,), (plain,), (lost,) = (load(row.source) for row in rows)
    assert [sample.record.id for sample in (page, chart, blot, plain, lost)] == list(named)
    assert (page.image.getpixel((0, 0)), page.record.page) == (2, 2)
    assert (chart.record.caption, blot.record.caption, plain.size) == ("A chart.", "A blot.", (8, 8))
    assert "no figure or page" in lost.record.message


def test_source_column_beats_a_namesake_but_not_a_crop(tmp_path):
    draw("real/a.png")
    origin = tmp_path / "real" / "a.png"
    rows = table(f"image,source,label\na.png,{origin},x\nb.png,{origin},x\nc.png,PubMed,x\n").rows
    assert [row.source.path for row in rows] == [
        str(origin),
        str(tmp_path / "b.png"),
        str(tmp_path / "c.png"),
    ]


def test_results_can_be_trained_on(tmp_path):
    text = "id,source,status,label,plane_label\n"
    text += f"x/a.png,{tmp_path / 'a.png'},ok,'-ve,axial\nb.png,b.png,ok,unknown,unknown\ngone,gone,error,,\n"
    assert classes(table(text)) == ["-ve"]
    assert classes(table(text, "plane"), "plane") == ["axial"]


def choice(*choices, name="kind", **flags):
    return {"result": [{"from_name": name, "type": "choices", "value": {"choices": choices}}], **flags}


def export(tasks, *columns):
    Path("out").mkdir(exist_ok=True)
    Path("out/export").write_text(json.dumps(tasks), encoding="utf-8")
    return read_labels("out/export", columns or ["label"])


def test_label_studio(tmp_path):
    draw("my img/é.png")
    labels = export(
        [
            {
                "data": {"image": "/data/local-files/?d=my%20img/%C3%A9.png"},
                "annotations": [choice("gel")] * 2,
            },
            {"data": {"image": "../a.png", "caption": "Words"}, "annotations": [choice("b", "a")]},
            {
                "data": {"image": "/data/upload/1/x.png", "source": str(tmp_path / "b.png")},
                "annotations": [choice("wrong"), choice("right", ground_truth=True)],
            },
            {"data": {"image": "../c.png"}, "annotations": [choice("no", was_cancelled=True)]},
            {"data": {"image": "../d.png"}, "predictions": [choice("no")]},
        ]
    )
    assert classes(labels) == ["gel", "a+b", "right"]
    assert [Path(row.source.path).name for row in labels.rows] == ["é.png", "a.png", "b.png"]
    assert labels.rows[1].source.caption == "Words"


def test_label_studio_axes_and_disagreement():
    both = {"result": choice("axial", name="Plane")["result"] + choice("lung", name="organ")["result"]}
    tasks = [{"data": {"image": "../a.png"}, "annotations": [both]}]
    assert export(tasks, "plane", "organ").rows[0].labels == {"plane": "axial", "organ": "lung"}
    with pytest.raises(TableError, match=r"Found: organ, plane\. Name one with --label"):
        export(tasks)
    with pytest.raises(TableError, match=r"task 1 .* is 'x' but task 1 .* is 'y'"):
        export([{"data": {"image": "../a.png"}, "annotations": [choice("x"), choice("y")]}])


def test_label_studio_task_whose_source_has_moved_names_it(tmp_path):
    data = {"id": "x", "source": str(tmp_path / "moved.pdf"), "image": "data:image/jpeg;base64,AAAA"}
    with pytest.raises(TableError, match=r"missing: task 1 \(.*moved\.pdf\)"):
        export([{"data": data, "annotations": [choice("gel")]}])


def test_lists_in_memory():
    image = Image.new("L", (8, 8))
    labels = label_rows([image, image, ("a.png", "Words"), "b.png"], [0, 1, "1 ", float("nan")], [7, 7, None, 8])
    assert classes(labels) == ["0", "1", "1"]
    assert [row.group for row in labels.rows] == ["7", "7", None]
    assert label_rows([image], [{"plane": "axial", "organ": None}]).axes == ("plane", "organ")
    with pytest.raises(UsageError, match="1 inputs but 2 labels"):
        label_rows([image], ["x", "y"])


def test_an_accented_name_is_found_in_an_ascii_locale(tmp_path):
    Image.new("L", (9, 9)).save(tmp_path / "café.png")
    (tmp_path / "labels.csv").write_text("image,label\ncafé.png,gel\n", encoding="utf-8")
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    [record] = records("label", tmp_path / "labels.csv", env=ascii_only)
    assert (record["id"], record["status"]) == ("café.png", "ok")


def test_a_numbered_fold_is_one_however_it_is_written(tmp_path):
    cells = ["1", "1.0", "1E0", "\N{FULLWIDTH DIGIT ONE}", "test", ""]
    lines = [f",gel,caption {n},{cell}" for n, cell in enumerate(cells)]
    (tmp_path / "labels.csv").write_text("\n".join(["image,label,caption,fold", *lines]), encoding="utf-8")
    assert [row.fold for row in read_labels(tmp_path / "labels.csv").rows] == ["1", "1", "1", "1", "test", None]
