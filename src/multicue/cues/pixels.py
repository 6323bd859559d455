"""The image itself, very small."""

from dataclasses import dataclass

import numpy as np

from multicue.cues.cue import Cue, Vector
from multicue.cues.thumbnails import grey
from multicue.records import Sample

SIDE = 32


@dataclass(frozen=True)
class Pixels(Cue):
    """32×32 grey levels that sum to one, whatever the image's shape (Tommasi et al. 2007)."""

    kernel = "chi2"
    holds = "a viewable 32×32 copy"

    def extract(self, sample: Sample) -> Vector:
        levels = grey(sample, SIDE).ravel().astype(np.float32)
        return levels / np.float32(max(levels.sum(), 1))
