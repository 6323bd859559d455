"""Rectangles on a page, in points, with y growing downwards."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple


class Rect(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def area(self) -> float:
        return self.width * self.height

    @property
    def centre(self) -> float:
        """Half way from left to right."""
        return (self.left + self.right) / 2

    def across(self, other: Rect) -> float:
        """The width that the two share; if negative, the gap between them."""
        return min(self.right, other.right) - max(self.left, other.left)

    def down(self, other: Rect) -> float:
        """The height that the two share; if negative, the gap between them."""
        return min(self.bottom, other.bottom) - max(self.top, other.top)

    def gap(self, other: Rect) -> float:
        return max(0.0, -self.across(other), -self.down(other))

    def overlaps(self, other: Rect, by: float = 0.0) -> bool:
        return self.across(other) > by and self.down(other) > by

    def holds(self, other: Rect) -> bool:
        return (
            self.left <= other.left
            and self.top <= other.top
            and self.right >= other.right
            and self.bottom >= other.bottom
        )

    def grown(self, by: float) -> Rect:
        return Rect(self.left - by, self.top - by, self.right + by, self.bottom + by)

    def within(self, other: Rect) -> Rect:
        return Rect(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))

    def turned(self, turns: int) -> Rect:
        """After quarter turns anticlockwise about the origin. One makes downward text read across."""
        left, top, right, bottom = self
        for _ in range(turns % 4):
            left, top, right, bottom = top, -right, bottom, -left
        return Rect(left, top, right, bottom)


def union(rects: Iterable[Rect]) -> Rect:
    lefts, tops, rights, bottoms = zip(*rects, strict=True)
    return Rect(min(lefts), min(tops), max(rights), max(bottoms))
