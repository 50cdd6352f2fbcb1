"""Truth tables agree with the connectives' definitions, world by world."""

from itertools import product

import pytest

from plg.semantics.language import formulas as f
from plg.semantics.language.worlds import TruthTables

ATOMS = tuple(map(f.Atom, "abcd"))


def assert_means(formula, scope, meaning):
    assert TruthTables(scope).flags(formula) == list(map(meaning, product((0, 1), repeat=len(scope))))


@pytest.mark.parametrize("size", range(5))
def test_connectives_of_any_number_of_operands(size):
    scope = ATOMS[:size]
    assert_means(f.And(scope), scope, all)
    assert_means(f.Or(scope), scope, any)
    assert_means(f.Xor(scope), scope, lambda world: sum(world) % 2 == 1)
    for least, most in product(range(-1, 6), repeat=2):
        assert_means(f.Count(scope, least, most), scope, lambda world, a=least, b=most: a <= sum(world) <= b)


def test_binary_connectives_and_values():
    pair, colour = ATOMS[:2], f.Variable("colour", ("red", "green", "blue"))
    assert_means(f.Implies(*pair), pair, lambda world: world[0] <= world[1])
    assert_means(f.Iff(*pair), pair, lambda world: world[0] == world[1])
    assert TruthTables((colour,)).flags(f.Not(f.Equals(colour, "green"))) == [True, False, True]
