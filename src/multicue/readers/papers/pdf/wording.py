"""What the words around a label say: whether they are a caption, and where it goes on."""

import re
from collections.abc import Container, Iterable

from multicue.readers.papers import labels
from multicue.readers.papers.pdf.words import HYPHEN

_MARK = r"[.:|│\u2223—–•■▪◂▸◀▶◄►-]"
_POINTER = r"""(?:
      (?:(?:figure|legend|caption)\s)*
      cont(?:inued|inues|[’']?d|\.)(?:\s(?:on|from)\s(?:the\s)?\w+\spage|\soverleaf)?
    | (?:see\s)?(?:figure|legend|caption)\son\s(?:the\s)?\w+\spage
    | see\s\w+\spage\sfor\s(?:caption|legend) )"""
_FLAGS = re.IGNORECASE | re.VERBOSE
_LEAD_IN = re.compile(rf"(?:\({_POINTER}\.?\)|[^\w(\[\"“\u2018])*", _FLAGS)
_POINTS_BACK = re.compile(rf"^(?:\s|{_MARK})*(?:[(\[]\s?{_POINTER}\.?\s?[)\]]|{_POINTER}(?:[.:]|$))", _FLAGS)
_POINTS_ON = re.compile(
    rf"""(?: \((?:fig\w*\.?\s?\w+\s)?{_POINTER}\.?\s?\)
           | (?:fig\w*\.?\s?\w+\s|(?<=\.\s)|^)(?=\w+\son\s){_POINTER} )\W*$""",
    _FLAGS,
)
_AFTERWORD = re.compile(
    r"""(?: (?:(?:doi:|full-size\W*|https?://(?:dx\.)?doi\.org/)\s*)+10\.\S+(?:\.[gt]?\d{3}|/fig-\d+)(?!\S)
          | The\sonline\sversion\sof\sthis\sarticle\sincludes ).*""",
    _FLAGS,
)
_PLACEHOLDER = re.compile(r"\W*(about|near|around|goes|to go)?\s?here\b\W*$", re.IGNORECASE)
_LEADER = re.compile(r"\.{5}|(\. ){5}")
_PANELS = re.compile(r"^\s*(?:(?!A (?!shows|and ))\(?[A-Za-z](?:\s?[,–-]\s?[A-Za-z])*\)?(?=\s|$))?")
"""As in "Figure 2 (b) shows", but not the article of "Figure 2 A map of"."""


def label_of(text: str) -> labels.Label | None:
    """The label that opens a line, perhaps after an arrow or "(See figure on previous page.)"."""
    return labels.opening(_LEAD_IN.sub("", text, count=1))


def is_mention(rest: str) -> bool:
    """Whether what follows a label rules a caption out: "B, left)", "about here", or a row of dots."""
    return bool(re.match(r"\s*[,;)\]]|\w|\.\)", rest) or _PLACEHOLDER.match(rest) or _LEADER.search(rest))


def names_panels(rest: str) -> bool:
    """Whether a label goes on as in "Fig. 2a–c Sections of"."""
    return bool(re.match(r"[A-Za-z](?:[,–-] ?[A-Za-z])*\.? [A-Z]", rest))


def is_punctuated(rest: str) -> bool:
    return bool(re.match(rf"\s*{_MARK}", rest))


def reads_on(rest: str) -> bool:
    """Whether the label seems the subject of a sentence, as in "Figure 2 shows"."""
    return not points_back(rest) and bool(re.match(r"\s*[a-z]+\b(?![-\d])", _PANELS.sub("", rest)))


def points_back(rest: str) -> bool:
    """Whether a label is followed by "(continued)", "See next page for caption" or the like."""
    return bool(_POINTS_BACK.match(rest))


def points_on(text: str) -> bool:
    """Whether a line ends with "(legend continued on next page)" or the like."""
    return bool(_POINTS_ON.search(text))


def is_notice(text: str) -> bool:
    """Whether a line does nothing but point to another page."""
    return bool(_POINTS_ON.match(text))


def ends_sentence(text: str) -> bool:
    return bool(re.search(r"[.!?][)\]”\"]*$", text))


def opens_panel(text: str) -> bool:
    return bool(re.match(r"\(?[A-Za-z]([,–-] ?[A-Za-z]| and [A-Za-z])*[).,:] ", text))


def compounds_in(text: str) -> set[str]:
    """The pairs of words that a text joins with a hyphen."""
    return {f"{head}-{tail}" for head, tail in re.findall(r"\b(\w+)-(?=(\w+))", text.lower())}


def caption_text(rest: str, first: Iterable[str], later: Iterable[str], compounds: Container[str]) -> str:
    """A caption from the `rest` of its label's line, the other lines on its `first` page, and more."""
    text = _POINTS_ON.sub("", _POINTS_BACK.sub("", _joined([_POINTS_BACK.sub("", rest), *first], compounds)))
    text = _AFTERWORD.sub("", _joined([text, *later], compounds))
    return re.sub(rf"^(?:\s|{_MARK})+", "", text).strip().replace(HYPHEN, "-")


def _joined(lines: Iterable[str], compounds: Container[str]) -> str:
    """A word broken at the end of a line keeps its hyphen if it has one elsewhere in the paper."""
    joined = ""
    for line in lines:
        if joined.endswith(HYPHEN):
            head, tail = re.split(r"\W", joined[-40:-1])[-1], re.split(r"\W", line)[0]
            own = not (head[-1:].islower() and tail[:1].islower()) or f"{head}-{tail}".lower() in compounds
            joined = joined[:-1] + ("-" if own else "") + line
        else:
            joined += line if re.match(r"\w-", joined[-2:]) else f" {line}"
    return " ".join(joined.split())
