"""This module builds binary decision diagrams (Bryant 1986), with negation as a sign.

A diagram is an int, and two diagrams are equal just when their functions are. `-d` negates `d`.
Invariant: the high branch of a stored node is never negated.
"""

from math import inf
from operator import neg

from plg.semantics.language.worlds import Algebra
from plg.semantics.limits import Tick, untimed

ALWAYS, NEVER = 1, -1


class Diagrams(Algebra[int]):
    everywhere, opposite = ALWAYS, staticmethod(neg)

    def __init__(self, tick: Tick = untimed) -> None:
        self._tick = tick
        self._nodes: list[tuple[float, int, int]] = [(inf, 0, 0)] * 2  # level, low, high
        self._unique: dict[tuple[float, int, int], int] = {}
        self._meets: dict[tuple[int, int], int] = {}
        self._constrained: dict[tuple[int, int], int] = {}
        self._levels = 0

    def fresh(self) -> int:
        """Return a new Boolean variable."""
        self._levels += 1
        return self._node(self._levels, NEVER, ALWAYS)

    def both(self, a: int, b: int) -> int:
        if a > b:
            a, b = b, a
        if a in (b, ALWAYS):
            return b
        if b == ALWAYS:
            return a
        if a in (-b, NEVER) or b == NEVER:
            return NEVER
        found = self._meets.get((a, b))
        if found is None:
            if not len(self._meets) % 4096:
                self._tick()
            level, a_low, a_high, b_low, b_high = self._branches(a, b)
            found = self._meets[a, b] = self._node(level, self.both(a_low, b_low), self.both(a_high, b_high))
        return found

    def constrain(self, a: int, care: int) -> int:
        """Return Coudert and Madre's cofactor: `a`, read at the nearest point where `care` holds.

        It commutes with every connective, and makes equal all functions that agree where `care` holds.
        """
        if care == ALWAYS or abs(a) == ALWAYS:
            return a
        found = self._constrained.get((a, care))
        if found is None:
            level, low, high, care_low, care_high = self._branches(a, care)
            if care_low == NEVER:
                found = self.constrain(high, care_high)
            elif care_high == NEVER:
                found = self.constrain(low, care_low)
            else:
                found = self._node(level, self.constrain(low, care_low), self.constrain(high, care_high))
            self._constrained[a, care] = found
        return found

    def branches(self, a: int) -> tuple[float, int, int]:
        """Return the level that a diagram tests first, which counts from 1, and its two branches."""
        return self._branches(a, ALWAYS)[:3]

    def _branches(self, a: int, b: int) -> tuple[float, int, int, int, int]:
        """Return the first level that either tests, and both branches of each there."""
        a_level, a_low, a_high = self._nodes[abs(a)]
        b_level, b_low, b_high = self._nodes[abs(b)]
        if a < 0:
            a_low, a_high = -a_low, -a_high
        if b < 0:
            b_low, b_high = -b_low, -b_high
        if a_level < b_level:
            return a_level, a_low, a_high, b, b
        if b_level < a_level:
            return b_level, a, a, b_low, b_high
        return a_level, a_low, a_high, b_low, b_high

    def _node(self, level: float, low: int, high: int) -> int:
        if low == high:
            return low
        if high < 0:
            return -self._node(level, -low, -high)
        key = level, low, high
        found = self._unique.get(key)
        if found is None:
            found = self._unique[key] = len(self._nodes)
            self._nodes.append(key)
        return found
