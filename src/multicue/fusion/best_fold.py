"""Model selection as in Rafkind et al. (2006): a grid, ten folds, and the best fold's classifier."""

import warnings
from collections.abc import Sequence
from itertools import product

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from multicue.arrays import Indices
from multicue.fusion.machines import Machine, Margins
from multicue.fusion.solvers import Settings, fit_machine
from multicue.fusion.training_set import TrainingSet
from multicue.kernels import Kernel

FOLDS = 10
PARAMETERS = (1, 2, 3, 4, 5)
PENALTIES = (1, 10, 100, 1_000, 10_000)
ITERATIONS_PER_ROW = 30
"""With a high degree and C = 10⁴ the solver can run for minutes. It is stopped, and judged as it stands."""

KERNELS = (
    *(Kernel("polynomial", degree) for degree in PARAMETERS),
    *(Kernel("rbf", 1 / sigma**2) for sigma in PARAMETERS),
    *(Kernel("rbf", 1 / (2 * sigma**2)) for sigma in PARAMETERS),
)
"""Polynomial, RBF and Gaussian. The paper does not say how the last two differ: here, by the factor 2."""


def keep_best_fold(data: TrainingSet, cues: Sequence[str]) -> tuple[Machine, Margins]:
    """The best fold's machine under the setting of least mean cost, and that setting's out-of-fold margins.

    Several cues get the same kernel, with even weights.
    """
    folds = data.folds(FOLDS)
    grid = (
        Settings(
            {cue: Kernel(kernel.family, kernel.parameter, weight=1 / len(cues)) for cue in cues},
            penalty,
            balanced=False,
            max_iterations=ITERATIONS_PER_ROW * len(data),
        )
        for kernel, penalty in product(KERNELS, PENALTIES)
    )

    def costs(margins: Margins, rows: Indices) -> float:
        return float(data.costs[data.targets[rows], margins[rows].argmax(axis=1)].mean())

    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        trials = (_trial(data, folds, settings) for settings in grid)
        machines, margins = min(trials, key=lambda trial: costs(trial[1], np.arange(len(data))))
    return machines[int(np.argmin([costs(margins, fold) for fold in folds]))], margins


def _trial(data: TrainingSet, folds: list[Indices], settings: Settings) -> tuple[list[Machine], Margins]:
    machines = [fit_machine(data[np.delete(np.arange(len(data)), fold)], settings) for fold in folds]
    margins = np.empty((len(data), len(data.costs)))
    for machine, fold in zip(machines, folds, strict=True):
        margins[fold] = machine.margins(data.comparison, data.rows[fold])
    return machines, margins
