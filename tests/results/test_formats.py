import csv
import json
import os
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_records import FIGURE, SCAN

from multicue.errors import TableError, UsageError
from multicue.records import Answer, Panel, Record
from multicue.results import check_output, json_line, read_records, write_records

SUFFIXES = [".csv", ".jsonl", ".parquet"]
AWKWARD = ["", " ", "  a", "=1+1", "'=", "-", "@a", "\tx", 'a,"b";\r\nc', "\0\x1b", "001", "None", "µ→图"]
NOT_UTF8 = ["caf\udce9.png", "\ufffddce9", "\ufffdfffd\udcff"]


def with_text(text):
    return replace(
        FIGURE,
        id=text,
        source=text,
        caption=text,
        label=text,
        cues={text: text},
        panels=[Panel((0, 0, 1, 1), caption=caption) for caption in (text, None, "other")],
    )


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_round_trip_is_exact(tmp_path, suffix):
    records = [
        Record("a", "a", "error", "cut off"),
        FIGURE,
        SCAN,
        Record("b", "b", confidence=0.0, contains=[], panels=[], probabilities={}, caption="long " * 40_000),
        *map(with_text, AWKWARD + NOT_UTF8),
    ]
    write_records(iter(records), tmp_path / f"new/out{suffix}")
    assert list(read_records(tmp_path / f"new/out{suffix}")) == records
    write_records([], tmp_path / f"none{suffix}")
    assert list(read_records(tmp_path / f"none{suffix}")) == []


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.text(), st.floats(0, 1), st.sampled_from(SUFFIXES))
def test_any_text_and_number_survive(tmp_path_factory, text, number, suffix):
    out = tmp_path_factory.mktemp("any") / f"out{suffix}"
    record = replace(with_text(text), confidence=number)
    write_records([record], out)
    assert list(read_records(out)) == [record]


def test_json_has_every_field_and_only_printable_ascii():
    line = json_line(Record("a\udce9", "a", caption="\x1b[2J\x9b\x7f\n", confidence=np.float32(0.5)))
    assert line.isascii()
    assert line.isprintable()
    assert list(json.loads(line)) == list(Record.__slots__)
    assert json.loads(line)["confidence"] == 0.5


def test_csv_suits_a_spreadsheet(tmp_path):
    out = tmp_path / "out.csv"
    odd_axis = replace(SCAN, axes={"=axis": Answer("+a", "-b", 1.0)})
    write_records([replace(FIGURE, caption="=SUM(A1)"), SCAN, odd_axis], out)
    figure, scan, odd = rows_of(out)
    assert out.read_bytes().startswith(b"\xef\xbb\xbfid,")
    assert (figure["caption"], figure["contains"], figure["plane_label"]) == ("'=SUM(A1)", "gel+chart", "")
    assert [scan[f"plane_{part}"] for part in ("guess", "label", "confidence")] == ["axial", "unknown", "0.5"]
    assert odd["'=axis_guess"] == "'+a"
    assert json.loads(figure["probabilities"]) == FIGURE.probabilities


def test_csv_cells_fit_excel_when_panels_repeat_the_caption(tmp_path):
    caption = "word " * 1000
    record = replace(FIGURE, caption=caption, panels=[Panel((0, 0, 1, 1), caption=caption)] * 30)
    write_records([record], tmp_path / "out.csv")
    assert max(map(len, rows_of(tmp_path / "out.csv")[0].values())) < 32_767


def test_csv_saved_again_by_a_european_spreadsheet(tmp_path):
    out = tmp_path / "out.csv"
    write_records([FIGURE], out)
    row = rows_of(out)[0] | {"confidence": "0,75", "retracted": "FALSE", "My notes": "check"}
    with out.open("w", encoding="cp1252", newline="") as file:
        csv.writer(file, delimiter=";").writerows([row, row.values()])
    assert list(read_records(out)) == [FIGURE]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"id": "a", "source": "a"}\n{"id": "b', "line 2 is not JSON"),
        ("a.jsonl", '{"image": "a"}', "line 1: id: Field required"),
        ("a.jsonl", "[1]", "line 1: record"),
        ("a.csv", "image,label\na,b", "no column 'id'"),
        ("a.csv", "id,source,page\na,a,first", "line 2: page"),
        ("a.csv", "id,source,panels\na,a,[3]", "line 2: panels"),
        ("a.parquet", "PAR1", "not a whole Parquet file"),
    ],
)
def test_damaged_results_are_named(tmp_path, name, content, message):
    (tmp_path / name).write_text(content, encoding="utf-8")
    with pytest.raises(TableError, match=message):
        list(read_records(tmp_path / name))


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_missing_results_are_named(tmp_path, suffix):
    with pytest.raises(TableError, match="cannot be opened"):
        list(read_records(tmp_path / f"absent{suffix}"))


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_failed_write_leaves_the_earlier_output(tmp_path, suffix):
    def interrupted():
        yield SCAN
        raise KeyboardInterrupt

    out = tmp_path / f"out{suffix}"
    write_records([FIGURE], out)
    with pytest.raises(KeyboardInterrupt):
        write_records(interrupted(), out)
    assert list(read_records(out)) == [FIGURE]
    assert list(tmp_path.iterdir()) == [out]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_memory_does_not_grow_with_the_records(tmp_path, suffix, monkeypatch):
    monkeypatch.setattr("multicue.results.parquet.GROUP_ROWS", 20)
    write_records([FIGURE], tmp_path / f"warm{suffix}")
    tracemalloc.start()
    write_records((Record(f"{n}" * 5000, "a") for n in range(100, 600)), tmp_path / f"out{suffix}")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 500 * 15_000 / 5


def test_outputs_that_cannot_be_written_are_refused(tmp_path):
    (tmp_path / "folder.csv").mkdir()
    (tmp_path / "file").touch()
    for name, message in [
        ("out.xlsx", r"\.csv, \.jsonl, \.parquet"),
        ("folder.csv", "is a folder"),
        ("file/out.csv", "cannot be written"),
        ("n" * 300 + ".csv", "cannot be written"),
    ]:
        with pytest.raises(UsageError, match=message):
            check_output(tmp_path / name, [])
    check_output(tmp_path / "new/OUT.CSV", ["PMC1", tmp_path / "file"])
    assert not (tmp_path / "new").exists()


@pytest.mark.skipif(os.name != "posix", reason="makes links")
def test_an_input_is_refused_under_any_name(tmp_path):
    table = tmp_path / "labels.csv"
    table.touch()
    (tmp_path / "soft.csv").symlink_to(table)
    (tmp_path / "hard.csv").hardlink_to(table)
    for name in ("labels.csv", "soft.csv", "hard.csv", "new/../labels.csv"):
        with pytest.raises(UsageError, match="would overwrite the input"):
            check_output(tmp_path / name, ["absent.png", table])
