"""Models and bounds that are given as the conditional tables of a network."""

from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from math import prod

from plg.semantics.encoding.separation import IndependenceClaim, Items, Separation
from plg.semantics.encoding.sum_product import Tick
from plg.semantics.encoding.tables import Rows, Tables
from plg.semantics.errors import TooWide
from plg.semantics.evidence.answers import Evidence
from plg.semantics.language.expressions import Expression
from plg.semantics.language.formulas import Formula, conjoin, negate
from plg.semantics.language.statements import Network

_MOST_CELLS = 1 << 12


@dataclass(frozen=True)
class NetworkModel(Evidence):
    """A model. Parents keep the network's order, and the last changes fastest from row to row."""

    network: Network
    rows: Rows


@dataclass(frozen=True)
class NetworkWitness(Evidence):
    """The expression has the value in the model, or tends to it as the model's rows move to `limit`."""

    expression: Expression
    value: Fraction
    model: NetworkModel
    limit: Rows | None = None


@dataclass(frozen=True)
class NetworkBounds(Evidence):
    """Bounds that follow from the stated rows, where those are points or form a polytree of atoms."""

    expression: Expression
    lower: Fraction
    upper: Fraction
    network: Network


@dataclass(frozen=True)
class NetworkCountermodel(Evidence):
    """The claim fails in the model, because `part` does: it takes some of the claim's items as two sides."""

    claim: IndependenceClaim
    part: Separation
    model: NetworkModel


def independent_in(tables: Tables, part: Separation, tick: Tick) -> bool:
    """Whether the two sides are independent in this one distribution."""
    left, right, given = (_cells(items) for items in (*part.groups, part.given))
    for state in given:
        condition = conjoin(state, part.condition)
        for first, second in product(left[1:], right[1:]):  # the equations for the first cells follow
            neither, second_only, first_only, both = tables.joint((first, second), condition, tick)
            if both * neither != first_only * second_only:
                return False
    return True


def _cells(items: Items) -> list[Formula]:
    outcomes = [(negate(item), item) if isinstance(item, Formula) else item.outcomes for item in items]
    if prod(map(len, outcomes)) > _MOST_CELLS:
        raise TooWide
    return [conjoin(*cell) for cell in product(*outcomes)]
