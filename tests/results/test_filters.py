from dataclasses import replace

import pytest
from made_records import FIGURE, SCAN

from multicue.records import Record
from multicue.results import Filter

RECORDS = {"figure": FIGURE, "scan": SCAN, "error": Record("a", "a", "error")}


@pytest.mark.parametrize(
    ("conditions", "expected"),
    [
        ({}, "figure scan error"),
        ({"labels": ["MIX", "ct"]}, "figure scan"),
        ({"labels": ["unknown|ct"]}, "scan"),
        ({"labels": ["ct|axial", "mi"]}, ""),
        ({"kinds": ["Gel", "photo"]}, "figure"),
        ({"kinds": ["gel"], "labels": ["ct"]}, ""),
        ({"min_confidence": 0.75}, "figure"),
        ({"words": ["western  BLOT", "growth"]}, "figure"),
        ({"words": ["blot", "absent"]}, ""),
        ({"licences": ["cc-by"]}, "figure"),
        ({"suspect": True}, "scan"),
        ({"suspect": False}, "figure error"),
    ],
)
def test_records(conditions, expected):
    wanted = Filter(**conditions)
    assert [name for name, record in RECORDS.items() if wanted.matches(record)] == expected.split()


@pytest.mark.parametrize(
    ("conditions", "letters"),
    [({}, "AB"), ({"kinds": ["chart"]}, "B"), ({"min_confidence": 0.8}, "A"), ({"words": ["growth"]}, "B")],
)
def test_panels_are_judged_on_their_own(conditions, letters):
    wanted = Filter(**conditions)
    assert "".join(panel.letter for panel in FIGURE.panels if wanted.matches_panel(FIGURE, panel)) == letters


@pytest.mark.parametrize("licence", ["CC BY-NC 4.0", "CC BY-SA", "CC0", None])
def test_a_licence_never_stands_for_another(licence):
    assert not Filter(licences=["CC BY"]).matches(replace(FIGURE, licence=licence))
