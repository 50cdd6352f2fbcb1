"""The methods for theories with independences: graphoid derivations, and the tables of a network."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from plg.prover.budget import Budget
from plg.prover.core.enclosure import Enclosure
from plg.prover.core.parts import Part
from plg.prover.core.questions import LIKELY, POSSIBLE, Ask, Method, Question, Trait
from plg.semantics.encoding.separation import IndependenceClaim
from plg.semantics.errors import GaveUp
from plg.semantics.evidence.answers import Evidence
from plg.semantics.language.expressions import Probability, Sum, probabilities
from plg.semantics.language.formulas import TRUE, Formula
from plg.semantics.language.hard import is_possible
from plg.semantics.language.markov import markov_statements
from plg.semantics.language.statements import Comparison, Network, SetIndependence, Target, expressions_in

if TYPE_CHECKING:  # A theory without independences has no need to load them.
    from plg.prover.methods.networks.engine import NetworkEngine
    from plg.prover.methods.networks.merging import Merged
    from plg.prover.methods.networks.outer_inner import OuterInnerGraphs


class Graphoid(Method[Question]):
    """An independence holds if the graphoid axioms derive it from those that are stated."""

    under, traits = ("hard", "mci"), Trait.ALL & ~Trait.QUICK

    def applies(self, question: Question) -> bool:
        return isinstance(question.target, IndependenceClaim | Network)

    def prospect(self, question: Question, budget: Budget) -> float:
        return LIKELY

    def steps(self, question: Question, budget: Budget, ask: Ask) -> Iterator[Enclosure]:
        from plg.prover.methods.networks.graphoid import derive

        proofs: list[Evidence] = []
        for piece in pieces(question.target):
            if not (proof := derive(question.premises, piece, budget)):
                return
            proofs.append(proof)
        yield Enclosure(evidence=tuple(proofs), holds=True)


class Networks(Method[Question]):
    """Where the independences are those of a graph, or lie between two graphs, a model is a set of tables."""

    def applies(self, question: Question) -> bool:
        if question.target is None:
            return has_independences(question.part) and _possibilities(question) is not None
        return has_independences(question.part) and bool(question.expression or pieces(question.target))

    def prospect(self, question: Question, budget: Budget) -> float:
        return POSSIBLE if question.part.is_small else LIKELY

    def steps(self, question: Question, budget: Budget, ask: Ask) -> Iterator[Enclosure]:
        if not (graph := graph_of(question.part, budget)):
            return
        if question.expression:
            yield from graph.steps(question.expression, budget)
        elif question.target:
            if engine := engine_of(question.part, budget):
                yield engine.decide(pieces(question.target), budget)
        elif not (formulas := _possibilities(question)):
            found = graph.consistency(budget)
            yield Enclosure(evidence=found.evidence, exists=found.consistent, clash=found.clash)
        elif False in (each := [graph.possible(formula, budget) for formula in formulas]):
            yield Enclosure(exists=False)
        elif len(each) == 1:
            yield Enclosure(exists=each[0])
        else:
            # One model must make them all possible, which is when this sum has a value.
            together = Sum(tuple(Probability(TRUE, formula) for formula in formulas))
            yield Enclosure(exists=any(found.attained for found in graph.steps(together, budget)) or None)
        raise GaveUp("the search among the network's tables stalled")


class MergedGroups(Networks):
    """A group of an independence may be one node, with a value for each of its joint values."""

    def applies(self, question: Question) -> bool:
        return super().applies(question) and not pieces(question.target) and bool(question.part.kept(_merged))

    def prospect(self, question: Question, budget: Budget) -> float:
        return 2 * LIKELY

    def steps(self, question: Question, budget: Budget, ask: Ask) -> Iterator[Enclosure]:
        merged = question.part.kept(_merged)
        assert merged
        target = question.expression and merged.expression(question.expression)
        same = Question(merged.part, target, [merged.claim(claim) for claim in question.assumed])
        for found in super().steps(same, budget, ask):
            yield merged.restated(found, budget.grace.check)


def _merged(part: Part) -> Merged | None:
    if not any(isinstance(each.claim, SetIndependence) for each in part.nonlinear):
        return None
    from plg.prover.methods.networks.merging import Merged, inseparable

    return Merged(part) if inseparable([each.claim for each in part.nonlinear]) else None


def pieces(target: Target | None) -> list[IndependenceClaim]:
    """Return the independences that a target claims."""
    if isinstance(target, Network):
        return [*markov_statements(target)]
    return [target] if isinstance(target, IndependenceClaim) else []


def has_independences(part: Part) -> bool:
    return not all(isinstance(statement.claim, Comparison) for statement in part.nonlinear)


def graph_of(part: Part, budget: Budget) -> NetworkEngine | OuterInnerGraphs | None:
    return part.kept(_graph, budget) if has_independences(part) else None


def engine_of(part: Part, budget: Budget) -> NetworkEngine | None:
    """Return the part's network, if its independences are exactly those of a graph."""
    from plg.prover.methods.networks.engine import NetworkEngine

    graph = graph_of(part, budget)
    return graph if isinstance(graph, NetworkEngine) else None


def _graph(part: Part, budget: Budget) -> NetworkEngine | OuterInnerGraphs | None:
    from plg.prover.methods.networks.engine import NetworkEngine
    from plg.prover.methods.networks.outer_inner import OuterInnerGraphs

    found = NetworkEngine.of(part.statements, budget) or OuterInnerGraphs.of(part.statements, budget)
    budget.check()  # A set-up that was cut short must not be kept.
    return found


def _possibilities(question: Question) -> list[Formula] | None:
    """Return the formulas that are assumed to be possible, if nothing else is assumed."""
    terms = probabilities(*(side for claim in question.assumed for side in expressions_in(claim)))
    formulas = [term.event for term in terms]
    return formulas if list(question.assumed) == list(map(is_possible, formulas)) else None
