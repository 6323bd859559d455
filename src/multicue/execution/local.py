"""Running batches on this machine."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

from multicue.execution.process import Job, Pool

Submit = Callable[[Sequence[Any]], Callable[[], list[Any]]]
"""Starts a batch, and returns a function that waits for its results."""


class Local:
    """A thread for each process, which feeds it and waits for it."""

    def __init__(self, jobs: int) -> None:
        self._jobs = jobs
        self._pool = Pool(jobs)
        self._threads = ThreadPoolExecutor(jobs, "multicue")

    def slots(self) -> int:
        return self._jobs

    @contextmanager
    def running(self, job: Job) -> Iterator[Submit]:
        abandoned = False

        def run(batch: Sequence[Any]) -> list[Any]:
            return [] if abandoned else self._pool.run(job, batch)

        try:
            yield lambda batch: self._threads.submit(run, batch).result
        finally:
            abandoned = True

    def close(self) -> None:
        self._pool.close()
        self._threads.shutdown(cancel_futures=True)
