"""Getting the encoder: its published weights, checked, and the graph built from them."""

import hashlib
import logging
from pathlib import Path

from multicue import cache
from multicue.cues.onnx_runtime import stored_graph
from multicue.errors import ModelError

log = logging.getLogger(__name__)

REPOSITORY = "facebook/dinov2-small"
REVISION = "ed25f3a31f01632728cabb09d1542f84ab7b0056"
FILE = "model.safetensors"
SHA256 = "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"
GRAPH = f"dinov2-{SHA256[:12]}-1"
"""Names the built graph, and its features in the cache. The last number goes up when the graph changes."""


def check_weights(pinned: str) -> None:
    """Make sure that the weights with this SHA-256 are at hand."""
    if pinned != SHA256:
        raise ModelError(f"The model needs encoder weights {pinned}, not {SHA256}. Train it again.")
    graph_file()


def graph_file() -> Path:
    """The ONNX graph, built on first use."""
    return stored_graph(cache.folder("weights") / f"{GRAPH}.onnx", _build)


def _build() -> bytes:
    from safetensors.numpy import load_file

    from multicue.cues.dinov2.graph import build_graph

    return bytes(build_graph(load_file(weights_file())).SerializeToString())


def weights_file() -> Path:
    """The published weights, downloaded on first use."""
    path = cache.folder("weights") / FILE
    if not path.exists():
        _download(path)
    with path.open("rb") as file:
        found = hashlib.file_digest(file, "sha256").hexdigest()
    if found != SHA256:
        raise ModelError(
            f"{path} is not the expected copy of {REPOSITORY}: its SHA-256 is {found}, not {SHA256}. "
            "Delete it, and run `multicue cache download`."
        )
    return path


def _download(path: Path) -> None:
    from huggingface_hub import hf_hub_download

    log.info("Fetching the encoder %s (88 MB), once.", REPOSITORY)
    try:
        hf_hub_download(REPOSITORY, FILE, revision=REVISION, local_dir=path.parent)
    except Exception as error:  # The hub's client has no one class for what a network can do.
        raise ModelError(
            f"The encoder's weights are not on this machine, and the download failed ({type(error).__name__}). "
            f"Save https://huggingface.co/{REPOSITORY}/resolve/{REVISION}/{FILE} as {path}, or run "
            "`multicue cache download` on a machine with internet and copy its weights folder there."
        ) from error
