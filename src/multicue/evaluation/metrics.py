"""Statistics of right and wrong answers."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.stats import binomtest

from multicue.arrays import Doubles, Indices, Mask

Z = 1.96
"""Standard errors in a 95% interval."""
BINS = 15
THRESHOLDS = (0.0, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99)


@dataclass(frozen=True)
class ClassScore:
    precision: float
    recall: float
    f1: float
    support: int


@dataclass(frozen=True)
class Bin:
    """Guesses of similar confidence."""

    confidence: float
    accuracy: float
    count: int


@dataclass(frozen=True)
class Coverage:
    """The share of guesses with at least this confidence, and the share of those that are right."""

    min_confidence: float
    answered: float
    accuracy: float


def class_score(true: Mask, said: Mask) -> ClassScore:
    """A ratio with nothing to divide by is 0."""
    hits, support, claims = int((true & said).sum()), int(true.sum()), int(said.sum())
    return ClassScore(hits / (claims or 1), hits / (support or 1), 2 * hits / (support + claims or 1), support)


def wilson_interval(share: float, count: float) -> tuple[float, float]:
    """The 95% interval of a share that was seen in `count` independent trials."""
    pull = Z**2 / count
    reach = float(np.sqrt(pull * share * (1 - share) + pull**2 / 4))
    return max((share + pull / 2 - reach) / (1 + pull), 0.0), min((share + pull / 2 + reach) / (1 + pull), 1.0)


def accuracy_interval(right: Mask, groups: Indices) -> tuple[float, float]:
    """Wilson's interval, widened by as much as images of one group tend to be wrong together."""
    share = float(right.mean())
    variance = (np.bincount(groups, right - share) ** 2).sum() / len(right) ** 2
    return wilson_interval(share, min(len(right), share * (1 - share) / variance if variance else np.inf))


def calibration_bins(confidences: Doubles, right: Mask) -> list[Bin]:
    """The filled ones of 15 equal bins."""
    edges = [*np.arange(BINS) / BINS, np.inf]
    members = [(low <= confidences) & (confidences < high) for low, high in pairwise(edges)]
    return [Bin(float(confidences[m].mean()), float(right[m].mean()), int(m.sum())) for m in members if m.any()]


def calibration_error(bins: list[Bin]) -> float:
    """The expected gap between confidence and accuracy (ECE)."""
    return float(np.average([abs(b.confidence - b.accuracy) for b in bins], weights=[b.count for b in bins]))


def coverage(confidences: Doubles, right: Mask) -> list[Coverage]:
    kept = {threshold: confidences >= threshold for threshold in THRESHOLDS}
    return [Coverage(t, float(k.mean()), float(right[k].mean())) for t, k in kept.items() if k.any()]


def mcnemar(gained: int, lost: int) -> float:
    """The exact two-sided p-value that two methods are equally good, from the rows where only one is right."""
    return float(binomtest(gained, gained + lost).pvalue) if gained + lost else 1.0
