import pytest

from multicue.panels.captions import caption_pieces


@pytest.mark.parametrize(
    "form", ["({})", "{}.", "{},", "{})", "{}:", "[{}]", "( {} )", "Panel {}:", "(panel {})", "{}"]
)
@pytest.mark.parametrize("letters", ["ABC", "abc"])
def test_each_letter_gets_the_lead_in_and_its_own_text(form, letters):
    texts = ["Blot of p53.", "Growth curves. Bars show SD.", "Liver sections."]
    caption = "Loss of p53. " + " ".join(f"{form.format(k)} {v}" for k, v in zip(letters, texts, strict=True))
    assert caption_pieces(caption) == {k: f"Loss of p53. {v}" for k, v in zip(letters, texts, strict=True)}


@pytest.mark.parametrize("group", ["(B–D)", "(B-D)", "(B, C and D)", "(B,C,D)", "(B) to (D)", "(B)–(D)"])
def test_a_group_shares_its_text(group):
    pieces = caption_pieces(f"(A) Blot. {group} Counts. (E) Model.")
    assert pieces == {"A": "Blot.", "B": "Counts.", "C": "Counts.", "D": "Counts.", "E": "Model."}


@pytest.mark.parametrize(
    ("caption", "first", "second"),
    [
        ("Overview a Blot of p53 b Growth curves", "Overview Blot of p53", "Overview Growth curves"),
        ("Trees of (A) hexon and (B) fibre.", "Trees of hexon", "Trees of fibre."),
        ("Blot of p53 (A). Growth of cells (B).", "Blot of p53.", "Growth of cells."),
        ("Blot of p53 (A) and growth of cells (B).", "Blot of p53.", "growth of cells."),
        ("Growth of liver (A) and lung (B).", "Growth of liver.", "Growth of liver (A) and lung (B)."),
        ("(A) Blot. (B) As in (A), but later.", "Blot.", "As in (A), but later."),
        ("(A) Axis as in (B). Wild type. (B) Mutant.", "Axis as in (B). Wild type.", "Mutant."),
        ("(A) Subunits A, B, C, and D. (B) Blot.", "Subunits A, B, C, and D.", "Blot."),
        ("(A1) Left. (A2) Right.\n(B)\u00a0Blot.", "Left. Right.", "Blot."),
        ("(A and B) Mice. (A) Male. (B) Female.", "Mice. Male.", "Mice. Female."),
    ],
)
def test_wordings(caption, first, second):
    assert list(caption_pieces(caption).values()) == [first, second]


@pytest.mark.parametrize(
    "caption",
    ["", "A model of the pathway.", "Vitamin A and hepatitis B in C. elegans.", "Plot of f(a) against g(b)."],
)
def test_ordinary_letters_name_no_panel(caption):
    assert caption_pieces(caption) == {}


@pytest.mark.parametrize("unit", ["(A) x (B) y ", "A, ", "(", "(A) Blot. (B) Plot. ", "a B ", " "])
def test_a_huge_caption_gives_pieces_in_proportion(unit):
    caption = "(A) One. (B) Two. " + unit * 10_000
    pieces = caption_pieces(caption)
    assert list(pieces) == ["A", "B"]
    assert all(len(piece) <= len(caption) for piece in pieces.values())
