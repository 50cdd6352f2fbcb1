"""This module holds evidence that is checked on a decision diagram of a theory's bits.

`order` lists the bits of the `BitProgram`, by their places in its `bits`, from the top of the diagram down.
"""

from dataclasses import dataclass
from fractions import Fraction

from plg.semantics.evidence.answers import Evidence
from plg.semantics.evidence.proofs import Multipliers
from plg.semantics.language.statements import Claim, Statement

# Pairs of a share and a policy. A policy has a world for each class, whose bit `i` is the i-th free bit.
type Policies = tuple[tuple[Fraction, tuple[int, ...]], ...]


@dataclass(frozen=True)
class DiagramBound(Evidence):
    """It proves one end of the query. For the upper end, `bound` is that of the query's negative.

    `E[numerator - bound denominator - Σ multiplier row] >= 0` for every policy, at each vertex of the
    box. `splits` divides the vertices into cases: depth first, the chance that divides each one, or -1.
    """

    extension = "diagrams"
    statements: tuple[Statement, ...]
    order: tuple[int, ...]
    upper: bool
    bound: Fraction
    multipliers: Multipliers
    splits: tuple[int, ...]


@dataclass(frozen=True)
class DiagramModel(Evidence):
    """The chances have the probabilities in `point`, and a mixture of policies chooses the free bits.

    `draws` names each class by values of the chances that lead to it. If the mixture may break a strict
    statement, `inside` is one that does not, and the first is a limit of models.
    """

    extension = "diagrams"
    statements: tuple[Statement, ...]
    order: tuple[int, ...]
    for_query: bool  # the program holds the query
    assumed: tuple[Claim, ...]
    point: tuple[Fraction, ...]
    draws: tuple[int, ...]
    policies: Policies
    inside: Policies
