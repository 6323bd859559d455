"""A real Dask scheduler and workers on loopback. Import the `cluster` fixture into a test module."""

import json
import subprocess
import sys
import time

import pytest


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)


class Cluster:
    """`address` is the scheduler's; `workers` are the processes, so `workers[0].kill()` loses one."""

    def __init__(self, folder):
        self.folder = folder
        self.workers = []
        self._contact = folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", self._contact)

    @property
    def address(self):
        wait_until(lambda: self._contact.exists() and self._contact.read_bytes().rstrip().endswith(b"}"))
        return json.loads(self._contact.read_bytes())["address"]

    def add_worker(self, nanny=False):
        """Start a worker in a folder that is not the client's. Under a nanny it is a daemon process."""
        options = ["--nthreads", "1", "--nanny" if nanny else "--no-nanny", "--local-directory", self.folder]
        self.workers.append(self._start("worker", self.address, *options))

    def client(self):
        from distributed import Client

        return Client(self.address, set_as_default=False)

    def close(self):
        for process in [*self.workers, self.scheduler]:
            process.kill()
            process.wait()

    def _start(self, *arguments):
        # Even without a dashboard, Dask serves a health page, by default on every interface.
        loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        with (self.folder / "log.txt").open("ab") as log:
            command = [sys.executable, "-m", "dask", *arguments, *loopback]
            return subprocess.Popen(command, cwd=self.folder, stdout=log, stderr=log)


@pytest.fixture
def cluster(tmp_path_factory):
    """A scheduler with two workers, which inherit the environment as it is when they start."""
    pytest.importorskip("distributed")
    started = Cluster(tmp_path_factory.mktemp("dask"))
    try:
        started.add_worker()
        started.add_worker()
        with started.client() as client:
            client.wait_for_workers(2, timeout=60)
        yield started
    finally:
        started.close()
