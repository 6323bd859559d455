"""How much of each kind a figure shows: in all, in any small region, and in any one panel."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL.Image import Image

from multicue.arrays import Matrix
from multicue.cues.cue import Cue, Vector
from multicue.cues.dinov2.tokens import GRID, SIDE
from multicue.cues.dinov2.weights import SHA256, check_weights
from multicue.cues.encoder import from_tokens
from multicue.cues.kinds.network import Network
from multicue.cues.kinds.patches import Patches, inked, overlaps, patch_bytes
from multicue.cues.thumbnails import square
from multicue.panels import split
from multicue.records import Panel, Sample

REGION = 3
"""Patches along the side of a small region."""
BLANK = 0.01
"""What a blank patch counts for in its panel, beside one with ink."""


@dataclass(frozen=True)
class Figure:
    """`pooling` has a row for each of the `panels`: the share that each patch has in it."""

    square: Image
    patches: Patches
    panels: list[Panel]
    pooling: Matrix


@dataclass(frozen=True)
class Kinds(Cue):
    """Learned from a `contains` column by `learn_kinds`. It reuses the encoder's pass.

    `families`, of shape (n_kinds, n_families), joins the kinds that give a figure the same class: a chart
    beside a heat map is no mix. Each of the `networks` was trained without one part of the figures.
    """

    fit_rows = 1_500
    holds = "how much of each kind of panel it shows"

    weights: str = SHA256
    names: Sequence[str] = ()
    families: Matrix | None = None
    networks: Sequence[Network] = ()

    def prepare(self) -> None:
        check_weights(self.weights)

    def extract(self, sample: Sample) -> Figure:
        assert sample.image is not None
        if "figure" not in sample.memo:
            image = square(sample, SIDE)
            patches = Patches(from_tokens(sample, "patches", patch_bytes), inked(image))
            panels = split(sample.image, sample.record.caption)
            pooling = np.array([overlaps(panel.box, sample.image.size) for panel in panels]) * (patches.ink + BLANK)
            pooling = (pooling / pooling.sum(axis=1, keepdims=True)).astype(np.float32)
            sample.memo["figure"] = Figure(image, patches, panels, pooling)
        figure: Figure = sample.memo["figure"]
        return figure

    def describe(self, extract: Figure) -> Vector:
        assert self.families is not None
        by_kind = self._evidence(extract)
        by_family = _summaries(by_kind @ self.families, extract)
        # Whether a second family is there at all is what makes a mix, whichever the two are.
        leading = np.sort(by_family, axis=1)[:, -2:]
        return np.hstack([_summaries(by_kind, extract), by_family, leading]).ravel()

    def of_panels(self, extract: Figure) -> Matrix:
        """The share of each kind in each panel, of shape (n_panels, n_kinds)."""
        return extract.pooling @ self._evidence(extract)

    def _evidence(self, figure: Figure) -> Matrix:
        tokens = figure.patches.tokens.astype(np.float32)
        return np.asarray(np.mean([network.chances(network.hidden(tokens)) for network in self.networks], axis=0))


def _summaries(evidence: Matrix, figure: Figure) -> Matrix:
    """From (n_patches, n) to (3, n): the root of the share of all ink, the best region, and the best panel."""
    ink = figure.patches.ink
    grid = (evidence * ink[:, None]).reshape(GRID, GRID, -1)
    regions = sliding_window_view(grid, (REGION, REGION), axis=(0, 1)).mean(axis=(3, 4))
    return np.stack(
        [
            np.sqrt(evidence[ink].mean(axis=0)),
            regions.max(axis=(0, 1)),
            (figure.pooling @ evidence).max(axis=0),
        ]
    )
