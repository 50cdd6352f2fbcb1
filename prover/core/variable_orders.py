"""Heuristic orders for the variables of a decision diagram. Each keeps the atoms of one gate together."""

from collections.abc import Callable, Iterator, Set

import numpy as np

from plg.prover.budget import Budget
from plg.semantics.language.formulas import Formula

_FORCE_ROUNDS = 30
_RESORTED = 30


def orders(formula: Formula, budget: Budget) -> Iterator[list[Formula]]:
    """Yield lists of the subformulas, in which the atoms stand in a promising order."""
    yield (widest := _depth_first(formula, _width, budget))
    yield _depth_first(formula, lambda gate, seen: 0, budget)
    yield _by_force(widest, budget)
    yield _depth_first(formula, _novelty, budget)


def orders_ending_in(last: Set[object], formula: Formula, budget: Budget) -> Iterator[list[Formula]]:
    """Yield orders in which the gates that do not read these atoms come first, and the atoms last of all."""
    size = len(formula.variables) + 1
    for weight in (1, 0):

        def rank(gate: Formula, seen: dict[Formula, None], weight: int = weight) -> float:
            return weight * _width(gate, seen) - size * last.isdisjoint(gate.variables)

        yield sorted(_depth_first(formula, rank, budget), key=last.__contains__)


def _width(gate: Formula, seen: dict[Formula, None]) -> float:
    return -len(gate.variables)


def _novelty(gate: Formula, seen: dict[Formula, None]) -> float:
    """The operand that brings the smallest share of new atoms goes first, and of those the widest."""
    width = len(gate.variables) or 1
    return 1 - sum(map(seen.__contains__, gate.variables)) / width - width * 1e-9


def _depth_first(
    formula: Formula, rank: Callable[[Formula, dict[Formula, None]], float], budget: Budget
) -> list[Formula]:
    seen: dict[Formula, None] = {}

    def visit(node: Formula) -> None:
        budget.check(3 + len(node.variables) / 10)
        waiting = list(node.children)
        while waiting:
            waiting.sort(key=lambda child: rank(child, seen))
            # Ranks change as atoms are placed, but a long list is not worth sorting again and again.
            count = 1 if rank is _novelty and len(waiting) < _RESORTED else len(waiting)
            for child in waiting[:count]:
                if child not in seen:
                    visit(child)
            del waiting[:count]
        seen[node] = None

    visit(formula)
    return list(seen)


def _by_force(nodes: list[Formula], budget: Budget) -> list[Formula]:
    """Move each node to the middle of the gates that it touches (Aloul, Markov and Sakallah 2003)."""
    number = {node: place for place, node in enumerate(nodes)}
    pins = [(number[gate], number[pin]) for gate in nodes if gate.children for pin in (gate, *gate.children)]
    budget.check(2000 + 2 * len(pins))
    gates, members = np.array(pins, np.intp).reshape(-1, 2).T
    sizes, degrees = (np.bincount(each, minlength=len(nodes)).clip(1) for each in (gates, members))
    places = np.cumsum([not node.children for node in nodes], dtype=float)
    for place, node in enumerate(nodes):
        if node.children:
            places[place] = sum([places[number[child]] for child in node.children]) / len(node.children)
    for _ in range(_FORCE_ROUNDS):
        centres = np.bincount(gates, places[members], len(nodes)) / sizes
        pulls = np.bincount(members, centres[gates], len(nodes)) / degrees
        places = np.argsort(np.argsort(pulls, kind="stable")).astype(float)
    return [nodes[place] for place in np.argsort(places).tolist()]
