"""From described rows to a model."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from multicue.arrays import Indices
from multicue.errors import TableError
from multicue.fusion.comparison import SelfComparison
from multicue.fusion.familiarity import Familiarity
from multicue.fusion.heads import PresenceHead
from multicue.fusion.learner import Learner
from multicue.fusion.presence import train_presence
from multicue.fusion.training_set import TrainingSet
from multicue.kernels import MEASURES
from multicue.labeler.features import Features
from multicue.labeler.model import Axis, Contents, Model
from multicue.labeler.recipes import Recipe
from multicue.labeler.references import Quantised, as_stored
from multicue.labeler.targets import check_classes, group_numbers
from multicue.taxonomy import Taxonomy

LEAST_SPLIT = 12
"""Rows needed by `best_fold`, which sets a third aside and then holds some out of each part."""


class Trainer:
    """Makes models from one set of features. Models that differ only in their fusion share most of the work."""

    def __init__(self, features: Features, axes: Sequence[str], taxonomy: Taxonomy, seed: int, jobs: int):
        check_classes(features.rows, axes)
        self.features = features
        self.taxonomy = taxonomy
        self.seed = seed
        self.groups = group_numbers(features.rows)
        self.sizes = {axis: Counter(r.labels[axis] for r in features.rows if axis in r.labels) for axis in axes}
        self.comparison = SelfComparison.of(features.matrices, self.groups, seed, jobs, as_stored=as_stored)
        self._learners: dict[tuple[str, str], Learner] = {}

    def model(self, recipe: Recipe) -> Model:
        with threadpool_limits(1):  # The solvers run threads of their own.
            return self._model(recipe)

    def _model(self, recipe: Recipe) -> Model:
        axes = {name: self._axis(name, recipe) for name in self.sizes}
        cues = {n: cue for n, cue in self.features.cues.items() if any(n in a.alone for a in axes.values())}
        for name in self.features.cues.keys() - cues:
            recipe.leave_out(name, "too few rows or classes have it")
        machines = [m for axis in axes.values() for head in axis.heads for m in head.fusion.machines]
        machines += [machine for axis in axes.values() for machine in axis.alone.values()]
        measured = {cue for m in machines for cue in m.kernels if cue not in m.directions}
        familiarity = self._familiarity()
        references = {
            cue: Quantised.of(rows)
            for cue, rows in self.comparison.references.items()
            if cue in measured or (familiarity and cue == familiarity.cue)
        }
        recipe = replace(recipe, cues=list(cues), optional=[])
        contents = self._contents(next(iter(axes)), next(iter(axes.values())), recipe)
        return Model(recipe, self.taxonomy, cues, references, axes, contents, familiarity)

    def _axis(self, name: str, recipe: Recipe) -> Axis:
        learner, cues = self._learner(name, recipe), self.features.cues
        least = LEAST_SPLIT if recipe.best_fold else 2
        image, caption = ([c for c in cues if cues[c].needs == need] for need in ("image", "caption"))
        patterns = [
            pattern
            for pattern in ([image + caption, image, caption] if image and caption else [image + caption])
            if len(data := learner.having(pattern)) >= least and np.ptp(data.targets)
        ]
        if not patterns:
            raise TableError(
                f"The recipe {recipe.name} needs {least} rows of {name!r} that have {' and '.join(cues)}, "
                "in at least two classes. Add examples."
            )
        classes = sorted(self.sizes[name])
        return Axis(
            classes,
            [self.sizes[name][label] for label in classes],
            [learner.head(pattern, recipe.fusion) for pattern in patterns],
            {cue: learner.alone(cue).machine for cue in cues if any(cue in pattern for pattern in patterns)},
        )

    def _learner(self, axis: str, recipe: Recipe) -> Learner:
        if (axis, recipe.multiclass) not in self._learners:
            rows = np.flatnonzero([axis in row.labels for row in self.features.rows])
            numbers = {label: number for number, label in enumerate(sorted(self.sizes[axis]))}
            targets = np.array([numbers[self.features.rows[row].labels[axis]] for row in rows])
            costs = np.array([[self.taxonomy.cost(truth, guess) for guess in numbers] for truth in numbers])
            one_vs_one = recipe.multiclass == "ovo"
            data = TrainingSet(self.comparison, rows, targets, self.groups[rows], costs, one_vs_one, self.seed)
            families = {name: cue.kernel for name, cue in self.features.cues.items()}
            self._learners[axis, recipe.multiclass] = Learner(data, families, self.features.present, recipe.best_fold)
        return self._learners[axis, recipe.multiclass]

    def _contents(self, name: str, axis: Axis, recipe: Recipe) -> Contents | None:
        """Machines for `contains`, on the kernels that were chosen for the first axis."""
        held = [row.contains or () for row in self.features.rows]
        kinds = sorted({kind for contains in held for kind in contains})
        holds = np.array([[kind in contains for kind in kinds] for contains in held], bool)
        heads: list[PresenceHead] = []
        for head in axis.heads:
            data = self._learner(name, recipe).having(head.cues)
            data = data[np.flatnonzero(holds[data.rows].any(axis=1))]
            if len(data) > 1:
                heads.append(train_presence(data, head.kernels, holds[data.rows]))
        return Contents(kinds, heads) if heads else None

    def _familiarity(self) -> Familiarity | None:
        """Judged by the first image cue that has distances."""
        for name, cue in self.features.cues.items():
            if cue.needs == "image" and MEASURES[cue.kernel] != "dot":
                rows: Indices = np.flatnonzero(self.features.present[name])
                return Familiarity.fit(self.comparison, name, MEASURES[cue.kernel], rows)
        return None
