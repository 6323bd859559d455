"""Labelled rows, and the checks that they pass before any long work."""

import logging
import os
from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass, field, replace

from multicue.errors import TableError
from multicue.readers.discovery import with_unique_ids
from multicue.readers.formats import Format
from multicue.readers.source import Source
from multicue.readers.triage import triage
from multicue.spellings import common_spellings

log = logging.getLogger(__name__)

SHOWN = 5
"""Faults of one kind that a message spells out."""


@dataclass(frozen=True, slots=True)
class Row:
    """One labelled image. `labels` has no entry for an axis on which it is not labelled."""

    source: Source
    labels: dict[str, str]
    group: str | None = None
    """The table's, or else the pseudonym of a DICOM file's patient."""
    fold: str | None = None
    contains: tuple[str, ...] | None = None
    line: int = 0
    """Its line in a table; elsewhere its position, from 1."""


@dataclass(frozen=True, slots=True)
class Labels:
    """The rows to learn from, and the sources that were left out, each with its reason."""

    axes: tuple[str, ...]
    rows: list[Row]
    skipped: list[Source] = field(default_factory=list)

    @property
    def paths(self) -> list[str]:
        """Every file that is named."""
        return [source.path for source in (*(row.source for row in self.rows), *self.skipped)]


@dataclass(frozen=True, slots=True)
class Origin:
    """Where rows came from, and what one is called there. In a folder a row is known by its file."""

    name: str
    unit: str | None

    def place(self, row: Row) -> str:
        return f"{self.unit} {row.line} ({row.source.id})" if self.unit else row.source.id

    def refuse(self, problem: str, faults: Sequence[str], advice: str) -> None:
        """Raise if there are any `faults`."""
        if faults:
            raise TableError(f"{self.name} {problem}: {_some(faults)}. {advice}")


def checked(
    rows: list[Row],
    axes: tuple[str, ...],
    origin: Origin,
    modalities: Collection[str] | None,
    per_series: int | None,
    keep_bare: bool = False,
) -> Labels:
    """Each image once, in one spelling of its class, and triaged. Raises TableError for contradictions."""
    bare = [row for row in rows if not (row.labels or keep_bare)]
    rows = _respelled([row for row in rows if row.labels or keep_bare], axes)
    if origin.unit:
        missing = [f"{origin.place(row)}: {row.source.message}".rstrip(".") for row in rows if _is_missing(row)]
        advice = "Paths are absolute, or relative to the table; correct or remove these rows."
        origin.refuse("names images that are missing", missing, advice)
    rows = _merged(rows, origin)
    classes = [frozenset(row.labels.items()) for row in rows]
    sources = triage([row.source for row in rows], modalities, per_series, classes=classes)
    sources = with_unique_ids(sources + [row.source.settled("skipped", "It has no label.") for row in bare])
    kept = [
        replace(row, source=source, group=row.group or source.group)
        for row, source in zip(rows, sources, strict=False)
        if source.status != "skipped"
    ]
    if not kept:
        shape = "Fill in the labels" if origin.unit else "Put the images in a subfolder for each class"
        reason = f"All were skipped, the first thus: {sources[0].message}" if rows else f"{shape}."
        raise TableError(f"{origin.name} has no labelled images. {reason}")
    _check_folds(kept, origin)
    if bare:
        log.warning("Left out %d without a label: %s.", len(bare), _some([origin.place(row) for row in bare]))
    if len(kept) < len(rows):
        log.warning("Left out %d of %d images by their DICOM headers.", len(rows) - len(kept), len(rows))
    return Labels(axes, kept, [source for source in sources if source.status == "skipped"])


def _some(items: Sequence[str], separator: str = "; ") -> str:
    more = [f"and {len(items) - SHOWN:,} more"] if len(items) > SHOWN else []
    return separator.join([*items[:SHOWN], *more])


def _is_missing(row: Row) -> bool:
    """A file that is there but broken is not missing: it gets its `error` record, and the run goes on."""
    return row.source.status == "error" and row.source.format in (None, Format.CAPTION)


def _respelled(rows: list[Row], axes: tuple[str, ...]) -> list[Row]:
    names = {axis: common_spellings(row.labels[axis] for row in rows if axis in row.labels) for axis in axes}
    kinds = common_spellings(kind for row in rows for kind in row.contains or ())
    return [
        replace(
            row,
            labels={axis: names[axis][label] for axis, label in row.labels.items()},
            contains=row.contains and tuple(dict.fromkeys(kinds[kind] for kind in row.contains)),
        )
        for row in rows
    ]


def _merged(rows: list[Row], origin: Origin) -> list[Row]:
    """One row for each image. A repeat could fall into another fold, and be tested on itself."""
    first: dict[Hashable, Row] = {}
    conflicts, repeats = [], []
    for number, row in enumerate(rows):
        source = row.source
        is_file = source.path and source.format is not Format.CAPTION
        image = (os.path.realpath(source.path), source.part) if is_file else number
        if (earlier := first.setdefault(image, row)) is row:
            continue
        conflicts += [
            f"{origin.place(earlier)} is {earlier.labels[axis]!r} but {origin.place(row)} is {label!r}"
            for axis, label in row.labels.items()
            if earlier.labels.get(axis, label) != label
        ]
        repeats.append(origin.place(row))
        first[image] = replace(earlier, labels=row.labels | earlier.labels)
    origin.refuse("gives one image two different labels", conflicts, "Keep one label for each image.")
    if repeats:
        log.warning("Images that are listed again count once: %s.", _some(repeats))
    return list(first.values())


def _check_folds(rows: list[Row], origin: Origin) -> None:
    groups: dict[str, dict[str, Row]] = defaultdict(dict)
    for row in rows:
        if row.group and row.fold:
            groups[row.group].setdefault(row.fold, row)
    spanning = [
        _some([f"{origin.place(row)} is in fold {fold}" for fold, row in folds.items()], " and ")
        for folds in groups.values()
        if len(folds) > 1
    ]
    advice = "Give each group (article or patient) one fold, or remove the fold column."
    origin.refuse("splits a group across folds", spanning, advice)
