"""The features of every image under review. With them at hand, training again reads no file."""

import hashlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import joblib
import numpy as np
from threadpoolctl import threadpool_limits

from multicue.arrays import BLOCK, Indices, Matrix, blocks
from multicue.cache import remembered
from multicue.cues import FEATURE_VERSION, Cue, Kinds, make_cue
from multicue.cues.cue import Vector
from multicue.execution import Workers
from multicue.kernels import MEASURES, Kernel, pairwise
from multicue.labeler.references import Quantised
from multicue.readers import WORKING_SIDE, reopen
from multicue.records import Record, Sample
from multicue.review.queue import shuffled

FIT_RECORDS = 400
"""Images on which cues are fitted when no model brings its own."""
STRIP = 128
"""Rows whose features, unpacked, stay in the processor's cache."""


def fit_cues(names: Collection[str], records: Sequence[Record], workers: Workers) -> dict[str, Cue]:
    """Those of the named cues that need no labels, and that apply to some of the records."""
    cues = {name: cue for name, cue in map(make_cue, names) if not isinstance(cue, Kinds)}
    if not any(record.caption for record in records):
        cues = {name: cue for name, cue in cues.items() if cue.needs == "image"}
    for cue in cues.values():
        cue.prepare()
    drawn = [records[n] for n in shuffled(len(records))[:FIT_RECORDS] if cues]
    extracts = list(workers.map(partial(_extract, cues), drawn, _nothing))
    found = {name: [extract[name] for extract in extracts if name in extract] for name in cues}
    with threadpool_limits(1):  # Threads change the order of sums, and so the fit.
        return {name: cue.fit(found[name], 0) for name, cue in cues.items() if found[name]}


class Descriptions:
    """Filled a part at a time, at one byte a number. `tried` rows are done, even if no cue is `present`."""

    def __init__(self, records: Sequence[Record], cues: Mapping[str, Cue]) -> None:
        self.records = records
        self.cues = cues
        self.tried = np.zeros(len(records), bool)
        self.present = {name: np.zeros(len(records), bool) for name in cues}
        self._tables: dict[str, Quantised] = {}
        self._task = _Describe(cues, {name: joblib.hash(asdict(cue)) for name, cue in cues.items()})

    @property
    def described(self) -> Indices:
        return np.flatnonzero(self.tried & np.any([*self.present.values()], axis=0))

    def add(self, numbers: Indices, workers: Workers) -> None:
        numbers = numbers[~self.tried[numbers]]
        results = workers.map(self._task, [self.records[n] for n in numbers], _nothing)
        for n, features in zip(numbers, results, strict=True):
            for name, vector in features.items():
                table, row = self._tables.get(name) or self._new_table(name, len(vector)), Quantised.of(vector[None])
                table.codes[n], table.peaks[n], self.present[name][n] = row.codes[0], row.peaks[0], True
            self.tried[n] = True

    def rows(self, cue: str, numbers: Indices, columns: Indices | None = None) -> Matrix:
        """Zero where the cue is not present."""
        table = self._tables[cue]
        codes = table.codes[numbers] if columns is None else table.codes[np.ix_(numbers, columns)]
        return Quantised(codes, table.peaks[numbers]).rows

    def patterns(self) -> Iterator[tuple[list[str], Indices]]:
        """Blocks of the described rows, each with the cues that all its rows have."""
        described = self.described
        masks = np.transpose([present[described] for present in self.present.values()])
        for mask in np.unique(masks, axis=0):
            cues = [cue for cue, has in zip(self.present, mask, strict=True) if has]
            alike = described[(masks == mask).all(axis=1)]
            yield from ((cues, alike[block]) for block in blocks(len(alike)))

    def similarity(self, kernels: Mapping[str, Kernel], these: Indices, those: Indices) -> Matrix:
        """The sum of the kernels, of shape (len(these), len(those)). A cue that either row lacks adds nothing."""
        total = np.zeros((len(these), len(those)), np.float32)
        for cue, kernel in kernels.items():
            if kernel.weight and self.present[cue][those].any():
                others = self.rows(cue, those)
                used = np.flatnonzero(others.any(axis=0)) if kernel.measure == "dot" else None  # Captions are sparse.
                others = others if used is None else others[:, used]
                strips = (self.rows(cue, these[strip], used) for strip in blocks(len(these), STRIP))
                measured = [pairwise(kernel.measure, others, strip) for strip in strips]
                total += kernel(np.hstack(measured).T) * np.outer(self.present[cue][these], self.present[cue][those])
        return total

    def even_kernels(self) -> dict[str, Kernel]:
        """For want of a model: each cue's kernel, as wide as its mean distance."""
        kernels = {}
        for name, cue in self.cues.items():
            if len(numbers := np.flatnonzero(self.present[name])[:BLOCK]):
                rows, measure = self.rows(name, numbers), MEASURES[cue.kernel]
                width = 1.0 if measure == "dot" else float(pairwise(measure, rows, rows).mean())
                kernels[name] = Kernel(cue.kernel, 1 / (width or 1.0))
        return kernels

    def _new_table(self, cue: str, length: int) -> Quantised:
        """If two threads get here at once, they share the first one's."""
        codes, peaks = np.zeros((len(self.records), length), np.int8), np.zeros((len(self.records), 1), np.float32)
        return self._tables.setdefault(cue, Quantised(codes, peaks))


def _nothing(record: Record, reason: str) -> dict[str, Any]:
    return {}


def _sample(record: Record) -> Sample:
    return Sample(record, reopen(record, WORKING_SIDE))


def _extract(cues: Mapping[str, Cue], records: Sequence[Record]) -> list[dict[str, Any]]:
    return [{name: cue.extract(s) for name, cue in cues.items() if cue.applies(s)} for s in map(_sample, records)]


class _LackingError(Exception):
    """A record has no image, or no caption, for a cue."""


@dataclass(frozen=True)
class _Describe:
    """Image features are cached by cue and by the file's size and time, so a second review decodes nothing."""

    cues: Mapping[str, Cue]
    hashes: Mapping[str, str]

    def __call__(self, records: Sequence[Record]) -> list[dict[str, Vector]]:
        return [self._features(record) for record in records]

    def _features(self, record: Record) -> dict[str, Vector]:
        opened, stamp = cache(partial(_sample, record)), _stamp(record)

        def compute(cue: Cue) -> Vector:
            if not cue.applies(sample := opened() if cue.needs == "image" else Sample(record)):
                raise _LackingError  # Which keeps a failure to read out of the cache.
            return cue.describe(cue.extract(sample))

        features = {}
        for name, cue in self.cues.items():
            with suppress(_LackingError):
                key = f"review {self.hashes[name]} {stamp}"
                cached = stamp and cue.needs == "image"
                features[name] = remembered(key, partial(compute, cue)) if cached else compute(cue)
        return {name: vector for name, vector in features.items() if vector.any()}


def _stamp(record: Record) -> str | None:
    """None for what is not a file here and now."""
    try:
        stat = Path(record.source).stat()
    except (OSError, ValueError):
        return None
    facts = FEATURE_VERSION, record.source, record.id, record.caption, stat.st_size, stat.st_ctime_ns, stat.st_mtime_ns
    return hashlib.sha256(ascii(facts).encode()).hexdigest()
