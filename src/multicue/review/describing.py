"""Fitting cues on records, and describing records, in workers. A record that cannot be read gives nothing."""

import hashlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict
from functools import cache, partial
from pathlib import Path
from typing import Any

import joblib
from threadpoolctl import threadpool_limits

from multicue.cache import remembered
from multicue.cues import FEATURE_VERSION, Cue, Kinds, make_cue
from multicue.cues.cue import Vector
from multicue.execution import Workers
from multicue.readers import WORKING_SIDE, reopen
from multicue.records import Record, Sample
from multicue.review.queue import shuffled

FIT_RECORDS = 400
"""Images on which cues are fitted when no model brings its own."""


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


def _nothing(record: Record, reason: str) -> dict[str, Any]:
    return {}


def _sample(record: Record) -> Sample:
    return Sample(record, reopen(record, WORKING_SIDE))


def _extract(cues: Mapping[str, Cue], records: Sequence[Record]) -> list[dict[str, Any]]:
    return [{name: cue.extract(s) for name, cue in cues.items() if cue.applies(s)} for s in map(_sample, records)]


class _LackingError(Exception):
    """A record has no image, or no caption, for a cue."""


class Describer:
    """Image features are cached by cue and by the file's size and time, so a second review decodes nothing."""

    def __init__(self, cues: Mapping[str, Cue]) -> None:
        self.cues = cues
        self.hashes = {name: joblib.hash(asdict(cue)) for name, cue in cues.items()}

    def run(self, records: Sequence[Record], workers: Workers) -> Iterator[dict[str, Vector]]:
        return workers.map(self, records, _nothing)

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
