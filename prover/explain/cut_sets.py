"""This module finds the likeliest minimal cut sets of a gate.

A cut set is a set of events that makes the gate true when no other event happens. Each is a path of the
gate's diagram, and paths are taken in order of the product of their events' probabilities. A subset comes
before its supersets, so a set is minimal just when it holds none that came earlier.
"""

from collections.abc import Iterator
from fractions import Fraction
from heapq import heappop, heappush
from itertools import count, islice
from math import log, prod
from typing import NamedTuple

import numpy as np

from plg.prover.budget import Budget
from plg.prover.core.decision_diagrams import FALSE_NODE, TRUE_NODE, DecisionDiagram, compiled
from plg.prover.core.variable_orders import orders
from plg.prover.engine import Prover
from plg.prover.explain.tuning import CUT_SET_PATHS, CUT_SETS
from plg.prover.methods.diagrams.method import bits_of
from plg.semantics.language.expressions import Probability
from plg.semantics.language.formulas import TRUE, Atom
from plg.semantics.language.statements import Target

_EACH_EVENT = 1e-9  # Even a certain event costs this much.


class CutSet(NamedTuple):
    events: tuple[Atom, ...]
    lower: Fraction  # the product of their probabilities
    upper: Fraction


class CutSets(NamedTuple):
    likeliest: list[CutSet]
    is_all: bool
    are_independent: bool
    events: int


def cut_sets(prover: Prover, target: Target, budget: Budget) -> CutSets | None:
    """Return None unless the target is the probability of a named gate, whose events have their own."""
    if not isinstance(target, Probability) or target.condition != TRUE:
        return None
    part = prover.part_for(target, budget)
    if not part or not (theory := bits_of(part, budget)) or theory.dag.network.edges:
        return None
    if target.event not in prover.theory.names and target.event not in theory.definitions:
        return None
    gate, stated = theory.formula(target.event), theory.chances | theory.marginals
    if len(gate.variables) < 3 or not stated.keys() >= set(gate.variables):
        return None
    atoms = ([node for node in order if isinstance(node, Atom)] for order in orders(gate, budget))
    diagram = compiled(gate, atoms, budget)
    chances = [stated[atom].upper or Fraction(1, 10**300) for atom in diagram.order]
    costs = [log(chance.denominator) - log(chance.numerator) + _EACH_EVENT for chance in chances]
    minimal: list[frozenset[int]] = []
    paths = _paths(diagram, costs, budget)
    for path in islice(paths, CUT_SET_PATHS):
        if not any(earlier <= path for earlier in minimal):
            minimal.append(path)
        if len(minimal) > CUT_SETS:
            break
    if not minimal or not minimal[0]:
        return None
    place = {atom: number for number, atom in enumerate(stated)}
    sets = [
        tuple(sorted([diagram.order[level] for level in path], key=place.__getitem__)) for path in minimal
    ]
    found = []
    for events in sets:
        ends = [stated[event] for event in events]
        found.append(
            CutSet(events, Fraction(prod([x.lower for x in ends])), Fraction(prod([x.upper for x in ends])))
        )
    is_all = len(found) <= CUT_SETS and next(paths, None) is None
    return CutSets(
        found[:CUT_SETS], is_all, theory.chances.keys() >= set(gate.variables), len(gate.variables)
    )


def _paths(diagram: DecisionDiagram, costs: list[float], budget: Budget) -> Iterator[frozenset[int]]:
    """Yield the levels that each path to `true` sets, cheapest first."""
    rest = np.zeros(len(diagram.levels))
    rest[FALSE_NODE] = np.inf
    for level, at in reversed(list(enumerate(diagram.layers))):
        rest[at] = np.minimum(rest[diagram.low[at]], rest[diagram.high[at]] + costs[level])
    ties = count()
    pending = [(float(rest[diagram.root]), next(ties), 0.0, diagram.root, frozenset[int]())]
    while pending and pending[0][0] < np.inf:
        *_, spent, node, chosen = heappop(pending)
        while node != TRUE_NODE:  # The best way on is followed, and the other is kept for later.
            budget.check(8)
            level, low, high = int(diagram.levels[node]), int(diagram.low[node]), int(diagram.high[node])
            ways = [(spent, low, chosen), (spent + costs[level], high, chosen | {level})]
            (spent, node, chosen), other = sorted(ways, key=lambda way: way[0] + rest[way[1]])
            if other[1] != FALSE_NODE:
                heappush(pending, (other[0] + float(rest[other[1]]), next(ties), *other))
        yield chosen
