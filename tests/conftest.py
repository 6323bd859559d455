import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data():
    """The folder of real data, which is not part of the repository."""
    if not os.environ.get("MULTICUE_DATA"):
        pytest.skip("needs real data: set MULTICUE_DATA")
    return Path(os.environ["MULTICUE_DATA"]).resolve()
