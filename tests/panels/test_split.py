import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from multicue.panels import split
from multicue.panels.cuts import Figure
from multicue.panels.glyphs import find_glyphs
from multicue.panels.layout import separate
from multicue.panels.letters import Label
from multicue.records import Panel

SMALL, LARGE = ImageFont.load_default(12), ImageFont.load_default(22)
CORNERS = [(30, 36), (370, 36), (30, 316), (370, 316)]
CAPTION = "Mice. (A) One. (B) Two. (C) Three. (D) Four."


def chart(seed=0):
    image = Image.new("RGB", (280, 220), "white")
    draw = ImageDraw.Draw(image)
    draw.line([(50, 0), (50, 185), (279, 185)], "black", 2)
    for bar, height in enumerate(np.random.default_rng(seed).integers(50, 170, 4).tolist()):
        draw.rectangle((65 + 54 * bar, 185 - height, 100 + 54 * bar, 185), "steelblue", "black")
        draw.text((66 + 54 * bar, 190), f"Day {bar}", "black", SMALL)
        draw.text((24, 170 - 54 * bar), f"{bar}00", "black", SMALL)
    draw.text((120, 206), "Treatment", "black", SMALL)
    title = Image.new("RGB", (110, 16), "white")
    ImageDraw.Draw(title).text((0, 0), "Relative expression", "black", SMALL)
    image.paste(title.rotate(90, expand=True), (0, 40))
    return image


def blot():
    image = Image.new("RGB", (280, 220), "white")
    draw = ImageDraw.Draw(image)
    for row, antibody in enumerate(["p-ERK", "ERK", "p-Akt", "Actin"]):
        top = 22 + 50 * row
        draw.text((0, top + 14), antibody, "black", SMALL)
        draw.rectangle((48, top, 279, top + 42), "lightgrey", "black")
        draw.text((62 + 56 * row, 2), f"{row}0 min", "black", SMALL)
        for lane in range(4):
            draw.ellipse((58 + 56 * lane, top + 16, 102 + 56 * lane, top + 26), (30 + 20 * lane,) * 3)
    return image


def micrograph(seed, size=(280, 220)):
    random = np.random.default_rng(seed)
    cells = random.integers(0, 70, (size[1] // 12, size[0] // 12, 1)) + random.integers(40, 130, 3)
    return Image.fromarray(cells.astype(np.uint8)).resize(size, Image.Resampling.BICUBIC)


def figure(tiles, labels="", offset=(-22, -30), ink="black"):
    image = Image.new("RGB", (680, 580), "white")
    for tile, corner in zip(tiles, CORNERS, strict=True):
        image.paste(tile, corner)
    for label, (x, y) in zip(labels, CORNERS, strict=False):
        ImageDraw.Draw(image).text((x + offset[0], y + offset[1]), label, ink, LARGE)
    return image


def assert_holds_only(panel, corner):
    """All of the tile at a corner, titles included, and little else."""
    x, y = corner
    beyond = np.subtract(panel.box, (x, y, x + 280, y + 220)) * (-1, -1, 1, 1)
    assert beyond.min() >= -5
    assert beyond.max() <= 36


@pytest.mark.parametrize("labels", ["ABCD", "abcd", "ACBD", ["(a)", "(b)", "(c)", "(d)"]])
@pytest.mark.parametrize("offset", [(-22, -30), (125, 222)], ids=["above", "beneath"])
@pytest.mark.parametrize("mode", ["L", "RGB"])
def test_panels_keep_their_titles_and_get_their_letters(labels, offset, mode):
    panels = split(figure([chart(1), blot(), micrograph(0), chart(2)], labels, offset).convert(mode), CAPTION)
    letters = [label.strip("()") for label in labels]
    assert [panel.letter for panel in panels] == sorted(letters)
    assert [panel.caption for panel in panels] == ["Mice. One.", "Mice. Two.", "Mice. Three.", "Mice. Four."]
    for panel in panels:
        assert_holds_only(panel, CORNERS[letters.index(panel.letter)])


def test_white_letters_on_pictures_are_read_without_a_caption():
    panels = split(figure([micrograph(seed) for seed in range(4)], "ACBD", (8, 6), "white"), None)
    assert [(panel.letter, panel.caption) for panel in panels] == [(letter, None) for letter in "ABCD"]
    assert_holds_only(panels[1], CORNERS[2])


def test_a_letter_that_is_not_printed_follows_from_its_neighbours():
    panels = split(figure([micrograph(seed) for seed in range(4)], ["A", "B", "", "D"]), CAPTION)
    assert [panel.letter for panel in panels] == list("ABCD")
    assert_holds_only(panels[2], CORNERS[2])


def test_parts_that_do_not_match_the_caption_get_all_of_it():
    caption = "(A) One. (B) Two. (C) Three."
    panels = split(figure([micrograph(seed) for seed in range(4)]), caption)
    assert [(panel.letter, panel.caption) for panel in panels] == [(None, caption)] * 4


def test_a_blot_and_its_chart_share_a_letter():
    panels = split(figure([blot(), chart(1), blot(), chart(2)], ["A", "", "B", ""]), None)
    assert [panel.letter for panel in panels] == list("AABB")
    for panel, corner in zip(panels, CORNERS, strict=True):
        assert_holds_only(panel, corner)


@pytest.mark.parametrize("ground", ["white", "black"])
@pytest.mark.parametrize("gutter", [2, 12])
def test_an_uneven_grid(ground, gutter):
    boxes = [(0, 0, 400, 250), (400 + gutter, 0, 700, 250), (0, 250 + gutter, 700, 520)]
    image = Image.new("RGB", (700, 520), ground)
    for seed, (left, top, right, bottom) in enumerate(boxes):
        image.paste(micrograph(seed, (right - left, bottom - top)), (left, top))
    np.testing.assert_allclose([panel.box for panel in split(image, None)], boxes, atol=2)


@pytest.mark.parametrize("image", [chart(), blot(), micrograph(0)], ids=["chart", "blot", "micrograph"])
def test_a_simple_figure_stays_whole(image):
    assert split(image.resize((560, 440)), "Growth.") == [Panel((0, 0, 560, 440), caption="Growth.")]


@pytest.mark.parametrize("size", [(1, 1), (1024, 1), (2, 1024), (300, 300)])
@pytest.mark.parametrize("level", [0, 128, 255])
def test_a_blank_or_thin_image_is_one_panel(size, level):
    assert split(Image.new("L", size, level), CAPTION) == [Panel((0, 0, *size), caption=CAPTION)]


@pytest.mark.parametrize("size", [(3, 700), (700, 3), (57, 57), (1024, 1024)])
@pytest.mark.parametrize("grain", [1, 7, 40])
def test_noise_gives_the_same_boxes_inside_the_image_each_time(size, grain):
    noise = np.random.default_rng(0).random((size[1] // grain + 1, size[0] // grain + 1)) < 0.6
    image = Image.fromarray(noise).convert("L").resize(size, Image.Resampling.NEAREST)
    panels = split(image, CAPTION)
    assert panels == split(image, CAPTION)
    for left, top, right, bottom in (panel.box for panel in panels):
        assert 0 <= left < right <= size[0]
        assert 0 <= top < bottom <= size[1]


def test_labels_that_overlap_on_both_axes_are_still_separated():
    boxes = [(10 + 9 * n, 10 + 9 * (3 * n % 7), 22 + 9 * n, 22 + 9 * (3 * n % 7)) for n in range(7)]
    labels = [Label(letter, box, 12, 0) for letter, box in zip("ABCDEFG", boxes, strict=True)]
    assert sorted(separate(Figure(micrograph(0)), (0, 0, 280, 220), labels)) == list("ABCDEFG")


def test_glyphs_are_whole_marks_and_never_parts_of_words():
    image = Image.new("L", (300, 100), 255)
    draw = ImageDraw.Draw(image)
    draw.line([(20, 20), (30, 40), (40, 20)], 0)  # Its pixels touch only at corners.
    draw.text((100, 20), "Treatment", 0, LARGE)
    boxes, _, _ = find_glyphs(np.asarray(image))
    assert {tuple(box) for box in boxes.tolist() if box[3] - box[1] > 9} == {(20, 20, 41, 41)}
