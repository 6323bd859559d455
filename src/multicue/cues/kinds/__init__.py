"""The kinds of panel in a figure, told patch by patch."""

from multicue.cues.kinds.cue import Kinds

__all__ = ["Kinds"]
