"""Keeping a CSV cell as text when a spreadsheet opens it."""

import re

_FORMULA = re.compile(r"'*[=+\-@\t\r]")
"""Apostrophes count too, or `'=` could be either a protected `=` or the user's own text."""


def protect(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def unprotect(text: str) -> str:
    """The exact inverse of `protect`."""
    return text.removeprefix("'") if _FORMULA.match(text) else text
