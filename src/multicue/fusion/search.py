"""Choosing kernel widths, cue weights and C by grouped cross-validation.

Candidates are tried on a least-squares SVM, whose margins with each group left out cost one factorisation for
all classes. It ranks settings much as the SVM does, and needs no folds.

Every choice starts from a plain default, such as even weights, and leaves it only for a candidate that is
better by more than a standard error.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np
import scipy.linalg

from multicue.arrays import Doubles, Indices
from multicue.fusion.calibration import Calibration
from multicue.fusion.folds import split_by
from multicue.fusion.low_rank import RIDGE
from multicue.fusion.machines import Margins
from multicue.fusion.solvers import Settings
from multicue.fusion.training_set import TrainingSet
from multicue.kernels import MEASURES, Family, Kernel

Candidate = TypeVar("Candidate")
Losses = Doubles
Shares = dict[str, float]

WIDTHS = (1.0, 0.25, 0.5, 2.0, 4.0)
"""Values of gamma, as multiples of one over the mean distance."""
DEGREES = (2, 1, 3)
PENALTIES = (2.0, 0.7, 6.0)
STEPS = (0, 1 / 3, 3)
"""What one move may multiply one cue's weight by."""


def tune_cue(data: TrainingSet, cue: str, family: Family) -> Settings:
    """Settings for one cue alone."""
    data = data.for_search({cue: MEASURES[family]})
    if family == "linear":
        parameters = [1.0]
    elif family == "polynomial":
        parameters = [*DEGREES]
    else:
        mean = float(data.comparison.measured(cue, MEASURES[family]).mean()) or 1.0
        parameters = [width / mean for width in WIDTHS]
    candidates = [{cue: _standardised(data, cue, Kernel(family, parameter))} for parameter in parameters]
    trials = _Trials(data)
    return _tune_penalty(trials, prefer(candidates, trials.losses))


def tune_together(data: TrainingSet, alone: Mapping[str, Kernel]) -> Settings:
    """Settings for the sum of the cues' kernels: weights, then each width again beside the other cues."""
    data = data.for_search({cue: kernel.measure for cue, kernel in alone.items()})
    trials = _Trials(data)

    def weighted(shares: Shares) -> dict[str, Kernel]:
        return {cue: replace(alone[cue], weight=share) for cue, share in shares.items()}

    kernels = weighted(tune_shares(list(alone), lambda shares: trials.losses(weighted(shares))))
    for cue, kernel in kernels.items():
        if kernel.measure != "dot":
            widths = [replace(kernel, parameter=kernel.parameter * step) for step in (1, 0.5, 2)]
            kernels = prefer([kernels | {cue: _standardised(data, cue, width)} for width in widths], trials.losses)
    return _tune_penalty(trials, kernels)


def tune_shares(cues: Sequence[str], losses_of: Callable[[Shares], Losses]) -> Shares:
    """Weights that sum to one. From even, make the best move, at most once for each cue; then try each cue alone."""
    shares = _normalised(dict.fromkeys(cues, 1.0))
    for _ in cues:
        moves = [shares | {cue: shares[cue] * step} for cue in cues for step in STEPS]
        before, shares = shares, prefer([shares, *(_normalised(m) for m in moves if any(m.values()))], losses_of)
        if shares == before:
            break
    return prefer([shares, *({other: float(other == cue) for other in cues} for cue in cues)], losses_of)


def prefer(candidates: Sequence[Candidate], losses_of: Callable[[Candidate], Losses]) -> Candidate:
    """The candidate of least mean loss among those clearly better than the first; or else the first."""
    distinct = [c for i, c in enumerate(candidates) if c not in candidates[:i]]
    if len(distinct) == 1:
        return distinct[0]
    table = np.array([losses_of(candidate) for candidate in distinct])
    gains = table[0] - table
    clear = gains.mean(axis=1) > gains.std(axis=1) / np.sqrt(gains.shape[1])
    return distinct[int((gains.mean(axis=1) * clear).argmax())]


def losses(data: TrainingSet, margins: Margins) -> Losses:
    """Each row's energy score under the taxonomy's costs. For flat labels it is half the Brier score.

    Tommasi et al. choose by the cost of the best guess. This is the expected cost of the calibrated
    probabilities, less a term that keeps overconfidence from paying. It moves smoothly with the margins, so a
    choice does not hang on a few rows changing sides.
    """
    chances = Calibration.fit(margins, data.targets, data.separable_groups)(margins)
    return np.asarray((chances * (data.costs[data.targets] - chances @ data.costs / 2)).sum(axis=1))


def leave_groups_out(gram: Doubles, signs: Doubles, groups: Indices, ridge: float) -> Margins:
    """Kernel ridge regression's answer for each row, had its group been left out.

    With A the inverse of the regularised Gram matrix, a group's residuals are A[g, g]⁻¹ (A y)[g]. Only those
    blocks of A are needed, so it is left as RᵀR, where R is the inverse of the Cholesky factor.
    """
    regularised = gram.astype(np.float32)
    regularised[np.diag_indices(len(gram))] += ridge
    factor = scipy.linalg.cholesky(regularised.T, lower=True, overwrite_a=True, check_finite=False)
    root = scipy.linalg.lapack.strtri(factor, lower=True, overwrite_c=True)[0]
    weights = root.T @ (root @ signs.astype(np.float32))
    margins: Margins = signs - weights / np.einsum("ij,ij->j", root, root)[:, None]
    for rows in split_by(groups):
        if len(rows) > 1:
            columns = root[:, rows]
            margins[rows] = signs[rows] - np.linalg.solve(columns.T @ columns, weights[rows])
    return margins


class _Trials:
    """Tries candidates on the least-squares SVM, each once: one step's winner is the next one's default."""

    def __init__(self, data: TrainingSet) -> None:
        self._data = data
        self._signs = replace(data, one_vs_one=False).signs.astype(float)
        self._tried: dict[Hashable, Losses] = {}

    def losses(self, kernels: Mapping[str, Kernel], penalty: float = PENALTIES[0]) -> Losses:
        data, key = self._data, (penalty, *((cue, kernel) for cue, kernel in kernels.items() if kernel.weight))
        if key not in self._tried:
            gram = data.comparison.gram(kernels, data.rows, data.rows) + 1  # The 1 gives an intercept.
            self._tried[key] = losses(data, leave_groups_out(gram, self._signs, data.separable_groups, RIDGE / penalty))
        return self._tried[key]


def _tune_penalty(trials: _Trials, kernels: Mapping[str, Kernel]) -> Settings:
    return Settings(kernels, prefer(PENALTIES, lambda penalty: trials.losses(kernels, penalty)))


def _standardised(data: TrainingSet, cue: str, kernel: Kernel) -> Kernel:
    """Scaled so that the rows have unit variance in its feature space. Even weights then mean even say."""
    gram = replace(kernel, scale=1.0, weight=1.0)(data.comparison.measured(cue, kernel.measure))
    variance = float(gram.diagonal().mean(dtype=float) - gram.mean(dtype=float))
    return replace(kernel, scale=1 / variance if variance > 1e-4 * gram.max() else 1.0)


def _normalised(shares: Shares) -> Shares:
    return {cue: round(share / sum(shares.values()), 6) for cue, share in shares.items()}
