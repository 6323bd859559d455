import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from made_records import FIGURE, SCAN
from PIL import Image

from multicue.errors import UsageError
from multicue.readers import load, read_labels
from multicue.records import Answer, Record
from multicue.results import Decisions, decisions_path


@pytest.fixture
def path(tmp_path):
    return decisions_path(tmp_path / "out.jsonl")


def test_where_decisions_are_kept(tmp_path, path):
    assert path == tmp_path / "out.decisions.csv"
    assert decisions_path(tmp_path) == tmp_path / "multicue-decisions.csv"


def test_the_format_is_plain(path):
    Decisions(path).set_many([(replace(FIGURE, caption="=1"), {"label": "001"})])
    assert path.read_text(encoding="utf-8-sig").splitlines() == [
        "image,source,caption,group,label",
        "paper.pdf#figure2,/papers/paper.pdf,'=1,PMC1,001",
    ]


def test_changes_are_on_disk_at_once(path):
    odd = Record("-caf\udce9.png", "/x")
    decisions = Decisions(path)
    decisions.set_many([(FIGURE, {"label": "gel"}), (odd, {"label": "a"}), (SCAN, {"Plane": "axial"})])
    decisions.set_many([(FIGURE, {"label": "graph"})])
    again = Decisions(path)
    assert [again.get(id) for id in again] == [{"label": "graph"}, {"label": "a"}, {"plane": "axial"}]
    assert again.axes == ["label", "plane"]
    decisions.set_many([(odd, {}), (replace(odd, id="never decided"), {}), (SCAN, {"plane": " "})])
    assert list(Decisions(path)) == [FIGURE.id]
    decisions.set_many([(FIGURE, {})])
    assert len(Decisions(path)) == 0


def test_a_refused_change_changes_nothing(path):
    decisions = Decisions(path)
    with pytest.raises(UsageError, match="cannot be named 'Group'"):
        decisions.set_many([(FIGURE, {"label": "gel"}), (SCAN, {"Group": "x"})])
    assert FIGURE.id not in decisions
    assert not path.exists()


def test_writers_keep_each_others_decisions(path):
    def decide(number):
        Decisions(path).set_many([(Record(str(number), "x"), {"label": "gel"})])

    early = Decisions(path)
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(decide, range(12)))
    early.set_many([(FIGURE, {"label": "gel"})])
    assert len(Decisions(path)) == 13


def test_decisions_replace_the_answers(path):
    decisions = Decisions(path)
    decisions.set_many([(FIGURE, {"label": "gel"}), (SCAN, {"modality": "mr", "organ": "knee"})])
    other = Record("other", "x", guess="a")
    figure, scan, untouched = decisions.apply([FIGURE, SCAN, other])
    assert figure == replace(FIGURE, guess="gel", label="gel", confidence=1)
    assert (scan.guess, scan.label, scan.confidence) == ("mr|axial|knee", "mr|unknown|knee", 0.5)
    assert scan.axes["Modality"] == Answer("mr", "mr", 1)
    assert untouched is other


def test_confirming_a_header_clears_the_suspicion(path):
    decisions, audited = Decisions(path), replace(SCAN, axes=None)
    for label, suspect in (("Head", False), ("knee", True)):
        decisions.set_many([(audited, {"label": label})])
        assert next(decisions.apply([audited])).suspect is suspect


def test_training_reads_the_table(tmp_path, path):
    (tmp_path / "elsewhere").mkdir()
    file = tmp_path / "elsewhere/a.png"
    Image.new("L", (9, 7)).save(file)
    Image.new("L", (5, 5)).save(tmp_path / "elsewhere/b.png")
    first, second = Record("a.png", str(file), caption="-ve"), Record("b.png", str(file.with_stem("b")))
    Decisions(path).set_many([(first, {"label": "gel"}), (second, {"label": "graph"})])
    row = read_labels(path).rows[0]
    assert (row.labels, row.source.caption, load(row.source)[0].size) == ({"label": "gel"}, "-ve", (9, 7))


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX modes")
@pytest.mark.parametrize(("record", "private"), [(FIGURE, True), (SCAN, False)])
def test_a_private_table_stays_private(path, record, private):
    Decisions(path, private=private).set_many([(record, {"label": "a"})])
    Decisions(path).set_many([(FIGURE, {"label": "b"})])
    assert path.stat().st_mode & 0o077 == 0


def test_a_decision_on_a_new_axis_keeps_the_records_own_answers(tmp_path):
    single = Record("a", "/a.png", guess="knee", label="knee", confidence=0.9)
    several = Record("b", "/b.png", guess="ct", label="ct", confidence=0.8, axes={"modality": Answer("ct", "ct", 0.8)})
    decisions = Decisions(tmp_path / "decisions.csv")
    decisions.set_many([(single, {"plane": "frontal"}), (several, {"label": "knee"})])
    applied = [(record.label, record.confidence) for record in decisions.apply([single, several])]
    assert applied == [("knee|frontal", 0.9), ("ct|knee", 0.8)]
