"""The files and spreadsheet rows that one record gives. This runs in workers."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

from PIL.Image import Image

from multicue.errors import ReadError
from multicue.export.names import stem_of
from multicue.export.reopening import Opener
from multicue.readers.formats import Format, format_of
from multicue.records import Record
from multicue.results.decisions import article_of
from multicue.results.spreadsheet import KIND_SEPARATOR, axis_cells
from multicue.results.values import Values, plain

PROVENANCE = ("figure", "page", "article", "doi", "licence", "retracted", "id", "source", "message")
"""The last columns of every spreadsheet."""

COPIED = {".png", ".jpg", ".jpeg", ".tif", ".tiff"}
"""An image file named so is copied, which keeps its bit depth and spares a JPEG from growing tenfold."""

PNG_EFFORT = 3
"""zlib's last quick level. Pillow's default spends far more time on a little less size."""


@dataclass(frozen=True)
class Crop:
    """A row of the spreadsheet and, if it has an image, the file that waits for a name like `stem`."""

    row: Values
    file: Path | None = None
    stem: str = ""


def whole_image(waiting: Path, record: Record, image_of: Opener, *, copy_dicom: bool) -> list[Crop]:
    """The record's image at native resolution. A DICOM file is only listed, unless `copy_dicom`."""
    row, source = _row(record), Path(record.source)
    if record.is_dicom:
        format_of(source)  # Raises if the file is gone.
        file = _copied(source, waiting, ".dcm") if copy_dicom else None
        row["image"] = record.source
    elif source.suffix.lower() in COPIED and record.page is None and format_of(source) is Format.IMAGE:
        file = _copied(source, waiting, source.suffix.lower())
    else:
        image = image_of(None)
        file = None if image is None else _saved(image, waiting)
    return [Crop(row, file, stem_of(record))]


def panel_images(waiting: Path, record: Record, image_of: Opener) -> list[Crop]:
    """Each of the record's panels, cut from the figure at native resolution."""
    if (image := image_of(None)) is None:
        raise ReadError("The figure's image is no longer there.")
    crops = []
    for number, panel in enumerate(record.panels or (), 1):
        left, top, right, bottom = panel.box
        if not (0 <= left < right <= image.width and 0 <= top < bottom <= image.height):
            raise ReadError("A panel lies outside the image, so the file has changed. Label it again.")
        own = plain(panel) | {"caption": panel.caption or record.caption, "figure_label": record.label}
        file = _saved(image.crop(panel.box), waiting)
        crops.append(Crop(_row(record) | own, file, stem_of(record, panel.letter or f"panel{number}")))
    return crops


def _row(record: Record) -> Values:
    values: Values = plain(record)
    added = {"contains": KIND_SEPARATOR.join(record.contains or ()), "group": article_of(record)}
    values |= axis_cells(values["axes"]) | added
    return {name: value for name, value in values.items() if value is not None}


def _copied(source: Path, waiting: Path, suffix: str) -> Path:
    return shutil.copyfile(source, waiting / f"{uuid4().hex}{suffix}")


def _saved(image: Image, waiting: Path) -> Path:
    file = waiting / f"{uuid4().hex}.png"
    image.save(file, compress_level=PNG_EFFORT)
    return file
