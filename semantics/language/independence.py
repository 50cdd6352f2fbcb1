"""This module reduces every kind of independence claim to products of the probabilities of events."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import NamedTuple

from plg.semantics.errors import GaveUp
from plg.semantics.language.formulas import Formula, Variable, conjoin, negate
from plg.semantics.language.markov import parents_in
from plg.semantics.language.statements import Claim, Independence, Network, SetIndependence
from plg.semantics.language.worlds import cell_count
from plg.semantics.limits import INDEPENDENCE_PRODUCTS

type Partition = tuple[Formula, ...]  # exactly one of these holds in each world
type Group = tuple[Partition, ...]


class TooManyProducts(GaveUp):
    reason = "an independence has too many joint values to list"


class Triple(NamedTuple):
    """It says `P(x, y | z) = P(x | z) P(y | z)`. `within` is `y and z`, and `without` is `not y and z`."""

    x: Formula
    y: Formula
    z: Formula
    within: Formula
    without: Formula | None


@dataclass(frozen=True)
class Mutual:
    """The joint values of the groups are mutually independent, given the condition."""

    groups: tuple[Group, ...]
    condition: Formula
    nested: bool = False  # two events, and the second implies the condition in every possible world

    @property
    def size(self) -> int:
        """There are at most this many triples."""
        return prod([len(partition) for group in self.groups for partition in group])

    def triples(self) -> Iterator[Triple]:
        """Each group is independent of those after it. This raises `TooManyProducts`."""
        check_size(self.size)
        z = self.condition
        for place, group in enumerate(self.groups[:-1]):
            later = _values(tuple(partition for other in self.groups[place + 1 :] for partition in other))
            for x in _values(group)[1:]:
                if len(later) == 2:
                    yield Triple(x, later[1], z, later[1] if self.nested else z & later[1], z & later[0])
                elif len(later) > 2:
                    yield from (Triple(x, y, z, z & y, None) for y in later)


def _values(group: Group) -> list[Formula]:
    return [conjoin(*outcomes) for outcomes in product(*group)]


def event_group(event: Formula) -> Group:
    return ((negate(event), event),)


def partition_of(piece: Formula | Variable) -> Partition:
    return piece.outcomes if isinstance(piece, Variable) else (negate(piece), piece)


def mutuals(claim: Claim) -> list[Mutual]:
    """Return what an independence or a network says, if it is one. This may raise `TooManyProducts`."""
    found: list[Mutual] = []
    match claim:
        case Independence(events, condition):
            found = [Mutual(tuple(map(event_group, events)), condition)]
        case SetIndependence(scopes, given, condition):
            check_size(cell_count(given) * prod(map(cell_count, scopes)))
            groups = tuple(tuple(variable.outcomes for variable in scope) for scope in scopes)
            values = _values(tuple(variable.outcomes for variable in given))
            found = [Mutual(groups, condition & value) for value in values]
        case Network(nodes):
            # Independence of the earlier nodes, for each node in turn, says as much and is shorter.
            check_size(cell_count(nodes))
            for place, (node, parents) in enumerate(parents_in(claim).items()):
                if earlier := tuple(other for other in nodes[:place] if other not in parents):
                    found += mutuals(SetIndependence(((node,), earlier), parents))
    check_size(sum(mutual.size for mutual in found))
    return found


def check_size(size: int) -> None:
    if size > INDEPENDENCE_PRODUCTS:
        raise TooManyProducts
