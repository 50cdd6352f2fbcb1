import os
import random
import signal
import threading
from itertools import combinations, product

import pytest

from plg.prover.budget import Deadline, OutOfTime
from plg.prover.core.sat import Sat, minimise
from plg.semantics.language import formulas as f
from plg.semantics.language.worlds import TruthTables, cell_values

ATOMS = tuple(f.Atom(name) for name in "abcd")
COLOUR = f.Variable("colour", ("red", "green", "blue"))
SCOPE = (*ATOMS, COLOUR)
WORLDS = [tuple(v.outcomes[i] for v, i in zip(SCOPE, cell_values(SCOPE, n), strict=True)) for n in range(48)]


def any_formula(rng, depth):
    if not depth:
        return rng.choice([*ATOMS, *ATOMS, *COLOUR.outcomes, f.TRUE, f.FALSE])
    parts = tuple(any_formula(rng, rng.randrange(depth)) for _ in range(rng.randint(2, 5)))
    some = parts[: rng.choice([0, 1, 2, 2, 3, 5])]
    count = f.Count(parts, rng.randint(-1, 4), rng.randint(0, 6))
    binary = [f.Implies(*parts[:2]), f.Iff(*parts[:2])]
    return rng.choice([f.Not(parts[0]), f.And(some), f.Or(some), f.Xor(some), count, *binary])


def test_each_literal_agrees_with_the_truth_table():
    rng, tables = random.Random(1), TruthTables(SCOPE)
    for _ in range(12):
        sat = Sat()
        formulas = [any_formula(rng, 3) for _ in range(15)]
        literals = [sat.literal(formula) for formula in formulas]
        for cell, world in enumerate(WORLDS):
            given = [sat.literal(outcome) for outcome in world]
            assert sat.world(sat.solve(given), SCOPE) == world
            for formula, literal in zip(formulas, literals, strict=True):
                assert not sat.satisfiable([*given, -literal if tables(formula) >> cell & 1 else literal])


def test_a_variable_takes_exactly_one_value():
    sat = Sat()
    values = [sat.literal(outcome) for outcome in COLOUR.outcomes]
    assert not sat.satisfiable([-value for value in values])
    assert not any(sat.satisfiable(pair) for pair in combinations(values, 2))


def test_shared_subformulas_are_encoded_once():
    formula = ATOMS[0]
    for _ in range(100):
        formula = f.And((f.Or((formula, ATOMS[1])), f.Or((formula, ATOMS[2]))))
    sat = Sat()
    assert sat.satisfiable([sat.literal(formula)])
    assert sat.fresh() < 400


def test_a_core_names_the_assumptions_that_clash():
    a, b, c, _ = ATOMS
    sat = Sat()
    given = [sat.literal(formula) for formula in (c, a, a >> b, ~b)]
    assert sat.solve(given) is None
    assert set(sat.core()) == set(given[1:])


def test_minimise_matches_brute_force_on_one_reused_solver():
    rng, tables, sat = random.Random(2), TruthTables(SCOPE), Sat()
    pool = [any_formula(rng, 2) for _ in range(40)]
    dear = 0
    for _ in range(400):
        hard = rng.choice(pool)
        levels = [
            {
                sat.literal(formula): (formula, rng.choice([0, 1, 1, 2, 7, 1000]))
                for formula in rng.sample(pool, 14)
            }
            for _ in range(rng.randint(1, 3))
        ]

        def costs(cell, levels=levels):
            return tuple(
                sum(w for soft, w in level.values() if not tables(soft) >> cell & 1) for level in levels
            )

        least = min((costs(cell) for cell in range(48) if tables(hard) >> cell & 1), default=None)
        objectives = [{literal: weight for literal, (_, weight) in level.items()} for level in levels]
        given = [sat.literal(hard), sat.literal(f.Or(tuple(f.Or(v.outcomes) for v in SCOPE)))]
        best = minimise(sat, given, *objectives)
        assert (best and best.costs) == least
        if best:
            assert costs(WORLDS.index(sat.world(best.model, SCOPE))) == least
            assert minimise(sat, given, *objectives, at_most=best.cost).costs == least
            assert minimise(sat, given, *objectives, at_most=best.cost - 1) is None
            dear += best.cost > 2
    assert dear > 100


def test_scratch_clauses_end_with_their_block_and_encodings_do_not():
    a, b, *_ = ATOMS
    sat = Sat()
    for _ in range(500):
        with sat.scratch() as guard:
            sat.add([-guard, -sat.literal(a & b)])
            with sat.scratch():
                sat.fresh()
            assert not sat.satisfiable([guard, sat.literal(a), sat.literal(b)])
        assert sat.literal(a) in sat.solve([sat.literal(a & b)])
    assert sat.fresh() < 300


def pigeonholes(sat, holes=14):
    """A guard under which the solver would run for hours."""
    guard, seats = sat.fresh(), [[sat.fresh() for _ in range(holes)] for _ in range(holes + 1)]
    for row in seats:
        sat.add([-guard, *row])
    for (one, other), hole in product(combinations(seats, 2), range(holes)):
        sat.add([-one[hole], -other[hole]])
    return guard


def test_the_deadline_stops_a_hard_call():
    sat = Sat()
    guard, sat.budget = pigeonholes(sat), Deadline(0.05)
    with pytest.raises(OutOfTime):
        sat.solve([guard])
    sat.budget = Deadline()
    assert sat.satisfiable([-guard])


def test_ctrl_c_stops_a_hard_call():
    sat = Sat(Deadline(60))
    guard = pigeonholes(sat)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT)).start()
            sat.solve([guard])
    finally:
        signal.signal(signal.SIGINT, before)
    assert sat.satisfiable([-guard])
