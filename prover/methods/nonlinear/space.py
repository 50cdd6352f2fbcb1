"""A space sets a program on a cone. It says which relaxations have a model, and measures their points."""

from collections import Counter
from collections.abc import Iterable
from functools import cache, cached_property

import numpy as np

from plg.prover.budget import Budget
from plg.prover.core.cone import Cone
from plg.prover.core.equations import in_doubles
from plg.prover.core.matrix import Exacts, Floats, Indices, Mask, scattered
from plg.prover.methods.nonlinear import tuning
from plg.semantics.encoding.background import conjunct_set
from plg.semantics.encoding.components import connected_parts
from plg.semantics.encoding.linear import Feature, indicator
from plg.semantics.encoding.program import Bilinear, Program
from plg.semantics.encoding.regions import Region
from plg.semantics.errors import TooWide
from plg.semantics.evidence.proofs import Auxiliary


class Space:
    def __init__(self, program: Program, base: Cone, objective: int | None = None) -> None:
        self.program, self.base, self._objective = program, base, objective
        self.nearly = False  # a quantity that is known to many digits counts as fixed
        self._required: Mask | None = None

    def loose(self, region: Region) -> list[Bilinear]:
        if not self.nearly:
            return list(region.loose)
        return [p for p in region.loose if not (pinched(region, p.left) or pinched(region, p.right))]

    def keep_possible(self, reference: Cone) -> None:
        """Count only the models that give weight to every world that the reference cone allows."""
        self._required = self._worlds(reference)
        self.program.possible = cache(reference.allows)

    def admits(self, cone: Cone) -> bool:
        return cone.consistent and (
            self._required is None or bool((self._worlds(cone) >= self._required).all())
        )

    @property
    def open_minded(self) -> bool:
        return self._required is not None

    def _worlds(self, cone: Cone) -> Mask:
        return np.bincount(self._without_auxiliaries, cone.possible_cells) > 0

    @cached_property
    def _without_auxiliaries(self) -> Indices:
        """Return one number for all the cells of a bag that differ only in auxiliary atoms."""
        system = self.base.system
        numbers = np.arange(system.cells)
        for bag, scope in enumerate(system.tree.bags):
            if len(real := tuple(v for v in scope if not isinstance(v, Auxiliary))) < len(scope):
                start, end = system.starts[bag : bag + 2]
                numbers[start:end] = start + system.cells_to(bag, real)
        return numbers

    def _rows(self, features: Iterable[Feature]) -> Floats:
        features = list(features)
        if len(features) * self.base.system.cells > tuning.GAUGE_ENTRIES:
            raise TooWide
        rows = np.zeros((len(features), self.base.system.cells))
        for row, feature in zip(rows, features, strict=True):
            for formula, weight in feature.terms:
                row += float(weight) * self.base.cells_of(formula)
        return rows

    @cached_property
    def _gauges(self) -> tuple[Floats, Floats, Floats]:
        ratios = [quantity.ratio for quantity in self.program.quantities]
        return (
            self._rows(ratio.numerator for ratio in ratios),
            self._rows(indicator(ratio.condition) for ratio in ratios),
            self._rows(product.whole for product in self.program.products),
        )

    def values(self, point: Floats) -> Floats:
        """Return each quantity at a point, or NaN where its condition has no weight."""
        numerators, conditions, _ = self._gauges
        cells = point[: numerators.shape[1]]
        with np.errstate(all="ignore"):
            return np.asarray(numerators @ cells / (conditions @ cells))

    def errors(self, point: Floats) -> Floats:
        """Return how far each product is from holding, on a scale that makes rare events count."""
        _, conditions, wholes = self._gauges
        cells, values = point[: wholes.shape[1]], self.values(point)
        left, right = ([p.left for p in self.program.products], [p.right for p in self.program.products])
        with np.errstate(all="ignore"):
            gap = abs(wholes @ cells / (conditions @ cells)[left] - values[left] * values[right])
            spreads = np.sqrt(abs(values * (1 - values)) + 1e-18)
            return np.asarray(np.nan_to_num(gap / np.sqrt(spreads[left] * spreads[right])))

    def spreads(self, cone: Cone, budget: Budget) -> Floats:
        """Return how much each quantity differs between the cone's interior point and a random one nearby."""
        budget.check(500 + len(cone.live_matrix.rows) / 2)
        alive = cone.support.alive
        point = cone.support.interior[alive]
        other = point * np.random.default_rng(0).uniform(0.8, 1.2, len(point))
        if cone.live_matrix.height:
            with np.errstate(all="ignore"):
                other = in_doubles(cone.live_matrix).restored(other)[0]
        return abs(self.values(scattered(other, alive)) - self.values(cone.support.interior))

    @cached_property
    def kinds(self) -> list[int]:
        """Return, for each quantity, the first that is known to equal it or its complement."""
        quantities = self.program.quantities
        links: list[list[int]] = [[] for _ in quantities]
        for link, (one, other, _) in enumerate(self.program.links):
            if self.program.possible(quantities[other].ratio.condition):
                links[one].append(link)
                links[other].append(link)
        firsts = {number: group[0] for group in connected_parts(links) for number in group}
        return [firsts[number] for number in range(len(quantities))]

    @cached_property
    def within_objective(self) -> dict[int, int]:
        """Return, for some quantities, an equal one whose condition lies inside the objective's.

        A relaxation lets the two differ, and it is the second that moves the objective.
        """
        given = [conjunct_set(quantity.ratio.condition) for quantity in self.program.quantities]
        asked = frozenset() if self._objective is None else given[self._objective]
        return {
            one: other
            for one, other, opposite in self.program.links
            if not opposite and asked <= given[other] and not asked <= given[one]
        }

    def uses(self, region: Region) -> Counter[int]:
        """Count the loose products in which each kind of quantity stands."""
        return Counter(
            self.kinds[side] for product in self.loose(region) for side in (product.left, product.right)
        )


def pinched(region: Region, number: int) -> bool:
    low, high = region.box[number]
    return high - low < tuning.PINCHED * min(abs(low), abs(1 - high))


def as_floats(weights: Exacts, cells: int) -> Floats:
    return np.asarray((weights[:cells] / max(weights[:cells])).astype(float))
