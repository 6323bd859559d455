import pytest


@pytest.fixture(autouse=True)
def _own_cache(tmp_path_factory, monkeypatch):
    """Reading DICOM makes a key, which must not land in the user's cache."""
    monkeypatch.setenv("MULTICUE_CACHE", str(tmp_path_factory.mktemp("cache")))
