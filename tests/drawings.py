"""Small images of three kinds that any cue can tell apart, with captions to match."""

import csv

import numpy as np
from PIL import Image, ImageDraw

CAPTIONS = {
    "bars": "Bar chart of the mean response in each group",
    "rings": "Micrograph of stained round cells",
    "grid": "Diagram of the lattice and its links",
}
KINDS = tuple(CAPTIONS)


def draw(kind, seed, size=(128, 112)):
    random = np.random.default_rng([KINDS.index(kind), seed])
    width, height = size
    image = Image.new("RGB", size, "black" if kind == "rings" else "white")
    pen = ImageDraw.Draw(image)
    if kind == "bars":
        pen.line([(8, 6), (8, height - 8), (width - 4, height - 8)], fill="black")
        for left in range(14, width - 16, 20):
            pen.rectangle([left, random.integers(10, height - 30), left + 12, height - 8], fill="steelblue")
    elif kind == "rings":
        for x, y, radius in random.integers([10, 10, 6], [width - 10, height - 10, 14], (9, 3)).tolist():
            pen.circle((x, y), radius, outline="lime", width=3)
    else:
        step = int(random.integers(12, 20))
        for offset in range(int(random.integers(step)) - height, width + height, step):
            pen.line([(offset, 0), (offset + height, height)], fill="black")
            pen.line([(offset, 0), (offset - height, height)], fill="black")
    return image


def write_table(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def write_images(folder, per_class):
    """Save images in a subfolder for each kind, and return the rows of their table."""
    rows = []
    for kind in KINDS:
        (folder / kind).mkdir(parents=True, exist_ok=True)
        for seed in range(per_class):
            draw(kind, seed).save(folder / kind / f"{seed}.png")
            rows.append({"image": f"{kind}/{seed}.png", "label": kind, "caption": f"{CAPTIONS[kind]}, run {seed}."})
    return rows


def write_set(folder, per_class):
    """Images and their labels.csv, whose path is returned."""
    return write_table(folder / "labels.csv", write_images(folder, per_class))
