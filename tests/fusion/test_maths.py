from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.kernel_approximation import Nystroem
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.svm import SVC

from multicue.arrays import softmax
from multicue.fusion import search
from multicue.fusion.best_fold import KERNELS, PENALTIES, keep_best_fold
from multicue.fusion.calibration import Calibration
from multicue.fusion.comparison import Comparison, SelfComparison
from multicue.fusion.familiarity import Familiarity
from multicue.fusion.folds import assign_folds
from multicue.fusion.landmarks import cluster_means, clusters_around
from multicue.fusion.learner import Learner
from multicue.fusion.machines import stack, worst_duels
from multicue.fusion.solvers import Settings, fit_machine, out_of_fold
from multicue.fusion.training_set import TrainingSet
from multicue.kernels import Kernel

X, Y = make_blobs(45, centers=3, cluster_std=1.5, random_state=1)
SETTINGS = Settings({"x": Kernel("rbf", 0.1)}, 2.0, balanced=False)


@pytest.fixture
def blobs():
    return TrainingSet(SelfComparison.of({"x": X}), np.arange(45), Y, np.arange(45), 1 - np.eye(3))


def test_one_vs_all_margins_are_those_of_binary_svms(blobs):
    reference = [SVC(C=2, gamma=0.1).fit(X, k == Y).decision_function(X) for k in range(3)]
    assert_allclose(fit_machine(blobs, SETTINGS).margins(blobs.comparison).T, reference, atol=1e-3)


def test_one_vs_one_margins_come_from_libsvms_duels(blobs):
    reference = SVC(C=2, gamma=0.1, decision_function_shape="ovo").fit(X, Y)
    margins = fit_machine(replace(blobs, one_vs_one=True), SETTINGS).margins(blobs.comparison)
    assert_allclose(margins, worst_duels(reference.decision_function(X)), atol=1e-2)
    assert_array_equal(margins.argmax(axis=1), reference.predict(X))


def test_a_linear_cue_gives_the_same_margins_without_references(blobs):
    machine = fit_machine(blobs, Settings({"x": Kernel("linear", scale=0.2, weight=0.5)}, 1.0))
    assert_allclose(
        machine.margins(blobs.comparison), 0.1 * X @ X.T @ machine.coefficients + machine.intercepts, atol=1e-4
    )


def test_a_low_rank_machine_is_ridge_regression_on_nystroems_features(blobs):
    low = replace(blobs, comparison=SelfComparison.of({"x": X}, rank=8))
    nystroem = Nystroem(lambda a, b: np.exp(-0.1 * (a - b) @ (a - b)) + 1, n_components=8)
    mapped, means = nystroem.fit(low.comparison.references["x"]).transform(X), blobs.signs.mean(axis=0)
    reference = Ridge(alpha=0.15, fit_intercept=False).fit(mapped, blobs.signs - means).predict(mapped) + means
    assert_allclose(fit_machine(low, SETTINGS).margins(low.comparison), reference, atol=1e-3)


def test_a_held_out_part_is_answered_as_if_it_and_its_landmarks_were_not_there(blobs):
    whole = SelfComparison.of({"x": X}, rank=20)
    margins = out_of_fold(replace(blobs, comparison=whole), SETTINGS)
    for part in range(5):
        kept, held_out = whole.reference_parts != part, np.flatnonzero(whole.parts == part)
        rest = replace(
            whole, references={"x": whole.references["x"][kept]}, reference_parts=whole.reference_parts[kept]
        )
        machine = fit_machine(replace(blobs, comparison=rest)[whole.parts != part], SETTINGS)
        assert_allclose(margins[held_out], machine.margins(rest, held_out), atol=1e-4)


@pytest.mark.parametrize("rank", [1, 20])
def test_rows_that_all_lie_in_one_part_are_still_held_out(blobs, rank):
    whole = SelfComparison.of({"x": X}, rank=rank)
    margins = out_of_fold(replace(blobs, comparison=whole)[whole.parts == whole.reference_parts[0]], SETTINGS)
    assert margins.shape == (9, 3)
    assert np.isfinite(margins).all()


@pytest.mark.parametrize("kernel", [Kernel("rbf", 0.5), Kernel("linear")])
def test_few_rows_can_be_fitted_on_many_landmarks_that_are_alike(kernel):
    x = np.random.default_rng(0).normal(3, size=(2000, 3)).astype(np.float32)
    rows = np.argsort(x[:, 0])[[*range(5), *range(-5, 0)]]
    data = TrainingSet(SelfComparison.of({"x": x}, rank=1500), rows, np.arange(10) // 5, rows, 1 - np.eye(2))
    margins = fit_machine(data, Settings({"x": kernel}, 0.7)).margins(data.comparison, rows)
    assert_array_equal(margins.argmax(axis=1), data.targets)


def test_clusters_are_one_step_of_k_means_within_each_part():
    rows, seeds, parts = np.random.default_rng(0).normal(size=(3000, 4)), np.arange(20), np.arange(3000) % 2
    means = cluster_means(rows, clusters_around(seeds, {"x": rows}, parts, jobs=3))
    for part in range(2):
        reference = KMeans(10, init=rows[seeds[part::2]], max_iter=1).fit(rows[part::2])
        assert_allclose(means[part::2], reference.cluster_centers_)


def test_a_group_lies_in_one_part():
    parts = SelfComparison.of({"x": X}, np.arange(45) // 3, rank=9).parts
    assert (np.ptp(parts.reshape(15, 3), axis=1) == 0).all()
    assert len(set(parts)) == 5


def test_a_landmark_ignores_rows_that_lack_the_cue_and_survives_a_twin():
    assert_array_equal(cluster_means(np.array([[2.0, 4], [0, 0], [0, 0]]), [[0, 1], [2]]), [[2, 4], [0, 0]])
    assert_array_equal(SelfComparison.of({"x": np.ones((20, 2))}, rank=15).references["x"], np.ones((15, 2)))


def test_new_rows_are_familiar_to_landmarks_and_strangers_are_not():
    rows, new = np.random.default_rng(0).normal(size=(2, 900, 60))
    comparison = SelfComparison.of({"x": rows}, rank=600)
    familiar = Familiarity.fit(comparison, "x", "euclidean", np.arange(900))
    assert familiar(Comparison({"x": new}, comparison.references)).mean() > 0.99
    assert not familiar(Comparison({"x": new + 3}, comparison.references)).any()


@pytest.mark.parametrize("rank", [None, 10])
def test_some_rows_are_compared_exactly_with_each_other(rank):
    rows = np.array([3, 7, 20, 41])
    few = SelfComparison.of({"x": X}, rank=rank).among(rows, {"x": "euclidean"})
    assert_allclose(few.measured("x", "euclidean"), cdist(X[rows], X[rows], "sqeuclidean"), atol=1e-9)


def test_the_closed_form_equals_refitting_without_each_group(blobs):
    gram, groups = rbf_kernel(X, gamma=0.1), np.arange(45) % 30
    ridge = KernelRidge(alpha=0.15, kernel="precomputed")
    slow = cross_val_predict(ridge, gram, blobs.signs, groups=groups, cv=LeaveOneGroupOut())
    assert_allclose(search.leave_groups_out(gram, blobs.signs, groups, 0.15), slow, atol=1e-4)


def test_a_candidate_must_be_clearly_better_than_the_default():
    noise = np.random.default_rng(0).normal(size=400)
    losses = {"default": np.zeros(400), "lucky": noise - noise.mean() - 0.03, "better": np.full(400, -0.01)}
    assert search.prefer(["default", "lucky"], losses.get) == "default"
    assert search.prefer(["default", "lucky", "better"], losses.get) == "better"


def test_the_search_follows_the_taxonomys_costs(blobs):
    near = replace(blobs, costs=np.array([[0, 0.1, 1], [0.1, 0, 1], [1, 1, 0]]))
    merging_near, merging_far = (
        np.array(sides, float)[Y]
        for sides in ([[1, 1, -1], [1, 1, -1], [-1, -1, 1]], [[1, -1, -1], [-1, 1, 1], [-1, 1, 1]])
    )
    assert search.losses(blobs, merging_near).mean() == pytest.approx(search.losses(blobs, merging_far).mean())
    assert search.losses(near, merging_near).mean() < search.losses(near, merging_far).mean() / 4


def test_calibration_finds_the_true_slope():
    random = np.random.default_rng(0)
    margins = random.normal(size=(5000, 4))
    targets = random.multinomial(1, softmax(1.7 * margins)).argmax(axis=1)
    assert Calibration.fit(margins, targets, np.arange(5000)).slope == pytest.approx(1.7, abs=0.1)


def test_a_few_perfect_rows_do_not_give_certainty():
    margins = np.tile([[1.0, -1], [-1, 1]], (3, 1))
    assert 0.9 < Calibration.fit(margins, np.arange(6) % 2, np.arange(6))(margins).max() < 0.999


def test_folds_keep_groups_whole_and_spread_small_classes():
    groups = np.repeat(np.arange(50), 2)
    targets = (groups >= 45).astype(int)
    folds = assign_folds(targets, groups, 5, 0)
    assert_array_equal(folds[::2], folds[1::2])
    assert np.bincount(folds).tolist() == [20] * 5
    assert len(set(folds[targets == 1])) == 5


def test_stacked_margins_have_unit_length_for_each_cue():
    assert_allclose(stack([np.array([[3.0, -4]]), np.array([[0.0, 0]])]), [[0.6, -0.8, 0, 0]])


def test_the_best_fold_is_kept_from_the_papers_grid(blobs):
    machine, margins = keep_best_fold(blobs[Y < 2], ["x"])
    assert (len(KERNELS), PENALTIES[0], PENALTIES[-1]) == (15, 1, 10_000)
    assert machine.kernels["x"] in KERNELS
    assert np.mean(margins.argmax(axis=1) == Y[Y < 2]) > 0.9


def test_the_papers_fusion_rows_do_not_train_the_cues(blobs):
    trained = Learner(blobs[Y < 2], {"x": "rbf"}, best_fold=True).alone("x")
    assert len(trained.rows) == 10
    assert not trained.machine.coefficients[trained.rows].any()
