"""Writing, resuming, reading, filtering and correcting records."""

from multicue.results.decisions import Decisions, decisions_path
from multicue.results.filters import Filter
from multicue.results.formats import check_output, read_records, write_records
from multicue.results.journal import run_key, write_resumably
from multicue.results.json_lines import json_line

__all__ = [
    "Decisions",
    "Filter",
    "check_output",
    "decisions_path",
    "json_line",
    "read_records",
    "run_key",
    "write_records",
    "write_resumably",
]
