"""The vision transformer as an ONNX graph, written out from its weights so that PyTorch is not needed."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

from multicue.cues.dinov2.tokens import GRID, PATCH, WIDTH
from multicue.cues.onnx_runtime import WEIGHT_LEVELS

Array = NDArray[Any]

LAYERS = 12
HEADS = 6
PATCH_LAYER = 9
"""Patch tokens of this layer say more about their own place than those of the last."""
SMOOTHING = 0.75
"""How much of a layer norm's gain moves into the next weights, which evens out what is quantised."""
RUNTIME = "com.microsoft"


class _Graph:
    """Collects nodes. An input is the name of an earlier output, or a constant."""

    def __init__(self, weights: Mapping[str, Array], quantised: bool) -> None:
        self.weights = weights
        self.quantised = quantised
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def op(self, kind: str, *inputs: str | Array, **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        self.nodes.append(helper.make_node(kind, names, [f"n{len(self.nodes)}"], **attributes))
        return str(self.nodes[-1].output[0])

    def pair(self, name: str) -> tuple[Array, Array]:
        return self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]

    def norm(self, x: str, name: str, divisor: Array | float = 1.0) -> str:
        gain, bias = self.pair(name)
        return self.op("LayerNormalization", x, gain / divisor, bias / divisor, epsilon=1e-6)

    def linear(self, x: str, weight: Array, bias: Array) -> str:
        if not self.quantised:
            return self.op("Add", self.op("MatMul", x, weight.T), bias)
        scales = np.abs(weight).max(axis=1).clip(min=1e-12) / WEIGHT_LEVELS
        steps = (weight.T / scales).round().astype(np.int8)
        return self.op("DynamicQuantizeMatMul", x, steps, scales, "", bias, domain=RUNTIME)

    def norm_then_linear(self, x: str, norm: str, *linears: str) -> list[str]:
        moved = np.abs(self.pair(norm)[0]) ** SMOOTHING + 1e-6
        x = self.norm(x, norm, moved)
        return [self.linear(x, weight * moved, bias) for weight, bias in map(self.pair, linears)]

    def add_branch(self, x: str, branch: str, linear: str, layer_scale: str) -> str:
        (weight, bias), scale = self.pair(linear), self.weights[f"{layer_scale}.lambda1"]
        return self.op("Add", x, self.linear(branch, weight * scale[:, None], bias * scale))

    def first_token(self, x: str) -> str:
        return self.op("Gather", x, np.array([0]), axis=1)

    def _constant(self, value: Array) -> str:
        self.constants.append(numpy_helper.from_array(np.ascontiguousarray(value), f"c{len(self.constants)}"))
        return self.constants[-1].name


def build_graph(weights: Mapping[str, Array], quantised: bool = True) -> onnx.ModelProto:
    """From `patches` of shape (1, 256, 588), with RGB levels from 0 to 255, to tokens of shape (1, 257, 384).

    The first token is the last layer's class token, and the others are `PATCH_LAYER`'s patch tokens.
    """
    graph = _Graph(weights, quantised)
    x = _embed(graph, "patches")
    for layer in range(LAYERS):
        x = _block(graph, x, f"encoder.layer.{layer}", is_last=layer + 1 == LAYERS)
        if layer + 1 == PATCH_LAYER:
            patches = graph.op("Gather", x, np.arange(1, GRID**2 + 1), axis=1)
    tokens = graph.norm(graph.op("Concat", x, patches, axis=1), "layernorm")
    ends = [
        [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)]
        for name, shape in (("patches", (1, GRID**2, 3 * PATCH**2)), (tokens, (1, GRID**2 + 1, WIDTH)))
    ]
    return helper.make_model(
        helper.make_graph(graph.nodes, "dinov2", ends[0], ends[1], graph.constants),
        opset_imports=[helper.make_opsetid("", 23), helper.make_opsetid(RUNTIME, 1)],
        ir_version=10,
    )


def _embed(graph: _Graph, patches: str) -> str:
    """Project the patches, with ImageNet's colour normalisation folded in, and add their positions."""
    mean, spread = 255 * np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32)
    weight, bias = graph.pair("embeddings.patch_embeddings.projection")
    weight = weight.transpose(0, 2, 3, 1) / spread
    bias = bias - (weight * mean).sum(axis=(1, 2, 3))
    positions = graph.weights["embeddings.position_embeddings"][0]
    side = int(np.sqrt(len(positions)))
    trained = positions[1:].T.reshape(1, WIDTH, side, side)
    resized = graph.op("Resize", trained, "", "", np.array([1, WIDTH, GRID, GRID]), mode="cubic")
    places = graph.op("Transpose", graph.op("Reshape", resized, np.array([1, WIDTH, -1])), perm=[0, 2, 1])
    x = graph.op("Add", graph.op("MatMul", patches, weight.reshape(WIDTH, -1).T), graph.op("Add", places, bias))
    return graph.op("Concat", graph.weights["embeddings.cls_token"] + positions[0], x, axis=1)


def _block(graph: _Graph, x: str, name: str, is_last: bool) -> str:
    parts = (f"{name}.attention.attention.{part}" for part in ("query", "key", "value"))
    query, key, value = graph.norm_then_linear(x, f"{name}.norm1", *parts)
    if is_last:  # Only the class token is read after it.
        x, query = graph.first_token(x), graph.first_token(query)
    attended = graph.op("Attention", query, key, value, q_num_heads=HEADS, kv_num_heads=HEADS)
    x = graph.add_branch(x, attended, f"{name}.attention.output.dense", f"{name}.layer_scale1")
    [hidden] = graph.norm_then_linear(x, f"{name}.norm2", f"{name}.mlp.fc1")
    return graph.add_branch(x, graph.op("Gelu", hidden), f"{name}.mlp.fc2", f"{name}.layer_scale2")
