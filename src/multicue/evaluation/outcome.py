"""Setting records beside the labelled rows, and what comes of it."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from multicue.errors import TableError
from multicue.evaluation.cross_validation import Trial
from multicue.evaluation.metrics import ClassScore, class_score
from multicue.evaluation.scores import Case, Scores, score
from multicue.labeler.answering import UNFAMILIAR
from multicue.labeler.targets import group_numbers
from multicue.readers import Labels, Row
from multicue.records import AXIS_SEPARATOR, UNKNOWN, Answer, Record
from multicue.taxonomy import Flat, Taxonomy


@dataclass(frozen=True)
class Evaluation:
    """A record for each of the table's rows, and their scores.

    With several axes, `scores` is for all of them being right at once, on the rows that have them all, and
    `axes` has the scores of each. `contains` scores each kind of panel. Rows that could not be read have an
    `error` record, and are not scored.
    """

    table: Labels
    records: list[Record]
    scores: Scores | None
    axes: dict[str, Scores] | None
    contains: dict[str, ClassScore] | None

    @property
    def by_axis(self) -> dict[str, Scores]:
        """The scores of each axis, even if there is only one."""
        return self.axes or ({self.table.axes[0]: self.scores} if self.scores else {})

    @property
    def failures(self) -> list[Record]:
        return [record for record in self.records if record.status == "error"]

    def summary(self) -> dict[str, Any]:
        """All the scores as plain values, as `multicue evaluate --json` prints them."""
        return {
            **(asdict(self.scores) if self.scores else {}),
            "axes": self.axes and {name: asdict(scores) for name, scores in self.axes.items()},
            "contains": self.contains and {kind: asdict(scores) for kind, scores in self.contains.items()},
            "unfamiliar": sum(UNFAMILIAR in (record.message or "") for record in self.records),
            "failed": len(self.failures),
        }


@dataclass(frozen=True)
class Scorer:
    """Sets records beside rows. `answered_axes` are the model's, in the order in which it joins them."""

    table: Labels
    answered_axes: Sequence[str]
    taxonomy: Taxonomy
    trial: Trial
    fusions: Mapping[str, Trial]

    def evaluation(self) -> Evaluation:
        axes = {axis: scores for axis in self.table.axes if (scores := self._scores([axis], self.taxonomy))}
        if len(axes) < len(self.table.axes):
            first = next(record for record in self.trial.records if record.status != "ok")
            raise TableError(f"No labelled image could be scored. The first is {first.id}: {first.message}")
        contains = _contains(self.table.rows, self.trial.records)
        if len(axes) == 1:
            return Evaluation(self.table, self.trial.records, axes[self.table.axes[0]], None, contains)
        return Evaluation(self.table, self.trial.records, self._scores(list(axes), Flat()), axes, contains)

    def _scores(self, axes: Sequence[str], taxonomy: Taxonomy) -> Scores | None:
        rows, groups = self.table.rows, group_numbers(self.table.rows)
        cases = [
            Case(
                AXIS_SEPARATOR.join(row.labels[axis] for axis in axes),
                groups[n],
                _answer(record, axes),
                {cue: self._part(guess, axes) for cue, guess in (record.cues or {}).items()},
                {name: _answer(trial.records[n], axes).guess for name, trial in self.fusions.items()},
            )
            for n, (row, record) in enumerate(zip(rows, self.trial.records, strict=True))
            if record.status == "ok" and row.labels.keys() >= set(axes)
        ]
        name = AXIS_SEPARATOR.join(axes)
        shapes = {fusion: trial.shapes.get(name, {}).get(None, []) for fusion, trial in self.fusions.items()}
        return score(cases, taxonomy, self.trial.shapes.get(name, {}), shapes) if cases else None

    def _part(self, joined: str, axes: Sequence[str]) -> str:
        parts = joined.split(AXIS_SEPARATOR, len(self.answered_axes) - 1)
        return AXIS_SEPARATOR.join(parts[self.answered_axes.index(axis)] for axis in axes)


def _answer(record: Record, axes: Sequence[str]) -> Answer:
    """The record's answer on these axes together. It is `unknown` if any of them is."""
    answers = [record.axes[axis] for axis in axes] if record.axes else [*record.answers.values()]
    whole = Answer.joined(answers)
    return replace(whole, label=UNKNOWN) if any(answer.label == UNKNOWN for answer in answers) else whole


def _contains(rows: Sequence[Row], records: Sequence[Record]) -> dict[str, ClassScore] | None:
    pairs = [(row.contains, r.contains) for row, r in zip(rows, records, strict=True) if row.contains and r.contains]
    return {
        kind: class_score(*np.array([(kind in true, kind in said) for true, said in pairs]).T)
        for kind in sorted({kind for true, _ in pairs for kind in true})
    } or None
