"""A Positivstellensatz certificate is retold here as one would argue on paper.

The checker's premises have their denominators cleared. The argument puts those back, so that it multiplies
the differences that the statements themselves compare, and then divides out what all its terms share.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import count
from typing import NamedTuple

from plg.prover.budget import Budget
from plg.prover.explain.cell_names import CellNames, product_of, sum_of
from plg.prover.explain.sparse_identities import sparse_identities
from plg.prover.explain.tuning import SPARSE_WORK
from plg.prover.methods.polynomial.factors import factored
from plg.semantics.checker.extensions.positivstellensatz import sign_cases
from plg.semantics.encoding.chain_rule import ChainRule
from plg.semantics.encoding.polynomials import Polynomial
from plg.semantics.encoding.semialgebraic import PolynomialSystem, Premise
from plg.semantics.evidence.positivstellensatz import Identity, PolynomialRefutation, SignSplit
from plg.semantics.language.affine import ONE, certainty
from plg.semantics.language.expressions import (
    Expression,
    Negation,
    Number,
    Parameter,
    Probability,
    Product,
)
from plg.semantics.language.formulas import conjoin
from plg.semantics.language.independence import mutuals
from plg.semantics.language.statements import Claim, Comparison, Relation, Statement, descending


class Difference(NamedTuple):
    """The expression stands in this relation to 0. The source is None for the premise of a case."""

    name: Parameter
    expression: Expression
    relation: Relation
    source: Statement | Claim | None


class Contradiction(NamedTuple):
    """The terms add up to 0, although the first is positive and no other is negative."""

    terms: list[Expression]
    is_symmetric: bool  # All the others are multiples of equations.


type Cases = list[tuple[Difference, Contradiction | Cases]]


class Algebra(NamedTuple):
    """No model meets the `supposed` claims. Multiplying out takes the `tacit` ones for granted."""

    supposed: Sequence[Claim]
    differences: list[Difference]
    tacit: list[Statement | Claim]
    argument: Contradiction | Cases


@dataclass
class _Term:
    """This is a number times powers of polynomials in the cells, times some named differences."""

    number: Fraction
    powers: Counter[Polynomial]
    names: list[Expression]

    def multiply(self, other: _Term) -> None:
        self.number *= other.number
        self.powers.update(other.powers)
        self.names += other.names


def algebra(proof: PolynomialRefutation, supposed: Sequence[Claim], budget: Budget) -> Algebra:
    return _Retelling(proof, budget).algebra(supposed)


class _Retelling:
    def __init__(self, proof: PolynomialRefutation, budget: Budget) -> None:
        self._budget = budget
        sources: list[Statement | Claim] = [*proof.statements, *proof.assumed]
        rule = ChainRule(proof.claims, proof.order, budget.check) if proof.order else None
        # Each has its source's position, the claim as it is shown, and the claim as the certificate has it.
        self._read: list[tuple[int, Claim, Claim]] = (
            list(rule.comparisons())
            if rule
            else [(at, claim, claim) for at, claim in enumerate(proof.claims)]
        )
        self._sources = [sources[at] for at, _, _ in self._read]
        tacit = {at for at, _, claim in self._read if certainty(claim)} | {
            at for at, _ in (rule.used if rule else ())
        }
        self._tacit = [sources[at] for at in sorted(tacit)]
        self._system = PolynomialSystem([claim for _, _, claim in self._read], budget.check)
        self._cells = CellNames(self._system.blocks, rule.meanings if rule else {}, budget)
        self._argument = self._sparse(self._system.premises, proof.argument)
        labels = {statement.label for statement in proof.statements}
        letters = (chr(ord("A") + n % 26) + str(n // 26 or "") for n in count())
        self._letters = (name for name in letters if name not in labels and name != "P")

    def _sparse(self, premises: Sequence[Premise], argument: Identity | SignSplit) -> Identity | SignSplit:
        if isinstance(argument, Identity):
            return min(
                sparse_identities(premises, argument, self._budget.at_most(SPARSE_WORK)), key=self._length
            )
        parts = (self._sparse([*premises, case], branch) for case, branch in _branches(argument))
        return SignSplit(argument.polynomial, *parts)

    def _length(self, identity: Identity) -> int:
        multipliers = [self._plain(Polynomial(summand.multiplier)) for summand in identity.summands]
        return sum(len(factor.terms) for multiplier in multipliers for factor in multiplier.powers)

    def algebra(self, supposed: Sequence[Claim]) -> Algebra:
        premises, used = self._system.premises, _cited(self._argument)
        named = [at for at, premise in enumerate(premises) if at in used and not _is_plain(premise)]
        origins = [self._sources[premises[at].source or 0] for at in named]
        labels = [origin.label if isinstance(origin, Statement) else None for origin in origins]
        terms = [
            self._plain(premise.polynomial) if at in used else _Term(ONE, Counter(), [])
            for at, premise in enumerate(premises)
        ]
        differences = []
        for at, origin, label in zip(named, origins, labels, strict=True):
            name = Parameter(label if label and labels.count(label) == 1 else next(self._letters))
            expression, terms[at] = self._stated(premises[at])
            terms[at].names.append(name)
            differences.append(Difference(name, expression, premises[at].relation, origin))
        return Algebra(supposed, differences, self._tacit, self._retold(premises, terms, self._argument))

    def _plain(self, polynomial: Polynomial) -> _Term:
        content, factors = factored(polynomial, self._budget) if polynomial else (0, [])
        return _Term(Fraction(content), Counter(factors), [])

    def _stated(self, premise: Premise) -> tuple[Expression, _Term]:
        """Return the difference that a premise comes from, and what it was multiplied by."""
        _, shown, claim = self._read[premise.source or 0]
        for expression, powers, number, polynomial in self._readings(shown, claim):
            if polynomial == premise.polynomial:
                scale = _Term(number, Counter(), [])
                for factor, power in powers.items():
                    whole = self._plain(factor)
                    scale.multiply(
                        _Term(
                            whole.number**power, Counter({f: n * power for f, n in whole.powers.items()}), []
                        )
                    )
                return expression, scale
        return self._cells.expression(premise.polynomial), _Term(ONE, Counter(), [])

    def _readings(
        self, shown: Claim, claim: Claim
    ) -> Iterator[tuple[Expression, dict[Polynomial, int], Fraction, Polynomial]]:
        """Yield each difference in a claim, with powers and a number that multiply it to a polynomial."""
        links = (each.links if isinstance(each, Comparison) else () for each in (shown, claim))
        for stated, link in zip(*links, strict=True):
            left, relation, right = descending(*link)
            value, equal = self._system.difference(left, right), relation is Relation.EQUAL
            kept = value.kept(equal)
            powers = {f: kept[f] - power for f, power in value.powers.items() if f and value.number}
            yield (
                _minus(*descending(*stated)[::2]),
                powers,
                1 / abs(value.number or ONE),
                value.cleared(equal),
            )
        for x, y, z, yz, _ in (triple for mutual in mutuals(claim) for triple in mutual.triples()):
            polynomial, given = self._system.determinant((yz & x, z, z & x, yz))
            if any(each[:2] == (given, Relation.GREATER) for each in self._system.premises):
                sides = Probability(conjoin(x, y), z), Product((Probability(x, z), Probability(y, z)))
                yield _minus(*sides), {given: 2}, ONE, polynomial
            joint, whole, one, other = (Probability(conjoin(*e, z)) for e in ((x, y), (), (x,), (y,)))
            yield _minus(Product((joint, whole)), Product((one, other))), {}, ONE, polynomial

    def _retold(
        self, premises: Sequence[Premise], terms: Sequence[_Term], argument: Identity | SignSplit
    ) -> Contradiction | Cases:
        if isinstance(argument, Identity):
            return self._contradiction(premises, terms, argument)
        polynomial, cases = Polynomial(argument.polynomial), list[tuple[Difference, Contradiction | Cases]]()
        name, expression = Parameter(next(self._letters)), self._cells.expression(polynomial)
        relations = Relation.LESS, Relation.EQUAL, Relation.GREATER
        for relation, (case, branch) in zip(relations, _branches(argument), strict=True):
            if relation is not Relation.LESS or not polynomial.is_nonnegative:
                term = _Term(-ONE if relation is Relation.LESS else ONE, Counter(), [name])
                inner = self._retold([*premises, case], [*terms, term], branch)
                cases.append((Difference(name, expression, relation, None), inner))
        return cases

    def _contradiction(
        self, premises: Sequence[Premise], terms: Sequence[_Term], identity: Identity
    ) -> Contradiction:
        products = [_Term(Fraction(identity.weight), Counter(), [])]
        for summand in identity.summands:
            products.append(self._plain(Polynomial(summand.multiplier)))
            for _ in range(2):
                products[-1].multiply(self._plain(Polynomial(summand.root)))
        for product, cited in zip(
            products, [identity.strict, *(s.premises for s in identity.summands)], strict=True
        ):
            for at in cited:
                product.multiply(terms[at])
        # Only what is in the first product is known not to be 0.
        first = products[0]
        shared = Counter({f: min(p.powers[f] for p in products) for f in first.powers if f.is_nonnegative})
        for factor in dict.fromkeys(f for product in products for f in -product.powers):
            lowest = min(product.powers[factor] for product in products)
            shared[factor] = lowest if factor.is_nonnegative else lowest - lowest % 2
        written = []
        for product in products:
            factors = [e for f in (product.powers - shared).elements() for e in self._cells.factors(f)]
            written.append(product_of(product.number / abs(first.number or ONE), [*factors, *product.names]))
        vanish = (
            any(premises[at].relation is Relation.EQUAL for at in s.premises) for s in identity.summands
        )
        return Contradiction(written, all(vanish))


def _branches(split: SignSplit) -> Iterator[tuple[Premise, Identity | SignSplit]]:
    return zip(
        sign_cases(Polynomial(split.polynomial)), (split.negative, split.zero, split.positive), strict=True
    )


def _cited(argument: Identity | SignSplit) -> set[int]:
    if isinstance(argument, SignSplit):
        return {at for _, branch in _branches(argument) for at in _cited(branch)}
    return {*argument.strict, *(at for summand in argument.summands for at in summand.premises)}


def _is_plain(premise: Premise) -> bool:
    """Say whether it says only that an event is possible. Its probability then serves as its name."""
    terms = premise.polynomial.terms
    return premise.relation is Relation.GREATER and {(len(m), weight) for m, weight in terms} == {(1, 1)}


def _minus(left: Expression, right: Expression) -> Expression:
    zero = Number(Fraction(0))
    return sum_of([left] * (left != zero) + [Negation(right)] * (right != zero))
