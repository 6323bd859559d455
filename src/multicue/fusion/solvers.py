"""Fitting binary machines: SVMs on the exact Gram matrix, or least squares on a low-rank one."""

from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import sklearn
from sklearn.svm import SVC

from multicue.arrays import Indices
from multicue.fusion.comparison import SelfComparison, check_multiclass
from multicue.fusion.folds import split_by
from multicue.fusion.low_rank import LowRank, Solution
from multicue.fusion.machines import Machine, Margins
from multicue.fusion.training_set import Signs, TrainingSet
from multicue.kernels import Kernel


@dataclass(frozen=True)
class Settings:
    """All that a search chooses. `penalty` is the SVM's C; `balanced` gives both sides equal total weight."""

    kernels: Mapping[str, Kernel]
    penalty: float
    balanced: bool = True
    max_iterations: int = -1


def fit_machine(data: TrainingSet, settings: Settings, signs: Signs | None = None) -> Machine:
    """One binary machine for each column of `signs`, by default those that tell the classes apart."""
    signs = data.signs if signs is None else signs
    if data.comparison.is_exact:
        return _machine(data, settings, _support_vector_machines(data.comparison, data.rows, signs, settings))
    return _machine(data, settings, _low_rank(data, settings).fit(data.rows, signs))


def out_of_fold(data: TrainingSet, settings: Settings, signs: Signs | None = None) -> Margins:
    """Each row's margins from a machine that saw neither it nor its group."""
    signs = data.signs if signs is None else signs
    solutions: Iterator[Solution]
    if data.comparison.is_exact:
        folds = data.folds()
        rests = (np.delete(np.arange(len(data)), fold) for fold in folds)
        solutions = (_support_vector_machines(data.comparison, data.rows[r], signs[r], settings) for r in rests)
    else:
        parts = data.comparison.parts[data.rows]
        folds = split_by(parts) if np.ptp(parts) else data.folds()
        solutions = _low_rank(data, settings).fit_without(folds, data.rows, signs)
    margins = [
        _machine(data, settings, solution).margins(data.comparison, data.rows[fold])
        for fold, solution in zip(folds, solutions, strict=True)
    ]
    return np.concatenate(margins)[np.concatenate(folds).argsort()]


def _low_rank(data: TrainingSet, settings: Settings) -> LowRank:
    check_multiclass(data.one_vs_one, data.comparison.is_exact)
    return LowRank(data.comparison, settings.kernels, settings.penalty)


def _machine(data: TrainingSet, settings: Settings, solution: Solution) -> Machine:
    coefficients, intercepts = (part.astype(np.float32) for part in solution)
    directions = {
        cue: data.comparison.references[cue].T @ coefficients * np.float32(kernel.scale * kernel.weight)
        for cue, kernel in settings.kernels.items()
        if kernel.family == "linear"
    }
    return Machine(settings.kernels, coefficients, directions, intercepts, data.one_vs_one)


def _support_vector_machines(comparison: SelfComparison, rows: Indices, signs: Signs, settings: Settings) -> Solution:
    gram = comparison.gram(settings.kernels, rows, rows)
    coefficients = np.zeros((len(comparison), signs.shape[1]))

    def fit(column: int) -> float:
        taking_part = np.flatnonzero(signs[:, column])
        sides = signs[taking_part, column]
        if len(np.unique(sides)) < 2:
            return float(np.sign(sides.sum()))  # A side without rows always loses.
        svm = SVC(
            C=settings.penalty,
            kernel="precomputed",
            class_weight="balanced" if settings.balanced else None,
            max_iter=settings.max_iterations,
        )
        with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
            svm.fit(gram if len(sides) == len(rows) else gram[np.ix_(taking_part, taking_part)], sides)
        coefficients[rows[taking_part[svm.support_]], column] = svm.dual_coef_[0]
        return float(svm.intercept_[0])

    with ThreadPoolExecutor(comparison.jobs) as threads:
        return coefficients, np.array(list(threads.map(fit, range(signs.shape[1]))))
