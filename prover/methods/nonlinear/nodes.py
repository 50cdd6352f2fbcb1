"""A node of the search holds a region, its linear relaxation, and the proof of how it came to be."""

from collections.abc import Iterable
from fractions import Fraction

import numpy as np

from plg.prover.budget import Budget
from plg.prover.core.cone import Cone
from plg.prover.core.matrix import Floats
from plg.prover.methods.nonlinear import tuning
from plg.prover.methods.nonlinear.space import Space, as_floats
from plg.prover.methods.tilting.ranges import End, least
from plg.semantics.encoding.regions import Region, shortened
from plg.semantics.evidence.proofs import Branch, Cutoff, Exclusion, Limit, Narrowing, Split


class Node:
    def __init__(self, space: Space, region: Region, steps: Iterable[Narrowing | Cutoff] = ()) -> None:
        self.space, self.region, self._steps = space, region, list(steps)
        self._cone: Cone | None = None
        self._refutation: Exclusion | None = None
        self._split: tuple[int, Fraction, Node, Node] | None = None
        self._tried_as_constant: set[int] = set()

    def copy(self) -> Node:
        twin = Node(self.space, self.region, self._steps)
        twin._cone, twin._refutation = self._cone, self._refutation
        return twin

    def relaxed(self, budget: Budget) -> Cone | None:
        """Return the cone of the region's rows, or None when that shows that the region holds no model."""
        if self.region.empty or self._refutation:
            return None
        if self._cone is None:
            cone = self.space.base.restricted(self.region.rows(), budget)
            if not self.space.admits(cone):
                self._refutation = cone.exclusion
                return None
            self._cone = cone
        return self._cone

    def settled(self, budget: Budget) -> Cone | None:
        """Return `relaxed`, after pinning each quantity that the rows leave only one value."""
        while (cone := self.relaxed(budget)) and self.space.loose(self.region):
            still = constants(self.space, self.region, cone, budget)
            fixed = [number for number in still if number not in self._tried_as_constant]
            if not fixed:
                break
            self._tried_as_constant.update(fixed)
            self.narrow([(number, upper) for number in fixed for upper in (False, True)], budget)
        return cone

    def narrow(self, ends: Iterable[tuple[int, bool]], budget: Budget) -> list[End]:
        """Move these ends of the box in as far as the relaxation allows. The relaxation must have a model."""
        cone = self.relaxed(budget)
        assert cone is not None
        found, limits = [], []
        reached: list[Floats] = []
        for number, upper in ends:
            budget.check(200)
            ratio, known = self.space.program.quantities[number].ratio, self.region.box[number][upper]
            if any(abs(values[number] - known) <= 1e-13 * abs(values[number]) for values in reached):
                continue
            if cone.allows(ratio.condition):
                end = least(cone, -ratio if upper else ratio, -known if upper else known, budget)
                found.append(end)
                reached.append(self.space.values(as_floats(end.weights, cone.system.cells)))
                if end.multipliers is not None:
                    bits = () if end.bound == end.value else (tuning.LIMIT_BITS,)
                    bound = shortened(end.bound, False, *bits)
                    limits.append(Limit(number, upper, end.multipliers, bound))
        if limits:
            self._step(Narrowing(cone.exclusion, tuple(limits)), self.region.limited(limits))
        return found

    def cut_off(self, number: int, upper: bool, value: Fraction) -> None:
        """Keep only the models that take the objective beyond the value."""
        self._step(Cutoff(value), self.region.cut(number, value, keep_above=upper))

    def _step(self, step: Narrowing | Cutoff, region: Region) -> None:
        if region.box != self.region.box:
            self._steps.append(step)
            self.region, self._cone = region, None

    def split(self, number: int, value: Fraction) -> tuple[Node, Node]:
        below, above = (Node(self.space, self.region.cut(number, value, keep)) for keep in (False, True))
        self._split, self._cone = (number, value, below, above), None
        return below, above

    def peeled(self, number: int, value: Fraction, keep_above: bool, budget: Budget) -> Node | None:
        """Split the node and return one half, if the relaxation shows that the other holds no model."""
        other = Node(self.space, self.region.cut(number, value, not keep_above))
        if other.relaxed(budget):
            return None
        kept = Node(self.space, self.region.cut(number, value, keep_above))
        self._split = (number, value, other, kept) if keep_above else (number, value, kept, other)
        return kept

    def proof(self) -> Branch:
        if self._split is None:
            return Branch(tuple(self._steps), self._refutation)
        number, value, below, above = self._split
        return Branch(tuple(self._steps), Split(number, value, below.proof(), above.proof()))


def undecided(space: Space, region: Region) -> list[int]:
    """Return the quantities whose value matters to some loose product, those that matter most first."""
    uses = space.uses(region)
    in_odds = {space.kinds[number] for relation in space.program.odds for number in relation}
    wanted = [
        n for n, kind in enumerate(space.kinds) if (uses[kind] or kind in in_odds) and not region.is_point(n)
    ]
    return sorted(wanted, key=lambda n: (space.program.quantities[n].implied, -uses[space.kinds[n]]))


def constants(
    space: Space, region: Region, cone: Cone, budget: Budget, spreads: Floats | None = None
) -> list[int]:
    """Return one quantity of each undecided kind that seems to have the same value all over the cone."""
    spreads = space.spreads(cone, budget) if spreads is None else spreads
    values = space.values(cone.support.interior)
    still = spreads <= tuning.CONSTANT * np.minimum(abs(values), abs(1 - values) + 1e-4)
    return list({space.kinds[n]: n for n in reversed(undecided(space, region)) if still[n]}.values())
