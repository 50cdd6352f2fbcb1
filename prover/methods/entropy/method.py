"""The methods that find the model of greatest entropy, and read a target's value in it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, ClassVar

from plg.prover.budget import Budget
from plg.prover.core.enclosure import Enclosure
from plg.prover.core.narrowing import ANY_WIDTH
from plg.prover.core.questions import (
    FIRST,
    LIKELY,
    POSSIBLE,
    SURE,
    UNLIKELY,
    Ask,
    Method,
    Question,
    Trait,
    answered,
)
from plg.prover.methods.entropy.tuning import FACTOR_MARGIN
from plg.prover.methods.networks.method import engine_of, has_independences
from plg.semantics.encoding.separation import IndependenceClaim
from plg.semantics.evidence.answers import Status
from plg.semantics.evidence.proofs import Frame, Model
from plg.semantics.language.hard import is_closed
from plg.semantics.language.statements import SetIndependence

if TYPE_CHECKING:
    from plg.prover.methods.entropy.priors import PriorModel


@dataclass(eq=False)
class EntropyQuestion(Question):
    """A question about the one model of a part that has the greatest entropy."""

    under: ClassVar[str] = "me"

    def learn(self, found: Enclosure) -> None:
        """A value stands alone, since it is rounded. Of the values at local maxima, the first is kept."""
        if found.status is not Status.OPEN:
            self.known = found
        elif not (found.attained and self.known.attained):
            self.known = self.known.meet(found)


@dataclass(eq=False, kw_only=True)
class UpdateQuestion(EntropyQuestion):
    """Its model is the nearest to a prior. No method for the uniform prior may answer it."""

    under: ClassVar[str] = "update"

    prior: PriorModel


class Factors(Method[Question]):
    """A product of one factor for each statement may be a model, where the tables are too large to search."""

    traits = Trait.CERTIFIES

    def applies(self, question: Question) -> bool:
        return not (question.target or question.assumed or question.part.nonlinear or question.part.is_small)

    def prospect(self, question: Question, budget: Budget) -> float:
        return UNLIKELY if question.is_dense(budget) else POSSIBLE

    def steps(self, question: Question, budget: Budget, ask: Ask) -> Iterator[Enclosure]:
        from plg.prover.methods.entropy.factors import FactorModel

        witness = FactorModel(question.part.constraints, (), budget, FACTOR_MARGIN).witness()
        yield Enclosure(
            evidence=(Model(Frame(question.part.statements, (), ANY_WIDTH), witness),), exists=True
        )


class _OfEntropy(Method[Question]):
    under: tuple[str, ...] = ("me",)

    def applies(self, question: Question) -> bool:
        return True


class Separated(_OfEntropy):
    """The model factorises along the statements, so variables that these separate are independent."""

    def applies(self, question: Question) -> bool:
        return isinstance(question.target, IndependenceClaim)

    def prospect(self, question: Question, budget: Budget) -> float:
        return FIRST

    def steps(self, question: Question, budget: Budget, ask: Ask) -> Iterator[Enclosure]:
        from plg.prover.methods.entropy.separation import is_separated

        assert isinstance(question.target, IndependenceClaim)
        if is_separated(question.part, question.target):
            yield Enclosure(holds=True)


class Pairs(_OfEntropy):
    """An independence of many variables mostly fails, if it does, for some two of them."""

    def applies(self, question: Question) -> bool:
        return isinstance(question.target, SetIndependence) and sum(map(len, question.target.groups)) > 2

    def prospect(self, question: Question, budget: Budget) -> float:
        return SURE

    def steps(self, question: Question, budget: Budget, ask: Ask) -> Iterator[Enclosure]:
        from plg.prover.methods.entropy.separation import pairs_in

        assert isinstance(question.target, SetIndependence)
        for pair in pairs_in(question.target):
            budget.check(1000)
            if (found := answered(ask, question.about(pair), budget)).holds is False:
                yield found


class NetworkEntropy(_OfEntropy):
    """On a network the entropy is a sum over the rows."""

    def applies(self, question: Question) -> bool:
        return has_independences(question.part)

    def prospect(self, question: Question, budget: Budget) -> float:
        return POSSIBLE if question.part.is_small else LIKELY

    def steps(self, question: Question, budget: Budget, ask: Ask) -> Iterator[Enclosure]:
        from plg.prover.methods.entropy.values import on_network

        if question.target and (engine := engine_of(question.part, budget)):
            yield from on_network(engine, question.target, budget)


class TableEntropy(_OfEntropy):
    """Newton's method on the tables of a junction tree, with branching where the problem is not convex."""

    def prospect(self, question: Question, budget: Budget) -> float:
        from plg.prover.methods.entropy.values import suits_factors

        if question.part.nonlinear:
            return LIKELY if question.part.is_small else POSSIBLE
        return POSSIBLE if suits_factors(question, budget) else SURE

    def steps(self, question: Question, budget: Budget, ask: Ask) -> Iterator[Enclosure]:
        from plg.prover.methods.entropy.values import on_tables, value_in

        return value_in(on_tables, question, budget)


class FactorEntropy(_OfEntropy):
    """Newton's method on the multipliers, with one factor for each linear statement."""

    def applies(self, question: Question) -> bool:
        return not question.part.nonlinear

    def prospect(self, question: Question, budget: Budget) -> float:
        from plg.prover.methods.entropy.values import suits_factors

        return SURE if suits_factors(question, budget) else POSSIBLE

    def steps(self, question: Question, budget: Budget, ask: Ask) -> Iterator[Enclosure]:
        from plg.prover.methods.entropy.values import by_factors, value_in

        return value_in(by_factors, question, budget)


class RelativeEntropy(_OfEntropy):
    """Newton's method on the tables of a junction tree, each cell of which starts from its prior weight."""

    under = "me", "update"

    def applies(self, question: Question) -> bool:
        return isinstance(question, UpdateQuestion)

    def prospect(self, question: Question, budget: Budget) -> float:
        return SURE

    def steps(self, question: Question, budget: Budget, ask: Ask) -> Iterator[Enclosure]:
        from plg.prover.methods.entropy.values import nearest_to

        assert isinstance(question, UpdateQuestion)
        return nearest_to(question.prior, question, budget)


class AllModels(_OfEntropy):
    """What holds of all models holds of that one, but for a strict claim, since it may be only a limit."""

    def prospect(self, question: Question, budget: Budget) -> float:
        return UNLIKELY

    def steps(self, question: Question, budget: Budget, ask: Ask) -> Iterator[Enclosure]:
        from plg.prover.methods.entropy.values import pins, point

        target = question.target
        hard = answered(ask, Question(question.part, target), budget)
        if (
            hard.exists is False
            or (hard.exact and hard.lower == hard.upper)
            or (hard.holds and is_closed(target))
        ):
            yield hard
        elif hard.lower is not None and pins(hard.lower, hard.upper):
            yield point(hard.attained[0] if hard.attained else hard.lower)
        else:
            yield replace(hard.bounds, provisional=True)
