import os
import shutil
import time
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from dicom_files import write_radiograph
from drawings import KINDS, draw, write_images
from made_records import FIGURE, SCAN

from multicue.errors import UsageError
from multicue.execution import Workers
from multicue.labeler import Labeler, load
from multicue.readers import read_labels
from multicue.records import Record
from multicue.results import Decisions, decisions_path, read_records, write_records
from multicue.review import views
from multicue.review.gallery import Query
from multicue.review.session import Change, Session


def session_of(path, model=None):
    with Workers(1) as workers:
        return Session(path, workers, model, Labeler(cues=["pixels"]))


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def train(session):
    session.train()
    wait_until(lambda: not session.learning.training)
    assert session.learning.problem is None


def ids(session, **query):
    return [session.records[n].id for n in session.find(Query(**query)).numbers]


def teach(session, axis, names, per_class):
    """Label the first images of each kind, which is the name of their folder."""
    labels = {}
    for kind, name in zip(KINDS, names, strict=True):
        labels |= dict.fromkeys([n for n, r in enumerate(session.records) if kind in r.id][:per_class], name)
    session.decide(Change(axis, labels))


@pytest.fixture
def mixed(tmp_path):
    blot = replace(FIGURE, id="blot", guess="gel", confidence=0.95, caption="Größe", contains=["gel"], panels=None)
    unsure = replace(blot, id="unsure", label="unknown", confidence=0.4, caption=None, contains=None)
    write_records([FIGURE, blot, unsure, SCAN, Record("bad", "", "error")], tmp_path / "results.jsonl")
    return session_of(tmp_path / "results.jsonl")


@pytest.fixture
def folder(tmp_path):
    write_images(tmp_path / "images", 6)
    return tmp_path / "images"


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({}, ["unsure", FIGURE.id, "blot", SCAN.id]),
        ({"order": "sure"}, ["blot", FIGURE.id, "unsure", SCAN.id]),
        ({"label": "gel"}, ["unsure", "blot"]),
        ({"label": ""}, [SCAN.id]),
        ({"kind": "chart"}, [FIGURE.id]),
        ({"min_confidence": 0.4, "max_confidence": 0.75}, ["unsure", FIGURE.id]),
        ({"suspect": True}, [SCAN.id]),
        ({"words": "P53 western"}, [FIGURE.id]),
        ({"words": "GRÖSSE"}, ["blot"]),
        ({"words": "p53 absent"}, []),
        ({"axis": "modality", "label": "ct"}, [SCAN.id]),
    ],
)
def test_filters(mixed, query, expected):
    assert ids(mixed, **query) == expected


def test_a_decision_moves_an_image_to_its_class_in_the_known_spelling(mixed):
    assert mixed.decide(Change("label", {0: " GEL ", 1: "New  one"})).labels == {0: "gel", 1: "New one"}
    counts = [(c.name, c.count, c.decided) for c in mixed.find(Query()).classes]
    assert counts == [("gel", 2, 1), ("mix", 0, 0), ("New one", 1, 1), ("", 1, 0)]
    assert ids(mixed, show="undecided") == ["unsure", SCAN.id]


def test_undo_restores_the_table_step_by_step(mixed):
    def on_disk():
        return Decisions(mixed.collection.decisions_path).get(SCAN.id)

    for change in (Change("plane", {3: "axial"}), Change("Side", {3: "left"}), Change("plane", {3: ""})):
        mixed.decide(change)
    for expected in ({"side": "left"}, {"plane": "axial", "side": "left"}, {"plane": "axial"}):
        assert on_disk() == expected
        mixed.undo()
    assert on_disk() == {}
    with pytest.raises(UsageError, match="nothing to undo"):
        mixed.undo()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (Change("label", {0: "a|b"}), "no |"),
        (Change("caption", {0: "a"}), "cannot be named"),
        (Change("label", {0: "a", -1: "a"}), "no image -1"),
    ],
)
def test_a_refused_change_saves_nothing(mixed, change, message):
    with pytest.raises(UsageError) as refusal:
        mixed.decide(change)
    assert message in str(refusal.value)
    assert not mixed.collection.decisions_path.exists()
    assert not mixed.history


def test_two_sittings_keep_each_others_decisions(mixed):
    other = session_of(mixed.collection.path)
    mixed.decide(Change("plane", {3: "axial"}))
    other.decide(Change("modality", {3: "mr"}))
    assert other.decided == {3: {"plane": "axial", "modality": "mr"}}


def test_more_like_this_finds_the_same_kind(results, model):
    with session_of(results, model) as session:
        wait_until(lambda: session.learning.is_varied)
        nearest = ids(session, like=6)
    assert nearest[0] == "rings/0.png"
    assert {name.split("/")[0] for name in nearest[:6]} == {"rings"}


def test_the_built_in_model_that_made_the_records_lends_its_cues(tmp_path, folder):
    figures = load("figures", jobs=1)
    write_records(figures.label([folder / kind / "0.png" for kind in KINDS]), tmp_path / "results.csv")
    with session_of(tmp_path / "results.csv") as session:
        assert {"gel", "graph", "image_of_thing", "mix", "model"} <= set(session.classes("label"))
        teach(session, "label", KINDS, 1)
        train(session)
    assert {"encoder", "kinds"} <= load(session.collection.model_path).model_.cues.keys()


def test_a_folder_is_taught_two_axes_and_continues_after_a_move(folder, tmp_path, monkeypatch):
    with session_of(folder) as session:
        wait_until(lambda: session.learning.is_varied)
        assert sorted(name.startswith("rings") for name in ids(session)[:2]) == [False, True]  # Black, and white.
        with pytest.raises(UsageError, match="at least two classes"):
            session.train()
        teach(session, "shape", KINDS, 3)
        teach(session, "ground", ["white", "black", "white"], 3)
        teach(session, "alone", ["same"] * 3, 1)
        train(session)
    queue = ids(session, axis="shape", show="undecided")
    assert sorted(ids(session, axis="ground", label="black")) == [f"rings/{n}.png" for n in range(6)]
    [record] = load(folder / "multicue-decisions.multicue", jobs=1).label(draw("rings", 99))
    assert record.guess == "rings|black"

    folder.rename(tmp_path / "moved")
    monkeypatch.chdir(tmp_path / "moved")
    again = session_of(".")  # Not entered, so nothing is computed.
    assert ids(again, axis="shape", show="undecided") == queue
    assert again.collection.left_out == 0
    assert views.detail(again, Query("shape"), 17)["cues"] == {"pixels": "rings"}
    assert len(read_labels(decisions_path("."), ["shape", "ground"]).rows) == 9


def test_a_given_model_guesses_for_a_folder(folder, model):
    with session_of(folder, model) as session:
        wait_until(lambda: session.learning.version)
    assert ids(session, label="rings", order="files") == [f"rings/{n}.png" for n in range(6)]
    assert not session.collection.model_path.exists()


def test_images_added_later_get_the_saved_models_guesses(folder):
    with session_of(folder) as session:
        teach(session, "label", KINDS, 3)
        train(session)
    draw("rings", 99).save(folder / "added.png")
    with session_of(folder) as session:
        wait_until(lambda: session.learning.version)
        assert "added.png" in ids(session, label="rings")


def test_the_results_own_guesses_stay_within_reach_after_training(results, model):
    with session_of(results, model) as session:
        teach(session, "label", ["light", "dark", "light"], 3)
        train(session)
    assert len(ids(session, label="dark", show="undecided")) == 3
    assert ids(session, label="dark", show="undecided", answers="results") == []
    decided = Decisions(decisions_path(results)).apply(read_records(results))
    assert [record.label for record in decided].count("dark") == 3


def test_each_page_is_an_image_and_a_broken_file_stops_nothing(folder):
    draw("bars", 50).save(folder / "stack.dat", "TIFF", save_all=True, append_images=[draw("grid", 50)])
    (folder / "bars" / "0.png").write_bytes((folder / "bars" / "0.png").read_bytes()[:60])
    with session_of(folder) as session:
        assert ids(session, order="files")[-2:] == ["stack.dat#page1", "stack.dat#page2"]
        teach(session, "label", KINDS, 3)
        train(session)
    assert load(session.collection.model_path).model_.axes["label"].sizes == [2, 3, 3]


def test_files_that_are_gone_are_reported(folder, tmp_path):
    write_records([Record("a", str(folder / "bars" / "0.png"), guess="x")], tmp_path / "results.csv")
    shutil.rmtree(folder)
    with session_of(tmp_path / "results.csv") as session:
        wait_until(lambda: session.learning.problem)
    assert "None of the images can be read" in session.learning.problem


@pytest.mark.skipif(os.name != "posix", reason="needs file modes")
def test_what_is_made_from_dicom_is_private_and_the_model_names_no_file(tmp_path):
    archive = tmp_path / "Doe-Jane"
    for kind in KINDS:
        for seed in range(2):
            write_radiograph(archive / f"{kind}{seed}", np.asarray(draw(kind, seed).convert("L")), PatientID="Doe-Jane")
    with session_of(archive) as session:
        teach(session, "part", KINDS, 2)
        train(session)
    made = [path for path in archive.glob("*multicue*") if path != session.collection.model_path]
    assert [path.stat().st_mode & 0o077 for path in made] == [0, 0]
    with zipfile.ZipFile(session.collection.model_path) as saved:
        assert not any(b"Doe" in saved.read(name) for name in saved.namelist())


@pytest.mark.parametrize(("name", "message"), [("absent", "There is no"), ("", "has no image to review")])
def test_nothing_to_review_is_refused(tmp_path, name, message):
    with pytest.raises(UsageError, match=message):
        session_of(tmp_path / name)
