"""Each layout is drawn, and the figure must come back with its whole caption and its own box."""

import pypdfium2 as pdfium
import pytest
from paper_files import BLUE, COLUMN, FULL, GREEN, HEIGHT, LEFT, RED, RIGHT, Pdf, colour_of, sentences
from PIL import Image
from reportlab.lib.utils import ImageReader

from multicue.readers.papers import load_paper, reopen_figure

LONG, OTHER = sentences(45, seed=101), sentences(30, seed=102)
NARROW, WIDE = (LEFT, 80, 294, 260), (LEFT, 80, 558, 300)


@pytest.fixture
def pdf(tmp_path):
    return Pdf(tmp_path / "paper.pdf")


def read(pdf):
    return load_paper(str(pdf.save()), "paper", 256)


def check(samples, *expected):
    """Each expectation is a caption, a page and a box."""
    assert [(s.record.status, s.record.caption, s.record.page) for s in samples] == [
        ("ok", caption, page) for caption, page, _ in expected
    ]
    for sample, (_, _, box) in zip(samples, expected, strict=True):
        assert sample.record.box == pytest.approx(box, abs=5)


def text_page(pdf):
    pdf.prose(88, 720)
    pdf.page()


def test_vector_figure_keeps_its_axis_labels(pdf):
    pdf.prose(88, 200, [LEFT])
    pdf.chart((LEFT, 220, 294, 400))
    pdf.prose(pdf.caption("Figure 1.", LONG, LEFT, 416) + 16, 720, [LEFT])
    pdf.prose(88, 720, [RIGHT])
    check(read(pdf), (LONG, 1, (LEFT, 220, 294, 400)))


def test_many_bitmaps_over_a_short_caption_are_one_figure(pdf):
    for left in range(LEFT, 500, 130):
        for top in (80, 200):
            pdf.bitmap((left, top, left + 110, top + 100))
    pdf.caption("Figure 1.", "Cells.", LEFT, 318)
    pdf.prose(350, 720)
    check(read(pdf), ("Cells.", 1, (LEFT, 80, 554, 300)))


def test_figures_side_by_side_stay_apart(pdf):
    pdf.bitmap(NARROW)
    pdf.prose(pdf.caption("Figure 1.", LONG, LEFT, 276) + 16, 720, [LEFT])
    pdf.bitmap((RIGHT, 80, 558, 200), GREEN)
    pdf.bitmap((RIGHT, 215, 558, 400), GREEN)
    pdf.prose(pdf.caption("Figure 2.", OTHER, RIGHT, 416) + 16, 720, [RIGHT])
    check(read(pdf), (LONG, 1, NARROW), (OTHER, 1, (RIGHT, 80, 558, 400)))


def test_captions_above_stacked_figures(pdf):
    pdf.caption("Figure 1.", "Red.", LEFT, 88)
    pdf.bitmap((LEFT, 100, 400, 280))
    pdf.caption("Figure 2.", "Green.", LEFT, 300)
    pdf.bitmap((LEFT, 312, 400, 500), GREEN)
    pdf.prose(530, 720)
    check(read(pdf), ("Red.", 1, (LEFT, 100, 400, 280)), ("Green.", 1, (LEFT, 312, 400, 500)))


def test_title_above_and_legend_below_are_one_caption(pdf):
    pdf.caption("Figure 1.", "Survival by group", LEFT, 88)
    pdf.chart((LEFT, 100, 558, 300))
    pdf.text(LONG, LEFT, 318, FULL, 8, "Helvetica")
    pdf.prose(380, 720)
    check(read(pdf), (f"Survival by group {LONG}", 1, (LEFT, 100, 558, 300)))


@pytest.mark.parametrize(("caption_left", "figure_left"), [(LEFT, 210), (420, LEFT)])
def test_captions_beside_stacked_figures(pdf, caption_left, figure_left):
    boxes = [(figure_left, top, figure_left + 345, top + 210) for top in (80, 320)]
    for number, (left, top, right, bottom) in enumerate(boxes, 1):
        pdf.bitmap((left, top, right, top + 100))
        pdf.bitmap((left, top + 110, right, bottom))
        pdf.caption(f"Fig. {number}", OTHER, caption_left, top + 7, width=138)
    pdf.prose(560, 720)
    check(read(pdf), (OTHER, 1, boxes[0]), (OTHER, 1, boxes[1]))


def test_scheme_with_its_title_above_meets_a_figure_with_its_caption_below(pdf):
    pdf.caption("Scheme 1.", "Synthesis", LEFT, 88)
    pdf.bitmap((LEFT, 100, 294, 200))
    pdf.bitmap((LEFT, 230, 294, 380), GREEN)
    pdf.prose(pdf.caption("Figure 1.", OTHER, LEFT, 396) + 16, 720, [LEFT])
    pdf.prose(88, 720, [RIGHT])
    check(read(pdf), ("Synthesis", 1, (LEFT, 100, 294, 200)), (OTHER, 1, (LEFT, 230, 294, 380)))


def test_caption_in_two_columns(pdf):
    pdf.bitmap(WIDE)
    pdf.caption("Fig. 1 |", LONG[:-1], LEFT, 316)
    pdf.text(OTHER.lower(), RIGHT, 316, size=8, font="Helvetica")
    pdf.prose(400, 720)
    check(read(pdf), (f"{LONG[:-1]} {OTHER.lower()}", 1, WIDE))


@pytest.mark.parametrize(
    ("notice", "label"),
    [
        ("", ""),
        ("(legend continued on next page)", ""),
        ("Figure 1 continued on next page", "Figure 1 continued"),
    ],
)
def test_caption_continued_on_the_next_page(pdf, notice, label):
    pdf.bitmap((LEFT, 80, 558, 660))
    y = pdf.caption("Figure 1.", LONG, LEFT, 680, FULL)
    pdf.line(notice, LEFT if label else 430, y, 8, "Helvetica-Oblique")
    pdf.page()
    pdf.line(label, LEFT, 78, 8, "Helvetica-Oblique")
    pdf.text(OTHER, LEFT, 88, FULL, 8, "Helvetica")
    pdf.prose(140, 720)
    check(read(pdf), (f"{LONG} {OTHER}", 1, (LEFT, 80, 558, 660)))


@pytest.mark.parametrize("stub", ["", "(legend on next page)", "Fig. 1 | See next page for caption."])
def test_full_page_figure_with_its_caption_overleaf(pdf, stub):
    text_page(pdf)
    pdf.chart((LEFT, 80, 558, 380))
    pdf.bitmap((LEFT, 400, 558, 700))
    pdf.line(stub, LEFT, 716, 8, "Helvetica")
    pdf.page()
    pdf.caption("Fig. 1 |", LONG, LEFT, 88, FULL)
    pdf.bitmap((LEFT, 140, 558, 300), GREEN)
    pdf.caption("Fig. 2 |", OTHER, LEFT, 316, FULL)
    pdf.prose(370, 720)
    check(read(pdf), (LONG, 2, (LEFT, 80, 558, 700)), (OTHER, 3, (LEFT, 140, 558, 300)))


def test_caption_on_the_page_before_its_figure(pdf):
    pdf.prose(88, 640)
    pdf.caption("Figure 1.", LONG, LEFT, 680, FULL)
    pdf.page()
    pdf.bitmap((LEFT, 80, 558, 700))
    check(read(pdf), (LONG, 2, (LEFT, 80, 558, 700)))


def test_figure_over_two_pages_is_one_stacked_image(pdf):
    for colour, caption in ((RED, LONG), (GREEN, "(continued)")):
        pdf.bitmap(WIDE, colour)
        pdf.caption("Fig. 1.", caption, LEFT, 316, FULL)
        pdf.prose(380, 720)
        pdf.page()
    (sample,) = read(pdf)
    width, height = sample.image.size
    halves = [sample.image.crop((0, top, width, top + height // 2)) for top in (0, height // 2)]
    assert (sample.record.caption, [colour_of(half) for half in halves]) == (LONG, [RED, GREEN])
    assert reopen_figure(sample.record, 256) == sample.image


@pytest.mark.parametrize(
    "mention",
    ["Figure 2 shows that", "Figure 2B, left, and", "Figure 2. Then", "Fig. 2 (a) shows", "Figure 2 The"],
)
def test_body_text_is_never_a_caption(pdf, mention):
    y = pdf.prose(88, 160, [LEFT])
    pdf.line(f"{mention} the levels rose after the treatment", LEFT, y)
    pdf.prose(y + 12, 720, [LEFT])
    pdf.bitmap((RIGHT, 80, 558, 260))
    pdf.text(f"Figure 2. {OTHER}", RIGHT, 280)
    pdf.prose(360, 720, [RIGHT])
    check(read(pdf), (OTHER, 1, (RIGHT, 80, 558, 260)))


def test_paragraph_that_starts_with_a_label_under_a_figure_is_not_its_caption(pdf):
    pdf.caption("Figure 2.", "Red.", LEFT, 72)
    pdf.bitmap(NARROW)
    pdf.prose(pdf.text(f"Figure 2 shows {LONG.lower()}", LEFT, 280), 720, [LEFT])
    check(read(pdf), ("Red.", 1, NARROW))


@pytest.mark.parametrize(
    ("printed", "label"),
    [
        ("Fig. 1", "Fig. 1"),
        ("FIG 1", "FIG 1"),
        ("Figure 1 |", "Figure 1"),
        ("Figure S1.", "Figure S1"),
        ("Scheme 1:", "Scheme 1"),
        ("F I G U R E 1 2", "FIGURE 12"),
        ("F IG . 3.", "FIG . 3"),
        ("Figure 2.1", "Figure 2.1"),
        ("Extended Data Fig. 4 |", "Extended Data Fig. 4"),
        ("S2 Fig.", "S2 Fig"),
        ("Figure.", "Figure"),
        ("Figures 1–4.", "Figures 1–4"),
    ],
)
def test_labels(pdf, printed, label):
    pdf.bitmap(NARROW)
    pdf.caption(printed, "mRNA in red cells.", LEFT, 276)
    pdf.prose(320, 720)
    (sample,) = read(pdf)
    assert (sample.record.figure, sample.record.caption) == (label, "mRNA in red cells.")


def test_plain_caption_that_starts_with_an_article(pdf):
    pdf.bitmap(NARROW)
    pdf.line("Figure 1 A map of the study area", LEFT, 280)
    pdf.prose(320, 720)
    check(read(pdf), ("A map of the study area", 1, NARROW))


def test_label_with_panel_letters(pdf):
    pdf.bitmap(NARROW)
    pdf.caption("Fig. 1a–c", "Sections of the liver at three ages.", LEFT, 276)
    pdf.prose(320, 720)
    check(read(pdf), ("a–c Sections of the liver at three ages.", 1, NARROW))


def test_bold_title_drawn_apart_from_the_rest_of_its_line(pdf):
    title = "Figure 1. Red cells."
    pdf.line(title, LEFT, 276, 8, "Helvetica-Bold")
    pdf.bitmap(NARROW)
    pdf.prose(320, 720)
    pdf.line("They were grown.", LEFT + 3 + pdf.canvas.stringWidth(title, "Helvetica-Bold", 8), 276, 8, "Helvetica")
    check(read(pdf), ("Red cells. They were grown.", 1, NARROW))


def test_caption_in_the_size_of_the_text_ends_where_the_text_resumes(pdf):
    pdf.bitmap(NARROW)
    pdf.prose(pdf.caption("Figure 1.", LONG, LEFT, 276, size=10) + 8, 720)
    check(read(pdf), (LONG, 1, NARROW))


@pytest.mark.parametrize("leading", [1.3, 2])
def test_manuscript_with_a_page_for_each_figure_and_legends_that_run_over(pdf, leading):
    pdf.prose(88, 720, [LEFT], FULL, 11, leading)
    for colour in (RED, GREEN):
        pdf.page()
        pdf.bitmap((LEFT, 80, 558, 600), colour)
        pdf.line(f"Figure {1 + (colour == GREEN)}. A title", LEFT, 630, 12, "Times-Bold")
        pdf.text(LONG, LEFT, 630 + 11 * leading + 6, FULL, 11, leading=leading)
        pdf.page()
        pdf.text(OTHER, LEFT, 120, FULL, 11, leading=leading)
    check(read(pdf), *((f"A title {LONG} {OTHER}", page, (LEFT, 80, 558, 600)) for page in (2, 4)))


def test_short_caption_at_the_margin_under_a_centred_figure(pdf):
    pdf.prose(88, 160, [LEFT], FULL)
    pdf.bitmap((220, 180, 400, 340))
    pdf.caption("Figure 1.", "Red.", LEFT, 360)
    pdf.prose(390, 720, [LEFT], FULL)
    check(read(pdf), ("Red.", 1, (220, 180, 400, 340)))


def test_letter_spaced_label_on_a_line_of_its_own(pdf):
    pdf.bitmap(NARROW)
    pdf.line("FIGURE 1", LEFT, 276, 7, "Helvetica-Bold", spacing=2.5)
    pdf.text(LONG, LEFT, 288, size=8, font="Helvetica")
    pdf.prose(380, 720)
    check(read(pdf), (LONG, 1, NARROW))


def test_broken_words_keep_only_their_own_hyphens(pdf):
    pdf.bitmap(NARROW)
    pdf.text("Figure 1. Cells of the wild-\ntype mice after treat-\nment.", LEFT, 276, size=8, font="Helvetica")
    pdf.prose(pdf.text("We used wild-type mice.", LEFT, 330), 720)
    check(read(pdf), ("Cells of the wild-type mice after treatment.", 1, NARROW))


@pytest.mark.parametrize("fill", [None, (235, 225, 200)])
def test_box_around_figure_and_caption(pdf, fill):
    pdf.rectangle((LEFT, 70, 558, 360), fill)
    pdf.chart((120, 90, 480, 290))
    pdf.caption("Figure 1", LONG, 64, 316, 480)
    pdf.prose(390, 720)
    check(read(pdf), (LONG, 1, (120, 90, 480, 290)))


def test_flow_chart_keeps_its_sentences_and_a_heading_stays_out(pdf):
    pdf.prose(88, 160, [LEFT], FULL)
    pdf.line("3. Results of the trial", LEFT, 186, 11, "Times-Bold")
    for top in (200, 270, 340):
        pdf.rectangle((LEFT, top, 558, top + 50))
        pdf.text(sentences(35, top), 60, top + 16, 490)
    pdf.caption("Figure 1.", OTHER, LEFT, 410, FULL)
    pdf.prose(460, 720, [LEFT], FULL)
    check(read(pdf), (OTHER, 1, (LEFT, 200, 558, 390)))


def test_figure_of_text_alone(pdf):
    pdf.prose(88, 160)
    for row in range(8):
        pdf.line(f"seq{row} " + "ACGTTGCA" * 9, 80, 200 + 10 * row, 8, "Courier")
    pdf.caption("Figure 1.", OTHER, LEFT, 292, FULL)
    pdf.prose(340, 720)
    check(read(pdf), (OTHER, 1, (80, 194, 450, 272)))


@pytest.mark.parametrize("numbered", ["", "above", "on the figure"])
def test_manuscript_with_numbered_lines_and_legends_at_the_end(pdf, numbered):
    legends = [sentences(150, seed) for seed in (1, 2, 3)]
    rows = [""] * 27 + ["FIGURE 1 ABOUT HERE", *[""] * 8, "Figure legends"]
    for number, legend in enumerate(legends, 1):
        words = f"Figure {number}. {legend}".split()
        rows += [" ".join(words[start : start + 13]) for start in range(0, len(words), 13)]
    for index, row in enumerate(rows):
        y = 88 + 24 * (index % 27)
        pdf.line(str(index + 1), 28, y, 9)
        pdf.line(row or sentences(13, index)[:-1].lower(), 72, y, 12)
        if index % 27 == 26 or index == len(rows) - 1:
            pdf.page()
    order = [1, 0, 2] if numbered else [0, 1, 2]
    for index in order:
        pdf.bitmap((100, 120, 500, 420), (RED, GREEN, BLUE)[index])
        if numbered:
            pdf.line(f"Figure {index + 1}", *((60, 60) if numbered == "above" else (300, 300)), 14, "Helvetica")
        pdf.page()
    samples = read(pdf)
    check(samples, *((legend, 4 + order.index(i), (100, 120, 500, 420)) for i, legend in enumerate(legends)))
    assert [colour_of(sample.image) for sample in samples] == [RED, GREEN, BLUE]


def test_listed_legends_of_several_paragraphs(pdf):
    pdf.prose(88, 720, [LEFT], FULL, 12, 2)
    pdf.page()
    y = 88
    for number in (1, 2):
        pdf.line(f"Figure {number}. A title", LEFT, y, 12, "Times-Bold")
        y = pdf.text(LONG, LEFT, y + 34, FULL, 12, leading=2)
        y = pdf.text(OTHER, LEFT, y + 10, FULL, 12, leading=2) + 24
    pdf.line("Acknowledgements", LEFT, y - 10, 12, "Times-Bold")
    for _ in range(2):
        pdf.page()
        pdf.bitmap(WIDE)
    check(read(pdf), *((f"A title {LONG} {OTHER}", page, WIDE) for page in (3, 4)))


def test_running_heads_logos_and_watermarks_are_no_part_of_a_figure(pdf):
    for page in range(1, 5):
        pdf.canvas.saveState()
        pdf.canvas.setFillGray(0.8)
        pdf.canvas.rotate(45)
        pdf.canvas.setFont("Helvetica", 70)
        pdf.canvas.drawString(250, 50, "Accepted manuscript")
        pdf.canvas.restoreState()
        pdf.bitmap((500, 30, 558, 62), GREEN)
        pdf.line(f"Journal of Squares, page {page}", LEFT, 58, 8)
        pdf.rule(LEFT, 558, 66)
        if page == 2:
            pdf.chart((LEFT, 80, 400, 300))
            pdf.caption("Figure 1.", LONG, LEFT, 316, FULL)
        pdf.prose(380 if page == 2 else 88, 720)
        pdf.page()
    check(read(pdf), (LONG, 2, (LEFT, 80, 400, 300)))


def test_nested_forms_and_what_they_clip_away(pdf):
    with pdf.form("outer", shift=(0, 20), clip=NARROW), pdf.form("inner", shift=(10, 0)):
        pdf.bitmap((0, 0, 400, 400))
        pdf.caption("Figure 7.", "A caption from the draft that no reader sees.", LEFT, 430)
    pdf.caption("Figure 1.", LONG, LEFT, 276)
    pdf.prose(360, 720)
    check(read(pdf), (LONG, 1, NARROW))


def test_crop_box_with_an_offset(tmp_path):
    pdf = Pdf(tmp_path / "paper.pdf", cropBox=(30, 40, 590, HEIGHT - 50))
    pdf.bitmap(NARROW)
    pdf.caption("Figure 1.", LONG, LEFT, 276)
    pdf.prose(360, 720)
    samples = read(pdf)
    check(samples, (LONG, 1, (24, 30, 264, 210)))
    assert colour_of(samples[0].image.crop((200, 150, 245, 185))) == RED


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
@pytest.mark.parametrize("sideways", [False, True])
def test_rotated_pages_give_upright_crops(pdf, tmp_path, rotation, sideways):
    def draw():
        pdf.bitmap((100, 100, 500, 300))
        pdf.caption("Figure 1.", LONG, 100, 320, 400)

    text_page(pdf)
    if sideways:
        with pdf.sideways():
            draw()
    else:
        draw()
    with pdfium.PdfDocument(pdf.save()) as document:
        document[1].set_rotation(rotation)
        document.save(tmp_path / "rotated.pdf")
    (sample,) = load_paper(str(tmp_path / "rotated.pdf"), "paper", 200)
    assert sample.record.caption == LONG
    assert sample.image.size == pytest.approx((200, 101), abs=2)
    assert sample.image.getpixel((10, 6)) == (0, 0, 0)
    assert reopen_figure(sample.record, 200) == sample.image


def test_table_above_a_figure(pdf):
    pdf.caption("Table 1.", "Doses.", LEFT, 88)
    pdf.table((LEFT, 96, LEFT + COLUMN, 200))
    pdf.chart((LEFT, 220, 294, 400))
    pdf.prose(pdf.caption("Figure 1.", OTHER, LEFT, 416) + 16, 720, [LEFT])
    pdf.prose(88, 720, [RIGHT])
    table, figure = read(pdf)
    check([table, figure], ("Doses.", 1, (LEFT, 96, 296, 200)), (OTHER, 1, (LEFT, 220, 294, 400)))
    record = table.record
    assert (record.guess, record.label, record.confidence, record.contains) == (
        "table",
        "table",
        1.0,
        ["table"],
    )
    assert figure.record.guess is None


def test_tables_with_captions_below(pdf):
    boxes = [(LEFT, top, 400, top + 100) for top in (80, 220)]
    for number, box in enumerate(boxes, 1):
        pdf.table(box)
        pdf.caption(f"Table {number}.", "Doses.", LEFT, box[3] + 16)
    pdf.prose(380, 720)
    check(read(pdf)[:2], *(("Doses.", 1, box) for box in boxes))


def test_narrow_table_over_its_caption_leaves_the_figure_under_a_dotted_rule_alone(pdf):
    pdf.table((LEFT, 80, 220, 150))
    pdf.caption("Table 1.", OTHER, LEFT, 166, FULL)
    pdf.canvas.setDash(1, 3)
    pdf.rule(LEFT, 558, 190)
    pdf.canvas.setDash()
    pdf.chart((LEFT, 205, 294, 400))
    pdf.caption("Figure 1.", "Bars.", LEFT, 416)
    pdf.prose(450, 720)
    check(read(pdf), (OTHER, 1, (LEFT, 80, 220, 150)), ("Bars.", 1, (LEFT, 205, 294, 400)))


def test_a_key_far_from_the_rest_of_its_bitmap_is_kept(pdf):
    image = Image.new("RGB", (400, 200), "white")
    image.paste(RED, (0, 0, 200, 200))
    image.paste(GREEN, (392, 0, 400, 8))
    pdf.canvas.drawImage(ImageReader(image), LEFT, HEIGHT - 280, 400, 200)
    pdf.caption("Figure 1.", "Red.", LEFT, 296)
    pdf.prose(330, 720)
    check(read(pdf), ("Red.", 1, (LEFT, 80, 454, 280)))


def test_table_with_its_caption_beside(pdf):
    pdf.caption("Table 1", OTHER, LEFT, 87, 130)
    pdf.table((210, 80, 558, 240))
    pdf.prose(280, 720)
    check(read(pdf)[:1], (OTHER, 1, (210, 80, 558, 240)))
