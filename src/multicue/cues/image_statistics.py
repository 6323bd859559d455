"""The four image cues of Rafkind et al. (2006): summaries of grey levels and of edges."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from multicue.arrays import Doubles, Mask
from multicue.cues.cue import StandardisedCue
from multicue.cues.thumbnails import grey
from multicue.records import Sample

EDGE_THRESHOLD = 0.10


@dataclass(frozen=True)
class Intensity(StandardisedCue):
    """Four statistics of the 256-bin histogram of grey levels."""

    def extract(self, sample: Sample) -> Doubles:
        return summarise(np.bincount(grey(sample).ravel(), minlength=256))


@dataclass(frozen=True)
class EdgeDirections(StandardisedCue):
    """Four statistics of the histogram of gradient directions, in 180 bins of a degree.

    Pixels without a gradient have no direction, and are not counted.
    """

    def extract(self, sample: Sample) -> Doubles:
        down, across = sobel(grey(sample))
        degrees = np.degrees(np.arctan2(down, across))[(down != 0) | (across != 0)]
        return summarise(np.bincount(degrees.round().astype(int) % 180, minlength=180))


@dataclass(frozen=True)
class EdgeAxes(StandardisedCue):
    """Four statistics of the edge pixels in each column, and four of those in each row."""

    def extract(self, sample: Sample) -> Doubles:
        found = edges(grey(sample))
        return np.concatenate([summarise(found.sum(axis=0)), summarise(found.sum(axis=1))])


@dataclass(frozen=True)
class EdgeRegions(StandardisedCue):
    """The number of 8-connected regions of edge pixels. Its logarithm, since it spans four decades."""

    def extract(self, sample: Sample) -> Doubles:
        from scipy import ndimage

        return np.log1p([ndimage.label(edges(grey(sample)), structure=np.ones((3, 3)))[1]], dtype=float)


def summarise(counts: NDArray[np.integer]) -> Doubles:
    """Entropy, mean, and 2nd and 3rd moments of a histogram, whose empty bins count as one.

    The paper does not say which moments. These are central, on an axis from 0 to 1 whatever the image's size.
    """
    shares = counts.clip(min=1) / counts.clip(min=1).sum()
    places = np.linspace(0, 1, len(counts))
    mean = shares @ places
    return np.array([-shares @ np.log2(shares), mean, *(shares @ (places - mean) ** n for n in (2, 3))])


def sobel(levels: NDArray[np.uint8]) -> tuple[Doubles, Doubles]:
    """Gradients down and across, scaled as in MATLAB, which the paper used: a step from 0 to 1 gives 1/2."""
    from scipy import ndimage

    down, across = (ndimage.sobel(levels.astype(np.int16), axis) / (8 * 255) for axis in (0, 1))
    return down, across


def edges(levels: NDArray[np.uint8]) -> Mask:
    """Where the gradient passes the threshold. Edges are not thinned: the paper mentions no such step."""
    return np.asarray(np.hypot(*sobel(levels)) > EDGE_THRESHOLD)
