"""The premises of one case of a proof are sorted here by the part that each can play in a certificate."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import gcd

from plg.semantics.checker.claims import RELATIONS
from plg.semantics.encoding.polynomials import Polynomial, constant, multiplied, total
from plg.semantics.encoding.semialgebraic import Premise
from plg.semantics.evidence.positivstellensatz import Identity, Summand
from plg.semantics.language.statements import Relation
from plg.semantics.limits import Tick

type Degree = tuple[int, ...]  # in each block


@dataclass(frozen=True, eq=False)
class Factor:
    """A factor is a premise without the cells that are known to be empty, or else the square of `root`."""

    polynomial: Polynomial
    degree: Degree
    relation: Relation = Relation.AT_LEAST
    position: int = -1
    root: Polynomial | None = None

    @property
    def is_equation(self) -> bool:
        return self.relation is Relation.EQUAL

    @property
    def is_strict(self) -> bool:
        return self.relation is Relation.GREATER


def cell(variable: int) -> Polynomial:
    return Polynomial([((variable,), 1)])


class Signs:
    """`spent` holds the positions of premises that later ones imply."""

    def __init__(
        self,
        blocks: Sequence[Sequence[int]],
        premises: Sequence[Premise],
        spent: frozenset[int] = frozenset(),
    ) -> None:
        self.premises, self.spent, self._all_blocks = premises, spent, blocks
        self._empty: dict[int, int] = {}  # each such cell has the position of the equation that says so
        for at, (polynomial, relation, _) in enumerate(premises):
            match polynomial.terms:
                case [((variable,), 1)] if relation is Relation.EQUAL:
                    self._empty[variable] = at
        self.blocks = [[v for v in block if v not in self._empty] for block in blocks]
        self.work = 100 + sum(
            30 + 3 * len(each.polynomial.terms) for each in premises
        )  # that sorting them takes
        self.equations: list[Factor] = []
        self.inequalities: list[Factor] = []
        self.positives: list[Factor] = []  # These are strict, and the cells alone make them at least 0.
        self.absurd: int | None = None  # This one is false whatever the cells hold.
        for at, (polynomial, relation, _) in enumerate(premises):
            left = Polynomial(term for term in polynomial.terms if self._empty.keys().isdisjoint(term[0]))
            is_constant = bool(left) and not left.terms[0][0]
            if (relation is Relation.GREATER and (-left).is_nonnegative) or (
                is_constant and not RELATIONS[relation](left.terms[0][1], 0)
            ):
                self.absurd = at
            elif left and not is_constant and at not in spent:
                factor = Factor(left, self.degree_of(left), relation, at)
                if factor.is_equation:
                    self.equations.append(factor)
                elif not left.is_nonnegative:
                    self.inequalities.append(factor)
                elif factor.is_strict:
                    self.positives.append(factor)

    def is_positive(self, polynomial: Polynomial) -> int | None:
        """Return the position of a premise that says so outright."""
        return next(
            (at for at, p in enumerate(self.premises) if p[:2] == (polynomial, Relation.GREATER)), None
        )

    def degree_of(self, polynomial: Polynomial) -> Degree:
        return tuple([sum(v in block for v in polynomial.terms[0][0]) for block in self._all_blocks])

    def adding(self, premise: Premise, *spent: int) -> Signs:
        return Signs(self._all_blocks, [*self.premises, premise], self.spent.union(spent))

    def spending(self, position: int) -> Signs:
        return Signs(self._all_blocks, self.premises, self.spent | {position})

    def absurdity(self, tick: Tick) -> Identity | None:
        if (at := self.absurd) is None:
            return None
        if self.premises[at].relation is Relation.GREATER:
            return self.identity([at], 1, (), tick)
        value = self.premises[at].polynomial.terms[0][1]
        return self.identity((), value * value, [Summand((at,), constant(-value).terms)], tick)

    def identity(
        self, strict: Sequence[int], weight: int, summands: Iterable[Summand], tick: Tick
    ) -> Identity:
        """Complete an identity, which lacks only its plain monomials and its multiples of empty cells."""
        summands = [summand for summand in summands if summand.multiplier]
        parts = [multiplied([constant(weight), *(self.premises[at].polynomial for at in strict)], tick)]
        for summand in summands:
            factors = map(Polynomial, (summand.root, summand.root, summand.multiplier))
            parts.append(
                multiplied([*(self.premises[at].polynomial for at in summand.premises), *factors], tick)
            )
        rest: dict[tuple[int, ...], list[tuple[tuple[int, ...], int]]] = {}
        for monomial, coefficient in total(parts).terms:
            place = next((place for place, variable in enumerate(monomial) if variable in self._empty), None)
            if place is None:
                rest.setdefault((), []).append((monomial, -coefficient))
            else:
                lesser = monomial[:place] + monomial[place + 1 :]
                rest.setdefault((self._empty[monomial[place]],), []).append((lesser, -coefficient))
        summands += [Summand(premises, tuple(terms)) for premises, terms in rest.items()]
        unit = gcd(weight, *(coefficient for summand in summands for _, coefficient in summand.multiplier))
        reduced = [
            Summand(s.premises, tuple([(m, c // unit) for m, c in s.multiplier]), s.root) for s in summands
        ]
        return Identity(tuple(strict), weight // unit, tuple(reduced))
