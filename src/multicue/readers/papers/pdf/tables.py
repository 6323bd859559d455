"""The region of a table, which is mostly text and so is found row by row from its caption."""

from typing import NamedTuple

from multicue.readers.papers.pdf.geometry import Rect, union
from multicue.readers.papers.pdf.regions import ABOVE, BELOW, RIGHT, SIDE_GAP
from multicue.readers.papers.pdf.scenes import Scene

FIRST_GAP, ROW_GAP, NOTE_GAP = 36, 24, 10
"""The most blank space, in points, after the caption, between rows, and before a footnote."""
RULE = 100
"""The least width of a table's rule or grid, in points."""
PICTURE = 45
"""A mark this tall is the table's grid if it comes first, and otherwise a figure."""
FEWEST_CELLS = 4
TEXT_SHARE = 0.06
"""Text fills more of a table than this, and less of a chart."""


class Table(NamedTuple):
    region: Rect
    ruled: bool
    has_cells: bool


def find_tables(scene: Scene, caption: Rect, others: list[Rect]) -> dict[int, Table]:
    """What may be the caption's table below it, above it, and (as RIGHT) on either side of it."""
    found = {BELOW: _below(scene, caption, others)}
    above = _below(scene.turned(2), caption.turned(2), [box.turned(2) for box in others])
    if above and above.ruled:
        found[ABOVE] = above._replace(region=above.region.turned(2))
    for mark in scene.marks:
        if mark.width > RULE and abs(mark.top - caption.top) < NOTE_GAP and -SIDE_GAP < mark.across(caption) < 0:
            found[RIGHT] = _below(scene, mark._replace(top=mark.top - 1, bottom=mark.top), others)
    return {direction: table for direction, table in found.items() if table}


def likeliest(tables: dict[int, Table], usual: int) -> Rect:
    """Rules and cells make a table; of two alike, the one in the paper's usual direction wins."""

    def rank(direction: int) -> tuple[bool, ...]:
        _, ruled, has_cells = tables[direction]
        return ruled and has_cells, direction == usual and ruled, direction != RIGHT, has_cells, ruled

    return tables[max(tables, key=rank)].region


def _below(scene: Scene, caption: Rect, others: list[Rect]) -> Table | None:
    walls, text = [*scene.body, *others], [*scene.words, *scene.prose]
    wide = {mark for mark in scene.marks if mark.width > RULE}
    boxes = sorted((b for b in (*scene.marks, *text) if b.top > caption.bottom - 3), key=lambda box: box.top)
    near = [box for box in boxes if box.top < caption.bottom + 2 * FIRST_GAP]
    rules = [box for box in near if box in wide and box.across(caption) > 0]
    span = union([caption, *rules]) if rules else _unhindered(caption, near, walls)
    walls = [wall for wall in walls if wall.across(span) > 5 and wall.top > caption.bottom - 3]
    floor = min((wall.top for wall in walls), default=float("inf"))
    rows: list[Rect] = []
    bottom, ruled_to = caption.bottom, None
    for box in (box for box in boxes if box.across(span) > 0):
        if box.top >= floor - 1 or box.top - bottom > (ROW_GAP if rows else FIRST_GAP):
            break
        if box in wide and box.height > PICTURE and box.top > bottom + 5 and len(rows) > FEWEST_CELLS:
            break
        rows.append(box)
        bottom = max(bottom, box.bottom)
        if box in wide and box.width > 0.6 * max((rule.width for rule in rules), default=span.width):
            ruled_to = bottom
    if ruled_to is not None and ruled_to - rows[0].top > PICTURE:
        rows = _up_to_notes(rows, ruled_to)
    if not rows or (region := union(rows)).height < ROW_GAP / 2:
        return None
    cells = list(filter(region.grown(1).holds, text))
    has_cells = len(cells) >= FEWEST_CELLS and sum(cell.area for cell in cells) > TEXT_SHARE * region.area
    return Table(region, bool(rules) and ruled_to is not None, has_cells)


def _unhindered(caption: Rect, near: list[Rect], walls: list[Rect]) -> Rect:
    """As far as the first rows of a table without rules reach, short of any running text."""
    span = caption
    for box in sorted(near, key=caption.gap):
        if not any(map(union([span, box]).grown(-2).overlaps, walls)):
            span = union([span, box])
    return span


def _up_to_notes(rows: list[Rect], last_rule: float) -> list[Rect]:
    """The rows down to the last rule, and whatever follows that closely."""
    kept, bottom = [], last_rule
    for box in rows:
        if box.top > bottom + NOTE_GAP:
            break
        kept.append(box)
        bottom = max(bottom, box.bottom)
    return kept
