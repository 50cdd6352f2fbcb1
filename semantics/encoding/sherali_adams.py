"""This module encodes quadratic claims as linear constraints on two worlds drawn independently.

`P(a) P(b)` is the probability that the first world has `a` and the second has `b`. A constraint stays
true when it is multiplied by another, or by the probability of any one world (Sherali and Adams 1990).
So if the pairs have no model, neither have the claims. This settles what no box can, such as a strict
inequality that fails by nothing along a whole curve.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import combinations_with_replacement

from plg.semantics.encoding.linear import Constraint, Feature, linear_part
from plg.semantics.language.affine import ONE, ZERO
from plg.semantics.language.expressions import Leaf, Number, Probability, evaluate
from plg.semantics.language.formulas import Equals, Formula, Variable, conjoin, disjoin
from plg.semantics.language.independence import mutuals
from plg.semantics.language.statements import Claim, Comparison, Relation, Statement, mentioned
from plg.semantics.language.worlds import TruthTables, cell_count
from plg.semantics.limits import PAIR_WORLDS


class _NotQuadratic(Exception):
    pass


# The power of each event's probability. An event is the truth table of a formula.
type _Monomial = frozenset[tuple[int, int]]


class _Polynomial:
    """Powers may be negative. Whatever is divided by is positive wherever the claim holds."""

    def __init__(self, terms: dict[_Monomial, Fraction]) -> None:
        self.terms = {monomial: weight for monomial, weight in terms.items() if weight}
        if len(self.terms) > 4 * PAIR_WORLDS**2:
            raise _NotQuadratic

    def __neg__(self) -> _Polynomial:
        return _Polynomial({monomial: -weight for monomial, weight in self.terms.items()})

    def __add__(self, other: _Polynomial) -> _Polynomial:
        return _Polynomial(
            {m: self.terms.get(m, ZERO) + other.terms.get(m, ZERO) for m in self.terms | other.terms}
        )

    def __mul__(self, other: _Polynomial) -> _Polynomial:
        terms: dict[_Monomial, Fraction] = {}
        for left, weight in self.terms.items():
            for right, times in other.terms.items():
                powers = dict(left)
                powers.update({event: powers.get(event, 0) + power for event, power in right})
                monomial = frozenset(item for item in powers.items() if item[1])
                terms[monomial] = terms.get(monomial, ZERO) + weight * times
        return _Polynomial(terms)

    def __truediv__(self, other: _Polynomial) -> _Polynomial:
        if len(other.terms) != 1:
            raise _NotQuadratic
        ((monomial, weight),) = other.terms.items()
        return self * _Polynomial({frozenset((event, -power) for event, power in monomial): 1 / weight})

    def cleared(self) -> _Polynomial:
        """Multiply by the least product of probabilities that leaves no negative power."""
        needed: dict[int, int] = {}
        for event, power in (item for monomial in self.terms for item in monomial if item[1] < 0):
            needed[event] = max(needed.get(event, 0), -power)
        return self * _Polynomial({frozenset(needed.items()): ONE})


def paired(claims: Sequence[Claim]) -> list[Constraint]:
    """Return constraints that the pairs of any model of the claims meet; none, if the worlds are too many."""
    scope = tuple(dict.fromkeys(variable for claim in claims for variable in mentioned(claim)))
    if len(scope) > PAIR_WORLDS or cell_count(scope) > PAIR_WORLDS:
        return []
    truth = TruthTables(scope)
    draws = [Variable(name, tuple(map(str, range(truth.cells)))) for name in ("first world", "second world")]

    def mass(event: int) -> _Polynomial:
        return _Polynomial({frozenset() if event == truth.everywhere else frozenset([(event, 1)]): ONE})

    @cache
    def drawn(event: int, draw: Variable) -> Formula:
        return disjoin(*(Equals(draw, value) for cell, value in enumerate(draw.values) if event >> cell & 1))

    def constraint(polynomial: _Polynomial, relation: Relation) -> Iterator[Constraint]:
        terms = []
        for monomial, weight in polynomial.terms.items():
            events = sorted(event for event, power in monomial for _ in range(min(power, 3)))
            if len(events) > 2:
                return
            one, other = [*events, truth.everywhere, truth.everywhere][:2]
            for first, second in ((one, other), (other, one)):
                terms.append((conjoin(drawn(first, draws[0]), drawn(second, draws[1])), weight))
        yield Constraint(Feature.of(terms), relation)

    def leaf_value(leaf: Leaf) -> _Polynomial:
        if isinstance(leaf, Probability):
            return mass(truth(leaf.condition & leaf.event)) / mass(truth(leaf.condition))
        if not isinstance(leaf, Number):
            raise _NotQuadratic
        return _Polynomial({frozenset(): leaf.value})

    rows: list[Constraint] = []
    linear = [(mass(truth.everywhere), Relation.GREATER)]
    for claim in claims:
        found, whole = linear_part(Statement(claim))
        for each in found:
            parts = [
                _Polynomial({frozenset(): w}) * mass(truth(formula)) for formula, w in each.feature.terms
            ]
            linear.append((sum(parts, _Polynomial({})), each.relation))
        for x, _, z, yz, _ in (triple for mutual in mutuals(claim) for triple in mutual.triples()):
            sides = mass(truth(yz & x)) * mass(truth(z)), mass(truth(z & x)) * mass(truth(yz))
            rows += constraint(sides[0] + -sides[1], Relation.EQUAL)
        for left, relation, right in claim.links if isinstance(claim, Comparison) and not whole else ():
            try:
                difference = (evaluate(left, leaf_value) + -evaluate(right, leaf_value)).cleared()
            except _NotQuadratic:
                continue
            rows += constraint(
                -difference if "<" in relation else difference, Relation(relation.replace("<", ">"))
            )
    for polynomial, relation in linear[1:]:
        for cell in range(truth.cells):
            rows += constraint(
                polynomial * mass(1 << cell), Relation.EQUAL if relation == "=" else Relation.AT_LEAST
            )
    inequalities = [item for item in linear if item[1] != "="]
    for (one, first), (other, second) in combinations_with_replacement(inequalities, 2):
        rows += constraint(one * other, Relation.GREATER if first == second == ">" else Relation.AT_LEAST)
    return rows
