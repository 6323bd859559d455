"""How much a paper may hold. Each limit is well above real use; docs/papers.md lists them."""

MEGABYTE = 2**20

PAGES = 2_000
ARCHIVE_BYTES = 2_048 * MEGABYTE
"""Of all members together, unpacked."""
ARCHIVE_MEMBERS = 10_000
XML_BYTES = 64 * MEGABYTE
XML_DEPTH = 256
"""libxml2's own limit, which it applies while parsing."""
DOWNLOAD_BYTES = 512 * MEGABYTE
"""Of one file."""
RENDERED_PIXELS = 40_000_000
"""A larger region of a PDF is rendered at a lower resolution. An A4 page at 600 dpi has 35 million."""
