"""How much is read. Each limit lies well above real use; docs/inputs.md lists them."""

from multicue.errors import ReadError

WORKING_SIDE = 1024
"""Images are reduced to fit this square. No cue looks closer, and gutters between panels survive."""

PER_SERIES = 5
"""Slices read of a CT or MR series: enough to span the anatomy, too few to swamp training."""

MAX_PIXELS = 150_000_000
"""In one page or frame. A journal page at 1,200 dpi has 140 million, a mammogram 30 million."""

MAX_PAGES = 500
"""In one TIFF file. All its pages are in memory at once, reduced."""

MAX_FILE_PIXELS = 2_000_000_000
"""In all the pages of one file: 500 pages of 2,000 × 2,000."""

MAX_DICOM_BYTES = 2**31
"""A file is read whole. Breast tomosynthesis, among the largest, takes about half of this."""

MAX_TABLE_BYTES = 2**30
"""Of a table, unpacked. A million rows with captions take about half of it."""

MAX_TITLE_ROWS = 50
"""Rows above a table's header."""


def check_pixels(width: int, height: int) -> None:
    """Refuse an image by its stated size, before any pixel is decoded."""
    if width * height > MAX_PIXELS:
        raise ReadError(
            f"The image has {width:,} × {height:,} pixels; the limit is {MAX_PIXELS:,}. Save a smaller copy."
        )
