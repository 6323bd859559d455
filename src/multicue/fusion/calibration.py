"""From margins to probabilities, fitted on margins of rows that the machines did not see."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from multicue.arrays import Doubles, Indices, softmax
from multicue.fusion.machines import Margins

Probabilities = Doubles

USUAL = np.array([3.0, 0.0])
"""The slope and the weight of the class sizes towards which a fit on few rows is drawn."""
LEAST_SLOPE = 0.25
"""Keeps a few unlucky rows from turning the machines' ranking upside down."""
NEWTON_STEPS = 30


@dataclass(frozen=True)
class Calibration:
    """A softmax of `slope` times the margins plus `offsets`, with a share `doubt` spread evenly."""

    slope: float
    offsets: Doubles
    doubt: float

    @classmethod
    def fit(cls, margins: Margins, targets: Indices, groups: Indices) -> Self:
        """Fit two numbers, however many classes there are: the slope, and how much the class sizes count.

        A class with one group was unknown to the machine that gave its margins. Its rows stay out of the fit,
        and their share becomes the doubt: the chance of meeting something new, as in Good-Turing.
        """
        count = margins.shape[1]
        sizes = np.log(np.bincount(targets, minlength=count) + 0.5)
        known = np.bincount(np.unique([targets, groups], axis=1)[0], minlength=count)[targets] > 1
        inputs = np.stack(np.broadcast_arrays(margins[known], sizes), axis=-1)
        slope, weight = _fit_softmax(inputs, targets[known])
        return cls(float(slope), weight * sizes, min(float(np.mean(~known)), 0.5))

    def __call__(self, margins: Margins) -> Probabilities:
        chances = softmax(self.slope * margins + self.offsets)
        return np.asarray((1 - self.doubt) * chances + self.doubt / margins.shape[1])


def _fit_softmax(inputs: Doubles, targets: Indices) -> Doubles:
    """The most probable weights for `inputs` of shape (n_rows, n_classes, 2), by damped Newton steps.

    The prior is a unit Gaussian around `USUAL`, so rows that separate perfectly do not give certainty.
    """
    weights = USUAL.copy()
    observed = inputs[np.arange(len(targets)), targets].sum(axis=0)
    flat = inputs.reshape(-1, 2)
    for _ in range(NEWTON_STEPS):
        chances = softmax(inputs @ weights)
        expected = (chances[:, None] @ inputs)[:, 0]
        gradient = expected.sum(axis=0) - observed + weights - USUAL
        hessian = (flat.T * chances.ravel()) @ flat - expected.T @ expected + np.eye(2)
        step = np.linalg.solve(hessian, gradient)
        if weights[0] <= LEAST_SLOPE and step[0] > 0:
            step = np.array([0, gradient[1] / hessian[1, 1]])
        weights -= step / max(1, 2 * abs(step).max())
        weights[0] = max(weights[0], LEAST_SLOPE)
        if abs(step).max() < 1e-4:
            break
    return weights
