"""Accuracy and speed of multicue.panels.split.

python benchmarks/panels.py DATA [--folds 3 4] [--seed 1] [--sheets FOLDER]

Its networks were trained on folds 0 to 2, composed with seed 0.
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from random import Random

import numpy as np
from composed import compose_many, read_figures, simple_tiles
from PIL import Image, ImageDraw, ImageFont

from multicue.panels import split
from multicue.records import Box, Panel

Rows = Sequence[dict[str, str]]
COLOURS = ("red", "blue", "green", "magenta", "darkorange", "teal")
CELL, COLUMNS, PER_SHEET = 400, 4, 12


def overlap(one: Box, other: Box) -> float:
    """Intersection over union."""
    boxes = np.array([one, other])
    shared = np.prod(np.maximum(boxes[:, 2:].min(axis=0) - boxes[:, :2].max(axis=0), 0))
    return shared / (np.prod(boxes[:, 2:] - boxes[:, :2], axis=1).sum() - shared)


def score_composed(rows: Rows, count: int, seed: int) -> None:
    tallies: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(3))
    for figure in compose_many(simple_tiles(rows), count, seed):
        found = [panel.box for panel in split(figure.image, figure.caption)]
        # The true boxes are disjoint, so above one half a found box matches one at most.
        hits = sum(any(overlap(true, box) > 0.5 for box in found) for true in figure.boxes)
        clues = "letters and caption" if figure.caption else "letters" if figure.letters else "no letters"
        for group in ("all", clues, *["dark"] * figure.dark, *["gutter under 5 px"] * (figure.gutter < 5)):
            tallies[group] += hits, len(found), len(figure.boxes)
    for group, (hits, found, true) in sorted(tallies.items()):
        f1 = 2 * hits / (found + true)
        print(f"composed, {group}: F1 {f1:.3f}, precision {hits / found:.3f}, recall {hits / true:.3f}")


def score_real(rows: Rows) -> None:
    outcomes = defaultdict(list)
    seconds = []
    for row in rows:
        image = Image.open(row["image"]).convert("RGB")
        start = time.process_time()
        panels = split(image, row["caption"])
        seconds.append(time.process_time() - start)
        if row["panels"] == "1":
            outcomes["one panel: stays whole"].append(len(panels) == 1)
            outcomes["one panel: gets no letter"].append(panels[0].letter is None)
        else:
            for name, found in (("with", panels), ("without", split(image, None))):
                letters = {panel.letter for panel in found} - {None}
                outcomes[f"lettered, {name} caption: count is right"].append(len(letters) == int(row["panels"]))
    for name, right in sorted(outcomes.items()):
        print(f"{name}: {np.mean(right):.3f} of {len(right)}")
    print(f"CPU time: mean {1000 * np.mean(seconds):.1f} ms, longest {1000 * max(seconds):.0f} ms")


def drawn(image: Image.Image, panels: Sequence[Panel]) -> Image.Image:
    scale = (CELL - 10) / max(image.size)
    image = image.convert("RGB").resize((round(image.width * scale), round(image.height * scale)))
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(20)
    for panel in panels:
        left, top, right, bottom = (edge * scale for edge in panel.box)
        colour = COLOURS[ord(panel.letter or "?") % len(COLOURS)]
        draw.rectangle((left, top, right - 1, bottom - 1), outline=colour, width=2)
        centre = (left + right) / 2, (top + bottom) / 2
        draw.text(centre, panel.letter or "?", "white", font, "mm", stroke_width=4, stroke_fill=colour)
    return image


def draw_sheets(rows: Rows, folder: Path) -> None:
    """Contact sheets with each panel's box and letter, to judge by eye."""
    folder.mkdir(parents=True, exist_ok=True)
    for first in range(0, len(rows), PER_SHEET):
        sheet = Image.new("RGB", (COLUMNS * CELL, PER_SHEET // COLUMNS * CELL), "silver")
        for cell, row in enumerate(rows[first : first + PER_SHEET]):
            image = Image.open(row["image"]).convert("RGB")
            corner = cell % COLUMNS * CELL, cell // COLUMNS * CELL
            sheet.paste(drawn(image, split(image, row["caption"])), corner)
        sheet.save(folder / f"{first // PER_SHEET}.png")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--folds", type=int, nargs="+", default=[3, 4])
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--composed", type=int, default=500, help="how many figures to compose")
    parser.add_argument("--sheets", type=Path, help="draw 60 lettered figures into this folder")
    arguments = parser.parse_args()
    rows = read_figures(arguments.data, arguments.folds)
    score_composed(rows, arguments.composed, arguments.seed)  # First, so that compiling is not timed.
    score_real(rows)
    if arguments.sheets:
        lettered = [row for row in rows if row["panels"] != "1"]
        draw_sheets(Random(arguments.seed).sample(lettered, 60), arguments.sheets)


if __name__ == "__main__":
    main()
