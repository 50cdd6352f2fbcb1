"""The messages of 2U lead back to the rows that attain a probability's extremes on a polytree."""

from fractions import Fraction

from plg.prover.methods.networks.credal import Changes, CredalNetwork
from plg.semantics.checker.extensions.polytrees import Message, polytree_range
from plg.semantics.language.expressions import Probability
from plg.semantics.limits import Tick


def polytree_extremes(credal: CredalNetwork, term: Probability, tick: Tick) -> list[tuple[Fraction, Changes]]:
    """Return the least and the greatest value with their rows, or nothing where 2U does not apply."""
    found = polytree_range(
        credal.dag, lambda node: [(row[0][1], row[-1][1]) for row in credal.vertices[node]], term, tick
    )
    return [(value, _choices(credal, message)) for value, message in found[:1] + found[-1:]]


def _choices(credal: CredalNetwork, last: Message) -> Changes:
    changes, messages = {}, [last]
    for _, _, sources, node, receiver, steep in messages:
        messages += sources
        for row, points in enumerate(credal.vertices[node] if node in credal.free else ()):
            high = steep
            if receiver < len(sources) - 1:
                # A high entry helps this row's value of the parent if the node's message favours `yes`.
                favoured = row >> (len(sources) - 2 - receiver) & 1 == steep
                high = favoured == (sources[-1].yes > sources[-1].no)
            changes[node, row] = points[-high]
    return changes
