"""Printed labels such as "Fig. 2", where they open a caption and where the text cites them."""

import re
from typing import NamedTuple

_KINDS = {
    "figure": ("figure", "figura", "fig", "abbildung", "abb"),
    "table": ("table", "tabelle", "tabla", "tabela", "tab"),
    "scheme": ("scheme",),
    "chart": ("chart",),
    "plate": ("plate",),
}
_KIND_OF = {word: kind for kind, words in _KINDS.items() for word in words}
_WORD = "|".join(r"\s?".join(word) for word in _KIND_OF)  # Letter-spaced labels read as "F I G U R E".
_SERIES = r"supplementa(?:ry|l)|suppl?\.?|supporting(?:\sinformation)?|extended\sdata|appendix(?:\s\d+)?|online"
_NUMBER = r"(?-i:(?:[A-Z]{1,2}[.-]?\s?)?\d{1,3}(?:[.-]\d{1,2}(?![\w-]))?(?!\d)|[IVX]{1,5}\b|[A-Z](?=[.:]))"
_LABEL = re.compile(
    rf"""(?:(?P<series>{_SERIES})[\s—–-]*|(?P<online>(?-i:e)))?
    (?: (?P<word>{_WORD})
        (?: (?P<plural>s)?\s?\.?[\s–-]*(?P<number>{_NUMBER})(?P<panel>[a-z](?=[.:]))?
            (?(plural)(?:(?:[,–-]\s?\d{{1,3}})+|(?<=-\d)))  # One plate may bear "Figures 1–4".
          | (?<=e)(?=[.:]\s) )  # A paper's only figure may have no number.
      | (?P<first>S\d{{1,3}})\s(?P<last>fig(?:ure)?|table)\b )
    (?:\s?[—–-]\s?figure\ssupplement\s(?P<supplement>\d+))?""",
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)
_SPACED_NUMBER = re.compile(r"^((?:[A-Z]{1,2} ){3,6}\d) (\d)(?!\S)")
_CITATION = re.compile(
    r"(?P<series>(?:suppl\w*\.?|supporting(?: information)?|extended data|appendix|online|SI)[\s,]+)?"
    r"\b(?P<word>fig(?:ure)?|(?-i:Scheme))(?P<plural>s)?(?:(?<!e)(?<!es)\.)?[\s-]*"
    r"(?P<numbers>\d{1,2}[a-z]?(?(plural)(?:\s?(?:,|and|&|[–-])\s?\d{1,2}[a-z]?)*))(?!\w|\.\d)"
    r"(?P<elsewhere>\s+(?:in|of|from)\s+(?:ref|\[|the\s+suppl|(?-i:[A-Z][\w-]+)\s+(?:et al|and|\())|"
    r"\s?[—–-]\s?figure supp)?",
    re.IGNORECASE | re.ASCII,
)


class Key(NamedTuple):
    """What "Fig. 2" and "FIGURE 2." have in common."""

    kind: str
    number: str
    series: str = ""

    @property
    def supplementary(self) -> bool:
        return bool(self.series) or bool(re.match(r"[A-Z]+\W?\d", self.number))


class Label(NamedTuple):
    key: Key
    printed: str
    rest: str
    """The text after the label, with any punctuation."""


def opening(text: str) -> Label | None:
    """The label that `text` starts with."""
    if not (match := _LABEL.match(_SPACED_NUMBER.sub(r"\1\2", text))):
        return None
    word = match["word"] or match["last"]
    closed = "".join(word.split())
    number = "".join((match["number"] or match["first"] or "").split()).upper() + (match["panel"] or "").lower()
    series = (match["series"] or match["online"] or "").lower()
    series = "supp" if series.startswith("supp") else series
    if match["supplement"]:
        series += f"supplement {match['supplement']}"
    key = Key(_KIND_OF[closed.casefold()], number, series)
    return Label(key, match[0].replace(word, closed), match.string[match.end() :])


def covered(label: Label) -> set[Key]:
    """The whole figures that a label stands for: 2 for "Figure 2a", and 1 to 4 for "Figures 1–4"."""
    numbers = [int(number) for number in re.findall(r"\d+", label.printed)]
    if label.key.supplementary or not numbers:
        return set()
    return {Key(label.key.kind, str(number)) for number in range(numbers[0], max(numbers) + 1)}


def cited(text: str) -> set[Key]:
    """The paper's own main figures and schemes that the text refers to."""
    return {
        Key(_KIND_OF[match["word"].casefold()], str(int(number)))
        for match in _CITATION.finditer(text)
        if not match["series"] and not match["elsewhere"]
        for number in re.findall(r"\d+", match["numbers"])
    }
