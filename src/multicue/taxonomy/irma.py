"""IRMA codes (Lehmann et al. 2003), and the error by which ImageCLEF scores them.

A code is `TTTT-DDD-AAA-BBB`: technique, direction, anatomy and biological system. Each axis is a path in a tree,
`0` means unspecified, and `*` in an answer means "don't know".
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Self

import numpy as np

from multicue.arrays import Doubles
from multicue.errors import TableError
from multicue.records import UNKNOWN

AXES = ("technique", "direction", "anatomy", "biological system")
CODE = re.compile(r"[0-9a-zC*]{4}(-[0-9a-zC*]{3}){3}")
CLUTTER = "C"
NO_ANSWER = "****-***-***-***"


@dataclass(frozen=True, eq=False)
class Irma:
    """The shape of the code tree: for each axis, how many children each prefix has. Leaves have 0."""

    children: Sequence[dict[str, int]]

    @classmethod
    def from_table(cls, path: Path) -> Self:
        """Read IRMA's table, where a line of asterisks opens each axis and the others are `[prefix] name`."""
        try:
            text = path.read_text(encoding="latin-1")  # Only the ASCII prefixes matter.
        except OSError as error:
            raise TableError(f"Cannot read the IRMA code table {path}: {error.strerror}.") from error
        sections = re.split(r"\*{3,}.*", text)[1:]
        axes = [set(re.findall(r"^[ \t]*\[(\w+)\]", section, re.MULTILINE)) for section in sections]
        if len(axes) != len(AXES) or not all(axes):
            raise TableError(
                f"{path} is not an IRMA code table. It needs four axes, each opened by a line of asterisks "
                f"and followed by lines such as '[112] analog'. Found {sum(map(bool, axes))}."
            )
        return cls([dict.fromkeys(sorted(axis), 0) | Counter(p[:-1] for p in sorted(axis)) for axis in axes])

    def tidy(self, labels: Sequence[str]) -> list[str]:
        """The labels, once each is known to be a full code of this table."""
        for label in dict.fromkeys(labels):
            if not CODE.fullmatch(label) or "*" in label:
                raise TableError(f"{label!r} is not a full IRMA code, such as 1121-127-700-500.")
            for name, children, part in zip(AXES, self.children, label.split("-"), strict=True):
                if not part.startswith(CLUTTER) and part.rstrip("0") not in children:
                    raise TableError(f"{label}: the code table has no {name} {part!r}.")
        return list(labels)

    def cost(self, truth: str, answer: str) -> float:
        """The official error of one image, from 0 to 1. `unknown` counts as all wildcards."""
        parts = zip(truth.split("-"), (NO_ANSWER if answer == UNKNOWN else answer).split("-"), strict=True)
        return sum(self.axis_error(axis, true, said) for axis, (true, said) in enumerate(parts)) / len(AXES)

    def axis_error(self, axis: int, truth: str, answer: str) -> float:
        """A mistake costs more the nearer it is to the root and the fewer the choices there."""
        if truth.startswith(CLUTTER):
            return 0.0
        choices = tuple(self.children[axis].get(truth[:depth]) or 1 for depth in range(len(truth)))
        return _axis_error(truth, answer, choices)

    def is_right(self, truth: str, answer: str) -> bool:
        """Whether the answer is true in all but its wildcards."""
        return len(truth) == len(answer) and all(said in (true, "*") for true, said in zip(truth, answer, strict=True))

    def answer(self, classes: Sequence[str], probabilities: Doubles, min_confidence: float) -> str:
        """The code of least expected error, whatever `min_confidence`. Errors add, so each axis is chosen alone."""
        return "-".join(
            answers[(probabilities @ errors).round(12).argmin()] for answers, errors in _choices(self, tuple(classes))
        )


@lru_cache(maxsize=2**16)
def _axis_error(truth: str, answer: str, choices: tuple[int, ...]) -> float:
    weights = [1 / (depth * count) for depth, count in enumerate(choices, start=1)]
    error, wrong, gave_up = 0.0, False, False
    for true, said, weight in zip(truth, answer, weights, strict=True):
        gave_up = gave_up or said == "*"
        wrong = wrong or (said != true and not gave_up)
        if wrong:
            error += weight
        elif gave_up and (true, said) != ("0", "*"):
            error += weight / 2
    return error / sum(weights)


@lru_cache(maxsize=8)
def _choices(irma: Irma, classes: tuple[str, ...]) -> list[tuple[list[str], Doubles]]:
    """For each axis, the answers worth giving, most precise first, and their errors (n_classes, n_answers)."""
    choices = []
    for axis, truths in enumerate(zip(*(code.split("-") for code in classes), strict=True)):
        cut = {truth[:depth].ljust(len(truth), "*") for truth in truths for depth in range(len(truth) + 1)}
        answers = sorted(cut, key=lambda answer: (answer.count("*"), answer))
        errors = [[irma.axis_error(axis, truth, answer) for answer in answers] for truth in truths]
        choices.append((answers, np.array(errors)))
    return choices
