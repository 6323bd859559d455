"""From decisions and descriptions to a model, and from a model to predictions and a queue."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from multicue.arrays import Indices
from multicue.errors import UsageError
from multicue.fusion.comparison import Comparison
from multicue.labeler.features import Features
from multicue.labeler.model import Model, head_for
from multicue.labeler.recipes import Recipe
from multicue.labeler.targets import tidied
from multicue.labeler.training import Trainer
from multicue.readers import Labels, Row, Source, discover
from multicue.readers.tables import column_key
from multicue.records import ONLY_AXIS, Record
from multicue.results.decisions import article_of
from multicue.review.descriptions import Descriptions
from multicue.review.predictions import NO_VOTE, AxisPredictions
from multicue.review.queue import doubt, most_useful_first
from multicue.taxonomy import Taxonomy

Decided = Mapping[int, Mapping[str, str]]
"""The labels by axis, for the position of each decided record."""


def trainable_axes(decided: Decided) -> list[str]:
    """Those with at least two classes. Raises UsageError if there is none."""
    classes: dict[str, set[str]] = {}
    for labels in decided.values():
        for axis, label in labels.items():
            classes.setdefault(axis, set()).add(label)
    if not (axes := [axis for axis, names in classes.items() if len(names) > 1]):
        raise UsageError("Training needs readable images of at least two classes. Label some more.")
    return axes


def train(descriptions: Descriptions, decided: Decided, recipe: Recipe, taxonomy: Taxonomy, jobs: int) -> Model:
    """The cues stay as they were fitted. Decided images that are not described are left out."""
    decided = {n: decided[n] for n in descriptions.described.tolist() if n in decided}
    axes = trainable_axes(decided)
    numbers = np.array([n for n, labels in decided.items() if labels.keys() & axes])
    records = [descriptions.records[n] for n in numbers]
    rows = [
        Row(Source(record.id, record.source), {axis: x for axis, x in decided[n].items() if axis in axes}, group)
        for n, record, group in zip(numbers, records, _groups(records), strict=True)
    ]
    cues = {name: cue for name, cue in descriptions.cues.items() if descriptions.present[name][numbers].any()}
    features = Features(
        cues,
        tidied(Labels(tuple(axes), rows), taxonomy).rows,
        {name: descriptions.rows(name, numbers) for name in cues},
        {name: descriptions.present[name][numbers] for name in cues},
        [],
    )
    return Trainer(features, axes, taxonomy, 0, jobs).model(replace(recipe, cues=[], optional=list(cues)))


def predict(descriptions: Descriptions, model: Model, decided: Decided) -> dict[str, AxisPredictions]:
    """For each axis. Images that are not described get no answer, and come last in its queue."""
    count = len(descriptions.records)
    references = {cue: table.rows for cue, table in model.references.items()}
    chances = {name: np.zeros((count, len(axis.classes)), np.float32) for name, axis in model.axes.items()}
    votes = {name: np.full((count, len(axis.alone)), NO_VOTE) for name, axis in model.axes.items()}
    for cues, numbers in descriptions.patterns():
        comparison = Comparison({cue: descriptions.rows(cue, numbers) for cue in cues}, references)
        for name, axis in model.axes.items():
            if head := head_for(axis.heads, cues):
                chances[name][numbers] = head.probabilities(comparison)
            for column, (cue, machine) in enumerate(axis.alone.items()):
                if cue in cues:
                    votes[name][numbers, column] = machine.margins(comparison).argmax(axis=1)
    predictions = {}
    for name, axis in model.axes.items():
        taught = np.intersect1d([n for n in decided if name in decided[n]], descriptions.described)
        similarity = partial(descriptions.similarity, axis.heads[0].kernels)
        queue = most_useful_first(doubt(chances[name]), taught.astype(np.intp), similarity)
        predictions[name] = AxisPredictions(list(axis.classes), list(axis.alone), chances[name], votes[name], queue)
    return predictions


def varied_order(descriptions: Descriptions, seed: int = 0) -> Indices:
    """The queue for an axis about which nothing is known."""
    doubts = np.zeros(len(descriptions.records), np.float32)
    doubts[descriptions.described] = 1
    similarity = partial(descriptions.similarity, descriptions.even_kernels())
    return most_useful_first(doubts, np.zeros(0, np.intp), similarity, seed)


def named_as_in_decisions(model: Model) -> Model:
    """The model with its axes in lower case. Records do not name the axis of a model that has only one."""
    names = list(map(column_key, model.axes)) if len(model.axes) > 1 else [ONLY_AXIS]
    return replace(model, axes=dict(zip(names, model.axes.values(), strict=True)))


def _groups(records: Sequence[Record]) -> list[str | None]:
    """Articles and patients, so that calibration is not flattered by near-copies."""
    scans = [record.source for record in records if record.is_dicom]
    patients = {source.id: source.group for source in discover(scans, per_series=None)}
    return [article_of(record) or patients.get(record.source) or record.series for record in records]
