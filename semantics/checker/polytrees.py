"""The range of a probability over a polytree of two-valued nodes whose entries lie in intervals.

A message is a pair of weights that matters only up to scale. It is linear in each row and in each
message that it is made from, so the pairs of least and greatest slope come from theirs.
"""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import product
from math import lcm, prod

from plg.semantics.encoding.dag import Dag, ancestry
from plg.semantics.encoding.gates import Circuit
from plg.semantics.errors import InvalidProof
from plg.semantics.evidence.networks import Row
from plg.semantics.language.expressions import Probability
from plg.semantics.language.formulas import conjuncts
from plg.semantics.limits import Tick

type Pair = tuple[int, int]


def polytree_range(
    dag: Dag, ends: Mapping[int, Sequence[tuple[Row, Row]]], term: Probability, tick: Tick
) -> tuple[Fraction, Fraction] | None:
    """`ends` has the lower and upper entries of each row."""
    circuit = Circuit(dag)
    allowed = circuit.allowed(conjuncts(term.condition))
    target, flags = circuit.signal(term.event)
    nodes = ancestry(circuit.parents, [target, *allowed])
    if any(circuit.sizes[node] != 2 for node in nodes):
        raise InvalidProof("a node has more than two values")
    seen = {node: mask for node, mask in allowed.items() if not all(mask) and node != target}
    cones = {node: [(int(mask[0]), int(mask[1]))] for node, mask in allowed.items()}
    families: dict[int, list[int]] = {node: [] for node in nodes}
    for node in nodes:
        for member in (*circuit.parents[node], node):
            families[member].append(node)

    route, reached = [(family, target) for family in families[target]], {target}
    for family, towards in route:
        for member in (*circuit.parents[family], family):
            if member != towards and member not in seen:
                if member in reached:
                    raise InvalidProof("the network has a loop")
                reached.add(member)
                route += [(other, member) for other in families[member] if other != family]

    for family, towards in reversed(route):
        tick(20 + 4 ** (len(circuit.parents[family]) + 1))
        if family in circuit.outputs:
            scale, rows = 1, [(output, output) for output in circuit.outputs[family]]
        else:
            ratios = [(low[1].as_integer_ratio(), high[1].as_integer_ratio()) for low, high in ends[family]]
            scale = lcm(*[below for pair in ratios for _, below in pair])
            rows = [(a * scale // b, c * scale // d) for (a, b), (c, d) in ratios]
        members = (*circuit.parents[family], family)
        incoming = [[(1, 1)] if member == towards else cones.get(member, [(1, 1)]) for member in members]
        sent = [
            pair for pairs in product(*incoming) for pair in _send(pairs, members.index(towards), rows, scale)
        ]
        if towards in cones:
            sent = [(a * c, b * d) for a, b in _outermost(sent) for c, d in cones[towards]]
        cones[towards] = _outermost(sent)
    values = [Fraction(no * flags[0] + yes * flags[1], no + yes) for no, yes in cones[target]]
    return (min(values), max(values)) if values else None


def _send(pairs: tuple[Pair, ...], receiver: int, rows: list[Pair], scale: int) -> list[Pair]:
    """The flattest and steepest message, for one choice of a pair from the parents and from the child."""
    *parents, (no, yes) = pairs
    least, most = [0, 0], [0, 0]
    for state, (low, high) in zip(product((0, 1), repeat=len(parents)), rows, strict=True):
        weight = prod(map(tuple.__getitem__, parents, state, strict=True))
        if receiver == len(parents):
            spans = [(0, scale - high, scale - low), (1, low, high)]
        else:
            first, second = no * (scale - low) + yes * low, no * (scale - high) + yes * high
            spans = [(state[receiver], min(first, second), max(first, second))]
        for value, small, large in spans:
            least[value] += weight * small
            most[value] += weight * large
    return [(most[0], least[1]), (least[0], most[1])]


def _outermost(pairs: list[Pair]) -> list[Pair]:
    pairs = [pair for pair in dict.fromkeys(pairs) if pair != (0, 0)]
    if len(pairs) <= 2:
        return pairs
    flattest = steepest = pairs[0]
    for pair in pairs[1:]:
        flattest = pair if flatter(pair, flattest) else flattest
        steepest = pair if flatter(steepest, pair) else steepest
    return [flattest, steepest]


def flatter(first: Sequence[int], second: Sequence[int]) -> bool:
    """Whether the first pair gives its second value the smaller share."""
    (no, yes), (other_no, other_yes) = first, second
    total, other_total = no + yes, other_no + other_yes
    # Long products are slow. Division of integers is rounded correctly, so unequal quotients are in the
    # true order. The later three keep their precision for shares near 1/2, 0 and 1.
    if (one := yes / total) != (other := other_yes / other_total):
        return one < other
    for part, other_part in ((yes - no, other_yes - other_no), (yes, other_yes), (-no, -other_no)):
        shift = min(
            total.bit_length() - part.bit_length(), other_total.bit_length() - other_part.bit_length()
        )
        one, other = (part << shift) / total, (other_part << shift) / other_total
        if one != other:
            return one < other
    return yes * other_no < other_yes * no
