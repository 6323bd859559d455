"""The work that the page never waits for: describing every image, training, and ordering the queue."""

import hashlib
import logging
from collections import Counter
from collections.abc import Sequence
from functools import partial
from queue import SimpleQueue
from threading import Thread

import numpy as np

from multicue.arrays import Indices, Mask
from multicue.errors import ModelError, MulticueError, UsageError
from multicue.execution import Workers
from multicue.files import PathName
from multicue.labeler import Labeler, load
from multicue.labeler.answering import record_name
from multicue.labeler.labeler import BUILT_IN
from multicue.labeler.model import Model
from multicue.labeler.model_file import content_hash, save_model
from multicue.records import Record
from multicue.results.destination import beside
from multicue.review import retraining
from multicue.review.collection import Collection
from multicue.review.describing import fit_cues
from multicue.review.descriptions import Descriptions
from multicue.review.predictions import Predictions, load_predictions, save_predictions
from multicue.review.queue import shuffled
from multicue.review.retraining import Decided

log = logging.getLogger(__name__)

CHUNK = 125
"""Images described between looks for a request to train."""
FIRST_LOOK = 1_000
"""Images among which the varied first batch is chosen."""
LIKE = 200
"""Images that "more like this" gives."""


class Learning:
    """One thread, whose results others read from the attributes. `version` counts new `predictions`.

    Cues come from the `model` named, or else from the built-in one that made the records, or else from the
    recipe of `blank`, fitted without labels.
    """

    def __init__(self, collection: Collection, model: PathName | None, blank: Labeler, jobs: int) -> None:
        self.collection = collection
        self.varied = shuffled(len(collection.records))
        self.is_varied = False
        self.version = 0
        self.training = False
        self.problem: str | None = None
        self._stored = beside(collection.model_path, "predictions")
        self.predictions = load_predictions(self._stored, self._key())
        given = _built_in(collection.records) if model is None else load(model)
        self._labeler = given or blank
        self._given = retraining.named_as_in_decisions(given.model_) if given else None
        self._workers = Workers(max(jobs - 1, 1))  # One core is the page's.
        self._model: Model | None = None
        self._is_saved = False
        self._descriptions: Descriptions | None = None
        self._requests: SimpleQueue[Decided | None] = SimpleQueue()
        self._thread: Thread | None = None
        self._closed = False

    @property
    def described(self) -> int:
        return 0 if self._descriptions is None else int(self._descriptions.tried.sum())

    def classes(self, axis: str) -> Sequence[str]:
        """All that the given model knows, even those that it never guessed."""
        axes = self._given.axes if self._given else {}
        return axes[axis].classes if axis in axes else ()

    def start(self, decided: Decided) -> None:
        self._thread = Thread(target=partial(self._run, decided), name="multicue-review", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closed = True
        self._requests.put(None)
        self._workers.close()

    def train(self, decided: Decided) -> None:
        """Returns at once."""
        retraining.trainable_axes(decided)
        if not (self._thread and self._thread.is_alive()):
            raise UsageError(f"Training is not possible. {self.problem}")
        if not self.training:
            self.training, self.problem = True, None
            self._requests.put(decided)

    def like(self, number: int, axis: str, among: Mask) -> Indices:
        """The described images `among` these that are nearest to one, by the kernels that were learned for `axis`."""
        descriptions, model = self._descriptions, self._model
        if descriptions is None:
            raise UsageError(self.problem or "No image has been described yet. Try again in a moment.")
        descriptions.add(np.array([number]), self._workers)
        if number not in (described := descriptions.described):
            raise UsageError("This image could not be read, so nothing is like it.")
        if model is None:
            kernels = descriptions.even_kernels()
        else:
            kernels = (model.axes.get(axis) or next(iter(model.axes.values()))).heads[0].kernels
        others = described[among[described] & (described != number)]
        nearness = descriptions.similarity(kernels, np.append(number, others), np.array([number]))[1:, 0]
        return np.append(number, others[np.argsort(-nearness, kind="stable")[:LIKE]])

    def _run(self, decided: Decided) -> None:
        try:
            self._work(decided)
        except MulticueError as error:
            self.problem = str(error)
        except Exception:
            if not self._closed:
                self.problem = "The work in the background has stopped. The terminal says why."
                raise
        finally:
            self.training = False
            self._workers.close()

    def _work(self, decided: Decided) -> None:
        descriptions = self._descriptions = self._prepare()
        order = self.varied
        for start in range(0, len(order), CHUNK):
            if self._closed:
                return
            descriptions.add(order[start : start + CHUNK], self._workers)
            if start < min(FIRST_LOOK, len(order)) <= start + CHUNK:
                self.varied, self.is_varied = retraining.varied_order(descriptions), True
            if not self._requests.empty() and (request := self._requests.get()):
                self._train(descriptions, decided := request)
        if self._model and self._lacks_predictions(descriptions):
            self._predict(descriptions, self._model, decided)
        while not self._closed and (request := self._requests.get()):
            self._train(descriptions, request)

    def _prepare(self) -> Descriptions:
        """The saved model's cues prevail, since it can answer by no others."""
        records, saved = self.collection.records, self._saved_model()
        self._is_saved = saved is not None
        self._model = saved or self._given
        cues = {name: cue for model in (self._given, saved) if model for name, cue in model.cues.items()}
        if self._given is None:
            recipe = self._labeler.recipe
            cues |= fit_cues([n for n in (*recipe.cues, *recipe.optional) if n not in cues], records, self._workers)
        if not cues:
            raise UsageError("None of the images can be read. Are they still where they were when labelled?")
        for cue in cues.values():
            cue.prepare()
        return Descriptions(records, cues)

    def _saved_model(self) -> Model | None:
        try:
            return load(self.collection.model_path).model_ if self.collection.model_path.exists() else None
        except ModelError as error:
            self.problem = str(error)
            return None

    def _lacks_predictions(self, descriptions: Descriptions) -> bool:
        """The model that made the results has had its say in them."""
        if self.predictions is None:
            return self._is_saved or self.collection.path.is_dir()
        return not all(
            a.probabilities[descriptions.described].any(axis=1).all() for a in self.predictions.axes.values()
        )

    def _train(self, descriptions: Descriptions, decided: Decided) -> None:
        labeler, path = self._labeler, self.collection.model_path
        try:
            descriptions.add(np.array(list(decided)), self._workers)
            model = retraining.train(descriptions, decided, labeler.recipe, labeler.taxonomy, self._workers.jobs)
            save_model(model, path)
        except MulticueError as error:
            self.problem = str(error)
        else:
            log.info("Trained on the decisions. Wrote %s.", path)
            self._model, self._is_saved = model, True
            self._predict(descriptions, model, decided)
        self.training = False

    def _predict(self, descriptions: Descriptions, model: Model, decided: Decided) -> None:
        stem = self.collection.model_path.stem
        name = record_name(stem, content_hash(model)) if self._is_saved else self._labeler.name_
        predictions = Predictions(name, retraining.predict(descriptions, model, decided))
        if self._is_saved:
            save_predictions(predictions, self._stored, self._key())
        self.predictions = predictions
        self.version += 1

    def _key(self) -> str:
        """Predictions hold for these records, in this order, and the saved model."""
        path = self.collection.model_path
        digest = hashlib.sha256(ascii([record.id for record in self.collection.records]).encode())
        digest.update(path.read_bytes() if path.is_file() else b"")
        return digest.hexdigest()


def _built_in(records: Sequence[Record]) -> Labeler | None:
    """The built-in model that made most of the records, if this version of it did."""
    for name, _ in Counter(record.model for record in records if record.model).most_common():
        if (stem := name.rpartition("@")[0]) in BUILT_IN and (labeler := load(stem)).name_ == name:
            return labeler
    return None
