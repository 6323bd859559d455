"""The order in which images are most worth a person's time.

An image is worth as much as the doubt about all the images that it resembles more than any decided one does. So the
queue avoids outliers and near-copies, and finds small classes. With no model every image is equally in doubt, and the
same rule gives a varied first batch.
"""

from collections.abc import Callable

import numpy as np

from multicue.arrays import Indices, Matrix

Similarity = Callable[[Indices, Indices], Matrix]

CANDIDATES = 2_000
"""The most doubtful images, among which the head of the queue is chosen."""
HEAD = 100
"""Images chosen one by one: more than a person decides before training again."""
TYPICAL = 0.02
"""Similarities are raised to the power that brings their mean here, so that only neighbours cover each other."""


def doubt(probabilities: Matrix) -> Matrix:
    """One minus the lead of the likeliest class. A row of zeros has no answer, and gets 0."""
    second, first = np.partition(probabilities, -2, axis=1)[:, -2:].T
    return np.asarray((1 - first + second) * (first > 0))


def shuffled(count: int, seed: int = 0) -> Indices:
    """Files that are named alike are often alike, so any run of this order is more varied than one of theirs."""
    return np.random.default_rng(seed).permutation(count)


def most_useful_first(doubts: Matrix, decided: Indices, similarity: Similarity, seed: int = 0) -> Indices:
    """Every position in `doubts`: a head of those that teach most together, then the rest by doubt."""
    order = shuffled(len(doubts), seed)
    order = order[np.argsort(-doubts[order], kind="stable")]
    candidates = order[(doubts[order] > 0) & ~np.isin(order, decided)][:CANDIDATES]
    if len(candidates) < 2:
        return order
    among = similarity(candidates, candidates).clip(min=0)
    covered = similarity(candidates, decided).max(axis=1, initial=0)
    peak = among.max(initial=1e-9)
    power = np.float32(np.log(TYPICAL) / np.log(np.clip(among.mean() / peak, TYPICAL, 0.999)))
    head = candidates[_herd((among / peak) ** power, (covered / peak).clip(max=1) ** power, doubts[candidates])]
    return np.concatenate([head, order[~np.isin(order, head)]])


def _herd(similarities: Matrix, covered: Matrix, weights: Matrix) -> list[int]:
    """Greedy weighted facility location, starting from what is `covered` already."""
    chosen: list[int] = []
    weights = weights.astype(similarities.dtype)
    for _ in range(min(HEAD, len(weights))):
        gains = np.maximum(similarities, covered) @ weights
        gains[chosen] = -1
        chosen.append(int(gains.argmax()))
        covered = np.maximum(covered, similarities[chosen[-1]])
    return chosen
