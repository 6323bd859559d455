"""Label Studio's JSON export, as the rows of a table."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from multicue.errors import TableError
from multicue.readers.table_files import read_bytes
from multicue.readers.tables import TableRow, column_key

LOCAL_FILES = "/data/local-files/?d="
COPIED = ("caption", "group", "fold", "source")
"""The fields of a task's data that mean what a table's columns do."""

_JSON = re.compile(rb'(\xef\xbb\xbf|\xff\xfe)?\s*(\[\s*]|(\[\s*)?{\s*")')


def is_json(path: Path) -> bool:
    """Whether a file opens as a JSON object or a list of them does, and no table."""
    return bool(_JSON.match(read_bytes(path, 1024).replace(b"\0", b"")))


def read_tasks(path: Path, axes: Sequence[str]) -> list[TableRow]:
    """A row for each annotation, numbered by its task. Predictions and cancelled annotations give none."""
    try:
        tasks = json.loads(read_bytes(path))
        annotated = [
            (number, _data_cells(task["data"], path), choices)
            for number, task in enumerate(tasks, 1)
            for choices in list(_annotations(task)) or [{}]
        ]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise TableError(
            f"{path} holds no Label Studio tasks with `data.image` ({type(error).__name__}: {error}). "
            "Export the project as JSON, not JSON-MIN."
        ) from None
    found = sorted({name for _, _, choices in annotated for name in choices})
    names = {key: key for key in map(column_key, axes)}
    if list(names) == ["label"] and len(found) == 1:  # One question needs no --label, whatever its name.
        names["label"] = found[0]
    if missing := [name for name in names.values() if name not in found]:
        raise TableError(
            f"{path} has no annotation with choices named {missing[0]!r}. "
            + (f"Found: {', '.join(found)}. Name one with --label." if found else "Submit some, and export again.")
        )
    return [
        TableRow({**cells, **{axis: choices.get(name, "") for axis, name in names.items()}}.items(), number)
        for number, cells, choices in annotated
    ]


def _annotations(task: dict[str, Any]) -> Iterator[dict[str, str]]:
    """The choices of each annotation by `from_name`. One marked as ground truth overrules the others."""
    submitted = [one for one in task.get("annotations") or [] if not one.get("was_cancelled")]
    for annotation in [one for one in submitted if one.get("ground_truth")] or submitted:
        yield {
            column_key(result["from_name"]): "+".join(sorted(result["value"]["choices"]))
            for result in annotation["result"]
            if result.get("type") == "choices"
        }


def _data_cells(data: dict[str, Any], export: Path) -> dict[str, str]:
    cells = {name: str(data[name]) for name in COPIED if data.get(name) is not None}
    source = cells.get("source", "")
    if Path(source).is_absolute() and os.path.isfile(source):  # noqa: PTH113 - Path.is_file can raise.
        # With its id, the source's one figure or page is found; without, the file stands for itself.
        return {**cells, "image": str(data.get("id") or source)}
    if data["image"].startswith("data:"):  # An embedded preview: it is the source that is missing.
        return {**cells, "image": source or "an embedded image"}
    return {**cells, "image": _image_path(data["image"], export)}


def _image_path(address: str, export: Path) -> str:
    """A local file's address is relative to a document root that the export does not state."""
    if LOCAL_FILES not in address:
        return address
    name = unquote(address.partition(LOCAL_FILES)[2])
    roots = export.absolute().parents
    return next((str(root / name) for root in roots if os.path.isfile(root / name)), name)  # noqa: PTH113
