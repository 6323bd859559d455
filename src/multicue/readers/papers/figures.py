"""What every format's reader finds, and how that becomes samples."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from multicue.errors import ReadError
from multicue.records import Record, Sample, Status

if TYPE_CHECKING:
    from PIL.Image import Image

TABLE = "table"
NO_FIGURES = "No figures were found in this paper."
STACKED = "the image stacks the parts"
"""In the message of a figure that one page and box do not describe."""
NAME_LENGTH = 48

Draw = Callable[[int | None], tuple["Image", tuple[int, int]]]
"""Gives an image that fits a side, and its native size."""


@dataclass(frozen=True)
class Article:
    """What a paper says of itself."""

    id: str | None = None
    doi: str | None = None
    licence: str | None = None
    retracted: bool | None = None


@dataclass
class Figure:
    """A figure or table whose pixels are not read yet, or a note on why there is none."""

    article: Article
    label: str | None = None
    caption: str | None = None
    table: bool = False
    draw: Draw | None = None
    page: int | None = None
    box: tuple[float, float, float, float] | None = None
    status: Status = "ok"
    message: str | None = None


def or_note(figures: list[Figure], article: Article) -> list[Figure]:
    """The figures, and a `skipped` note if there are none, or tables only."""
    if any(not figure.table for figure in figures):
        return figures
    return [*figures, Figure(article, status="skipped", message=NO_FIGURES)]


def named(figures: list[Figure]) -> dict[str, Figure]:
    """Each figure under a short, unique name made from its label: `figure-2`, then `figure-2.2`."""
    seen: Counter[str] = Counter()
    names = {}
    for figure in figures:
        unlabelled = "paper" if figure.status == "skipped" else "unlabelled"
        name = "-".join(re.findall(r"[a-z]+|\d+", (figure.label or "").lower()))[:NAME_LENGTH] or unlabelled
        name = re.sub(r"\bfig\b", "figure", name)
        seen[name] += 1
        names[name if seen[name] == 1 else f"{name}.{seen[name]}"] = figure
    return names


def to_sample(figure: Figure, record: Record, stated: Article | None, side: int | None) -> Sample:
    """Fill in the record and draw the figure. `stated` is what the paper's repository says of it."""
    own, stated = figure.article, stated or Article()
    record.article, record.doi = stated.id or own.id, own.doi or stated.doi
    record.licence = own.licence or stated.licence
    record.retracted = own.retracted or stated.retracted
    record.figure, record.caption = figure.label, figure.caption
    record.page, record.box = figure.page, figure.box
    record.status, record.message = figure.status, figure.message
    try:
        image, size = figure.draw(side) if figure.draw else (None, None)
    except ReadError as error:
        record.status, record.message = "error", str(error)
        return Sample(record)
    if figure.table and record.status == "ok":
        record.guess = record.label = TABLE
        record.confidence, record.contains = 1.0, [TABLE]
    return Sample(record, image, size)
