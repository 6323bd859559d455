"""One class, however it was typed."""

import logging
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable

log = logging.getLogger(__name__)

_INVISIBLE = "\0\N{ZERO WIDTH SPACE}\N{ZERO WIDTH NO-BREAK SPACE}"
"""Padding that exports and pasting leave, and that `str.strip` keeps."""


def common_spellings(values: Iterable[str], *, inner_spaces: bool = False) -> dict[str, str]:
    """Map each value to the commonest of those that differ from it only in case or outer spaces.

    With `inner_spaces`, spaces and underscores inside do not count either: `C SPINE` is `CSPINE`.
    A tie goes to the spelling met first. What was joined is logged, once.
    """
    counts = Counter(values)
    classes: dict[str, Counter[str]] = defaultdict(Counter)
    for value, count in counts.items():
        classes[_key(value, inner_spaces)][_trimmed(value)] += count
    common = {value: classes[_key(value, inner_spaces)].most_common(1)[0][0] for value in counts}
    if joined := [f"{value!r} as {name!r}" for value, name in common.items() if name and value != name]:
        log.warning("Spellings that differ only in case or spaces are one class: read %s.", ", ".join(joined))
    return common


def _trimmed(value: str) -> str:
    return unicodedata.normalize("NFC", value).strip().strip(_INVISIBLE).strip()


def _key(value: str, inner_spaces: bool) -> str:
    key = _trimmed(value).replace("\N{NO-BREAK SPACE}", " ").casefold()
    return "".join(key.replace("_", " ").split()) if inner_spaces else key
