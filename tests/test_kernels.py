import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import pairwise as sklearn

from multicue.kernels import Kernel, chi2_distances, pairwise


@pytest.fixture
def histograms():
    counts = np.random.default_rng(0).poisson(0.7, (75, 53))
    return (counts / counts.sum(axis=1, keepdims=True)).astype(np.float32)


@pytest.mark.parametrize(
    ("kernel", "reference"),
    [
        (Kernel("chi2", 0.7), lambda x, y: sklearn.chi2_kernel(x, y, gamma=0.7)),
        (Kernel("rbf", 3.0), lambda x, y: sklearn.rbf_kernel(x, y, gamma=3.0)),
        (Kernel("polynomial", 3), lambda x, y: sklearn.polynomial_kernel(x, y, degree=3, gamma=1, coef0=1)),
        (Kernel("linear", scale=4, weight=0.5), lambda x, y: 2 * sklearn.linear_kernel(x, y)),
    ],
)
def test_kernels_agree_with_scikit_learn(histograms, kernel, reference):
    for other in (histograms, histograms[:40].copy()):
        assert_allclose(kernel(pairwise(kernel.measure, histograms, other)), reference(histograms, other), rtol=1e-5)


def test_chi2_does_not_depend_on_threads_or_symmetry(histograms):
    assert_array_equal(chi2_distances(histograms, histograms, jobs=3), chi2_distances(histograms, histograms.copy()))


def test_chi2_of_empty_histograms_is_zero():
    assert chi2_distances(np.zeros((1, 9)), np.zeros((1, 9))) == 0
