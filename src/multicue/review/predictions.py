"""What a model trained in review says of every image. It is kept on disk, so that reopening shows it at once."""

import json
import zipfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from multicue.arrays import Indices, Matrix
from multicue.files import replacing

NO_VOTE = -1


@dataclass(frozen=True)
class AxisPredictions:
    """`probabilities` has a row for each image, zero if it has no answer. `votes` has a column for each cue."""

    classes: list[str]
    cues: list[str]
    probabilities: Matrix
    votes: Indices
    queue: Indices


@dataclass(frozen=True)
class Predictions:
    """`model` is a name as in records."""

    model: str
    axes: dict[str, AxisPredictions]


def save_predictions(predictions: Predictions, path: Path, key: str) -> None:
    names = {name: [axis.classes, axis.cues] for name, axis in predictions.axes.items()}
    arrays = [array for axis in predictions.axes.values() for array in (axis.probabilities, axis.votes, axis.queue)]
    # They can be made again, so a full disk only costs time.
    with suppress(OSError), replacing(path, private=True) as draft, draft.open("wb") as file:
        np.savez(file, json.dumps([key, predictions.model, names]), *arrays)


def load_predictions(path: Path, key: str) -> Predictions | None:
    """None unless they were saved under this `key`, and are whole."""
    with suppress(OSError, ValueError, EOFError, zipfile.BadZipFile), path.open("rb") as file, np.load(file) as saved:
        arrays = iter(saved.values())
        found, model, names = json.loads(str(next(arrays)))
        if found == key:
            axes = {
                name: AxisPredictions(classes, cues, next(arrays), next(arrays), next(arrays))
                for name, (classes, cues) in names.items()
            }
            return Predictions(model, axes)
    return None
