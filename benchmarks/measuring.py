"""What the benchmarks share: the data's place, running a command under a watch, and choosing what to run."""

import argparse
import csv
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import psutil

from multicue import cache
from multicue.cues.dinov2.weights import graph_file

MULTICUE = (sys.executable, "-m", "multicue")


def data(*parts: str) -> Path:
    if "MULTICUE_DATA" not in os.environ:
        sys.exit("Set MULTICUE_DATA to the folder of real data that docs/benchmarks.md describes.")
    return Path(os.environ["MULTICUE_DATA"], *parts).resolve()


def read_rows(table: Path) -> list[dict[str, str]]:
    """A label table's rows, with absolute paths."""
    with table.open(encoding="utf-8", newline="") as file:
        return [row | {"image": str(table.parent / row["image"])} for row in csv.DictReader(file)]


def write_rows(table: Path, rows: Sequence[Mapping[str, object]]) -> Path:
    with table.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return table


@dataclass(frozen=True)
class Cost:
    seconds: float
    gigabytes: float
    """The peak of resident memory, summed over the process and its children."""

    def __str__(self) -> str:
        return f"{self.seconds:.0f} s, {self.gigabytes:.2f} GB"


def watch(*command: object) -> Cost:
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    while True:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, sum(p.memory_info().rss for p in (process, *process.children(recursive=True))))
        with suppress(psutil.TimeoutExpired):
            if process.wait(0.2):
                sys.exit(f"This failed: {command}")
            return Cost(time.perf_counter() - start, peak / 1e9)


@contextmanager
def cold_cache() -> Iterator[Path]:
    """A scratch folder that is also the cache: after first use, but with no features worth the name."""
    graph = graph_file()
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, MULTICUE_CACHE=folder):
        shutil.copy(graph, cache.folder("weights"))
        watch(*MULTICUE, "label", Path(__file__).parents[1] / "examples" / "figures.csv")
        yield Path(folder)


def print_row(*cells: object) -> None:
    """A row of a Markdown table."""
    print("|", " | ".join(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)


def main(description: str | None, parts: Iterable[Callable[[], None]]) -> None:
    """Run the parts that the command line names, or all."""
    named = {part.__name__.replace("_", "-"): part for part in parts}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"from: {', '.join(named)}")
    chosen = parser.parse_args().parts
    if unknown := set(chosen) - named.keys():
        parser.error(f"there is no part {unknown.pop()}")
    for name in chosen or named:
        named[name]()
