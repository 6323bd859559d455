"""Describing samples: one at a time for labelling, or all the training rows in two passes.

The first pass brings back extracts of a bounded number of rows, on which the cues are fitted. The second
describes every row. So memory holds feature vectors, never all the images or descriptors.
"""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from multicue.arrays import Mask, Matrix
from multicue.cues import Cue, Kinds, make_cue
from multicue.cues.cue import Vector
from multicue.cues.kinds.learning import Lesson, learn_kinds
from multicue.errors import TableError
from multicue.execution import Workers
from multicue.fusion.folds import assign_folds
from multicue.labeler.recipes import Recipe
from multicue.labeler.references import as_stored
from multicue.labeler.targets import group_numbers, numbered
from multicue.readers import Row, Source, load
from multicue.readers.formats import Format
from multicue.records import Record, Sample

log = logging.getLogger(__name__)

KIND_PARTS = 5


@dataclass(frozen=True)
class Features:
    """The fitted `cues`, and their `matrices` for the `rows` that could be read, as a model would store them.

    Where a cue is not `present`, its row is zero.
    """

    cues: dict[str, Cue]
    rows: list[Row]
    matrices: dict[str, Matrix]
    present: dict[str, Mask]
    failures: list[Record]


def describe(sample: Sample, cues: Mapping[str, Cue]) -> dict[str, Vector]:
    """The features of each cue that applies. Beside an image, a caption without known words counts as none."""
    features = {name: cue.describe(cue.extract(sample)) for name, cue in cues.items() if cue.applies(sample)}
    return {name: x for name, x in features.items() if cues[name].needs == "image" or x.any()} or features


def first_sample(source: Source) -> Sample:
    """A row of labels means one image: of a file with several, the first."""
    sample = load(source)[0]
    sample.record.id, sample.record.guess = source.id, None
    return sample


def describe_rows(rows: Sequence[Row], recipe: Recipe, workers: Workers, seed: int) -> Features:
    cues, cross_fitted = _fit_cues(rows, recipe, workers, seed)
    matrices: dict[str, Matrix] = {}
    present = {name: np.zeros(len(rows), bool) for name in cues}
    kept: list[Row] = []
    failures = []
    results = workers.map(_Describe(cues), [row.source for row in rows], Source.failed, "Describing")
    for n, result in enumerate(results):
        if isinstance(result, Record):
            failures.append(result)
            continue
        for name, vector in (result | cross_fitted.get(n, {})).items():
            if name not in matrices:
                matrices[name] = np.zeros((len(rows), len(vector)), np.float32)
            matrices[name][len(kept)], present[name][len(kept)] = as_stored(vector[None])[0], True
        kept.append(rows[n])
    used = [name for name in cues if name in matrices and matrices[name].size]
    for name in cues:
        if name not in used:
            leave_out(name, recipe, "no words occur in two of the captions")
    return Features(
        {name: cues[name] for name in used},
        kept,
        {name: matrices[name][: len(kept)] for name in used},
        {name: present[name][: len(kept)] for name in used},
        failures,
    )


def _fit_cues(
    rows: Sequence[Row], recipe: Recipe, workers: Workers, seed: int
) -> tuple[dict[str, Cue], dict[int, dict[str, Vector]]]:
    """The fitted cues and, by row, any features that must come from a fit without that row."""
    cues, chosen = {}, {}
    for name, cue in map(make_cue, [*recipe.cues, *recipe.optional]):
        if suitable := [n for n, row in enumerate(rows) if _suits(cue, row)]:
            order = np.random.default_rng(seed).permutation(suitable)
            cues[name], chosen[name] = cue, set(order[: cue.fit_rows].tolist())
            cue.prepare()
        elif name not in recipe.optional:
            leave_out(name, recipe, f"no row has {'`contains`' if isinstance(cue, Kinds) else cue.needs}")
    fitted, cross_fitted = {}, {}
    for name, extracts in _extract(rows, cues, chosen, workers).items():
        with threadpool_limits(1):  # Threads change the order of sums, and so the fit.
            if not extracts:
                leave_out(name, recipe, f"no {cues[name].needs} could be read")
            elif not isinstance(cues[name], Kinds):
                fitted[name] = cues[name].fit(list(extracts.values()), seed)
            elif lessons := _lessons([rows[n] for n in extracts], list(extracts.values()), seed):
                fitted[name], held_out = learn_kinds(lessons, workers, seed)
                cross_fitted = {n: {name: vector} for n, vector in zip(extracts, held_out, strict=True)}
            else:
                leave_out(name, recipe, "fewer than two groups have `contains`")
    return fitted, cross_fitted


def _suits(cue: Cue, row: Row) -> bool:
    if isinstance(cue, Kinds) and not row.contains:
        return False
    source = row.source
    if cue.needs == "caption":
        return bool(source.caption) or source.format in (Format.PAPER, Format.JATS)
    return source.format is not Format.CAPTION


def _extract(
    rows: Sequence[Row], cues: Mapping[str, Cue], chosen: Mapping[str, set[int]], workers: Workers
) -> dict[str, dict[int, Any]]:
    """Each cue's extracts of its chosen rows."""
    wanted = sorted(set().union(*chosen.values()))
    orders = [(rows[n].source, [name for name in cues if n in chosen[name]]) for n in wanted]
    results = list(workers.map(_Extract(cues), orders, lambda order, why: order[0].failed(why), "Fitting cues"))
    read = {n: result for n, result in zip(wanted, results, strict=True) if not isinstance(result, Record)}
    extracts = {name: {n: result[name] for n, result in read.items() if name in result} for name in cues}
    if not read and isinstance(failure := results[0], Record):
        raise TableError(f"No image could be read for training. The first is {failure.id}: {failure.message}")
    return extracts


def _lessons(rows: Sequence[Row], figures: Sequence[Any], seed: int) -> list[Lesson]:
    """Nothing if the rows are all one group, since then none can be held out."""
    parts = assign_folds(numbered([row.contains for row in rows]), group_numbers(rows), KIND_PARTS, seed)
    return [
        Lesson(figure, row.contains or (), next(iter(row.labels.values()), None), int(part))
        for row, figure, part in zip(rows, figures, parts, strict=True)
        if np.ptp(parts)
    ]


def leave_out(name: str, recipe: Recipe, reason: str) -> None:
    """Cues never change silently: one that was asked for is an error, and an optional one a message."""
    if name not in recipe.optional:
        raise TableError(f"The cue {name} cannot be trained: {reason}. Leave it out of --cues.")
    log.warning("Training without the cue %s: %s.", name, reason)


@dataclass(frozen=True)
class _Extract:
    cues: Mapping[str, Cue]

    def __call__(self, orders: Sequence[tuple[Source, list[str]]]) -> list[dict[str, Any] | Record]:
        samples = ((first_sample(source), names) for source, names in orders)
        return [
            {name: self.cues[name].extract(sample) for name in names if self.cues[name].applies(sample)}
            if sample.record.status == "ok"
            else sample.record
            for sample, names in samples
        ]


@dataclass(frozen=True)
class _Describe:
    cues: Mapping[str, Cue]

    def __call__(self, sources: Sequence[Source]) -> list[dict[str, Vector] | Record]:
        return [describe(s, self.cues) if s.record.status == "ok" else s.record for s in map(first_sample, sources)]
