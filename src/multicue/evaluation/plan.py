"""Evaluating a recipe by cross-validation, or a finished model on new labels."""

import logging
from copy import copy
from dataclasses import dataclass, replace
from typing import Any

from multicue.errors import UsageError
from multicue.evaluation.cross_validation import Trial, answer_rows, cross_validate, outer_folds
from multicue.evaluation.outcome import Evaluation, Scorer
from multicue.execution import Workers
from multicue.files import PathName
from multicue.fusion.comparison import EXACT_ROWS
from multicue.labeler import Labeler, load
from multicue.labeler.answering import MIN_CONFIDENCE, Answerer, check_confidence
from multicue.readers import Labels

log = logging.getLogger(__name__)

FUSIONS: dict[str, dict[str, Any]] = {
    "mck": {"fusion": "mck", "multiclass": "ova"},
    "mck-ovo": {"fusion": "mck", "multiclass": "ovo"},
    "das": {"fusion": "das", "multiclass": "ova"},
    "stack": {"fusion": "stack", "multiclass": "ova"},
}
"""What `compare` sets side by side."""


def evaluate(
    labels: PathName | Labels,
    model: PathName | Labeler | None = None,
    *,
    compare: bool = False,
    min_confidence: float = MIN_CONFIDENCE,
    jobs: int | None = None,
    scheduler: str | None = None,
    **training: Any,
) -> Evaluation:
    """Cross-validate on a table or folder of labels, with `training` as the arguments of `Labeler`.

    With a trained `model`, score that as it is instead. `compare` tries every fusion as well.
    """
    plan = prepare(labels, model, compare=compare, **training)
    with Workers(jobs, scheduler) as workers:
        return plan.run(workers, min_confidence)


@dataclass(frozen=True)
class Plan:
    """An evaluation whose arguments and labels have been checked, and whose long work is still to do."""

    labeler: Labeler
    table: Labels
    is_trained: bool
    compare: bool

    def run(self, workers: Workers, min_confidence: float = MIN_CONFIDENCE) -> Evaluation:
        check_confidence(min_confidence)
        labeler, table = self.labeler, self.table
        if self.is_trained:
            return self._score_model(labeler.answerer(min_confidence), workers)
        others = {name: replace(labeler.recipe, **parts) for name, parts in FUSIONS.items() if self.compare}
        if others and len(table.rows) - min(map(len, outer_folds(table, labeler.seed))) > EXACT_ROWS:
            log.warning("The comparison leaves out one-vs-one, which takes at most %d rows.", EXACT_ROWS)
            del others["mck-ovo"]
        recipes = [labeler.recipe, *(recipe for recipe in others.values() if recipe != labeler.recipe)]
        trials = cross_validate(labeler, table, recipes, workers, min_confidence=min_confidence)
        fusions = {name: trials[recipes.index(recipe)] for name, recipe in others.items()}
        return Scorer(table, table.axes, labeler.taxonomy, trials[0], fusions).evaluation()

    def _score_model(self, answerer: Answerer, workers: Workers) -> Evaluation:
        axes, columns = answerer.model.axes, self.table.axes
        if len(axes) == len(columns) == 1:
            axes = dict(zip(columns, axes.values(), strict=True))
        if foreign := [column for column in columns if column not in axes]:
            raise UsageError(f"The model has no axis {foreign[0]!r}. It has: {', '.join(axes)}.")
        spellings = {(axis, name.casefold()): name for axis in columns for name in axes[axis].classes}
        rows = [
            replace(row, labels={axis: spellings.get((axis, x.casefold()), x) for axis, x in row.labels.items()})
            for row in self.table.rows
        ]
        answerer.model.prepare()
        trial = Trial(answer_rows(rows, [answerer], workers)[0])
        trial.note(replace(answerer.model, axes=axes))
        return Scorer(replace(self.table, rows=rows), list(axes), self.labeler.taxonomy, trial, {}).evaluation()


def prepare(
    labels: PathName | Labels,
    model: PathName | Labeler | None = None,
    *,
    compare: bool = False,
    **training: Any,
) -> Plan:
    labeler = Labeler(**training)
    if model is not None:
        if extra := [name for name in (*training, *["compare"] * compare) if name != "label"]:
            raise UsageError(f"A model is scored as it is, so --{extra[0].replace('_', '-')} does not apply.")
        columns = labeler.columns
        labeler = copy(model) if isinstance(model, Labeler) else load(model)
        if "label" in training:
            labeler.columns = columns
    return Plan(labeler, labeler.read_labels(labels), model is not None, compare)
