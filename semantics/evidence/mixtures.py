"""This module holds models that list their worlds, for theories too entangled for a junction tree."""

from collections.abc import Sequence
from dataclasses import dataclass

from plg.semantics.evidence.answers import Evidence
from plg.semantics.language.formulas import RandomVariable, Scope
from plg.semantics.language.statements import Claim, Statement
from plg.semantics.language.worlds import TruthTables


@dataclass(frozen=True)
class Mixture(Evidence):
    """It meets the statements and the assumed claims. A world gives the index of each variable's outcome."""

    extension = "mixtures"
    statements: tuple[Statement, ...]
    scope: Scope
    worlds: tuple[tuple[int, ...], ...]
    weights: tuple[int, ...]
    assumed: tuple[Claim, ...] = ()
    in_the_limit: bool = False  # it meets strict statements only weakly, as a limit of true models does


class WorldTables(TruthTables):
    """These truth tables have the listed worlds as their cells."""

    def __init__(self, scope: Scope, worlds: Sequence[Sequence[int]]) -> None:
        super().__init__(())
        self.cells, self.everywhere = len(worlds), (1 << len(worlds)) - 1
        self._columns = dict(zip(scope, zip(*reversed(worlds), strict=True), strict=True))

    def outcome(self, variable: RandomVariable, value: int) -> int:
        return int("".join(["1" if found == value else "0" for found in self._columns[variable]]), 2)
