"""Training for targets of which several can hold at once."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from multicue.arrays import Mask
from multicue.fusion.calibration import Calibration
from multicue.fusion.heads import PresenceHead, two_sided
from multicue.fusion.search import PENALTIES
from multicue.fusion.solvers import Settings, fit_machine, out_of_fold
from multicue.fusion.training_set import TrainingSet
from multicue.kernels import Kernel


def train_presence(data: TrainingSet, kernels: Mapping[str, Kernel], holds: Mask) -> PresenceHead:
    """One machine for each column of `holds`, of shape (n_rows, n_questions), on kernels already chosen."""
    data, settings = replace(data, one_vs_one=False), Settings(kernels, PENALTIES[0])
    signs = np.where(holds, 1, -1).astype(np.int8)
    margins = out_of_fold(data, settings, signs)
    calibrations = [
        Calibration.fit(two_sided(column), truth.astype(np.intp), data.separable_groups)
        for column, truth in zip(margins.T, holds.T, strict=True)
    ]
    return PresenceHead(list(kernels), fit_machine(data, settings, signs), calibrations)
