"""This module maximises entropy under independence and other non-linear statements.

The maximum over a linear relaxation is the global one if it happens to meet the statements, as it often
does, since entropy favours independence. If not, `climbing` finds a peak, which `curvature` may prove to be
the highest. Failing that, the relaxation is split into boxes. A model falls short of its box's maximum by at
least its relative entropy from it, so each box shrinks to what could still beat the best peak.
"""

from bisect import insort
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from math import inf, prod, sqrt
from typing import NamedTuple

import numpy as np

from plg.prover.budget import Budget, OutOfBudget
from plg.prover.core.cells import cells_read
from plg.prover.core.cone import Cone
from plg.prover.core.estimates import nearly_meets
from plg.prover.core.matrix import Floats
from plg.prover.core.parts import Part
from plg.prover.core.rounding import simplest_between
from plg.prover.core.support import Unsettled
from plg.prover.methods.entropy import tuning
from plg.prover.methods.entropy.climbing import climb
from plg.prover.methods.entropy.curvature import reach, share
from plg.prover.methods.entropy.maximum import MaximumEntropy
from plg.prover.methods.entropy.priors import PriorModel
from plg.prover.methods.entropy.zeros import emptied_cells
from plg.prover.methods.nonlinear.nodes import Node, undecided
from plg.prover.methods.nonlinear.problem import Problem
from plg.prover.methods.nonlinear.space import Space
from plg.semantics.checker.claims import Measure
from plg.semantics.encoding.factoring import program_of
from plg.semantics.encoding.linear import impossible
from plg.semantics.encoding.regions import Region
from plg.semantics.evidence.proofs import Auxiliary
from plg.semantics.language.formulas import Formula


def best_models(
    part: Part, asked: Sequence[Formula], budget: Budget, prior: PriorModel | None = None
) -> tuple[list[MaximumEntropy], bool]:
    """Return models, and whether every global maximum is among them."""
    claims = [statement.claim for statement in part.nonlinear]
    program, _ = program_of(part.nonlinear, part.background, (), None, budget.check)
    formulas = [*asked, *(formula for claim in claims for formula in cells_read(claim)), *program.formulas]
    # An auxiliary atom has no entropy of its own, so it must stay out of the tables.
    real = [formula for formula in formulas if not any(isinstance(v, Auxiliary) for v in formula.variables)]
    base, logs = prior.based(part, real, budget) if prior else (Cone.of(part.constraints, real, budget), None)
    node = Node(Space(program, base), Region(program))
    return _Search(part, logs, len(real) == len(formulas), budget).run(node)


class _Box(NamedTuple):
    node: Node
    model: MaximumEntropy  # The maximum over its relaxation bounds the entropy of all its models.
    is_case: bool  # It has all the models with some pattern of zeros.


class _Search:
    """Branch and bound, best first."""

    def __init__(self, part: Part, logs: Floats | None, may_split: bool, budget: Budget) -> None:
        self._part, self._logs, self._may_split, self._budget = part, logs, may_split, budget
        self._claims = [statement.claim for statement in part.nonlinear]
        self._cells = list(dict.fromkeys(cell for claim in self._claims for cell in cells_read(claim)))
        self._boxes: list[_Box] = []
        self._peaks: list[MaximumEntropy] = []

    def run(self, root: Node) -> tuple[list[MaximumEntropy], bool]:
        self._add(root, is_case=True)
        is_global = False
        try:
            for count in range(tuning.ENTROPY_BOXES):
                if is_global := not self._boxes or self._boxes[-1].model.entropy < self._floor:
                    break
                self._explore(self._boxes.pop(), may_climb=count > 4 and count.bit_count() == 1)
        except Unsettled, OutOfBudget:
            if not self._peaks:
                raise
        if not (peaks := [peak for peak in self._peaks if peak.entropy >= self._floor]):
            raise Unsettled
        return peaks, is_global

    @property
    def _floor(self) -> float:
        return max((peak.entropy for peak in self._peaks), default=-inf) - tuning.ENTROPY_TIE

    def _add(self, node: Node, is_case: bool = False) -> None:
        if is_case and self._may_split:
            node.settled(self._budget)
        if not node.region.empty and (model := _relaxed_maximum(node, self._logs, self._budget)):
            insort(self._boxes, _Box(node, model, is_case), key=lambda box: box.model.entropy)

    def _is_model(self, found: MaximumEntropy) -> bool:
        return all(nearly_meets(claim, found.probability, strictly=False) for claim in self._claims)

    def _is_known(self, found: MaximumEntropy, divergence: float = 0) -> bool:
        """Whether all that lies within this relative entropy of a model is at a peak that has been found."""
        own, *others = (
            np.array([float(model.probability(cell)) for cell in self._cells])
            for model in (found, *self._peaks)
        )
        reach = np.sqrt(2 * divergence * own)
        return any((abs(own - other) + reach <= tuning.SAME_PEAK * other).all() for other in others)

    def _has_peak(self, node: Node) -> bool:
        lows, highs = np.array(node.region.box, float).T
        values = np.array([node.space.values(peak.point) for peak in self._peaks]).reshape(-1, len(lows))
        return bool((~(abs(values - np.clip(values, lows, highs)) > tuning.ENTROPY_DRIFT)).all(axis=1).any())

    def _explore(self, box: _Box, may_climb: bool) -> None:
        node, model, is_case = box
        if self._peaks and self._is_known(model, model.entropy - self._floor):
            return
        if self._is_model(model):
            self._peaks += [] if self._is_known(model) else [model]
        elif is_case and (cases := emptied_cells(self._claims, model.cone.allows)):
            for cells in cases:
                if (cone := node.space.base.restricted(map(impossible, cells), self._budget)).consistent:
                    self._add(Node(Space(node.space.program, cone), node.region), is_case=True)
        elif not ((is_case or (may_climb and not self._has_peak(node))) and self._climbed(box)):
            if not self._may_split:
                raise Unsettled
            for region in _parts(node, model, model.entropy - self._floor):
                self._add(Node(node.space, region))

    def _climbed(self, box: _Box) -> bool:
        """Climb to a peak, and return whether it is proved that nothing in the box is higher."""
        base, relaxed = box.node.space.base, box.model.cone
        # The relaxation's rows repeat the tangents, so they are left out unless they rule out some world.
        cone = base if np.array_equal(base.possible_cells, relaxed.possible_cells) else relaxed
        for start in self._starts(box):
            with suppress(Unsettled, ZeroDivisionError):
                found, forces = climb(cone, self._logs, self._claims, start, self._budget)
                if self._is_model(found):
                    self._peaks += [] if self._is_known(found) else [found]
                    shares = [
                        share(claim, each, found.probability, self._part.background)
                        for claim, each in zip(self._claims, forces, strict=True)
                    ]
                    # The multipliers say nothing of a world that only the tangents rule out.
                    whole = np.array_equal(found.cone.possible_cells, cone.possible_cells)
                    return whole and sum(shares) < tuning.MOST_SHARES
        return False

    def _starts(self, box: _Box) -> Iterator[Measure]:
        """Yield the relaxed maximum, and then a true model, since symmetry can stall the first."""
        yield box.model.probability
        if box.is_case and not self._peaks:
            problem = Problem(self._part, (), None, self._budget)
            if problem.outcome(self._budget).exists:
                yield problem.measure


def _relaxed_maximum(node: Node, logs: Floats | None, budget: Budget) -> MaximumEntropy | None:
    """Return the maximum over the node's relaxation, or None if that has no model."""
    rows = [
        row for row in node.region.rows() if not any(isinstance(v, Auxiliary) for v in row.feature.variables)
    ]
    cone = node.space.base.restricted(rows, budget)
    return MaximumEntropy(cone, budget, logs) if cone.consistent else None


def _parts(node: Node, model: MaximumEntropy, lead: float) -> list[Region]:
    """Return smaller regions, which hold each model that is within `lead` of the node's maximum."""
    space, program = node.space, node.space.program
    values, ends = space.values(model.point), []
    for number in undecided(space, node.region):
        numerator, condition = program.quantities[number].ratio
        if [weight for _, weight in numerator.terms] == [1] and 0 < values[number] < 1:
            ends.append((number, *reach(values[number], float(model.probability(condition)), lead)))
    region = node.region.narrowed(ends)
    errors = dict(zip(program.products, space.errors(model.point).tolist(), strict=True))
    if region.empty or not region.loose:
        if region.box == node.region.box:
            raise Unsettled
        return [region]
    worst = max(region.loose, key=errors.__getitem__)
    before, after = ([_width(*each.box[side]) for side in worst[1:]] for each in (node.region, region))
    if 2 * prod(after) < prod(before):
        return [region]
    side = worst.left if after[0] >= after[1] else worst.right
    low, high = region.box[side]
    if not 0 < high - low < inf:
        raise Unsettled
    middle = simplest_between((3 * low + 2 * high) / 5, (2 * low + 3 * high) / 5)
    return [region.cut(side, middle, keep_above) for keep_above in (False, True)]


def _width(low: Fraction, high: Fraction) -> float:
    """Return the width of a range, in standard deviations of an event with a probability in its middle."""
    middle = float(low + high) / 2
    return float(high - low) / sqrt(abs(middle * (1 - middle)) or 1)
