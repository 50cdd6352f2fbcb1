"""One end of a query over all the models of a program.

With no rows that is a ratio search. Otherwise column generation at one point of the chances gives a model and
multipliers, and the Lagrangian, which has no rows, is bounded over the whole box. Where it is least is the
next point to try. If a gap remains, the box is halved.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from heapq import heappop, heappush
from itertools import count
from math import inf

from plg.prover.budget import Budget
from plg.prover.core.enclosure import closes
from plg.prover.methods.diagrams import tuning
from plg.prover.methods.diagrams.passes import Passes, Point
from plg.prover.methods.diagrams.polarity import monotone_bits
from plg.prover.methods.diagrams.ratios import RatioEnd, RatioSearch, Reached, whole_ratio
from plg.prover.methods.diagrams.vertices import Box
from plg.semantics.encoding.bits import Marginal
from plg.semantics.language.affine import ONE, ZERO
from plg.semantics.language.formulas import Atom


class EndSearch:
    """It seeks the least value of the query times `sign`."""

    def __init__(
        self, passes: Passes, sign: int, budget: Budget, marginals: list[Marginal] | None = None
    ) -> None:
        """`marginals` may stand in for the intervals of the chances."""
        self._passes, self._sign, self._budget, program = passes, sign, budget, passes.program
        self._rising = {bit: rises == (sign > 0) for bit, rises in passes.kept(_monotone).items()}
        self._ratio = whole_ratio(passes, program.lagrangian(sign, ()), program.denominator)
        marginals = marginals or passes.marginals
        pairs = list(zip(map(self._rising.get, passes.chances), marginals, strict=True))
        self._box = Box(
            tuple([each.upper if rises is False else each.lower for rises, each in pairs]),
            tuple([each.lower if rises else each.upper for rises, each in pairs]),
        )
        insets = [(each, (each.upper - each.lower) * tuning.INSET * each.strict) for each in marginals]
        self._inner = Box(
            tuple([x.lower + by for x, by in insets]), tuple([x.upper - by for x, by in insets])
        )
        self._best: Reached | None = None

    def steps(self, known: Fraction | None) -> Iterator[RatioEnd]:
        """`known` is a bound. A program with no query ends at its first model."""
        if not self._passes.program.rows:
            yield from RatioSearch(self._passes, self._ratio, self._box, self._budget).steps()
            return
        ties, closed = count(), list[Fraction | float]()
        pending: list[tuple[Fraction | float, int, Box, Point, int]] = [
            (-inf if known is None else known, next(ties), self._box, self._box.middle, 0)
        ]
        while pending:
            bound, _, box, point, moves = heappop(pending)
            rest: list[Fraction | float] = [*closed, pending[0][0] if pending else inf]
            hint = None
            for end, hint in self._at(box, self._inner.clipped(point), bound):  # noqa: B007
                bound = inf if end.is_empty else bound if end.bound is None else max(bound, end.bound)
                if box is self._box:
                    yield end
                elif isinstance(least := min([bound, *rest]), Fraction):
                    yield RatioEnd(least, self._best)
                if self._is_closed(bound):
                    break
            if self._is_closed(bound) or box.lowers == box.uppers:
                closed.append(bound)
            elif hint is not None and hint != point and moves < tuning.MOVES:
                heappush(pending, (bound, next(ties), box, hint, moves + 1))
            else:
                for half in self._halves(box, point, hint):
                    start = half.clipped(self._best.point if self._best else point)
                    heappush(pending, (bound, next(ties), half, start, tuning.MOVES - 1))
        if min(closed) == inf:
            yield RatioEnd(is_empty=True)

    def model(self) -> Iterator[RatioEnd]:
        """Yield a true model, or that there is none."""
        if self._passes.program.rows:
            yield from self.steps(None)
            return
        point = self._inner.middle
        policy = self._passes.cheapest(self._ratio.numerator, self._budget)[1]
        yield RatioEnd(reached=Reached(ZERO, ZERO, point, ((ONE, policy),)))

    def _is_closed(self, bound: Fraction | float) -> bool:
        if isinstance(bound, float):
            return bound > 0
        return self._best is not None and closes(bound, self._best.value)

    def _at(self, box: Box, point: Point, bound: Fraction | float) -> Iterator[tuple[RatioEnd, Point | None]]:
        """Yield what one point shows of its box, and where in the box the multipliers promise most."""
        from plg.prover.methods.diagrams.policies import PolicyPool

        passes, program = self._passes, self._passes.program
        pool = PolicyPool(passes, self._ratio, point, self._rising, self._budget)
        if (refutation := pool.first_model()) is not None:
            ratio = whole_ratio(passes, program.lagrangian(0, refutation.items()), {None: ONE})
            end = deque(RatioSearch(passes, ratio, box, self._budget).steps(), 1)[0]
            is_empty = box.lowers == box.uppers or (end.bound is not None and end.bound > 0)
            yield RatioEnd(is_empty=is_empty), end.reached.point if end.reached else None
            return
        if not program.numerator:
            self._best = pool.reached(pool.inside)
            yield RatioEnd(ZERO, self._best), None
            return
        hint = None
        for multipliers, reached in pool.descend(None if isinstance(bound, float) else bound):
            if reached and (self._best is None or reached.value < self._best.value):
                self._best = reached
            end = RatioEnd()
            if multipliers is not None:
                pairs = tuple(multipliers.items())
                ratio = whole_ratio(passes, program.lagrangian(self._sign, pairs), program.denominator)
                for end in RatioSearch(passes, ratio, box, self._budget).steps():
                    hint = end.reached.point if end.reached else hint
                end = replace(end, multipliers=pairs)
            yield replace(end, reached=self._best), hint

    def _halves(self, box: Box, point: Point, hint: Point | None) -> list[Box]:
        """Halve the chance that is widest for its own range, among those that the hint would move."""
        shares = [(b - a) / ((d - c) or 1) for a, b, c, d in zip(*box, *self._box, strict=True)]
        moved = [hint is not None and hint[n] != point[n] for n in range(len(shares))]
        level = max(range(len(shares)), key=lambda n: shares[n] * (1 if moved[n] else Fraction(1, 16)))
        middle = box.middle[level]

        def cut(ends: tuple[Fraction, ...]) -> tuple[Fraction, ...]:
            return *ends[:level], middle, *ends[level + 1 :]

        return [Box(box.lowers, cut(box.uppers)), Box(cut(box.lowers), box.uppers)]


def _monotone(passes: Passes) -> dict[Atom, bool]:
    return monotone_bits(passes.program)
