"""Reading the run of letters, A, B, C..., that labels a figure's panels."""

from dataclasses import dataclass
from itertools import product
from math import inf, log

import numpy as np

from multicue.arrays import Matrix, softmax
from multicue.panels.glyphs import find_glyphs
from multicue.panels.gutters import MIN_SIDE, Pixels
from multicue.panels.network import logits
from multicue.records import Box

ALPHABET = "ABCDEFGHIJKLMNOP"
STYLES = tuple(product((False, True), repeat=2))
"""Whether a label is in lower case, and whether it has a bracket. The network has an output for each
letter of each style, and a last one for anything else."""

CASELESS = [ALPHABET.index(letter) for letter in "CIKOP"]
SHORT = "acemno"
X_HEIGHT = 0.73

MIN_PROBABILITY = 0.04
RIVALS = 5
"""Glyphs kept for each letter. It bounds the search in a figure full of letters, such as an alignment."""

# A run's score adds up evidence in units like those of log odds.
NAMED, UNNAMED, CONTRADICTED = 4.0, 2.0, 0.5
"""A letter's worth when the caption names it, names none, or names only others."""
STROKE = 2.0
"""Any upright stroke passes for an I."""
MISSING = 1.5
ALIGNED = 1.5
DISORDERED = 4.0
MIN_SCORE = 3.0


@dataclass(frozen=True, slots=True)
class Label:
    """A glyph read as a letter."""

    letter: str
    box: Box
    size: float
    """The height of a capital in its font."""
    score: float


def read_letters(grey: Pixels, named: str) -> list[Label]:
    """The most convincing run of labels, or none. `named` holds the letters that the caption names."""
    boxes, looks, standing = find_glyphs(grey)
    probabilities = letter_probabilities(looks)
    heights = boxes[:, 3] - boxes[:, 1]
    worths = np.full(len(ALPHABET), CONTRADICTED if named else UNNAMED)
    worths[[letter in named.upper() for letter in ALPHABET]] = NAMED
    worths[ALPHABET.index("I")] -= STROKE
    best: list[Label] = []
    best_score = MIN_SCORE
    for style, (lower, bracketed) in enumerate(STYLES):
        options: list[list[Label]] = [[] for _ in ALPHABET]
        glyphs, places = np.nonzero(probabilities[:, style] > MIN_PROBABILITY)
        scores = np.log(probabilities[glyphs, style, places]) + standing[glyphs] + 0.5 * bracketed
        scores += worths[places]
        for found in np.argsort(-scores, kind="stable")[: np.sum(scores > -MISSING)].tolist():
            glyph, place = glyphs[found], places[found]
            if len(options[place]) < RIVALS:
                letter = ALPHABET[place].lower() if lower else ALPHABET[place]
                size = int(heights[glyph]) / (X_HEIGHT if letter in SHORT and not bracketed else 1)
                score = float(scores[found])
                options[place].append(Label(letter, tuple(boxes[glyph].tolist()), size, score))
        for first in (label for label in (*options[0], *options[1][:2]) if label.score > 0):
            score, run = _extend(first, options)
            if score > best_score and len(run) > 1:
                best_score, best = score, run
    return best


def letter_probabilities(looks: Matrix) -> Matrix:
    """Of shape (n_glyphs, style, letter). A letter whose two cases look alike counts for both."""
    shares = softmax(logits("letters", looks))[:, :-1].reshape(len(looks), 2, 2, len(ALPHABET))
    shares[..., CASELESS] = shares[..., CASELESS].sum(axis=1, keepdims=True)
    probabilities: Matrix = shares.reshape(len(looks), len(STYLES), len(ALPHABET))
    return probabilities


def _extend(first: Label, options: list[list[Label]]) -> tuple[float, list[Label]]:
    """Add the best-fitting glyph for each later letter, and stop where the score is highest."""
    start = ALPHABET.index(first.letter.upper())
    run, score = [first], first.score - start * MISSING
    best = score, run
    missed = 0
    for rivals in options[start + 1 :]:
        gain, label = max(((_fit(rival, run), rival) for rival in rivals), key=lambda x: x[0], default=(-9, first))
        if gain > -MISSING / 2:
            run, score, missed = [*run, label], score + gain, 0
        elif (missed := missed + 1) > 2:
            break
        else:
            score -= MISSING
        if score > best[0]:
            best = score, run
    return best


def _fit(label: Label, run: list[Label]) -> float:
    """What a label adds to a run: it should match in size, line up with another, and follow the last."""
    left, top, _, bottom = label.box
    size = sum(other.size for other in run) / len(run)
    spacing = max(MIN_SIDE, 2.5 * size)
    if any(abs(left - other.box[0]) < 1.5 * spacing and abs(top - other.box[1]) < spacing for other in run):
        return -inf
    offset = min(min(abs(left - other.box[0]), abs(bottom - other.box[3])) for other in run)
    follows = top > run[-1].box[3] or left > run[-1].box[2]
    mismatch = max(abs(log(label.size / size)) - 1 / size, 0)
    return label.score + ALIGNED * max(1 - offset / size, -0.7) - DISORDERED * (not follows) - min(12 * mismatch, 8)
