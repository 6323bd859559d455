"""From samples to records, with a trained model."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, Self

import numpy as np

from multicue.cues.cue import Vector
from multicue.cues.thumbnails import SHARED_SIDE, grey
from multicue.errors import UsageError
from multicue.fusion.calibration import Probabilities
from multicue.fusion.comparison import Comparison
from multicue.labeler.contents import add_contents
from multicue.labeler.features import describe
from multicue.labeler.model import Model, head_for
from multicue.labeler.model_file import content_hash
from multicue.records import AXIS_SEPARATOR, DIGITS, UNKNOWN, Answer, Record, Sample

MIN_CONFIDENCE = 0.7
"""By default an answer is at least about twice as likely to be right as wrong."""
LIKELIEST = 5
"""How many labels a record's `probabilities` has."""
LEAST_SIDE = 8
"""Pixels. Anything thinner is a rule or a spacer."""


UNFAMILIAR = "The image is unlike those that the model was trained on."
EMPTY = "The image is blank, or too small to show anything."
NO_KNOWN_WORDS = "There is no image, and the model knows none of the caption's words."


@dataclass(frozen=True)
class Answerer:
    """A model, its name in records, how sure a label has to be, and how many probabilities to give."""

    model: Model
    name: str
    min_confidence: float = MIN_CONFIDENCE
    likeliest: int = LIKELIEST

    @classmethod
    def of(cls, model: Model, name: str, **settings: Any) -> Self:
        return cls(model, record_name(name, content_hash(model)), **settings)

    def __call__(self, samples: Sequence[Sample]) -> list[Record]:
        """A new record for each sample that needs an answer, and its own for any other."""
        records = {sample: sample.record for sample in samples}
        patterns: defaultdict[tuple[str, ...], dict[Sample, dict[str, Vector]]] = defaultdict(dict)
        for sample in samples:
            if sample.record.status == "ok" and sample.record.guess is None:
                features = describe(sample, self.model.cues)
                patterns[tuple(features)][sample] = features
        for pattern, described in patterns.items():
            matrices = {cue: np.stack([features[cue] for features in described.values()]) for cue in pattern}
            records.update(zip(described, self._answer(list(described), matrices), strict=True))
        return [records[sample] for sample in samples]

    def _answer(self, samples: Sequence[Sample], features: Mapping[str, Vector]) -> list[Record]:
        """For samples that all have the same cues."""
        model = self.model
        comparison = Comparison(features, {cue: table.rows for cue, table in model.references.items()})
        chances = {}
        for name, axis in model.axes.items():
            if (head := head_for(axis.heads, features)) is None:
                return [_unanswerable(sample) for sample in samples]
            chances[name] = head.probabilities(comparison)
        votes = self._cue_answers(comparison)
        records = [
            replace(
                self._record(sample, {name: rows[n] for name, rows in chances.items()}, doubt),
                cues={cue: answers[n] for cue, answers in votes.items()},
            )
            for n, (sample, doubt) in enumerate(zip(samples, self._doubts(samples, comparison), strict=True))
        ]
        add_contents(model, comparison, samples, records)
        return records

    def _record(self, sample: Sample, chances: Mapping[str, Probabilities], doubt: str | None) -> Record:
        """Several axes are taken to be independent: their probabilities multiply."""
        answers, likeliest = {}, []
        for name, row in chances.items():
            classes = self.model.axes[name].classes
            order = np.argsort(-row, kind="stable")[: self.likeliest]
            label = UNKNOWN if doubt else self.model.taxonomy.answer(classes, row, self.min_confidence)
            answers[name] = Answer(classes[order[0]], label, round(float(row.max()), DIGITS))
            likeliest.append({classes[n]: float(row[n]) for n in order})
        return replace(
            sample.record,
            message=" ".join(filter(None, [sample.record.message, doubt])) or None,
            guess=AXIS_SEPARATOR.join(answer.guess for answer in answers.values()),
            confidence=round(math.prod(float(row.max()) for row in chances.values()), DIGITS),
            label=UNKNOWN if doubt else AXIS_SEPARATOR.join(answer.label for answer in answers.values()),
            probabilities={label: round(p, DIGITS) for label, p in reduce(_joint, likeliest).items()},
            axes=answers if len(answers) > 1 else None,
            model=self.name,
        )

    def _cue_answers(self, comparison: Comparison) -> dict[str, list[str]]:
        axes = self.model.axes.values()
        answers = {}
        for cue in comparison.features:
            if all(cue in axis.alone for axis in axes):
                by_axis = [[a.classes[n] for n in a.alone[cue].margins(comparison).argmax(axis=1)] for a in axes]
                answers[cue] = [AXIS_SEPARATOR.join(parts) for parts in zip(*by_axis, strict=True)]
        return answers

    def _doubts(self, samples: Sequence[Sample], comparison: Comparison) -> list[str | None]:
        """For each sample, the reason not to trust its probabilities, if there is one."""
        doubts: list[str | None] = [EMPTY if _is_empty(sample) else None for sample in samples]
        familiar = self.model.familiarity
        if familiar and familiar.cue in comparison.features:
            known = familiar(comparison)
            return [doubt or (None if near else UNFAMILIAR) for doubt, near in zip(doubts, known, strict=True)]
        described = [row.any() for row in np.hstack(list(comparison.features.values()))]
        return [doubt or (None if some else NO_KNOWN_WORDS) for doubt, some in zip(doubts, described, strict=True)]


def record_name(name: str, digest: str) -> str:
    return f"{name}@{digest[:12]}"


def check_confidence(min_confidence: float) -> None:
    if not 0 <= min_confidence <= 1:
        raise UsageError(f"The least confidence is {min_confidence}. Give a probability, such as 0.9.")


def _joint(first: Mapping[str, float], second: Mapping[str, float]) -> dict[str, float]:
    pairs = [(f"{a}{AXIS_SEPARATOR}{b}", p * q) for a, p in first.items() for b, q in second.items()]
    return dict(sorted(pairs, key=lambda pair: -pair[1])[:LIKELIEST])


def _is_empty(sample: Sample) -> bool:
    if sample.image is None:
        return False
    return min(sample.size or sample.image.size) < LEAST_SIDE or not np.ptp(grey(sample, SHARED_SIDE))


def _unanswerable(sample: Sample) -> Record:
    lacking = "an image" if sample.image is None else "a caption"
    return replace(sample.record, status="skipped", message=f"This model cannot answer without {lacking}.")
