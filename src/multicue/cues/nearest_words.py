"""Giving each SIFT descriptor its nearest visual word.

The nearest word w maximises d·w − |w|²/2. Those products are most of the cue's time, and in bytes they take a
fraction of it. So bytes pick the few words that may be nearest, and floats decide among them.
"""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from multicue import cache
from multicue.arrays import Indices, Matrix, blocks
from multicue.cues.dense_sift import LENGTH
from multicue.cues.onnx_runtime import WEIGHT_LEVELS, session, stored_graph

Scores = NDArray[np.int32]

LEVELS = 255
"""Steps from 0 to 1, which is as large as an entry of a descriptor can be."""
SLACK = 0.012
"""How far a word's rounded score may trail the best and still be tried. A few descriptors in a million, all
nearly ties, then get another word than floats alone would give."""
STRIP = 512
"""Descriptors whose products with the words stay in the processor's cache."""
PRODUCTS = f"""
<ir_version: 10, opset_import: ["" : 21]>
products (float[N, K] descriptors, int8[K, M] words) => (int32[N, M] products) <float step = {{{1 / LEVELS}}}> {{
    levels = QuantizeLinear(descriptors, step)
    products = MatMulInteger(levels, words)
}}
"""


def nearest_words(descriptors: Matrix, vocabulary: Matrix) -> Indices:
    """The index of the nearest word, for descriptors of shape (rows, columns, 128)."""
    rows, halves = descriptors.reshape(-1, LENGTH), (vocabulary**2).sum(axis=1) / 2
    centred = vocabulary - vocabulary.mean(axis=0)  # It shifts all of a descriptor's scores alike, and rounds finer.
    scale = WEIGHT_LEVELS / np.abs(centred).max(initial=0.01)
    codes = np.ascontiguousarray((scale * centred.T).round(), np.int8)
    offsets, slack = (scale * LEVELS * halves).round().astype(np.int32), round(scale * LEVELS * SLACK)
    multiply, words = session(products_graph()), np.empty(len(rows), np.intp)
    for strip in blocks(len(rows), STRIP):
        [products] = multiply.run(None, {"descriptors": rows[strip], "words": codes})
        _decide(_shortlist(products, offsets, slack), rows[strip], vocabulary, halves, words[strip])
    return words.reshape(descriptors.shape[:2])


def products_graph() -> Path:
    def build() -> bytes:
        from onnx.parser import parse_model

        return bytes(parse_model(PRODUCTS).SerializeToString())

    return stored_graph(cache.folder("compiled") / "byte-products-1.onnx", build)


@cache.compiled
def _shortlist(products: Scores, offsets: Scores, slack: int) -> NDArray[np.uint64]:
    """A flag for each word whose score is within `slack` of its row's best. They come in octets, mostly all 0."""
    flags = np.zeros((len(products), -(-len(offsets) // 8) * 8), np.uint8)
    for n in range(len(products)):
        best = np.int32(products[n, 0] - offsets[0])
        for word in range(len(offsets)):
            best = max(best, np.int32(products[n, word] - offsets[word]))
        floor = np.int32(best - slack)
        for word in range(len(offsets)):
            flags[n, word] = np.int32(products[n, word] - offsets[word]) >= floor
    return flags.view(np.uint64)


@cache.compiled
def _decide(octets: NDArray[np.uint64], rows: Matrix, vocabulary: Matrix, halves: Matrix, words: Indices) -> None:
    """Write each row's best word among those that are flagged."""
    flags = octets.view(np.uint8)
    for n in range(len(rows)):
        best = np.float32(-LENGTH)
        for octet in range(octets.shape[1]):
            if not octets[n, octet]:
                continue
            for word in range(8 * octet, 8 * octet + 8):
                if flags[n, word]:
                    score = -halves[word]
                    for k in range(LENGTH):
                        score += rows[n, k] * vocabulary[word, k]
                    if score > best:
                        words[n], best = word, score
