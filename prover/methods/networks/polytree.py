"""Exact bounds on a polytree of two-valued nodes, after the 2U algorithm (Fagiuoli and Zaffalon 1998).

Pearl's messages are pairs of weights that matter only up to scale, and each is linear in every row and
message that it is made from. So it is enough to pass the two rays of least and greatest slope. Each ray
remembers the choices that gave it. Observed nodes cut loops, and formulas join in as gates.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import product
from math import lcm
from typing import Any, NamedTuple

from plg.prover.methods.networks.credal import Changes, CredalNetwork
from plg.prover.methods.networks.tuning import POLYTREE_PARENTS
from plg.semantics.checker.polytrees import flatter
from plg.semantics.encoding.dag import ancestry
from plg.semantics.encoding.gates import Circuit
from plg.semantics.language.expressions import Probability
from plg.semantics.language.formulas import conjuncts
from plg.semantics.limits import Tick

# The two weights; a node, with the end taken in each row (0 or -1); and the rays that this came from.
type Ray = tuple[int, int, int, Sequence[int], Sequence[Any]]

_LEVEL: list[Ray] = [(1, 1, -1, (), ())]


class ExtremeRows(NamedTuple):
    value: Fraction
    changes: Changes


def polytree_extremes(
    credal: CredalNetwork, term: Probability, tick: Tick
) -> tuple[ExtremeRows, ExtremeRows] | None:
    """The least and greatest value, or None if the part of the network that matters is of another kind."""
    circuit = Circuit(credal.dag)
    allowed = circuit.allowed(conjuncts(term.condition))
    target, flags = circuit.signal(term.event)
    observed = {node for node, mask in allowed.items() if not all(mask) and node != target}
    route = _route(circuit, target, observed, ancestry(circuit.parents, [target, *allowed]))
    if route is None:
        return None
    cones: dict[int, list[Ray]] = {node: [(int(a), int(b), -1, (), ())] for node, (a, b) in allowed.items()}
    for family, receiver in reversed(route):
        tick(20 + 4 ** len(circuit.parents[family]))
        rays = _outermost(list(_messages(credal, circuit, cones, family, receiver)))
        if receiver in cones:
            pairs = product(rays, cones[receiver])
            rays = _outermost([(a[0] * b[0], a[1] * b[1], -1, (), (a, b)) for a, b in pairs])
        cones[receiver] = rays
    found = [(Fraction(r[0] * flags[0] + r[1] * flags[1], r[0] + r[1]), r) for r in cones[target]]
    if not found:
        return None
    found.sort(key=lambda pair: pair[0])
    least, greatest = (ExtremeRows(value, _choices(credal, ray)) for value, ray in (found[0], found[-1]))
    return least, greatest


def _route(
    circuit: Circuit, target: int, observed: set[int], nodes: list[int]
) -> list[tuple[int, int]] | None:
    """Each table with the node that it sends to, outward from the target."""
    tables = {node: [node] for node in nodes}
    for node in nodes:
        if circuit.sizes[node] != 2 or len(circuit.parents[node]) > POLYTREE_PARENTS:
            return None
        for parent in circuit.parents[node]:
            tables[parent].append(node)
    route, waiting = [], [(target, -1)]
    while waiting:
        node, entered_by = waiting.pop()
        if node not in tables:
            return None
        for family in tables.pop(node):
            if family != entered_by:
                route.append((family, node))
                members = (family, *circuit.parents[family])
                waiting += [(other, family) for other in members if other != node and other not in observed]
    return route


def _messages(
    credal: CredalNetwork, circuit: Circuit, cones: dict[int, list[Ray]], node: int, receiver: int
) -> Iterator[Ray]:
    if node in circuit.outputs:
        scale, lows, highs = 1, circuit.outputs[node], circuit.outputs[node]
    else:
        ratios = [points[end][1].as_integer_ratio() for end in (0, -1) for points in credal.vertices[node]]
        scale = lcm(*[below for _, below in ratios])
        whole = [above * (scale // below) for above, below in ratios]
        lows, highs = whole[: len(whole) // 2], whole[len(whole) // 2 :]
    parents, rows = circuit.parents[node], range(len(lows))
    for rays in product(*[_LEVEL if parent == receiver else cones[parent] for parent in parents]):
        weights = [1]
        for ray in rays:
            weights = [weight * share for weight in weights for share in ray[:2]]
        if receiver == node:
            total = sum(weights) * scale
            for end, entries in ((0, lows), (-1, highs)):
                yes = sum(map(int.__mul__, weights, entries, strict=True))
                yield total - yes, yes, node, [end] * len(rows), rays
            continue
        shift = len(parents) - 1 - parents.index(receiver)
        for below, favoured in product(cones.get(node, _LEVEL), (0, 1)):
            no, yes = below[:2]
            ends = [-((row >> shift & 1 == favoured) == (yes > no)) for row in rows]
            sums = [0, 0]
            for row, weight, end in zip(rows, weights, ends, strict=True):
                sums[row >> shift & 1] += weight * (no * scale + (yes - no) * (highs if end else lows)[row])
            yield sums[0], sums[1], node, ends, (*rays, below)


def _outermost(rays: list[Ray]) -> list[Ray]:
    rays = list({ray[:2]: ray for ray in rays if ray[0] or ray[1]}.values())
    if len(rays) <= 2:
        return rays
    least = greatest = rays[0]
    for ray in rays[1:]:
        if flatter(ray[:2], least[:2]):
            least = ray
        elif flatter(greatest[:2], ray[:2]):
            greatest = ray
    return [least, greatest]


def _choices(credal: CredalNetwork, ray: Ray) -> Changes:
    changes, pending = {}, [ray]
    while pending:
        _, _, node, ends, sources = pending.pop()
        pending += sources
        if node in credal.free:
            for row, (points, end) in enumerate(zip(credal.vertices[node], ends, strict=True)):
                changes[node, row] = points[end]
    return changes
