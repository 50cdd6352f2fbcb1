"""This module searches for weights on rules that rank given events in a given order.

A world costs the sum of the weights of the rules that it breaks, and an event costs what its cheapest
world does. So "this event comes before that" means that some world of the first is cheaper than every
world of the second. The search chooses that world, and adds the inequalities that the choice implies
as the weights come to break them. A dead end names the choices to blame, and the search jumps back to
the last of them. Everything is exact, and failure proves that no real weights will do.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from math import inf, lcm
from typing import NamedTuple

from plg.prover.budget import Budget
from plg.prover.queries.rules import tuning
from plg.prover.queries.rules.inequalities import Inequalities, Rational
from plg.prover.queries.rules.tolerance import Broken

type Weights = Mapping[int, Rational]  # a rule that has none is too heavy to break


class Cost(NamedTuple):
    """A world's cost has a known part, and the rules of unknown weight that it breaks."""

    known: Rational
    unknown: Broken = frozenset()

    def at(self, weights: Weights) -> Rational | float:
        try:
            return self.known + sum([weights[rule] for rule in self.unknown])
        except KeyError:
            return inf


def whole(weights: Weights) -> tuple[dict[int, int], int]:
    """Return the weights as whole numbers, and what they were multiplied by."""
    scale = lcm(*[weight.denominator for weight in weights.values()])
    return {rule: int(weight * scale) for rule, weight in weights.items()}, scale


class Costs:
    """These are the costs that the cheapest world of an event may have."""

    def __init__(self, costs: Iterable[Cost]) -> None:
        self.listed = list(costs)

    def option(self, weights: Weights, refuted: Sequence[Cost]) -> Cost | None:
        """Pick a promising cost that is not sure to be as high as one of those refuted."""
        for cost in sorted(self.listed, key=lambda cost: cost.at(weights)):
            if not any(cost.known >= known and cost.unknown >= unknown for known, unknown in refuted):
                return cost
        return None

    def under(self, weights: Weights, bound: Rational | float, strict: bool) -> Cost | None:
        """Return the least cost, or any, that is at most `bound` (or less), or None if there is none."""
        best = min(self.listed, key=lambda cost: cost.at(weights), default=None)
        value = best.at(weights) if best else inf
        return best if value < bound or (value == bound < inf and not strict) else None

    def least(self, weights: Weights) -> Rational | float:
        return min([cost.at(weights) for cost in self.listed], default=inf)


@dataclass(frozen=True, eq=False)
class Demand:
    """The cost of `first`, plus the margin, is at most that of `second`; or less, if strict."""

    first: Costs
    second: Costs
    margin: int = 0
    strict: bool = False
    unless_weightless: int | None = None  # the demand lapses when this rule weighs 0


@dataclass
class _WorldChoice:
    demand: Demand
    cost: Cost | None = None  # of the world chosen; None while the demand is to lapse
    refuted: list[Cost] = field(default_factory=list)
    blame: int = 0  # the earlier choices that refuted its other options


class WeightSearch:
    """The rules that get a weight are those in `always`, and those that a chosen world breaks."""

    def __init__(
        self,
        demands: Callable[[int], Sequence[Demand]],
        bounds: Callable[[int], tuple[int, int | None]],
        budget: Budget,
        always: Sequence[int] = (),
    ) -> None:
        self._demands, self._bounds, self._budget, self._always = demands, bounds, budget, always
        self._system, self._choices = Inequalities(), list[_WorldChoice]()
        self._failures = Counter[Demand]()  # how often each ran out of options
        self._declare(always)

    def weights(self, goal: Demand) -> Weights | None:
        """Find weights that meet the goal, and the demands of each rule that gets one."""
        choices, patience = self._choices, tuning.FAILURES_BEFORE_RESTART
        blame = self._open(goal)
        while blame != 0:
            if blame is not None:
                blame = self._jump_back(blame)
            elif self._failures.total() > patience:
                # Start again below the goal, now that it is known which demands are hard to meet.
                patience += patience // 2
                del choices[1:]
                self._system.retract(-1 << 1)
            elif (blame := self._conflict(self._in_play())) is None:
                weights = self._current(self._in_play())
                settled = {choice.demand for choice in choices}
                due = [demand for rule in weights for demand in self._demands(rule) if demand not in settled]
                due.sort(key=lambda demand: -self._failures[demand])
                unmet = next((demand for demand in due if not _met(demand, weights)), None)
                if unmet is None:
                    return weights
                blame = self._open(unmet)
        return None

    def _declare(self, rules: Iterable[int]) -> None:
        for rule in rules:
            if rule not in self._system:
                low, high = self._bounds(rule)
                self._system.add({rule: 1}, -low)
                if high is not None:
                    self._system.add({rule: -1}, high)

    def _in_play(self) -> list[int]:
        chosen = [rule for choice in self._choices if choice.cost for rule in sorted(choice.cost.unknown)]
        return [*chosen, *self._always]

    def _current(self, rules: Sequence[int]) -> Weights:
        return {rule: self._system[rule] for rule in rules}

    def _open(self, demand: Demand) -> int | None:
        self._choices.append(_WorldChoice(demand))
        if demand.unless_weightless is None:
            return self._next_option()
        self._system.add({demand.unless_weightless: -1}, 0, reasons=1 << len(self._choices) - 1)
        return None

    def _next_option(self) -> int | None:
        """Try the last choice's next option. If it has none left, undo it and return what to blame."""
        choice = self._choices[-1]
        choice.cost = choice.demand.first.option(self._current(self._in_play()), choice.refuted)
        if choice.cost is None:
            self._failures[choice.demand] += 1
            return self._choices.pop().blame
        self._declare(sorted(choice.cost.unknown))
        return None

    def _jump_back(self, blame: int) -> int | None:
        depth = blame.bit_length() - 1
        del self._choices[depth + 1 :]
        choice, in_play = self._choices[depth], self._in_play()
        if refuted := choice.cost:
            # If a world that broke fewer rules would do no better, whole families of options go at once.
            for rule in sorted(refuted.unknown):
                self._system.retract(-1 << depth)
                choice.cost = Cost(refuted.known, refuted.unknown - {rule})
                if (found := self._conflict(in_play)) is not None:
                    refuted, blame = choice.cost, found
            choice.refuted.append(refuted)
        self._system.retract(-1 << depth)
        choice.blame |= blame & ~(1 << depth)
        return self._next_option()

    def _conflict(self, rules: Sequence[int]) -> int | None:
        """Return the choices that cannot hold together, or None when the weights meet them all."""
        while (blame := self._system.conflict(self._budget)) is None:
            self._budget.check()
            weights = self._current(rules)
            if not any(self._enforce(depth, weights) for depth in reversed(range(len(self._choices)))):
                break
        return blame

    def _enforce(self, depth: int, weights: Weights) -> bool:
        """Add an inequality that a choice implies and the weights break, if there is one."""
        demand, cost = self._choices[depth].demand, self._choices[depth].cost
        rival = cost and demand.second.under(weights, cost.at(weights) + demand.margin, not demand.strict)
        if cost and rival:
            terms = dict.fromkeys(sorted(rival.unknown - cost.unknown), 1)
            terms |= dict.fromkeys(sorted(cost.unknown - rival.unknown), -1)
            self._system.add(terms, rival.known - cost.known - demand.margin, demand.strict, 1 << depth)
        return bool(rival)


def _met(demand: Demand, weights: Weights) -> bool:
    if demand.unless_weightless is not None and not weights[demand.unless_weightless]:
        return True
    first = demand.first.least(weights)
    return first < inf and not demand.second.under(weights, first + demand.margin, not demand.strict)
