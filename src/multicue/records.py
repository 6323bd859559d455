"""The values that pass between layers: a `Sample` goes in, a `Record` comes out."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from PIL.Image import Image

Status = Literal["ok", "skipped", "error"]
Box = tuple[int, int, int, int]
"""Left, top, right and bottom, in pixels."""

UNKNOWN = "unknown"
AXIS_SEPARATOR = "|"
ONLY_AXIS = "label"
"""The name of an axis that is the only one."""
DIGITS = 4
"""Decimals of a probability. More would show rounding that differs between processors."""


@dataclass(slots=True)
class Panel:
    """One part of a figure. Its box is in pixels of the figure at native resolution."""

    box: Box
    kind: str | None = None
    confidence: float | None = None
    letter: str | None = None
    caption: str | None = None


@dataclass(slots=True)
class Answer:
    """The likeliest label on one axis, the answer to act on, and the chance that the former is right."""

    guess: str
    label: str
    confidence: float

    @classmethod
    def joined(cls, answers: Collection[Answer]) -> Answer:
        """The answer on several axes at once."""
        return cls(
            AXIS_SEPARATOR.join(answer.guess for answer in answers),
            AXIS_SEPARATOR.join(answer.label for answer in answers),
            math.prod(answer.confidence for answer in answers),
        )


@dataclass(slots=True)
class Record:
    """All that is known of one image. docs/commands.md describes each field."""

    id: str
    source: str
    status: Status = "ok"
    message: str | None = None
    guess: str | None = None
    confidence: float | None = None
    label: str | None = None
    probabilities: dict[str, float] | None = None
    cues: dict[str, str] | None = None
    axes: dict[str, Answer] | None = None
    model: str | None = None
    figure: str | None = None
    caption: str | None = None
    page: int | None = None
    box: tuple[float, float, float, float] | None = None
    article: str | None = None
    doi: str | None = None
    licence: str | None = None
    retracted: bool | None = None
    contains: list[str] | None = None
    panels: list[Panel] | None = None
    series: str | None = None
    header: str | None = None
    suspect: bool | None = None

    @property
    def is_dicom(self) -> bool:
        """Every DICOM file has a `series`, even one whose header names none."""
        return self.series is not None

    @property
    def answers(self) -> dict[str, Answer]:
        """By axis, even if there is only one. Empty without a guess."""
        if self.axes or not self.guess:
            return dict(self.axes or {})
        return {ONLY_AXIS: Answer(self.guess, self.label or UNKNOWN, self.confidence or 0.0)}


def holds_dicom(records: Iterable[Record]) -> bool:
    """If so, what is written of them is for its owner's eyes alone: a path can name a patient."""
    return any(record.is_dicom for record in records)


@dataclass(eq=False)
class Sample:
    """An image as a reader found it, with its record so far.

    `image` is 8-bit, in mode L or RGB, upright, and usually reduced; `size` is its native width and height.
    It is None for a caption alone, and for a record that is not `ok`. A record that already has a `guess`
    (a table in a paper) needs no model.
    """

    record: Record
    image: Image | None = None
    size: tuple[int, int] | None = None
    memo: dict[str, Any] = field(default_factory=dict, repr=False)
    """Work that several cues share, such as the encoder's pass."""
