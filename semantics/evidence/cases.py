"""This module holds bounds proved by cases, for formulas too wide for any table.

A case gives values to some variables. It is a world in which the others have the value `UNSET`.
"""

from dataclasses import dataclass
from fractions import Fraction

from plg.semantics.evidence.answers import Evidence
from plg.semantics.evidence.proofs import Multipliers
from plg.semantics.language.formulas import Scope
from plg.semantics.language.statements import Statement

UNSET = -1


@dataclass(frozen=True)
class CaseBound(Evidence):
    """It proves one end of a linear query. The multipliers mean what they do in a `Certificate`.

    `splits` has an item for each case, breadth first from the empty one: the position of the variable whose
    values divide it, or `UNSET` when its values alone show that the bets do not lose.
    """

    extension = "cases"
    statements: tuple[Statement, ...]
    upper: bool
    multipliers: Multipliers
    bound: Fraction
    scope: Scope
    splits: tuple[int, ...]
