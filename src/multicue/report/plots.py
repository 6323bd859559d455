"""Where the marks of each plot go. The templates draw them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from multicue.evaluation.metrics import Bin, Coverage

LONGEST_NAME = 26
"""Characters of a class's name beside the matrix."""
CHARACTER = 7.4
"""Pixels that a character of the matrix's font is taken to need."""
SMALLEST_CELL, LARGEST_CELL, MATRIX_SIDE = 24, 56, 460
TICKS = 5
LABEL_GAP = 0.11
"""The least share of a plot's width between two points that have labels."""


@dataclass(frozen=True)
class Point:
    """`x` and `y` are shares of the plot's width and height, from its lower left corner."""

    x: float
    y: float
    radius: float
    title: str
    label: str = ""


@dataclass(frozen=True)
class Plot:
    """The x axis runs from 0 to 1, and the y axis from `floor` to 1."""

    points: list[Point]
    floor: float = 0.0

    @property
    def ticks(self) -> list[tuple[float, float]]:
        """Each tick's share of an axis, which is its value on x, and its value on y."""
        return [(n / TICKS, self.floor + (1 - self.floor) * n / TICKS) for n in range(TICKS + 1)]


@dataclass(frozen=True)
class Cell:
    """`share` is of the true class's images."""

    row: int
    column: int
    count: int
    share: float


@dataclass(frozen=True)
class Matrix:
    """Only `cells` that hold something. `step` is a cell's side, and `margin` the room for names, in pixels."""

    names: list[str]
    short_names: list[str]
    cells: list[Cell]
    step: int
    margin: int

    def commonest_mistakes(self, count: int) -> list[Cell]:
        return sorted((cell for cell in self.cells if cell.row != cell.column), key=lambda cell: -cell.count)[:count]


def calibration_plot(bins: Sequence[Bin]) -> Plot:
    """A point's area follows the number of its guesses."""
    most = max(bin.count for bin in bins)
    points = []
    for bin in bins:
        title = f"{bin.count:,} guesses, {bin.confidence:.0%} sure, {bin.accuracy:.0%} right"
        points.append(Point(bin.confidence, bin.accuracy, 2.5 + 7 * math.sqrt(bin.count / most), title))
    return Plot(points)


def coverage_plot(levels: Sequence[Coverage]) -> Plot:
    """Of thresholds that keep the same guesses, the lowest is shown."""
    lowest = min(level.accuracy for level in levels)
    floor = next(floor for floor in (0.95, 0.9, 0.75, 0.5, 0.0) if floor <= lowest)
    points: list[Point] = []
    labelled = math.inf
    for level in levels:
        if points and points[-1].x == level.answered:
            continue
        title = f"At least {level.min_confidence:.0%} sure: {level.answered:.1%} answered, {level.accuracy:.1%} right"
        if has_room := level.min_confidence > 0 and labelled - level.answered >= LABEL_GAP:
            labelled = level.answered
        label = f"{level.min_confidence:g}" if has_room else ""
        points.append(Point(level.answered, (level.accuracy - floor) / (1 - floor), 3.5, title, label))
    return Plot(points, floor)


def confusion_matrix(confusion: Mapping[str, Mapping[str, int]]) -> Matrix:
    names = list(confusion)
    short = [name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 1]}…" for name in names]
    totals = [sum(confusion[truth].values()) for truth in names]
    cells = [
        Cell(row, column, count, count / totals[row])
        for row, truth in enumerate(names)
        for column, guess in enumerate(names)
        if (count := confusion[truth][guess])
    ]
    step = min(max(MATRIX_SIDE // len(names), SMALLEST_CELL), LARGEST_CELL)
    return Matrix(names, short, cells, step, 16 + round(CHARACTER * max(map(len, short))))
