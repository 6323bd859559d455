"""Fitting the kinds cue, which alone among the cues sees labels."""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np
from PIL.Image import Image

from multicue.arrays import Indices, Matrix
from multicue.cues.dinov2.tokens import GRID, encode
from multicue.cues.dinov2.weights import graph_file
from multicue.cues.kinds.cue import Figure, Kinds
from multicue.cues.kinds.mosaics import compose
from multicue.cues.kinds.network import Example, Network, train_network
from multicue.cues.kinds.patches import Patches, inked, patch_bytes
from multicue.execution import Workers


@dataclass(frozen=True)
class Lesson:
    """A training figure, the kinds that it contains, its class if it has one, and its part of the set."""

    figure: Figure
    contains: Sequence[str]
    label: str | None
    part: int


def learn_kinds(lessons: Sequence[Lesson], workers: Workers, seed: int) -> tuple[Kinds, Matrix]:
    """The cue, and each lesson's features from the network that did not see its part.

    A network is too sure of its own training figures. A machine trained on that would trust it too much.
    """
    names = sorted({kind for lesson in lessons for kind in lesson.contains})
    parts = sorted({lesson.part for lesson in lessons})
    examples = [
        (lesson.part, Example(lesson.figure.patches, np.tile(np.isin(names, lesson.contains), (GRID**2, 1))))
        for lesson in lessons
    ]
    examples += _mosaics(lessons, names, workers, seed)

    def without(part: int) -> Network:
        return train_network([example for own, example in examples if own != part], seed + part)

    with ThreadPoolExecutor(workers.jobs) as threads:
        networks = dict(zip(parts, threads.map(without, parts), strict=True))
    cue = Kinds(names=names, families=_families(lessons, names), networks=list(networks.values()))
    return cue, np.array([replace(cue, networks=[networks[x.part]]).describe(x.figure) for x in lessons])


def _mosaics(lessons: Sequence[Lesson], names: list[str], workers: Workers, seed: int) -> list[tuple[int, Example]]:
    """A mosaic for each single-kind figure, made of figures from its own part."""
    random = np.random.default_rng(seed)
    single = [lesson for lesson in lessons if len(lesson.contains) == 1]
    made: list[tuple[int, Image, Indices]] = []
    for part in sorted({lesson.part for lesson in single}):
        own = [lesson for lesson in single if lesson.part == part]
        squares, kinds = [x.figure.square for x in own], [names.index(x.contains[0]) for x in own]
        made += [(part, *compose(squares, kinds, random)) for _ in own]
    encoded = workers.map(_encode, [image for _, image, _ in made], lambda *_: None, "Composing figures")
    return [
        (part, Example(patches, np.eye(len(names), dtype=bool)[kind_of_patch]))
        for (part, _, kind_of_patch), patches in zip(made, encoded, strict=True)
        if patches
    ]


def _encode(mosaics: Sequence[Image]) -> list[Patches | None]:
    return [Patches(patch_bytes(encode(mosaic, graph_file())), inked(mosaic)) for mosaic in mosaics]


def _families(lessons: Sequence[Lesson], names: Sequence[str]) -> Matrix:
    """A kind belongs to the usual class of the figures that hold nothing else, if there are any."""
    pairs = Counter((x.contains[0], x.label) for x in lessons if len(x.contains) == 1 and x.label)
    usual = dict(pair for pair, _ in reversed(pairs.most_common()))
    classes = sorted(set(usual.values()))
    return np.array([[usual.get(name) == label for label in classes] for name in names], np.float32)
