"""What is this file? `discover` lists the work, `load` reads a piece of it, `read_labels` adds labels."""

from multicue.readers.discovery import Input, discover
from multicue.readers.labels import label_rows, read_labels
from multicue.readers.limits import PER_SERIES, WORKING_SIDE
from multicue.readers.loading import first_sample, load, read, reopen
from multicue.readers.rows import Labels, Row
from multicue.readers.source import Source
from multicue.readers.triage import CODED_TAGS

__all__ = [
    "CODED_TAGS",
    "PER_SERIES",
    "WORKING_SIDE",
    "Input",
    "Labels",
    "Row",
    "Source",
    "discover",
    "first_sample",
    "label_rows",
    "load",
    "read",
    "read_labels",
    "reopen",
]
