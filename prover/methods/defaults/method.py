"""The methods for questions about the open-minded models of some defaults."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial

from plg.prover.budget import Budget
from plg.prover.core.enclosure import Enclosure, span
from plg.prover.core.parts import Part
from plg.prover.core.questions import FIRST, LIKELY, POSSIBLE, Ask, Method, Question, Trait, answered
from plg.prover.core.turns import Search, side_by_side
from plg.prover.methods.defaults.barren import without_barren
from plg.prover.methods.defaults.evidence import meaning_of, plain_conjuncts
from plg.prover.methods.defaults.odds import posterior
from plg.prover.methods.defaults.questions import (
    Compared,
    DeclaredQuestion,
    ExtensionQuestion,
    NetworkCase,
    OpenMindedQuestion,
    is_narrow_part,
)
from plg.prover.methods.defaults.weakening import weakened
from plg.prover.methods.networks.method import pieces
from plg.semantics.encoding.background import conjunct_set
from plg.semantics.language.expressions import Expression, Number, Probability, probabilities, substitute
from plg.semantics.language.formulas import Atom
from plg.semantics.language.hard import divisors, has_value
from plg.semantics.language.independence import Mutual, TooManyProducts
from plg.semantics.language.statements import Claim, Comparison, Relation, Statement, mentioned
from plg.semantics.limits import NARROW_VALUES


class _OfDefaults[Q: Question](Method[Q]):
    under = ("mci",)

    def prospect(self, question: Q, budget: Budget) -> float:
        return LIKELY


class OpenMindedSearch(_OfDefaults[OpenMindedQuestion]):
    """Branch and prune, among the models that make possible all that the part allows."""

    def applies(self, question: OpenMindedQuestion) -> bool:
        return not isinstance(question.target, Claim)

    def prospect(self, question: OpenMindedQuestion, budget: Budget) -> float:
        return LIKELY if question.is_narrow else POSSIBLE

    def steps(self, question: OpenMindedQuestion, budget: Budget, ask: Ask) -> Iterator[Enclosure]:
        from plg.prover.methods.nonlinear.problem import Problem

        if isinstance(question, ExtensionQuestion) and question.expression and not question.is_narrow:
            compared = question.compared(budget)
            if compared.terms is not None and not compared.graphs:
                return  # The same search is run on the declared defaults alone.
        if not (problem := question.problem):
            objective = question.expression or question.coming
            part, assumed = without_barren(
                question.part, question.conditions(), mentioned(objective) if objective else ()
            )
            problem = question.problem = Problem(part, assumed, objective, budget, open_minded=True)
        if question.target is None:
            yield problem.outcome(budget)
        else:
            # The defaults are known to be consistent, so it is not for this search to deny it.
            yield from (found for found in problem.steps(budget) if found.exists is not False)


class ByCases(_OfDefaults[ExtensionQuestion]):
    """Defaults cannot hold if they leave a few cases, and each of those is refuted."""

    def applies(self, question: Question) -> bool:
        return isinstance(question, ExtensionQuestion) and question.target is None and any(question.cases)

    def steps(self, question: ExtensionQuestion, budget: Budget, ask: Ask) -> Iterator[Enclosure]:
        def fails(case: Mutual) -> bool:
            narrower = replace(question, assumptions=lambda: [*question.meaning(), case], naive=None)
            return answered(ask, narrower, budget).exists is False

        if any(cases and all(map(fails, cases)) for cases in question.cases):
            yield Enclosure(exists=False)


class DefaultNetwork(_OfDefaults[DeclaredQuestion]):
    """Where the defaults and the hard independences amount to a graph, its tables answer."""

    def applies(self, question: Question) -> bool:
        return isinstance(question, DeclaredQuestion)

    def steps(self, question: DeclaredQuestion, budget: Budget, ask: Ask) -> Iterator[Enclosure]:
        from plg.prover.methods.defaults.graphical import Graphical

        declared = question.declared
        if question.expression:
            yield from declared.graph.steps(question.expression, budget) if declared.graph else ()
        elif graph := Graphical.of(question.part, question.defaults, budget):
            exists = graph.outcome(budget) if not _folds(question) or graph.has_rows_only(budget) else None
            declared.graph = graph if exists else None
            yield Enclosure(exists=exists)


class WeakerDefaults(_OfDefaults[DeclaredQuestion]):
    """Wide defaults are refuted most cheaply by what they say of variables that share a hard statement."""

    traits = Trait.OUTER

    def applies(self, question: Question) -> bool:
        return (
            isinstance(question, DeclaredQuestion) and not question.target and is_narrow_part(question.part)
        )

    def prospect(self, question: DeclaredQuestion, budget: Budget) -> float:
        return POSSIBLE

    def steps(self, question: DeclaredQuestion, budget: Budget, ask: Ask) -> Iterator[Enclosure]:
        from plg.prover.methods.nonlinear.problem import Problem

        if assumed := [mutual for each in question.defaults for mutual in weakened(each, question.part)]:
            found = Problem(question.part, assumed, None, budget, open_minded=True).outcome(budget)
            yield Enclosure(exists=False if found.exists is False else None)


class OddsProduct(_OfDefaults[DeclaredQuestion]):
    """Independent pieces of evidence each multiply the odds of their hypothesis."""

    def applies(self, question: Question) -> bool:
        return isinstance(question, DeclaredQuestion) and isinstance(question.target, Probability)

    def steps(self, question: DeclaredQuestion, budget: Budget, ask: Ask) -> Iterator[Enclosure]:
        assert isinstance(question.target, Probability)
        if split := plain_conjuncts(question.target, question.defaults, question.part):
            yield posterior(*split, lambda term: question.declared.range(term, budget.optional(), ask))


class Likelihoods(_OfDefaults[ExtensionQuestion]):
    """In a naive Bayes model, what a query inherits is a set of equations among likelihood ratios."""

    def applies(self, question: Question) -> bool:
        if not isinstance(question, ExtensionQuestion) or not question.naive:
            return False
        term = question.naive.term
        if isinstance(question.target, Claim) or not {*question.assumed} <= {*has_value(term)}:
            return False
        return {*probabilities(question.expression or question.coming or term)} <= {term, term.complement}

    def prospect(self, question: ExtensionQuestion, budget: Budget) -> float:
        return FIRST

    def steps(self, question: ExtensionQuestion, budget: Budget, ask: Ask) -> Iterator[Enclosure]:
        from plg.prover.methods.defaults.posteriors import posterior_range

        assert question.naive
        term, expression = question.naive.term, question.expression or question.coming
        is_bare = expression is None or (
            not [*divisors(expression)] if question.target is None else expression == term
        )
        found = posterior_range(question.naive, budget, question.target is not None or not is_bare)
        if is_bare or found.exists is False:
            yield found
        elif expression and found.attained and found.lower is not None and found.upper is not None:
            # The term takes every value between its ends, so the expression is a function of one number.
            stand_in = Probability(Atom("term"))
            function = _with({term: stand_in}, expression)

            def over(low: Fraction, high: Fraction) -> Enclosure:
                stated = Comparison((Number(low), stand_in, Number(high)), (Relation.AT_MOST,) * 2)
                return answered(ask, Question(Part([Statement(stated)]), function), budget)

            inner = over(*found.attained)
            outer = inner if found.exact else over(found.lower, found.upper)
            numerical = found.numerical or inner.numerical
            if inner.attained and question.target is None:
                yield Enclosure(exists=True)
            elif inner.attained:
                yield Enclosure(outer.lower, outer.upper, inner.attained, numerical=numerical)


class Inherited(_OfDefaults[ExtensionQuestion]):
    """What a query inherits may just shorten its terms, or add side statements to the declared network."""

    def applies(self, question: Question) -> bool:
        return isinstance(question, ExtensionQuestion) and bool(
            question.expression or pieces(question.target)
        )

    def prospect(self, question: ExtensionQuestion, budget: Budget) -> float:
        return POSSIBLE if question.is_narrow and not question.part.has_network else LIKELY

    def steps(self, question: ExtensionQuestion, budget: Budget, ask: Ask) -> Iterator[Enclosure]:
        compared, expression = question.compared(budget), question.expression
        if compared.terms is None or (question.is_narrow and not compared.declared.graph):
            return
        declared = compared.declared
        if expression is None:
            yield declared.graph.decide(pieces(question.target), budget) if declared.graph else Enclosure()
        elif not compared.graphs:
            yield from ask(declared.question(_with(compared.terms, expression)), budget)
        else:
            equal = [
                _with({old: form}, expression) for old, forms in compared.equal.items() for form in forms
            ]

            def bounds(turn: Budget) -> Iterator[Enclosure]:
                return (declared.range(form, turn.optional(), ask).bounds for form in equal)

            searches: list[Search[Enclosure]] = [partial(_over_cases, compared, expression), bounds]
            yield from side_by_side(searches, budget, (2, 1))


def _over_cases(compared: Compared, expression: Expression, budget: Budget) -> Iterator[Enclosure]:
    ranges = [Enclosure()] * len(compared.graphs)

    def search(place: int, case: NetworkCase, turn: Budget) -> Iterator[Enclosure]:
        for found in case.graph.steps(_plainest(compared, expression, case), turn):
            ranges[place] = ranges[place].meet(found)
            yield span(ranges)
            if ranges[place].tight:
                return

    return side_by_side([partial(search, *each) for each in enumerate(compared.graphs)], budget)


def _plainest(compared: Compared, expression: Expression, case: NetworkCase) -> Expression:
    """Read each term as a side of one of the equations if it equals one, since that ties fewer rows.

    Where the link next to the event is cut, the query has the value of one of the event's own rows.
    """
    sides, terms = (
        probabilities(*(side for each in case.equations for side in each.sides)),
        dict[Probability, Probability](),
    )
    for old, forms in compared.equal.items():
        given = set(old.condition.variables)
        known = {conjunct_set(form.condition) for form in forms}
        for side in (side for side in sides if side.event == old.event):
            is_cut = len(compared.terms or ()) == 1 and not given.issuperset(side.condition.variables)
            if is_cut or conjunct_set(side.condition) in known:
                terms.setdefault(old, side)
    return _with((compared.terms or {}) | terms, expression)


def _with(terms: Mapping[Probability, Probability], expression: Expression) -> Expression:
    terms = {**{old.complement: new.complement for old, new in terms.items()}, **terms}
    return substitute(
        expression, lambda leaf: terms.get(leaf, leaf) if isinstance(leaf, Probability) else leaf
    )


def _folds(question: DeclaredQuestion) -> bool:
    """Whether branch and prune can take all the defaults, once their evidence is folded."""
    with suppress(TooManyProducts):
        meaning = meaning_of(question.defaults, question.part, ()) if is_narrow_part(question.part) else None
        return meaning is not None and all(mutual.size <= NARROW_VALUES for mutual in meaning)
    return False
