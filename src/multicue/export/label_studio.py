"""Tasks with predictions for Label Studio, and the labelling config that they fit."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from multicue.errors import ReadError
from multicue.execution import Workers
from multicue.export.folders import check_new
from multicue.export.outcome import Outcome
from multicue.export.reopening import Opener, over_images
from multicue.files import replacing, writing
from multicue.readers import WORKING_SIDE
from multicue.records import AXIS_SEPARATOR, Record, holds_dicom
from multicue.results.decisions import article_of
from multicue.results.previews import data_address


def write_tasks(records: Sequence[Record], others: Iterable[Record], out: Path, workers: Workers) -> Outcome:
    """Write `records` as tasks. The labels of `others` are offered as choices too.

    Each image is embedded in its task, because Label Studio serves no local file unless it is set up to.
    """
    tasks = out if out.suffix.lower() == ".json" else out / "tasks.json"
    config = tasks.with_suffix(".xml")
    check_new(tasks)
    check_new(config)
    outcome = Outcome(tasks)
    if not records:
        return outcome
    private = holds_dicom(records)
    with (
        writing(tasks),
        replacing(tasks, private=private) as tasks_draft,
        replacing(config) as config_draft,
        tasks_draft.open("w", encoding="utf-8") as file,
    ):
        config_draft.write_text(_config(_choices(records, others)), encoding="utf-8")
        file.write("[")
        for record, image in over_images(_data_uri, records, workers, "Embedding images"):
            if isinstance(image, ReadError):
                outcome.failures.append(f"{record.id}: {image}")
            elif image is None:
                outcome.notes.append(f"{record.id}: left out, since it has no image.")
            else:
                file.write((",\n" if outcome.count else "\n") + json.dumps(_task(record, image)))
                outcome.count += 1
        file.write("\n]\n")
    if outcome.count:
        outcome.notes.append(f"Paste {config} into the project's labelling interface, then import the tasks.")
    else:
        tasks.unlink()
        config.unlink()
    return outcome


def _data_uri(_: Record, image_of: Opener) -> str | None:
    return None if (image := image_of(WORKING_SIDE)) is None else data_address(image)


def _task(record: Record, image: str) -> dict[str, Any]:
    data = {"id": record.id, "source": record.source, "caption": record.caption or "", "image": image}
    if group := article_of(record):
        data["group"] = group
    result = [
        {"from_name": axis, "to_name": "image", "type": "choices", "value": {"choices": [guess]}}
        for axis, guess in _guesses(record).items()
    ]
    prediction = {"model_version": record.model or "multicue", "score": record.confidence, "result": result}
    return {"data": data, "predictions": [prediction] if result else []}


def _guesses(record: Record) -> dict[str, str]:
    return {axis: answer.guess for axis, answer in record.answers.items()}


def _choices(records: Sequence[Record], others: Iterable[Record]) -> dict[str, set[str]]:
    """For each axis of `records`, every label that any record guessed or thought likely."""
    found = defaultdict(set)
    for record in (*records, *others):
        guesses = _guesses(record)
        rivals = [label.split(AXIS_SEPARATOR) if record.axes else [label] for label in record.probabilities or ()]
        for labels in (list(guesses.values()), *rivals):
            for axis, label in zip(guesses, labels, strict=False):
                found[axis].add(label)
    return {axis: found[axis] for record in records for axis in _guesses(record)}


def _config(choices: dict[str, set[str]]) -> str:
    view = Element("View")
    SubElement(view, "Image", name="image", value="$image", zoom="true", zoomControl="true")
    SubElement(view, "Text", name="caption", value="$caption")
    for axis, labels in choices.items():
        SubElement(view, "Header", value=axis)
        question = SubElement(view, "Choices", name=axis, toName="image", choice="single", showInline="true")
        for label in sorted(labels):
            SubElement(question, "Choice", value=label)
    indent(view)
    return tostring(view).decode() + "\n"
