"""The methods for theories that are too entangled for one junction tree."""

from collections.abc import Iterator
from contextlib import suppress

from plg.prover.budget import Budget
from plg.prover.core.enclosure import Enclosure
from plg.prover.core.questions import LIKELY, POSSIBLE, UNLIKELY, Ask, Method, Question, Trait
from plg.prover.methods.column_generation.tuning import NEIGHBOURHOOD_CELLS
from plg.semantics.errors import GaveUp
from plg.semantics.language.statements import Claim


class ColumnGeneration(Method[Question]):
    """Models are mixtures of a pool of worlds, which grows by those that the multipliers favour."""

    traits = Trait.CERTIFIES

    def applies(self, question: Question) -> bool:
        return not question.part.nonlinear and (question.target is None or question.ratio is not None)

    def prospect(self, question: Question, budget: Budget) -> float:
        return LIKELY if question.is_dense(budget) else POSSIBLE

    def steps(self, question: Question, budget: Budget, ask: Ask) -> Iterator[Enclosure]:
        from plg.prover.methods.column_generation.search import pool_outcome, pool_range

        if question.target is None:
            yield pool_outcome(question, budget)
        else:
            yield from pool_range(question, budget)


class Neighbourhoods(Method[Question]):
    """What follows from some of the statements follows from all, so ever more are taken, nearest first."""

    traits = Trait.OUTER | Trait.CERTIFIES

    def applies(self, question: Question) -> bool:
        return not isinstance(question.target, Claim) and not question.part.is_small

    def prospect(self, question: Question, budget: Budget) -> float:
        return UNLIKELY

    def steps(self, question: Question, budget: Budget, ask: Ask) -> Iterator[Enclosure]:
        from plg.prover.methods.column_generation.search import from_some

        is_linear = question.ratio and not question.part.nonlinear
        for cells in NEIGHBOURHOOD_CELLS[: None if is_linear else 3]:
            with suppress(GaveUp):
                yield from_some(question, cells, budget.optional())
