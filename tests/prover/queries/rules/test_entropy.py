import random
from collections import Counter
from fractions import Fraction

import pytest
from rule_oracles import Worlds, contest, random_rule, random_worlds
from rule_queries import ask, exponents, ranks

from plg.grammar import parse
from plg.semantics.language.formulas import Atom

ATOMS = tuple(map(Atom, "abcd"))
TIED = "true ~> not c; not d ~> b and not c; not b ~> d and not c"
HALVES = "not b ~> a and not c; c ~> b and a; not a ~> b and not c; true ~> x"
LOGS = "not d ~> b; not c or b ~> not d or a; not c ~> not d or a; true ~> d; not a ~> d and not b"


def test_verdicts_and_limits_match_the_entropy_solution_at_small_epsilon():
    rng, routes = random.Random(4), Counter()
    while routes["sets"] < 50:
        worlds = random_worlds(rng, rng.randint(3, 4), rng.randint(3, 6))
        if routes["sets"] % 5 == 0:  # random sets seldom need the numerical route; these do
            start = parse(rng.choice([TIED, LOGS, "a ~> b; a ~> c; a and b ~> c"])).statements
            worlds = Worlds(ATOMS, [*(statement.claim for statement in start), random_rule(rng, ATOMS)])
        if worlds.layers is None or worlds.minimal_core:
            continue
        routes["sets"] += 1
        for query in [random_rule(rng, worlds.atoms), *(contest(rng, worlds) for _ in range(9))]:
            answer, (holds, probability) = worlds.answer(query, "me"), worlds.entropy(query)
            assert answer.holds is holds, (worlds.theory, query)
            if answer.lower is not None:
                assert answer.lower == pytest.approx(probability, abs=1e-9 if answer.lower else 0.05)
                routes["limit", answer.exact] += 0 < answer.lower < 1
            routes["numerical" if answer.numerical else answer.notes[0]] += 1
    wanted = (
        "numerical",
        "me is exact: every solution of equation 9 agrees",
        ("limit", True),
        ("limit", False),
    )
    assert all(routes[route] >= 5 for route in wanted), routes


@pytest.mark.parametrize(("fact", "winner", "loser"), [("not d", "b", "d"), ("not b", "d", "b")])
def test_constants_decide_between_solutions_of_equation_9(fact, winner, loser):
    theory = f"{TIED}; fact e -> {fact}"
    won, lost = (ask(theory, f"c and (b xor d) ~> {atom}") for atom in (winner, loser))
    assert (won.holds, won.numerical, lost.holds, lost.numerical, lost.lower) == (True, True, False, True, 0)


def test_symmetric_rules_tie():
    assert ask(TIED, "c and (b xor d) ~> b").lower == Fraction(1, 2)


def test_exponents_may_be_fractions():
    assert exponents(HALVES) == "~1/2 ~1/2 ~1/2 1"
    answer = ask(HALVES, "not a and not b ~> not c")
    assert answer.holds
    assert answer.evidence[0].falsifying.rank - answer.evidence[0].verifying.rank == Fraction(1, 2)


def test_a_logarithm_decides_although_the_ranks_tie():
    answer = ask(LOGS, "not d and (a xor b) ~> not a")
    assert (answer.holds, answer.numerical) == (True, True)
    assert "log(1/ε)" in answer.notes[0]
    assert answer.evidence[0].verifying.rank == answer.evidence[0].falsifying.rank


def test_a_path_that_turns_late_is_not_read_early():
    """The odds stand still to ε = 2^-128 and beyond, until log(1/ε) overtakes a ratio of counts."""
    theory = f"{LOGS}; fact {' or '.join(f'z{n}' for n in range(7))} -> not a and b and not c and d"
    assert ask(theory, "not d and (not a and b and not c or a and not b and c) ~> b").holds


def test_a_rule_said_three_ways_weighs_no_more():
    answer = ask("q ~> d; q ~> d; q ~> q and d; r ~> not d", "q and r ~> d")
    assert (answer.holds, answer.lower, answer.exact) == (False, Fraction(1, 2), True)


def test_what_constants_decide_in_a_base_too_large_to_count_stays_open():
    theory = f"{TIED}; fact {' or '.join(f'e{n}' for n in range(30))} -> not d"
    answer = ask(theory, "c and (b xor d) ~> b")
    assert (answer.status, answer.holds, answer.lower) == ("open", None, None)
    assert [rule.kappa for rule in ranks(theory).rules][1:] == [(0, 1), (0, 1)]
    assert ask(theory, "c ~> b or d").holds


def test_odds_that_fall_as_the_root_of_a_logarithm_have_the_limit_zero():
    """At ε = 1e-1024 the probability is still 2%."""
    theory = "not b or not c ~> c; b ~> c; a ~> not b; not a or not c ~> b; a ~> b or c"
    answer = ask(theory, "a and not c ~> b")
    assert (answer.holds, answer.lower, answer.exact) == (False, 0, False)
