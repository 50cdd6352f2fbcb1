"""This module reads linear claims as constraints on expectations.

`P(a | b) >= q` says `E[[a and b] - q [b]] >= 0` and `E[[b]] > 0`, where `[x]` is 1 in the worlds where
`x` holds and 0 elsewhere. Every constraint is homogeneous, so a positive multiple of a model meets it too.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from itertools import compress, count
from math import lcm
from typing import Any, NamedTuple

from plg.semantics.language.affine import ONE, ZERO, NotLinear, affine
from plg.semantics.language.expressions import Expression, probabilities
from plg.semantics.language.formulas import TRUE, Formula, Scope, conjoin, conjuncts, negate, variables_of
from plg.semantics.language.statements import Claim, Comparison, Fact, Relation, Statement, descending
from plg.semantics.language.worlds import truth_values


class Factor(NamedTuple):
    scope: Scope
    table: list[int]  # a value for each cell of the scope


@dataclass(frozen=True)
class Feature:
    """This is the function `Σ weight [formula]` of a world."""

    terms: tuple[tuple[Formula, Fraction], ...]

    @staticmethod
    def of(terms: Iterable[tuple[Formula, Fraction]]) -> Feature:
        """Like terms are added up."""
        weights: dict[Formula, Fraction] = {}
        for formula, weight in terms:
            weights[formula] = weights[formula] + weight if formula in weights else weight
        return Feature(tuple([term for term in weights.items() if term[1]]))

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[Any, ...]:
        return Feature, (self.terms,)  # string hashes differ between processes

    @cached_property
    def _hash(self) -> int:
        return hash(self.terms)

    def __neg__(self) -> Feature:
        return Feature(tuple([(formula, -weight) for formula, weight in self.terms]))

    @staticmethod
    def sum(*parts: tuple[Fraction, Feature]) -> Feature:
        """Return `Σ times feature`."""
        return Feature.of([(f, times * weight) for times, part in parts if times for f, weight in part.terms])

    def expectation(self, measure: Callable[[Formula], Fraction]) -> Fraction:
        return sum([weight * measure(formula) for formula, weight in self.terms], ZERO)

    @cached_property
    def variables(self) -> Scope:
        return variables_of([formula for formula, _ in self.terms])

    @cached_property
    def scale(self) -> int:
        """Return the least number that makes every weight whole."""
        return lcm(*[weight.denominator for _, weight in self.terms])

    @cached_property
    def factors(self) -> tuple[Factor, ...]:
        """Return tables that add up to `scale` times the feature. None is wider than the widest term."""
        factors: list[Factor] = []
        scale, terms = self.scale, self.terms
        for formula, weight in sorted(terms, key=_width, reverse=True) if len(terms) > 1 else terms:
            whole, scope = weight.numerator * (scale // weight.denominator), formula.variables
            # Looking only at the first few keeps a sum of thousands of terms linear in time.
            for home, table in factors[:8]:
                if set(home).issuperset(scope):
                    for cell in compress(count(), truth_values(formula, home)):
                        table[cell] += whole
                    break
            else:
                factors.append(Factor(scope, [whole * flag for flag in truth_values(formula, scope)]))
        return tuple(factors)


def _width(term: tuple[Formula, Fraction]) -> int:
    return len(term[0].variables)


def indicator(formula: Formula) -> Feature:
    return Feature(((formula, ONE),))


@dataclass(frozen=True)
class Constraint:
    """A constraint says `E[feature] relation 0`, where the relation is `=`, `>=` or `>`."""

    feature: Feature
    relation: Relation
    source: Statement | None = field(default=None, compare=False)

    @property
    def strict(self) -> bool:
        return self.relation is Relation.GREATER

    @cached_property
    def is_weakly_trivial(self) -> bool:
        """Return whether every distribution meets the weak form, as with `P(b) > 0`."""
        return self.relation is not Relation.EQUAL and all(w.numerator >= 0 for _, w in self.feature.terms)

    def is_met_by(self, expectation: int | Fraction, in_the_limit: bool) -> bool:
        """Only the sign matters. With `in_the_limit`, a strict constraint counts as weak."""
        if self.relation is Relation.EQUAL:
            return expectation == 0
        return expectation > 0 or (expectation == 0 and (in_the_limit or not self.strict))

    @property
    def banned(self) -> Formula | None:
        """Return the formula that this makes impossible, if that is plainly all it says."""
        return self.ban[0] if self.ban else None

    @cached_property
    def ban(self) -> tuple[Formula, Fraction] | None:
        """Return that formula, and the multiplier that makes the feature -1 there and 0 elsewhere."""
        if len(self.feature.terms) > 2:
            return None
        match sorted(self.feature.terms, key=lambda term: len(conjuncts(term[0]))):
            case [(formula, weight)]:
                pass
            case [(outer, weight), (inner, other)] if other == -weight and {*conjuncts(outer)} <= {
                *conjuncts(inner)
            }:
                formula = conjoin(outer, negate(inner))
            case _:
                return None
        is_ban = self.relation is Relation.EQUAL or (weight < 0 and not self.strict)
        return (formula, -1 / weight) if is_ban else None


def possible(formula: Formula, source: Statement | None = None) -> Constraint:
    return Constraint(indicator(formula), Relation.GREATER, source)


def impossible(formula: Formula, source: Statement | None = None) -> Constraint:
    return Constraint(-indicator(formula), Relation.EQUAL, source)


class Ratio(NamedTuple):
    """This is the quantity `E[numerator] / P(condition)`. The numerator is 0 wherever the condition fails."""

    numerator: Feature
    condition: Formula

    def __neg__(self) -> Ratio:
        return Ratio(-self.numerator, self.condition)

    @property
    def formulas(self) -> list[Formula]:
        return [formula for formula, _ in self.numerator.terms] + [self.condition]


def ratio(expression: Expression, minus: Expression | None = None) -> Ratio:
    """Return an expression, or the difference of two, as one ratio. This raises `NotLinear` if it is none."""
    weights = affine(expression, minus)
    conditions = list(dict.fromkeys([term.condition for term in weights if term])) or [TRUE]
    condition = conditions[0]
    if any(set(conjuncts(other)) != set(conjuncts(condition)) for other in conditions[1:]):
        raise NotLinear
    terms = [(conjoin(condition, t.event) if t else condition, w) for t, w in weights.items()]
    return Ratio(Feature.of(terms), condition)


def compare(left: Expression, relation: Relation, right: Expression, source: Statement | None) -> Constraint:
    """Return one link of a comparison. It says nothing where the shared condition has probability 0."""
    left, relation, right = descending(left, relation, right)
    return Constraint(ratio(left, right).numerator, relation, source)


def conditions(claim: Claim) -> list[Formula]:
    """Return the conditions that a claim needs to be possible."""
    terms = probabilities(*claim.sides) if isinstance(claim, Comparison) else ()
    return [condition for condition in dict.fromkeys([t.condition for t in terms]) if condition != TRUE]


def constraints(statement: Statement) -> list[Constraint]:
    """Return all that a fact or a linear comparison says. This raises `NotLinear` for any other statement."""
    claim = statement.claim
    if isinstance(claim, Fact):
        return [impossible(negate(part), statement) for part in conjuncts(claim.formula)]
    if not isinstance(claim, Comparison):
        raise NotLinear
    links = claim.links
    if claim.relations == (Relation.AT_MOST, Relation.AT_MOST) and claim.sides[0] == claim.sides[2]:
        links = ((claim.sides[1], Relation.EQUAL, claim.sides[0]),)
    stated = [compare(*link, statement) for link in links]
    return stated + [possible(condition, statement) for condition in conditions(claim)]


def linear_part(statement: Statement) -> tuple[list[Constraint], bool]:
    """Return the linear constraints in a hard statement, and whether they are all of it."""
    found: tuple[list[Constraint], bool] | None = statement.derived.get(linear_part)
    if found is None:
        try:
            found = constraints(statement), True
        except NotLinear:
            found = [possible(condition, statement) for condition in conditions(statement.claim)], False
        statement.derived[linear_part] = found
    return found
