"""Keeping a CSV cell as text when a spreadsheet opens it, and reading it back unchanged."""

import re

_FORMULA = re.compile(r"'*[=+\-@\t\r]")
"""Apostrophes count too, or `'=` could be either a protected `=` or the user's own text."""
_CODE = "d[89a-f][0-9a-f]{2}|fffd"
_UNENCODABLE = re.compile(f"[\ud800-\udfff]|\ufffd(?={_CODE})")
_ESCAPED = re.compile(f"\ufffd({_CODE})")


def protect(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return escape(f"'{text}" if _FORMULA.match(text) else text)


def unprotect(text: str) -> str:
    """The exact inverse of `protect`."""
    return unescape(text.removeprefix("'") if _FORMULA.match(text) else text)


def escape(text: str) -> str:
    """Make text fit for UTF-8. Python holds the stray bytes of a file name as lone surrogates."""
    return text if text.isascii() else _UNENCODABLE.sub(lambda found: f"\ufffd{ord(found[0]):04x}", text)


def unescape(text: str) -> str:
    """The exact inverse of `escape`."""
    return _ESCAPED.sub(lambda found: chr(int(found[1], 16)), text) if "\ufffd" in text else text
