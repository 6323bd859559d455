"""A small network that gives each patch a kind, learned from what whole figures contain.

Nobody marks the patches, so this is multiple-instance learning with two demands: a patch is of one of the kinds
allowed for it, and each kind that a figure contains holds at least a few of its patches.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from multicue.arrays import Mask, Matrix, softmax
from multicue.cues.kinds.patches import Patches

HIDDEN = 64
EPOCHS = 6
LEAST_STEPS = 100
BATCH = 16
RATE = 3e-3
WITNESSES = 12
"""Patches that a kind should hold: about the smallest panel."""
WITNESS_WEIGHT = 0.5
TOLERANCE = 0.02
"""Added inside logarithms, so that patches which fit no kind, such as stray text, pull only so hard."""


@dataclass(frozen=True)
class Example:
    """A figure's patches and, with shape (256, n_kinds), the kinds that each may have."""

    patches: Patches
    allowed: Mask


@dataclass(frozen=True)
class Network:
    """One hidden layer of rectifiers."""

    first: Matrix
    first_bias: Matrix
    second: Matrix
    second_bias: Matrix

    def hidden(self, tokens: Matrix) -> Matrix:
        return np.maximum(tokens @ self.first + self.first_bias, 0)

    def chances(self, hidden: Matrix) -> Matrix:
        """Shape (n_patches, n_kinds)."""
        return softmax(hidden @ self.second + self.second_bias)


def train_network(examples: Sequence[Example], seed: int) -> Network:
    """Adam, at a rate that rises and then falls to zero. The result takes tokens as they are stored."""
    random = np.random.default_rng(seed)
    some = np.concatenate([example.patches.tokens[::16] for example in examples]).astype(np.float32)
    mean, spread = some.mean(axis=0), some.std(axis=0) + 1
    shapes = [
        (len(mean), HIDDEN),
        (HIDDEN,),
        (HIDDEN, examples[0].allowed.shape[1]),
        examples[0].allowed.shape[1:],
    ]
    weights = [(random.uniform(-1, 1, shape) / np.sqrt(max(shape[0], HIDDEN))).astype(np.float32) for shape in shapes]
    moments = [np.zeros((2, *shape), np.float32) for shape in shapes]
    steps = max(EPOCHS * len(examples) // BATCH, LEAST_STEPS)
    order = np.concatenate([random.permutation(len(examples)) for _ in range(steps * BATCH // len(examples) + 1)])
    for step, batch in enumerate(order[: steps * BATCH].reshape(steps, BATCH), 1):
        tokens = np.concatenate([examples[n].patches.tokens for n in batch], dtype=np.float32)
        tokens -= mean
        tokens *= 1 / spread
        rate = RATE * np.interp(step / steps, [0, 0.3, 1], [0, 1, 0])
        gradients = loss_gradients(Network(*weights), tokens, [examples[n] for n in batch])
        for weight, gradient, (drift, power) in zip(weights, gradients, moments, strict=True):
            drift += 0.1 * (gradient - drift)
            power += 0.001 * (gradient**2 - power)
            weight -= rate * drift / (1 - 0.9**step) / (np.sqrt(power / (1 - 0.999**step)) + 1e-8)
    first = weights[0] / spread[:, None]
    return Network(first, weights[1] - mean @ first, weights[2], weights[3])


def loss_gradients(network: Network, tokens: Matrix, batch: Sequence[Example]) -> list[Matrix]:
    """The gradient of the batch's mean loss, for each of the network's fields."""
    hidden = network.hidden(tokens)
    chances = network.chances(hidden)
    slopes = np.concatenate([_slopes(c, e) for c, e in zip(np.split(chances, len(batch)), batch, strict=True)])
    at_logits = chances * (slopes - (chances * slopes).sum(axis=1, keepdims=True)) / len(batch)
    at_hidden = (at_logits @ network.second.T) * (hidden > 0)
    return [tokens.T @ at_hidden, at_hidden.sum(axis=0), hidden.T @ at_logits, at_logits.sum(axis=0)]


def _slopes(chances: Matrix, example: Example) -> Matrix:
    """The derivative, by each chance, of the two demands' negative log probabilities."""
    ink, allowed = example.patches.ink[:, None], example.allowed
    fitting = (chances * allowed).sum(axis=1, keepdims=True) + TOLERANCE
    slopes: Matrix = -((allowed & ink) / fitting) / np.float32(ink.sum())
    for kind in np.flatnonzero((allowed & ink).any(axis=0)):
        seen = chances[:, kind] * ink[:, 0]
        witnesses = seen.argpartition(-WITNESSES)[-WITNESSES:]
        slopes[witnesses, kind] -= WITNESS_WEIGHT * ink[witnesses, 0] / (seen[witnesses].sum() + WITNESSES * TOLERANCE)
    return slopes
