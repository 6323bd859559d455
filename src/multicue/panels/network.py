"""The two small perceptrons that ship with the package. scripts/train_panels.py makes them."""

from functools import cache
from importlib.resources import files

import numpy as np

from multicue.arrays import Matrix


def logits(name: str, features: Matrix) -> Matrix:
    """The named network's outputs, (n_rows, n_outputs), for features of shape (n_rows, n_features)."""
    *hidden, last = layers(name)
    for layer in hidden:
        features = np.maximum(features @ layer[:-1] + layer[-1], 0)
    outputs: Matrix = features @ last[:-1] + last[-1]
    return outputs


@cache
def layers(name: str) -> list[Matrix]:
    """Each layer's weights, with its biases as a last row."""
    with files("multicue.panels").joinpath(f"{name}.npz").open("rb") as file, np.load(file) as stored:
        return [stored[key].astype(np.float32) for key in stored.files]
