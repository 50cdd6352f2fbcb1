from fractions import Fraction
from math import factorial

import pytest

from plg.grammar import parse
from plg.semantics.errors import InputError


@pytest.mark.parametrize("power", ["-1", "-1/3", "-7", "-1e-30"])
def test_each_comparison_is_rounded_outward(power):
    series = sum(Fraction(power) ** n / factorial(n) for n in range(150))
    lower, _, upper = parse(f"P(a) = exp({power})").statements[0].claim.sides
    assert lower.value < series < upper.value < lower.value + min(series, 1 - series) / 10**15
    for text, same in [
        ("P(a) < E", f"P(a) < {upper}"),
        ("P(a) >= E", f"P(a) >= {lower}"),
        ("E > P(a)", f"{upper} > P(a)"),
        ("E = P(a)", f"P(a) in [{lower}, {upper}]"),
        ("P(a) in [E, E]", f"P(a) in [{lower}, {upper}]"),
    ]:
        assert parse(text.replace("E", f"exp({power})")) == parse(same)


def test_exp_is_still_a_name():
    theory = parse("param exp = 0.5; P(exp(a) | exp(b)) = exp; exp(a) ~> exp(b); P(c) = exp(0)")
    assert list(map(str, theory.statements)) == ["P(exp(a) | exp(b)) = 0.5", "exp(a) ~> exp(b)", "P(c) = 1"]


@pytest.mark.parametrize(
    "text",
    ["P(a) = exp(P(b))", "param p = exp(-1)", "P(a) < exp(-1) < P(b)", "P(a) = exp(1)", "P(a) = exp(-1e9)"],
)
def test_what_cannot_be_rounded_outward_is_refused(text):
    with pytest.raises(InputError, match=r"exp|lies in"):
        parse(text)
