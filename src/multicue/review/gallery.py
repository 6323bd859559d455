"""Every record's guess in columns, so that a filter takes milliseconds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray

from multicue.arrays import Indices, Mask, Matrix
from multicue.readers.tables import column_key
from multicue.records import ONLY_AXIS, Answer, Record
from multicue.review.predictions import AxisPredictions

Texts = NDArray[np.object_]


@dataclass(frozen=True)
class Query:
    """What the page asks for. The `label` "" is that of images with neither a decision nor a guess."""

    axis: str = ONLY_AXIS
    answers: Literal["newest", "results"] = "newest"
    show: Literal["undecided", "decided", "all"] = "all"
    order: Literal["queue", "unsure", "sure", "files"] = "queue"
    label: str | None = None
    kind: str | None = None
    min_confidence: float = 0.0
    max_confidence: float = 1.0
    suspect: bool = False
    words: str = ""
    like: int | None = None


@dataclass(frozen=True)
class Guesses:
    """On one axis. A record without a guess has the label "" and the confidence 0."""

    classes: Sequence[str]
    labels: Texts
    confidences: Matrix
    queue: Indices

    @classmethod
    def none(cls, queue: Indices) -> Self:
        return cls([], np.full(len(queue), "", object), np.zeros(len(queue)), queue)

    @classmethod
    def predicted(cls, axis: AxisPredictions) -> Self:
        confidences = axis.probabilities.max(axis=1).astype(float)
        labels = np.array(axis.classes, object)[axis.probabilities.argmax(axis=1)]
        return cls(axis.classes, np.where(confidences > 0, labels, ""), confidences, axis.queue)


class Gallery:
    """What the results say. Their queue has the suspects first, surest first, and then the least sure guesses."""

    def __init__(self, records: Sequence[Record]) -> None:
        self.records = records
        self.suspects = np.array([bool(record.suspect) for record in records])
        self._texts = np.array([f"{record.caption or ''} {record.id}".casefold() for record in records], object)
        self.kinds: dict[str, list[int]] = {}
        answers: dict[str, dict[int, Answer]] = {}
        for n, record in enumerate(records):
            for kind in {*(record.contains or ()), *(panel.kind for panel in record.panels or () if panel.kind)}:
                self.kinds.setdefault(kind, []).append(n)
            for axis, answer in answers_of(record).items():
                answers.setdefault(axis, {})[n] = answer
        self.guesses = {axis: self._guesses(by_record) for axis, by_record in answers.items()}

    def matching(self, query: Query, guesses: Guesses, decided: Texts) -> Mask:
        """The records that pass every filter but that of class. A decided one has the confidence of its guess."""
        mask = (query.min_confidence <= guesses.confidences) & (guesses.confidences <= query.max_confidence)
        if query.show != "all":
            mask &= (decided != "") == (query.show == "decided")
        if query.suspect:
            mask &= self.suspects
        if query.kind is not None:
            mask &= np.isin(np.arange(len(mask)), self.kinds.get(query.kind, []))
        for word in query.words.casefold().split():
            mask[mask] = [word in text for text in self._texts[mask]]
        return mask

    def _guesses(self, answers: Mapping[int, Answer]) -> Guesses:
        numbers, count = list(answers), len(self.records)
        labels, confidences = np.full(count, "", object), np.zeros(count)
        labels[numbers] = [answer.guess for answer in answers.values()]
        confidences[numbers] = [answer.confidence for answer in answers.values()]
        urgency = np.where(labels == "", -1, np.where(self.suspects, 2 + confidences, 1 - confidences))
        plain = (self.records[n] for n in numbers if not self.records[n].axes)
        classes = {*labels[numbers], *(name for record in plain for name in record.probabilities or ())}
        return Guesses(sorted(classes), labels, confidences, np.argsort(-urgency, kind="stable"))


def answers_of(record: Record) -> dict[str, Answer]:
    """By the names that axes have in the decisions."""
    return {column_key(axis): answer for axis, answer in record.answers.items()}


def ordered(query: Query, guesses: Guesses) -> Indices:
    match query.order:
        case "queue":
            return guesses.queue
        case "files":
            return np.arange(len(guesses.queue))
    return np.argsort(guesses.confidences * (-1 if query.order == "sure" else 1), kind="stable")
