"""The rows of a model must give each term its true value, whatever the order and the independence."""

import random
from fractions import Fraction
from itertools import compress, permutations, product

import pytest

from plg.grammar import parse
from plg.semantics.checker.claims import meets, value_of
from plg.semantics.encoding.chain_rule import ChainRule
from plg.semantics.errors import GaveUp
from plg.semantics.language.expressions import value_from
from plg.semantics.language.statements import mentioned
from plg.semantics.language.worlds import TruthTables
from plg.semantics.limits import untimed

ASKED = "variable v in {x, y, z}\nP(a, b, v = x | c) + P(a or v = y) > P(b | not a) * P(c xor b)\n"


def claims_of(text):
    return [statement.claim for statement in parse(ASKED + text).statements]


def model(seed):
    """Given c, the others are mutually independent. Given not c, only `v = x` is independent of a."""
    pick = random.Random(seed)
    fa, fb, fv, ga = ([pick.randint(1, 9) for _ in range(3)] for _ in range(4))
    splits = [pick.randint(1, 9) for _ in range(4)]
    weights = []
    for a, b, v, c in product(range(2), range(2), range(3), range(2)):
        share = [5, splits[a], 10 - splits[a]][v] * (splits[2 + a] if b else 10 - splits[2 + a])
        weights.append(fa[a] * fb[b] * fv[v] if c else ga[a] * share)
    return weights


@pytest.mark.parametrize(
    ("independence", "merges"),
    [
        ("indep({a}, {b}, {v} | c)", True),
        ("indep({a, v}, {b} | c)", True),
        ("indep(not a, b | c)", True),
        ("indep(a, v = x | not c)", False),
        ("indep(a or b, v = y | c)", False),
    ],
)
def test_the_rows_of_a_model_give_each_side_its_value(independence, merges):
    claims = claims_of(independence)
    scope = tuple(sorted(mentioned(claims[0]), key=lambda variable: "abvc".index(variable.name)))
    truth, weights, merged = TruthTables(scope), model(0), False

    def measure(formula):
        return Fraction(sum(compress(weights, truth.flags(formula))), sum(weights))

    assert meets(claims[1], measure)
    for order in permutations(scope):
        rule = ChainRule(claims, order, untimed)
        merged |= bool(rule.used)
        rows = {outcome: value_of(term, measure) for outcome, term in rule.meanings.items()}
        for _, stated, in_rows in rule.comparisons():
            for side, same in zip(stated.sides, in_rows.sides, strict=True):
                assert value_from(same, lambda term, rows=rows: rows[term.event]) == value_of(side, measure)
    assert merged == merges


def test_the_order_must_list_each_variable_once():
    claims = claims_of("")
    scope = mentioned(claims[0])
    for order in (scope[1:], scope + scope[:1]):
        with pytest.raises(GaveUp):
            ChainRule(claims, order, untimed)
