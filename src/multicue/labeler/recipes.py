"""Which cues to use and how to fuse them."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, get_args

from multicue.errors import TableError, UsageError
from multicue.fusion.heads import FusionName

log = logging.getLogger(__name__)

Multiclass = Literal["ova", "ovo"]


@dataclass(frozen=True)
class Recipe:
    """`optional` cues are used only if the labels have what they need. `best_fold` is Rafkind's selection."""

    name: str
    cues: Sequence[str]
    optional: Sequence[str] = ()
    fusion: FusionName = "mck"
    multiclass: Multiclass = "ova"
    best_fold: bool = False

    def leave_out(self, cue: str, reason: str) -> None:
        """Cues never change silently: one that was asked for is an error, and an optional one a message."""
        if cue not in self.optional:
            raise TableError(f"The cue {cue} cannot be trained: {reason}. Leave it out of --cues.")
        log.warning("Training without the cue %s: %s.", cue, reason)


RECIPES = {
    recipe.name: recipe
    for recipe in (
        Recipe("default", ["encoder", "sift"], optional=["caption", "kinds"]),
        # Of the paper's four image cues, its fused system uses the one that did best alone.
        Recipe("rafkind2006", ["intensity"], optional=["caption"], fusion="stack", best_fold=True),
        Recipe("tommasi2007", ["pixels", "sift2007"]),
    )
}


def choose_recipe(name: str, cues: Sequence[str] | None, fusion: str | None, multiclass: str | None) -> Recipe:
    """The named recipe, with any of its parts replaced."""
    changes: dict[str, Any] = {}
    _check("recipe", name, list(RECIPES))
    if cues is not None:
        names = [cue.strip() for cue in (cues.split(",") if isinstance(cues, str) else cues) if cue.strip()]
        if not names:
            raise UsageError("The list of cues is empty. Name at least one, such as encoder.")
        changes |= {"cues": list(dict.fromkeys(names)), "optional": []}
    if fusion is not None:
        changes["fusion"] = _check("fusion", fusion, get_args(FusionName))
    if multiclass is not None:
        changes["multiclass"] = _check("multiclass scheme", multiclass, get_args(Multiclass))
    return replace(RECIPES[name], **changes)


def _check(what: str, value: str, allowed: Sequence[str]) -> str:
    if value not in allowed:
        raise UsageError(f"There is no {what} {value!r}. Choose from: {', '.join(allowed)}.")
    return value
