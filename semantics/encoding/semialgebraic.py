"""This module reads claims as signs of polynomials in the probabilities of cells.

Atoms that some term links form a block. The cells of a block are the classes of its possible worlds that no
term tells apart. Each `P(a | b)` is then a ratio of sums of cells, where `P(a)` is over the sum of them
all, and clearing the positive denominators leaves polynomials that are homogeneous in each block.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import lcm
from typing import NamedTuple

from plg.semantics.encoding.components import connected_parts
from plg.semantics.encoding.polynomials import Polynomial, constant, multiplied, total
from plg.semantics.errors import GaveUp
from plg.semantics.language.affine import ONE, ZERO, certainty
from plg.semantics.language.expressions import Expression, Leaf, Number, Probability, evaluate, probabilities
from plg.semantics.language.formulas import Formula, Scope, conjuncts, variables_of
from plg.semantics.language.independence import mutuals
from plg.semantics.language.statements import Claim, Comparison, Relation, descending, expressions_in
from plg.semantics.language.worlds import TruthTables, cell_count
from plg.semantics.limits import POLYNOMIAL_CELLS, POLYNOMIAL_WORLDS, Tick


class TooManyCells(GaveUp):
    reason = "the terms tell too many worlds apart for algebra"


class Premise(NamedTuple):
    """It says `polynomial relation 0`, where the relation is `=`, `>=` or `>`."""

    polynomial: Polynomial
    relation: Relation
    source: int | None = None  # the position of the claim that says so


class Block:
    def __init__(self, formulas: Sequence[Formula], facts: Sequence[Formula], first: int, tick: Tick) -> None:
        self.formulas, self.scope = formulas, variables_of([*formulas, *facts])
        if cell_count(self.scope[:64]) > POLYNOMIAL_WORLDS:
            raise TooManyCells
        self.truth = TruthTables(self.scope)
        possible = self.truth.everywhere
        for fact in facts:
            possible &= self.truth(fact)
        self.cells = [possible] if possible else []  # as truth tables
        for table in dict.fromkeys(map(self.truth, formulas)):
            tick(20 + len(self.cells) * (1 + self.truth.cells / 2000))
            self.cells = [half for cell in self.cells for half in (cell & table, cell & ~table) if half]
            if first + len(self.cells) > POLYNOMIAL_CELLS:
                raise TooManyCells
        self.variables = range(first, first + len(self.cells))

    def mass(self, formula: Formula | None = None) -> Polynomial:
        """Return the sum of the cells in which one of the block's formulas holds, or of them all."""
        table = self.truth(formula) if formula else self.truth.everywhere
        return Polynomial(
            [((v,), 1) for v, cell in zip(self.variables, self.cells, strict=True) if cell & table]
        )


class PolynomialSystem:
    """Every model of the claims meets the premises, and any masses that meet them give a model."""

    def __init__(self, claims: Sequence[Claim], tick: Tick) -> None:
        self._tick = tick
        groups = list(dict.fromkeys(group for claim in claims for group in _events(claim)))
        facts = [part for claim in claims if (certain := certainty(claim)) for part in conjuncts(certain)]
        scopes: list[Scope] = [*map(variables_of, groups), *(fact.variables for fact in facts)]
        self.blocks: list[Block] = []
        self._homes: dict[tuple[Formula, ...], Block] = {}
        self.size = 0  # the number of cells
        for places in connected_parts(scopes):
            own = [groups[at] for at in places if at < len(groups)]
            certain_here = [facts[at - len(groups)] for at in places if at >= len(groups)]
            block = Block([formula for group in own for formula in group], certain_here, self.size, tick)
            self._homes |= dict.fromkeys(own, block)
            self.blocks.append(block)
            self.size += len(block.cells)
        found = [Premise(block.mass(), Relation.GREATER) for block in self.blocks]
        found += [Premise(*each, at) for at, claim in enumerate(claims) for each in self._signs(claim)]
        distinct: dict[tuple[Polynomial, Relation], Premise] = {}
        for premise in found:
            distinct.setdefault(premise[:2], premise)
        self.premises = list(distinct.values())

    def _signs(self, claim: Claim) -> Iterator[tuple[Polynomial, Relation]]:
        for group in () if isinstance(claim, Comparison) else _events(claim):
            yield self.determinant(group)[0], Relation.EQUAL
        for link in claim.links if isinstance(claim, Comparison) else ():
            left, relation, right = descending(*link)
            difference = self.difference(left, right)
            yield difference.cleared(relation is Relation.EQUAL), relation
            for divisor in difference.divisors:
                yield (
                    multiplied([divisor] * (1 if divisor.is_nonnegative else 2), self._tick),
                    Relation.GREATER,
                )

    def determinant(self, group: tuple[Formula, ...]) -> tuple[Polynomial, Polynomial]:
        """Return what one product of an independence makes 0, and the mass of its condition."""
        both, given, one, other = map(self._homes[group].mass, group)
        return total([multiplied([both, given], self._tick), -multiplied([one, other], self._tick)]), given

    def difference(self, left: Expression, right: Expression) -> Factored:
        def leaf_value(leaf: Leaf) -> Factored:
            if isinstance(leaf, Number):
                return Factored(leaf.value, Counter(), (), self._tick)
            if not isinstance(leaf, Probability):
                raise GaveUp("a param has no value")
            masses = map(self._homes[_halves(leaf)].mass, _halves(leaf))
            above, below = (Factored(ONE, Counter([mass]), (), self._tick) for mass in masses)
            return above / below

        value: Factored = evaluate(left, leaf_value) + -evaluate(right, leaf_value)
        return value


def _halves(term: Probability) -> tuple[Formula, Formula]:
    return term.condition & term.event, term.condition


def _events(claim: Claim) -> Iterator[tuple[Formula, ...]]:
    """Yield the two events of each term, or the four of each product that an independence equates."""
    yield from map(_halves, probabilities(*expressions_in(claim)))
    for mutual in mutuals(claim):
        yield from ((yz & x, z, z & x, yz) for x, _, z, yz, _ in mutual.triples())


@dataclass(frozen=True)
class Factored:
    """This is a number times powers of polynomials. It has a value just where no divisor is 0.

    Only divisors have negative powers. Keeping the factors apart lets them cancel, which keeps degrees low.
    """

    number: Fraction
    powers: Counter[Polynomial]
    divisors: tuple[Polynomial, ...]
    tick: Tick

    def _joined(self, other: Factored, number: Fraction, powers: Counter[Polynomial]) -> Factored:
        return Factored(number, powers, tuple(dict.fromkeys(self.divisors + other.divisors)), self.tick)

    def __neg__(self) -> Factored:
        return self._joined(self, -self.number, self.powers)

    def __mul__(self, other: Factored) -> Factored:
        powers = Counter(self.powers)
        powers.update(other.powers)
        return self._joined(other, self.number * other.number, powers)

    def __truediv__(self, other: Factored) -> Factored:
        if not other.number:
            return self._joined(Factored(ZERO, Counter(), (constant(0),), self.tick), ZERO, Counter())
        inverse = Counter({factor: -power for factor, power in other.powers.items()})
        return self * Factored(1 / other.number, inverse, (*other.divisors, *+other.powers), self.tick)

    def __add__(self, other: Factored) -> Factored:
        if not (self.number and other.number):
            return self._joined(other, self.number + other.number, (self if self.number else other).powers)
        shared = Counter({f: min(self.powers[f], other.powers[f]) for f in [*self.powers, *other.powers]})
        unit = lcm(self.number.denominator, other.number.denominator)
        content, rest = total(
            multiplied([constant(int(side.number * unit)), *(side.powers - shared).elements()], self.tick)
            for side in (self, other)
        ).primitive()
        shared[rest] += 1
        return self._joined(other, Fraction(content, unit), shared if content else Counter())

    def kept(self, is_equation: bool) -> Counter[Polynomial]:
        """Return the factors that bear on its sign, or for an equation on whether it is 0."""
        powers = Counter(self.powers)
        for divisor in self.divisors:
            powers[divisor] = 0 if is_equation or divisor.is_nonnegative else powers[divisor] % 2
        return powers

    def cleared(self, is_equation: bool) -> Polynomial:
        sign = constant((self.number > 0) - (self.number < 0))
        return multiplied([sign, *self.kept(is_equation).elements()], self.tick)
