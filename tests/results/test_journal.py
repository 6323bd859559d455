import os
import subprocess
import sys
import textwrap
from dataclasses import replace

import pytest

from multicue.errors import UsageError
from multicue.readers import Source
from multicue.records import Record
from multicue.results import read_records, run_key, write_records, write_resumably

SOURCES = [[Record(f"{n}a", "x"), Record(f"{n}b", "x", "error" if n == 3 else "ok")] for n in range(20)]
RECORDS = [record for records in SOURCES for record in records]
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals, limits or modes")


def finish(out, key="key"):
    starts = []

    def produce(done):
        starts.append(done)
        return SOURCES[done:]

    assert write_resumably(out, key, produce, private=False) == {"ok": 39, "error": 1}
    assert list(read_records(out)) == RECORDS
    assert list(out.parent.glob(".*")) == []
    return starts[0]


def interrupt(out, after, private=False):
    def produce(done):
        yield from SOURCES[done:after]
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_resumably(out, "key", produce, private=private)
    return out.with_name(f".{out.name}.partial")


def run_script(out, body):
    start = "import os, sys\nfrom multicue.results import *\n"
    script = start + "from multicue.records import Record\n" + f"SOURCES = {SOURCES}\n" + textwrap.dedent(body)
    return subprocess.run([sys.executable, "-c", script, out], capture_output=True, text=True, check=False)


@pytest.mark.parametrize("suffix", [".csv", ".jsonl", ".parquet"])
def test_an_interrupted_run_keeps_the_earlier_output_and_resumes(tmp_path, suffix):
    out = tmp_path / f"out{suffix}"
    write_records(RECORDS[:1], out)
    interrupt(out, 5)
    interrupt(out, 12)
    assert list(read_records(out)) == RECORDS[:1]
    assert finish(out) == 12
    assert finish(out) == 0


def test_a_journal_cut_anywhere_resumes(tmp_path):
    out = tmp_path / "new/out.jsonl"
    journal = interrupt(out, 3)
    whole = journal.read_bytes()
    for length in [*range(0, len(whole), 173), len(whole) - 1]:
        journal.write_bytes(whole[:length])
        assert finish(out) == max(whole[:length].count(b"\n") - 1, 0)
    journal.write_bytes(whole[:-50] + bytes(20) + whole[-30:])
    assert finish(out) == 2


def test_another_key_starts_again(tmp_path, caplog):
    interrupt(tmp_path / "out.csv", 5)
    assert finish(tmp_path / "out.csv", "other") == 0
    assert "Starting again" in caplog.text


@posix
def test_a_killed_run_resumes(tmp_path):
    body = """
        def produce(done):
            yield from SOURCES[:7]
            os.kill(os.getpid(), 9)
        write_resumably(sys.argv[1], "key", produce, private=False)
    """
    assert run_script(tmp_path / "out.csv", body).returncode == -9
    assert not (tmp_path / "out.csv").exists()
    assert finish(tmp_path / "out.csv") == 7


@posix
@pytest.mark.parametrize(("suffix", "done"), [(".csv", 0), (".csv", 20), (".parquet", 20), (".jsonl", 20)])
def test_a_run_out_of_room_says_so_and_resumes(tmp_path, suffix, done):
    body = """
        import resource
        resource.setrlimit(resource.RLIMIT_FSIZE, (1400, 1400))
        write_resumably(sys.argv[1], "key", lambda done: SOURCES[done:], private=False)
    """
    out = tmp_path / f"out{suffix}"
    interrupt(out, done)
    assert "run the same command again" in run_script(out, body).stderr.splitlines()[-1]
    assert not out.exists()
    assert finish(out) >= max(done, 1)


def test_a_second_run_on_one_output_is_refused(tmp_path):
    def produce(done):
        yield SOURCES[0]
        with pytest.raises(UsageError, match="Another run is writing"):
            finish(tmp_path / "out.csv", "other")
        yield from SOURCES[1:]

    write_resumably(tmp_path / "out.csv", "key", produce, private=False)
    assert list(read_records(tmp_path / "out.csv")) == RECORDS


@posix
def test_private_files_are_the_owners_alone(tmp_path):
    out = tmp_path / "out.csv"
    assert interrupt(out, 2, private=True).stat().st_mode & 0o077 == 0
    write_resumably(out, "key", lambda done: SOURCES[done:], private=True)
    assert out.stat().st_mode & 0o077 == 0


def test_the_key_follows_inputs_and_settings(tmp_path):
    file = tmp_path / "a.png"
    file.write_bytes(b"1")
    source, absent = Source("a\udce9", str(file)), Source("PMC1", "PMC1")
    keys = [
        run_key([source, absent], "model", 0.5),
        run_key([absent, source], "model", 0.5),
        run_key([source, absent], "model", 0.6),
        run_key([replace(source, caption="gel"), absent], "model", 0.5),
    ]
    assert keys[0] == run_key([source, absent], "model", 0.5)
    os.utime(file, (1, 1))
    keys.append(run_key([source, absent], "model", 0.5))
    assert len(set(keys)) == len(keys)
