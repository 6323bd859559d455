"""Fitting a recipe's cues on extracts of a bounded number of rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from multicue.cues import Cue, Kinds, make_cue
from multicue.cues.cue import Vector
from multicue.cues.kinds.learning import Lesson, learn_kinds
from multicue.errors import TableError
from multicue.execution import Workers
from multicue.fusion.folds import assign_folds
from multicue.labeler.recipes import Recipe
from multicue.labeler.targets import group_numbers, numbered
from multicue.readers import Row, Source, first_sample
from multicue.readers.formats import Format
from multicue.records import Record

KIND_PARTS = 5


def fit_cues(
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
            recipe.leave_out(name, f"no row has {'`contains`' if isinstance(cue, Kinds) else cue.needs}")
    fitted, cross_fitted = {}, {}
    for name, extracts in _extract(rows, cues, chosen, workers).items():
        with threadpool_limits(1):  # Threads change the order of sums, and so the fit.
            if not extracts:
                recipe.leave_out(name, f"no {cues[name].needs} could be read")
            elif not isinstance(cues[name], Kinds):
                fitted[name] = cues[name].fit(list(extracts.values()), seed)
            elif lessons := _lessons([rows[n] for n in extracts], list(extracts.values()), seed):
                fitted[name], held_out = learn_kinds(lessons, workers, seed)
                cross_fitted = {n: {name: vector} for n, vector in zip(extracts, held_out, strict=True)}
            else:
                recipe.leave_out(name, "fewer than two groups have `contains`")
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
