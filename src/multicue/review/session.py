"""One sitting with a collection: looking, deciding, undoing and training."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from typing import Self

import numpy as np

from multicue.errors import UsageError
from multicue.execution import Workers
from multicue.files import PathName
from multicue.labeler import Labeler
from multicue.readers.tables import column_key
from multicue.records import AXIS_SEPARATOR, ONLY_AXIS, Record
from multicue.results import Decisions
from multicue.results.destination import check_destination
from multicue.review.collection import read_collection
from multicue.review.gallery import Gallery, Guesses, Query, Texts, ordered
from multicue.review.learning import Learning
from multicue.review.predictions import AxisPredictions

LONGEST_NAME = 120
"""Characters in the name of a new class."""


@dataclass(frozen=True)
class Change:
    """Labels on one axis, by the position of their record. "" is no decision."""

    axis: str
    labels: dict[int, str]


@dataclass(frozen=True)
class ClassCount:
    """`count` images of the class pass the other filters. `decided` counts its decisions, whatever the filters."""

    name: str
    count: int
    decided: int


@dataclass(frozen=True)
class Found:
    numbers: list[int]
    classes: list[ClassCount]


class Session:
    """The review of a results file or folder. Work in the background runs while it is entered.

    `model` is the one that made the results, if it is not built in. Failing both, `blank` gives the recipe.
    """

    def __init__(
        self, path: PathName, workers: Workers, model: PathName | None = None, blank: Labeler | None = None
    ) -> None:
        self.collection = read_collection(Path(path).expanduser(), workers)
        check_destination(self.collection.decisions_path)
        self.records = self.collection.records
        self.jobs = workers.jobs
        self.gallery = Gallery(self.records)
        self.learning = Learning(self.collection, model, blank or Labeler(), workers.jobs)
        self.history: list[Change] = []
        self._table = Decisions(self.collection.decisions_path, private=self.collection.private)
        self._numbers = {record.id: n for n, record in enumerate(self.records)}
        self._lock = Lock()
        self.decided = self._read_decisions()

    def __enter__(self) -> Self:
        self.learning.start(self.decided)
        return self

    def __exit__(self, *_: object) -> None:
        self.learning.close()

    @property
    def axes(self) -> list[str]:
        predictions = self.learning.predictions
        named = [*self.gallery.guesses, *self._table.axes, *(predictions.axes if predictions else ())]
        return list(dict.fromkeys(named)) or [ONLY_AXIS]

    def predicted(self, query: Query) -> AxisPredictions | None:
        """What the model trained here says, if that is what the query is about."""
        predictions = self.learning.predictions
        if query.answers == "results" and query.axis in self.gallery.guesses:
            return None
        return predictions.axes.get(query.axis) if predictions else None

    def guesses(self, query: Query) -> Guesses:
        if predicted := self.predicted(query):
            return Guesses.predicted(predicted)
        return self.gallery.guesses.get(query.axis) or Guesses.none(self.learning.varied)

    def classes(self, axis: str) -> list[str]:
        """New classes come last, so that the others keep their keys."""
        guessed = self.gallery.guesses[axis].classes if axis in self.gallery.guesses else ()
        known = sorted({*guessed, *self.learning.classes(axis)}, key=lambda name: (name.casefold(), name))
        decided = [labels[axis] for labels in self.decided.values() if axis in labels]
        predicted = self.predicted(Query(axis))
        return list(dict.fromkeys([*known, *decided, *(predicted.classes if predicted else ())]))

    def find(self, query: Query) -> Found:
        """A decided image is in the class that was decided, and any other in that of its guess."""
        guesses, decided = self.guesses(query), self._decided_on(query.axis)
        labels = np.where(decided != "", decided, guesses.labels)
        mask = self.gallery.matching(query, guesses, decided)
        counts, decisions = Counter(labels[mask].tolist()), Counter(decided.tolist())
        classes = [ClassCount(name, counts[name], decisions[name]) for name in self.classes(query.axis)]
        classes += [ClassCount("", counts[""], 0)] if counts[""] else []
        if query.label is not None:
            mask &= labels == query.label
        if query.like is not None:
            self.record(query.like)
            return Found(self.learning.like(query.like, query.axis, mask).tolist(), classes)
        order = ordered(query, guesses)
        return Found(order[mask[order]].tolist(), classes)

    def record(self, number: int) -> Record:
        if not 0 <= number < len(self.records):
            raise UsageError(f"There is no image {number}.")
        return self.records[number]

    def decide(self, change: Change) -> Change:
        """Put the change on disk, and return it in the spelling in which it was saved."""
        axis = column_key(change.axis)
        with self._lock:
            spellings = _spellings(change.labels.values(), self.classes(axis))
            change = Change(axis, {n: spellings[label] for n, label in change.labels.items()})
            self.history.append(self._write(change))
        return change

    def undo(self) -> Change:
        """Take back the latest change of this sitting, and return the labels that it had replaced."""
        with self._lock:
            if not self.history:
                raise UsageError("There is nothing to undo.")
            self._write(self.history[-1])
            return self.history.pop()

    def train(self) -> None:
        self.learning.train(self.decided)

    def _write(self, change: Change) -> Change:
        """Returns the change that would take this one back."""
        before = {}

        def rows() -> Iterator[tuple[Record, Mapping[str, str]]]:
            # Run under the table's lock, so what another writer has decided on other axes is kept.
            for n, label in change.labels.items():
                labels = self._table.get(self.record(n).id)
                before[n] = labels.get(change.axis, "")
                yield self.records[n], labels | {change.axis: label}

        self._table.set_many(rows())
        self.decided = self._read_decisions()
        return Change(change.axis, before)

    def _read_decisions(self) -> dict[int, dict[str, str]]:
        """Classes that were typed into the table by hand get the spelling met first."""
        known = {(axis, column_key(x)): x for axis, guesses in self.gallery.guesses.items() for x in guesses.classes}
        return {
            self._numbers[id]: {axis: known.setdefault((axis, column_key(x)), x.strip()) for axis, x in labels.items()}
            for id in self._table
            if id in self._numbers and (labels := self._table.get(id))
        }

    def _decided_on(self, axis: str) -> Texts:
        labels, decided = np.full(len(self.records), "", object), self.decided
        labels[list(decided)] = [by_axis.get(axis, "") for by_axis in decided.values()]
        return labels


def _spellings(labels: Iterable[str], classes: Sequence[str]) -> dict[str, str]:
    """Each label as the class that it differs from only in case or spaces, or else as a new class."""
    known = {column_key(name): name for name in classes}
    spellings = {}
    for label in dict.fromkeys(labels):
        name = " ".join(label.split())
        if column_key(name) not in known and (len(name) > LONGEST_NAME or AXIS_SEPARATOR in name):
            raise UsageError(f"A class's name has at most {LONGEST_NAME} characters, and no {AXIS_SEPARATOR}.")
        spellings[label] = known.setdefault(column_key(name), name)
    return spellings
