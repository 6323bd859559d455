"""A session as the plain values that the page shows."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from multicue.labeler.answering import LIKELIEST
from multicue.records import DIGITS
from multicue.results.decisions import NOT_AXES
from multicue.review.gallery import Query, answers_of
from multicue.review.predictions import NO_VOTE, AxisPredictions
from multicue.review.session import Session

Values = dict[str, Any]


def status(session: Session) -> Values:
    collection, learning, gallery = session.collection, session.learning, session.gallery
    # In this order, so that whoever sees training end also sees what came of it.
    training, version, predictions = learning.training, learning.version, learning.predictions
    return {
        "title": collection.path.resolve().name,
        "total": len(session.records),
        "left_out": collection.left_out,
        "axes": session.axes,
        "answered_axes": list(gallery.guesses),
        "predicted_axes": list(predictions.axes) if predictions else [],
        "reserved_names": NOT_AXES,
        "kinds": {kind: len(numbers) for kind, numbers in sorted(gallery.kinds.items())},
        "suspects": int(gallery.suspects.sum()),
        "decided": len(session.decided),
        "decisions_path": str(collection.decisions_path),
        "model_path": str(collection.model_path) if collection.model_path.exists() else None,
        "can_undo": bool(session.history),
        "described": learning.described,
        "training": training,
        "problem": learning.problem,
        "version": version,
        "varied": learning.is_varied,
    }


def cards(session: Session, query: Query, numbers: Sequence[int]) -> list[Values]:
    guesses = session.guesses(query)
    return [
        {
            "number": n,
            "id": record.id,
            "figure": record.figure,
            "caption": record.caption,
            "header": record.header,
            "suspect": bool(record.suspect),
            "guess": guesses.labels[n],
            "confidence": round(float(guesses.confidences[n]), DIGITS),
            "decision": session.decided.get(n, {}).get(query.axis, ""),
        }
        for n, record in zip(numbers, map(session.record, numbers), strict=True)
    ]


def detail(session: Session, query: Query, number: int) -> Values:
    """The record, with the probabilities and cues of the model that the query is about."""
    record, predictions = session.record(number), session.learning.predictions
    values = asdict(record) | {"decisions": session.decided.get(number, {})}
    if predictions and (axis := session.predicted(query)):
        return values | {"model": predictions.model} | _opinions(axis, number)
    if query.axis not in answers_of(record):
        return values | {"probabilities": None, "cues": None}
    return values


def _opinions(axis: AxisPredictions, number: int) -> Values:
    chances = axis.probabilities[number]
    likeliest = np.argsort(-chances, kind="stable")[:LIKELIEST]
    votes = zip(axis.cues, axis.votes[number], strict=True)
    return {
        "probabilities": {axis.classes[n]: round(float(chances[n]), DIGITS) for n in likeliest if chances[n]},
        "cues": {cue: axis.classes[vote] for cue, vote in votes if vote != NO_VOTE},
    }
