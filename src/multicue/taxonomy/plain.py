"""Taxonomies that need no table: flat labels, paths and sets.

Each sees a label as the statements that it makes: `limb/arm` states `limb` and `limb/arm`, and `Hand+Wrist`
states `Hand` and `Wrist`. A statement is as probable as all the classes that make it, together.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from multicue.arrays import Doubles
from multicue.records import UNKNOWN
from multicue.spellings import common_spellings


@dataclass(frozen=True)
class Flat:
    """Labels without inner structure. The only coarser answer is `unknown`."""

    def tidy(self, labels: Sequence[str]) -> list[str]:
        """The labels, with each class in one spelling."""
        return list(labels)

    def statements(self, label: str) -> list[str]:
        return [label]

    def cost(self, truth: str, answer: str) -> float:
        """The share of the two labels' statements on which they differ."""
        true, said = set(self.statements(truth)), set(self.statements(answer))
        return len(true ^ said) / len(true | said)

    def is_right(self, truth: str, answer: str) -> bool:
        """Whether all that the answer states is true."""
        return set(self.statements(answer)) <= set(self.statements(truth))

    def answer(self, classes: Sequence[str], probabilities: Doubles, min_confidence: float) -> str:
        """The most precise answer that is sure enough."""
        chances: defaultdict[str, float] = defaultdict(float)
        for name, probability in zip(classes, probabilities, strict=True):
            for statement in self.statements(name):
                chances[statement] += probability
        guess = classes[int(probabilities.argmax())]
        if probabilities.max() >= min_confidence:
            return guess
        sure = {statement: p for statement, p in chances.items() if p >= min_confidence - 1e-9}
        return self._compose(sure) if sure else UNKNOWN

    def _compose(self, sure: dict[str, float]) -> str:
        return max(sure, key=sure.__getitem__)


@dataclass(frozen=True)
class Paths(Flat):
    """Labels such as `limb/arm/wrist`. A coarser answer is an ancestor."""

    def tidy(self, labels: Sequence[str]) -> list[str]:
        return ["/".join(steps) for steps in _parts(labels, "/")]

    def statements(self, label: str) -> list[str]:
        return list(accumulate(label.split("/"), lambda parent, step: f"{parent}/{step}"))

    def _compose(self, sure: dict[str, float]) -> str:
        return max(sure, key=lambda path: (path.count("/"), sure[path]))


@dataclass(frozen=True)
class Sets(Flat):
    """Labels such as `Hand+Wrist`, in any order. A coarser answer has the members that are sure."""

    def tidy(self, labels: Sequence[str]) -> list[str]:
        return ["+".join(sorted(set(members))) for members in _parts(labels, "+")]

    def statements(self, label: str) -> list[str]:
        return label.split("+")

    def _compose(self, sure: dict[str, float]) -> str:
        return "+".join(sorted(sure))


def _parts(labels: Sequence[str], separator: str) -> list[list[str]]:
    """Each label's parts, trimmed and in their commonest spelling."""
    split = [[part.strip() for part in label.split(separator) if part.strip()] or [label] for label in labels]
    spellings = common_spellings(part for parts in split for part in parts)
    return [[spellings[part] for part in parts] for parts in split]
