"""This module holds models and bounds that are given as the conditional tables of a network."""

from dataclasses import dataclass
from fractions import Fraction

from plg.semantics.evidence.answers import Evidence
from plg.semantics.evidence.graphoid import Separation
from plg.semantics.language.expressions import Expression
from plg.semantics.language.statements import Independence, Network, SetIndependence

type Row = tuple[Fraction, ...]  # a probability for each value of a node
type Rows = tuple[tuple[Row, ...], ...]  # for each node, a row for each state of its parents


@dataclass(frozen=True)
class NetworkModel(Evidence):
    """This is a model. Parents keep the network's order, and the last changes fastest from row to row."""

    extension = "networks"
    network: Network
    rows: Rows


@dataclass(frozen=True)
class NetworkWitness(Evidence):
    """The expression has the value in the model, or tends to it as the model's rows move to `limit`."""

    extension = "networks"
    expression: Expression
    value: Fraction
    model: NetworkModel
    limit: Rows | None = None


@dataclass(frozen=True)
class NetworkBounds(Evidence):
    """These bounds follow from the stated rows, where those are points or form a polytree of atoms."""

    extension = "networks"
    expression: Expression
    lower: Fraction
    upper: Fraction
    network: Network


@dataclass(frozen=True)
class NetworkCountermodel(Evidence):
    """The claim fails in the model, because `part` does: it takes some of the claim's items as two sides."""

    extension = "networks"
    claim: Independence | SetIndependence
    part: Separation
    model: NetworkModel
