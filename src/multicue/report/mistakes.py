"""The wrong guesses of which the model was surest. Often it is the label that is wrong."""

import base64
import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from multicue.evaluation import Evaluation
from multicue.execution import Workers
from multicue.readers import Row, Source, load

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
            answer = record.axes[axis] if record.axes else record
            if answer.guess != row.labels[axis]:
                mistakes.append(Mistake(row, row.labels[axis], answer.guess or "", answer.confidence or 0.0))
    return sorted(mistakes, key=lambda mistake: -mistake.confidence)[:SHOWN]


def thumbnails(sources: Iterable[Source], workers: Workers) -> dict[str, str | None]:
    """A data address by id, or None where there is no image."""
    distinct = list({source.id: source for source in sources}.values())
    addresses = workers.map(_thumbnails, distinct, lambda source, reason: None, "Drawing")
    return {source.id: address for source, address in zip(distinct, addresses, strict=True)}


def _thumbnails(sources: Sequence[Source]) -> list[str | None]:
    return [_thumbnail(source) for source in sources]


def _thumbnail(source: Source) -> str | None:
    if (image := load(source, SIDE)[0].image) is None:
        return None
    jpeg = io.BytesIO()
    image.info = {}  # Or Pillow would pass on the file's comment.
    image.save(jpeg, "JPEG", quality=80)
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}"
