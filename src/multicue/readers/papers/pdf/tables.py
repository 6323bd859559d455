"""The region of a table, which is mostly text and so is found row by row from its caption."""

from multicue.readers.papers.pdf.geometry import Rect, union
from multicue.readers.papers.pdf.regions import ABOVE, BELOW
from multicue.readers.papers.pdf.scenes import RULE_THICKNESS, Scene

FIRST_GAP, ROW_GAP, NOTE_GAP = 36, 24, 7
"""The most blank space, in points, after the caption, between rows, and before a footnote."""
PICTURE = 45
"""A mark this tall is the table's grid if it comes first, and otherwise a figure."""


def place_table(scene: Scene, caption: Rect, others: list[Rect]) -> Rect | None:
    """The table under the caption or, where that has no rules and what is above has, the one above."""
    found = [_rows(scene, caption, others, direction) for direction in (BELOW, ABOVE)]
    tables = [(ruled, region) for region, ruled in found if region and region.height > 15]
    return max(tables, key=lambda table: table[0])[1] if tables else None


def _rows(scene: Scene, caption: Rect, others: list[Rect], direction: int) -> tuple[Rect | None, bool]:
    turns = direction - BELOW
    scene, caption = scene.turned(turns), caption.turned(turns)
    walls = [*scene.body, *(box.turned(turns) for box in others)]
    marks = {mark for mark in scene.marks if mark.width > 20}
    boxes = sorted(
        (b for b in (*scene.marks, *scene.words, *scene.prose) if b.top > caption.bottom - 3),
        key=lambda b: b.top,
    )
    span = _span(caption, boxes, marks, walls)
    floor = min(
        (w.top for w in walls if w.across(span) > 5 and w.top > caption.bottom - 3), default=float("inf")
    )
    rows: list[Rect] = []
    bottom, ruled_to = caption.bottom, None
    for box in boxes:
        if box.across(span) <= 0:
            continue
        if box.top >= floor - 1 or box.top - bottom > (ROW_GAP if rows else FIRST_GAP):
            break
        if (
            box in marks
            and box.height > PICTURE
            and box.top > bottom + NOTE_GAP
            and ruled_to
            and len(rows) > 3
        ):
            break
        rows.append(box)
        bottom = max(bottom, box.bottom)
        if box in marks and box.width > 0.6 * span.width:
            ruled_to = bottom
    if not rows:
        return None, False
    if ruled_to and ruled_to - rows[0].top > PICTURE / 2:
        rows = _up_to_notes(rows, ruled_to)
    return union(rows).turned(-turns), ruled_to is not None


def _span(caption: Rect, boxes: list[Rect], marks: set[Rect], walls: list[Rect]) -> Rect:
    """How wide the table is: as its first rule or grid, or else as far as its first rows reach unhindered."""
    near = [box for box in boxes if box.top < caption.bottom + 2 * FIRST_GAP]
    rules = [
        box for box in near if box in marks and box.across(caption) > 0 and box.width > 20 * RULE_THICKNESS
    ]
    if rules:
        return union([caption, *rules])
    span = caption
    for box in sorted(near, key=caption.gap):
        if not any(map(union([span, box]).grown(-2).overlaps, walls)):
            span = union([span, box])
    return span


def _up_to_notes(rows: list[Rect], last_rule: float) -> list[Rect]:
    """The rows down to the last rule, and whatever follows that closely."""
    kept, bottom = [], last_rule
    for box in rows:
        if box.top > bottom + NOTE_GAP + 3:
            break
        kept.append(box)
        bottom = max(bottom, box.bottom)
    return kept
