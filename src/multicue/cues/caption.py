"""The caption's words and word pairs."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from multicue.cues.cue import Cue, Vector
from multicue.records import Sample

WORD = re.compile(r"\w{2,}")
MOST_TERMS = 8_192
LEAST_CAPTIONS = 2
"""A term of one caption alone cannot help with another, and a model should not give it away."""


@dataclass(frozen=True)
class Caption(Cue):
    """TF-IDF with logarithmic counts, at unit length.

    This is scikit-learn's `TfidfVectorizer` in effect, but labelling would wait longer for its import than for
    the answer.
    """

    kernel = "linear"
    needs = "caption"
    fit_rows = 5_000
    holds = "the words of its caption"

    terms: Sequence[str] = ()
    rarity: Vector | None = None

    def extract(self, sample: Sample) -> Counter[str]:
        words = WORD.findall(unicodedata.normalize("NFKC", sample.record.caption or "").casefold())
        return Counter([*words, *map(" ".join, pairwise(words))])

    def fit(self, extracts: Sequence[Counter[str]], seed: int) -> Self:
        captions = Counter(term for counts in extracts for term in counts)
        # In alphabetical order: the order of first use would spell out the captions.
        terms = sorted(term for term, count in captions.most_common(MOST_TERMS) if count >= LEAST_CAPTIONS)
        rarity = [1 + np.log((1 + len(extracts)) / (1 + captions[term])) for term in terms]
        return replace(self, terms=terms, rarity=np.array(rarity, np.float32))

    def describe(self, extract: Counter[str]) -> Vector:
        assert self.rarity is not None
        known = extract.keys() & self._columns.keys()
        vector = np.zeros(len(self.terms), np.float32)
        vector[[self._columns[term] for term in known]] = 1 + np.log([extract[term] for term in known])
        vector *= self.rarity
        return vector / np.float32(np.linalg.norm(vector) or 1)

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {term: column for column, term in enumerate(self.terms)}
