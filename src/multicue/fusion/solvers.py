"""Fitting binary machines: SVMs on the exact Gram matrix, or least squares on a low-rank one."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import scipy.linalg
import sklearn
from numpy.typing import NDArray
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from multicue.arrays import Doubles, Indices, blocks
from multicue.errors import UsageError
from multicue.fusion.comparison import EXACT_ROWS, SelfComparison
from multicue.fusion.machines import Machine, Margins
from multicue.fusion.training_set import TrainingSet
from multicue.kernels import Kernel

Signs = NDArray[np.int8]

CHUNK = 4_096
"""Rows that the low-rank solver takes in at a time."""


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
    check_multiclass(data.one_vs_one, data.comparison.is_exact)
    if data.comparison.is_exact:
        coefficients, intercepts = _support_vector_machines(data.comparison, data.rows, signs, settings)
    else:
        with threadpool_limits(data.comparison.jobs):
            coefficients, intercepts = _low_rank_machines(data.comparison, data.rows, signs, settings)
    weights = coefficients.astype(np.float32)
    directions = {
        cue: data.comparison.references[cue].T @ weights * np.float32(kernel.scale * kernel.weight)
        for cue, kernel in settings.kernels.items()
        if kernel.family == "linear"
    }
    return Machine(settings.kernels, weights, directions, intercepts.astype(np.float32), data.one_vs_one)


def check_multiclass(one_vs_one: bool, is_exact: bool) -> None:
    if one_vs_one and not is_exact:
        raise UsageError(f"One-vs-one needs exact machines, which take at most {EXACT_ROWS:,} rows. Use ova.")


def out_of_fold(data: TrainingSet, settings: Settings, signs: Signs | None = None) -> Margins:
    """Each row's margins from a machine that saw neither it nor its group."""
    folds = data.folds()
    margins = []
    for fold in folds:
        rest = np.delete(np.arange(len(data)), fold)
        machine = fit_machine(data[rest], settings, None if signs is None else signs[rest])
        margins.append(machine.margins(data.comparison, data.rows[fold]))
    return np.concatenate(margins)[np.concatenate(folds).argsort()]


def _support_vector_machines(
    comparison: SelfComparison, rows: Indices, signs: Signs, settings: Settings
) -> tuple[Doubles, Doubles]:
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


def _low_rank_machines(
    comparison: SelfComparison, rows: Indices, signs: Signs, settings: Settings
) -> tuple[Doubles, Doubles]:
    """Least-squares SVMs in the span of the landmarks (Nyström's method), in time linear in the rows.

    With K of rows by landmarks and L of landmarks by landmarks, solve (KᵀK + L / 2C) a = Kᵀy. Adding 1 to the
    kernel gives the intercept.
    """
    columns = np.arange(len(comparison.seeds))
    normal = (comparison.of_references.gram(settings.kernels, columns, columns) + 1) / (2 * settings.penalty)
    means = signs.mean(axis=0)
    moments = np.zeros((len(columns), len(means)))
    for chunk in blocks(len(rows), CHUNK):
        gram = comparison.gram(settings.kernels, rows[chunk], columns) + 1
        normal += gram.T @ gram
        moments += gram.T @ (signs[chunk] - means)
    normal[columns, columns] *= 1 + 1e-8  # Repeated landmarks would make it singular.
    coefficients = scipy.linalg.cho_solve(scipy.linalg.cho_factor(normal, overwrite_a=True), moments)
    return coefficients, means + coefficients.sum(axis=0)
