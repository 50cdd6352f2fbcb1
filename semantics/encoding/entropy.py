"""An answer can carry the maximum-entropy model. It is numerical, so no checker reads it."""

from dataclasses import dataclass

from plg.semantics.encoding.linear import Constraint
from plg.semantics.evidence.answers import Evidence
from plg.semantics.evidence.proofs import JunctionTree


@dataclass(frozen=True)
class EntropyModel(Evidence):
    """Each possible world's probability is proportional to `exp(Σ multiplier feature)`."""

    tree: JunctionTree
    tables: tuple[tuple[float, ...], ...]  # the probability of each cell of each bag
    multipliers: tuple[tuple[Constraint, float], ...]  # of the constraints that shape the model
    entropy: float  # in nats, over the tree's variables
