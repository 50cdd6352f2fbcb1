"""Branch and prune as a method. It takes any question, and on linear statements it needs no branch."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from plg.prover.budget import Budget
from plg.prover.core.enclosure import Enclosure
from plg.prover.core.questions import LIKELY, POSSIBLE, SURE, Ask, Method, Question, Trait
from plg.prover.methods.nonlinear.tuning import FEW_STATEMENTS
from plg.semantics.evidence.proofs import Model
from plg.semantics.language.statements import Claim

if TYPE_CHECKING:  # A linear theory has no need to load it.
    from plg.prover.methods.nonlinear.problem import Problem


class BranchAndPrune(Method[Question]):
    traits = Trait.CERTIFIES

    def applies(self, question: Question) -> bool:
        is_for_tilting = question.ratio and not question.part.nonlinear
        return not isinstance(question.target, Claim) and not is_for_tilting

    def prospect(self, question: Question, budget: Budget) -> float:
        if question.part.nonlinear:
            is_short = question.target is None and len(question.part.statements) <= FEW_STATEMENTS
            # A network's own models are tables, which are easier to read than a list of worlds.
            is_short &= not question.part.has_network
            return LIKELY if question.part.is_small or is_short else POSSIBLE
        if question.is_dense(budget):
            return POSSIBLE
        return LIKELY if question.target else SURE

    def steps(self, question: Question, budget: Budget, ask: Ask) -> Iterator[Enclosure]:
        if not (question.target or question.assumed or question.part.nonlinear):
            cone, frame = question.part.cone((), budget)
            if cone.consistent:
                yield Enclosure(evidence=(Model(frame, cone.model.witness),), exists=True)
                return
        yield from _problem(question, budget).steps(budget)


class Substitution(BranchAndPrune):
    """Stated values may make every product linear. The range is then exact, where a network's is not."""

    def applies(self, question: Question) -> bool:
        part = question.part
        return question.expression is not None and not part.is_small and part.has_few_independences

    def prospect(self, question: Question, budget: Budget) -> float:
        return SURE

    def steps(self, question: Question, budget: Budget, ask: Ask) -> Iterator[Enclosure]:
        if not (problem := _problem(question, budget)).root.region.loose:
            yield from problem.steps(budget)


def _problem(question: Question, budget: Budget) -> Problem:
    from plg.prover.methods.nonlinear.problem import Problem

    return Problem(question.part, question.assumed, question.expression, budget)
