import numpy as np
from numpy.testing import assert_allclose

from multicue.review.queue import doubt, most_useful_first

NONE = np.zeros(0, np.intp)


def clusters(*sizes):
    """The cluster of each point, and a similarity that is high only within one."""
    members = np.repeat(np.arange(len(sizes)), sizes)
    points = 3.0 * members + np.random.default_rng(0).normal(0, 0.05, len(members))
    return members, lambda these, those: np.exp(-(np.subtract.outer(points[these], points[those]) ** 2))


def test_doubt_is_greatest_for_a_tie_and_zero_without_an_answer():
    assert_allclose(doubt(np.array([[0.5, 0.5, 0], [0.1, 0.7, 0.2], [0, 0, 0]])), [1, 0.5, 0])


def test_the_first_batch_visits_every_cluster_largest_first():
    members, similarity = clusters(5, 200, 3, 20)
    order = most_useful_first(np.ones(len(members)), NONE, similarity)
    assert members[order[:4]].tolist() == [1, 3, 0, 2]
    assert sorted(order) == list(range(len(members)))


def test_what_resembles_a_decided_image_waits():
    members, similarity = clusters(50, 5)
    assert members[most_useful_first(np.ones(55), np.array([0]), similarity)[0]] == 1


def test_doubt_outweighs_size_and_images_without_an_answer_come_last():
    members, similarity = clusters(30, 10, 4)
    order = most_useful_first(np.array([0.01, 0.9, 0])[members], NONE, similarity)
    assert members[order[[0, -4, -1]]].tolist() == [1, 2, 2]


def test_identical_images_are_each_listed_once():
    order = most_useful_first(np.ones(5), NONE, lambda these, those: np.ones((len(these), len(those))))
    assert sorted(order) == [0, 1, 2, 3, 4]
