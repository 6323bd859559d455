"""The library's face: train, label, save and load."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Self

from multicue.errors import ModelError, UsageError
from multicue.execution import Workers
from multicue.files import PathName
from multicue.fusion.comparison import EXACT_ROWS, check_multiclass
from multicue.labeler.answering import MIN_CONFIDENCE, Answerer, check_confidence, record_name
from multicue.labeler.features import Features, describe_rows
from multicue.labeler.info import model_info
from multicue.labeler.labelling import Labelling
from multicue.labeler.model import Model
from multicue.labeler.model_file import content_hash, load_model, save_model
from multicue.labeler.recipes import choose_recipe
from multicue.labeler.targets import check_classes, tidied
from multicue.readers import Input, Labels, Source, discover, label_rows, read_labels
from multicue.records import Record
from multicue.taxonomy import Paths, choose_taxonomy

BUILT_IN = {name: Path(__file__).with_name("models") / f"{name}.multicue" for name in ("figures", "radiology")}


class Labeler:
    """Learns classes from labelled images, and labels new ones.

    The arguments are the options of `multicue train`. `cues`, `fusion` and `multiclass` replace those of the
    `recipe`, and `label` names the column, or columns, to learn. `jobs` and `scheduler` say where work runs.

    After `fit` or `load`, `model_` is what was learned and `name_` its name in records. `failures_` has the
    record of each training image that could not be read.
    """

    model_: Model
    name_: str
    failures_: list[Record]

    def __init__(
        self,
        recipe: str = "default",
        *,
        cues: Sequence[str] | None = None,
        fusion: str | None = None,
        multiclass: str | None = None,
        label: str | Sequence[str] = "label",
        taxonomy: str = "flat",
        irma_codes: PathName | None = None,
        seed: int = 0,
        jobs: int | None = None,
        scheduler: str | None = None,
    ) -> None:
        if not 0 <= seed < 2**32:
            raise UsageError(f"The seed is {seed}. Give a number from 0 to {2**32 - 1}.")
        self.recipe = choose_recipe(recipe, cues, fusion, multiclass)
        self.columns = [name.strip() for name in (label.split(",") if isinstance(label, str) else label)]
        self.taxonomy = choose_taxonomy(taxonomy, irma_codes)
        self.seed = seed
        self.jobs = jobs
        self.scheduler = scheduler

    def fit(
        self,
        examples: PathName | Labels | Iterable[Input],
        labels: Iterable[object] | None = None,
        groups: Iterable[object] | None = None,
        *,
        workers: Workers | None = None,
    ) -> Self:
        """Train on a table or folder of labels; or on a list of inputs with `labels` and perhaps `groups`."""
        from multicue.labeler.training import Trainer

        table = self.read_labels(examples, labels, groups)
        with workers or Workers(self.jobs, self.scheduler) as running:
            features = self.describe(table, running)
        self.model_ = Trainer(features, table.axes, self.taxonomy, self.seed, running.jobs).model(self.recipe)
        self.name_ = record_name("model", content_hash(self.model_))
        self.failures_ = features.failures
        return self

    def label(self, inputs: Input | Iterable[Input], *, min_confidence: float = MIN_CONFIDENCE) -> list[Record]:
        """A record for each image in `inputs`: paths, PMC ids, PIL images, or (image, caption) pairs."""
        return list(self.stream(inputs, min_confidence=min_confidence))

    def stream(self, inputs: Input | Iterable[Input], *, min_confidence: float = MIN_CONFIDENCE) -> Iterator[Record]:
        """The records of `label`, one at a time, for more than memory holds."""
        answerer = self.answerer(min_confidence)
        with Workers(self.jobs, self.scheduler) as workers:
            for records in Labelling(answerer, answerer).run(discover(inputs), workers):
                yield from records

    def save(self, path: PathName) -> None:
        save_model(self._trained(), Path(path).expanduser())
        self.name_ = record_name(Path(path).stem, self.name_.rpartition("@")[2])

    def info(self) -> dict[str, Any]:
        """What `multicue info` shows."""
        facts = model_info(self._trained())
        return {"model": self.name_, **facts}

    def read_labels(
        self,
        examples: PathName | Labels | Iterable[Input],
        labels: Iterable[object] | None = None,
        groups: Iterable[object] | None = None,
    ) -> Labels:
        """What `fit` would learn from, checked before any long work."""
        if isinstance(examples, str | os.PathLike):
            examples = read_labels(examples, self.columns, nested=isinstance(self.taxonomy, Paths))
        elif not isinstance(examples, Labels):
            if labels is None:
                raise UsageError("A list of inputs needs a list of labels. Or give the path of a label table.")
            examples = label_rows(examples, labels, groups)
        return tidied(examples, self.taxonomy)

    def describe(self, table: Labels, workers: Workers) -> Features:
        """Fit the recipe's cues on these rows, and describe them."""
        check_classes(table.rows, table.axes)
        check_multiclass(self.recipe.multiclass == "ovo", len(table.rows) <= EXACT_ROWS)
        return describe_rows(table.rows, self.recipe, workers, self.seed)

    def answerer(self, min_confidence: float = MIN_CONFIDENCE) -> Answerer:
        """The trained model, in the form that workers take."""
        check_confidence(min_confidence)
        return Answerer(self._trained(), self.name_, min_confidence)

    def _trained(self) -> Model:
        if not hasattr(self, "model_"):
            raise UsageError("This Labeler is not trained. Call fit, or get one from multicue.load.")
        return self.model_


def load(model: PathName = "figures", *, jobs: int | None = None, scheduler: str | None = None) -> Labeler:
    """Open a model file, or the built-in `figures` or `radiology`."""
    path = BUILT_IN.get(model, Path(model).expanduser()) if isinstance(model, str) else Path(model)
    if not path.exists():
        raise ModelError(f"There is no model file {path}. The built-in models are: {', '.join(BUILT_IN)}.")
    labeler = Labeler(jobs=jobs, scheduler=scheduler)
    labeler.model_, digest = load_model(path)
    labeler.recipe, labeler.taxonomy = labeler.model_.recipe, labeler.model_.taxonomy
    labeler.columns, labeler.name_ = list(labeler.model_.axes), record_name(path.stem, digest)
    return labeler


def labelling_for(
    sources: Sequence[Source], model: PathName | None, min_confidence: float = MIN_CONFIDENCE
) -> Labelling:
    """With one model for all, or by default `radiology` for DICOM and `figures` for the rest."""
    if model is not None:
        answerer = load(model).answerer(min_confidence)
        return Labelling(answerer, answerer)
    needed = {source.is_dicom for source in sources if source.status == "ok"}
    return Labelling(
        load("radiology").answerer(min_confidence) if True in needed else None,
        load("figures").answerer(min_confidence) if False in needed else None,
    )
