"""All that training learns. These dataclasses, and those they hold, are what a model file stores."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from multicue.cues import Cue
from multicue.fusion.familiarity import Familiarity
from multicue.fusion.heads import Head, PresenceHead
from multicue.fusion.machines import Machine
from multicue.labeler.recipes import Recipe
from multicue.labeler.references import Quantised
from multicue.taxonomy import Taxonomy

AnyHead = TypeVar("AnyHead", Head, PresenceHead)


@dataclass(frozen=True)
class Axis:
    """One thing to say of an image. It has a head for each pattern of cues, fullest first."""

    classes: Sequence[str]
    sizes: Sequence[int]
    heads: Sequence[Head]
    alone: Mapping[str, Machine]


@dataclass(frozen=True)
class Contents:
    """Which kinds of panel a figure holds."""

    kinds: Sequence[str]
    heads: Sequence[PresenceHead]


@dataclass(frozen=True)
class Model:
    """Every machine in `axes` and `contents` measures against the one table of `references`."""

    recipe: Recipe
    taxonomy: Taxonomy
    cues: Mapping[str, Cue]
    references: Mapping[str, Quantised]
    axes: Mapping[str, Axis]
    contents: Contents | None
    familiarity: Familiarity | None

    def prepare(self) -> None:
        for cue in self.cues.values():
            cue.prepare()


def head_for(heads: Sequence[AnyHead], cues: Collection[str]) -> AnyHead | None:
    """The fullest head that needs no more than these cues."""
    return next((head for head in heads if all(cue in cues for cue in head.cues)), None)
