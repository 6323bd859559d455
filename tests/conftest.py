import os
import shutil
from pathlib import Path

import pytest
from drawings import write_set

import multicue
from multicue import cache


@pytest.fixture(scope="session")
def data():
    """The folder of real data, which is not part of the repository."""
    if not os.environ.get("MULTICUE_DATA"):
        pytest.skip("needs real data: set MULTICUE_DATA")
    return Path(os.environ["MULTICUE_DATA"]).resolve()


@pytest.fixture(scope="session", autouse=True)
def _session_cache(tmp_path_factory):
    """Tests keep their features out of the user's cache, and borrow its weights and compiled code."""
    folder = tmp_path_factory.mktemp("cache")
    for part in ("weights", "compiled"):
        shutil.copytree(cache.folder(part), folder / part)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MULTICUE_CACHE", str(folder))
        yield


@pytest.fixture(scope="session")
def drawn_labels(tmp_path_factory):
    """A table of 24 drawn images in three classes, with captions. Tests must not change its folder."""
    return write_set(tmp_path_factory.mktemp("drawn"), 8)


@pytest.fixture(scope="session")
def trained(drawn_labels):
    """The default recipe, trained on `drawn_labels`."""
    return multicue.Labeler().fit(drawn_labels)
