import csv
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from multicue.errors import TableError, UsageError
from multicue.taxonomy import Flat, Irma, Paths, Sets, choose_taxonomy

quick = settings(max_examples=60, derandomize=True, deadline=None)


def tree(depth):
    """Every prefix has the children 0, 1 and 2, and a 0 ends the path."""
    prefixes = ["".join(steps) for length in range(depth) for steps in product("12", repeat=length)]
    return dict.fromkeys((prefix + step for prefix in prefixes for step in "012"), 0) | dict.fromkeys(prefixes, 3)


IRMA = Irma([tree(4), tree(3), tree(3), tree(3)])
codes = st.tuples(*(st.text("12", max_size=n).map(lambda text, n=n: text.ljust(n, "0")) for n in (4, 3, 3, 3))).map(
    "-".join
)


def distributions(labels):
    weights = st.dictionaries(labels, st.floats(0.01, 1), min_size=1, max_size=5)
    return weights.map(lambda d: (list(d), np.array(list(d.values())) / sum(d.values())))


def test_the_official_errors(data):
    irma = Irma.from_table(data / "irma" / "codes.txt")
    with (data / "irma" / "error-vectors.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 332
    for row in rows:
        truth, said = row["truth"], row["predicted"]
        error = irma.cost(truth, said) if "-" in truth else irma.axis_error(0, truth, said) / 4
        assert error == pytest.approx(float(row["official_error"]), abs=1e-9), row


@pytest.mark.parametrize(
    ("truth", "said", "error"),
    [
        ("121", "121", 0),
        ("121", "122", 2 / 11),
        ("121", "111", 5 / 11),
        ("121", "1**", 5 / 22),
        ("121", "1*1", 5 / 22),
        ("120", "12*", 0),
        ("121", "2**", 1),
        ("CCC", "121", 0),
    ],
)
def test_axis_errors_worked_by_formula(truth, said, error):
    assert IRMA.axis_error(1, truth, said) == pytest.approx(error)


@quick
@given(codes, codes)
def test_an_irma_error_is_a_share_and_zero_only_when_right(truth, said):
    assert 0 <= IRMA.cost(truth, said) <= 1 + 1e-12
    assert (IRMA.cost(truth, said) == 0) == (truth == said)
    assert IRMA.cost(truth, "unknown") <= 0.5 + 1e-12


@quick
@given(distributions(codes))
def test_no_answer_on_an_axis_costs_less_than_the_one_given(distribution):
    classes, chances = distribution
    answer = IRMA.answer(classes, chances, 0.7)

    def expected(code):
        return chances @ [IRMA.cost(truth, code) for truth in classes]

    for rival in map("".join, product("012*", repeat=3)):
        assert expected(answer) <= expected(answer[:-3] + rival) + 1e-9


def test_irma_gives_wildcards_where_it_is_torn():
    classes = ["1111-111-111-111", "1111-111-121-111", "1111-111-101-111"]
    assert IRMA.answer(classes, np.full(3, 1 / 3), 0.7) == "1111-111-1**-111"
    assert IRMA.answer(classes, np.array([0.9, 0.05, 0.05]), 0.7) == classes[0]


@pytest.mark.parametrize(
    ("label", "message"),
    [("hand", "not a full IRMA code"), ("1111-1**-111-111", "not a full"), ("1111-111-911-111", "no anatomy '911'")],
)
def test_codes_outside_the_table_are_refused(label, message):
    with pytest.raises(TableError, match=message):
        IRMA.tidy([label])


def test_another_file_is_not_taken_for_the_code_table(tmp_path):
    (tmp_path / "codes.txt").write_text("image,label\n", encoding="utf-8")
    with pytest.raises(TableError, match="not an IRMA code table"):
        choose_taxonomy("irma", tmp_path / "codes.txt")
    with pytest.raises(UsageError, match="go together"):
        choose_taxonomy("irma")


@pytest.mark.parametrize(
    ("taxonomy", "classes", "answers"),
    [
        (Flat(), ["CD4+", "N/A", "N/B"], ["CD4+", "unknown", "unknown"]),
        (Paths(), ["limb/arm/wrist", "limb/arm/elbow", "limb/leg"], ["limb/arm/wrist", "limb/arm", "limb"]),
        (Sets(), ["Hand+Wrist", "Hand", "Foot"], ["Hand+Wrist", "Hand", "unknown"]),
    ],
)
def test_answers_get_coarser_as_more_is_asked(taxonomy, classes, answers):
    assert [taxonomy.answer(classes, np.array([0.6, 0.3, 0.1]), least) for least in (0.5, 0.8, 0.95)] == answers


def test_parts_of_labels_get_one_spelling_and_sets_one_order():
    assert Sets().tidy(["Wrist + Hand", "hand+Wrist", "Hand"]) == ["Hand+Wrist", "Hand+Wrist", "Hand"]
    assert Paths().tidy(["Limb/arm/", "limb / leg", "limb"]) == ["limb/arm", "limb/leg", "limb"]


@quick
@given(st.sampled_from([(Flat(), "-"), (Paths(), "/"), (Sets(), "+")]), st.data(), st.floats(0.51, 1))
def test_each_statement_of_an_answer_is_as_sure_as_asked(pair, draws, least):
    taxonomy, separator = pair
    labels = st.lists(st.sampled_from("abc"), min_size=1, max_size=3).map(
        lambda x: taxonomy.tidy([separator.join(x)])[0]
    )
    classes, chances = draws.draw(distributions(labels))
    assert taxonomy.tidy(classes) == classes
    answer = taxonomy.answer(classes, chances, least)
    if answer == "unknown":
        assert chances.max() < least
    else:
        for statement in taxonomy.statements(answer):
            assert chances @ [taxonomy.is_right(truth, statement) for truth in classes] >= least - 1e-6
