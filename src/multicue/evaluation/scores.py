"""The scores of one axis. These dataclasses are also the shape of `evaluate --json`."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from multicue.evaluation import metrics
from multicue.evaluation.cross_validation import Shape
from multicue.evaluation.metrics import Bin, ClassScore, Coverage
from multicue.labeler.targets import numbered
from multicue.records import UNKNOWN, Answer
from multicue.taxonomy import Irma, Taxonomy


@dataclass(frozen=True)
class Case:
    """One row on one axis: the truth, the model's answer, and the guess of each cue and of each fusion."""

    truth: str
    group: int
    answer: Answer
    cues: Mapping[str, str]
    fusions: Mapping[str, str]


@dataclass(frozen=True)
class Method:
    """How one cue or fusion did. `cost` is the taxonomy's, summed; shapes are means over the folds."""

    count: int
    accuracy: float
    macro_f1: float
    cost: float
    classes: dict[str, ClassScore]
    confusion: dict[str, dict[str, int]]
    """Truth, then guess."""
    support_vectors: float | None
    weights: dict[str, float]


@dataclass(frozen=True)
class PairedTest:
    """The fusion against the best cue: the rows that only the fusion got right, and only the cue."""

    cue: str
    gained: int
    lost: int
    p_value: float


@dataclass(frozen=True)
class Scores(Method):
    """`answered` is the share whose `label` is not unknown, and `answered_accuracy` the share of those right."""

    accuracy_interval: tuple[float, float]
    majority_baseline: float
    expected_calibration_error: float
    calibration: list[Bin]
    coverage: list[Coverage]
    answered: float
    answered_accuracy: float | None
    irma_error: float | None
    irma_error_without_wildcards: float | None
    cues: dict[str, Method]
    fusions: dict[str, Method]
    paired_test: PairedTest | None


def score(
    cases: Sequence[Case],
    taxonomy: Taxonomy,
    shapes: Mapping[str | None, Sequence[Shape]],
    fusion_shapes: Mapping[str, Sequence[Shape]],
) -> Scores:
    """`shapes` are those of the model (under None) and of its cues."""
    own = _method([(case.truth, case.answer.guess) for case in cases], taxonomy, shapes.get(None, ()))
    cues = {
        cue: _method([(c.truth, c.cues[cue]) for c in cases if cue in c.cues], taxonomy, shapes.get(cue, ()))
        for cue in dict.fromkeys(cue for case in cases for cue in case.cues)
    }
    fusions = {
        name: _method([(case.truth, case.fusions[name]) for case in cases], taxonomy, fusion_shapes.get(name, ()))
        for name in cases[0].fusions
    }
    right = np.array([case.truth == case.answer.guess for case in cases])
    confidences = np.array([case.answer.confidence for case in cases])
    bins = metrics.calibration_bins(confidences, right)
    answers = [taxonomy.is_right(c.truth, c.answer.label) for c in cases if c.answer.label != UNKNOWN]
    is_irma = isinstance(taxonomy, Irma)
    return Scores(
        **vars(own),
        accuracy_interval=metrics.accuracy_interval(right, numbered([case.group for case in cases])),
        majority_baseline=max(scores.support for scores in own.classes.values()) / len(cases),
        expected_calibration_error=metrics.calibration_error(bins),
        calibration=bins,
        coverage=metrics.coverage(confidences, right),
        answered=len(answers) / len(cases),
        answered_accuracy=fmean(answers) if answers else None,
        irma_error=sum(taxonomy.cost(c.truth, c.answer.label) for c in cases) if is_irma else None,
        irma_error_without_wildcards=own.cost if is_irma else None,
        cues=cues,
        fusions=fusions,
        paired_test=_paired_test(cases, max(cues, key=lambda c: cues[c].accuracy)) if len(cues) > 1 else None,
    )


def _method(pairs: Sequence[tuple[str, str]], taxonomy: Taxonomy, shapes: Sequence[Shape]) -> Method:
    truths, guesses = np.array(pairs).T
    counts = Counter(pairs)
    names = sorted({name for pair in counts for name in pair})
    classes = {name: metrics.class_score(truths == name, guesses == name) for name in names}
    weighted = dict.fromkeys(cue for shape in shapes for cue in shape.weights)
    return Method(
        count=len(pairs),
        accuracy=float(np.mean(truths == guesses)),
        macro_f1=fmean(scores.f1 for scores in classes.values()),
        cost=sum(count * taxonomy.cost(*pair) for pair, count in counts.items()),
        classes=classes,
        confusion={truth: {guess: counts[truth, guess] for guess in names} for truth in names},
        support_vectors=fmean(shape.support_vectors for shape in shapes) if shapes else None,
        weights={cue: fmean(shape.weights.get(cue, 0) for shape in shapes) for cue in weighted},
    )


def _paired_test(cases: Sequence[Case], cue: str) -> PairedTest:
    outcomes = Counter((c.answer.guess == c.truth, c.cues[cue] == c.truth) for c in cases if cue in c.cues)
    gained, lost = outcomes[True, False], outcomes[False, True]
    return PairedTest(cue, gained, lost, metrics.mcnemar(gained, lost))
