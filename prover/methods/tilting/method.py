"""Tilting as a method: the exact range of a ratio under linear statements, on a junction tree's tables."""

from collections.abc import Iterator

from plg.prover.budget import Budget
from plg.prover.core.enclosure import Enclosure
from plg.prover.core.questions import POSSIBLE, SURE, Ask, Method, Question, Trait, answered
from plg.prover.methods.tilting.ranges import linear_range


class Tilting(Method[Question]):
    traits = Trait.CERTIFIES

    def applies(self, question: Question) -> bool:
        return question.ratio is not None and not question.part.nonlinear

    def prospect(self, question: Question, budget: Budget) -> float:
        return POSSIBLE if question.is_dense(budget) else SURE

    def steps(self, question: Question, budget: Budget, ask: Ask) -> Iterator[Enclosure]:
        assert question.ratio
        cone, frame = question.part.cone(question.ratio.formulas, budget)
        if cone.consistent and cone.allows(question.ratio.condition):
            yield linear_range(cone, frame, question.ratio, budget)
        else:
            yield answered(ask, question.whether_defined(), budget)
