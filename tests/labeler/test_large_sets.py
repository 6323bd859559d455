"""Training past the size of exact machines, with that size made small."""

import pytest
from drawings import KINDS, draw
from PIL import Image

import multicue
from multicue.errors import UsageError
from multicue.readers import label_rows

CUES = ["pixels", "intensity"]


@pytest.fixture(autouse=True)
def small_limit(monkeypatch):
    for module in ("fusion.comparison", "labeler.labeler", "evaluation.plan"):
        monkeypatch.setattr(f"multicue.{module}.EXACT_ROWS", 30)
    monkeypatch.setattr("multicue.fusion.comparison.LANDMARKS", 20)


def drawn(seeds):
    return [draw(kind, seed) for kind in KINDS for seed in seeds], [kind for kind in KINDS for _ in seeds]


def test_a_saved_low_rank_model_answers_and_knows_strangers(tmp_path):
    images, labels = drawn(range(20))
    inputs = [
        (image, f"some {label}" if n % 2 else None) for n, (image, label) in enumerate(zip(images, labels, strict=True))
    ]
    multicue.Labeler(cues=[*CUES, "caption"]).fit(inputs, labels).save(tmp_path / "model")
    model = multicue.load(tmp_path / "model")
    assert len(model.model_.references["pixels"].rows) == 20
    new, truths = drawn(range(20, 24))
    dot = Image.new("L", (64, 64))
    dot.paste(255, (0, 0, 4, 4))
    *known, worded, stranger = model.label([*new, (None, f"some {KINDS[1]}"), dot])
    assert [record.label for record in known] == truths
    assert (worded.guess, stranger.label) == (KINDS[1], "unknown")


def test_one_vs_one_is_refused_before_any_image_is_described(monkeypatch):
    monkeypatch.delattr("multicue.labeler.labeler.describe_rows")
    with pytest.raises(UsageError, match="One-vs-one needs exact machines"):
        multicue.Labeler(multiclass="ovo").fit(*drawn(range(11)))


def test_a_comparison_goes_on_without_one_vs_one(caplog):
    scores = multicue.evaluate(label_rows(*drawn(range(15))), cues=CUES, compare=True).scores
    assert list(scores.fusions) == ["mck", "das", "stack"]
    assert "leaves out one-vs-one" in caplog.text
