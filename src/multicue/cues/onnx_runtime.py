"""One ONNX Runtime session for each graph in a process, on one thread: the workers are the parallelism."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from multicue.files import replacing

WEIGHT_LEVELS = 63
"""Weights use 7 bits: with 8, sums overflow on CPUs without VNNI, and features would depend on the machine."""


def stored_graph(path: Path, build: Callable[[], bytes]) -> Path:
    """A graph's file, built on first use, so that later runs need not import `onnx`."""
    if not path.exists():
        graph = build()
        with replacing(path) as draft:
            draft.write_bytes(graph)
    return path


def run(graph: Path, values: NDArray[Any]) -> NDArray[np.float32]:
    """The first output of a graph that has one input."""
    loaded = session(graph)
    return np.asarray(
        loaded.run(None, {loaded.get_inputs()[0].name: values.astype(np.float32, order="C")})[0], np.float32
    )


@cache
def session(graph: Path) -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
