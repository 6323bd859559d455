"""The user's cache folder: weights, compiled code, downloads, and features keyed by content."""

import io
import os
import shutil
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import diskcache
import numpy as np
import platformdirs
from numpy.typing import NDArray

FEATURE_BYTES = 2 * 2**30
"""Past this size the oldest features make way."""

DISPOSABLE = ("features", "papers", "compiled")

TROUBLE = (OSError, sqlite3.DatabaseError, diskcache.Timeout)
"""A cache that is full, busy or damaged only costs time."""

Function = TypeVar("Function", bound=Callable[..., Any])


def folder(name: str) -> Path:
    """A part of the cache. Only its owner can enter it, since features may come from patients' images."""
    root = os.environ.get("MULTICUE_CACHE") or platformdirs.user_cache_dir("multicue")
    path = Path(root, name)
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path


def clear() -> None:
    """Remove all that can be made again without the encoder's download."""
    _store.cache_clear()
    for name in DISPOSABLE:
        shutil.rmtree(folder(name))


def remembered(key: str, compute: Callable[[], NDArray[Any]]) -> NDArray[Any]:
    """The array stored under `key`, computed and stored first if need be."""
    with suppress(*TROUBLE):
        if (stored := _store(folder("features")).get(key)) is not None:
            return cast(NDArray[Any], np.load(io.BytesIO(stored)))
    array = compute()
    np.save(buffer := io.BytesIO(), array)
    with suppress(*TROUBLE):
        _store(folder("features")).set(key, buffer.getvalue())
    return array


def compiled(function: Function) -> Function:
    """Compile with Numba, serial and without the GIL, keeping the code where the user can write."""
    import numba

    config: Any = numba.config
    before, config.CACHE_DIR = config.CACHE_DIR, str(folder("compiled"))
    try:
        return cast(Function, numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")(function))
    finally:
        config.CACHE_DIR = before


@cache
def _store(path: Path) -> diskcache.Cache:
    path.joinpath("cache.db").touch(mode=0o600)
    # Values stay in the database, whose files inherit that mode.
    return diskcache.Cache(path, size_limit=FEATURE_BYTES, disk_min_file_size=FEATURE_BYTES)
