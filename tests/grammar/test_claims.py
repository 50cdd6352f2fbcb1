"""These tests cover `!=`, `^`, and claims that are joined in a query."""

import pytest

from plg.grammar import parse, parse_query
from plg.grammar.formatting import format_text
from plg.semantics.errors import InputError

EMPTY = parse("")


def target(text):
    return parse_query(text, EMPTY).target


@pytest.mark.parametrize(
    ("text", "same"),
    [
        ("P(a)^2", "P(a) * P(a)"),
        ("-P(a)^2", "-(P(a) * P(a))"),
        ("(-P(a))^2", "(-P(a)) * (-P(a))"),
        ("2 * P(a)^3", "2 * (P(a) * P(a) * P(a))"),
        ("P(a)^-2", "1 / (P(a) * P(a))"),
        ("P(a)^1", "P(a)"),
        ("P(a) * 2^3^2", "P(a) * 512"),
        ("P(a) <= 10^-6", "P(a) <= 1e-6"),
        ("P(a) ≠ 0", "P(a) > 0"),
        ("1 != P(a | b)", "P(a | b) < 1"),
        ("not P(a) > 0 and P(b) > 0 or P(c) > 0", "((not (P(a) > 0)) and P(b) > 0) or P(c) > 0"),
        ("((P(a) + 1) * 2 > 2)", "(P(a) + 1) * 2 > 2"),
        ("fact b assuming fact a and b", "(fact b) assuming (fact (a and b))"),
    ],
)
def test_readings(text, same):
    assert target(text) == target(same)


@pytest.mark.parametrize(
    "text",
    [
        "P(a) != P(b) - 0.1",
        "(P(a)^2)^3 + (P(a) + P(b))^2 != 1/3",
        "not (P(a) > 0 and (fact a -> b)) or indep(a, b | c)",
        "(P(a) > 0 or P(b) > 0) and network { a -> b } assuming not indep(a, b) and P(a) in [0.1, 0.2]",
    ],
)
def test_printing_and_layout_keep_the_text(text):
    assert str(target(text)) == text
    assert format_text(f"prove {text.replace('^', ' ^ ')}") == f"prove {text}\n"


def test_assuming_is_not_reserved():
    theory = parse("param assuming = 0.5\nP(assuming) = assuming\nprove assuming > 0 assuming fact assuming")
    assert str(theory.queries[0].target) == "0.5 > 0 assuming (fact assuming)"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("P(a)^0.5 > 0", "whole number"),
        ("P(a)^P(b) > 0", "must be a number"),
        ("((P(a)^100)^100)^100 > 0", "limit of 256"),
        ("P(a) < 10^10^10", "digits"),
        ("P(a) < 0^-1", "division by zero"),
        ("P(a ^ b) > 0", "raises a number"),
        ("P(a) != P(b) != P(c)", "chain"),
        ("0 < P(a) != P(b)", "chain"),
        ("P(a) != 2", "lies in"),
        ("P(a) > 0 assuming P(b) > 0", "belongs after"),
        ("P(a) > 0 or P(b) > 0", "joins formulas"),
        ("prove P(b) > 0 assuming fact a -> b and P(a) > 0", "takes brackets"),
        ("prove P(b) > 0 and fact a", "takes brackets"),
        ("prove P(b) > 0 assuming fact a and indep(a, b)", "runs on"),
        ("prove P(b) > 0 assuming P(a) > 0, P(c) > 0", "comma"),
    ],
)
def test_faults(text, message):
    with pytest.raises(InputError, match=message):
        parse(text)
