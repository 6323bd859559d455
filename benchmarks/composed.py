"""Compound figures with known boxes, composed from figures that have one panel of one kind."""

import csv
import io
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from multicue.records import Box

Tile = tuple[Image.Image, str]
"""A picture and its kind."""

GUTTERS = (2, 3, 4, 6, 8, 12, 16, 24, 32)
DARK_SHARE = 0.25
LABEL_FORMS = ("{}", "{}", "{}", "({})", "{})", "{}.")


@dataclass(frozen=True)
class Composed:
    image: Image.Image
    boxes: list[Box]
    kinds: list[str]
    letters: str
    """Empty if none are printed."""
    caption: str | None
    dark: bool
    gutter: int


def read_figures(data: Path, folds: Collection[int]) -> list[dict[str, str]]:
    """The rows of data/figures in some folds, with `image` as a full path."""
    with (data / "figures" / "labels.csv").open(encoding="utf-8", newline="") as table:
        rows = [row for row in csv.DictReader(table) if int(row["fold"]) in folds]
    return [row | {"image": str(data / "figures" / row["image"])} for row in rows]


def simple_tiles(rows: Sequence[dict[str, str]]) -> list[Tile]:
    """The figures among `rows` that have one panel of one kind."""
    simple = [row for row in rows if row["panels"] == "1" and "+" not in row["contains"]]
    return [(Image.open(row["image"]).convert("RGB"), row["contains"]) for row in simple]


def compose_many(tiles: Sequence[Tile], count: int, seed: int, fonts: Sequence[Path] = ()) -> Iterator[Composed]:
    """Figures of two to nine tiles. Without `fonts`, letters are in Pillow's own."""
    tiles = [(cropped(image), kind) for image, kind in tiles]
    frequency = Counter(kind for _, kind in tiles)
    weights = [frequency[kind] ** -0.5 for _, kind in tiles]  # Or four in five would be charts and diagrams.
    random = Random(seed)
    for _ in range(count):
        chosen = random.choices(tiles, weights, k=9)
        if random.random() < 0.3:
            alike = [tile for tile in tiles if tile[1] == chosen[0][1]]
            chosen = random.choices(alike, k=9)
        yield _compose(chosen, random, random.choice(fonts) if fonts else None)


def jpeg(image: Image.Image, quality: int) -> Image.Image:
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=quality)
    return Image.open(buffer).convert(image.mode)


def cropped(image: Image.Image) -> Image.Image:
    """Without white margins, and no larger than a tile needs to be."""
    image = image.crop(Image.fromarray(np.asarray(image.convert("L")) < 235).getbbox())
    image.thumbnail((560, 560))
    return image


def _grid(aspects: list[float], random: Random, gutter: int, headroom: int) -> list[Box]:
    """Rows of one to three tiles, or else columns, each filling the figure's width or height."""
    by_rows = random.random() < 0.7
    side = random.randint(560, 900)
    counts = [1]
    while sum(counts) < 2:
        counts = [random.randint(1, 3) for _ in range(random.choice((1, 2, 2, 3)))]
    along, across = (gutter, gutter + headroom) if by_rows else (gutter + headroom, gutter)
    remaining = iter(aspects if by_rows else [1 / aspect for aspect in aspects])
    boxes, top = [], 0
    for count in counts:
        shapes = [next(remaining) * random.uniform(0.9, 1.1) for _ in range(count)]
        height = min((side - along * (count - 1)) / sum(shapes), 1.1 * side / max(len(counts), 1.8))
        left = 0
        for shape in shapes:
            scale = random.uniform(0.75, 1) if random.random() < 0.25 else 1
            width = round(height * shape * scale)
            boxes.append((left, top, left + width, top + round(height * scale)))
            left += width + along
        top += round(height) + across
    return boxes if by_rows else [(top, left, bottom, right) for left, top, right, bottom in boxes]


def _compose(tiles: list[Tile], random: Random, font_file: Path | None) -> Composed:
    dark, gutter = random.random() < DARK_SHARE, random.choice(GUTTERS)
    place = random.choice((None, None, None, "above", "inside", "below"))
    size = random.randint(14, 26)
    font = ImageFont.truetype(font_file, size) if font_file else ImageFont.load_default(size)
    headroom = size + 4 if place in ("above", "below") else 0
    grid = _grid([min(max(tile.width / tile.height, 0.5), 2.5) for tile, _ in tiles], random, gutter, headroom)
    margin = random.randint(0, 12)
    above, below = headroom * (place == "above"), headroom * (place == "below")
    width, height = (max(box[side] for box in grid) + 2 * margin for side in (2, 3))
    image = Image.new("RGB", (width, height + headroom), "black" if dark else "white")
    draw = ImageDraw.Draw(image)
    letters = random.choice(("ABCDEFGHI", "abcdefghi"))[: len(grid)] if place else ""
    form = random.choice(LABEL_FORMS)
    boxes = []
    for index, (box, (tile, _)) in enumerate(zip(grid, tiles, strict=False)):
        left, top, right, bottom = (int(edge) for edge in np.add(box, (margin, margin + above) * 2))
        image.paste(tile.resize((right - left, bottom - top), Image.Resampling.BICUBIC), (left, top))
        boxes.append((left, top - above, right, bottom + below))
        if place:
            spots = {"above": (left, top - above), "inside": (left + 5, top + 2)}
            x, y = spots.get(place, ((left + right - size) // 2, bottom))
            ground = np.asarray(image.crop((x, y, x + size, y + size)).convert("L")).mean()
            draw.text((x, y), form.format(letters[index]), "black" if ground > 128 else "white", font)
    kinds = [kind for _, kind in tiles[: len(grid)]]
    caption = None
    if letters and random.random() < 0.5:
        caption = "Results. " + " ".join(f"({letter}) Part {letter * 2}." for letter in letters)
    scale = min(1024 / max(image.size), 1)
    image = image.resize((round(image.width * scale), round(image.height * scale)))
    boxes = [tuple(round(edge * scale) for edge in box) for box in boxes]
    return Composed(jpeg(image, random.randint(75, 95)), boxes, kinds, letters, caption, dark, gutter)
