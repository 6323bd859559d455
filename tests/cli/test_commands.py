import csv
import json
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import pytest
from command import records, run
from drawings import KINDS, draw, write_images, write_table
from paper_files import simple_pdf

from multicue import Record
from multicue.results import read_records

EXAMPLES = Path(__file__).parents[2] / "examples"
CODES = dict(zip(KINDS, ["1000-100-110-100", "1000-100-120-100", "1000-100-200-100"], strict=True))
TREE = "[0] none\n[1] one\n\t[10] none\n\t[11] one\n\t[12] two\n[2] two\n"


@pytest.fixture(scope="module")
def model(drawn_labels, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "mine"
    run("train", drawn_labels.parent, "-o", path, "--cues", "pixels")
    return path


def test_the_built_in_model_labels_the_examples():
    found = {Path(record["id"]).stem: record for record in records("label", EXAMPLES / "figures.csv")}
    assert {name: found[name]["label"] for name in ("bars", "blot", "pathway", "blot-and-bars")} == {
        "bars": "graph",
        "blot": "gel",
        "pathway": "model",
        "blot-and-bars": "mix",
    }
    panels = found["blot-and-bars"]["panels"]
    assert [(panel["letter"], panel["kind"]) for panel in panels] == [("A", "gel"), ("B", "chart")]
    assert "Densitometry" in panels[1]["caption"]
    assert all(list(record) == [field.name for field in fields(Record)] for record in found.values())


def test_every_blot_panel_is_two_commands(tmp_path):
    run("label", EXAMPLES / "figures.csv", "-o", tmp_path / "all.csv")
    run("export", tmp_path / "all.csv", "-o", tmp_path / "blots", "--format", "panels", "--kind", "gel")
    assert sorted(path.name[:6] for path in (tmp_path / "blots").rglob("*.png")) == ["blot-a", "blot-p"]


def test_extracted_figures_can_be_labelled(tmp_path, model):
    run("extract", simple_pdf(tmp_path / "paper.pdf", ["A red square.", "A green one."]), "-o", tmp_path / "out")
    found = records("label", tmp_path / "out" / "figures.csv", "--model", model)
    assert [(r["status"], r["caption"]) for r in found] == [("ok", "A red square."), ("ok", "A green one.")]


def test_a_bad_file_exits_with_1_and_the_rest_is_written(tmp_path, model):
    draw("grid", 99).save(tmp_path / "good.png")
    (tmp_path / "bad.png").touch()
    run("label", tmp_path, "--model", model, "-o", tmp_path / "out.parquet", code=1)
    assert [(r.status, r.label) for r in read_records(tmp_path / "out.parquet")] == [("error", None), ("ok", "grid")]


def test_results_inside_the_input_folder_are_replaced(tmp_path, model):
    draw("grid", 99).save(tmp_path / "a.png")
    for _ in range(2):
        run("label", ".", "--model", model, "-o", "results.csv", cwd=tmp_path)
        assert [record.label for record in read_records(tmp_path / "results.csv")] == ["grid"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["label", "a.png", "--model", "figurez"], "no model file figurez"),
        (["label", "a.png", "-o", "out.xlsx"], ".csv, .jsonl, .parquet"),
        (["label", "labels.csv", "-o", "labels.csv"], "would overwrite the input"),
        (["label", ".", "-o", "labels.csv"], "would overwrite the input"),
        (["train", "labels.csv", "-o", "bars/0.png"], "would overwrite the input"),
        (["evaluate", "labels.csv", "-o", "labels.csv"], "would overwrite the input"),
        (["audit", "labels.csv", "-o", "labels.csv"], "would overwrite the input"),
        (["train", "labels.csv", "-o", "m", "--label", "type"], "no column 'type'. Found: image, label, caption"),
        (["train", "labels.csv", "-o", "m", "--taxonomy", "irma"], "--irma-codes"),
        (["info", "labels.csv"], "not a multicue model"),
    ],
)
def test_a_wrong_call_exits_with_2_and_changes_nothing(tmp_path, arguments, message):
    write_table(tmp_path / "labels.csv", write_images(tmp_path, 2))
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    assert message in run(*arguments, code=2, cwd=tmp_path).stderr
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.*")} == before


def test_users_text_stays_text(tmp_path):
    names = dict(zip(KINDS, ["=SUM(A1)", "[red]x[/red] :smile:", "\x1b[2Jgone"], strict=True))
    table = write_table(tmp_path / "labels.csv", [r | {"label": names[r["label"]]} for r in write_images(tmp_path, 3)])
    run("train", table, "-o", tmp_path / "model", "--cues", "pixels")
    for arguments in (["label", table, "--model", tmp_path / "model"], ["info", tmp_path / "model"]):
        shown = run(*arguments).stdout
        assert "[red]x[/red] :smile:" in shown
        assert "\x1b" not in shown
        assert max(map(len, shown.splitlines())) <= 80
    run("label", table, "--model", tmp_path / "model", "-o", tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        assert next(csv.DictReader(file))["guess"] == "'=SUM(A1)"
    assert next(read_records(tmp_path / "out.csv")).guess == "=SUM(A1)"


def test_evaluate_prints_its_tables_and_writes_each_row(drawn_labels, tmp_path):
    shown = run("evaluate", drawn_labels, "--cues", "pixels,caption", "-o", tmp_path / "out.jsonl").stdout
    for part in ("Accuracy 1.000 (95% interval", "majority class", "pixels alone", "Precision", "Confusion matrix"):
        assert part in shown
    assert [record.guess for record in read_records(tmp_path / "out.jsonl")] == [k for k in KINDS for _ in range(8)]


@pytest.fixture
def irma(tmp_path):
    (tmp_path / "codes.txt").write_text(f"****** axis ******\r\n{TREE}" * 4, encoding="utf-8")
    (tmp_path / "truth.txt").write_text("".join(f"  {k} {code}\n" for k, code in CODES.items()), encoding="utf-16")
    return "--irma-codes", tmp_path / "codes.txt"


def test_from_irma_labels_to_a_scored_run(tmp_path, irma):
    table = write_table(tmp_path / "labels.csv", [r | {"label": CODES[r["label"]]} for r in write_images(tmp_path, 5)])
    run("train", table, "-o", tmp_path / "model", "--cues", "pixels", "--taxonomy", "irma", *irma)
    assert json.loads(run("evaluate", table, "--model", tmp_path / "model", "--json").stdout)["irma_error"] == 0
    for kind in KINDS:
        draw("rings" if kind == "bars" else kind, 99).save(tmp_path / f"{kind}.png")
    run("label", *tmp_path.glob("*.png"), "--model", tmp_path / "model", "-o", tmp_path / "out.jsonl")
    run("export", tmp_path / "out.jsonl", "-o", tmp_path / "run.txt", "--format", "irma-run")
    score = json.loads(run("score", tmp_path / "truth.txt", tmp_path / "run.txt", *irma, "--json").stdout)
    assert score["irma_error"] == pytest.approx((1 / 6 + 1 / 3) / (1 / 3 + 1 / 6 + 1 / 3) / 4)


@pytest.mark.parametrize(
    ("ids", "message"),
    [(KINDS[:2], "lacks ids"), ((*KINDS, "bars"), "line 4: the id bars is repeated"), ((*KINDS, "x"), "unknown ids")],
)
def test_a_run_must_answer_each_image_once(tmp_path, irma, ids, message):
    (tmp_path / "run.txt").write_text("".join(f"{id} ****-***-***-***\n" for id in ids), encoding="utf-8")
    assert message in run("score", tmp_path / "truth.txt", tmp_path / "run.txt", *irma, code=2).stderr


def imported(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "multicue", *map(str, arguments)]
    lines = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stderr.splitlines()
    return {line.rpartition("|")[2].strip() for line in lines}


def test_help_and_labelling_import_nothing_needless():
    assert imported("--help") & {"typer", "numpy", "PIL"} == {"typer"}
    assert not imported("label", EXAMPLES / "images" / "bars.jpg") & {"sklearn", "pydicom", "pyarrow", "onnx"}
