import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from dask_cluster import cluster, wait_until  # noqa: F401

from multicue.errors import MulticueError, UsageError
from multicue.execution import Workers


def lost(item, reason):
    return "lost"


def test_a_run_survives_crashes_and_workers_that_come_and_go(cluster, tmp_path, monkeypatch):  # noqa: F811
    def square(batch):
        time.sleep(0.01)
        return [os._exit(1) if n == 7 else (n * n, os.getppid()) for n in batch]

    def arrive(weights):
        with Path("arrivals").open("a", encoding="utf-8") as file:
            file.write(f"{os.getpid()}\n")
        return square

    class Model:
        def __reduce__(self):
            return arrive, (bytes(15_000_000),)

    monkeypatch.chdir(tmp_path)
    results = []
    with Workers(scheduler=cluster.address) as workers:
        for result in workers.map(Model(), range(600), lost):
            results.append(result)
            if len(results) == 100:
                cluster.workers[0].kill()
            if len(results) == 200:
                cluster.workers[1].kill()
                cluster.add_worker(nanny=True)
    assert results.pop(7) == "lost"
    assert [value for value, _ in results] == [n * n for n in range(600) if n != 7]
    assert len({parent for _, parent in results}) == 3
    arrivals = Path("arrivals").read_text(encoding="utf-8").split()
    assert len(arrivals) == len(set(arrivals))


def test_failures_leave_the_cluster_clean_and_say_what_happened(cluster):  # noqa: F811
    def idle():
        return not any(psutil.Process(worker.pid).children() for worker in cluster.workers)

    with Workers(scheduler=cluster.address) as workers, pytest.raises(FileNotFoundError):
        list(workers.map(lambda batch: Path("absent").read_bytes(), range(50), lost))
    wait_until(idle)

    script = (
        "import sys, time; from multicue.execution import Workers;"
        "list(Workers(scheduler=sys.argv[1]).map(lambda batch: time.sleep(600), [1], print))"
    )
    with subprocess.Popen([sys.executable, "-c", script, cluster.address]) as client:
        try:
            wait_until(lambda: not idle())
        finally:
            client.kill()
    wait_until(idle)

    with Workers(scheduler=cluster.address) as workers:
        results = workers.map(list, range(100_000), lost)
        assert next(results) == 0
        cluster.scheduler.terminate()
        with pytest.raises(MulticueError, match="Lost the Dask scheduler"):
            list(results)


def test_an_unreachable_scheduler_is_a_clear_error(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("multicue.execution.cluster.CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(UsageError, match=f"No Dask scheduler answers at {address}"):
            list(Workers(scheduler=address).map(list, [1], lost))
