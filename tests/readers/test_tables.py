import csv
import io

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from multicue.errors import TableError
from multicue.readers import table_files
from multicue.readers.cells import protect, unprotect
from multicue.readers.tables import read_table

HEADER = ["image", "label", "caption"]
ROWS = [
    ["a.png", "001", 'Café, 5 µm; "thick"'],
    ["b.png", "NA", "Two\nlines – “quoted”"],
    ["c.png", "1.10", ""],
    ["d.png", "None", "a|b\tc"],
]
EXPECTED = [dict(zip(HEADER, row, strict=True)) for row in ROWS]

quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)


def as_text(rows, **dialect):
    text = io.StringIO(newline="")
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "labels.csv"

    def read(content, required=("image", "label"), optional=()):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, required, optional)

    return read


def workbook(*sheets, merged=None):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for cells in sheets:
        sheet = book.create_sheet()
        for row in cells:
            sheet.append(row)
    if merged:
        sheet.merge_cells(merged)
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_encodings_and_separators(read, encoding, delimiter, ending):
    text = as_text([HEADER, *ROWS], delimiter=delimiter, lineterminator=ending)
    assert read(text.encode(encoding)) == EXPECTED


def test_title_empty_rows_and_loose_header(read):
    rows = read(as_text([["sep=,"], ["Image list; draft"], [], ["Image ", " LABEL", "Caption", ""], [""] * 3, *ROWS]))
    assert rows == EXPECTED
    assert [row.line for row in rows] == [6, 7, 9, 10]


def test_title_with_a_stray_quote(read):
    assert read('"Gels" of 2020\n' + as_text([HEADER, *ROWS])) == EXPECTED


def test_workbook(read):
    rows = read(workbook([["Notes"]], [["Title"], [], [None, *HEADER], *([None, *row] for row in ROWS)]))
    assert rows == EXPECTED
    assert rows[0].line == 4


def test_label_merged_down_holds_for_each_row(read):
    rows = read(workbook([HEADER, ["a", "gel"], ["b"], ["c"]], merged="B2:B3"))
    assert [row["label"] for row in rows] == ["gel", "gel", ""]


def test_joined_tables_repeat_their_header(read):
    assert read(as_text([HEADER, *ROWS[:2], HEADER, *ROWS[2:]])) == EXPECTED


def test_utf_8_is_not_mistaken_for_windows_text(read):
    assert read("image,label\na,\x80\n")[0]["label"] == "\x80"


def test_workbook_numbers_read_as_shown(read):
    rows = read(workbook([HEADER, ["a", 1], ["b", 1.5], ["c", True]]))
    assert [row["label"] for row in rows] == ["1", "1.5", "TRUE"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("file;type\na;b\n", "no column 'image' or 'label'. Found: file, type"),
        ("", "Found: nothing"),
        ("image,label\na,b,c\n", "line 2: 3 cells under 2 columns"),
        ('image,label\na,"b\nc,d\n', "line 2: .* Close each quote"),
        ("image,label,Label\na,b,c\n", "more than one column 'label'"),
        ("image,label,caption,caption\n", "more than one column 'caption'"),
        (b"image,label\n\x81\x8d,b\n", "Save it as CSV UTF-8"),
        (b"PK\x03\x04 cut", "not a workbook"),
    ],
)
def test_ambiguity_is_refused_with_its_cause(read, content, message):
    with pytest.raises(TableError, match=message):
        read(content, optional=["caption"])


def test_size_limit_counts_a_workbook_unpacked(read, monkeypatch):
    packed = workbook([HEADER, ["a" * 30_000]])
    monkeypatch.setattr(table_files, "MAX_TABLE_BYTES", 20_000)
    assert len(packed) < 20_000
    for content in (packed, "a" * 20_001):
        with pytest.raises(TableError, match="limit is 20,000"):
            read(content)


@quick
@given(st.text("'=+-@\t\r a1"))
def test_protection_is_undone_exactly(text):
    assert unprotect(protect(text)) == text
    assert not protect(text).startswith(tuple("=+-@\t\r"))


def test_ordinary_apostrophes_stay():
    assert protect("'tis 5'-UTR") == unprotect("'tis 5'-UTR") == "'tis 5'-UTR"


def cells(characters):
    return st.lists(st.tuples(*[st.text(characters, max_size=12)] * 2), max_size=5)


def round_trip(read, pairs, delimiter, encoding):
    rows = [[f"{number}.png", *pair] for number, pair in enumerate(pairs)]
    spaced = any(cell.startswith(" ") for row in rows for cell in row)  # Only quotes keep a leading space.
    dialect = {"delimiter": delimiter, "quoting": csv.QUOTE_ALL if spaced else csv.QUOTE_MINIMAL}
    text = as_text([HEADER, *([protect(cell) for cell in row] for row in rows)], **dialect)
    assert [list(row.values()) for row in read(text.encode(encoding))] == rows


@quick
@given(
    cells(st.characters(codec="utf-8") | st.sampled_from(",;\t|\"'\r\n= ")),
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_any_text_comes_back(read, pairs, delimiter, encoding):
    round_trip(read, pairs, delimiter, encoding)


@quick
@given(cells("abc éüñß–’°,;"), st.sampled_from(",;\t"))
def test_windows_text_comes_back(read, pairs, delimiter):
    round_trip(read, [(f"café {a}", b) for a, b in pairs], delimiter, "cp1252")


@quick
@given(st.sampled_from([b"", b"image,label\n", b"\xff\xfe", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"]), st.binary())
def test_any_bytes_give_rows_or_a_table_error(read, start, rest):
    try:
        rows = read(start + rest)
    except TableError:
        return
    assert all({"image", "label"} <= row.keys() for row in rows)
