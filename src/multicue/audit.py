"""Finding the images whose pixels contradict their header or label, by learning from the archive itself."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import replace
from itertools import islice
from pathlib import Path

from multicue.errors import TableError
from multicue.evaluation.cross_validation import cross_validate
from multicue.execution import Workers
from multicue.files import PathName
from multicue.labeler import Labeler
from multicue.labeler.answering import LIKELIEST
from multicue.readers import PER_SERIES, Labels, Row, Source, discover, read_labels
from multicue.records import Record
from multicue.spellings import common_spellings

DEFAULT_TAG = "BodyPartExamined"
ODDS = 3
"""How many times as likely as the stated value the guess has to be, at least, for that value to be suspect."""
COMMON = 2
"""A value's size, as a multiple of the mean, past which it earns no more trust."""


def audit(
    archive: PathName,
    tag: str | None = None,
    *,
    modalities: Collection[str] | None = None,
    per_series: int | None = PER_SERIES,
    workers: Workers | None = None,
) -> list[Record]:
    """A record for each input, with `header` and `suspect`, from a model that never saw that patient.

    `archive` is a folder of DICOM files, and `tag` a keyword. Or it is a table or folder of labels, and `tag`
    the table's column. An image without a value is never suspect, and its `label` is a proposal.
    """
    path = Path(archive).expanduser()
    sources = (
        discover(path, modalities=modalities, per_series=per_series, tag=tag or DEFAULT_TAG) if path.is_dir() else []
    )
    if not any(source.is_dicom for source in sources):
        table = read_labels(path, [tag or "label"], modalities=modalities, per_series=per_series, keep_bare=True)
        sources = [*(row.source for row in table.rows), *table.skipped]
    else:
        table = _by_header(sources, tag or DEFAULT_TAG, path)
    stated = [row.labels.get(table.axes[0]) for row in table.rows]
    labeler, sizes = Labeler(), Counter(filter(None, stated))
    with workers or Workers() as running:
        [trial] = cross_validate(labeler, table, [labeler.recipe], running, likeliest=len(sizes))
    needed = _odds_needed(sizes)
    judged = {record.id: _judged(record, value, needed) for record, value in zip(trial.records, stated, strict=True)}
    return [judged.get(source.id) or replace(source.record(), suspect=False) for source in sources]


def ranked_suspects(records: Collection[Record]) -> list[Record]:
    """The suspects, surest first."""
    return sorted((record for record in records if record.suspect), key=lambda r: -(r.confidence or 0))


def _by_header(sources: list[Source], tag: str, path: Path) -> Labels:
    readable = [source for source in sources if source.is_dicom and source.status == "ok"]
    spellings = common_spellings((source.header for source in readable if source.header), inner_spaces=True)
    if len(values := set(spellings.values())) < 2:
        raise TableError(
            f"{path} has {'only one value' if values else 'no value'} of {tag}, so there is nothing to learn from. "
            "Audit another --tag, or teach the classes with `multicue review`."
        )
    rows = [
        Row(source, {tag: spellings[source.header]} if source.header else {}, source.group, line=number)
        for number, source in enumerate(readable, 1)
    ]
    return Labels((tag,), rows)


def _odds_needed(sizes: Counter[str]) -> dict[str, float]:
    """A slip lands on any one other value less often the more there are, and makes up more of a rare value."""
    mean = sizes.total() / len(sizes)
    return {value: ODDS * max((len(sizes) - 1) * min(size / mean, COMMON), 1) for value, size in sizes.items()}


def _judged(record: Record, value: str | None, needed: Mapping[str, float]) -> Record:
    """The record comes with every value's probability, and leaves with the usual few."""
    if not (chances := record.probabilities):
        return replace(record, header=value, suspect=False)
    suspect = value is not None and max(chances.values()) >= needed[value] * chances.get(value, 0)
    return replace(record, header=value, suspect=suspect, probabilities=dict(islice(chances.items(), LIKELIEST)))
