"""The 2U algorithm (Fagiuoli and Zaffalon 1998) bounds a probability on a two-valued polytree.

A message is a pair of weights that matters only up to scale. It is linear in each row and in each message
that it is made from, so the pairs of least and greatest slope come from theirs. Observed nodes cut loops,
and formulas join in as gates.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import product
from math import lcm
from operator import itemgetter, mul
from typing import NamedTuple

from plg.semantics.encoding.dag import Dag, ancestry
from plg.semantics.encoding.gates import Circuit
from plg.semantics.language.expressions import Probability
from plg.semantics.language.formulas import conjuncts
from plg.semantics.limits import POLYTREE_PARENTS, Tick

type Ends = Callable[[int], Sequence[tuple[Fraction, Fraction]]]  # for a node, each row's second entry


class Message(NamedTuple):
    """The check reads only the weights. The other fields let a search find the rows that gave them."""

    no: int
    yes: int
    sources: tuple[Message, ...] = ()  # from a table's parents and then its node, or else two factors
    node: int = -1  # whose table sent it, if one did
    receiver: int = -1  # the place among the sources to which it was sent
    steep: bool = False  # the rows were chosen to favour `yes`


_LEVEL = [Message(1, 1)]


def polytree_range(dag: Dag, ends: Ends, term: Probability, tick: Tick) -> list[tuple[Fraction, Message]]:
    """Return the extreme values in order, or none if the network is of another kind or gives no value."""
    circuit = Circuit(dag)
    allowed = circuit.allowed(conjuncts(term.condition))
    target, flags = circuit.signal(term.event)
    nodes = ancestry(circuit.parents, [target, *allowed])
    if any(circuit.sizes[node] != 2 or len(circuit.parents[node]) > POLYTREE_PARENTS for node in nodes):
        return []
    seen = {node for node, mask in allowed.items() if not all(mask) and node != target}
    cones = {node: [Message(int(mask[0]), int(mask[1]))] for node, mask in allowed.items()}
    families: dict[int, list[int]] = {node: [] for node in nodes}
    for node in nodes:
        for member in (*circuit.parents[node], node):
            families[member].append(node)

    route, reached = [(family, target) for family in families[target]], {target}
    for family, towards in route:
        for member in (*circuit.parents[family], family):
            if member != towards and member not in seen:
                if member in reached:
                    return []
                reached.add(member)
                route += [(other, member) for other in families[member] if other != family]

    for family, towards in reversed(route):
        tick(30 + 4 ** len(circuit.parents[family]))
        if family in circuit.outputs:
            scale, rows = 1, [(output, output) for output in circuit.outputs[family]]
        else:
            ratios = [(low.as_integer_ratio(), high.as_integer_ratio()) for low, high in ends(family)]
            scale = lcm(*[below for pair in ratios for _, below in pair])
            rows = [(a * scale // b, c * scale // d) for (a, b), (c, d) in ratios]
        members = (*circuit.parents[family], family)
        incoming = product(*[_LEVEL if other == towards else cones.get(other, _LEVEL) for other in members])
        receiver = members.index(towards)
        sent = _outermost(
            [each for pairs in incoming for each in _send(pairs, family, receiver, rows, scale)]
        )
        if towards in cones:
            both = product(sent, cones[towards])
            sent = _outermost([Message(a.no * b.no, a.yes * b.yes, (a, b)) for a, b in both])
        cones[towards] = sent
    values = [(Fraction(m.no * flags[0] + m.yes * flags[1], m.no + m.yes), m) for m in cones[target]]
    return sorted(values, key=itemgetter(0))


def _send(
    sources: tuple[Message, ...], node: int, receiver: int, rows: list[tuple[int, int]], scale: int
) -> tuple[Message, Message]:
    """Return the flattest and the steepest message, for one choice from the parents and from the node."""
    *parents, (no, yes, *_) = sources
    weights, least, most = [1], [0, 0], [0, 0]
    for parent in parents:
        weights = [weight * share for weight in weights for share in parent[:2]]
    if receiver == len(parents):
        least[1], most[1] = (sum(map(mul, weights, side, strict=True)) for side in zip(*rows, strict=True))
        total = sum(weights) * scale
        least[0], most[0] = total - most[1], total - least[1]
    else:
        for row, (weight, entries) in enumerate(zip(weights, rows, strict=True)):
            value = row >> (len(parents) - 1 - receiver) & 1
            small, large = entries if yes > no else entries[::-1]
            least[value] += weight * (no * scale + (yes - no) * small)
            most[value] += weight * (no * scale + (yes - no) * large)
    flat = Message(most[0], least[1], sources, node, receiver)
    return flat, Message(least[0], most[1], sources, node, receiver, True)


def _outermost(messages: list[Message]) -> list[Message]:
    messages = list({each[:2]: each for each in messages if each.no or each.yes}.values())
    if len(messages) <= 2:
        return messages
    flattest = steepest = messages[0]
    for each in messages[1:]:
        if _flatter(each, flattest):
            flattest = each
        elif _flatter(steepest, each):
            steepest = each
    return [flattest, steepest]


def _flatter(first: Message, second: Message) -> bool:
    """Return whether the first message gives `yes` the smaller share."""
    (no, yes), (other_no, other_yes) = first[:2], second[:2]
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
