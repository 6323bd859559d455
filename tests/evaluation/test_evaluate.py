import numpy as np
import pytest
from drawings import KINDS, draw, write_images, write_table
from sklearn import metrics as sklearn

import multicue
from multicue.errors import TableError, UsageError
from multicue.evaluation import metrics
from multicue.evaluation.cross_validation import outer_folds
from multicue.readers import label_rows, read_labels


def drawn(count):
    return [draw(kind, seed) for kind in KINDS for seed in range(count)], np.repeat(KINDS, count)


@pytest.fixture(scope="module")
def noisy():
    images, labels = drawn(10)
    labels[::5] = "rings"
    return labels, multicue.evaluate(label_rows(images, labels), cues=["pixels", "intensity"], compare=True)


def test_scores_agree_with_scikit_learn(noisy):
    labels, evaluation = noisy
    guesses, scores = [record.guess for record in evaluation.records], evaluation.scores
    assert 0.6 < scores.accuracy == sklearn.accuracy_score(labels, guesses) < 1
    assert scores.macro_f1 == pytest.approx(sklearn.f1_score(labels, guesses, average="macro"))
    ours = [list(vars(score).values()) for score in scores.classes.values()]
    assert np.allclose(ours, np.transpose(sklearn.precision_recall_fscore_support(labels, guesses)))
    assert [list(row.values()) for row in scores.confusion.values()] == sklearn.confusion_matrix(
        labels, guesses
    ).tolist()
    assert scores.majority_baseline == 14 / 30


def test_compare_has_every_cue_and_fusion(noisy):
    scores = noisy[1].scores
    assert (list(scores.cues), list(scores.fusions)) == (["pixels", "intensity"], ["mck", "mck-ovo", "das", "stack"])
    assert scores.fusions["mck"].confusion == scores.confusion
    assert sum(scores.fusions["das"].weights.values()) == pytest.approx(1)
    assert all(0 < method.support_vectors <= 24 for method in (scores.cues | scores.fusions).values())
    test = scores.paired_test
    assert test.gained - test.lost == round(30 * (scores.accuracy - scores.cues[test.cue].accuracy))


def test_shuffled_labels_score_at_chance():
    """Every image is there twice, and has a caption of its own. Both give its label away to whoever saw it."""
    images, kinds = drawn(16)
    labels = np.random.default_rng(0).permutation(kinds).repeat(2)
    inputs = [(image, f"specimen{n}") for n, image in enumerate(images) for _ in range(2)]
    scores = multicue.evaluate(label_rows(inputs, labels, np.arange(96) // 2)).scores
    assert scores.accuracy < 0.5
    assert scores.answered < 0.1


def test_nothing_of_a_fold_reaches_the_model_that_answers_it(tmp_path):
    rows = [row | {"fold": n % 2} for n, row in enumerate(write_images(tmp_path, 4))]

    def models():
        records = multicue.evaluate(write_table(tmp_path / "labels.csv", rows), cues=["sift", "caption"]).records
        return [record.model for record in records[:2]]

    before = models()
    draw("grid", 50).save(tmp_path / rows[0]["image"])
    rows[2] |= {"label": "grid", "caption": "Micrograph of the mean lattice"}
    assert [a == b for a, b in zip(before, models(), strict=True)] == [True, False]


def test_groups_are_never_split():
    folds = outer_folds(label_rows(*drawn(10), np.arange(30) // 2), 0)
    assert len(folds) == 5
    assert all(set(fold) == set(fold ^ 1) for fold in folds)


@pytest.mark.parametrize(
    ("folds", "message"),
    [("000000", "one fold or one group"), ("01010 ", "Line 7 has no fold"), ("001111", "held out")],
)
def test_folds_that_cannot_work_are_refused(tmp_path, folds, message):
    rows = [row | {"fold": fold} for row, fold in zip(write_images(tmp_path, 2), folds, strict=True)]
    with pytest.raises(TableError, match=message):
        outer_folds(read_labels(write_table(tmp_path / "labels.csv", rows)), 0)


def test_a_finished_model_is_scored_as_it_is(trained):
    table = label_rows([draw(kind, 99) for kind in KINDS], ["BARS", "rings", "rings"])
    assert multicue.evaluate(table, trained).scores.accuracy == pytest.approx(2 / 3)
    with pytest.raises(UsageError, match="--fusion does not apply"):
        multicue.evaluate(table, trained, fusion="das")


def test_each_axis_is_scored_on_its_own_rows():
    images, kinds = drawn(5)
    labels = [{"kind": kind, "dark": kind == "rings" if n % 5 else None} for n, kind in enumerate(kinds)]
    summary = multicue.evaluate(label_rows(images, labels), cues=["pixels"]).summary()
    assert (summary["axes"]["kind"]["count"], summary["axes"]["dark"]["count"], summary["count"]) == (15, 12, 12)
    assert summary["axes"]["dark"]["cues"]["pixels"]["accuracy"] == 1


def test_intervals_and_calibration_on_known_cases():
    assert metrics.wilson_interval(0.9, 100) == pytest.approx((0.8256, 0.9448), abs=1e-4)
    right = np.arange(100) >= 10
    assert metrics.accuracy_interval(right, np.arange(100) // 10) == pytest.approx(metrics.wilson_interval(0.9, 10))
    bins = metrics.calibration_bins(np.repeat([0.5, 1.0], 50), right)
    assert metrics.calibration_error(bins) == pytest.approx(0.15)
    assert metrics.mcnemar(8, 2) == pytest.approx(112 / 1024)
