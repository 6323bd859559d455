import base64
import io
import os

import lxml.html
import numpy as np
import pytest
from dicom_files import write_radiograph
from drawings import KINDS, draw, write_table
from PIL import Image
from typer.testing import CliRunner

from multicue import evaluate
from multicue.cli import app
from multicue.errors import UsageError
from multicue.evaluation.metrics import Coverage
from multicue.report import write_report
from multicue.report.plots import confusion_matrix, coverage_plot

MARKER = "Doe-Jane"
MARKUP = "<script>alert(1)</script>"


def write_labels(folder, save):
    """Lines 2 and 3 are rings that are labelled as something else: one in each axis."""
    rows = []
    for kind in sorted(KINDS, key="rings".__ne__):
        for seed in range(10):
            save(path := folder / MARKER / f"{MARKER}-{kind}{seed}", draw(kind, seed))
            ground = "black" if kind == "rings" else MARKUP
            rows.append({"image": path, "shape": kind, "ground": ground, "caption": MARKER, "fold": seed % 2})
    rows[0]["shape"], rows[1]["ground"] = "grid", MARKUP
    return write_table(folder / f"{MARKER}.csv", rows)


def save_jpeg(path, image):
    path.parent.mkdir(exist_ok=True)
    image.save(path, "JPEG", comment=MARKER)


def multicue(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def thumbnails(page):
    return [base64.b64decode(address.partition(",")[2]) for address in page.xpath("//img/@src")]


@pytest.fixture(scope="module")
def labels(tmp_path_factory):
    return write_labels(tmp_path_factory.mktemp("report"), save_jpeg)


@pytest.fixture(scope="module")
def text(labels):
    report = labels.with_name("report.html")
    options = ["--label", "shape,ground", "--cues", "pixels,intensity", "--jobs", 1]
    run = multicue("evaluate", labels, *options, "--report", report)
    assert run.exit_code == 0, run.stderr
    return report.read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def page(text):
    return lxml.html.fromstring(text)


def test_each_axis_has_its_plots_and_its_wrong_label(page):
    for article, line in zip(page.xpath("//article"), ("Line 2 ", "Line 3 "), strict=True):
        assert len(article.xpath(".//svg")) == 3
        assert sum(map(int, article.xpath(".//g[contains(@class, 'cell')]/text/text()"))) == 30
        assert {"pixels alone", "intensity alone", "The model"} <= set(article.xpath(".//td/text()"))
        assert article.xpath(".//figure//small/text()")[0].startswith(line)
    assert np.asarray(Image.open(io.BytesIO(thumbnails(page)[0]))).mean() < 60  # Rings are on black.


def test_it_names_no_file_even_inside_a_thumbnail(text, page):
    assert MARKER not in text
    assert not any(MARKER.encode() in jpeg for jpeg in thumbnails(page))


def test_it_stands_alone_and_labels_stay_text(page):
    assert not page.xpath("//script | //link")
    assert all(address.startswith(("data:", "#")) for address in page.xpath("//@src | //@href"))
    assert MARKUP in page.xpath("//td/text()")


def test_dicom_is_shown_only_on_request_and_then_privately(tmp_path):
    labels = write_labels(tmp_path, lambda path, image: write_radiograph(path, np.asarray(image.convert("L"))))
    evaluation = evaluate(labels, label="shape", cues=["pixels"], jobs=1)
    write_report(evaluation, tmp_path / "plain.html")
    write_report(evaluation, tmp_path / "shown.html", dicom_thumbnails=True)
    plain, shown = (lxml.html.parse(tmp_path / name) for name in ("plain.html", "shown.html"))
    assert not thumbnails(plain)
    assert len(thumbnails(shown)) == len(plain.xpath("//figure")) > 0
    assert os.name != "posix" or not (tmp_path / "shown.html").stat().st_mode & 0o077


@pytest.mark.parametrize(
    ("report", "message"),
    [(f"{MARKER}.csv", "would overwrite the input"), ("out.csv", "both name"), (MARKER, "is a folder")],
)
def test_a_bad_destination_is_refused_before_the_work(labels, report, message):
    out = labels.with_name("out.csv")
    with pytest.raises(UsageError, match=message):
        multicue("evaluate", labels, "--label", "shape", "-o", out, "--report", labels.with_name(report))
    assert not out.exists()


def test_cells_are_shares_of_the_true_class():
    matrix = confusion_matrix({"a": {"a": 3, "b": 1}, "b": {"a": 0, "b": 0}})
    assert [(cell.row, cell.column, cell.share) for cell in matrix.cells] == [(0, 0, 0.75), (0, 1, 0.25)]


def test_the_coverage_plot_is_scaled_to_its_lowest_point():
    plot = coverage_plot([Coverage(0, 1, 0.8), Coverage(0.3, 1, 0.8), Coverage(0.9, 0.5, 1)])
    assert plot.floor == 0.75
    assert [(p.x, p.y, p.label) for p in plot.points] == [(1, pytest.approx(0.2), ""), (0.5, 1, "0.9")]
