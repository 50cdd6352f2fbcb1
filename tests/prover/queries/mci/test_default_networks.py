"""MCI on networks that are too large for a list of worlds."""

from fractions import Fraction as F
from itertools import pairwise

import pytest
from random_theories import ask

from plg.semantics.evidence.answers import Status

STAY, ARISE = F(4, 5), F(1, 10)


def chain(length, kind="default network", stay=f"= {STAY}", arise=f"= {ARISE}"):
    nodes = [f"x{i}" for i in range(length)]
    rows = [f"P({b} | {a}) {stay}\nP({b} | not {a}) {arise}" for a, b in pairwise(nodes)]
    return "\n".join([f"{kind} {{ {' -> '.join(nodes)} }}", "P(x0) = 0.3", *rows, ""])


def later(chance, steps, stay=STAY, arise=ARISE):
    for _ in range(steps):
        chance = chance * stay + (1 - chance) * arise
    return chance


def only_extension(theory, query):
    answer = ask(theory, query, "mci")
    assert answer.status is Status.TIGHT
    (extension,) = answer.extensions
    return extension


@pytest.mark.parametrize("kind", ["default network", "network"])
@pytest.mark.parametrize("length", [3, 6, 100])
def test_diagnosis_is_bayes_rule_and_ignores_a_detail(kind, length):
    expected = F(3, 10) * later(1, length - 1) / later(F(3, 10), length - 1)
    extension = only_extension(chain(length, kind), f"P(x0 | x{length - 1}, tall)")
    assert (extension.lower, extension.upper) == (expected, expected)
    assert [default.name for default in extension.blocked] == ["true"]


def test_intervals_on_a_long_chain_keep_its_ends_dependent():
    extension = only_extension(chain(30, stay="in [0.8, 0.9]", arise="in [0.1, 0.2]"), "P(x29 | x0)")
    assert (extension.lower, extension.upper) == (later(1, 29), later(1, 29, F(9, 10), F(1, 5)))
    assert [default.name for default in extension.blocked] == ["true"]


@pytest.mark.parametrize("node", [3, 20])
def test_a_hard_statement_blocks_one_node_only(node):
    theory = chain(30) + f"P(x{node} | x{node - 1}, x{node - 2}) = 0.82\n"
    theory += f"P(x{node} | not x{node - 1}, x{node - 2}) = 0.1"
    extension = only_extension(theory, f"P(x29 | x{node - 1}, x{node - 2})")
    assert (extension.lower, extension.upper) == pytest.approx((later(F(82, 100), 29 - node),) * 2, abs=1e-7)
    (blocked,) = (default for default in extension.blocked if default.source)
    assert blocked.name.startswith(f"indep({{x{node}}}")
    assert blocked.reason == "conflicts with the hard statements"


def test_a_default_may_not_spread_a_certainty():
    theory = "default network { a -> b -> c -> d -> e -> f }\nP(c | b, a) = 1"
    extension = only_extension(theory, "P(c | b, not a)")
    assert (extension.lower, extension.upper) == (0, 1)
    assert [d.name for d in extension.blocked if d.source] == ["indep({c}, {a} | {b})"]


def test_what_the_hard_statements_rule_out_may_stay_impossible():
    extension = only_extension(chain(12, stay="= 1"), "P(x11 | not x0)")
    assert (extension.lower, extension.upper) == (later(0, 11, stay=1),) * 2
    assert not [default for default in extension.blocked if default.source]


def test_a_default_that_a_hard_network_breaks_is_blocked():
    extension = only_extension(chain(12, "network") + "d: default indep(x0, x11)", "P(x1)")
    assert [(d.name, d.reason) for d in extension.blocked] == [("d", "conflicts with the hard statements")]


def test_a_failed_vote_points_to_each_part():
    parts = ", ".join(f"u{i}" for i in range(20))
    theory = f"default indep({parts})\n" + "\n".join(f"P(u{i}) in [0.1, 0.2]" for i in range(20))
    extension = only_extension(theory, f"P(u0 | atleast(1, {parts}))")
    expected = [own / (1 - (1 - own) * (1 - rest) ** 19) for own, rest in ((0.1, 0.2), (0.2, 0.1))]
    assert [extension.lower, extension.upper] == pytest.approx(expected, abs=1e-7)
    assert [default.name for default in extension.blocked] == ["true"]


def test_a_network_without_numbers_lets_the_overall_rate_be_inherited():
    theory = "default network { a -> b -> c -> d -> e -> f }\nP(a) in [0.2, 0.3]"
    extension = only_extension(theory, "P(a | f)")
    assert (extension.lower, extension.upper) == pytest.approx((0.2, 0.3), abs=1e-7)


def test_a_wide_gate_does_not_hide_what_implies_what():
    causes = [f"x{i}" for i in range(12)]
    theory = "\n".join([f"indep({', '.join(causes)})", *(f"P({x}) = 0.01" for x in causes)])
    extension = only_extension(f"{theory}\nfact top <-> {' or '.join(causes)}", "P(x0 | top)")
    assert extension.lower == extension.upper == F(1, 100) / (1 - F(99, 100) ** 12)


def test_inheritance_cuts_the_one_link_that_can_be_cut():
    theory = chain(5, stay="in [0.8, 0.9]", arise="in [0.1, 0.2]").replace("x4 }", "x4 -> y }")
    extension = only_extension(theory + "P(y | x4) in [0.6, 0.7]\nP(y | not x4) in [0.5, 0.65]", "P(y | x0)")
    assert (extension.lower, extension.upper) == pytest.approx((0.6, 0.65), abs=2e-7)
    assert not extension.blocked


def test_inheritance_spans_the_links_that_can_be_cut():
    theory = chain(4, stay="in [0.8, 0.9]", arise="in [0.1, 0.2]").replace("x3 }", "x3 -> y -> z }")
    theory += "P(y | x3) in [0.4, 0.5]\nP(y | not x3) in [0.5, 0.6]\n"
    extension = only_extension(theory + "P(z | y) in [0.6, 0.7]\nP(z | not y) in [0.5, 0.65]", "P(z | x0)")
    # Cutting at z gives [0.6, 0.65]. Cutting at y gives the mean of z's two rows.
    assert (extension.lower, extension.upper) == pytest.approx((0.55, 0.675), abs=2e-7)


def test_a_term_and_its_complement_drop_a_detail_together():
    theory = "default network { a -> b -> c -> d -> e -> f }\nP(b | a) in [0.2, 0.3]"
    answer = ask(theory, "2 * P(b | a, tall) - P(not b | a, tall)", "mci")
    assert (answer.lower, answer.upper) == pytest.approx((-0.4, -0.1), abs=1e-7)
