import logging
import os
import signal
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import psutil
import pytest
from dask_cluster import wait_until

from multicue.errors import MulticueError, TableError, UsageError
from multicue.execution import Workers


def lost(item, reason):
    return f"{item}: {reason}"


@pytest.fixture(scope="module")
def workers():
    with Workers(2) as shared:
        yield shared


def test_results_come_in_order_with_progress():
    calls = []
    with Workers(2, progress=lambda *call: calls.append(call)) as workers:
        results = list(workers.map(lambda batch: [n * n for n in batch], range(500), lost, "Squares"))
    assert results == [n * n for n in range(500)]
    assert calls == [("Squares", done, 500) for done in range(501)]


def test_one_item_starts_one_process_which_is_kept_then_ended():
    before = set(psutil.Process().children())
    with Workers(4) as workers:
        assert list(workers.map(list, [], lost)) == []
        assert set(psutil.Process().children()) == before
        pids = {pid for _ in range(3) for pid in workers.map(lambda batch: [os.getpid()], [0], lost)}
    assert len(pids) == 1
    assert os.getpid() not in pids
    assert set(psutil.Process().children()) == before


def test_few_items_use_every_process(workers, tmp_path):
    def meet(batch):
        (tmp_path / str(os.getpid())).touch()
        while len(list(tmp_path.iterdir())) < 2:
            time.sleep(0.01)
        return [os.getpid()]

    assert len(set(workers.map(meet, [0, 1], lost))) == 2


def test_batches_do_not_depend_on_jobs(workers):
    task = lambda batch: [tuple(batch)] * len(batch)  # noqa: E731
    with Workers(1) as single:
        assert list(single.map(task, range(300), lost)) == list(workers.map(task, range(300), lost))


def test_task_is_unpickled_once_per_process(workers, tmp_path):
    def arrive():
        with (tmp_path / "arrivals").open("a", encoding="utf-8") as file:
            file.write(f"{os.getpid()}\n")
        return list

    class Model:
        def __reduce__(self):
            return arrive, ()

    assert list(workers.map(Model(), range(400), lost)) == list(range(400))
    arrivals = (tmp_path / "arrivals").read_text(encoding="utf-8").split()
    assert 1 <= len(arrivals) == len(set(arrivals))


def test_work_ahead_of_the_consumer_is_bounded(tmp_path):
    def touch(batch):
        return [(tmp_path / str(n)).touch() for n in batch]

    with Workers(1) as workers:
        results = workers.map(touch, range(10_000), lost)
        next(results)
        list(workers.map(list, [0], lost))  # Queues behind all that was started.
        assert len(list(tmp_path.iterdir())) == 64


def test_a_crash_costs_one_item(workers):
    def fragile(batch):
        return [os._exit(3) if n in (13, 14, 299) else n for n in batch]

    expected = [f"{n}: the process crashed (exit code 3)" if n in (13, 14, 299) else n for n in range(300)]
    assert list(workers.map(fragile, range(300), lost)) == expected


def test_a_process_killed_from_outside_costs_nothing():
    with Workers(1) as workers:
        for pid in workers.map(lambda batch: [os.getpid()], [0], lost):
            psutil.Process(pid).kill()
        assert list(workers.map(list, [1, 2], lost)) == [1, 2]


def test_a_hang_that_holds_the_gil_costs_one_item():
    with Workers(1, time_limit=1) as workers:
        results = list(workers.map(lambda batch: [sum(range(n)) for n in batch], [3, 10**15, 4], lost))
    assert results == [3, f"{10**15}: no answer within 1 seconds", 6]


def test_a_task_that_cannot_load_is_an_error_and_not_lost_items():
    class Model:
        def __reduce__(self):
            return os._exit, (9,)

    with Workers(1) as workers, pytest.raises(MulticueError, match=r"could not start.*exit code 9"):
        list(workers.map(Model(), range(5), lost))


@pytest.mark.parametrize("kind", [TableError, KeyError, OSError, EOFError])
def test_errors_propagate_as_themselves(workers, kind):
    def fail(batch):
        raise kind("cause")

    with pytest.raises(kind, match="cause") as caught:
        list(workers.map(fail, range(100), lost))
    assert "in fail" in caught.value.__notes__[0]
    assert list(workers.map(list, [1], lost)) == [1]


def test_a_wrong_number_of_results_is_a_bug(workers):
    with pytest.raises(ValueError, match="0 results for 1 items"):
        list(workers.map(lambda batch: [], [1], lost))


def test_processes_use_one_thread_and_the_current_folder(workers, tmp_path, monkeypatch):
    def look(batch):
        import numpy  # noqa: F401
        from threadpoolctl import threadpool_info

        return [({pool["num_threads"] for pool in threadpool_info()}, Path.cwd())]

    monkeypatch.chdir(tmp_path)
    assert list(workers.map(look, [0], lost)) == [({1}, tmp_path)]


def test_only_the_log_leaves_a_worker(capfd, caplog):
    def noisy(batch):
        os.write(1, b"Doe^Jane")
        os.write(2, b"Doe^Jane")
        logging.getLogger("multicue.noisy").warning("100%s sure", "%")
        return batch

    with Workers(1) as workers:
        assert list(workers.map(noisy, [1], lost)) == [1]
    assert caplog.messages == ["100% sure"]
    assert capfd.readouterr() == ("", "")


def test_jobs_must_be_positive():
    assert Workers().jobs >= 1
    with pytest.raises(UsageError, match="--jobs is 0"):
        Workers(0)


def test_missing_dask_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.delitem(sys.modules, "multicue.execution.cluster", raising=False)
    with pytest.raises(UsageError, match=r"multicue\[cluster\]"):
        list(Workers(scheduler="unused").map(list, [1], lost))


@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_busy_workers_end_with_a_script_that_has_no_main_guard(tmp_path, name):
    script = """
        import pathlib, signal
        from multicue.execution import Workers

        def hang(batch):
            pathlib.Path("busy").touch()
            return [sum(range(10**15))]

        signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            with Workers(1) as workers:
                list(workers.map(hang, range(9), print))
        except KeyboardInterrupt:
            pass
    """
    (tmp_path / "script.py").write_text(textwrap.dedent(script), encoding="utf-8")
    command = [sys.executable, "script.py"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, start_new_session=True) as parent:
        wait_until((tmp_path / "busy").exists)
        children = psutil.Process(parent.pid).children()
        os.killpg(parent.pid, getattr(signal, name))
        assert parent.communicate(timeout=30)[1] == b""
    assert children
    for child in children:
        wait_until(lambda child=child: _ended(child))


def _ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
