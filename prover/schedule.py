"""The table of methods, and the one loop that runs them.

The methods that apply to a question take turns, on doubling budgets of counted work, until one settles it or
all have retired. The clock only ends the whole query, so it never decides which method answers.
"""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, suppress
from functools import partial
from typing import Any

from plg.prover.budget import Budget
from plg.prover.core.enclosure import UNBOUNDED, Enclosure
from plg.prover.core.questions import UNLIKELY, Method, Question, answered
from plg.prover.core.turns import FIRST_TURN, Search, rounds
from plg.prover.methods.column_generation.method import ColumnGeneration, Neighbourhoods
from plg.prover.methods.defaults import method as mci
from plg.prover.methods.diagrams.method import DecisionDiagrams, ProductEntropy, RewrittenDiagrams
from plg.prover.methods.entropy import method as me
from plg.prover.methods.intervals import QuickRules, ThoroughRules
from plg.prover.methods.networks.method import Graphoid, MergedGroups, Networks
from plg.prover.methods.nonlinear.method import BranchAndPrune, Substitution
from plg.prover.methods.polynomial.method import (
    GuessedEnds,
    LocalModels,
    Positivstellensatz,
    QuickCertificates,
    QuickModels,
)
from plg.prover.methods.reductions import (
    Complement,
    Conditions,
    Crossing,
    Defined,
    Failures,
    QuickCrossing,
    Terms,
)
from plg.prover.methods.tilting.method import Tilting
from plg.prover.methods.tilting.tuning import ENDLESS
from plg.semantics.errors import GaveUp

# Of two methods with the same prospect, the earlier goes first.
METHODS: tuple[Method[Any], ...] = (
    DecisionDiagrams(),
    QuickRules(),
    QuickCrossing(),
    Tilting(),
    Substitution(),
    QuickModels(),
    QuickCertificates(),
    Graphoid(),
    Networks(),
    MergedGroups(),
    RewrittenDiagrams(),
    BranchAndPrune(),
    LocalModels(),
    Positivstellensatz(),
    GuessedEnds(),
    me.Factors(),
    ColumnGeneration(),
    mci.Likelihoods(),
    mci.DefaultNetwork(),
    mci.Inherited(),
    mci.OddsProduct(),
    mci.WeakerDefaults(),
    mci.ByCases(),
    mci.OpenMindedSearch(),
    me.Separated(),
    ProductEntropy(),
    me.Pairs(),
    me.NetworkEntropy(),
    me.TableEntropy(),
    me.FactorEntropy(),
    me.RelativeEntropy(),
    me.AllModels(),
    Failures(),
    Crossing(),
    Terms(),
    Conditions(),
    Defined(),
    Neighbourhoods(),
    ThoroughRules(),
    Complement(),
)


def solve(question: Question, budget: Budget) -> Enclosure:
    """Return all that the methods can find out. If the question is not settled, `reasons` says why."""
    return answered(steps, question, budget)


def steps(
    question: Question, budget: Budget, methods: Sequence[Method[Any]] | None = None
) -> Generator[Enclosure]:
    """Yield what is known of the question each time that a method reports."""
    methods = METHODS if methods is None else methods
    if question.is_settled:
        yield question.known
        return
    waiting = [each for each in methods if question.under in each.under and question.requires in each.traits]

    def search(method: Method[Any], turn: Budget) -> Iterator[Enclosure]:
        # A method is not used on the questions that it asks, so no chain of questions is endless.
        others = [other for other in methods if other is not method]
        return method.steps(question, turn, partial(steps, methods=others))

    def arrivals() -> Iterator[tuple[Search[Enclosure], float]]:
        for method in [each for each in waiting if each.applies(question)]:
            waiting.remove(method)
            prospect = UNLIKELY
            with suppress(GaveUp, OverflowError):  # Its steps meet the same obstacle, and report it.
                prospect = method.prospect(question, budget)
            yield partial(search, method), prospect

    # Where the leader is in doubt, turns start short, so that a wrong guess costs little.
    first = FIRST_TURN / 16 if question.target is None and question.part.nonlinear else FIRST_TURN
    with closing(rounds(arrivals, budget, first)) as findings:
        for found in findings:
            question.learn(Enclosure(reasons=(str(found),)) if isinstance(found, GaveUp) else found)
            if is_endless := any(abs(value) > ENDLESS for value in question.known.attained or ()):
                question.learn(Enclosure(reasons=(UNBOUNDED,)))
            yield question.known
            if question.is_settled or is_endless:
                return
