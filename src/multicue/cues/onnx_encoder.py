"""The user's own image encoder as a cue."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from PIL import Image

from multicue import cache
from multicue.cues.cue import StandardisedCue, Vector
from multicue.cues.onnx_runtime import run, session
from multicue.errors import ModelError, UsageError
from multicue.files import replacing
from multicue.records import Sample

DEFAULTS = {"mean": "0.485,0.456,0.406", "std": "0.229,0.224,0.225"}
"""ImageNet's colour statistics. The file's metadata may give others under the same keys."""
DEFAULT_SIDE = 224


@dataclass(frozen=True)
class OnnxEncoder(StandardisedCue):
    """An ONNX graph from images (1, 3, height, width) to a vector, to tokens, or to a feature map.

    The file is copied into the cache under its hash, so a model pins its content and holds no path.
    """

    holds = "an embedding"

    sha256: str = ""

    @classmethod
    def from_file(cls, path: Path) -> Self:
        """Take a file into the cache, once it has been seen to work."""
        try:
            content = path.read_bytes()
        except OSError as error:
            raise UsageError(f"Cannot read the encoder {path}: {error.strerror}.") from error
        cue = cls(sha256=hashlib.sha256(content).hexdigest())
        with replacing(cue._file) as draft:
            draft.write_bytes(content)
            try:
                embed(draft, Image.new("RGB", (1, 1)))
            except Exception as error:  # ONNX Runtime's errors share no narrower class.
                raise UsageError(
                    f"{path} is not one self-contained ONNX graph from float32 images of shape "
                    f"(1, 3, height, width) to features: {error}"
                ) from error
        return cue

    def prepare(self) -> None:
        if not self._file.is_file():
            raise ModelError(
                f"The model needs the ONNX encoder that it was trained with, whose SHA-256 is {self.sha256}. "
                f"Copy that file to {self._file}."
            )

    def extract(self, sample: Sample) -> Vector:
        image = sample.image
        assert image is not None
        key = f"{self.sha256} {image.size} {hashlib.sha256(image.tobytes()).hexdigest()}"
        self.prepare()  # A cluster's worker has a cache of its own.
        return cache.remembered(key, lambda: embed(self._file, image))

    @property
    def _file(self) -> Path:
        return cache.folder("weights") / Path(f"{self.sha256}.onnx").name


def embed(graph: Path, image: Image.Image) -> Vector:
    """The graph's first output. Of tokens the first is taken, and a feature map is averaged."""
    loaded = session(graph)
    height, width = (n if isinstance(n, int) else DEFAULT_SIDE for n in loaded.get_inputs()[0].shape[2:])
    metadata = DEFAULTS | loaded.get_modelmeta().custom_metadata_map
    mean, spread = (np.array(metadata[key].split(","), np.float32) for key in DEFAULTS)
    levels = np.asarray(image.convert("RGB").resize((width, height), Image.Resampling.BICUBIC), np.float32)
    output = run(graph, ((levels / 255 - mean) / spread).transpose(2, 0, 1)[None])[0]
    return np.asarray(output[0] if output.ndim == 2 else output.reshape(len(output), -1).mean(axis=1))
