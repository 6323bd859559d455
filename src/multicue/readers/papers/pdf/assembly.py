"""From captions and their regions to figures: joining the parts of one, and noting those that were missed."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial

from PIL.Image import Image

from multicue.readers.papers import labels
from multicue.readers.papers.figures import STACKED, Article, Figure, or_note
from multicue.readers.papers.pdf.captions import Caption
from multicue.readers.papers.pdf.rendering import Crop
from multicue.readers.papers.pdf.wording import compounds_in

DrawCrops = Callable[[list[Crop], int | None], tuple[Image, tuple[int, int]]]


def assemble(
    article: Article, text: str, captions: list[Caption], crops: dict[Caption, Crop], draw: DrawCrops
) -> list[Figure]:
    """`text` is the running text, which shows what is cited and which words have hyphens."""
    compounds = compounds_in(text)
    figures = [_figure(article, group, crops, compounds, draw) for group in _groups(captions, crops)]
    return or_note(figures + _misses(article, text, captions), article)


def _groups(captions: list[Caption], crops: dict[Caption, Crop]) -> Iterator[list[Caption]]:
    """The captions of each figure: its own, and any that continue it or only number its page."""
    by_key: dict[labels.Key, list[list[Caption]]] = defaultdict(list)
    ordered: list[list[Caption]] = []
    for caption in captions:
        groups = by_key[caption.label.key]
        worded = [other for other in groups[-1] if other in crops and other.text()] if groups else []
        # Numbers may start again in an appendix, or in the next article.
        if not groups or (worded and caption in crops and _is_another(caption, worded[0])):
            groups.append([])
            ordered.append(groups[-1])
        groups[-1].append(caption)
    for group in ordered:
        listed_only = group[0].label.key.supplementary or not any(caption.text() for caption in group)
        if any(caption in crops for caption in group) or not listed_only:
            yield group


def _is_another(caption: Caption, earlier: Caption) -> bool:
    wording = caption.text()
    return bool(wording) and not caption.continued and wording[:30] != earlier.text()[:30]


def _figure(
    article: Article, group: list[Caption], crops: dict[Caption, Crop], compounds: set[str], draw: DrawCrops
) -> Figure:
    whole = [caption for caption in group if not caption.continued and caption.text()] or group[:1]
    main = max(whole, key=lambda caption: (caption in crops or caption.listed, len(caption.text())))
    pieces = [c.text(compounds) for c in group if c is main or (c.continued and not c.table)]
    wording = " ".join(dict.fromkeys(filter(None, pieces)))
    figure = Figure(article, main.label.printed, wording or None, main.table, page=main.page.index + 1)
    if parts := [crops[caption] for caption in group if caption in crops]:
        figure.page, figure.box = parts[0].page + 1, (*parts[0].box,)
        figure.draw = partial(draw, parts)
        if len(parts) > 1:
            figure.message = f"Printed on pages {', '.join(str(part.page + 1) for part in parts)}: {STACKED}."
    elif not main.table:
        figure.status, figure.message = "skipped", "The caption was found, but not its figure."
    return figure


def _misses(article: Article, text: str, captions: list[Caption]) -> list[Figure]:
    found = {key for caption in captions for key in labels.covered(caption.label)}
    missing = sorted((key.kind, int(key.number)) for key in labels.cited(text) - found)
    message = "The text cites this figure, but it was not found."
    return [Figure(article, f"{kind.title()} {number}", status="skipped", message=message) for kind, number in missing]
