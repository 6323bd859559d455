import numpy as np
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from multicue.fusion import DiscriminativeAccumulation, MultiCueKernel, Stacking

FUSIONS = [MultiCueKernel, DiscriminativeAccumulation, Stacking]
TWO_CUES = {"first": slice(0, 2), "second": [2, 3]}


def halves(count, seed):
    """Four classes. Each of two cues tells only one half of the class's number."""
    random = np.random.default_rng(seed)
    y = np.arange(count) % 4
    return np.repeat([y // 2, y % 2], 2, axis=0).T + random.normal(0, 0.2, (count, 4)), y


# Both cues read the last column, since some checks have only one.
@parametrize_with_checks([fusion({"all": slice(None), "last": [-1]}) for fusion in FUSIONS])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("fusion", "multiclass"), [*((f, "ova") for f in FUSIONS), (MultiCueKernel, "ovo"), (Stacking, "ovo")]
)
def test_fusion_knows_what_neither_cue_does(fusion, multiclass):
    assert fusion(TWO_CUES, multiclass=multiclass).fit(*halves(80, 0)).score(*halves(200, 1)) > 0.95


def test_a_cue_alone_does_not():
    assert MultiCueKernel({"first": slice(0, 2)}).fit(*halves(80, 0)).score(*halves(200, 1)) < 0.65


@pytest.mark.parametrize("fusion", [MultiCueKernel, DiscriminativeAccumulation])
def test_weights_are_even_when_the_data_cannot_tell(fusion):
    assert fusion({"one": slice(None), "same": slice(None)}).fit(*halves(80, 0)).weights_ == {"one": 0.5, "same": 0.5}


def test_a_cue_of_noise_loses_weight():
    x, y = halves(120, 0)
    noisy = np.hstack([x, np.random.default_rng(0).normal(size=(120, 3))])
    assert MultiCueKernel({"signal": slice(4), "noise": slice(4, None)}).fit(noisy, y).weights_["noise"] <= 0.25


def test_the_low_rank_machine_keeps_only_its_landmarks():
    machine = MultiCueKernel(TWO_CUES, {"first": "rbf", "second": "linear"}, rank=25).fit(*halves(200, 0))
    assert machine.references_["first"].shape == (25, 2)
    assert machine.score(*halves(200, 1)) > 0.95


def test_groups_keep_near_copies_from_inflating_the_confidence():
    random = np.random.default_rng(0)
    groups = np.repeat(np.arange(40), 4)
    x, y = random.normal(size=(40, 10))[groups] + random.normal(0, 0.01, (160, 10)), groups % 2
    unseen = random.normal(size=(200, 10))
    grouped, naive = (MultiCueKernel().fit(x, y, g).predict_proba(unseen).max(axis=1).mean() for g in (groups, None))
    assert grouped < 0.6 < naive


@pytest.mark.parametrize("y", [["a", "b"], ["a", "b", "c", "c", "c"]])
def test_classes_of_one_example_are_learned(y):
    x = np.array([[0, 0], [5, 0], [0, 5], [0, 5.1], [0.1, 5]])[: len(y)]
    assert MultiCueKernel().fit(x, y).predict(x).tolist() == y


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"kernels": "gauss"}, "Choose from: linear"),
        ({"kernels": "chi2"}, "Negative"),
        ({"multiclass": "ovr"}, "ova, ovo"),
    ],
)
def test_wrong_settings_say_what_is_allowed(settings, message):
    with pytest.raises(ValueError, match=message):
        MultiCueKernel(**settings).fit(*halves(20, 0))
