"""Branch and prune over the quantities of a program.

Each node's linear relaxation holds every model of its region, so its bounds are sound. A node is narrowed
by its own relaxation while that pays, and then split where its best point breaks a product most. Diving
supplies models, and a model's value cuts off every part of a region that cannot beat it.

Under inheritance the objective is itself a factor of the products. Its best value is then found by bisection,
and what lies beyond is refuted in slices that grow with their distance. Neither needs any tilting.
"""

import heapq
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import count
from math import inf

import numpy as np

from plg.prover.budget import Budget, OutOfBudget
from plg.prover.core.cone import Cone
from plg.prover.core.enclosure import closes
from plg.prover.core.matrix import Floats
from plg.prover.core.rounding import simplest_between
from plg.prover.core.support import Unsettled
from plg.prover.methods.nonlinear import tuning
from plg.prover.methods.nonlinear.diving import dive
from plg.prover.methods.nonlinear.nodes import Node, undecided
from plg.prover.methods.nonlinear.space import as_floats, pinched
from plg.prover.methods.tilting.ranges import End, least
from plg.prover.methods.tilting.tuning import ENDLESS
from plg.semantics.encoding.program import UNBOUNDED
from plg.semantics.encoding.regions import Region, shortened
from plg.semantics.limits import TIGHT_GAP, search_gap

_DEEPEST = 150


def models(root: Node, budget: Budget) -> Iterator[tuple[Cone, Region] | None]:
    """Yields a cone of models, or ends when there is no model. Raises `Unsettled` or `OutOfBudget`.

    It yields None once, when the first few nodes have not settled the matter.
    """
    queue, stuck = deque([(root, 0)]), False
    for visits in count():
        if not queue:
            break
        if visits == 2:
            yield None
        if visits > 8 * tuning.FIRST_REVIEW:
            raise Unsettled
        node, depth = queue.popleft()
        try:
            if not (cone := node.settled(budget)):
                continue
            if found := dive(node, None, budget) or _irrational(node, budget):
                yield found
            if depth > _DEEPEST:
                raise Unsettled
            queue.extend(
                (child, depth + 1) for child in _refined(node, cone.support.interior, not depth, budget)
            )
        except Unsettled:
            stuck = True
    if stuck:
        raise Unsettled


def _irrational(node: Node, budget: Budget) -> tuple[Cone, Region] | None:
    """Near-models, where the box has closed in on a value that no fraction has.

    A box also closes in on a mere limit of near-models, but there something strict tends to 0.
    """
    space, found = node.space, None
    space.nearly = True
    try:
        if len(space.loose(node.region)) < len(node.region.loose) and (cone := dive(node, None, budget)):
            strict = [c.feature for c in cone[0].system.constraints if c.strict]
            cells = cone[0].support.interior[: space.base.system.cells][cone[0].possible_cells]
            room = [
                *map(cone[0].model.expectation, strict),
                cells.min() / cells.max() if space.open_minded else 1,
            ]
            found = cone if min(room) > tuning.CLEARLY_POSITIVE else None
    finally:
        space.nearly = found is not None
    return found


def _refined(node: Node, point: Floats, thorough: bool, budget: Budget) -> tuple[Node, ...]:
    """The node narrowed, or else split, so as to leave out a point that breaks some product."""
    space, before = node.space, node.region
    if not node.relaxed(budget):
        return ()
    loose, errors = set(space.loose(before)), space.errors(point)
    worst = [space.program.products[index] for index in np.argsort(-errors, kind="stable")]
    worst = [product for product in worst if product in loose]
    if not worst:
        return (node,)
    if thorough:
        numbers = undecided(space, before)[: tuning.ROOT_CONTRACTIONS]
    else:
        sides = {space.kinds[side]: side for product in worst[:8] for side in (product.left, product.right)}
        numbers = list(sides.values())[: tuning.NODE_CONTRACTIONS]
    numbers = [number for number in numbers if not pinched(before, number)]
    node.narrow([(number, upper) for number in numbers for upper in (False, True)], budget)
    region = node.region
    if region.empty or thorough or any(3 * _width(region, n) < 2 * _width(before, n) for n in numbers):
        return (node,)
    uses = space.uses(region)
    left, right = worst[0].left, worst[0].right
    number = (
        left
        if 3 * _width(region, left) * uses[space.kinds[left]]
        >= _width(region, right) * uses[space.kinds[right]]
        else right
    )
    low, width = region.box[number][0], _width(region, number)
    if width <= 0:
        return (node,)
    share = np.clip(
        np.nan_to_num((space.values(point)[number] - float(low)) / float(width), nan=0.5), 0.15, 0.85
    )
    middle = low + width * Fraction(share)
    return node.split(number, simplest_between(middle - width / 50, middle + width / 50))


def _width(region: Region, number: int) -> Fraction:
    return region.box[number][1] - region.box[number][0]


class Extreme:
    """The search for one end of the objective. Values are signed so that less is further out."""

    def __init__(
        self,
        root: Node,
        objective: int,
        upper: bool,
        accept: Callable[[Cone, End], Fraction],
        nought: Fraction,
    ) -> None:
        """`accept` turns the best point of a cone of models into the value of a checked model.

        The search for a bound of 0 ends at a model whose value is as small as `nought`.
        """
        self._nought = nought
        self.root, self._objective, self._upper, self._accept = root, objective, upper, accept
        ratio = root.space.program.quantities[objective].ratio
        self._ratio = -ratio if upper else ratio
        self.best = UNBOUNDED
        self._cutoff = UNBOUNDED
        self._order, self._visits = count(), 0
        self._is_factor = root.space.uses(root.region)[root.space.kinds[objective]] > 0
        self._is_sliced = False
        self._leaves: list[Node] = []  # those that will not be looked at again
        self._queue = [(self._bound(root.region), next(self._order), 0, root)]

    def _signed(self, value: Fraction) -> Fraction:
        return -value if self._upper else value

    def _bound(self, region: Region) -> Fraction:
        return self._signed(region.box[self._objective][self._upper])

    @property
    def bound(self) -> Fraction:
        nodes = [*self._leaves, *(entry[-1] for entry in self._queue)]
        return min([self._cutoff, *(self._bound(node.region) for node in nodes if not node.region.empty)])

    def _closes(self, bound: Fraction) -> bool:
        return abs(bound) < UNBOUNDED and (
            closes(bound, self.best) or (not bound and self.best <= self._nought)
        )

    def _best_in(self, cone: Cone, region: Region, budget: Budget) -> End:
        return least(cone, self._ratio, self._bound(region), budget)

    def _offer(self, found: tuple[Cone, Region] | None, budget: Budget) -> bool:
        if found:
            self.best = min(self.best, self._signed(self._accept(found[0], self._best_in(*found, budget))))
        return found is not None

    @property
    def closed(self) -> bool:
        return not self._queue or self._closes(self._queue[0][0])

    def run(self, attained: Fraction | None, budget: Budget, most: float = inf) -> None:
        """Search until the gap closes or stalls, or time or nodes run out."""
        self.best = UNBOUNDED if attained is None else self._signed(attained)
        review, reviewed = tuning.FIRST_REVIEW, UNBOUNDED
        while not self.closed and self._visits < most and self.best > -ENDLESS:
            self._visits = visits = self._visits + 1
            if visits in (review // 2, review):
                gap = self.best - self._queue[0][0]
                if visits == review and not gap < reviewed * 3 / 4:
                    return
                review, reviewed = 2 * visits, gap
            _, _, depth, node = heapq.heappop(self._queue)
            try:
                children = self._visit(node, depth, visits, budget)
            except OutOfBudget:
                self._leaves.append(node)
                return
            except Unsettled:
                children = self._once_more(node)
            for child in children:
                heapq.heappush(self._queue, (self._bound(child.region), -next(self._order), depth + 1, child))

    def _once_more(self, node: Node) -> tuple[Node, ...]:
        """A region that just touches the best value is too thin to settle. Short of that, it may be empty."""
        if self.best < UNBOUNDED:
            short = shortened(self.best - search_gap(self.best) / 3, upward=True)
            if (
                self._bound(node.region)
                < short
                < self._signed(node.region.box[self._objective][not self._upper])
            ):
                self._cutoff = min(self._cutoff, short)
                node.cut_off(self._objective, self._upper, self._signed(self._cutoff))
                return (node,)
        self._leaves.append(node)
        return ()

    def _visit(self, node: Node, depth: int, visits: int, budget: Budget) -> tuple[Node, ...]:
        if depth > _DEEPEST:
            raise Unsettled
        if depth and self.best < UNBOUNDED:
            self._cutoff = min(self._cutoff, shortened(self.best, upward=True))
            node.cut_off(self._objective, self._upper, self._signed(self._cutoff))
        if self._is_factor and not depth and node.settled(budget):
            # The objective's own condition may be rare, so the rates that it equals have better bounds.
            links = node.space.program.links
            rates = [one for one, other, opposite in links if other == self._objective and not opposite]
            node.narrow([(rate, self._upper) for rate in rates], budget)
        if not (cone := node.settled(budget)):
            return ()
        linear = not node.space.loose(node.region)
        (end,) = node.narrow([(self._objective, self._upper)], budget)
        if linear:
            self.best = min(self.best, self._signed(self._accept(cone, end)))
            self._leaves.append(node)
            return ()
        if not self._closes(bound := self._bound(node.region)):
            if depth < 3:
                self._aim(node, bound, budget)
            if not self._closes(bound) and (visits < 12 or visits % 4 == 0):
                self._offer(
                    dive(node, lambda cone, region: self._best_in(cone, region, budget), budget), budget
                )
        can_slice = self._is_factor and abs(bound) < UNBOUNDED and self.best < UNBOUNDED
        if can_slice and not depth and not self._closes(bound):
            can_slice = self._is_factor = self._bisect(node, bound, budget)
        if self._closes(bound):
            return (node,)
        # A simple value may be the extreme itself, which the plain search can prove exactly.
        is_early = visits <= 2 and budget.spent < tuning.WORK_BEFORE_SLICES
        if (
            can_slice
            and not self._is_sliced
            and not (is_early and self.best.denominator < tuning.SIMPLE_DENOMINATOR)
        ):
            self._is_sliced = True
            return self._sliced(node, budget)
        point, interior = (
            as_floats(end.weights, cone.system.cells),
            cone.support.interior[: cone.system.cells],
        )
        return _refined(node, point + 1e-9 * interior / interior.max(), not depth, budget)

    def _aim(self, node: Node, bound: Fraction, budget: Budget) -> None:
        """Look for a model at the bound, or just inside it. One is often there, and it ends the search."""
        gap = search_gap(bound) if bound or not self._nought else self._nought
        for target in (bound, bound + gap / 2) if abs(bound) < UNBOUNDED else ():
            aimed = Node(node.space, node.region.cut(self._objective, self._signed(target), self._upper))
            try:
                if self._offer(dive(aimed, None, budget), budget):
                    return
            except Unsettled:
                continue

    def _bisect(self, node: Node, bound: Fraction, budget: Budget) -> bool:
        """Move the best value toward the bound while models have it, and say if it stops short."""

        def models_at(value: Fraction) -> tuple[Cone, Region] | None:
            held = node.region.narrowed([(self._objective, self._signed(value), self._signed(value))])
            with suppress(Unsettled):
                return dive(Node(node.space, held), None, budget)
            return None

        inner, last = self.best, None
        outer = min(inner, simplest_between(bound + TIGHT_GAP / 4, bound + TIGHT_GAP / 2))
        if self._offer(models_at(outer), budget):
            return False
        # The best value often cannot be moved at all, and one trial shows that.
        value = simplest_between(inner - TIGHT_GAP / 4, inner - TIGHT_GAP / 8)
        while inner - outer > TIGHT_GAP / 4:
            found = models_at(value)
            inner, outer, last = (value, outer, found) if found else (inner, value, last)
            value = simplest_between(outer + (inner - outer) * 2 / 5, inner - (inner - outer) * 2 / 5)
        self._offer(last, budget)
        return True

    def _sliced(self, node: Node, budget: Budget) -> tuple[Node, ...]:
        """Return what is left of the node once slices are refuted, from just past the best value outward."""
        width = search_gap(self.best) / 2
        edge = min(self._cutoff, simplest_between(self.best - 3 * width / 2, self.best - width))
        if edge <= self._bound(node.region):
            return (node,)
        self._cutoff = edge
        node.cut_off(self._objective, self._upper, self._signed(edge))
        # Where a slice cannot double, narrowing by tilting does better.
        with suppress(Unsettled, OutOfBudget):
            if not node.relaxed(budget):
                return ()
            while edge - width > self._bound(node.region):
                edge = simplest_between(edge - width, edge - width * 9 / 10)
                if not (rest := node.peeled(self._objective, self._signed(edge), self._upper, budget)):
                    break
                node, width = rest, 2 * width
        return (node,)
