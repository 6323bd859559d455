"""Draw the example figures in examples/. Their data are made up.

python scripts/draw_examples.py
"""

import csv
from itertools import pairwise
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

EXAMPLES = Path(__file__).parents[1] / "examples"
SIZE = (480, 360)

random = np.random.default_rng(7)


def canvas() -> tuple[Image.Image, ImageDraw.ImageDraw]:
    image = Image.new("RGB", SIZE, "white")
    return image, ImageDraw.Draw(image)


def write(pen: ImageDraw.ImageDraw, place: tuple[float, float], text: str, anchor: str = "mm") -> None:
    pen.text(place, text, fill="black", font_size=17, anchor=anchor)


def axes(title: str, ticks: list[str]) -> tuple[Image.Image, ImageDraw.ImageDraw, list[float]]:
    image, pen = canvas()
    pen.line([(70, 40), (70, 310), (460, 310)], fill="black", width=2)
    write(pen, (265, 20), title)
    for step in range(6):
        pen.line([(63, 310 - 50 * step), (70, 310 - 50 * step)], fill="black", width=2)
        write(pen, (58, 310 - 50 * step), str(20 * step), "rm")
    places = np.linspace(120, 415, len(ticks)).tolist()
    for x, tick in zip(places, ticks, strict=True):
        write(pen, (x, 330), tick)
    return image, pen, places


def bar_chart() -> Image.Image:
    image, pen, places = axes("Relative level (%)", ["Control", "1 h", "4 h", "12 h", "24 h"])
    for x, top in zip(places, np.sort(random.uniform(70, 260, len(places)))[::-1], strict=True):
        pen.rectangle([x - 22, top, x + 22, 310], fill="#6b7f99", outline="black", width=2)
        pen.line([(x, top), (x, top - 16), (x - 9, top - 16), (x + 9, top - 16)], fill="black", width=2)
    return image


def line_chart() -> Image.Image:
    image, pen, places = axes("Viable cells (%) by day", [str(day) for day in range(0, 14, 2)])
    for colour, fall in (("#1f5fa8", 12), ("#c2452d", 36)):
        points = [(x, 65 + fall * n + random.normal(0, 5)) for n, x in enumerate(places)]
        pen.line(points, fill=colour, width=2)
        for x, y in points:
            pen.circle((x, y), 5, fill=colour)
            pen.line([(x, y - 13), (x, y + 13)], fill=colour)
    return image


def blot() -> Image.Image:
    image, pen = canvas()
    across, down = np.arange(330), np.arange(66)[:, None]
    for lane, time in enumerate(["0", "1", "2", "4", "12", "24 h"]):
        write(pen, (133 + 53 * lane, 28), time)
    for row, (protein, size) in enumerate([("p-ERK", 42), ("ERK", 42), ("p-AKT", 60), ("Actin", 45)]):
        film = random.normal(205, 3, (66, 330))
        for lane in range(6):
            strength = 200 if row % 2 else random.uniform(50, 210)
            bow = 33 + random.normal(0, 1.5) - 0.006 * (across - 33 - 53 * lane) ** 2
            film -= strength * np.exp(-(((across - 33 - 53 * lane) / 21) ** 6) - ((down - bow) / (strength / 28)) ** 2)
        strip = Image.fromarray(film.clip(0, 255).astype(np.uint8)).filter(ImageFilter.GaussianBlur(1))
        image.paste(strip, (100, 46 + 76 * row))
        write(pen, (90, 79 + 76 * row), protein, "rm")
        write(pen, (438, 79 + 76 * row), str(size), "lm")
    return image


def micrograph() -> Image.Image:
    y, x = np.mgrid[: SIZE[1], : SIZE[0]]
    light = np.zeros((*x.shape, 3))
    for column, row, wide, tall in random.uniform([0, 0, 20, 16], [*SIZE, 42, 32], (34, 4)):
        distance = ((x - column) / wide) ** 2 + ((y - row) / tall) ** 2
        light[..., 1] += random.uniform(60, 150) * np.exp(-(distance**2)) * (1 - np.exp(-6 * distance))
        light[..., 2] += 210 * np.exp(-((6 * distance) ** 3))
    grainy = (light + 6) * random.gamma(6, 1 / 6, light.shape)
    image = Image.fromarray(grainy.clip(0, 255).astype(np.uint8)).filter(ImageFilter.GaussianBlur(1))
    ImageDraw.Draw(image).rectangle([395, 335, 460, 340], fill="white")
    return image


def pathway() -> Image.Image:
    image, pen = canvas()
    nodes = {"Receptor": (240, 35), "RAS": (130, 115), "PI3K": (350, 115), "MEK": (130, 190), "AKT": (350, 190)}
    nodes |= {"ERK": (130, 265), "mTOR": (350, 265), "Growth": (240, 330)}
    for chain in (["Receptor", "RAS", "MEK", "ERK", "Growth"], ["Receptor", "PI3K", "AKT", "mTOR", "Growth"]):
        for start, end in pairwise(chain):
            tip = (nodes[end][0], nodes[end][1] - 28)
            pen.line([nodes[start], tip], fill="black", width=2)
            pen.regular_polygon((*tip, 8), 3, rotation=180, fill="black")
    for n, (name, (x, y)) in enumerate(nodes.items()):
        pen.ellipse([x - 52, y - 20, x + 52, y + 20], fill=("#ffd9a0", "#bfe0ff", "#c9ebc4")[n % 3], outline="black")
        write(pen, (x, y), name)
    return image


def compound(*panels: Image.Image) -> Image.Image:
    image = Image.new("RGB", (len(panels) * (SIZE[0] + 50), SIZE[1] + 40), "white")
    for n, panel in enumerate(panels):
        image.paste(panel, (n * (SIZE[0] + 50) + 40, 35))
        ImageDraw.Draw(image).text((n * (SIZE[0] + 50) + 8, 2), "ABC"[n], fill="black", font_size=32)
    return image


FIGURES = {
    "bars": (bar_chart(), "Relative mRNA level after treatment. Bars show the mean and SD of three experiments."),
    "blot": (blot(), "Western blot of p-ERK, ERK and p-AKT in cell lysates. Actin was the loading control."),
    "cells": (micrograph(), "Fluorescence micrograph of cells, with nuclei stained blue by DAPI. Scale bar, 50 µm."),
    "lines": (line_chart(), "Viability of control and treated cells over twelve days (mean and SEM)."),
    "pathway": (pathway(), "Proposed model of the two pathways by which the receptor drives growth."),
    "blot-and-bars": (
        compound(blot(), bar_chart()),
        "Treatment activates ERK. (A) Western blot of cell lysates. (B) Densitometry of three blots.",
    ),
    "cells-and-lines": (
        compound(micrograph(), line_chart()),
        "Treatment kills cells. (A) Immunofluorescence staining on day 4. (B) Viability over time.",
    ),
}

if __name__ == "__main__":
    with (EXAMPLES / "figures.csv").open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(["image", "caption"])
        for name, (figure, caption) in FIGURES.items():
            figure.save(EXAMPLES / "images" / f"{name}.jpg", quality=85)
            table.writerow([f"images/{name}.jpg", caption])
