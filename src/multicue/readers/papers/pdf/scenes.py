"""A page as the search for figures sees it: marks, loose text, and the prose that bounds them."""

from __future__ import annotations

from dataclasses import dataclass

import pypdfium2 as pdfium

from multicue.readers.papers.pdf.captions import Caption, is_notice
from multicue.readers.papers.pdf.geometry import Rect
from multicue.readers.papers.pdf.ink import survey
from multicue.readers.papers.pdf.pages import Body, Page, is_wordy
from multicue.readers.papers.pdf.paragraphs import box_of, is_prose, paragraphs

SOLID = 14
"""A mark at least this wide and tall, in points, can be the heart of a figure."""
RULE_LENGTH, RULE_THICKNESS = 120, 5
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


def compose(
    source: pdfium.PdfPage, page: Page, captions: list[Caption], body: Body, margins: set[int]
) -> Scene:
    lines_of_captions = [line.place for caption in captions for line in caption.lines]
    marks, lines = survey(source, page, lines_of_captions)
    solids = [mark for mark in marks if is_solid(mark)]
    scene = Scene([], [], [], [])
    for turn in {line.turn for line in lines}:
        for run in paragraphs((line for line in lines if line.turn == turn), body):
            box = box_of(run).turned(-turn)
            holder = next((mark for mark in solids if mark.grown(1).holds(box)), None)
            long = sum(is_wordy(line) and line.box.width > 0.8 * body.width for line in run)
            if is_notice(run[0]):
                continue
            if not is_prose(run, body, margins) or (holder and long < SIDEBAR_LINES):
                scene.words += [line.place for line in run]
            elif long == 0 and _among(box, solids):
                scene.words += [line.place for line in run]
            else:
                scene.prose += [line.place for line in run]
                if long >= 2 and any(abs(line.size - body.size) < 0.5 for line in run):
                    scene.body.append(box)
    # Accents, tall symbols and underlines stick out of their lines.
    text = [box.grown(3) for box in (*scene.prose, *lines_of_captions)]
    scene.marks = [m for m in marks if is_solid(m) or is_rule(m) or not any(m.overlaps(box) for box in text)]
    return scene


def _among(text: Rect, solids: list[Rect]) -> bool:
    """Whether short text stands right beside a drawing, as its labels do, and no heading does."""
    return any(text.down(solid) > 0 and text.across(solid) > -10 for solid in solids)
