"""The short form of a Creative Commons licence, from its address or its wording."""

import re

_ADDRESS = re.compile(r"creativecommons\.org/licen[sc]es/(by(?:-?(?:nc|nd|sa))*)")
_SHORT = re.compile(r"(?:(?<![A-Z])CC|Commons)[\s-]?(BY(?:[\s-]+(?:NC|ND|SA)\b)*)(?![A-Za-z])")
_NAME = re.compile(
    r"creativecommons?(?:licen[sc]e)?attribution((?:licen[sc]e|noncommercial|noderiv(?:atives?|s)?|sharealike|\d)*)"
)
_DEDICATION = re.compile(r"publicdomain/zero|cc0(?!\d)|creativecommonspublicdomain")
_TERMS = {"NC": "nc|noncommercial", "ND": "nd|noderiv", "SA": "sa|sharealike"}


def creative_commons(text: str) -> str | None:
    """`CC BY`, `CC BY-NC-ND`, `CC0` and so on, or None if the text names none of them.

    An attribution licence comes before CC0, which many papers add for their data alone.
    """
    closed = re.sub(r"[\s\x02\xad]", "", text).lower()  # Addresses and names break across lines.
    letters = re.sub(r"[\W_]", "", closed)
    found = [match[1] for match in (_ADDRESS.search(closed), _SHORT.search(text), _NAME.search(letters)) if match]
    if not found:
        return "CC0" if _DEDICATION.search(closed) else None
    terms = " ".join(found).lower().replace("licence", "")
    return "-".join(["CC BY", *(short for short, words in _TERMS.items() if re.search(words, terms))])
