"""The interval rules as methods: a glance before all the others, and a long search beside them."""

from collections.abc import Iterator

from plg.prover.budget import Budget
from plg.prover.core.enclosure import Enclosure
from plg.prover.core.parts import Part
from plg.prover.core.questions import FIRST, LIKELY, UNLIKELY, Ask, Method, Question, Trait
from plg.prover.intervals.engine import QUICK, THOROUGH, IntervalEngine
from plg.semantics.evidence.derivations import Derivation
from plg.semantics.language.statements import Relation

_FEW_STATEMENTS = 50


class QuickRules(Method[Question]):
    traits, effort = Trait.ALL, QUICK

    def applies(self, question: Question) -> bool:
        return question.expression is not None

    def prospect(self, question: Question, budget: Budget) -> float:
        return LIKELY if question.part.kept(_is_loose) else FIRST

    def steps(self, question: Question, budget: Budget, ask: Ask) -> Iterator[Enclosure]:
        assert question.expression
        found = question.part.kept(_engine).bounds(question.expression, budget, self.effort)
        undefined = any(isinstance(each, Derivation) and each.undefined for each in found.evidence)
        yield Enclosure(evidence=found.evidence, exists=False) if undefined else found


class ThoroughRules(QuickRules):
    traits, effort = Trait.ALL & ~Trait.QUICK, THOROUGH

    def prospect(self, question: Question, budget: Budget) -> float:
        return UNLIKELY


def _is_loose(part: Part) -> bool:
    """The rules settle a query only by pinning it to a point, which a long list of intervals seldom does."""
    if len(part.statements) <= _FEW_STATEMENTS or part.nonlinear:
        return False
    return all(constraint.relation is not Relation.EQUAL for constraint in part.constraints)


def _engine(part: Part) -> IntervalEngine:
    return IntervalEngine(part.statements)
