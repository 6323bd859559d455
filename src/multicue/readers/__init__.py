"""What is this file? `discover` lists the work, `load` reads one piece of it, `read_labels` adds the truth."""

from multicue.readers.discovery import Input, discover
from multicue.readers.labels import Labels, Row, label_rows, read_labels
from multicue.readers.limits import PER_SERIES, WORKING_SIDE
from multicue.readers.loading import load, reopen
from multicue.readers.source import Source
from multicue.readers.spellings import common_spellings

__all__ = [
    "PER_SERIES",
    "WORKING_SIDE",
    "Input",
    "Labels",
    "Row",
    "Source",
    "common_spellings",
    "discover",
    "label_rows",
    "load",
    "read_labels",
    "reopen",
]
