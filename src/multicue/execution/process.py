"""Worker processes as their parent sees them.

The pools of `multiprocessing` and loky cannot tell which item killed a process, lose every other process's
work with it, and cannot start inside a Dask worker. A plain subprocess has none of these limits.
"""

import logging
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import dataclass, field
from queue import LifoQueue
from typing import Any
from uuid import uuid4

from multicue.errors import MulticueError
from multicue.execution.serve import dumps, send

ONE_THREAD = dict.fromkeys(
    (
        "OMP_NUM_THREADS",
        "OPENBLAS_NUM_THREADS",
        "MKL_NUM_THREADS",
        "BLIS_NUM_THREADS",
        "VECLIB_MAXIMUM_THREADS",
        "NUMBA_NUM_THREADS",
    ),
    "1",
)
SERVE = "from multicue.execution.serve import serve; serve()"
GUARD = "import os, sys; sys.stdin.read(); os.kill(int(sys.argv[1]), 9)"
"""Kills a worker once the parent is gone. A thread could not, while a hung decoder holds the GIL."""


@dataclass(frozen=True)
class Job:
    """A pickled task, the folder that its relative paths start from, and the seconds a batch may take."""

    task: bytes = field(repr=False)
    folder: str
    time_limit: float
    name: str = field(default_factory=lambda: f"multicue-{uuid4().hex}")


@dataclass(frozen=True)
class Lost:
    """Stands for the result of an item that took its process down."""

    reason: str


class _DiedError(Exception):
    pass


class _HungError(_DiedError):
    pass


class Process:
    """One worker process, started when first needed and again after each crash."""

    def __init__(self) -> None:
        self._children: list[subprocess.Popen[bytes]] = []
        self._loaded: str | None = None
        self._closed = False
        self._lock = threading.Lock()

    def run(self, job: Job, batch: Sequence[Any], *, again: bool = False) -> list[Any]:
        """A result for each item, or `Lost` for one that fails when tried alone.

        A crash is tried again, since an earlier item or the system may have been the cause.
        """
        self._load(job)
        try:
            results: list[Any] = self._ask("batch", dumps(batch), job)
        except _DiedError as death:
            if len(batch) == 1 and (again or isinstance(death, _HungError)):
                return [Lost(str(death))]
            return [self.run(job, [item], again=True)[0] for item in batch]
        if len(results) != len(batch):
            raise ValueError(f"The task gave {len(results)} results for {len(batch)} items.")
        return results

    def close(self) -> None:
        """End the process at once, even while another thread waits for its answer."""
        self._closed = True
        self._stop()

    def _load(self, job: Job, *, again: bool = False) -> None:
        if self._loaded == job.name:
            return
        try:
            self._ask("task", job.task, job)
        except _DiedError as death:
            if again:
                raise MulticueError(
                    f"A worker process could not start: {death}. If memory is short, lower --jobs."
                ) from None
            self._load(job, again=True)
        self._loaded = job.name

    def _ask(self, kind: str, payload: bytes, job: Job) -> Any:
        worker = self._start()
        assert worker.stdin
        assert worker.stdout
        started = time.monotonic()
        try:
            send(worker.stdin, kind, (payload, job.folder, job.time_limit))
            while (reply := pickle.load(worker.stdout))[0] == "log":
                name, level, message = reply[1]
                logging.getLogger(name).log(level, "%s", message)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            self._stop()
            if time.monotonic() - started >= job.time_limit:
                raise _HungError(f"no answer within {job.time_limit:g} seconds") from None
            code = worker.returncode
            cause = f"signal {-code}" if code and code < 0 else f"exit code {code}"
            raise _DiedError(f"the process crashed ({cause})") from None
        if reply[0] == "raised":
            raise reply[1]
        return reply[1]

    def _start(self) -> subprocess.Popen[bytes]:
        with self._lock:
            if self._closed:
                raise CancelledError
            if not self._children:
                environment = os.environ | ONE_THREAD | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
                self._children.append(_python("-P", "-c", SERVE, env=environment))
                self._children.append(_python("-I", "-S", "-c", GUARD, str(self._children[0].pid)))
            return self._children[0]

    def _stop(self) -> None:
        with self._lock:
            self._loaded = None
            while self._children:
                child = self._children.pop()
                child.kill()
                child.wait()
                for pipe in filter(None, (child.stdin, child.stdout)):
                    with suppress(OSError):  # Closing flushes what the dead process never read.
                        pipe.close()


class Pool:
    """Processes for several threads to share. The last one used goes first, so few items start few."""

    def __init__(self, size: int) -> None:
        self._processes = [Process() for _ in range(size)]
        self._idle: LifoQueue[Process] = LifoQueue()
        for process in self._processes:
            self._idle.put(process)

    def run(self, job: Job, batch: Sequence[Any]) -> list[Any]:
        process = self._idle.get()
        try:
            return process.run(job, batch)
        finally:
            self._idle.put(process)

    def close(self) -> None:
        for process in self._processes:
            process.close()


def _python(*arguments: str, env: dict[str, str] | None = None) -> subprocess.Popen[bytes]:
    """Start Python outside the terminal's process group, so that Ctrl-C reaches the parent alone."""
    return subprocess.Popen(
        [sys.executable, *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=env,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )
