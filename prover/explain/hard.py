"""This module finds the shortest argument that it can for a hard answer.

The interval rules give steps that a person can check. Where they fall short, the statements are cut down
to a minimal set that still gives the result, and the proof is found again from those alone.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import chain
from typing import NamedTuple

from plg.prover.budget import Budget
from plg.prover.core.conflicts import minimal_conflict
from plg.prover.core.parts import Part
from plg.prover.engine import Prover
from plg.prover.explain.algebra import Algebra, Contradiction, algebra
from plg.prover.explain.bets import Bets, bets_for
from plg.prover.explain.links import against_number, links_in
from plg.prover.explain.models import Attainment, Countermodel, ModelFinder
from plg.prover.explain.proof_files import parts_in_force
from plg.prover.explain.separations import separation_lines
from plg.prover.explain.small_models import are_independent
from plg.prover.explain.tuning import (
    ALGEBRA_WAYS,
    DERIVATION_STEPS,
    DERIVATION_WORK,
    DERIVATION_WORK_PER_STATEMENT,
    FEW_BETS,
    NETWORK_STEPS,
    SHRINKING_WORK,
    SHRUNK_STATEMENTS,
    STEP_WORK,
    TRIMMING_WORK,
    WHOLE_STEP_WORK,
)
from plg.prover.intervals.engine import THOROUGH, IntervalEngine
from plg.prover.intervals.text import derivation_lines
from plg.prover.methods.polynomial.refuting import refutation
from plg.semantics.encoding.dag import Dag, ancestry
from plg.semantics.errors import GaveUp
from plg.semantics.evidence.answers import Answer, Evidence, Status
from plg.semantics.evidence.derivations import Derivation
from plg.semantics.evidence.graphoid import IndependenceProof
from plg.semantics.evidence.networks import NetworkBounds
from plg.semantics.evidence.positivstellensatz import PolynomialRefutation, SignSplit
from plg.semantics.evidence.proofs import BranchedBound, LinearBound, Refutation, Split
from plg.semantics.language.affine import ZERO
from plg.semantics.language.expressions import Expression, Number, Probability, probabilities
from plg.semantics.language.formulas import TRUE, Formula
from plg.semantics.language.hard import assumption_of, cases, has_value, settings
from plg.semantics.language.ranges import Range, range_of
from plg.semantics.language.statements import (
    Claim,
    Comparison,
    Fact,
    Network,
    Query,
    Relation,
    Statement,
    Target,
    expressions_in,
    mentioned,
    unequal_sides,
)
from plg.semantics.language.theory import Theory
from plg.semantics.limits import tight_gap


class Steps(NamedTuple):
    lines: list[str]  # numbered, each with its reason


class NetworkRows(NamedTuple):
    """Multiplying out these rows of a network's tables gives the result."""

    rows: list[Statement]
    intervals: bool


class Basis(NamedTuple):
    """These statements give the result, by this evidence."""

    statements: tuple[Statement, ...]
    evidence: tuple[Evidence, ...]
    minimal: bool

    @property
    def cases(self) -> int:
        """This is the number of leaves in the evidence's search trees."""
        branches = [each.branch for each in self.evidence if isinstance(each, BranchedBound | Refutation)]
        for branch in branches:
            branches += [branch.end.below, branch.end.above] if isinstance(branch.end, Split) else []
        return sum(not isinstance(branch.end, Split) for branch in branches)


class BoundArgument(NamedTuple):
    """The subject stays within `end`, or with none has the answer's one value."""

    answer: Answer
    subject: Expression
    upper: bool
    end: Fraction | None
    reason: (
        Steps | NetworkRows | Bets | Basis | Algebra | None
    )  # None if it is just that probabilities lie in [0, 1]


class ByAlgebra(NamedTuple):
    """It rules out one way to fail, and with `either_way` its mirror image too."""

    algebra: Algebra
    either_way: bool = False


class ImpossibleCondition(NamedTuple):
    condition: Formula


type Argument = Steps | Basis | ByAlgebra | BoundArgument | ImpossibleCondition | Attainment | Countermodel


class HardExplainer:
    def __init__(self, theory: Theory, target: Target, budget: Budget) -> None:
        part = parts_in_force(theory, budget).touching(mentioned(target))
        self._statements, self._names, self._budget = part.statements, theory.names, budget
        self._part, self._models = part, ModelFinder(part, budget)

    def arguments(self, answer: Answer) -> list[Argument]:
        """The answer must be a range, a settled verdict, or `undefined`."""
        target = answer.query.target
        if answer.status is Status.UNDEFINED:
            found = self._undefined(answer) or self._by_algebra(answer, [], settings(target))
            return found or [self._basis_of_verdict(answer)]
        if isinstance(target, Expression):
            return list(filter(None, self._bounds(answer, target)))
        if answer.holds:
            return self._proof(answer, target) or [self._basis_of_verdict(answer)]
        return [self._models.countermodel(target, answer.evidence)]

    def _bounds(self, answer: Answer, subject: Expression) -> Iterator[Argument | None]:
        point = answer.lower is not None and answer.lower == answer.upper
        if point and (both := self._by_rules(subject, Range(answer.lower, answer.upper))):
            yield from (both, self._models.attaining(answer, subject, False))
        elif point and (rows := self._by_tables(answer)):
            yield BoundArgument(answer, subject, False, None, rows)
        else:
            for upper, end in ((False, answer.lower), (True, answer.upper)):
                if end is not None:
                    yield self._bound(answer, subject, upper, end)
                if upper or not point:
                    yield self._models.attaining(answer, subject, upper)

    def _proof(self, answer: Answer, claim: Claim) -> list[Argument]:
        for each in answer.evidence:
            if isinstance(each, IndependenceProof):
                return [Steps(separation_lines(each, self._names))]
        needs_algebra = any(isinstance(each, PolynomialRefutation) for each in answer.evidence)
        if not needs_algebra and not unequal_sides(claim):
            links = [self._link(*against_number(link)) for link in links_in(claim)]
            if links and all(links):
                return list(chain.from_iterable(links))
        return self._by_algebra(answer, has_value(claim), cases(claim, holds=False))

    def _by_algebra(self, answer: Answer, needs: list[Claim], ways: list[list[Claim]]) -> list[Argument]:
        """Argue against each way, if there is a polynomial identity for each."""
        assumption = assumption_of(answer.query.target)
        assumed = {claim for case in (cases(assumption, True) if assumption else ()) for claim in case}
        arguments: list[Argument] = []
        while ways:
            way, *ways = ways
            supposed = [claim for claim in way if claim not in assumed and answer.holds]
            if len(ways) >= ALGEBRA_WAYS or not (found := self._algebra(answer, needs + way, supposed)):
                return []
            is_symmetric = isinstance(found.argument, Contradiction) and found.argument.is_symmetric
            either_way = is_symmetric and bool(ways) and _are_mirror_images(way, ways[0])
            arguments.append(ByAlgebra(found, either_way))
            ways = ways[either_way:]
        return arguments

    def _algebra(self, answer: Answer, assumed: list[Claim], supposed: list[Claim]) -> Algebra | None:
        budget = self._budget.at_most(STEP_WORK)
        given = (
            e for e in answer.evidence if isinstance(e, PolynomialRefutation) and [*e.assumed] == assumed
        )
        with suppress(GaveUp):
            proof = next(given, None) or refutation(self._part, assumed, budget.at_most(STEP_WORK / 3))
            if proof and isinstance(proof.argument, SignSplit):  # One identity of higher degree may do.
                proof = refutation(Part(proof.statements), assumed, budget, WHOLE_STEP_WORK, 0) or proof
            return algebra(proof, supposed, self._budget) if proof else None
        return None

    def _undefined(self, answer: Answer) -> list[Argument]:
        for term in probabilities(*expressions_in(answer.query.target)):
            given = term.condition
            if given != TRUE and (found := self._link(Probability(given), Relation.AT_MOST, ZERO)):
                return [ImpossibleCondition(given), *found]
        return []

    def _link(self, subject: Expression, relation: Relation, limit: Fraction) -> list[Argument]:
        """Argue for one comparison, if bounds on its subject give it."""
        if relation is Relation.EQUAL and (both := self._by_rules(subject, Range(limit, limit))):
            return [both]
        found = _hard_answer(self._statements, subject, self._budget)
        strict, arguments = relation in (Relation.LESS, Relation.GREATER), list[Argument]()
        for upper in (False, True) if relation is Relation.EQUAL else ("<" in relation,):
            end = found.upper if upper else found.lower
            if end is None or (end > limit if upper else end < limit) or (strict and end == limit):
                return []
            stated = replace(found, exact=found.exact or not strict)
            arguments.append(self._bound(stated, subject, upper, end if strict else limit))
        return arguments

    def _bound(self, answer: Answer, subject: Expression, upper: bool, end: Fraction) -> BoundArgument:
        if range_of(subject, {}).within(_side(upper, end)):
            return BoundArgument(answer, subject, upper, end, None)
        # Steps that weigh many statements at once are found early if they are found at all.
        bets = bets_for(answer.evidence, upper)
        work = DERIVATION_WORK / 8 if bets and len(bets.stakes) > FEW_BETS else DERIVATION_WORK
        reason = self._by_rules(subject, _side(upper, end), work) or self._by_tables(answer)
        found = None
        if not reason and any(isinstance(each, PolynomialRefutation) for each in answer.evidence):
            beyond: list[Claim] = [
                Comparison((subject, Number(end)), (Relation.GREATER if upper else Relation.LESS,))
            ]
            found = self._algebra(answer, has_value(subject) + beyond, beyond)
        return BoundArgument(
            answer, subject, upper, end, reason or found or self._by_certificate(answer, upper, end)
        )

    def _by_rules(self, subject: Expression, wanted: Range, work: float = DERIVATION_WORK) -> Steps | None:
        """Find steps of the interval rules that keep the subject within the range, if a few will do."""
        if range_of(subject, {}).within(wanted):
            return None
        budget = self._budget.at_most(work + DERIVATION_WORK_PER_STATEMENT * len(self._statements))
        (found,) = IntervalEngine(self._statements).bounds(subject, budget, THOROUGH, wanted).evidence
        assert isinstance(found, Derivation)
        sources = {step.source for step in found.steps}
        on_network = any(source and isinstance(source.claim, Network) for source in sources)
        most = NETWORK_STEPS if on_network else max(DERIVATION_STEPS, 4 * len(sources))
        if found.undefined or not Range(found.lower, found.upper).within(wanted) or len(found.steps) > most:
            return None
        return Steps(derivation_lines(found, self._names))

    def _by_tables(self, answer: Answer) -> NetworkRows | None:
        """Only the tables of the asked variables and their ancestors have a bearing."""
        proof = next((each for each in answer.evidence if isinstance(each, NetworkBounds)), None)
        if proof is None:
            return None
        dag = Dag(proof.network)
        above = set(dag.scope(ancestry(dag.parents, dag.numbers(mentioned(proof.expression)))))
        rows = [s for s in self._statements if isinstance(s.claim, Comparison | Fact)]
        return NetworkRows([s for s in rows if above.issuperset(s.variables)], proof.lower != proof.upper)

    def _by_certificate(self, answer: Answer, upper: bool, end: Fraction) -> Bets | Basis:
        slack = 0 if answer.exact else tight_gap(end)
        loose, statements = _side(upper, end + slack if upper else end - slack), list(self._statements)
        if (bets := bets_for(answer.evidence, upper)) and _side(upper, bets.bound).within(loose):
            if answer.exact and _are_forced(bets, answer.evidence):
                return bets
            used = {constraint.source for constraint in (*bets.excluding, *(bet for bet, _ in bets.stakes))}
            statements = [statement for statement in statements if statement in used]
        # A few statements that suffice are found in a few tries. To show that many are all needed takes long.
        budget = self._budget.at_most(TRIMMING_WORK) if bets and len(statements) > FEW_BETS else self._budget
        basis = _shrunk(statements, answer, lambda a: Range(a.lower, a.upper).within(loose), budget)
        trees = [e for e in basis.evidence if not isinstance(e, BranchedBound) or e.upper == upper]
        return bets_for(basis.evidence, upper) or basis._replace(evidence=tuple(trees))

    def _basis_of_verdict(self, answer: Answer) -> Basis:
        verdict = answer.status, answer.holds
        return _shrunk(self._statements, answer, lambda a: (a.status, a.holds) == verdict, self._budget)


def _are_forced(bets: Bets, evidence: Sequence[Evidence]) -> bool:
    """Whether no fewer of these bets would give the bound.

    Any that do must break even in each world of a model that attains it, and that may leave just one choice.
    """
    attaining = [each for each in evidence if isinstance(each, LinearBound) and each.upper == bets.upper]
    features = [constraint.feature for constraint, _ in bets.stakes]
    return bool(features) and not bets.excluding and are_independent(features, attaining)


def _are_mirror_images(way: list[Claim], other: list[Claim]) -> bool:
    match way[-1], other[-1]:
        case Comparison(sides, ("<",)), Comparison(same, (">",)):
            return sides == same and way[:-1] == other[:-1]
    return False


def _side(upper: bool, end: Fraction) -> Range:
    return Range(upper=end) if upper else Range(lower=end)


def _hard_answer(statements: Sequence[Statement], target: Target, budget: Budget) -> Answer:
    return Prover(Theory(tuple(statements))).answer(Query(target), "hard", budget.at_most(STEP_WORK))


def _shrunk(
    statements: Sequence[Statement], answer: Answer, gives: Callable[[Answer], bool], budget: Budget
) -> Basis:
    if len(statements) > SHRUNK_STATEMENTS:
        return Basis(tuple(statements), answer.evidence, minimal=False)
    budget, minimal = budget.at_most(SHRINKING_WORK), True
    target = answer.query.target
    proofs: dict[tuple[Statement, ...], tuple[Evidence, ...]] = {}

    def suffices(some: Sequence[Statement]) -> bool:
        nonlocal minimal
        found = None if budget.exhausted else _hard_answer(some, target, budget)
        if found and gives(found):
            proofs[tuple(some)] = found.evidence
            return True
        minimal &= found is not None and (found.status is not Status.OPEN or bool(found.attained))
        return False

    kept = () if suffices(()) else tuple(minimal_conflict(statements, suffices))
    if kept in proofs or suffices(kept):
        return Basis(kept, proofs[kept], minimal)
    return Basis(tuple(statements), answer.evidence, minimal=False)
