"""Cutting items into batches, keeping the workers busy, and handing results back in order."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from multicue.errors import UsageError
from multicue.execution.local import Local
from multicue.execution.process import Job, Lost
from multicue.execution.serve import dumps

if TYPE_CHECKING:
    from multicue.execution.cluster import Cluster

Item = TypeVar("Item")
Result = TypeVar("Result")

TIME_LIMIT = 600.0
"""Seconds for one item: enough for a 1,000-page PDF, or a first compile on a slow machine."""

LARGEST_BATCH = 8
"""Enough to hide the cost of a round trip, and little to redo after a crash."""

BATCHES_LEFT = 32
"""Batches shrink so that this many remain, and the workers finish together."""

BATCHES_AHEAD = 8
"""For each worker: lets the others go on past a slow item, and bounds the results held in memory."""


class Workers:
    """Processes that run a task over items. They start when first needed, and stay until `close`.

    `jobs` defaults to the cores that this process may use. With `scheduler`, the address of a Dask
    scheduler, the cluster's workers do the work instead. `progress` is called with a title, the number of
    items done and their total.
    """

    def __init__(
        self,
        jobs: int | None = None,
        scheduler: str | None = None,
        progress: Callable[[str, int, int], None] | None = None,
        *,
        time_limit: float = TIME_LIMIT,
    ) -> None:
        if jobs is not None and jobs < 1:
            raise UsageError(f"--jobs is {jobs}. Give 1 or more, or leave it out to use every core.")
        self.jobs = jobs or _usable_cores()
        self.scheduler = scheduler
        self.progress = progress or (lambda title, done, total: None)
        self.time_limit = time_limit
        self._backend: Local | Cluster | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """End the processes without waiting for their work."""
        backend, self._backend = self._backend, None
        if backend:
            backend.close()

    def map(
        self,
        task: Callable[[Sequence[Item]], list[Result]],
        items: Sequence[Item],
        lost: Callable[[Item, str], Result],
        title: str = "",
    ) -> Iterator[Result]:
        """Yield one result for each item, in order.

        `task` turns a batch of items into as many results, and is sent to each worker once. What it raises
        is raised here. An item that crashes or hangs its process yields `lost(item, reason)` instead.
        """
        if not items:
            return
        backend = self._backend = self._backend or self._connect()
        self.progress(title, 0, len(items))
        waiting = _batches(items)
        started: deque[tuple[list[Item], Callable[[], list[Any]]]] = deque()
        done = 0
        with backend.running(Job(dumps(task), str(Path.cwd()), self.time_limit)) as submit:
            while done < len(items):
                room = max(0, BATCHES_AHEAD * backend.slots() - len(started))
                started.extend((batch, submit(batch)) for batch in islice(waiting, room))
                batch, results = started.popleft()
                for item, result in zip(batch, results(), strict=True):
                    done += 1
                    self.progress(title, done, len(items))
                    yield lost(item, result.reason) if isinstance(result, Lost) else result

    def _connect(self) -> Local | Cluster:
        if self.scheduler is None:
            return Local(self.jobs)
        try:
            from multicue.execution.cluster import Cluster
        except ModuleNotFoundError as error:
            raise UsageError(
                f"--scheduler needs Dask, and {error.name} is missing. Install the extra: multicue[cluster]."
            ) from None
        return Cluster(self.scheduler)


def _batches(items: Sequence[Item]) -> Iterator[list[Item]]:
    """The cuts ignore the number of workers, so that it cannot change even a result's rounding."""
    rest, left = iter(items), len(items)
    while batch := list(islice(rest, min(max(left // BATCHES_LEFT, 1), LARGEST_BATCH))):
        left -= len(batch)
        yield batch


def _usable_cores() -> int:
    from joblib import cpu_count  # It heeds affinity and a container's quota.

    return int(cpu_count())
