import numpy as np
import pytest

from multicue import cache


@pytest.fixture(autouse=True)
def _empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MULTICUE_CACHE", str(tmp_path))


def test_a_value_is_computed_once_until_the_cache_is_cleared():
    calls = []

    def compute():
        calls.append(1)
        return np.arange(3, dtype=np.int8)

    (cache.folder("weights") / "kept").touch()
    assert [cache.remembered("key", compute).tolist() for _ in range(2)] == [[0, 1, 2]] * 2
    assert len(calls) == 1
    cache.clear()
    cache.remembered("key", compute)
    assert len(calls) == 2
    assert (cache.folder("weights") / "kept").exists()


def test_the_cache_stays_near_its_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "FEATURE_BYTES", 1_000_000)
    for n in range(400):
        cache.remembered(str(n), lambda: np.zeros(20_000, np.int8))
    assert (tmp_path / "features" / "cache.db").stat().st_size < 1_500_000


def test_a_damaged_cache_only_costs_time():
    (cache.folder("features") / "cache.db").write_bytes(b"not a database" * 100)
    assert cache.remembered("key", lambda: np.ones(2)).tolist() == [1, 1]
