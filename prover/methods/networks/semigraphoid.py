"""The semi-graphoid closure of some independences is found through elementary ones (Matúš 1992).

`A ⊥ B | C` holds when `a ⊥ b | C ∪ A' ∪ B'` does for each `a` and `b` in turn, where `A'` and `B'` are the
members before them. On such elementary statements the four rules come to one: from `i ⊥ j | L` and
`i ⊥ k | j, L` infer `i ⊥ k | L` and `i ⊥ j | k, L`. Sets are bit sets.
"""

from collections import deque
from functools import cached_property

from plg.semantics.limits import Tick

type Triple = tuple[int, int, int]  # the two sides, and what is given


def _sorted(first: int, second: int, given: int) -> Triple:
    return (first, second, given) if first < second else (second, first, given)


class Closure:
    def __init__(self, tick: Tick) -> None:
        self._tick = tick
        self._known: dict[Triple, Triple | None] = {}  # each with the contraction that it was drawn from
        self._contractions: dict[Triple, tuple[Triple, Triple]] = {}

    def add(self, first: int, second: int, given: int) -> None:
        """Add an elementary premise. All must be added before asking what holds."""
        self._known[_sorted(first, second, given)] = None

    @cached_property
    def _closed(self) -> dict[Triple, Triple | None]:
        """Close the premises breadth first, so that derivations are short."""
        known, queue = self._known, deque(self._known)
        width = max([(first | second).bit_length() for first, second, _ in known], default=0)
        while queue:
            self._tick()
            first, second, given = queue.popleft()
            for i, one in ((first, second), (second, first)):
                for other in (1 << place for place in range(width)):
                    j, k, rest = (other, one, given ^ other) if given & other else (one, other, given)
                    premises = _sorted(i, j, rest), _sorted(i, k, rest | j)
                    if other not in (i, one) and premises[0] in known and premises[1] in known:
                        for found in (_sorted(i, k, rest), _sorted(i, j, rest | k)):
                            if found not in known:
                                known[found] = i, j | k, rest
                                self._contractions.setdefault((i, j | k, rest), premises)
                                queue.append(found)
        return known

    def holds(self, triple: Triple) -> bool:
        parts = self._halves(triple)
        return all(map(self.holds, parts)) if parts else _sorted(*triple) in self._closed

    def reason(self, triple: Triple) -> tuple[str, tuple[Triple, ...]]:
        """Return the last step to a triple that holds and is no premise."""
        if parts := self._contractions.get(triple) or self._halves(triple):
            return "contraction", parts
        source = self._closed[_sorted(*triple)]
        assert source is not None
        return "weakening", (source,)

    @staticmethod
    def _halves(triple: Triple) -> tuple[Triple, ...]:
        left, right, given = triple
        if right.bit_count() == 1:
            left, right = right, left
        last = 1 << (right.bit_length() - 1)
        return ((left, right ^ last, given), (left, last, given | right ^ last)) if right != last else ()
