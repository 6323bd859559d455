"""ImageCLEF's run file: one `id code` line for each image."""

from collections.abc import Sequence
from pathlib import Path

from multicue.errors import TableError
from multicue.export.outcome import Outcome
from multicue.files import replacing, writing
from multicue.records import UNKNOWN, Record, holds_dicom
from multicue.taxonomy.irma import CODE, NO_ANSWER


def write_run(records: Sequence[Record], out: Path) -> Outcome:
    """An image's id is the stem of its file. One that has no answer gets all wildcards."""
    named: dict[str, Record] = {}
    for record in records:
        name = Path(record.source).stem
        if name.split() != [name] or not name.isprintable():
            raise TableError(f"{record.id} would get the id {name!r}, which is not one word. Rename the file.")
        if (first := named.setdefault(name, record)) is not record:
            raise TableError(f"{first.id} and {record.id} would both get the id {name!r}. Rename one file.")
    if lines := [f"{name} {_code(record)}\n" for name, record in named.items()]:
        private = holds_dicom(records)
        with writing(out), replacing(out.resolve(), private=private) as draft:
            draft.write_text("".join(lines), encoding="utf-8", newline="\n")
    return Outcome(out, len(lines))


def _code(record: Record) -> str:
    if record.status != "ok" or not record.label or record.label == UNKNOWN:
        return NO_ANSWER
    if not CODE.fullmatch(record.label):
        raise TableError(
            f"{record.id} is labelled {record.label!r}, which is not an IRMA code such as 1121-127-700-500. "
            "Label with a model that was trained with --taxonomy irma."
        )
    return record.label
