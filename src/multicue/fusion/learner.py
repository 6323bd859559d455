"""Training calibrated heads: each cue alone, and any set of cues under one of the three fusions."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from multicue.arrays import Indices, Mask
from multicue.fusion.best_fold import keep_best_fold
from multicue.fusion.calibration import Calibration
from multicue.fusion.comparison import SelfComparison
from multicue.fusion.heads import FusionName, Head
from multicue.fusion.machines import STACKED, Accumulation, Fusion, Machine, Margins, Stack, accumulate, stack
from multicue.fusion.search import losses, tune_cue, tune_shares, tune_together
from multicue.fusion.solvers import Settings, fit_machine, out_of_fold
from multicue.fusion.training_set import TrainingSet
from multicue.kernels import Family


@dataclass
class Trained:
    """A machine, and margins for some `rows` from machines that did not see them. Those are made on demand."""

    machine: Machine
    rows: Indices
    _hold_out: Callable[[], Margins]

    @cached_property
    def _margins(self) -> Margins:
        return self._hold_out()

    def held_out(self, rows: Indices) -> Margins:
        return self._margins[np.searchsorted(self.rows, rows)]


@dataclass
class Learner:
    """Trains on `data`, each cue's own machine only once.

    A cue in `present` exists only in the rows where its mask is true, and has zero features elsewhere.
    `best_fold` follows Rafkind et al. in choosing settings, and in setting rows aside to train the fusion.
    """

    data: TrainingSet
    families: Mapping[str, Family]
    present: Mapping[str, Mask] = field(default_factory=dict)
    best_fold: bool = False
    _alone: dict[str, Trained] = field(default_factory=dict, init=False)

    def alone(self, cue: str) -> Trained:
        if cue not in self._alone:
            data = self.having([cue])
            if self.best_fold:
                self._alone[cue] = self._with_fusion_split(data, cue)
            else:
                self._alone[cue] = _trained(data, tune_cue(data, cue, self.families[cue]))
        return self._alone[cue]

    def head(self, cues: Sequence[str], name: FusionName) -> Head:
        """A head for rows that have all these cues, calibrated on such rows."""
        data = self.having(cues)
        for cue in cues:
            data = data[np.isin(data.rows, self.alone(cue).rows)]
        fusion: Fusion
        if len(cues) == 1:
            fusion, margins = self.alone(cues[0]).machine, self.alone(cues[0]).held_out(data.rows)
        else:
            fusion, margins = {"mck": self._mck, "das": self._das, "stack": self._stack}[name](cues, data)
        return Head(list(cues), fusion, Calibration.fit(margins, data.targets, data.separable_groups))

    def having(self, cues: Sequence[str]) -> TrainingSet:
        """The rows that have all these cues."""
        masks = [self.present[cue][self.data.rows] for cue in cues if cue in self.present]
        return self.data[np.all(masks, axis=0)] if masks else self.data

    def _mck(self, cues: Sequence[str], data: TrainingSet) -> tuple[Fusion, Margins]:
        """Settings come from the rows with every cue, but rows that lack a linear one can still train."""
        everyone = self.having([cue for cue in cues if self.families[cue] != "linear"] or cues)
        if self.best_fold:
            machine, margins = keep_best_fold(everyone, cues)
            return machine, margins[np.searchsorted(everyone.rows, data.rows)]
        trained = _trained(everyone, tune_together(data, {c: self.alone(c).machine.kernels[c] for c in cues}))
        return trained.machine, trained.held_out(data.rows)

    def _das(self, cues: Sequence[str], data: TrainingSet) -> tuple[Fusion, Margins]:
        margins = [self.alone(cue).held_out(data.rows) for cue in cues]
        shares = tune_shares(cues, lambda shares: losses(data, accumulate(margins, [*shares.values()])))
        fusion = Accumulation([self.alone(cue).machine for cue in cues], shares)
        return fusion, accumulate(margins, [*shares.values()])

    def _stack(self, cues: Sequence[str], data: TrainingSet) -> tuple[Fusion, Margins]:
        """Out-of-fold margins let every row train the cues as well, unless `best_fold` has set rows aside."""
        stacked = stack([self.alone(cue).held_out(data.rows) for cue in cues]).astype(np.float32)
        comparison = SelfComparison.of({STACKED: stacked}, data.groups, data.seed, data.comparison.jobs)
        second = replace(data, comparison=comparison, rows=np.arange(len(data)))
        if self.best_fold:
            machine, margins = keep_best_fold(second, [STACKED])
        else:
            trained = _trained(second, tune_cue(second, STACKED, "rbf"))
            machine, margins = trained.machine, trained.held_out(second.rows)
        return Stack([self.alone(cue).machine for cue in cues], comparison.references[STACKED], machine), margins

    @cached_property
    def _fusion_rows(self) -> Indices:
        """The paper trains the cues on a half of its images and the fusion on a quarter: two to one."""
        return self.data.rows[self.data.folds(3)[-1]]

    def _with_fusion_split(self, data: TrainingSet, cue: str) -> Trained:
        aside = np.isin(data.rows, self._fusion_rows)
        machine, _ = keep_best_fold(data[~aside], [cue])
        return Trained(machine, data.rows[aside], lambda: machine.margins(data.comparison, data.rows[aside]))


def _trained(data: TrainingSet, settings: Settings) -> Trained:
    return Trained(fit_machine(data, settings), data.rows, lambda: out_of_fold(data, settings))
