"""Choosing records, and panels within them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from multicue.records import AXIS_SEPARATOR, Panel, Record


@dataclass(frozen=True)
class Filter:
    """Conditions that must all hold; one left out always does. Letter case never matters.

    Any one of `labels`, of `kinds` and of `licences` will do, but all `words` must be in the caption.
    With several axes a label may name some of them, in any order: `ct`, or `axial|ct`.
    """

    labels: Sequence[str] = ()
    kinds: Sequence[str] = ()
    min_confidence: float = 0.0
    words: Sequence[str] = ()
    licences: Sequence[str] = ()
    suspect: bool | None = None

    def matches(self, record: Record) -> bool:
        """Whether the image as a whole is wanted."""
        return (
            self._admits(record)
            and self._fits(record.confidence, record.caption)
            and (not self.kinds or any(map(self._wants, _kinds(record))))
        )

    def matches_panel(self, record: Record, panel: Panel) -> bool:
        """Whether one panel is wanted, by its own kind, confidence and piece of the caption."""
        return (
            self._admits(record)
            and self._fits(panel.confidence, panel.caption or record.caption)
            and (not self.kinds or self._wants(panel.kind))
        )

    def _admits(self, record: Record) -> bool:
        return (
            (self.suspect is None or self.suspect == bool(record.suspect))
            and (not self.labels or any(_parts(label) <= _parts(record.label) for label in self.labels))
            and (not self.licences or any(_is_licence(record.licence, name) for name in self.licences))
        )

    def _fits(self, confidence: float | None, caption: str | None) -> bool:
        text = _folded(caption) if self.words else ""
        return (confidence or 0) >= self.min_confidence and all(_folded(word) in text for word in self.words)

    def _wants(self, kind: str | None) -> bool:
        return _folded(kind) in map(_folded, self.kinds)


def _kinds(record: Record) -> list[str | None]:
    return [*(record.contains or ()), *(panel.kind for panel in record.panels or ())]


def _folded(text: str | None) -> str:
    return " ".join((text or "").split()).casefold()


def _parts(label: str | None) -> set[str]:
    return set(_folded(label).split(AXIS_SEPARATOR))


def _is_licence(found: str | None, wanted: str) -> bool:
    """`cc-by` is `CC BY` and `CC BY 4.0`, but never `CC BY-NC`."""
    have, want = (re.findall(r"[^\W_]+", _folded(text)) for text in (found, wanted))
    return bool(want) and have[: len(want)] == want and all(map(str.isdigit, have[len(want) :]))
