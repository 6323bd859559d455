"""Train the two networks of multicue.panels, on folds 0 to 2 of data/figures and on rendered letters.

PYTHONPATH=benchmarks python scripts/train_panels.py letters|cuts DATA FONTS

FONTS is a folder of open fonts. docs/panels.md names those used.
"""

import argparse
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from random import Random
from string import ascii_letters, digits

import numpy as np
from composed import compose_many, jpeg, read_figures
from PIL import Image, ImageDraw, ImageFont
from sklearn.neural_network import MLPClassifier

import multicue.panels
from multicue.panels.cuts import Cut, Figure
from multicue.panels.glyphs import find_glyphs
from multicue.panels.gutters import trim
from multicue.panels.letters import ALPHABET, STYLES
from multicue.records import Box

FOLDS = (0, 1, 2)
SHEETS, CELLS, CELL = 900, 8, 72
COMPOSED = 5000
OTHER = len(STYLES) * len(ALPHABET)
PICTURES = ("microscopy", "photo", "radiology")

Examples = Iterator[tuple[np.ndarray, np.ndarray]]
Rows = Sequence[dict[str, str]]

load_font = cache(ImageFont.truetype)


def random_text(random: Random) -> tuple[str, int]:
    """A label or a near miss, and its class."""
    if random.random() < 0.15:
        single = random.choice(digits + "QRSTUVWXYZqrstuvwxyz%#*+&?")
        pair = "".join(random.choices(ascii_letters + 3 * digits, k=2))
        return random.choice((single, single, f"({single})", pair, pair)), OTHER
    style = random.choice((0, 0, 1, 2, 2, 3))
    lower, bracketed = STYLES[style]
    place = random.randrange(random.choice((6, len(ALPHABET))))
    form = random.choice(("({})", "({})", "({})", "{})") if bracketed else ("{}",) * 5 + ("{}.",))
    return form.format(ALPHABET[place].lower() if lower else ALPHABET[place]), style * len(ALPHABET) + place


def rendered_letters(rows: Rows, fonts: Sequence[Path]) -> Examples:
    """Glyphs as `find_glyphs` sees them on sheets of text, on paper or on pictures, reduced and compressed."""
    random = Random(0)
    pictures = [row["image"] for row in rows if row["contains"] in PICTURES]
    for _ in range(SHEETS):
        sheet, ink = Image.new("L", (CELLS * CELL,) * 2, 255), random.randint(0, 60)
        if random.random() < 0.3:
            sheet = Image.open(random.choice(pictures)).convert("L").resize(sheet.size)
            ink = random.choice((0, 255))
            sheet = sheet.point(lambda level, ink=ink: 0.65 * level + (0 if ink else 90))
        draw, classes, heights = ImageDraw.Draw(sheet), [], []
        for cell in range(CELLS**2):
            text, target = random_text(random)
            font = load_font(random.choice(fonts), random.choice((26, 30, 34)))
            centre = (cell % CELLS + 0.5) * CELL, (cell // CELLS + 0.5) * CELL
            draw.text(centre, text, ink, font, "mm")
            classes.append(target)
            heights.append(np.ptp(np.reshape(font.getbbox(text.rstrip(".")), (2, 2)), axis=0))
        scale = np.exp(random.uniform(np.log(0.3), 0)) * np.array([random.uniform(0.88, 1.12), 1])
        method = random.choice((Image.Resampling.LANCZOS, Image.Resampling.BILINEAR, Image.Resampling.BOX))
        sheet = sheet.resize(tuple(int(side) for side in scale * CELLS * CELL), method)
        boxes, looks, _ = find_glyphs(np.asarray(jpeg(sheet, random.randint(55, 95))))
        centres, sizes = (boxes[:, :2] + boxes[:, 2:]) / 2 / scale, (boxes[:, 2:] - boxes[:, :2]) / scale
        cells = np.minimum(centres // CELL, CELLS - 1).astype(int) @ (1, CELLS)
        off_centre = np.abs(centres % CELL - CELL / 2).max(axis=1)
        covered = sizes / np.array(heights)[cells]
        whole = (off_centre < 10) & (covered > (0.62, 0.8)).all(axis=1) & (covered[:, 1] < 1.35)
        whole |= (off_centre < 6) & (np.abs(covered[:, 1] - 1) < 0.15) & (sizes[:, 0] < 9)
        keep = whole | (off_centre > 24)
        yield looks[keep], np.where(whole, np.array(classes)[cells], OTHER)[keep]


def stray_marks(rows: Rows) -> Examples:
    """Glyphs of figures without labels. The few true letters among them are outvoted."""
    random = np.random.default_rng(0)
    for row in rows:
        if row["panels"] == "1" and row["contains"] != "sequence":
            _, looks, _ = find_glyphs(np.asarray(Image.open(row["image"]).convert("L")))
            looks = random.permutation(looks)[:80]
            yield looks, np.full(len(looks), OTHER)


def parts_cleanly(cut: Cut, boxes: Sequence[Box]) -> bool:
    """Whether a cut has panels on both sides, and takes no more than a sliver from any."""
    at = (cut.start + cut.stop) / 2
    shares = np.array([(at - box[cut.axis]) / (box[cut.axis + 2] - box[cut.axis]) for box in boxes])
    return bool(shares.min() < 0.5 < shares.max() and (np.abs(shares - 0.5) > 0.46).all())


def judged_gutters(figure: Figure, box: Box, boxes: Sequence[Box], random: Random) -> Examples:
    """The gutters of a region, and those of the regions that right cuts lead to."""
    box = trim(figure.traits, box)
    places, features = figure.describe(box)
    cuts = [Cut(*place, 0.0) for place in places.tolist()]
    right = [cut for cut in cuts if parts_cleanly(cut, boxes)]
    yield features, np.array([cut in right for cut in cuts], bool)
    if right:
        cut = random.choice(right)
        for half in cut.halves(box):
            start, stop = half[cut.axis :: 2]
            if inside := [box for box in boxes if start <= np.mean(box[cut.axis :: 2]) < stop]:
                yield from judged_gutters(figure, half, inside, random)


def gutter_examples(rows: Rows, fonts: Sequence[Path]) -> Examples:
    random = Random(0)
    for composed in compose_many(rows, COMPOSED, 0, fonts):
        yield from judged_gutters(
            Figure(composed.image), (0, 0, *composed.image.size), composed.boxes, random
        )
    for row in rows:
        if row["panels"] == "1" and "+" not in row["contains"]:
            image = Image.open(row["image"]).convert("RGB")
            for scale in (0.7, 0.85, 1, 1.2):
                scaled = image.resize((round(image.width * scale), round(image.height * scale)))
                whole = (0, 0, *scaled.size)
                for view in (scaled, scaled.transpose(Image.Transpose.FLIP_LEFT_RIGHT)):
                    yield from judged_gutters(Figure(view), whole, [whole], random)


def train(name: str, examples: Sequence[tuple[np.ndarray, np.ndarray]], **settings: object) -> None:
    """Fit a network on standardised features, and store it with the scaling folded into its first layer."""
    features, targets = (np.concatenate(column) for column in zip(*examples, strict=True))
    mean, deviation = features.mean(axis=0), features.std(axis=0)
    network = MLPClassifier(batch_size=256, random_state=0, **settings)
    network.fit((features - mean) / deviation, targets)
    network.coefs_[0] /= deviation[:, None]
    network.intercepts_[0] -= mean @ network.coefs_[0]
    layers = [np.vstack(layer) for layer in zip(network.coefs_, network.intercepts_, strict=True)]
    path = Path(multicue.panels.__file__).with_name(f"{name}.npz")
    np.savez_compressed(path, *(layer.astype(np.float16) for layer in layers))
    print(f"{path.name}: {len(targets)} examples, loss {network.loss_:.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("network", choices=("letters", "cuts"))
    parser.add_argument("data", type=Path)
    parser.add_argument("fonts", type=Path)
    arguments = parser.parse_args()
    rows, fonts = read_figures(arguments.data, FOLDS), sorted(arguments.fonts.glob("*.[ot]tf"))
    if arguments.network == "letters":
        examples = [*rendered_letters(rows, fonts), *stray_marks(rows)]
        train("letters", examples, hidden_layer_sizes=(128,), alpha=0.03, max_iter=20)
    else:
        train(
            "cuts", list(gutter_examples(rows, fonts)), hidden_layer_sizes=(64, 32), alpha=0.03, max_iter=15
        )


if __name__ == "__main__":
    main()
