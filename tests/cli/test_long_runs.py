import subprocess

import pytest
from command import MULTICUE, records, run
from dask_cluster import cluster, wait_until  # noqa: F401
from drawings import write_set

from multicue.results import read_records


@pytest.fixture(scope="module")
def job(drawn_labels, tmp_path_factory):
    """The arguments of a run that lasts long enough to be stopped, and its records."""
    folder = tmp_path_factory.mktemp("long")
    run("train", drawn_labels, "-o", folder / "model", "--cues", "sift2007")
    arguments = ["label", write_set(folder, 100), "--model", folder / "model"]
    run(*arguments, "-o", folder / "whole.jsonl")
    return arguments, list(read_records(folder / "whole.jsonl"))


def started(arguments, out):
    """The process, once it has written some records."""
    process = subprocess.Popen([*MULTICUE, *map(str, arguments), "-o", out], stderr=subprocess.DEVNULL)
    journal = out.with_name(f".{out.name}.partial")
    wait_until(lambda: journal.exists() and journal.read_bytes().count(b"\n") > 10)
    return process


def test_a_killed_run_resumes_with_one_record_for_each_image(job, tmp_path):
    arguments, expected = job
    out = tmp_path / "out.jsonl"
    out.write_text("an earlier output", encoding="utf-8")
    with started([*arguments, "--jobs", "1"], out) as process:
        process.kill()
    assert out.read_text(encoding="utf-8") == "an earlier output"
    assert "Resuming" in run(*arguments, "-o", out).stderr
    resumed = list(read_records(out))
    assert [(r.id, r.label) for r in resumed] == [(r.id, r.label) for r in expected]
    assert [r.confidence for r in resumed] == pytest.approx([r.confidence for r in expected], abs=2e-4)


def test_a_cluster_that_loses_a_worker_gives_the_local_records(job, tmp_path, cluster):  # noqa: F811
    arguments, expected = job
    with started([*arguments, "--scheduler", cluster.address], tmp_path / "out.jsonl") as process:
        cluster.workers[0].kill()
        assert not (tmp_path / "out.jsonl").exists()
    assert process.returncode == 0
    assert list(read_records(tmp_path / "out.jsonl")) == expected


def test_training_on_a_cluster_gives_the_local_model(job, drawn_labels, tmp_path, cluster):  # noqa: F811
    run("train", drawn_labels, "-o", tmp_path / "model", "--cues", "sift2007", "--scheduler", cluster.address)
    [record] = records("label", drawn_labels.parent / "bars" / "0.png", "--model", tmp_path / "model")
    assert record["model"] == job[1][0].model
