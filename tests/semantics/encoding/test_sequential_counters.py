"""Truth tables, and the narrow forms of wide formulas, against direct evaluation."""

import random
from itertools import product

import pytest

from plg.semantics.encoding.sequential_counters import SequentialCounters
from plg.semantics.language.formulas import And, Atom, Count, Equals, Iff, Implies, Not, Or, Variable, Xor
from plg.semantics.language.worlds import TruthTables

SCOPE = (*map(Atom, "abcde"), Variable("v", ("x", "y", "z")))


def random_formula(pick, depth):
    if not depth:
        return pick.choice(pick.choice(SCOPE).outcomes)
    parts = tuple(random_formula(pick, depth - 1) for _ in range(pick.randint(2, 4)))
    counted = Count(parts, pick.randint(0, 3), pick.randint(1, 4))
    return pick.choice(
        [And(parts), Or(parts), Xor(parts), Not(parts[0]), Implies(*parts[:2]), Iff(*parts[:2]), counted]
    )


def holds(formula, world):
    if isinstance(formula, Atom):
        return world[formula] == 1
    if isinstance(formula, Equals):
        return formula.variable.values[world[formula.variable]] == formula.value
    below = [holds(child, world) for child in formula.children]
    return {
        And: lambda: all(below),
        Or: lambda: any(below),
        Xor: lambda: sum(below) % 2 == 1,
        Not: lambda: not below[0],
        Implies: lambda: below[0] <= below[1],
        Iff: lambda: below[0] == below[1],
        Count: lambda: formula.least <= sum(below) <= formula.most,
    }.get(type(formula), lambda: formula.value)()


@pytest.mark.parametrize("seed", range(40))
def test_each_world_settles_the_tallies_and_they_agree_with_the_formula(seed):
    formula, tallies = random_formula(random.Random(seed), 2), SequentialCounters(3)
    narrow = tallies.formula(formula)
    assert len(narrow.variables) <= 3
    worlds = [dict(zip(SCOPE, values, strict=True)) for values in product(*(range(v.size) for v in SCOPE))]
    assert TruthTables(SCOPE).flags(formula) == [holds(formula, world) for world in worlds]
    for world in worlds:
        for definition in tallies.definitions:
            ((broken, _),) = definition.feature.terms
            (tally,) = set(broken.variables) - world.keys()
            (world[tally],) = [
                value for value in range(tally.size) if not holds(broken, {**world, tally: value})
            ]
        assert holds(narrow, world) == holds(formula, world)
