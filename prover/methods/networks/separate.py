"""The extreme value of a ratio over rows that are chosen separately, by Dinkelbach's method.

`N / D <= t` wherever `D > 0` exactly when `N - t D <= 0` at every choice of extreme points. A choice that
breaks this gives a better `t`. Floats find the choice and prove a bound just above it; a short search is
then run again in rationals, which proves the value itself.
"""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from math import inf
from operator import itemgetter
from typing import TYPE_CHECKING

import numpy as np

from plg.prover.budget import SECOND, Budget
from plg.prover.core.enclosure import Enclosure
from plg.prover.core.turns import Search, side_by_side, take_turns
from plg.prover.methods.networks.credal import Changes, RowSets, changed
from plg.prover.methods.networks.diagram import Array, floating
from plg.prover.methods.networks.problem import RowProblem, fraction, rational
from plg.prover.methods.networks.program import Ends, RowProgram
from plg.prover.methods.networks.tuning import EXACT_CELLS, FOLD_ERROR, FOLD_WORK
from plg.prover.methods.networks.vertex_search import VertexOptimum, entries_of, maximise, padded
from plg.semantics.encoding.tables import Tables
from plg.semantics.errors import GaveUp
from plg.semantics.language.affine import ONE, ZERO
from plg.semantics.language.expressions import Expression, Probability
from plg.semantics.limits import TIGHT_GAP, search_gap

if TYPE_CHECKING:
    from plg.prover.methods.networks.folding import Folded

type Extreme = tuple[Fraction, Changes]  # a value, and rows that give it
type Finding = tuple[Ends, list[Changes]]  # sound bounds, and the best choices


def separate_extremes(
    credal: RowSets, expression: Expression, start: Fraction, widest: Ends, exactly: bool, budget: Budget
) -> tuple[Enclosure, list[Extreme]]:
    """Search the network as it stands, and folded, in turns. `start` is the value at the rows' centres."""
    known, extremes = Enclosure(*widest), list[Extreme]([(start, {})])
    searches = [
        partial(search, credal, expression, start, widest, exactly) for search in (_searched, _folded)
    ]
    with closing(take_turns(searches, budget)) as findings:
        for ends, choices in (found for found in findings if not isinstance(found, GaveUp)):
            known = known.meet(Enclosure(*ends))
            for changes in choices:
                tables = Tables(credal.dag, changed(credal.inside.rows, changes))
                if (value := tables.value(expression, budget.grace.check)) is not None:
                    extremes.append((value, changes))
            extremes = [pick(extremes, key=itemgetter(0)) for pick in (min, max)]
            if replace(known, attained=(extremes[0][0], extremes[1][0])).tight:
                break
    return known, extremes


def _searched(
    credal: RowSets, expression: Expression, start: Fraction, widest: Ends, exactly: bool, budget: Budget
) -> Iterator[Finding]:
    problem = RowProblem(credal, RowProgram([], expression), {}, budget.check, credal.choices(expression))
    searches = SeparateSearch(problem, -1, -widest[0]), SeparateSearch(problem, 1, widest[1])

    def run(search: SeparateSearch, turn: Budget) -> Iterable[None]:
        search.run(search.sign * start, exactly, turn)
        return ()

    deque(take_turns([partial(run, search) for search in searches], budget), 0)
    yield (-searches[0].bound, searches[1].bound), [search.changes or {} for search in searches]


def _folded(
    credal: RowSets, expression: Expression, start: Fraction, widest: Ends, exactly: bool, budget: Budget
) -> Iterator[Finding]:
    """Search what is left after the quick folds, while the slow ones go on."""
    from plg.prover.methods.networks.folding import Folding

    def searched(rest: Folded, turn: Budget) -> Iterator[Finding]:
        if (
            rest.error > FOLD_ERROR
            or (start := rest.network.inside.value(rest.expression, turn.check)) is None
        ):
            return
        # To scale each world's weight by 1 ± error moves the odds between the widest ends by less than this.
        skew = 1 + 3 * Fraction(rest.error)
        for (lower, upper), choices in _searched(rest.network, rest.expression, start, widest, exactly, turn):
            ends = _skewed(lower, 1 / skew, widest), _skewed(upper, skew, widest)
            yield ends, [rest.unfolded(changes, credal) for changes in choices]

    def further(turn: Budget) -> Iterator[Finding]:
        if folding.fold(turn, inf):
            yield from searched(folding.rest(), turn)

    folding = Folding(credal, expression)
    first: list[Search[Finding]] = (
        [partial(searched, folding.rest())] if folding.fold(budget, FOLD_WORK) else []
    )
    yield from side_by_side([further, *first], budget, [3] + [1] * len(first))


def are_apart(credal: RowSets, terms: Sequence[Probability], budget: Budget) -> bool | None:
    """Whether the ranges of two terms are apart, if that is plain. Their conditions must be possible.

    It is far quicker to find choices that overlap, or to prove a bound halfway across, than either range.
    """
    values = [(credal.inside.value(term, budget.check) or ZERO, term) for term in terms]
    values.sort(key=itemgetter(0))
    searches = [
        SeparateSearch(
            RowProblem(credal, RowProgram([], term), {}, budget.check, credal.choices(term)), sign, ONE
        )
        for sign, (_, term) in zip((1, -1), values, strict=True)
    ]
    for search, (value, _) in zip(searches, values, strict=True):
        search.climb(search.sign * value, budget)
    while TIGHT_GAP < (gap := -sum(search.value for search in searches)) < inf and not budget.exhausted:
        targets = [Fraction(search.value + gap / 2.1) for search in searches]
        if all(each.test(target, budget).upper <= 0 for each, target in zip(searches, targets, strict=True)):
            return sum(targets) < 0
        if gap == -sum(search.value for search in searches):
            break
    return False if gap < 0 else None


def _skewed(value: Fraction, factor: Fraction, widest: Ends) -> Fraction:
    above, below = (value - widest[0]) * factor, widest[1] - value
    return widest[0] + (widest[1] - widest[0]) * above / (above + below or 1)


class SeparateSearch:
    """Maximises `sign` times the objective. `bound` is sound at all times."""

    def __init__(self, problem: RowProblem, sign: int, bound: Fraction) -> None:
        self.problem, self.diagram, self.sign, self.bound = problem, problem.diagram, sign, bound
        self._choice: Array | None = None
        self.value = -inf

    @property
    def changes(self) -> Changes | None:
        """The best choice found."""
        if self._choice is None:
            return None
        chosen = zip(self.diagram.polytopes, self._choice.tolist(), strict=True)
        return self.problem.changes([points[place] for points, place in chosen])

    def run(self, start: Fraction, exactly: bool, budget: Budget) -> None:
        """`start` is a value that some choice reaches or exceeds."""
        target = start - 1
        while True:
            before, step = self.value, budget.optional()
            outcome = self.test(target, step)
            if self.value <= before or budget.exhausted:
                break
            target = self.problem.threshold(Fraction(self.value))
        cost = outcome.work * (1 + len(self.diagram.layers) / 50)  # rationals lengthen with each layer
        # A bound that floats have proved will do for a range that is only a step to some answer.
        is_wanted = exactly or outcome.upper > 0
        if is_wanted and self._choice is not None and cost <= EXACT_CELLS and not step.exhausted:
            self._finish_exactly(budget)
        elif outcome.upper > 0:
            proofs = partial(self._prove, target), partial(self._narrow, max(start, target))
            with suppress(GaveUp):
                next(side_by_side(proofs[not step.exhausted :], budget), None)

    def climb(self, start: Fraction, budget: Budget) -> None:
        """Find a good choice by rounding alone, with no branching."""
        before = self.value
        self.test(start, budget, 0)
        while before < (before := self.value):
            self.test(Fraction(before), budget, 0)

    def _prove(self, target: Fraction, budget: Budget) -> Iterator[None]:
        """Go on with Dinkelbach's method, however long each test takes."""
        while not budget.exhausted:
            before = self.value
            if self.test(target, budget).upper <= 0:
                yield None
            if self.value <= before:
                return
            target = self.problem.threshold(Fraction(self.value))

    def test(self, target: Fraction, budget: Budget, work: float = inf) -> VertexOptimum:
        diagram, functions = self.diagram, self.problem.functions
        weights = padded(diagram, np.array([self.sign, -floating(target)]), functions)
        outcome = maximise(diagram, diagram.vertices, weights, budget, enough=0, work=work)
        values = self.problem.objective(
            diagram.measure(entries_of(diagram.vertices, outcome.choices))[0], self.sign
        )
        if values.max() > self.value:
            self._choice, self.value = outcome.choices[values.argmax()], float(values.max())
        if outcome.upper <= 0:
            self.bound = min(self.bound, target)
        return outcome

    def _narrow(self, hard: Fraction, budget: Budget) -> Iterable[None]:
        """Prove looser bounds, which is quicker than to prove the best value."""
        while not budget.exhausted and self.bound - hard > search_gap(self.bound):
            middle = self.problem.threshold((hard + self.bound) / 2)
            if middle >= self.bound:
                break
            if self.test(middle, budget.at_most(SECOND)).upper > 0:
                hard = middle
        return ()

    def _finish_exactly(self, budget: Budget) -> None:
        diagram, choice = self.diagram, self._choice
        vertices, functions = (
            diagram.vertex_array(rational, object),
            self.problem.function_array(rational, object),
        )
        while choice is not None:
            above, below = functions @ diagram.measure(entries_of(vertices, choice[None]))[0][0]
            if not below:
                return
            self._choice, value = choice, self.sign * above / below
            weights = self.sign * functions[0] - value * functions[1]
            outcome = maximise(diagram, vertices, weights, budget, enough=0, work=EXACT_CELLS)
            if outcome.upper <= 0:
                self.bound = min(self.bound, fraction(value))
                return
            terms = diagram.measure(entries_of(vertices, outcome.choices[:1]))[0][0]
            choice = outcome.choices[0] if weights @ terms > 0 and not budget.exhausted else None
