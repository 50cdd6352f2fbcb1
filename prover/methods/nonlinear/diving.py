"""Diving finds models by fixing quantities, a few at a time, until every product is linear."""

from collections import Counter
from collections.abc import Callable, Iterator
from fractions import Fraction

from plg.prover.budget import Budget
from plg.prover.core.cone import Cone
from plg.prover.core.matrix import Floats
from plg.prover.core.rounding import simplest_between
from plg.prover.methods.nonlinear import tuning
from plg.prover.methods.nonlinear.nodes import Node, constants
from plg.prover.methods.nonlinear.space import Space
from plg.prover.methods.tilting.ranges import End
from plg.semantics.checker.linear import Distribution
from plg.semantics.encoding.regions import Region, shortened


def dive(
    node: Node, best_in: Callable[[Cone, Region], End] | None, budget: Budget
) -> tuple[Cone, Region] | None:
    """Return a cone all of whose points meet every product. `best_in` finds the point to steer by."""
    space, region, cone = node.space, node.region, node.relaxed(budget)
    batch = len(space.program.quantities)
    while cone and space.loose(region):
        guide = _Guide(space, region, cone, budget)
        attempts = guide.attempts(batch, best_in)
        cone = None
        for values in attempts:
            trial = region.narrowed([(number, value, value) for number, value in values])
            if cone := Node(space, trial).relaxed(budget):
                region, batch = trial, max(2 * len(values), batch // 2)
                break
    return (cone, region) if cone else None


class _Guide:
    def __init__(self, space: Space, region: Region, cone: Cone, budget: Budget) -> None:
        self._space, self._region, self._cone = space, region, cone
        self._interior = Distribution(cone.system.witness(cone.support.weights), cone.system.bags)
        self._spreads: Floats = space.spreads(cone, budget)
        self._constants = constants(space, region, cone, budget, self._spreads)

    def _value(self, number: int, distribution: Distribution) -> Fraction | None:
        ratio = self._cone.counters.ratio(self._space.program.quantities[number].ratio)
        return distribution.value(ratio) if distribution.probability(ratio.condition) else None

    def inner(self, number: int) -> Fraction:
        value = self._value(number, self._interior)
        return self._region.box[number][0] if value is None else value

    def _near(self, number: int, value: Fraction, share: Fraction) -> Fraction:
        """Return a simple value that is nearer than a share of how far the quantity is free to move."""
        spread = self._spreads[number]
        room = Fraction(spread) * share / 20 if spread > 0 else Fraction(0)
        low, high = self._region.box[number]
        return min(max(simplest_between(value - room, value + room), low), high)

    def attempts(
        self, most: int, best_in: Callable[[Cone, Region], End] | None
    ) -> Iterator[list[tuple[int, Fraction]]]:
        """Yield values for the quantities that have no choice, and then for ever fewer of the others."""
        if self._constants:
            yield [(number, self.inner(number)) for number in self._constants]
        numbers = _cover(self._space, self._region)[:most]
        best = best_in(self._cone, self._region) if best_in else None
        inner = {number: self.inner(number) for number in numbers}
        read = self._space.within_objective
        outer = {n: self._value(read.get(n, n), best.distribution) for n in numbers} if best else {}
        while numbers:
            for nudge in tuning.NUDGES[: 2 + (len(numbers) == 1)] if best else ():
                values = []
                for number in numbers:
                    if (value := outer[number]) is None:
                        value = self._near(number, inner[number], Fraction(1))
                    else:
                        value = self._near(number, value + nudge * (inner[number] - value), nudge)
                    values.append((number, shortened(value, value < inner[number])))
                yield values
            if not best or len(numbers) == 1:
                yield [(number, self._near(number, inner[number], Fraction(1))) for number in numbers]
            numbers = numbers[: (len(numbers) + 2) // 4]


def _cover(space: Space, region: Region) -> list[int]:
    """Return few quantities that between them stand in every loose product, the most used first."""
    uses, chosen = space.uses(region), {}
    lefts = Counter(space.kinds[product.left] for product in space.loose(region))

    def worth(number: int) -> tuple[int, int]:
        return uses[space.kinds[number]], lefts[space.kinds[number]]

    for product in sorted(
        space.loose(region), key=lambda p: max(worth(p.left), worth(p.right)), reverse=True
    ):
        if space.kinds[product.left] not in chosen and space.kinds[product.right] not in chosen:
            side = max(product.left, product.right, key=worth)
            chosen[space.kinds[side]] = side
    return list(chosen.values())
