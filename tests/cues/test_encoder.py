from pathlib import Path

import huggingface_hub
import numpy as np
import pytest
from drawings import draw
from PIL import Image
from safetensors.numpy import load_file

from multicue import cache
from multicue.cues import encoder
from multicue.cues.dinov2.graph import build_graph
from multicue.cues.dinov2.tokens import encode
from multicue.cues.dinov2.weights import graph_file, weights_file
from multicue.errors import ModelError
from multicue.records import Record, Sample


def cosines(graph):
    """Against the tokens that scripts/encoder_reference.py got from transformers."""
    stored = np.load(Path(__file__).with_name("transformers.npz"))
    ours, theirs = encode(Image.fromarray(stored["image"]), graph)[stored["rows"]], stored["tokens"]
    return (ours * theirs).sum(axis=1) / np.linalg.norm(ours, axis=1) / np.linalg.norm(theirs, axis=1)


def test_the_float_graph_matches_transformers(tmp_path):
    (tmp_path / "float.onnx").write_bytes(build_graph(load_file(weights_file()), quantised=False).SerializeToString())
    assert cosines(tmp_path / "float.onnx").min() > 0.99999


def test_the_int8_graph_stays_close():
    class_token, *patches = cosines(graph_file())
    assert class_token > 0.97
    assert np.mean(patches) > 0.9


def test_features_are_cached_by_content(monkeypatch):
    def extract(name, image):
        return encoder.Encoder().extract(Sample(Record(name, name), image))

    first = extract("a.png", draw("grid", 77))
    monkeypatch.setattr(encoder, "encode", lambda *_: np.zeros((257, 384), np.float32))
    assert np.array_equal(extract("b.png", draw("grid", 77)), first)
    assert not extract("a.png", draw("rings", 7777)).any()


def test_without_a_copy_or_a_network_the_message_says_how_to_supply_one(tmp_path, monkeypatch):
    def offline(*_, **__):
        raise ConnectionError

    monkeypatch.setenv("MULTICUE_CACHE", str(tmp_path))
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", offline)
    with pytest.raises(ModelError, match=r"Save https://huggingface.co/.* as .*model.safetensors.*cache download"):
        graph_file()


def test_other_weights_are_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("MULTICUE_CACHE", str(tmp_path))
    (cache.folder("weights") / "model.safetensors").write_bytes(b"something else")
    with pytest.raises(ModelError, match="not the expected copy"):
        graph_file()
    with pytest.raises(ModelError, match="needs encoder weights 123"):
        encoder.Encoder(weights="123").prepare()
