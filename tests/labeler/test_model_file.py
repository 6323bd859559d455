import hashlib
import io
import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from drawings import CAPTIONS, KINDS, draw
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import multicue
from multicue.errors import ModelError
from multicue.labeler import model_file
from multicue.labeler.labeler import BUILT_IN
from multicue.labeler.references import Quantised

FIXTURES = Path(__file__).with_name("format1")
INPUTS = [(draw(kind, 99), CAPTIONS[kind]) for kind in KINDS]


@pytest.fixture
def saved(trained, tmp_path):
    model_file.save_model(trained.model_, tmp_path / "any name")
    return tmp_path / "any name"


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewrite(path, changes, sign=False):
    content = members(path) | changes
    if sign:
        content["model.sha256"] = hashlib.sha256(content["model.json"]).hexdigest()
    with zipfile.ZipFile(path, "w") as archive:
        for name, value in content.items():
            archive.writestr(name, value)


def test_a_loaded_model_answers_exactly_as_the_trained_one(trained, saved):
    loaded = multicue.load(saved)
    assert [replace(r, model=None) for r in loaded.label(INPUTS)] == [
        replace(r, model=None) for r in trained.label(INPUTS)
    ]
    assert loaded.name_ == f"any name@{trained.name_.partition('@')[2]}"


@pytest.mark.parametrize("name", json.loads((FIXTURES / "answers.json").read_text(encoding="utf-8")))
def test_models_of_format_1_still_give_their_answers(name):
    """These files were saved by the first release. They are never made again."""
    expected = json.loads((FIXTURES / "answers.json").read_text(encoding="utf-8"))[name]
    for record, answer in zip(multicue.load(FIXTURES / name).label(INPUTS), expected, strict=True):
        assert (record.guess, record.label, record.contains) == (answer["guess"], answer["label"], answer["contains"])
        assert record.confidence == pytest.approx(answer["confidence"], abs=0.02)


def test_a_default_model_holds_no_paths_and_no_words_of_one_caption(trained, saved, drawn_labels):
    text = members(saved)["model.json"].decode()
    assert drawn_labels.parent.name not in text
    assert ".png" not in text
    assert set(trained.model_.references) == {"encoder", "sift"}
    assert "nothing of any one image" in trained.info()["cues"]["caption"]["holds"]


def test_info_owns_up_to_pixels(drawn_labels):
    assert "viewable 32×32" in multicue.Labeler(cues=["pixels"]).fit(drawn_labels).info()["cues"]["pixels"]["holds"]


@pytest.mark.parametrize("share", [0, 0.5, 0.999])
def test_a_cut_off_file_is_refused(saved, share):
    saved.write_bytes(saved.read_bytes()[: int(share * saved.stat().st_size)])
    with pytest.raises(ModelError, match="cut off or altered"):
        multicue.load(saved)


def test_any_changed_byte_is_refused_or_harmless(trained, saved):
    whole, random = saved.read_bytes(), np.random.default_rng(0)
    refused = 0
    for place in [*range(60), *random.integers(len(whole), size=40), *range(-120, 0)]:
        changed = bytearray(whole)
        changed[place] ^= 0x55
        saved.write_bytes(changed)
        try:
            assert model_file.content_hash(model_file.load_model(saved)[0]) == model_file.content_hash(trained.model_)
        except ModelError:
            refused += 1
    assert refused > 100


def test_an_edited_file_is_refused(saved):
    rewrite(saved, {"model.json": members(saved)["model.json"].replace(b'"rings"', b'"discs"')})
    with pytest.raises(ModelError, match="does not match its checksum"):
        multicue.load(saved)


@pytest.mark.parametrize(("key", "version", "advice"), [("format", 2, "Upgrade"), ("features", 0, "Train it again")])
def test_another_version_says_what_to_do(saved, key, version, advice):
    rewrite(saved, {"model.json": json.dumps(json.loads(members(saved)["model.json"]) | {key: version})})
    with pytest.raises(ModelError, match=f"{key} of version {version}.*{advice}"):
        multicue.load(saved)


def test_loading_runs_no_code(saved, tmp_path):
    class Touch:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    np.save(buffer := io.BytesIO(), np.array([Touch()], object))
    digest = hashlib.sha256(buffer.getvalue()).hexdigest()
    for model in ({"array": digest}, {"type": "os.mkdir", "fields": {"path": str(tmp_path / "ran")}}):
        manifest = json.dumps({"format": 1, "features": 1, "model": model}).encode()
        rewrite(saved, {"model.json": manifest, f"arrays/{digest}.npy": buffer.getvalue()}, sign=True)
        with pytest.raises(ModelError, match="not a multicue model"):
            multicue.load(saved)
    assert not (tmp_path / "ran").exists()


def test_a_file_past_the_limit_is_refused_unread(saved, monkeypatch):
    monkeypatch.setattr(model_file, "LARGEST", 1000)
    with pytest.raises(ModelError, match="unpacks to more than"):
        multicue.load(saved)


def test_a_failed_save_leaves_the_earlier_model(trained, saved, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    before = saved.read_bytes()
    monkeypatch.setattr(zipfile.ZipFile, "writestr", full)
    with pytest.raises(multicue.MulticueError, match="No space left"):
        model_file.save_model(trained.model_, saved)
    assert (saved.read_bytes(), list(saved.parent.iterdir())) == (before, [saved])


@settings(max_examples=15, derandomize=True, deadline=None)
@given(
    st.sampled_from(["type", "array", "items"]) | st.text(),
    st.lists(st.text(), min_size=3, max_size=3),
    arrays(np.float32, (3, 7), elements=st.floats(-1e4, 1e4, width=32)),
)
def test_any_names_and_numbers_survive_the_round_trip(trained, tmp_path_factory, axis, classes, rows):
    axes = {axis: replace(trained.model_.axes["label"], classes=classes)}
    path = tmp_path_factory.getbasetemp() / "round trip"
    model_file.save_model(replace(trained.model_, axes=axes, references={"sift": Quantised.of(rows)}), path)
    loaded, digest = model_file.load_model(path)
    assert (loaded.axes[axis].classes, model_file.content_hash(loaded)) == (classes, digest)
    assert np.all(abs(loaded.references["sift"].rows - rows) <= 0.008 * abs(rows).max(axis=1, keepdims=True) + 1e-30)
    assert np.array_equal(Quantised.of(loaded.references["sift"].rows).codes, loaded.references["sift"].codes)


@pytest.mark.parametrize(("name", "axes"), [("figures", ["label"]), ("radiology", ["modality", "plane", "organ"])])
def test_built_in_models_are_small_and_of_this_version(name, axes):
    assert list(multicue.load(name).info()["axes"]) == axes
    assert BUILT_IN[name].stat().st_size < 15_000_000
