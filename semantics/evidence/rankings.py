"""This module holds evidence about default rules: how they rank, and which worlds they make most normal."""

from dataclasses import dataclass
from fractions import Fraction

from plg.semantics.evidence.answers import Evidence
from plg.semantics.language.formulas import Formula
from plg.semantics.language.statements import Statement


@dataclass(frozen=True)
class RankedWorld:
    """It covers the atoms that statements connect to the question. The others can keep every rule."""

    outcomes: tuple[Formula, ...]  # one for each atom and variable
    broken: tuple[Statement, ...]
    rank: Fraction | None = None  # None where the order has no numbers, or they are not settled


@dataclass(frozen=True)
class BestWorlds(Evidence):
    """It holds a most normal world on each side of a rule query, or None for a side that is impossible."""

    order: str  # the semantics whose order they are best in, which may be a simpler one than was asked
    verifying: RankedWorld | None
    falsifying: RankedWorld | None


@dataclass(frozen=True)
class RuleRank:
    statement: Statement
    z: int  # its layer in the tolerance partition, from 0
    kappa: tuple[Fraction, Fraction] | None  # bounds on its exponent under maximum entropy, if any is known
    numerical: bool = False  # the exponent was fitted to the entropy solution at small ε

    @property
    def passive(self) -> bool:
        """Breaking it costs nothing beyond what the other rules charge."""
        return self.kappa is not None and not self.kappa[1]


@dataclass(frozen=True)
class NormalWorlds:
    """These are a formula's most normal worlds in one order. An impossible formula has none."""

    formula: Formula
    order: str
    worlds: tuple[RankedWorld, ...]
    complete: bool  # there are no others


@dataclass(frozen=True)
class Ranks(Evidence):
    rules: tuple[RuleRank, ...]  # in the theory's order
    minimal_core: bool | None  # each rule can be broken alone; None when time ran out
    normal: tuple[NormalWorlds, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def partition(self) -> tuple[tuple[Statement, ...], ...]:
        depth = max((rule.z + 1 for rule in self.rules), default=0)
        return tuple(tuple(rule.statement for rule in self.rules if rule.z == z) for z in range(depth))
