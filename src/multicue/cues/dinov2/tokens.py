"""Running the encoder on one image."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image

from multicue.cues.onnx_runtime import run

PATCH = 14
GRID = 16
SIDE = PATCH * GRID
WIDTH = 384


def encode(image: Image, graph: Path) -> NDArray[np.float32]:
    """The class token and then the patch tokens, row by row, of a 224×224 image: shape (257, 384).

    Images go one at a time. In a batch, dynamic int8 would make each one's features depend on the others.
    """
    cut = np.asarray(image.convert("RGB")).reshape(GRID, PATCH, GRID, PATCH * 3).swapaxes(1, 2)
    return np.asarray(run(graph, cut.reshape(1, GRID**2, -1))[0])
