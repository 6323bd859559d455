import pytest
from drawings import write_set

from multicue.labeler import Labeler
from multicue.results import write_records


@pytest.fixture(scope="session")
def labelled(tmp_path_factory):
    """A cheap model's file, and its records of 18 drawings with captions."""
    folder = tmp_path_factory.mktemp("drawings")
    table = write_set(folder, 6)
    labeler = Labeler(cues=["pixels", "caption"], jobs=1).fit(table)
    labeler.save(folder / "drawings.multicue")
    return folder / "drawings.multicue", labeler.label(table)


@pytest.fixture
def model(labelled):
    return labelled[0]


@pytest.fixture
def results(labelled, tmp_path):
    write_records(labelled[1], tmp_path / "results.csv")
    return tmp_path / "results.csv"
