"""Train the two networks of multicue.panels, on folds 0 to 2 of data/figures and on rendered letters.

PYTHONPATH=benchmarks python scripts/train_panels.py DATA FONTS

FONTS is a folder of open fonts. docs/panels.md names those used.
"""

import argparse
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from random import Random
from string import ascii_letters, digits

import numpy as np
from composed import Tile, compose_many, cropped, jpeg, read_figures, simple_tiles
from PIL import Image, ImageDraw, ImageFont, ImageOps
from sklearn.neural_network import MLPClassifier

import multicue.panels
from multicue.panels.captions import caption_pieces
from multicue.panels.cuts import ALIKE, UNLIKE, WITHIN, Cut, Figure
from multicue.panels.glyphs import find_glyphs
from multicue.panels.gutters import trim
from multicue.panels.layout import separate
from multicue.panels.letters import ALPHABET, STYLES, Label, letter_probabilities, read_letters
from multicue.panels.network import layers
from multicue.records import Box

FOLDS = (0, 1, 2)
SHEETS, CELLS, CELL = 900, 8, 72
COMPOSED, BLOTS_WITH_CHARTS = 5000, 2500
EPOCHS, AVERAGED = 20, 8
"""The weights of the last epochs are averaged, since any one epoch's are noisy."""
SLIVER = 0.04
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
    """Glyphs found on sheets of text, set on paper or on pictures, then reduced and compressed."""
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


def lettered_figures(rows: Rows) -> Iterator[tuple[Image.Image, list[Label], str]]:
    """The figures in which the present network reads every letter, with their labels and kinds."""
    for row in rows:
        image = Image.open(row["image"]).convert("RGB")
        labels = read_letters(np.asarray(image.convert("L")), "".join(caption_pieces(row["caption"])))
        if labels and "".join(label.letter for label in labels).upper() == ALPHABET[: int(row["panels"])]:
            yield image, labels, row["contains"]


def printed_letters(rows: Rows) -> Examples:
    """Real labels that the present network reads, also made smaller and rougher than it can yet read."""
    for image, labels, _ in lettered_figures(rows):
        truth = np.array([label.box for label in labels])
        places = np.array([ALPHABET.index(label.letter.upper()) for label in labels])
        style = None
        for scale in (1, 0.65, 0.72, 0.8, 0.87, 0.94, 1.1, 1.25):
            scaled = image.convert("L").resize((round(image.width * scale), round(image.height * scale)))
            boxes, looks, _ = find_glyphs(np.asarray(jpeg(scaled, 85)))
            glyphs, read = np.nonzero(np.abs(boxes[:, None] - scale * truth).max(axis=2) < 1.6)
            if style is None:
                votes = letter_probabilities(looks[glyphs])[np.arange(len(read)), :, places[read]]
                style = votes.sum(axis=0).argmax()
            yield looks[glyphs], style * len(ALPHABET) + places[read]


def lettered_tiles(rows: Rows) -> Iterator[Tile]:
    """The lettered parts of figures of one kind. Few blots and micrographs are figures on their own."""
    of_one_kind = [row for row in rows if "+" not in row["contains"]]
    for image, labels, kind in lettered_figures(of_one_kind):
        for box in separate(Figure(image), (0, 0, *image.size), labels).values():
            yield image.crop(box), kind


def verdict(cut: Cut, panels: dict[Box, str]) -> int:
    """A right cut has panels on both sides, and takes no more than a sliver from any."""
    at = (cut.start + cut.stop) / 2
    sides: tuple[set[str], set[str]] = set(), set()
    for box, kind in panels.items():
        share = (at - box[cut.axis]) / (box[cut.axis + 2] - box[cut.axis])
        if SLIVER < share < 1 - SLIVER:
            return WITHIN
        sides[share < 0.5].add(kind)
    return WITHIN if not all(sides) else ALIKE if sides[0] == sides[1] else UNLIKE


def judged_gutters(figure: Figure, box: Box, panels: dict[Box, str], random: Random) -> Examples:
    """The gutters of a region, and those of the regions that right cuts lead to."""
    box = trim(figure.traits, box)
    right = []
    for axis, spans, features in figure.describe(box):
        cuts = [Cut(axis, *span) for span in spans.tolist()]
        verdicts = [verdict(cut, panels) for cut in cuts]
        right += [cut for cut, found in zip(cuts, verdicts, strict=True) if found != WITHIN]
        yield features, np.array(verdicts)
    if right:
        cut = random.choice(right)
        for half in cut.halves(box):
            start, stop = half[cut.axis :: 2]
            inside = {box: kind for box, kind in panels.items() if start <= sum(box[cut.axis :: 2]) / 2 < stop}
            yield from judged_gutters(figure, half, inside, random)


def blot_with_chart(tiles: Sequence[Tile], random: Random) -> tuple[Image.Image, dict[Box, str]]:
    """The commonest pair to share a letter, as small and as close as it is within a larger figure."""
    axis, breadth, gutter = random.randrange(2), random.randint(130, 400), random.randint(2, 20)
    page = Image.new("RGB", (random.randint(620, 800), random.randint(620, 800)), "white")
    panels, start = {}, 0
    for kind in random.choice((("gel", "chart"),) * 3 + (("chart", "gel"),)):
        image = cropped(random.choice([image for image, its_kind in tiles if its_kind == kind]))
        across = round(breadth * random.uniform(0.75, 1))
        along = min(round(across * image.size[axis] / image.size[1 - axis] * random.uniform(0.7, 1.1)), 300)
        step = -1 if axis else 1
        corner, size = (start, random.randint(0, breadth - across))[::step], (max(along, 40), across)[::step]
        page.paste(image.resize(size), corner)
        panels[*corner, corner[0] + size[0], corner[1] + size[1]] = kind
        start += size[axis] + gutter
    return jpeg(page, 85), panels


def gutter_examples(rows: Rows, fonts: Sequence[Path]) -> Examples:
    random = Random(0)
    simple = simple_tiles(rows)
    tiles = [*simple, *lettered_tiles(rows)]
    mirrored = [(ImageOps.mirror(image), kind) for image, kind in tiles]
    for composed in compose_many(tiles + mirrored, COMPOSED, 0, fonts):
        panels = dict(zip(composed.boxes, composed.kinds, strict=True))
        yield from judged_gutters(Figure(composed.image), (0, 0, *composed.image.size), panels, random)
    for _ in range(BLOTS_WITH_CHARTS):
        image, panels = blot_with_chart(tiles, random)
        yield from judged_gutters(Figure(image), (0, 0, *image.size), panels, random)
    for image, _ in simple:
        for scale in (0.7, 0.85, 1, 1.2):
            scaled = image.resize((round(image.width * scale), round(image.height * scale)))
            for view in (scaled, scaled.transpose(Image.Transpose.FLIP_LEFT_RIGHT)):
                yield from judged_gutters(Figure(view), (0, 0, *view.size), {}, random)


def train(name: str, examples: Sequence[tuple[np.ndarray, np.ndarray]], hidden: tuple[int, ...], alpha: float) -> None:
    """Fit a network on standardised features, and store it with the scaling folded into its first layer."""
    features, targets = (np.concatenate(column) for column in zip(*examples, strict=True))
    mean, deviation = features.mean(axis=0), features.std(axis=0)
    standardised, classes = (features - mean) / deviation, np.unique(targets)
    network = MLPClassifier(hidden, alpha=alpha, batch_size=256, random_state=np.random.RandomState(0))
    history = []
    for _ in range(EPOCHS):
        network.partial_fit(standardised, targets, classes=classes)
        history.append([np.vstack(layer) for layer in zip(network.coefs_, network.intercepts_, strict=True)])
    weights = [np.mean(layer, axis=0) for layer in zip(*history[-AVERAGED:], strict=True)]
    weights[0][:-1] /= deviation[:, None]
    weights[0][-1] -= mean @ weights[0][:-1]
    path = Path(multicue.panels.__file__).with_name(f"{name}.npz")
    np.savez_compressed(path, *(layer.astype(np.float16) for layer in weights))
    layers.cache_clear()
    print(f"{path.name}: {len(targets)} examples, loss {network.loss_:.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("fonts", type=Path)
    arguments = parser.parse_args()
    rows, fonts = read_figures(arguments.data, FOLDS), sorted(arguments.fonts.glob("*.[ot]tf"))
    examples = [*rendered_letters(rows, fonts), *stray_marks(rows)]
    train("letters", examples, (128,), 0.03)
    train("letters", examples + 3 * list(printed_letters(rows)), (128,), 0.03)
    train("cuts", list(gutter_examples(rows, fonts)), (96, 32), 0.3)


if __name__ == "__main__":
    main()
