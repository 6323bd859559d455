"""What a model is, in plain values."""

from typing import Any

from multicue.cues import FEATURE_VERSION
from multicue.fusion.machines import support_vectors
from multicue.labeler.model import Axis, Model
from multicue.labeler.model_file import FORMAT


def model_info(model: Model) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "features": FEATURE_VERSION,
        "recipe": model.recipe.name,
        "fusion": model.recipe.fusion,
        "multiclass": model.recipe.multiclass,
        "taxonomy": type(model.taxonomy).__name__.lower(),
        "cues": {name: _cue(model, name) for name in model.cues},
        "axes": {name: _axis(axis) for name, axis in model.axes.items()},
        "contains": model.contents and list(model.contents.kinds),
    }


def _cue(model: Model, name: str) -> dict[str, str]:
    cue = model.cues[name]
    if name in model.references:
        holds = f"For each of {len(model.references[name].codes):,} training images, {cue.holds}"
    else:
        holds = "Weights for each class, and nothing of any one image"
    return {
        "kernel": next(a.alone[name].kernels[name].family for a in model.axes.values() if name in a.alone),
        "holds": holds,
    }


def _axis(axis: Axis) -> dict[str, Any]:
    heads = [
        {
            "weights": {cue: head.fusion.shares.get(cue) for cue in head.cues},
            "support_vectors": support_vectors(head.fusion),
        }
        for head in axis.heads
    ]
    return {"classes": dict(zip(axis.classes, axis.sizes, strict=True)), "heads": heads}
