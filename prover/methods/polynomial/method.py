"""These methods use algebra to find a model, to show that there is none, or to bound an expression."""

from collections.abc import Iterator
from functools import partial

from plg.prover.budget import Budget
from plg.prover.core.enclosure import Enclosure
from plg.prover.core.questions import FIRST, LIKELY, POSSIBLE, SURE, UNLIKELY, Ask, Method, Question, Trait
from plg.prover.core.turns import side_by_side
from plg.prover.methods.polynomial import tuning
from plg.semantics.encoding.linear import linear_part
from plg.semantics.errors import GaveUp
from plg.semantics.language.statements import Comparison, Statement


class _Algebraic(Method[Question]):
    def applies(self, question: Question) -> bool:
        return question.target is None and (bool(question.part.nonlinear) or _assumes_products(question))

    def prospect(self, question: Question, budget: Budget) -> float:
        if _is_apt(question):
            return SURE if _assumes_products(question) else LIKELY if question.assumed else POSSIBLE
        return POSSIBLE if _assumes_products(question) else UNLIKELY


class Positivstellensatz(_Algebraic):
    traits = Trait.CERTIFIES | Trait.OUTER

    def steps(self, question: Question, budget: Budget, ask: Ask) -> Iterator[Enclosure]:
        is_thorough = _is_apt(question) or _assumes_products(question)
        yield from _refuted(
            question, budget, tuning.MOST_STEP_WORK if is_thorough else tuning.BROAD_STEP_WORK
        )
        raise GaveUp("no polynomial certificate of low degree was found")


class QuickCertificates(Positivstellensatz):
    """Most theorems have a certificate of low degree, so a short search goes before branch and prune."""

    def applies(self, question: Question) -> bool:
        return super().applies(question) and _goes_first(question)

    def prospect(self, question: Question, budget: Budget) -> float:
        return 2 * SURE

    def steps(self, question: Question, budget: Budget, ask: Ask) -> Iterator[Enclosure]:
        work = tuning.QUICK_WORK if _assumes_products(question) else tuning.QUICK_WORK / 10
        return _refuted(question, budget.at_most(work), tuning.BROAD_STEP_WORK)


def _refuted(question: Question, budget: Budget, ceiling: float) -> Iterator[Enclosure]:
    from plg.prover.methods.polynomial.refuting import refutation

    if proof := refutation(question.part, question.assumed, budget, ceiling):
        yield Enclosure(evidence=(proof,), exists=False, clash=() if question.assumed else proof.statements)


class LocalModels(_Algebraic):
    traits = Trait.CERTIFIES
    rounds, work = tuning.MODEL_ROUNDS, tuning.MODEL_WORK

    def applies(self, question: Question) -> bool:
        return super().applies(question) and len(question.part.statements) <= tuning.MODEL_STATEMENTS

    def steps(self, question: Question, budget: Budget, ask: Ask) -> Iterator[Enclosure]:
        from plg.prover.methods.polynomial.models import model

        statements = question.part.statements
        if found := model(statements, question.assumed, self.rounds, budget.at_most(self.work)):
            yield Enclosure(evidence=(found,), exists=True)


class QuickModels(LocalModels):
    """Most claims that have a model have many, so one short round goes before every longer search."""

    rounds, work = tuning.FIRST_ROUNDS, tuning.FIRST_WORK

    def applies(self, question: Question) -> bool:
        return super().applies(question) and _goes_first(question)

    def prospect(self, question: Question, budget: Budget) -> float:
        return 2 * FIRST


class GuessedEnds(Method[Question]):
    traits = Trait.CERTIFIES

    def applies(self, question: Question) -> bool:
        is_polynomial = bool(question.part.nonlinear) or not question.ratio
        return question.expression is not None and is_polynomial and question.part.is_small

    def prospect(self, question: Question, budget: Budget) -> float:
        return LIKELY

    def steps(self, question: Question, budget: Budget, ask: Ask) -> Iterator[Enclosure]:
        from plg.prover.methods.polynomial.bounds import end_steps

        assert question.expression
        ends = [partial(end_steps, question, question.expression, upper) for upper in (False, True)]
        yield from side_by_side(ends, budget)


def _goes_first(question: Question) -> bool:
    """Branch and prune is quicker to find a model of independences and linear statements alone."""
    has_products = any(isinstance(each.claim, Comparison) for each in question.part.nonlinear)
    return _is_apt(question) and (has_products or bool(question.assumed))


def _is_apt(question: Question) -> bool:
    """Algebra suits few atoms, or a polynomial claim on a few statements. A network has its own methods."""
    is_few = len(question.part.statements) <= tuning.FEW_STATEMENTS and not question.part.has_network
    return question.part.is_small or (is_few and _assumes_products(question))


def _assumes_products(question: Question) -> bool:
    return not all(linear_part(Statement(claim))[1] for claim in question.assumed)
