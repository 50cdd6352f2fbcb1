"""This module decides skeptical c-inference (Beierle, Eichhorn and Kern-Isberner 2016).

A c-representation gives each rule an impact of at least 0, so that the rule's cheapest verifying world
costs less than any that falsifies it. A query holds when it does so in every c-representation. This
lies between ε-entailment and System W; what they leave open is a search for a counterexample.

The search gives impacts only to the rules that its chosen worlds break. That is enough: the others can
be made heavier than all of those, layer by layer, which meets their own demands and harms no other.
Impacts may be scaled, so rational ones are as good as whole ones, and no upper bound is assumed.
"""

from collections.abc import Sequence
from math import ceil, floor, inf

from plg.prover.queries.rules.inequalities import Rational
from plg.prover.queries.rules.orders import Entailment, descend, refined_by_sets, system_z
from plg.prover.queries.rules.tolerance import Best, Conditional, Event, Partition
from plg.prover.queries.rules.weights import Cost, Costs, Demand, Weights, WeightSearch, whole


class _Unlisted(Costs):
    """This event has too many costs to list. `listed` holds those met so far, to save calls."""

    def __init__(self, partition: Partition, event: Event) -> None:
        super().__init__(())
        self._partition, self._rules, self._event = partition, partition.rules, event

    def option(self, weights: Weights, refuted: Sequence[Cost]) -> Cost | None:
        rules = self._rules
        with rules.sat.scratch() as guard:
            for cost in refuted:
                rules.sat.add([-guard, *rules.keeping(sorted(cost.unknown))])
            event = guard, *self._event
            found = self._partition.most_normal(event)
            return found and Cost(0, rules.broken(descend(self._partition, event, found.model)))

    def under(self, weights: Weights, bound: Rational | float, strict: bool) -> Cost | None:
        if known := super().under(weights, bound, strict):
            return known
        scaled, scale = whole(weights)
        at_most = inf if bound == inf else ceil(bound * scale) - 1 if strict else floor(bound * scale)
        if best := self._rules.cheapest(self._event, scaled, at_most):
            self.listed.append(Cost(0, self._rules.broken(best.model)))
            return self.listed[-1]
        return None

    def least(self, weights: Weights) -> Rational | float:
        best = self._rules.cheapest(self._event, whole(weights)[0])
        return Cost(0, self._rules.broken(best.model)).at(weights) if best else inf


def c_inference(partition: Partition, query: Conditional) -> Entailment:
    z = system_z(partition, query)
    w = refined_by_sets(partition, query, z)
    if z.plain:
        return w
    if not w.holds:
        return w._replace(notes=("it fails even in System W",))
    if z.holds and partition.entails(query):
        return w._replace(notes=("it is ε-entailed",))
    rules = partition.rules
    demands: dict[int, list[Demand]] = {}

    def accepted(rule: int) -> list[Demand]:
        if rule not in demands:
            own = rules.conditionals[rule]
            good = _Unlisted(partition, own.verified) if partition.layer_of[rule] else Costs([Cost(0)])
            demands[rule] = [Demand(good, _Unlisted(partition, own.falsified), margin=1)]
        return demands[rule]

    goal = Demand(_Unlisted(partition, query.falsified), _Unlisted(partition, query.verified))
    impacts = WeightSearch(accepted, lambda rule: (int(rules.is_core(rule)), None), rules.sat.budget).weights(
        goal
    )
    if impacts is None:
        return w._replace(notes=("no c-representation denies it",))
    scaled = _completed(partition, whole(impacts)[0])
    good, bad = rules.cheapest(query.verified, scaled), rules.cheapest(query.falsified, scaled)
    note = "it holds in System W, but a c-representation denies it"
    return Entailment(
        False, "c", good and Best(good.model, good.cost), bad and Best(bad.model, bad.cost), (note,)
    )


def _completed(partition: Partition, impacts: dict[int, int]) -> dict[int, int]:
    """Complete a c-representation. One more than the sum so far exceeds any cost that was compared."""
    for layer in partition.layers:
        impacts = dict.fromkeys(layer, sum(impacts.values()) + 1) | impacts
    return impacts
