"""Bounds proved by cases, for formulas too wide for any table.

A case gives values to some variables. It is a world in which the others have the value `UNSET`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from itertools import pairwise
from operator import and_, or_
from typing import NamedTuple

from plg.semantics.encoding.linear import Constraint, Feature, Ratio, indicator
from plg.semantics.evidence.answers import Evidence
from plg.semantics.evidence.proofs import Multipliers
from plg.semantics.language.formulas import And, Count, Formula, Implies, Not, Or, Scope, fold
from plg.semantics.language.statements import Statement
from plg.semantics.language.worlds import TruthTables

UNSET = -1


@dataclass(frozen=True)
class CaseBound(Evidence):
    """One end of a linear query. The multipliers mean what they do in a `Certificate`.

    `splits` has an item for each case, breadth first from the empty one: the position of the variable whose
    values divide it, or `UNSET` when its values alone show that the bets do not lose.
    """

    statements: tuple[Statement, ...]
    upper: bool
    multipliers: Multipliers
    bound: Fraction
    scope: Scope
    splits: tuple[int, ...]


def margin(
    constraints: Sequence[Constraint], ratio: Ratio, multipliers: Multipliers, bound: Fraction
) -> Feature:
    """The function that is nowhere negative when the multipliers prove the bound."""
    bets = [(-multiplier, constraints[index].feature) for index, multiplier in multipliers]
    return Feature.sum((Fraction(1), ratio.numerator), (-bound, indicator(ratio.condition)), *bets)


class Known(NamedTuple):
    """Truth tables over the cases. Each may say too little, but never too much."""

    true: int
    false: int


class CaseTables:
    """Three-valued truth (Kleene's), from two-valued tables whose cells are the cases."""

    def __init__(self, tables: TruthTables) -> None:
        self._tables, self._seen = tables, dict[Formula, Known]()

    def __call__(self, formula: Formula) -> Known:
        return fold(formula, self._known, self._seen)

    def _known(self, node: Formula, below: list[Known]) -> Known:
        tables, true, false = self._tables, [k.true for k in below], [k.false for k in below]
        everywhere = tables.everywhere
        match node:
            case Not():
                return Known(false[0], true[0])
            case And():
                return Known(reduce(and_, true, everywhere), reduce(or_, false, 0))
            case Or():
                return Known(reduce(or_, true, 0), reduce(and_, false, everywhere))
            case Implies():
                return Known(false[0] | true[1], true[0] & false[1])
            case Count():
                true, false, count = self._at_least(true), self._at_least(false), len(below)
                least, most = min(max(node.least, 0), count + 1), min(max(node.most, -1), count)
                return Known(true[least] & false[count - most], true[most + 1] | false[count + 1 - least])
        # Any other formula is settled just where all its parts are.
        settled = reduce(and_, map(or_, true, false, strict=True), everywhere)
        for variable in () if below else node.variables:
            settled &= ~tables.outcome(variable, UNSET)
        holds = tables.table(node, true)
        return Known(settled & holds, settled & ~holds)

    def _at_least(self, tables: list[int]) -> list[int]:
        """Where at least 0, 1, ... of the tables hold, up to one more than their number."""
        counts = [self._tables.everywhere, 0]
        for table in tables:
            counts = [counts[0], *[same | fewer & table for fewer, same in pairwise(counts)], 0]
        return counts
