import numpy as np
import pytest
from drawings import CAPTIONS, KINDS, draw, write_images, write_table
from PIL import Image

import multicue
from multicue import Labeler
from multicue.errors import TableError, UsageError
from multicue.labeler.answering import UNFAMILIAR

NEW = [draw(kind, 99) for kind in KINDS]


def cheap(**options):
    return Labeler(cues=options.pop("cues", ["pixels"]), jobs=1, **options)


def examples(count=4):
    return [draw(kind, seed) for kind in KINDS for seed in range(count)], np.repeat(KINDS, count).tolist()


@pytest.mark.parametrize(
    ("image", "caption", "cues"),
    [(True, True, {"encoder", "sift", "caption"}), (True, False, {"encoder", "sift"}), (False, True, {"caption"})],
)
def test_each_pattern_of_cues_has_its_own_head(trained, image, caption, cues):
    records = trained.label([(draw(k, 99) if image else None, CAPTIONS[k] if caption else None) for k in KINDS])
    assert [(r.status, r.label, set(r.cues)) for r in records] == [("ok", kind, cues) for kind in KINDS]
    assert [bool(record.message) for record in records] == [not image] * 3
    assert all(sum(r.probabilities.values()) == pytest.approx(1, abs=1e-3) for r in records)
    assert all(r.confidence == r.probabilities[r.guess] for r in records)


def test_without_a_caption_the_answer_is_that_of_a_model_that_never_saw_one(trained, drawn_labels):
    plain = Labeler(cues=["encoder", "sift"]).fit(drawn_labels)
    assert [r.probabilities for r in trained.label(NEW)] == [r.probabilities for r in plain.label(NEW)]


def test_a_caption_of_unknown_words_says_nothing(trained):
    [foreign, bare, alone] = trained.label([(NEW[0], "Abbildung ohne bekannte Wörter"), NEW[0], (None, "Abbildung")])
    assert foreign.probabilities == bare.probabilities
    assert (alone.status, alone.label) == ("ok", "unknown")


def test_training_rows_may_lack_a_caption_or_an_image():
    images, labels = examples()
    inputs = [
        (image, CAPTIONS[kind] if n % 2 else None) for n, (image, kind) in enumerate(zip(images, labels, strict=True))
    ]
    model = cheap(cues=["pixels", "caption"]).fit([*inputs, (None, CAPTIONS["grid"])], [*labels, "grid"])
    assert [r.guess for r in model.label([NEW[1], (None, CAPTIONS["grid"]), (NEW[0], CAPTIONS["bars"])])] == [
        "rings",
        "grid",
        "bars",
    ]


def test_a_model_without_captions_skips_a_caption_alone():
    [record] = cheap().fit(*examples()).label([(None, "A bar chart")])
    assert (record.status, record.message) == ("skipped", "This model cannot answer without an image.")


def test_an_unfamiliar_image_is_unknown_whatever_its_margin(trained):
    noise = Image.fromarray(np.random.default_rng(0).integers(0, 256, (100, 100, 3), np.uint8))
    [record] = trained.label([(noise, CAPTIONS["bars"])], min_confidence=0)
    assert (record.label, record.message, record.guess in KINDS) == ("unknown", UNFAMILIAR, True)


def test_degenerate_images_are_unknown(trained):
    images = [Image.new("L", (1, 1)), draw("bars", 0).resize((5000, 3)), Image.new("RGB", (300, 200), "white")]
    for record in trained.label(images, min_confidence=0):
        assert (record.status, record.label, 0 < record.confidence <= 1) == ("ok", "unknown", True)
        assert "blank, or too small" in record.message


def test_an_unreadable_file_costs_one_record(trained, tmp_path):
    (tmp_path / "cut.png").write_bytes(b"\x89PNG\r\n\x1a\n")
    records = trained.label([NEW[0], tmp_path / "cut.png", NEW[1]])
    assert [(r.status, r.guess) for r in records] == [("ok", "bars"), ("error", None), ("ok", "rings")]
    images, labels = examples()
    assert [r.status for r in cheap().fit([tmp_path / "cut.png", *images], ["bars", *labels]).failures_] == ["error"]


def test_min_confidence_moves_the_label_and_never_the_guess(trained):
    assert [(r.guess, r.label) for r in trained.label(NEW, min_confidence=1)] == [(kind, "unknown") for kind in KINDS]
    with pytest.raises(UsageError, match="Give a probability"):
        trained.label(NEW, min_confidence=90)


def test_two_images_train_and_one_class_does_not():
    assert [r.guess for r in Labeler().fit(NEW[:2], ["a", "b"]).label(NEW[:2])] == ["a", "b"]
    with pytest.raises(TableError, match="only one class, 'a'"):
        Labeler().fit(NEW, ["a", "A", "a "])


def test_several_axes_with_gaps():
    images, kinds = examples()
    labels = [
        {"kind": k, "ground": None if n % 4 == 0 else "dark" if k == "rings" else "light"} for n, k in enumerate(kinds)
    ]
    [record] = cheap().fit(images, labels).label([NEW[1]])
    assert (record.guess, record.label, record.cues) == ("rings|dark", "rings|dark", {"pixels": "rings|dark"})
    assert record.confidence == pytest.approx(
        record.axes["kind"].confidence * record.axes["ground"].confidence, abs=1e-3
    )


def test_paths_fall_back_on_what_is_sure():
    images, kinds = examples(8)
    labels = [f"shape/{kind}/{n % 2}" for n, kind in enumerate(kinds)]  # The last step cannot be learned.
    [record] = cheap(taxonomy="paths").fit(images, labels).label([NEW[1]], min_confidence=0.75)
    assert (record.guess[:-2], record.label) == ("shape/rings", "shape/rings")


def test_contains_gives_kinds_and_panels_at_native_size(tmp_path):
    def pair(first, second, seed):
        image = Image.new("RGB", (300, 112), "white")
        image.paste(draw(first, seed))
        image.paste(draw(second, seed), (172, 0))
        return image

    rows = [{"image": r["image"], "label": r["label"], "contains": r["label"]} for r in write_images(tmp_path, 6)]
    for seed in range(6):
        pair(*("bars", "rings")[:: 1 if seed % 2 else -1], seed).save(tmp_path / f"{seed}.png")
        rows.append({"image": f"{seed}.png", "label": "mix", "contains": "bars+rings"})
    [record] = (
        Labeler().fit(write_table(tmp_path / "labels.csv", rows)).label([pair("rings", "bars", 99).resize((1500, 560))])
    )
    assert (record.guess, record.contains) == ("mix", ["bars", "rings"])
    assert [panel.kind for panel in record.panels] == ["rings", "bars"]
    assert record.panels[0].box == pytest.approx((0, 0, 640, 560), abs=30)


@pytest.mark.parametrize(
    "options",
    [
        {"recipe": "tommasi2007", "multiclass": "ovo"},
        {"recipe": "rafkind2006"},
        {"cues": "pixels,caption", "fusion": "das"},
    ],
)
def test_recipes_train_save_and_label(drawn_labels, tmp_path, options):
    Labeler(**options).fit(drawn_labels).save(tmp_path / "model")
    records = multicue.load(tmp_path / "model").label([(draw(kind, 99), CAPTIONS[kind]) for kind in KINDS])
    assert tuple(record.guess for record in records) == KINDS


def test_the_model_does_not_depend_on_jobs(trained, drawn_labels):
    assert Labeler(jobs=1).fit(drawn_labels).name_ == trained.name_


@pytest.mark.parametrize(("cue", "reason"), [("caption", "no row has caption"), ("kinds", "no row has `contains`")])
def test_a_cue_that_was_asked_for_is_never_dropped(cue, reason):
    with pytest.raises(TableError, match=reason):
        cheap(cues=["pixels", cue]).fit(*examples())


def test_read_gives_images_and_records(drawn_labels):
    samples = list(multicue.read(drawn_labels))
    assert (len(samples), samples[0].record.id, samples[0].image.size) == (24, "bars/0.png", (128, 112))
