"""What an export has to tell."""

from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class Outcome:
    """`count` rows, tasks or lines went to `path`. With none, nothing was written."""

    path: Path
    count: int = 0
    failures: list[str] = field(default_factory=list)
    """One line for each input that could not be read."""
    notes: list[str] = field(default_factory=list)
