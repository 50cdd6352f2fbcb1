"""The methods that compile a question to a decision diagram."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from plg.prover.budget import Budget
from plg.prover.core.enclosure import Enclosure
from plg.prover.core.parts import Part
from plg.prover.core.questions import FIRST, LIKELY, POSSIBLE, SURE, UNLIKELY, Ask, Method, Question, Trait
from plg.prover.core.turns import side_by_side
from plg.prover.methods.defaults.questions import OpenMindedQuestion
from plg.prover.methods.diagrams import tuning
from plg.prover.methods.networks.method import has_independences
from plg.semantics.language.expressions import probabilities
from plg.semantics.language.formulas import Iff
from plg.semantics.language.statements import Comparison, Fact, expressions_in, mentioned

if TYPE_CHECKING:
    from plg.semantics.encoding.bits import BitTheory


class DecisionDiagrams(Method[Question]):
    """One diagram serves events that are independent, of unknown dependence, or some of each."""

    under, traits = ("hard", "mci"), Trait.CERTIFIES

    def applies(self, question: Question) -> bool:
        if question.target is not None and question.expression is None:
            return False
        if isinstance(question, OpenMindedQuestion) and (
            question.defaults or not question.expression or question.meaning()
        ):
            return False
        return _is_wide(question) or (has_independences(question.part) and not question.part.is_small)

    def prospect(self, question: Question, budget: Budget) -> float:
        """It leads where most statements are the probabilities of single events, as in a fault tree."""
        if question.part.has_network:
            return UNLIKELY
        if (theory := bits_of(question.part, budget)) is None:
            return UNLIKELY
        if len(theory.constraints) > tuning.FEW_CONSTRAINTS:
            return UNLIKELY
        if theory.chances:
            # A constraint on events with intervals may take a long search, which must not hold up the others.
            is_plain = not (question.target or question.assumed or theory.constraints)
            return FIRST if is_plain or _is_wide(question) else LIKELY
        return SURE if not theory.facts else POSSIBLE

    def steps(self, question: Question, budget: Budget, ask: Ask) -> Iterator[Enclosure]:
        from plg.prover.methods.diagrams.answers import existence, ranges

        if (theory := bits_of(question.part, budget)) is None or not _adds_to_networks(question, theory):
            return
        # Every model is then a limit of open-minded ones.
        if question.under == "mci" and (theory.constraints or (theory.facts and theory.marginals)):
            return
        yield from (ranges if question.target else existence)(question, theory, budget)


class RewrittenDiagrams(Method[Question]):
    """Groups, many-valued intervals and further independences may be rewritten to suit a diagram."""

    def applies(self, question: Question) -> bool:
        part, is_plain = question.part, question.ratio or not (question.target or question.assumed)
        return bool(is_plain) and has_independences(part) and not (part.is_small or part.has_network)

    def prospect(self, question: Question, budget: Budget) -> float:
        return SURE if _is_wide(question) else POSSIBLE if question.part.has_few_independences else LIKELY

    def steps(self, question: Question, budget: Budget, ask: Ask) -> Iterator[Enclosure]:
        if bits_of(question.part, budget):
            return
        from plg.prover.methods.diagrams.rewriting import InChances, at_ends
        from plg.semantics.encoding.bits import NoBits

        def end(upper: bool, turn: Budget) -> Iterator[Enclosure]:
            same = InChances(at_ends(question.part, question.ratio, upper), turn)
            asked = Question(same.part, question.expression and same.expression(question.expression))
            for found in DecisionDiagrams().steps(asked, turn, ask):
                yield (
                    replace(found, lower=None, evidence=())
                    if upper
                    else replace(found, upper=None, evidence=())
                )

        with suppress(NoBits):
            uppers = (False, True) if question.target else (False,)
            yield from side_by_side([partial(end, upper) for upper in uppers], budget)


class ProductEntropy(Method[Question]):
    """Where only single atoms have probabilities, entropy is greatest when they are independent."""

    under = ("me",)

    def applies(self, question: Question) -> bool:
        is_numeric = question.expression or isinstance(question.target, Comparison)
        return bool(is_numeric) and _is_wide(question) and not question.part.has_network

    def prospect(self, question: Question, budget: Budget) -> float:
        return FIRST

    def steps(self, question: Question, budget: Budget, ask: Ask) -> Iterator[Enclosure]:
        from plg.prover.methods.diagrams.products import entropy_value

        theory = bits_of(question.part, budget)
        if theory and not theory.facts and not theory.constraints:
            yield from entropy_value(question, theory, budget)


def bits_of(part: Part, budget: Budget) -> BitTheory | None:
    return part.kept(_bits, budget)


def _bits(part: Part, budget: Budget) -> BitTheory | None:
    from plg.semantics.encoding.bits import BitTheory, NoBits

    with suppress(NoBits):
        return BitTheory(part.statements, budget.check)
    return None


def _adds_to_networks(question: Question, theory: BitTheory) -> bool:
    """A network that holds every atom is better served by its tables."""
    if not theory.dag.network.edges:
        return True
    claims = [statement.claim for statement in question.part.statements]
    read = {v for each in (*claims, *question.assumed, question.target) if each for v in mentioned(each)}
    return bool(theory.definitions) or not read <= theory.dag.index.keys() or _is_wide(question)


def _is_wide(question: Question) -> bool:
    targets = [question.target] if question.target else question.assumed
    terms = probabilities(*[side for target in targets for side in expressions_in(target)])
    widths = [len(term.event.variables) + len(term.condition.variables) for term in terms]
    return max(widths, default=0) > tuning.WIDE_FORMULA or question.part.kept(_has_wide_formulas)


def _has_wide_formulas(part: Part) -> bool:
    """Facts that define many atoms may make one wide formula between them."""
    facts = [each.claim.formula for each in part.statements if isinstance(each.claim, Fact)]
    formulas = [formula for constraint in part.constraints for formula, _ in constraint.feature.terms]
    is_wide = any(len(formula.variables) > tuning.WIDE_FORMULA for formula in formulas)
    return (
        is_wide
        or sum([len(fact.variables) for fact in facts if isinstance(fact, Iff)]) > 2 * tuning.WIDE_FORMULA
    )
