"""These truth tables run over an array with a row for each world, which gives each outcome's index."""

from collections.abc import Sequence

import numpy as np

from plg.prover.core.matrix import Indices, Mask
from plg.semantics.language.formulas import Formula, RandomVariable, Scope
from plg.semantics.language.worlds import TruthTables


class ListedTables(TruthTables):
    def __init__(self, scope: Scope, worlds: Indices) -> None:
        super().__init__(())
        self.cells, self.everywhere = len(worlds), (1 << len(worlds)) - 1
        self._values = dict(zip(scope, worlds.T, strict=True))

    def outcome(self, variable: RandomVariable, value: int) -> int:
        flags = self._values[variable] == value
        return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


def unpacked(tables: Sequence[int], count: int) -> Mask:
    """Return a row of flags for each truth table."""
    size = (count + 7) // 8
    octets = np.frombuffer(b"".join([table.to_bytes(size, "little") for table in tables]), np.uint8)
    return np.unpackbits(octets.reshape(len(tables), size), axis=1, count=count, bitorder="little").view(bool)


def holding(formulas: Sequence[Formula], scope: Scope, worlds: Indices) -> Mask:
    """Return whether each formula (a row) holds in each world (a column)."""
    return unpacked(list(map(ListedTables(scope, worlds), formulas)), len(worlds))
