"""Heads: machines together with their calibration."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from multicue.fusion.calibration import Calibration, Probabilities
from multicue.fusion.comparison import Comparison
from multicue.fusion.machines import Fusion, Machine, Margins
from multicue.kernels import Kernel

FusionName = Literal["mck", "das", "stack"]


@dataclass(frozen=True)
class Head:
    """Answers for rows that have all its `cues`."""

    cues: Sequence[str]
    fusion: Fusion
    calibration: Calibration

    @property
    def kernels(self) -> dict[str, Kernel]:
        return {cue: kernel for machine in self.fusion.machines for cue, kernel in machine.kernels.items()}

    def probabilities(self, comparison: Comparison) -> Probabilities:
        """Shape (n_rows, n_classes). Each row sums to one."""
        return self.calibration(self.fusion.margins(comparison))


@dataclass(frozen=True)
class PresenceHead:
    """Answers several yes-or-no questions, each with its own machine and calibration."""

    cues: Sequence[str]
    machine: Machine
    calibrations: Sequence[Calibration]

    def probabilities(self, comparison: Comparison) -> Probabilities:
        """The chance of a yes, of shape (n_rows, n_questions)."""
        margins = self.machine.margins(comparison).T
        return np.transpose([c(two_sided(m))[:, 1] for c, m in zip(self.calibrations, margins, strict=True)])


def two_sided(margins: Margins) -> Margins:
    """A binary machine's margins as those of the classes no and yes."""
    return np.outer(margins, [-0.5, 0.5])
