"""Running batches on a Dask cluster.

Each Dask worker runs them in worker processes of its own, as a local run does, so a decoder that crashes
never takes a Dask worker with it.
"""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, cast

from distributed import Client, KilledWorker, SchedulerPlugin, WorkerPlugin, get_worker

from multicue.errors import MulticueError, UsageError
from multicue.execution.local import Submit
from multicue.execution.process import Job, Lost, Pool

CONNECT_SECONDS = 10
RECOUNT_SECONDS = 2
"""How often to ask how many workers there are, since they come and go."""

log = logging.getLogger(__name__)


class Cluster:
    """A connection to a scheduler."""

    def __init__(self, address: str) -> None:
        self._address = address
        self._slots, self._counted = 0, float("-inf")
        try:
            self._client = cast(Any, Client)(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise UsageError(
                f"No Dask scheduler answers at {address} ({error}). "
                "Give the address that `dask scheduler` printed, such as tcp://HOST:8786."
            ) from None
        if not self._client.nthreads():
            log.warning("The scheduler at %s has no workers yet. Waiting for them.", address)

    def slots(self) -> int:
        if time.monotonic() - self._counted > RECOUNT_SECONDS:
            with self._connected():
                self._slots = sum(self._client.nthreads().values())
            self._counted = time.monotonic()
        return max(self._slots, 1)

    @contextmanager
    def running(self, job: Job) -> Iterator[Submit]:
        with self._connected():
            self._client.register_plugin(_Sweeper(job.name, self._client.id))
            # A worker that dies just now fails the broadcast, but the others have the plugin.
            with suppress(OSError):
                self._client.register_plugin(_Host(job))
        try:
            yield partial(self._submit, job.name)
        finally:
            if self._client.status == "running":
                with suppress(OSError):
                    self._client.unregister_worker_plugin(job.name)
                    self._client.unregister_scheduler_plugin(job.name)

    def close(self) -> None:
        self._client.close()

    def _submit(self, name: str, batch: Sequence[Any]) -> Callable[[], list[Any]]:
        with self._connected():
            # Bound in advance, or Dask would search the items for tasks and keys.
            future = self._client.submit(partial(_run, name, batch), pure=False)

        def results() -> list[Any]:
            try:
                with self._connected():
                    outcome: list[Any] | Exception = future.result()
            except KilledWorker:
                if len(batch) == 1:
                    return [Lost("several Dask workers in turn died while they held it")]
                return [self._submit(name, [item])()[0] for item in batch]
            if isinstance(outcome, Exception):
                raise outcome
            return outcome

        return results

    @contextmanager
    def _connected(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if self._client.status == "running" and not isinstance(error, OSError | CancelledError):
                raise
            raise MulticueError(
                f"Lost the Dask scheduler at {self._address}. Once it is back, run the same command again."
            ) from error


def _run(name: str, batch: Sequence[Any]) -> list[Any] | Exception:
    """The task's error is returned, so that the client can tell it from Dask's own."""
    host: Any = get_worker().plugins[name]
    try:
        return list(host.pool.run(host.job, batch))
    except Exception as error:
        return error


class _Host(WorkerPlugin):
    """Brings the task to every worker once, also to those that join later."""

    def __init__(self, job: Job) -> None:
        self.name, self.job = job.name, job

    def setup(self, worker: Any) -> None:
        self.pool = Pool(worker.state.nthreads)

    def teardown(self, worker: Any) -> None:
        self.pool.close()


class _Sweeper(SchedulerPlugin):
    """Frees the workers of a task whose client was killed before it could do so."""

    def __init__(self, name: str, client: str) -> None:
        self.name, self.client = name, client

    def remove_client(self, scheduler: Any, client: str) -> None:
        if client == self.client:
            scheduler.remove_plugin(self.name)
            scheduler.loop.add_callback(scheduler.unregister_worker_plugin, None, self.name)
