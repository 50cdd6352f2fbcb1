from fractions import Fraction as F

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plg.reports.numbers import exact_text, range_text
from plg.reports.plain import value_text
from plg.reports.records import answer_record
from plg.semantics.evidence.answers import Answer, Status
from plg.semantics.language.expressions import Probability
from plg.semantics.language.formulas import Atom
from plg.semantics.language.statements import Query

QUERY = Query(Probability(Atom("a")))
values = st.builds(lambda x, power: x * F(10) ** power, st.fractions(), st.integers(-400, 290))


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (F(0), "0"),
        (F(100), "100"),
        (F(-9, 50), "-0.18"),
        (F(2, 3), "2/3"),
        (F(1, 10**9), "1e-9"),
        (F(123456, 1000003), "~0.123456"),
        (1 - F(1, 3 * 10**9), "~0.999999999667"),
    ],
)
def test_exact_values_are_shown_whole_or_marked(value, text):
    assert exact_text(value) == text


@settings(derandomize=True, max_examples=200, deadline=None)
@given(values, values)
def test_rounding_keeps_open_bounds_sound(one, other):
    lower, upper = sorted((one, other))
    shown = range_text(lower, upper, exact=(), nearest=False).strip("[]").split(", ")
    assert F(shown[0]) <= lower and F(shown[-1]) >= upper
    record = answer_record(Answer(QUERY, "hard", Status.OPEN, lower, upper))
    assert record["lower"] is None or record["lower"] <= lower
    assert record["upper"] is None or record["upper"] >= upper


def test_bounds_beyond_floats_and_pythons_digit_limit_reach_json():
    answer = Answer(QUERY, "hard", Status.TIGHT, F(1, 10**5000), F(1), exact=True)
    assert answer_record(answer)["exact"] == ["1/1" + "0" * 5000, "1"]
    record = answer_record(Answer(QUERY, "hard", Status.OPEN, F(10**400), F(10**401)))
    assert record["lower"] > 1e308 and record["upper"] is None


def test_an_entropy_answer_is_one_value():
    record = answer_record(Answer(QUERY, "me", Status.TIGHT, F(1, 3), F(1, 3), numerical=True))
    assert record["lower"] == record["upper"] == 1 / 3 and record["numerical"] is True


def test_an_open_answer_says_what_was_attained():
    record = answer_record(Answer(QUERY, "hard", Status.OPEN, F(0), F(1), attained=(F(1, 4), F(1, 2))))
    assert record["attained"] == [0.25, 0.5]


@pytest.mark.parametrize(
    ("reached", "numerical", "text"),
    [(F(0), False, "[0, ~0.5]"), (F(0), True, "[~0, ~0.5]"), (F(1, 10**12), False, "[~0, ~0.5]")],
)
def test_an_end_that_a_checked_model_meets_has_no_tilde(reached, numerical, text):
    attained = reached, F(1, 2) - F(1, 10**12)
    answer = Answer(QUERY, "hard", Status.TIGHT, F(0), F(1, 2), attained=attained, numerical=numerical)
    assert value_text(answer) == text
