"""Cues from outside the package: an ONNX file, and an entry point."""

import os
import zipfile

import numpy as np
import onnx
import pytest
from drawings import KINDS, draw
from PIL import Image

import multicue
from multicue.cues.onnx_encoder import embed
from multicue.errors import ModelError, UsageError

PLUG_IN = """
from dataclasses import dataclass
from PIL import ImageStat
from multicue.cues import StandardisedCue

@dataclass(frozen=True)
class Colour(StandardisedCue):
    def extract(self, sample):
        return ImageStat.Stat(sample.image.convert("RGB")).mean
"""


def write_encoder(path, **metadata):
    """Gives the mean of each colour."""
    model = onnx.parser.parse_model(
        '<ir_version: 10, opset_import: ["": 21]>'
        "g (float[N,3,32,48] x) => (float[N,3,1,1] y) {y = GlobalAveragePool(x)}"
    )
    onnx.helper.set_model_props(model, metadata)
    onnx.save(model, path)
    return path


def guesses(model):
    return tuple(record.guess for record in multicue.load(model, jobs=1).label([draw(kind, 99) for kind in KINDS]))


def test_an_onnx_encoder_is_pinned_by_content(drawn_labels, tmp_path, monkeypatch):
    encoder = write_encoder(tmp_path / "mine.onnx")
    multicue.Labeler(cues=[str(encoder)]).fit(drawn_labels).save(tmp_path / "model")
    encoder.unlink()
    assert guesses(tmp_path / "model") == KINDS
    assert tmp_path.name.encode() not in zipfile.ZipFile(tmp_path / "model").read("model.json")
    monkeypatch.setenv("MULTICUE_CACHE", str(tmp_path / "another machine"))
    with pytest.raises(ModelError, match="needs the ONNX encoder that it was trained with"):
        guesses(tmp_path / "model")


def test_an_encoders_metadata_sets_its_colour_statistics(tmp_path):
    encoder = write_encoder(tmp_path / "clip.onnx", mean="0.5,0.5,0.5", std="0.5,0.25,0.5")
    assert np.allclose(embed(encoder, Image.new("RGB", (9, 9), "red")), [1, -2, -1])


def test_a_file_that_is_no_encoder_is_refused(drawn_labels, tmp_path):
    (tmp_path / "notes.onnx").write_text("hello", encoding="utf-8")
    with pytest.raises(UsageError, match="not one self-contained ONNX graph"):
        multicue.Labeler(cues=[str(tmp_path / "notes.onnx")]).fit(drawn_labels)


def test_another_package_adds_a_cue(drawn_labels, tmp_path, monkeypatch):
    (tmp_path / "colour_cue.py").write_text(PLUG_IN, encoding="utf-8")
    (info := tmp_path / "colour_cue-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: colour-cue\nVersion: 1\n", encoding="utf-8")
    (info / "entry_points.txt").write_text("[multicue.cues]\ncolour = colour_cue:Colour\n", encoding="utf-8")
    with monkeypatch.context() as installed:
        installed.syspath_prepend(tmp_path)
        installed.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
        multicue.Labeler(cues=["colour", "pixels"]).fit(drawn_labels).save(tmp_path / "model")
        assert guesses(tmp_path / "model") == KINDS
    with pytest.raises(multicue.MulticueError, match="no cue 'colour'"):
        multicue.load(tmp_path / "model")
