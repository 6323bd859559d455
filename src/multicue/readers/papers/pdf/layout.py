"""Giving each caption its region: on its own page, on the facing page, or among the figures at the end."""

from collections import Counter, defaultdict
from typing import NamedTuple

import pypdfium2 as pdfium

from multicue.readers.papers.pdf.captions import Caption
from multicue.readers.papers.pdf.geometry import Rect
from multicue.readers.papers.pdf.pages import Body, Page
from multicue.readers.papers.pdf.paragraphs import left_margins
from multicue.readers.papers.pdf.regions import ABOVE, BELOW, Placed, place_figures, place_plate
from multicue.readers.papers.pdf.scenes import Scene, compose
from multicue.readers.papers.pdf.sequels import add_note
from multicue.readers.papers.pdf.tables import Table, find_tables, likeliest

PADDING = 2
PROSE_ON_A_PLATE = 6
"""A page with more lines of running text is not one of the figure pages that end a manuscript."""


class Region(NamedTuple):
    page: Page
    box: Rect


class Layout:
    """The regions of a document's captions. Only pages that may hold one are rendered."""

    def __init__(self, document: pdfium.PdfDocument, pages: list[Page], captions: list[Caption], body: Body):
        self._document, self._pages, self._body = document, pages, body
        self._margins = left_margins(pages, body)
        self._captions: dict[Page, list[Caption]] = defaultdict(list)
        self._scenes: dict[Page, Scene] = {}
        self.regions: dict[Caption, Region] = {}
        for caption in captions:
            self._captions[caption.page].append(caption)
        self._place_tables([caption for caption in captions if caption.table])
        figures = [caption for caption in captions if not caption.table]
        for caption in figures:
            self._place_numbered_page(caption)
        self._place_figures([caption for caption in figures if caption not in self.regions])
        placed = {caption.label.key for caption in self.regions}
        self._place_elsewhere([c for c in figures if c.label.key not in placed and not c.continued and c.text()])

    def _scene(self, page: Page) -> Scene:
        if page not in self._scenes:
            source = self._document[page.index]
            self._scenes[page] = compose(source, page, self._captions[page], self._body, self._margins)
            source.close()
        return self._scenes[page]

    def _boxes(self, page: Page, turn: int = 0, but: tuple[Caption, ...] = ()) -> list[Rect]:
        return [c.box.turned(turn - c.turn) for c in self._captions[page] if c not in but]

    def _take(self, caption: Caption, page: Page, box: Rect) -> None:
        self._scenes[page] = self._scenes[page].without([box])
        self.regions[caption] = Region(page, box.grown(PADDING).within(page.sheet))

    def _tables(self, caption: Caption) -> dict[int, Table]:
        page, turn = caption.page, caption.turn
        return find_tables(self._scene(page).turned(turn), caption.box, self._boxes(page, turn, (caption,)))

    def _place_tables(self, captions: list[Caption]) -> None:
        found = (self._tables(caption) for caption in captions)
        votes = Counter(side for tables in found for side, table in tables.items() if table.ruled and table.has_cells)
        usual = ABOVE if votes[ABOVE] > votes[BELOW] else BELOW
        for caption in captions:
            if tables := self._tables(caption):
                self._take(caption, caption.page, likeliest(tables, usual).turned(-caption.turn))

    def _place_numbered_page(self, caption: Caption) -> None:
        """A bare label on a page without text stands for all of it, wherever it was put."""
        page = caption.page
        alone = not caption.text() and len(self._captions[page]) == 1 and not self._scene(page).prose
        if alone and (box := place_plate(self._scene(page), [], page.sheet)):
            self._take(caption, page, box)

    def _place_figures(self, captions: list[Caption]) -> None:
        """A paper keeps its captions on one side of their figures, which settles ambiguous pages."""
        groups: dict[tuple[Page, int], list[Caption]] = defaultdict(list)
        for caption in captions:
            groups[caption.page, caption.turn].append(caption)
        trials = [self._try(group, ABOVE) for group in groups.values()]
        votes = Counter(placed.direction for trial in trials for placed in trial.values())
        usual = BELOW if votes[BELOW] > votes[ABOVE] else ABOVE
        for ((page, turn), group), trial in zip(groups.items(), trials, strict=True):
            for index, placed in (trial if usual == ABOVE else self._try(group, usual)).items():
                self._take(group[index], page, placed.region.turned(-turn))
                if placed.direction == BELOW:
                    add_note(group[index], placed.region, self._body)

    def _try(self, group: list[Caption], usual: int) -> dict[int, Placed]:
        page, turn = group[0].page, group[0].turn
        scene = self._scene(page).turned(turn)
        scene.prose += self._boxes(page, turn, tuple(group))
        titles = {index for index, caption in enumerate(group) if caption.label.key.kind in ("scheme", "chart")}
        return place_figures(scene, [caption.box for caption in group], usual, titles)

    def _plate(self, index: int) -> Rect | None:
        if not 0 <= index < len(self._pages) or not (page := self._pages[index]).graphics:
            return None
        return place_plate(self._scene(page), self._boxes(page), page.sheet)

    def _place_elsewhere(self, captions: list[Caption]) -> None:
        """A lone caption takes a neighbouring page's figure; listed ones take the figure pages in order."""
        listed = sum(caption.listed for caption in captions) > 1
        for caption in captions:
            if not (listed and caption.listed):
                self._place_nearby(caption)
        self._place_in_order([caption for caption in captions if caption not in self.regions])
        for caption in captions:
            if caption not in self.regions and not caption.label.key.supplementary:
                self._place_nearby(caption)

    def _place_nearby(self, caption: Caption) -> None:
        index = caption.page.index
        at_top = caption.box.turned(-caption.turn).top < caption.page.sheet.height / 2
        for neighbour in (index - 1, index + 1, index) if at_top else (index + 1, index - 1, index):
            # Supplementary figures are often only listed, and then take nothing from a page of text.
            if (box := self._plate(neighbour)) and (
                not caption.label.key.supplementary or self._is_figure_page(self._pages[neighbour])
            ):
                self._take(caption, self._pages[neighbour], box)
                return

    def _is_figure_page(self, page: Page) -> bool:
        return len(self._scene(page).prose) <= PROSE_ON_A_PLATE

    def _place_in_order(self, legends: list[Caption]) -> None:
        legends.sort(key=lambda legend: legend.label.key.supplementary)
        for page in self._pages:
            waiting = next((legend for legend in legends if legend.page.index <= page.index), None)
            if waiting and (box := self._plate(page.index)) and self._is_figure_page(page):
                self._take(waiting, page, box)
                legends.remove(waiting)
