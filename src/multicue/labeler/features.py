"""Describing samples: one at a time for labelling, or all the training rows once the cues are fitted.

Memory holds feature vectors, never all the images or descriptors.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from multicue.arrays import Mask, Matrix
from multicue.cues import Cue
from multicue.cues.cue import Vector
from multicue.execution import Workers
from multicue.labeler.fitting import fit_cues
from multicue.labeler.recipes import Recipe
from multicue.labeler.references import as_stored
from multicue.readers import Row, Source, first_sample
from multicue.records import Record, Sample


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


def describe_rows(rows: Sequence[Row], recipe: Recipe, workers: Workers, seed: int) -> Features:
    cues, cross_fitted = fit_cues(rows, recipe, workers, seed)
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
            recipe.leave_out(name, "no words occur in two of the captions")
    return Features(
        {name: cues[name] for name in used},
        kept,
        {name: matrices[name][: len(kept)] for name in used},
        {name: present[name][: len(kept)] for name in used},
        failures,
    )


@dataclass(frozen=True)
class _Describe:
    cues: Mapping[str, Cue]

    def __call__(self, sources: Sequence[Source]) -> list[dict[str, Vector] | Record]:
        return [describe(s, self.cues) if s.record.status == "ok" else s.record for s in map(first_sample, sources)]
