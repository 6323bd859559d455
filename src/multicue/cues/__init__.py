"""Ways to describe a sample. A cue sees pixels and a caption, never a file format."""

from importlib.metadata import entry_points
from itertools import chain
from pathlib import Path

from multicue.cues.caption import Caption
from multicue.cues.cue import Cue, StandardisedCue
from multicue.cues.encoder import Encoder
from multicue.cues.image_statistics import EdgeAxes, EdgeDirections, EdgeRegions, Intensity
from multicue.cues.kinds import Kinds
from multicue.cues.onnx_encoder import OnnxEncoder
from multicue.cues.pixels import Pixels
from multicue.cues.visual_words import VisualWords, VisualWords2007
from multicue.errors import UsageError

CUES: dict[str, type[Cue]] = {
    "encoder": Encoder,
    "sift": VisualWords,
    "caption": Caption,
    "kinds": Kinds,
    "sift2007": VisualWords2007,
    "pixels": Pixels,
    "intensity": Intensity,
    "edge-directions": EdgeDirections,
    "edge-axes": EdgeAxes,
    "edge-regions": EdgeRegions,
}
_OURS = CUES | {"onnx": OnnxEncoder}
ENTRY_POINTS = "multicue.cues"

FEATURE_VERSION = 1
"""Goes up whenever the same image would get other features. A model works only with its own version."""


def cue_type(name: str) -> type[Cue]:
    """The class of one of our cues, or of one that an installed package offers."""
    if name in _OURS:
        return _OURS[name]
    offered = entry_points(group=ENTRY_POINTS)
    if name not in offered.names:
        names = ", ".join([*CUES, *sorted(offered.names)])
        raise UsageError(f"There is no cue {name!r}. Choose from: {names}, or give a file NAME.onnx.")
    found: type[Cue] = offered[name].load()
    return found


def type_name(cue: Cue) -> str:
    """The name for which `cue_type` gives this cue's class."""
    ours = (name for name, kind in _OURS.items() if kind is type(cue))
    offered = (entry.name for entry in entry_points(group=ENTRY_POINTS) if entry.load() is type(cue))
    return next(chain(ours, offered))


def make_cue(name: str) -> tuple[str, Cue]:
    """A new cue, and its name in records. `name` may also be the path of an ONNX image encoder."""
    if name.lower().rpartition(".")[2] == "onnx":
        return Path(name).name, OnnxEncoder.from_file(Path(name).expanduser())
    return name, cue_type(name)()


__all__ = ["CUES", "FEATURE_VERSION", "Cue", "Kinds", "StandardisedCue", "cue_type", "make_cue", "type_name"]
