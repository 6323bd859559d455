"""A page as the search for figures sees it: marks, loose text, and the prose that bounds them."""

from __future__ import annotations

from dataclasses import dataclass

import pypdfium2 as pdfium

from multicue.readers.papers.pdf.captions import ILLUSTRATION, Caption
from multicue.readers.papers.pdf.geometry import Rect, union
from multicue.readers.papers.pdf.ink import survey
from multicue.readers.papers.pdf.lines import Line
from multicue.readers.papers.pdf.pages import Body, Page, is_wordy, same_size
from multicue.readers.papers.pdf.paragraphs import box_of, is_prose, paragraphs, reach
from multicue.readers.papers.pdf.wording import is_notice

SOLID = 14
"""A mark at least this wide and tall, in points, can be the heart of a figure."""
RULE_LENGTH, RULE_THICKNESS = 120, 5
ORNAMENT = 16
"""How far, in points, a rule or logo may reach past the running head that it goes with."""
HEADING_GAP = 2.5
"""The furthest that a heading stands from running text, in steps between lines."""
SIDEBAR_LINES = 7
"""Fewer lines of prose inside a drawing are part of it, as in a flow chart."""


@dataclass
class Scene:
    marks: list[Rect]
    """Drawings and images."""
    words: list[Rect]
    """Lines of text that a figure may own."""
    prose: list[Rect]
    """What no figure may cover: running text, and the regions that are taken."""
    body: list[Rect]
    """The prose that no table may cover either: full paragraphs of the running text."""

    def turned(self, turns: int) -> Scene:
        parts = (self.marks, self.words, self.prose, self.body)
        return Scene(*([box.turned(turns) for box in boxes] for boxes in parts))

    def without(self, regions: list[Rect]) -> Scene:
        """The scene once these regions are taken."""

        def free(boxes: list[Rect]) -> list[Rect]:
            return [box for box in boxes if not any(region.grown(2).holds(box) for region in regions)]

        return Scene(free(self.marks), free(self.words), free(self.prose) + regions, self.body + regions)


def is_solid(box: Rect) -> bool:
    return min(box.width, box.height) >= SOLID


def is_rule(box: Rect) -> bool:
    return max(box.width, box.height) >= RULE_LENGTH and min(box.width, box.height) <= RULE_THICKNESS


def compose(source: pdfium.PdfPage, page: Page, captions: list[Caption], body: Body, margins: set[int]) -> Scene:
    captioned = [*page.set_apart, *(line.place for caption in captions for line in caption.lines)]
    worded = [caption.lines[0].place for caption in captions if caption.text()]  # A bare label may lie on its figure.
    marks, lines = survey(source, page, captioned, worded)
    for strip in page.strips:
        wider = strip.grown(ORNAMENT)
        marks = [m for m in marks if not (wider.holds(m) and (is_rule(m) or m.overlaps(strip, -3)))]
        lines = [line for line in lines if not (wider.holds(line.place) and strip.overlaps(line.place))]
    lines = [line for line in lines if not is_notice(line.text)]
    scene = _sort_text(lines, [mark for mark in marks if is_solid(mark)], body, margins)
    scene.prose += page.set_apart
    # Accents, tall symbols and underlines stick out of their lines.
    text = [box.grown(3) for box in (*scene.prose, *captioned)]
    scene.marks = [m for m in marks if is_solid(m) or is_rule(m) or not any(map(m.overlaps, text))]
    # All that one bitmap shows belongs together, however sparse, unless the bitmap is a whole page.
    for bitmap in sorted(box for box in page.bitmaps - page.watermarks if min(box.width, box.height) > ILLUSTRATION):
        parts = list(filter(bitmap.grown(2).holds, scene.marks))
        if len(parts) > 1 and not any(map(union(parts).overlaps, text)):
            scene.marks = [*(mark for mark in scene.marks if not bitmap.grown(2).holds(mark)), union(parts)]
    return scene


def _sort_text(lines: list[Line], solids: list[Rect], body: Body, margins: set[int]) -> Scene:
    """Prose is what reads like it outside any drawing, and the headings and short lines that go with that."""
    scene, short = Scene([], [], [], []), []
    for turn in sorted({line.turn for line in lines}):
        for run in paragraphs((line for line in lines if line.turn == turn), body):
            box, places = box_of(run).turned(-turn), [line.place for line in run]
            full = sum(is_wordy(line) and line.box.width > 0.8 * body.width for line in run)
            enclosed = full < SIDEBAR_LINES and any(solid.grown(1).holds(box) for solid in solids)
            if enclosed or not is_prose(run, body, margins):
                scene.words += places
            elif full or any(is_wordy(line) and body.sets(line) for line in run) or len(run) > SIDEBAR_LINES:
                scene.prose += places
                if full >= 2 and any(same_size(line.size, body.size) for line in run):
                    scene.body.append(box)
            else:
                short.append((box, places))
    sure = list(scene.prose)
    for box, places in short:
        by_prose = any(box.across(line) > 0 and box.gap(line) < HEADING_GAP * reach(body) * body.size for line in sure)
        by_drawing = any(box.down(solid) > 0 and box.across(solid) > -10 for solid in solids)
        (scene.prose if by_prose and not by_drawing else scene.words).extend(places)
    return scene
