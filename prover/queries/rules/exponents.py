"""This module bounds the maximum-entropy exponents κ (Goldszmidt, Morris and Pearl 1990, section 4).

As ε tends to 0, a world's probability has the order of ε to the sum of κ over the rules that it breaks:
its rank. Call one more than the rank of a rule's best verifying world the rule's level. Then κ ≥ 0, no
world that breaks a rule ranks below its level, and if κ > 0 one of them ranks exactly there. This is the
paper's equation 9, with passive rules allowed. It may have many solutions; the bounds hold them all.

The paper's greedy algorithm bounds the levels from above, layer by layer, then lowers the bounds, least
first; that solves a minimal-core set outright. Otherwise the equation narrows them from both sides until
they stop moving. A world breaks no rule of a level above its rank, so a rule depends on none above it.
"""

from collections.abc import Iterable, Sequence
from math import inf

from plg.prover.queries.rules.tolerance import Partition
from plg.prover.queries.rules.weights import Cost, Costs, Demand, Weights, WeightSearch


class Exponents:
    """The bounds are sound from the start, and `narrow` may be stopped and called again."""

    def __init__(self, partition: Partition) -> None:
        self.rules = rules = partition.rules
        self.core = set(filter(rules.is_core, rules.all))
        self.minimal_core = len(self.core) == len(rules.all)
        self.implied: set[int] = set()  # these can be left out without changing the model
        for rule in reversed(rules.all):
            if rule not in self.core and self._is_implied(rule):
                self.implied.add(rule)
        self.live = [rule for layer in partition.layers for rule in layer if rule not in self.implied]
        self.low = dict.fromkeys(rules.all, 0)
        self.high = dict.fromkeys(sorted(self.implied), 0)
        self.low_level = {rule: partition.layer_of[rule] + 1 for rule in self.live}
        self.high_level: dict[int, int] = {}
        for rule in self.live:
            above = (
                self._least(rules.conditionals[rule].verified, self.high) if partition.layer_of[rule] else 0
            )
            self.high[rule] = self.high_level[rule] = 1 + above
        self._moving = True
        self._demands: dict[int, list[Demand]] = {}

    def _is_implied(self, rule: int) -> bool:
        """Say whether another rule implies this one at every ε: it is verified less and falsified more."""
        rules, sat = self.rules, self.rules.sat
        own = rules.conditionals[rule]
        model = sat.solve(own.falsified)
        if model is None:
            return True
        others = rules.broken(model) - self.implied - {rule}
        while others:
            other = max(others)
            if model := sat.solve([*own.falsified, rules.kept[other]]):
                others &= rules.broken(model)
            elif sat.satisfiable([*rules.conditionals[other].verified, -own.antecedent]):
                others -= {other}
            else:
                return True
        return False

    def _within(self, weights: dict[int, int], rank: float) -> dict[int, int]:
        """Keep the weights of those rules that a world of this rank or less may break."""
        return {rule: weight for rule, weight in weights.items() if self.low_level.get(rule, 0) <= rank}

    def _least(self, event: Sequence[int], weights: dict[int, int], limit: float = inf) -> int:
        """Find the least cost of a world that may rank at `limit` or less, or `limit` if there is none."""
        best = self.rules.cheapest(event, self._within(weights, limit), limit)
        return best.cost if best else int(limit)

    def narrow(self) -> None:
        while self._moving:
            before = self._bounds()
            for rule in sorted(self.live, key=self.high_level.__getitem__):
                self._narrow_level(rule)
                self._narrow_exponent(rule)
            self._moving = before != self._bounds()
        if self.minimal_core:  # equation 10 has one solution, which the upper bounds have reached
            self.low, self.low_level = dict(self.high), dict(self.high_level)

    def _bounds(self) -> list[dict[int, int]]:
        return [dict(bounds) for bounds in (self.low, self.high, self.low_level, self.high_level)]

    def _narrow_level(self, rule: int) -> None:
        verified, bottom = self.rules.conditionals[rule].verified, self.low_level[rule]
        if bottom < self.high_level[rule]:
            top = self.high_level[rule] = 1 + self._least(verified, self.high, self.high_level[rule] - 1)
            if bottom < top and not self.minimal_core:
                self.low_level[rule] = max(bottom, 1 + self._least(verified, self.low, top - 1))

    def _narrow_exponent(self, rule: int) -> None:
        falsified, bottom, top = (
            self.rules.conditionals[rule].falsified,
            self.low_level[rule],
            self.high_level[rule],
        )
        if rule in self.core:
            self.low[rule], self.high[rule] = bottom, top
        if rule not in self.core and self.low[rule] < self.high[rule]:
            self.high[rule] = min(self.high[rule], top - self._least(falsified, self.low | {rule: 0}, top))
            if self.low[rule] < self.high[rule]:
                others = self._least(falsified, self.high | {rule: 0}, bottom)
                self.low[rule] = max(self.low[rule], bottom - others)

    @property
    def unsettled(self) -> list[int]:
        return [rule for rule in self.live if self.low[rule] < self.high[rule]]

    def rank_bounds(self, event: Sequence[int]) -> tuple[int, int]:
        """Bound the rank of an event that is possible."""
        top = self._least(event, self.high)
        return self._least(event, self.low, top) if self.unsettled else top, top

    def costs(self, event: Sequence[int], at_most: int) -> Costs:
        """List, in the unsettled exponents, the costs of the event's worlds that may rank up to `at_most`."""
        rules, floors, found = self.rules, self._within(self.low, at_most), list[Cost]()
        unknown = [rule for rule, low in floors.items() if low < self.high[rule]]
        with rules.sat.scratch() as guard:
            # Costs come in rising order at the floors, so a later one with more unknowns is always dearer.
            while best := rules.cheapest([guard, *event], floors, at_most):
                given = [*event, *rules.only_breaking(rules.broken(best.model).union(unknown))]
                broken = rules.broken(rules.mend(best.model, given, unknown))
                known = sum([floors[rule] for rule in broken.difference(unknown)])
                found.append(Cost(known, broken.intersection(unknown)))
                rules.sat.add([-guard, *rules.keeping(sorted(found[-1].unknown))])
        return Costs(found)

    def solution(self, goal: Demand) -> Weights | None:
        """Find exponents that meet the goal and the equations that bear on it. None proves that none do."""
        reached = dict.fromkeys(_unknowns([goal]))
        pending = list(reached)
        for rule in pending:
            new = [other for other in _unknowns(self._equation(rule)) if other not in reached]
            reached.update(dict.fromkeys(new))
            pending += new
        order = sorted(reached, key=self.high_level.__getitem__)
        search = WeightSearch(
            self._equation, lambda r: (self.low[r], self.high[r]), self.rules.sat.budget, order
        )
        return search.weights(goal)

    def _equation(self, rule: int) -> list[Demand]:
        if rule not in self._demands:
            own, top = self.rules.conditionals[rule], self.high_level[rule]
            good = self.costs(own.verified, top - 1)
            bad = Costs([Cost(0, frozenset([rule]))]) if rule in self.core else self.costs(own.falsified, top)
            lapse = None if self.low[rule] else rule
            self._demands[rule] = [Demand(good, bad, 1), Demand(bad, good, -1, unless_weightless=lapse)]
        return self._demands[rule]


def _unknowns(demands: Iterable[Demand]) -> list[int]:
    sides = [side for demand in demands for side in (demand.first, demand.second)]
    return sorted({rule for side in sides for cost in side.listed for rule in cost.unknown})
