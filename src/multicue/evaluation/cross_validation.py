"""Answering each row with a model that saw nothing of its fold: no vocabulary, weight or calibration."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from multicue.arrays import Indices
from multicue.errors import TableError
from multicue.execution import Workers
from multicue.fusion.folds import assign_folds, split_by
from multicue.fusion.machines import Fusion, support_vectors
from multicue.labeler import Labeler
from multicue.labeler.answering import Answerer
from multicue.labeler.model import Model
from multicue.labeler.recipes import Recipe
from multicue.labeler.targets import check_classes, group_numbers, numbered
from multicue.labeler.training import Trainer
from multicue.readers import Labels, Row, Source, first_sample
from multicue.records import Record

log = logging.getLogger(__name__)

FOLDS = 5


@dataclass(frozen=True)
class Shape:
    """What is reported of one trained machine or fusion."""

    support_vectors: int
    weights: Mapping[str, float]


@dataclass
class Trial:
    """One recipe's record for each row. `shapes[axis][cue]` has a `Shape` for each fold; None is the fusion."""

    records: list[Record]
    shapes: dict[str, dict[str | None, list[Shape]]] = field(default_factory=dict)

    def note(self, model: Model) -> None:
        for name, axis in model.axes.items():
            fusions: dict[str | None, Fusion] = {None: axis.heads[0].fusion}
            for cue, fusion in [*fusions.items(), *axis.alone.items()]:
                shape = Shape(support_vectors(fusion), fusion.shares)
                self.shapes.setdefault(name, {}).setdefault(cue, []).append(shape)


def cross_validate(
    labeler: Labeler, table: Labels, recipes: Sequence[Recipe], workers: Workers, **answering: Any
) -> list[Trial]:
    """A trial for each of `recipes`, which all have the labeler's cues. Rows without labels are only answered.

    `answering` are settings of the `Answerer`.
    """
    folds = outer_folds(table, labeler.seed)
    trials = [Trial([row.source.record() for row in table.rows]) for _ in recipes]
    for number, fold in enumerate(folds, 1):
        log.info("Fold %d of %d", number, len(folds))
        features = labeler.describe(Labels(table.axes, _outside(table, fold)), workers)
        trainer = Trainer(features, table.axes, labeler.taxonomy, labeler.seed, workers.jobs)
        answerers = [Answerer.of(trainer.model(recipe), f"fold{number}", **answering) for recipe in recipes]
        del trainer, features  # Or two folds' Gram matrices would be in memory at once.
        answers = answer_rows([table.rows[n] for n in fold], answerers, workers)
        for trial, answerer, records in zip(trials, answerers, answers, strict=True):
            trial.note(answerer.model)
            for n, record in zip(fold, records, strict=True):
                trial.records[n] = record
    return trials


def outer_folds(table: Labels, seed: int) -> list[Indices]:
    """The rows of each fold: the table's own folds, or five that keep each group together."""
    check_classes(table.rows, table.axes)
    lacking = [row.line for row in table.rows if row.fold is None]
    if not lacking:
        folds = np.unique([str(row.fold) for row in table.rows], return_inverse=True)[1]
    elif len(lacking) == len(table.rows):
        targets = numbered([row.labels.get(table.axes[0]) for row in table.rows])
        folds = assign_folds(targets, group_numbers(table.rows), FOLDS, seed)
    else:
        raise TableError(f"Line {lacking[0]} has no fold, but other rows do. Give all rows one, or none.")
    if not np.ptp(folds):
        raise TableError("All rows are in one fold or one group, so none can be held out. At least two are needed.")
    for fold in split_by(folds):
        try:
            check_classes(_outside(table, fold), table.axes)
        except TableError as error:
            raise TableError(f"With the fold of {table.rows[fold[0]].source.id} held out, {error}") from None
    return split_by(folds)


def answer_rows(rows: Sequence[Row], answerers: Sequence[Answerer], workers: Workers) -> list[list[Record]]:
    """For each answerer, one record for each row."""
    answers = workers.map(
        _Answer(answerers),
        [row.source for row in rows],
        lambda source, reason: [source.failed(reason) for _ in answerers],
        "Labelling",
    )
    return [list(records) for records in zip(*answers, strict=True)]


@dataclass(frozen=True)
class _Answer:
    answerers: Sequence[Answerer]

    def __call__(self, sources: Sequence[Source]) -> list[Sequence[Record]]:
        samples = [first_sample(source) for source in sources]
        return list(zip(*(answerer(samples) for answerer in self.answerers), strict=True))


def _outside(table: Labels, fold: Indices) -> list[Row]:
    return [table.rows[n] for n in np.delete(np.arange(len(table.rows)), fold) if table.rows[n].labels]
