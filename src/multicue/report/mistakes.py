"""The wrong guesses of which the model was surest. Often it is the label that is wrong."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from multicue.evaluation import Evaluation
from multicue.execution import Workers
from multicue.readers import Row, Source, load
from multicue.records import ONLY_AXIS
from multicue.results.previews import data_address

SHOWN = 24
SIDE = 280
"""Pixels along a thumbnail's longer side."""


@dataclass(frozen=True)
class Mistake:
    row: Row
    truth: str
    guess: str
    confidence: float


def surest_mistakes(evaluation: Evaluation, axis: str) -> list[Mistake]:
    mistakes = []
    for row, record in zip(evaluation.table.rows, evaluation.records, strict=True):
        if record.status == "ok" and axis in row.labels:
            answer = record.answers[axis if record.axes else ONLY_AXIS]
            if answer.guess != row.labels[axis]:
                mistakes.append(Mistake(row, row.labels[axis], answer.guess, answer.confidence))
    return sorted(mistakes, key=lambda mistake: -mistake.confidence)[:SHOWN]


def thumbnails(sources: Iterable[Source], workers: Workers) -> dict[str, str | None]:
    """A data address by id, or None where there is no image."""
    distinct = list({source.id: source for source in sources}.values())
    addresses = workers.map(_thumbnails, distinct, lambda source, reason: None, "Drawing")
    return {source.id: address for source, address in zip(distinct, addresses, strict=True)}


def _thumbnails(sources: Sequence[Source]) -> list[str | None]:
    images = (load(source, SIDE)[0].image for source in sources)
    return [None if image is None else data_address(image) for image in images]
