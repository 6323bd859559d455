"""A sample's image at the size and in the mode that a cue wants."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from multicue.records import Sample

SHARED_SIDE = 224
"""The encoder's size. Smaller thumbnails are made from that one, so the whole image is read once."""


def square(sample: Sample, side: int) -> Image.Image:
    """The image stretched to a square, so that none of it is cropped away."""
    assert sample.image is not None
    key = f"square {side}"
    if key not in sample.memo:
        source = square(sample, SHARED_SIDE) if side < SHARED_SIDE else sample.image
        sample.memo[key] = source.resize((side, side), Image.Resampling.BICUBIC)
    image: Image.Image = sample.memo[key]
    return image


def grey(sample: Sample, side: int | None = None) -> NDArray[np.uint8]:
    """Grey levels of the square of that `side`, or of the image as it is."""
    assert sample.image is not None
    return np.asarray((square(sample, side) if side else sample.image).convert("L"))
