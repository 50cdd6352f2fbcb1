"""Bounds on theories whose answers are worked out by hand."""

from fractions import Fraction as F
from math import comb

import pytest

from plg.grammar import parse, parse_formula, parse_query
from plg.prover.budget import Deadline
from plg.prover.methods.entropy.networks import entropy_value
from plg.prover.methods.networks.engine import NetworkEngine
from plg.prover.methods.networks.outer_inner import OuterInnerGraphs
from plg.prover.methods.networks.solver import enclose, gathered
from plg.semantics.checker.extensions.networks import NetworkChecker, check_network_evidence
from plg.semantics.errors import InvalidProof, require
from plg.semantics.evidence.networks import NetworkBounds

CHAIN = """
network { smoker -> cancer -> shadow }
P(smoker) in [0.2, 0.3]
P(cancer | smoker) in [0.1, 0.2]
P(cancer | not smoker) in [0.02, 0.05]
P(shadow | cancer) in [0.8, 0.9]
P(shadow | not cancer) in [0.05, 0.1]
"""
PARTS = "indep(a, b)\nP(a) in [0.1, 0.2]\nP(b) in [0.3, 0.5]\n"
COLOURS = (
    "variable v in {r, g, b}\nnetwork { v -> w }\nP(w | v = r) = 0.9\nP(w | v = g) = 0.5\nP(w | v = b) = 0\n"
)


def bounds(text, query, seconds=20):
    theory = parse(text)
    engine = NetworkEngine.of(theory.statements) or OuterInnerGraphs.of(theory.statements, Deadline())
    target = parse_query(query, theory).target
    found = gathered(enclose(target), engine.steps(target, Deadline(seconds)))
    for evidence in found.evidence:
        check_network_evidence(theory.statements, evidence)
    return found


def consistency(text):
    return NetworkEngine.of(parse(text).statements).consistency(Deadline(20))


@pytest.mark.parametrize(
    ("text", "query", "lower", "upper"),
    [
        (CHAIN, "P(shadow)", "0.077", "0.176"),
        (CHAIN, "P(cancer | shadow)", "72/313", "342/523"),
        (CHAIN, "P(shadow | cancer, smoker)", "0.8", "0.9"),
        (CHAIN, "P(cancer | cancer, shadow)", "1", "1"),
        (CHAIN, "2 * P(cancer | smoker) - P(shadow, cancer | smoker)", "0.11", "0.24"),
        (PARTS, "P(a | a or b)", "2/11", "5/11"),
        (PARTS + "fact top <-> (gate or a)\nfact gate <-> (a and b)", "P(top)", "0.1", "0.2"),
        # An atom outside the graph is independent of nothing.
        (PARTS, "P(a | tall)", "0", "1"),
        (PARTS, "P(a, b, tall)", "0", "0.1"),
        (PARTS + "P(w | a) = 0.5", "P(w, a, b)", "0", "0.1"),
        (COLOURS + "P(v = r) in [0.1, 0.3]\nP(v = g) >= 0.2", "P(w)", "0.19", "0.62"),
        (COLOURS + "P(v = r) >= 2 * P(v = g)\nP(v = b) = 0.4", "P(v = g | w)", "0", "5/23"),
        # Bounds are limits where a condition must stay possible, or an inequality is strict.
        ("network { a -> b }\nP(b | a) = 0.3\nP(b | not a) = 0.6", "P(b)", "0.3", "0.6"),
        ("network { a -> b }\nP(a) > 0.5\nP(b | a) > 0.5", "P(b)", "0.25", "1"),
        ("network { a -> b }\nfact a -> b\nP(a) = 0.4", "P(b)", "0.4", "1"),
        ("network { a -> b }\nfact a -> b\nfact a -> not b", "P(a)", "0", "0"),
        ("indep(late, strike)\nP(late | strike) in [0.2, 0.3]", "P(late)", "0.2", "0.3"),
        ("network { a -> b }\nP(a) = 0\noptional P(b | a) = 0.3\nP(b | not a) = 0.6", "P(b)", "0.6", "0.6"),
    ],
)
def test_exact_bounds(text, query, lower, upper):
    found = bounds(text, query)
    assert (found.lower, found.upper, found.exact) == (F(lower), F(upper), True)


@pytest.mark.parametrize(
    ("text", "query", "lower", "upper"),
    [
        ("indep(a, b)\nP(a, b) = 0.5", "P(a or b)", 2**0.5 - 0.5, 1),
        ("indep(a, b)\nP(a) in [0.2, 0.7]\nP(a) = P(b)", "P(a xor b)", 0.32, 0.5),
        ("network { h -> e }\nP(h) = 0.1\nP(e | h) >= 8 * P(e | not h)", "P(h | e)", 8 / 17, 1),
        (CHAIN, "P(shadow | smoker) - P(shadow | not smoker)", 0.035, 0.153),
        (PARTS, "P(a) * (1 - P(a)) / P(b)", 0.18, 0.16 / 0.3),
        (PARTS + "P(c | a or b) in [0.6, 0.9]\nP(c) <= 0.24", "P(a)", 0.1, 1 / 7),
        # No one graph says just this, but a weaker and a stronger one agree.
        ("indep(a, b)\nindep(c, d)\nP(a) = 0.5\nP(b) in [0.2, 0.4]", "P(a)", 0.5, 0.5),
    ],
)
def test_tight_bounds_with_side_statements(text, query, lower, upper):
    found = bounds(text, query)
    assert found.tight
    assert lower - 1e-7 <= found.lower <= lower + 1e-15
    assert upper - 1e-15 <= found.upper <= upper + 1e-7


def test_counts_and_disjunctions_over_many_independent_parts():
    names = [f"c{number}" for number in range(50)]
    text = f"indep({', '.join(names)})\n" + "".join(f"P({name}) in [0.01, 0.02]\n" for name in names)

    def tail(p):
        return 1 - sum(comb(50, k) * p**k * (1 - p) ** (50 - k) for k in range(3))

    found = bounds(text, f"P(atleast(3, {', '.join(names)}))")
    assert (found.lower, found.upper) == (tail(F("0.01")), tail(F("0.02")))
    found = bounds(text, f"P({' or '.join(names)})")
    assert (found.lower, found.upper) == (1 - F("0.99") ** 50, 1 - F("0.98") ** 50)


def test_a_thousand_observations_on_a_polytree():
    text = "network { " + ", ".join(f"h -> e{n}" for n in range(1000)) + " }\nP(h) = 0.5\n"
    text += "".join(f"P(e{n} | h) in [0.1, 0.11]\nP(e{n} | not h) = 0.1\n" for n in range(1000))
    found = bounds(text, f"P(h | {', '.join(f'e{n}' for n in range(1000))})")
    assert (found.lower, found.upper) == (F(1, 2), 1 / (1 + F(10, 11) ** 1000))
    assert any(isinstance(evidence, NetworkBounds) for evidence in found.evidence)


@pytest.mark.parametrize(
    ("text", "blamed"),
    [
        ("indep(a, b)\nP(a | b) = 0.8\nP(a | not b) = 0.1\nP(b) = 0.5", [1, 2, 3]),
        ("network { a -> b }\nP(a) = 0\nP(b | a) = 0.3", [1, 2, 3]),
        ("network { a -> b }\nP(b) >= 0.1\nP(a) > 0.5\nP(a) <= 0.5", [1, 3, 4]),
        (PARTS + "P(a, b) >= 0.11", [1, 2, 3, 4]),
        (PARTS + "fact a -> b", [1, 2, 3, 4]),
        ("network { a -> b }\nfact a\nfact a -> b\nfact not b", [1, 2, 3, 4]),
        # Only certain statements excuse a condition, and here the independence is needed too.
        ("indep(a, b)\nfact a -> b\nP(b) = 0.5\noptional P(b | a) >= 0.9", [1, 3, 4]),
    ],
)
def test_clashes(text, blamed):
    found = consistency(text)
    assert found.consistent is False
    assert [statement.span.line for statement in found.clash] == blamed


def test_what_is_possible():
    theory = parse("network { a -> b -> c }\nP(b | a) = 0\nP(c | not b) in [0, 0.5]\nP(c) >= 0.1")
    engine = NetworkEngine.of(theory.statements)
    asked = ["a, b", "a, c", "a, b, tall", "not a, tall", "tall, not tall"]
    found = [engine.possible(parse_formula(text, theory), Deadline(20)) for text in asked]
    assert found == [False, True, False, True, False]


@pytest.mark.parametrize(
    "text",
    [
        "P(a) = 0.5",
        "indep(a, b | c)",
        "indep(a, b)\nindep(c, d)",
        "indep(a, b)\nindep(b, c)\nindep(a, c)",
        "indep(a and b, c)",
        "variable v in {r, g, b}\nindep(v = r, w)",
        "network { a -> b -> c }\nnetwork { c -> d -> e }",
        "network { a -> b -> c }\nindep(a, b)\nindep(a, z)",
    ],
)
def test_other_independences_are_declined(text):
    assert NetworkEngine.of(parse(text).statements) is None


def test_at_the_deadline_the_bounds_are_still_sound():
    found = bounds("indep(a, b)\nP(a, b) = 0.5", "P(a or b)", seconds=0)
    assert not found.tight
    assert found.lower <= 0.914 and found.upper >= 1


@pytest.mark.parametrize(
    ("text", "query", "value"),
    [
        ("indep(a, b)\nP(a) in [0.1, 0.2]", "P(a, b, tall)", 0.05),
        ("network { a -> b }\nP(b | a) = 0.9", "P(a)", 1 / (1 + 2 * 0.9**0.9 * 0.1**0.1)),
        ("network { a -> b }\nP(b) >= 0.8", "P(a, b)", 0.4),
        ("variable v in {r, g, b}\nindep({v}, {w})\nP(v = r) >= 0.5", "P(v = g)", 0.25),
        ("variable v in {r, g, b}\nindep({v}, {w})\nP(v = r) = 2 * P(v != r)", "P(v = g)", 1 / 6),
    ],
)
def test_maximum_entropy(text, query, value):
    theory = parse(text)
    found = entropy_value(
        NetworkEngine.of(theory.statements), parse_query(query, theory).target, Deadline(20)
    )
    assert found.tight and found.numerical
    assert found.lower == found.upper == pytest.approx(value, abs=1e-7)


def test_the_one_peak_of_entropy_at_a_collider_is_tight():
    theory = parse("network { a -> c, b -> c }\nP(c | a, b) = 0.99")
    found = entropy_value(
        NetworkEngine.of(theory.statements), parse_query("P(a)", theory).target, Deadline(20)
    )
    # At a stationary point with P(a) = P(b) = p, the odds of p are exp(-p × the entropy lost in that row).
    p = float(found.attained[0])
    assert found.tight
    assert p / (1 - p) == pytest.approx((2 * 0.99**0.99 * 0.01**0.01) ** -p)


def test_a_point_network_stays_one_without_its_unreachable_rows():
    theory = parse(
        "network { a -> b, {a, b} -> c }\nP(a) = 0.3\nP(b | a) = 1\nP(b | not a) = 0.5\n"
        "P(c | a, b) = 0.1\nP(c | not a, b) = 0.2\nP(c | not a, not b) = 0.4"
    )
    engine = NetworkEngine.of(theory.statements)
    found = engine.bounds(parse_query("P(c)", theory).target, Deadline())
    assert not engine.credal(Deadline()).free
    assert found.lower == found.upper == F("0.24")
    assert [type(each).__name__ for each in found.evidence] == ["NetworkBounds", "NetworkWitness"]


@pytest.mark.parametrize("kind", ["NetworkModel", "NetworkWitness"])
@pytest.mark.parametrize("side", ["", "P(b) <= 0.5"])
def test_a_refusal_by_the_checker_is_a_fault(kind, side, monkeypatch):
    check = NetworkChecker.check

    def refuse(self, evidence, tick):
        require(type(evidence).__name__ != kind, "refused")
        check(self, evidence, tick)

    monkeypatch.setattr(NetworkChecker, "check", refuse)
    theory = parse(f"network {{ a -> b }}\nP(a) in [0.2, 0.6]\nP(b | a) = 0.9\nP(b | not a) = 0.2\n{side}")
    with pytest.raises(InvalidProof):
        NetworkEngine.of(theory.statements).bounds(parse_query("P(b)", theory).target, Deadline())
