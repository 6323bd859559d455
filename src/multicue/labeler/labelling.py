"""Labelling many sources in workers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from multicue.execution import Workers
from multicue.labeler.answering import Answerer
from multicue.readers import Source, load
from multicue.records import Record

AT_ONCE = 16
"""Samples whose images and features are held together."""


@dataclass(frozen=True)
class Labelling:
    """The task of labelling. DICOM may have a model of its own; one that no source needs may be None."""

    for_dicom: Answerer | None
    for_others: Answerer | None

    @property
    def answerers(self) -> list[Answerer]:
        return [answerer for answerer in (self.for_dicom, self.for_others) if answerer]

    def run(self, sources: Sequence[Source], workers: Workers) -> Iterator[list[Record]]:
        """The records of each source, in order, as they are made."""
        for answerer in self.answerers:
            answerer.model.prepare()
        return workers.map(self, sources, lambda source, reason: [source.failed(reason)], "Labelling")

    def __call__(self, sources: Sequence[Source]) -> list[list[Record]]:
        records: list[list[Record]] = [[] for _ in sources]
        for dicom, answerer in ((True, self.for_dicom), (False, self.for_others)):
            loaded = ((n, sample) for n, s in enumerate(sources) if s.is_dicom == dicom for sample in load(s))
            while some := list(islice(loaded, AT_ONCE)):
                samples = [sample for _, sample in some]
                answers = answerer(samples) if answerer else [sample.record for sample in samples]
                for (n, sample), record in zip(some, answers, strict=True):
                    records[n].append(record)
                    sample.memo.clear()
        return records
