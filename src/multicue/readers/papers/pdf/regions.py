"""Pairing the captions on a page with the regions that they describe."""

from collections.abc import Iterable
from itertools import accumulate, product
from typing import NamedTuple

from multicue.readers.papers.pdf.geometry import Rect, union
from multicue.readers.papers.pdf.scenes import Scene, is_rule, is_solid

# Where a figure lies from its caption, as the quarter turns that bring it above.
ABOVE, RIGHT, BELOW, LEFT = range(4)
SIDE_GAP = 90
"""The furthest, in points, that a figure stands from a caption beside it."""
REACHES = (4, 10, 22, 45, 90)
"""Regions grow in step by these distances, so that what lies between two goes to the nearer."""
LABEL_REACH = 22
"""Text and small marks are taken from no further than this."""
SMALLEST = 28
"""The least width and height of a figure, in points."""
FEWEST_PIECES = 3
PLATE = 0.03
"""The least share of a page that a figure without a caption of its own fills. Logos are smaller."""


class Placed(NamedTuple):
    region: Rect
    direction: int


def place_figures(scene: Scene, captions: list[Rect], usual: int, titles: set[int]) -> dict[int, Placed]:
    """The region of each caption that has one, by the caption's index.

    The `usual` direction is tried first. Another order wins only if it gives more captions a figure.
    The captions in `titles`, those of schemes, may stand above their figures where the others stand below.
    """
    solids = [mark for mark in scene.marks if is_solid(mark)]
    seeds = {
        (index, direction): _in_sight(scene, captions, index, direction, solids)
        for index in range(len(captions))
        for direction in range(4)
    }
    for title, other in product(titles, set(range(len(captions))) - titles):
        if not seeds[title, ABOVE] and set(seeds[title, BELOW]) & set(seeds[other, ABOVE]):
            seeds[title, BELOW], seeds[other, ABOVE] = _halves({*seeds[title, BELOW], *seeds[other, ABOVE]})
    orders = (
        [usual, ABOVE, RIGHT, LEFT, BELOW],
        [RIGHT, LEFT, usual, ABOVE, BELOW],
        [BELOW, ABOVE, RIGHT, LEFT],
    )
    placed = max((_claim(seeds, len(captions), order) for order in orders), key=len)
    for index in sorted(set(range(len(captions))) - set(placed)):
        rest = scene.without([found.region for found in placed.values()])
        if found := _last_resort(rest, captions, index, usual):
            placed[index] = found
    regions = _grow({index: found.region for index, found in placed.items()}, scene, captions)
    return {i: Placed(region, placed[i].direction) for i, region in regions.items() if _large_enough(region)}


def place_plate(scene: Scene, captions: list[Rect], sheet: Rect) -> Rect | None:
    """The largest figure on a page that no caption there has claimed."""
    if not (solids := [mark for mark in scene.marks if is_solid(mark)]):
        return None
    region = max(solids, key=lambda mark: mark.area)
    for solid in sorted(solids, key=region.gap):
        if not _covers(wider := union([region, solid]), region, [*scene.prose, *captions]):
            region = wider
    region = _grow({-1: region}, scene, captions)[-1]
    return region if region.area >= PLATE * sheet.area else None


def _in_sight(scene: Scene, captions: list[Rect], index: int, direction: int, boxes: list[Rect]) -> list[Rect]:
    """The boxes that lie in one direction from a caption, with no text between, nearest first."""
    caption = captions[index].turned(direction)
    walls = [box.turned(direction) for box in (*scene.prose, *captions[:index], *captions[index + 1 :])]
    ends = [wall.bottom for wall in walls if wall.across(caption) > 2 and wall.bottom <= caption.top + 2]
    floor = max(ends, default=-float("inf"))
    seen = [
        box
        for box in (box.turned(direction) for box in boxes)
        if box.across(caption) > 0 and box.bottom <= caption.top + 6 and box.top + box.bottom > 2 * floor
    ]
    seen.sort(key=lambda box: -box.bottom)
    if seen and direction in (LEFT, RIGHT) and caption.top - seen[0].bottom > SIDE_GAP:
        return []
    return [box.turned(-direction) for box in seen]


def _last_resort(scene: Scene, captions: list[Rect], index: int, usual: int) -> Placed | None:
    """For a caption with no solid mark in sight."""
    caption, walls = captions[index], [*scene.prose, *captions[:index], *captions[index + 1 :]]
    # A short caption at the margin misses a centred figure, and a centred one may face a gutter.
    for mark in sorted(filter(_large_enough, scene.marks), key=caption.gap):
        if -SIDE_GAP < mark.down(caption) <= 0 and not _covers(union([mark, caption]), caption, walls):
            return Placed(mark, ABOVE if mark.top < caption.top else BELOW)
    # A sequence alignment has no solid mark, and a sparse drawing may have none.
    small = _in_sight(scene, captions, index, usual, [*scene.marks, *scene.words])
    if len(small) < FEWEST_PIECES or small[0].gap(caption) > SIDE_GAP:
        return None
    region = small[0]
    for box in small:
        if -region.down(box) <= LABEL_REACH:
            region = union([region, box])
    return Placed(region, usual) if _large_enough(region) else None


def _claim(seeds: dict[tuple[int, int], list[Rect]], count: int, order: list[int]) -> dict[int, Placed]:
    placed: dict[int, Placed] = {}
    for direction in order:
        for index in range(count):
            taken = [found.region for found in placed.values()]
            free = [seed for seed in seeds[index, direction] if not any(seed.overlaps(box) for box in taken)]
            if index not in placed and free and _large_enough(union(free)):
                placed[index] = Placed(union(free), direction)
    return placed


def _halves(boxes: set[Rect]) -> tuple[list[Rect], list[Rect]]:
    """The boxes above and below the widest gap between them."""
    ordered = sorted(boxes, key=lambda box: box.top)
    bottoms = accumulate((box.bottom for box in ordered), max)
    gaps = [box.top - bottom for box, bottom in zip(ordered[1:], bottoms, strict=False)]
    middle = gaps.index(max(gaps)) + 1 if gaps and max(gaps) > 0 else 0
    return ordered[:middle], ordered[middle:]


def _grow(regions: dict[int, Rect], scene: Scene, captions: list[Rect]) -> dict[int, Rect]:
    """Let each region take in what is near, as long as it covers no prose, caption or other region."""
    regions = dict(regions)
    loose = [(mark, is_solid(mark)) for mark in scene.marks] + [(line, False) for line in scene.words]
    for reach in REACHES:
        growing = True
        while growing:
            growing = False
            for index, region in regions.items():
                others = [box for other, box in regions.items() if other != index]
                own = captions[index] if index >= 0 else None
                walls = [*scene.prose, *others, *(box for box in captions if box is not own)]
                loose = [(box, solid) for box, solid in loose if not region.holds(box)]
                for box, solid in sorted(loose, key=lambda item: region.gap(item[0])):
                    if not _attracts(region, box, solid, reach, own) or region.holds(box):
                        continue
                    wider = union([region, box])
                    # Panels may stand around a caption that is set into a corner of its figure.
                    inset = own is None or (solid and region.down(box) > 0 and box.top < own.top)
                    if not _covers(wider, region, walls if inset or own is None else [*walls, own]):
                        region = regions[index] = wider
                        growing = True
    return regions


def _attracts(region: Rect, box: Rect, solid: bool, reach: float, caption: Rect | None) -> bool:
    if is_rule(box):  # A rule that parts the figure from the text is no part of it; an axis or a bracket is.
        return region.gap(box) <= min(reach, 10) and max(box.width - region.width, box.height - region.height) < 0
    towards = caption is not None and union([region, caption]).holds(box) and region.across(box) > 0
    return region.gap(box) <= (reach if solid or towards else min(reach, LABEL_REACH))


def _covers(wider: Rect, region: Rect, walls: Iterable[Rect]) -> bool:
    return any(wider.overlaps(wall, 1.5) and not region.overlaps(wall, 1.5) for wall in walls)


def _large_enough(region: Rect) -> bool:
    return min(region.width, region.height) >= SMALLEST
