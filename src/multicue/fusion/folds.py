"""Folds that keep each group together and spread each class."""

import numpy as np

from multicue.arrays import Indices

INNER_FOLDS = 5


def assign_folds(targets: Indices, groups: Indices, count: int, seed: int) -> Indices:
    """Each row's fold, below `count`.

    Groups are dealt, largest first, to the fold that has least of their rarest class. scikit-learn's
    StratifiedGroupKFold does much the same, but refuses sets whose classes are all small.
    """
    sizes = np.bincount(targets)
    members = split_by(groups)
    shuffled = [members[i] for i in np.random.default_rng(seed).permutation(len(members))]
    held = np.zeros((count, len(sizes)), int)
    folds = np.empty_like(targets)
    for rows in sorted(shuffled, key=len, reverse=True):
        rarest = targets[rows][sizes[targets[rows]].argmin()]
        folds[rows] = fold = np.lexsort((held.sum(axis=1), held[:, rarest]))[0]
        np.add.at(held[fold], targets[rows], 1)
    return folds


def separable(groups: Indices) -> Indices:
    """The groups. If there is only one, each row stands alone, or nothing could be held out."""
    return groups if np.ptp(groups) else np.arange(len(groups))


def split_by(keys: Indices) -> list[Indices]:
    """The positions of each distinct key."""
    order = np.argsort(keys, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(keys[order])) + 1)
