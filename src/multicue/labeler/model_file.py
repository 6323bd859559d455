"""The model file: a zip of `model.json`, its SHA-256, and arrays named by theirs. No pickle, no import paths.

In the JSON a dataclass is {"type": name, "fields": {...}}, where the name is one of `TYPES` or of a cue. An
array is {"array": sha256}, and a mapping is {"items": {...}}.
"""

import hashlib
import io
import json
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np

from multicue.cues import FEATURE_VERSION, Cue, cue_type, type_name
from multicue.cues.kinds.network import Network
from multicue.errors import ModelError
from multicue.files import replacing, writing
from multicue.fusion.calibration import Calibration
from multicue.fusion.familiarity import Familiarity
from multicue.fusion.heads import Head, PresenceHead
from multicue.fusion.machines import Accumulation, Machine, Stack
from multicue.kernels import Kernel
from multicue.labeler.model import Axis, Contents, Model
from multicue.labeler.recipes import Recipe
from multicue.labeler.references import Quantised
from multicue.taxonomy import Flat, Irma, Paths, Sets

FORMAT = 1
MANIFEST = "model.json"
CHECKSUM = "model.sha256"
LARGEST = 2 * 2**30
"""Bytes, unpacked. A model of 12,000 images in 116 classes has about 60 MB."""

TYPES = {
    kind.__name__: kind
    for kind in (
        *(Model, Recipe, Network, Axis, Contents, Quantised, Flat, Paths, Sets, Irma),
        *(Head, PresenceHead, Calibration, Familiarity, Machine, Accumulation, Stack, Kernel),
    )
}
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, ValueError, TypeError, RuntimeError)


def content_hash(model: Model) -> str:
    """The same for equal models, wherever and whenever they are saved."""
    return _members(model)[CHECKSUM].decode()


def save_model(model: Model, path: Path) -> None:
    with writing(path), replacing(path.resolve()) as draft, zipfile.ZipFile(draft, "w") as archive:
        for name, content in _members(model).items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)


def load_model(path: Path) -> tuple[Model, str]:
    """The model and its content hash."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > LARGEST:
                raise ModelError(f"{path} unpacks to more than the {LARGEST >> 30} GiB that a model may have.")
            _check_versions(manifest := json.loads(archive.read(MANIFEST)), path)
            digest = archive.read(CHECKSUM).decode()
            _read_checked(archive, MANIFEST, digest)
            model = _decode(manifest["model"], archive)
            if not isinstance(model, Model):
                raise TypeError("it holds no model")
            return model, digest
    except OSError as error:
        raise ModelError(f"{path} cannot be opened: {error.strerror or error}.") from error
    except DAMAGE as error:
        raise ModelError(
            f"{path} is not a multicue model, or was cut off or altered ({error}). Copy or train it again."
        ) from error


def _check_versions(manifest: Mapping[str, Any], path: Path) -> None:
    for what, supported in (("format", FORMAT), ("features", FEATURE_VERSION)):
        if manifest[what] != supported:
            advice = "Upgrade multicue" if manifest[what] > supported else "Train it again"
            raise ModelError(
                f"{path} has {what} of version {manifest[what]}, and this multicue reads {supported}. {advice}."
            )


def _members(model: Model) -> dict[str, bytes]:
    arrays: dict[str, bytes] = {}
    manifest = {"format": FORMAT, "features": FEATURE_VERSION, "model": _encode(model, arrays)}
    text = json.dumps(manifest, allow_nan=False).encode()
    return {MANIFEST: text, CHECKSUM: _sha256(text).encode(), **arrays}


def _encode(value: Any, arrays: dict[str, bytes]) -> Any:
    if is_dataclass(value):
        name = f"cue:{type_name(value)}" if isinstance(value, Cue) else type(value).__name__
        return {
            "type": name,
            "fields": {f.name: _encode(getattr(value, f.name), arrays) for f in fields(value)},
        }
    if isinstance(value, np.ndarray):
        np.save(buffer := io.BytesIO(), np.ascontiguousarray(value), allow_pickle=False)
        digest = _sha256(buffer.getvalue())
        arrays[f"arrays/{digest}.npy"] = buffer.getvalue()
        return {"array": digest}
    if isinstance(value, Mapping):
        return {"items": {key: _encode(item, arrays) for key, item in value.items()}}
    if isinstance(value, list | tuple):
        return [_encode(item, arrays) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def _decode(value: Any, archive: zipfile.ZipFile) -> Any:
    match value:
        case {"type": str(name), "fields": dict(values)}:
            kind = cue_type(name.removeprefix("cue:")) if name.startswith("cue:") else TYPES[name]
            return kind(**{key: _decode(item, archive) for key, item in values.items()})
        case {"array": digest}:
            content = _read_checked(archive, f"arrays/{digest}.npy", digest)
            return np.load(io.BytesIO(content), allow_pickle=False)
        case {"items": dict(items)}:
            return {key: _decode(item, archive) for key, item in items.items()}
        case list():
            return [_decode(item, archive) for item in value]
    return value


def _read_checked(archive: zipfile.ZipFile, name: str, digest: str) -> bytes:
    if _sha256(content := archive.read(name)) != digest:
        raise ValueError(f"{name} does not match its checksum")
    return content


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
