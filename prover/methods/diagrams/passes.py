"""The passes over the diagram of a program's allowed worlds.

Above the cut the variables are chances, so a pass takes expectations. Each draw of the chances ends in a node
below the cut, its *class*. From there the variables are free, so a pass takes shortest paths. A *policy*
chooses one path for each class. A pass works on doubles, or exactly on arrays of whole numbers.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import lcm, prod
from typing import Any

import numpy as np

from plg.prover.budget import Budget
from plg.prover.core.decision_diagrams import FALSE_NODE, TRUE_NODE, DecisionDiagram, TooManyNodes, compiled
from plg.prover.core.matrix import Exacts, Floats, Indices, Mask
from plg.prover.core.parts import Keeper
from plg.prover.core.variable_orders import orders, orders_ending_in
from plg.prover.methods.diagrams import tuning
from plg.semantics.encoding.bit_programs import BitProgram, Form
from plg.semantics.encoding.bits import Bit
from plg.semantics.errors import GaveUp
from plg.semantics.language.formulas import Atom, Formula, conjuncts, variables_of

type Point = Sequence[Fraction]  # a probability for each chance
type Policy = Mask  # [class, free bit]


@dataclass(frozen=True, eq=False)
class Sibling(Bit):
    """Chances of this kind that have one name stand together in a diagram, in the order of their ranks."""

    rank: tuple[int, int] = (0, 0)


class Passes(Keeper):
    def __init__(self, program: BitProgram, budget: Budget) -> None:
        self.program = program
        self.diagram = diagram = _compiled(program, budget)
        self.cut = cut = sum([bit in program.theory.chances for bit in diagram.order])
        self.chances, self.free = diagram.order[:cut], diagram.order[cut:]
        self.marginals = [program.chance(bit) for bit in self.chances]
        self.low, self.high, self.size = diagram.low, diagram.high, len(diagram.levels)
        self._split = split = int((diagram.levels >= cut).sum())  # the nodes below the cut come first
        ends = np.concatenate([self.low[split:], self.high[split:], [diagram.root]])
        self.classes: Indices = np.flatnonzero(np.bincount(ends[ends < split]))
        if self.classes[0] == FALSE_NODE:
            raise GaveUp("the facts rule out some values of the independent events")
        filled = [(level, at) for level, at in enumerate(diagram.layers) if at.stop > at.start]
        self.upper = [(level, at) for level, at in filled if level < cut]
        self._lower = [(level - cut, at) for level, at in filled if level >= cut]
        self._masses: dict[tuple[Fraction, ...], tuple[Exacts, int]] = {}
        self.work = 50 + 12 * len(self.upper) + (self.size - split) / 50  # of one pass above, in doubles

    def exact_work(self, point: Point) -> float:
        bits = sum([chance.denominator.bit_length() for chance in point])
        return self.work + (self.size - self._split) * (0.3 + bits / 2500)

    def weights(self, form: Form) -> tuple[Exacts, int]:
        """Return whole weights for the free bits and then the constant, and what they must be divided by."""
        scale = lcm(*[weight.denominator for weight in form.values()])
        whole = {bit: int(weight * scale) for bit, weight in form.items()}
        return np.array([whole.get(bit, 0) for bit in (*self.free, None)], object), scale

    def values(self, policy: Policy, weights: Exacts) -> Exacts:
        """Return a form's value in each class."""
        used = np.flatnonzero(weights[:-1])
        return np.asarray(policy[:, used].astype(object) @ weights[used] + weights[-1])

    def reach(self, chances: Floats, others: Floats) -> Floats:
        """Return the mass that comes to each node, when each chance's branches have these weights."""
        mass = np.zeros(self.size)
        mass[self.diagram.root] = 1
        for level, at in self.upper:
            np.add.at(mass, self.high[at], mass[at] * chances[level])
            np.add.at(mass, self.low[at], mass[at] * others[level])
        return mass

    def masses(self, point: Point, budget: Budget) -> tuple[Exacts, int]:
        """Return the exact mass of each class, and the total."""
        if (key := tuple(point)) not in self._masses:
            self._masses = dict(list(self._masses.items())[-3:]) | {key: self._carried(point, budget)}
        return self._masses[key]

    def _carried(self, point: Point, budget: Budget) -> tuple[Exacts, int]:
        budget.check(self.exact_work(point))
        mass, total = np.zeros(self.size, object), prod([point[level].denominator for level, _ in self.upper])
        mass[self.diagram.root] = total
        for level, at in self.upper:
            taken = mass[at] // point[level].denominator * point[level].numerator
            np.add.at(mass, self.high[at], taken)
            np.add.at(mass, self.low[at], mass[at] - taken)
            mass[at] = 0
        return mass[self.classes], total

    def least(self, leaves: Floats, lows: Floats, highs: Floats) -> Floats:
        """Return each node's least expectation, if every node may take either end of its chance's interval.

        `lows` and `highs` hold the weights of the two branches at those ends, as [branch, chance].
        """
        value = np.zeros(self.size)
        value[self.classes] = leaves
        is_point = (lows == highs).all(axis=0).tolist()
        for level, at in reversed(self.upper):
            low, high = value[self.low[at]], value[self.high[at]]
            value[at] = low * lows[0, level] + high * lows[1, level]
            if not is_point[level]:
                np.minimum(value[at], low * highs[0, level] + high * highs[1, level], out=value[at])
        return value

    def least_exactly(self, leaves: Exacts, lowers: Point, uppers: Point, budget: Budget) -> Fraction:
        """Return what `least` gives the root, for whole leaves."""
        budget.check(2 * self.exact_work(lowers))
        scales = [lcm(a.denominator, b.denominator) for a, b in zip(lowers, uppers, strict=True)]
        value, total = np.zeros(self.size, object), prod(scales)
        value[self.classes] = leaves * total
        for level, at in reversed(self.upper):
            low, scale = value[self.low[at]], scales[level]
            rise = (value[self.high[at]] - low) // scale
            ends = np.array([int(lowers[level] * scale), int(uppers[level] * scale)], object)
            value[at] = low + rise * ends[(rise < 0).astype(np.intp)]
        return Fraction(value[self.diagram.root], total)

    def shortest(self, costs: Any, budget: Budget) -> Any:
        """Return the cost of each node's best path, beyond that of the best world whether allowed or not."""
        budget.check(12 * len(self._lower) + self._split / (5 if costs.dtype == object else 80))
        value = np.zeros(self._split, costs.dtype)
        value[FALSE_NODE] = 2 * abs(costs).sum() + 1
        for place, at in reversed(self._lower):
            low, high = value[self.low[at]], value[self.high[at]]
            cost = costs[place]
            value[at] = np.minimum(low, high + cost) if cost > 0 else np.minimum(low - cost, high)
        return value

    def cheapest(self, costs: Any, budget: Budget) -> tuple[Any, Policy]:
        """Return each class's least cost and the policy that has it. The last cost is a constant."""
        value = self.shortest(costs, budget)
        best = value[self.classes] + (np.minimum(costs[:-1], 0).sum() + costs[-1])
        return best, self._completed(self.classes, value, costs, budget)

    def _completed(self, here: Indices, value: Any, costs: Any, budget: Budget) -> Mask:
        """Return the best world below each of these nodes."""
        budget.check(len(self.free) * (15 + len(here) / (4 if costs.dtype == object else 30)))
        worlds = np.zeros((len(here), len(self.free)), bool)
        for place in range(len(self.free)):
            low, high = self._branches(here, place)
            worlds[:, place] = value[high] - value[low] + costs[place] < 0
            here = np.where(worlds[:, place], high, low)
        return worlds

    def detours(self, costs: Floats, budget: Budget) -> Mask:
        """Return, for each value of each bit, the best world that takes it at a node. There is one class."""
        value, root = self.shortest(costs, budget), self.classes[0]
        budget.check(40 * len(self._lower) + self._split / 15)
        spent, chosen = np.full(self._split, np.inf), []
        arrival = np.zeros(
            self._split, np.intp
        )  # the best way into each node: twice the parent, plus its bit
        spent[root] = 0
        for place, at in self._lower:
            for bit, ends in enumerate((self.low[at], self.high[at])):
                here = spent[at] + max(costs[place] if bit else -costs[place], 0)
                np.minimum.at(spent, ends, here)
                best = np.flatnonzero(spent[ends] == here)
                arrival[ends[best]] = 2 * (best + at.start) + bit
                node = np.argmin(here + value[ends])
                chosen += [2 * (node + at.start) + bit] if ends[node] != FALSE_NODE else []
        edges = np.array(chosen, np.intp)
        starts = np.where(edges & 1, self.high[edges >> 1], self.low[edges >> 1])
        worlds, walks = self._completed(starts, value, costs, budget), np.arange(len(edges))
        while len(edges):
            worlds[walks, self.diagram.levels[edges >> 1] - self.cut] = edges & 1
            going = edges >> 1 != root
            edges, walks = arrival[edges[going] >> 1], walks[going]
        return worlds

    def nearest(self, worlds: Mask) -> Mask:
        """Return the worlds, one for each class in turn, with each bit changed where it must be."""
        here, worlds = np.resize(self.classes, len(worlds)), worlds.copy()
        for place in range(len(self.free)):
            low, high = self._branches(here, place)
            worlds[:, place] = (low == FALSE_NODE) | (worlds[:, place] & (high != FALSE_NODE))
            here = np.where(worlds[:, place], high, low)
        assert (here == TRUE_NODE).all()
        return worlds

    def _branches(self, nodes: Indices, place: int) -> tuple[Indices, Indices]:
        is_tested = self.diagram.levels[nodes] == self.cut + place
        return np.where(is_tested, self.low[nodes], nodes), np.where(is_tested, self.high[nodes], nodes)

    @cached_property
    def draws(self) -> Mask:
        """For each class, values of the chances that lead to it."""
        parent, upper = np.arange(self.size), np.arange(self._split, self.size)
        parent[self.high[upper]] = parent[self.low[upper]] = upper
        here, found = self.classes, np.zeros((len(self.classes), self.cut), bool)
        while len(moving := np.flatnonzero(here != self.diagram.root)):
            above = parent[here[moving]]
            found[moving, self.diagram.levels[above]] = self.high[above] == here[moving]
            here = parent[here]
        return found

    @property
    def is_checkable(self) -> bool:
        """Whether the checker, which builds its own diagram, would soon be done."""
        return self.diagram.effort <= tuning.CHECKED_NODES


def _compiled(program: BitProgram, budget: Budget) -> DecisionDiagram:
    """In `P(e | top)`, what lies far from `e` goes first.

    A node then knows little of whether `e` will matter, so the nodes of a level mostly want the same end.
    """
    top, bottom = ({part for x, _ in feature.terms for part in conjuncts(x)} for feature in program.asked)
    asked, chances = set(variables_of(top - bottom)), program.theory.chances
    given = set(variables_of(bottom)) - asked
    if asked and any(each.lower < each.upper for bit, each in chances.items() if bit in given):
        with suppress(TooManyNodes):
            ending = (_arranged(program, order) for order in orders_ending_in(asked, program.allowed, budget))
            return compiled(program.allowed, ending, budget, tuning.REORDERED_NODES)
    arranged = (_arranged(program, order) for order in orders(program.allowed, budget))
    return compiled(program.allowed, arranged, budget)


def _arranged(program: BitProgram, order: list[Formula]) -> list[Atom]:
    """Put the chances first, and each flag after the last free bit that its formula reads."""
    flags, chances = set(program.flags.values()), program.theory.chances
    bits = [
        bit for bit in dict.fromkeys([*order, *program.bits]) if isinstance(bit, Atom) and bit not in flags
    ]
    names = [bit.name if isinstance(bit, Sibling) else bit for bit in bits]
    firsts = {name: number for number, name in reversed(list(enumerate(names)))}
    starts = {bit: firsts[name] for bit, name in zip(bits, names, strict=True)}
    bits.sort(key=lambda bit: (bit not in chances, starts[bit], isinstance(bit, Sibling) and bit.rank))
    place: dict[object, float] = {bit: number for number, bit in enumerate(bits)}
    cut = sum([bit in chances for bit in bits])
    for formula, flag in program.flags.items():
        place[flag] = max([cut - 1, *[place[bit] for bit in formula.variables]]) + 0.5
    return sorted([*bits, *program.flags.values()], key=place.__getitem__)
