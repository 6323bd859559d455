"""The features of every image under review. With them at hand, training again reads no file."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from multicue.arrays import BLOCK, Indices, Matrix, blocks
from multicue.cues import Cue
from multicue.execution import Workers
from multicue.kernels import MEASURES, Kernel, pairwise
from multicue.labeler.references import Quantised
from multicue.records import Record
from multicue.review.describing import Describer

STRIP = 128
"""Rows whose features, unpacked, stay in the processor's cache."""


class Descriptions:
    """Filled a part at a time, at one byte a number. `tried` rows are done, even if no cue is `present`."""

    def __init__(self, records: Sequence[Record], cues: Mapping[str, Cue]) -> None:
        self.records = records
        self.cues = cues
        self.tried = np.zeros(len(records), bool)
        self.present = {name: np.zeros(len(records), bool) for name in cues}
        self._tables: dict[str, Quantised] = {}
        self._describer = Describer(cues)

    @property
    def described(self) -> Indices:
        return np.flatnonzero(self.tried & np.any([*self.present.values()], axis=0))

    def add(self, numbers: Indices, workers: Workers) -> None:
        numbers = numbers[~self.tried[numbers]]
        results = self._describer.run([self.records[n] for n in numbers], workers)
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
