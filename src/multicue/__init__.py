"""Label biomedical images by fusing several cues.

>>> records = multicue.load("figures").label(["paper.pdf"])
>>> multicue.Labeler().fit("labels.csv").save("mine.multicue")
>>> multicue.evaluate("labels.csv").scores.accuracy
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from multicue.errors import MulticueError
    from multicue.evaluation import evaluate
    from multicue.labeler import Labeler, load
    from multicue.readers import read
    from multicue.records import Record

__all__ = ["Labeler", "MulticueError", "Record", "evaluate", "load", "read"]

_HOMES = {
    "Labeler": "labeler",
    "MulticueError": "errors",
    "Record": "records",
    "evaluate": "evaluation",
    "load": "labeler",
    "read": "readers",
}


def __getattr__(name: str) -> object:
    """Import a name on first use, so that `multicue --help` and workers load only what they need."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
