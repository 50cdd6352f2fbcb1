"""A problem is one theory and one query, with the projections that symbolic answers are made from.

Three projections give the hard answer: where the theory has a model, where one gives the query's
condition positive probability, and which values the query then takes. Every constraint is homogeneous,
so for the last two the condition's probability is scaled to 1, which makes a conditional query linear.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction

from plg.prover.budget import Budget
from plg.prover.queries.applicability import in_force, without_vacuous
from plg.prover.queries.symbolic.answer import SymbolicBounds
from plg.prover.queries.symbolic.elimination import eliminate
from plg.prover.queries.symbolic.envelope import Envelope, Piece
from plg.prover.queries.symbolic.forms import Linearizer, Requirement, rational
from plg.prover.queries.symbolic.parameters import parameters_of
from plg.prover.queries.symbolic.piecewise import Bound, Conditions
from plg.prover.queries.symbolic.projection import project
from plg.prover.queries.symbolic.reals import Reals
from plg.prover.queries.symbolic.regions import SignRegion
from plg.prover.queries.symbolic.signs import (
    ANY,
    NEGATIVE,
    NULL,
    POSITIVE,
    Clause,
    Polynomial,
    Ring,
    reading_order,
)
from plg.prover.queries.symbolic.wording import SignWording
from plg.semantics.checker.premises import needed_conditions
from plg.semantics.encoding.components import connected_parts
from plg.semantics.errors import InputError, TooWide
from plg.semantics.evidence.answers import Consistency, InconsistentTheory
from plg.semantics.language.affine import ONE, NotLinear
from plg.semantics.language.expressions import Expression, Number, Probability, Sum, probabilities
from plg.semantics.language.formulas import TRUE, Formula
from plg.semantics.language.hard import hard_statements
from plg.semantics.language.statements import Comparison, Relation, Statement, mentioned
from plg.semantics.language.theory import Theory

_LINEAR = "use sums of probabilities that share one condition, or give the parameters values with --set"
_UNCHECKED = "some statements that share no atom with the query were too many to check for consistency"


def _in_force(statements: list[Statement], budget: Budget) -> list[Statement]:
    """Drop the optional statements whose conditions are ruled out, whatever the parameters' values."""
    statements = without_vacuous(statements, budget)
    # Each optional statement is stood in for by one that says only that its conditions are possible.
    stand_ins = {}
    for place, statement in enumerate(statements):
        if conditions := needed_conditions(statement):
            total = Sum(tuple([Probability(TRUE, condition) for condition in conditions]))
            claim = Comparison((total, Number(ONE / 2)), (Relation.AT_LEAST,))
            stand_ins[place] = replace(statement, claim=claim)
    if not stand_ins:
        return statements
    numeric = [
        stand_ins.get(place, statement)
        for place, statement in enumerate(statements)
        if place in stand_ins or not parameters_of([statement])
    ]
    dropped = set(map(id, in_force(numeric, budget)[1].dropped))
    return [each for place, each in enumerate(statements) if id(stand_ins.get(place)) not in dropped]


class SymbolicProblem:
    """`region` holds the parameter values at which the theory has a model and the query a value."""

    def __init__(self, theory: Theory, expression: Expression, budget: Budget) -> None:
        self.expression, self._budget = expression, budget
        statements = _in_force(hard_statements(theory), budget)
        self.parameters = parameters_of(statements, [expression], theory.parameters)
        self.ring = Ring(len(self.parameters))
        self._linearizer = Linearizer(self.ring, self.parameters, statements)
        try:
            _, condition, total = self._linearizer.ratio(expression)
        except NotLinear:
            message = f"a symbolic answer needs a linear query, and `{expression}` is not"
            raise InputError(message, None, _LINEAR) from None

        groups = connected_parts([mentioned(expression), *(mentioned(s.claim) for s in statements)])
        groups = sorted(map(sorted, groups))
        self.statements, *others = ([statements[at - 1] for at in group if at] for group in groups)
        self._divisors: list[Polynomial] = []
        self.requirements = self._requirements(self.statements)
        apart = [(self._requirements(group), bool(parameters_of(group))) for group in others]
        self.assumed = self._assumptions()
        self._notes: tuple[str, ...] = ()
        self._consistent = self._consistency(apart)
        self._modelled = self.assumed.narrowed(self._consistent)

        conditions = [term.condition for term in probabilities(expression) if term.condition != TRUE]
        self.requirements += [Requirement({c: self.ring.one}, POSITIVE) for c in conditions if c != condition]
        clauses = self.solvable(self.requirements, self._modelled, condition) if conditions else []
        self._defined = self._modelled.simplest(clauses + self._nonzero(total.divisors))
        self.region = self._modelled.narrowed(self._defined)

    def _requirements(self, statements: Iterable[Statement]) -> list[Requirement]:
        found: list[Requirement] = []
        for statement in statements:
            self._budget.check()
            try:
                found += self._linearizer.requirements(statement.claim, self._divisors)
            except NotLinear:
                which = "this one" if statement.span else f"`{statement}`"
                message = f"a symbolic answer needs linear statements, and {which} is not"
                raise InputError(message, statement.span, _LINEAR) from None
        return found

    def _assumptions(self) -> SignRegion:
        space, clauses = SignRegion(Reals(self.ring, self._budget)), self._nonzero(self._divisors)
        for parameter, symbol in zip(self.parameters, self.ring.variables, strict=False):
            for end, side in ((parameter.lower, POSITIVE), (parameter.upper, NEGATIVE)):
                clauses += [] if end is None else space.requiring(symbol - rational(end), side | NULL)
        return space.narrowed(dict.fromkeys(clauses))

    def _nonzero(self, divisors: Iterable[Polynomial]) -> list[Clause]:
        return [((n, ANY ^ NULL),) for divisor in divisors for n, _ in self.ring.factors(divisor)[1]]

    def _consistency(self, apart: Iterable[tuple[list[Requirement], bool]]) -> list[Clause]:
        clauses = self.solvable(self.requirements, self.assumed)
        for requirements, parametric in apart:
            try:
                clauses += self.solvable(requirements, self.assumed)
            except TooWide:
                if parametric:
                    raise
                self._notes = (_UNCHECKED,)
        consistent = self.assumed.simplest(clauses)
        if consistent == [()]:
            raise InconsistentTheory(
                Consistency(False, notes=("no values of the parameters give it a model",))
            )
        return consistent

    def solvable(
        self,
        requirements: Sequence[Requirement],
        region: SignRegion,
        condition: Formula = TRUE,
        full: bool = False,
    ) -> list[Clause]:
        """Say where some model gives positive probability to the condition and, if `full`, to every world
        that no fact rules out."""
        one = self.ring.one
        rows = eliminate(
            project(requirements, [({condition: one}, one)], self.ring, self._budget, full), region
        )
        return [clause for row in rows for clause in region.requiring(row.entries[-1], row.signs, row.guard)]

    def envelopes(self, expression: Expression) -> list[tuple[Envelope, list[Piece]]]:
        """Find the lower and upper bound of an expression that has a value throughout the region."""
        (form, condition, total), one = self._linearizer.ratio(expression), self.ring.one
        values = [({condition: one}, one), (form, total.denominator * self.ring.variables[-1])]
        rows = list(eliminate(project(self.requirements, values, self.ring, self._budget), self.region))
        sides = [Envelope(self.region, side) for side in (POSITIVE, NEGATIVE)]
        return [(envelope, envelope.pieces(rows)) for envelope in sides]

    def example(self) -> dict[str, Fraction] | None:
        """Return values that lie in the region, if some are found."""
        point = self.region.reals.decided(self.region.clauses)
        if isinstance(point, bool) or self._notes:
            return None
        return {p.name: Fraction(int(v.p), int(v.q)) for p, v in zip(self.parameters, point, strict=False)}

    def answer(self) -> SymbolicBounds:
        lower = upper = None
        if self._defined != [()]:
            below, above = self.envelopes(self.expression)
            lower, upper = self._bound(*below, greatest=True), self._bound(*above, greatest=False)
        return SymbolicBounds(
            self.expression,
            self.parameters,
            self.worded(self.assumed.clauses, self.assumed),
            self.worded(self._consistent, self._modelled),
            self.worded(self._defined, self._modelled),
            lower,
            upper,
            notes=self._notes,
        )

    def _bound(self, envelope: Envelope, pieces: list[Piece], greatest: bool) -> Bound:
        wording = SignWording(self.region, self.parameters)
        pieces = sorted(pieces, key=lambda piece: reading_order(piece.numerator))
        always, guarded = [p for p in pieces if not p.guard], [p for p in pieces if p.guard]
        # A term that counts only where no other applies reads best as an `else`.
        spare = len(always) == 1 and all(
            envelope.follows(always[0]._replace(guard=p.guard), [p]) for p in guarded
        )
        if spare and guarded:
            return Bound(greatest, tuple(map(wording.case, guarded)), wording.case(always[0]).value)
        return Bound(greatest, tuple(map(wording.case, always + guarded)))

    def worded(self, clauses: Iterable[Clause], region: SignRegion) -> Conditions:
        wording = SignWording(region, self.parameters)
        return tuple(
            [tuple(map(wording.inequality, clause)) for clause in sorted(clauses, key=self.ring.order)]
        )
