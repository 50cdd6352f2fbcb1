"""This module works out what evidence establishes: bounds, values that models reach, and impossibilities."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from importlib import import_module

from plg.semantics.checker.claims import Measure, value_of
from plg.semantics.checker.frames import require_plain
from plg.semantics.checker.premises import Premises
from plg.semantics.encoding.linear import linear_part, ratio
from plg.semantics.errors import InvalidProof, require
from plg.semantics.evidence.answers import Evidence
from plg.semantics.evidence.proofs import Exclusion, LinearBound, Model, Refutation, Subquery
from plg.semantics.language.affine import by_condition
from plg.semantics.language.expressions import Expression, Number, Probability, probabilities
from plg.semantics.language.hard import has_value
from plg.semantics.language.ranges import Range, range_of
from plg.semantics.language.statements import Claim, Comparison, Statement, Target, mentioned
from plg.semantics.limits import Tick


@dataclass
class Established:
    """This is what the evidence shows so far. Models and values count only once the theory is consistent."""

    premises: Premises
    target: Target | None  # None for the question whether there is a model
    tick: Tick
    ends: dict[tuple[Expression, bool], list[Fraction]] = field(default_factory=dict)  # True: upper ones
    values: dict[Expression, list[Fraction]] = field(default_factory=dict)  # that models give, or tend to
    models: list[Measure] = field(default_factory=list)  # of every part that the target touches
    modelled: set[int] = field(default_factory=set)  # the parts that have a model
    impossible: list[set[Claim]] = field(default_factory=list)  # no model meets all of one set
    decided: set[bool] = field(default_factory=set)  # the target holds, or fails, for a reason of its own

    @property
    def expression(self) -> Expression:
        if not isinstance(self.target, Expression):
            raise InvalidProof("it bounds a query that is not an expression")
        return self.target

    def add_end(self, expression: Expression, upper: bool, bound: Fraction | None) -> None:
        if bound is not None:
            self.ends.setdefault((expression, upper), []).append(bound)

    def add_value(self, expression: Expression, value: Fraction) -> None:
        self.values.setdefault(expression, []).append(value)

    def best_end(self, expression: Expression, upper: bool) -> Fraction | None:
        terms = [] if isinstance(expression, Probability) else probabilities(expression)
        plain = range_of(
            expression, {t: Range(self.best_end(t, False), self.best_end(t, True)) for t in terms}
        )
        ends = [plain.upper if upper else plain.lower, *self.ends.get((expression, upper), ())]
        parts = [self.best_end(part, upper) for part in by_condition(expression)]
        if parts and None not in parts:
            ends.append(sum(filter(None, parts), Fraction(0)))
        return (min if upper else max)((end for end in ends if end is not None), default=None)

    def add_impossible(self, claims: Iterable[Claim]) -> None:
        """Add that no model meets all these claims, and any bound that this gives."""
        self.impossible.append(set(claims))
        for claim in self.impossible[-1]:
            match claim:
                case Comparison((side, Number(bound)), ("<" | ">" | "<=" | ">=" as relation,)):
                    if self.impossible[-1] <= {claim, *has_value(side)}:
                        self.add_end(side, ">" in relation, bound)

    def reaches(self, parts: set[int]) -> bool:
        """Return whether these parts hold every statement that shares an atom with the target."""
        return self.target is not None and self.premises.touching(mentioned(self.target)) <= parts

    def add_model(self, parts: set[int], measure: Measure) -> None:
        self.modelled |= parts
        if not self.reaches(parts):
            return
        self.models.append(measure)
        if isinstance(self.target, Expression):
            with suppress(InvalidProof):  # its tables need not hold the target's atoms together
                if (value := value_of(self.target, measure)) is not None:
                    self.add_value(self.target, value)

    def add_limit(self, parts: set[int], measure: Measure) -> None:
        """Add the target's value in a limit of models: mix in less and less of a true model of the parts."""
        if self.reaches(parts) and (mass := measure((linear := ratio(self.expression)).condition)):
            self.add_value(self.expression, linear.numerator.expectation(measure) / mass)

    def read(self, evidence: Iterable[Evidence]) -> None:
        for each in evidence:
            self.tick()
            match each:
                case Model(frame, witness):
                    measure = self.premises.framed(frame).model(witness)
                    self.add_model(self.premises.within(frame.statements), measure)
                case LinearBound():
                    _linear_bound(self, each)
                case Subquery():
                    _subquery(self, each)
                case Refutation() if _refutes_linearly(self, each):
                    pass
                case _:
                    require(each.extension, f"{type(each).__name__} is not evidence that can be checked")
                    import_module(f"{__package__}.extensions.{each.extension}").establish(self, each)

    def objective(self, proof: Refutation) -> Expression | None:
        """Return the target, if it is an expression that the refutation takes to have a value."""
        return self.target if isinstance(self.target, Expression) and not proof.assumed else None


def _linear_bound(known: Established, proof: LinearBound) -> None:
    framed, linear = known.premises.framed(proof.frame), ratio(known.expression)
    framed.check_bound(-linear if proof.upper else linear, proof.certificate)
    known.add_end(known.expression, proof.upper, proof.certificate.bound * (-1 if proof.upper else 1))
    if proof.witness:
        measure = framed.model(proof.witness, in_the_limit=True)
        known.add_limit(known.premises.within(proof.frame.statements), measure)


def _refutes_linearly(known: Established, proof: Refutation) -> bool:
    """Check a refutation that is one exclusion from linear claims. Return False for any other."""
    framed, objective, end = known.premises.framed(proof.frame), known.objective(proof), proof.branch.end
    assumed = has_value(objective) if objective else proof.assumed
    parts = [linear_part(Statement(claim)) for claim in assumed]
    linear = isinstance(objective, Probability | None) and all(whole for _, whole in parts)
    if not linear or framed.nonlinear or proof.branch.steps or not isinstance(end, Exclusion):
        return False
    require_plain(variable for claim in assumed for variable in mentioned(claim))
    worlds = framed.worlds(end, [constraint for found, _ in parts for constraint in found])
    require(worlds.no_model, "the multipliers do not show that there is no model")
    known.add_impossible(assumed)
    return True


def _subquery(known: Established, subquery: Subquery) -> None:
    """What is shown of a probability is shown of its complement too, which has a value in the same models."""
    term = subquery.expression
    require(not any(isinstance(each, Subquery) for each in subquery.evidence), "subqueries are nested")
    require_plain(mentioned(term))
    replace(known, target=term, models=[], decided=set()).read(subquery.evidence)
    if isinstance(term, Probability):
        for upper in (False, True):
            end = known.best_end(term, upper)
            known.add_end(term.complement, not upper, None if end is None else 1 - end)
        values = known.values.get(term, [])
        for value in (min(values), max(values)) if values else ():
            known.add_value(term.complement, 1 - value)
