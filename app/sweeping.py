"""A sweep answers the same queries at each of many values of one param, or of two."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import islice, product
from math import prod
from typing import TYPE_CHECKING

from plg.answering import Reasoner
from plg.batches import Interrupted, carry_out, gathered
from plg.progress import progress
from plg.reports.changes import Change, Regime, changes, regime
from plg.reports.results import Result, Results
from plg.reports.sweep import Sweep, series_of
from plg.reports.sweep_map import SweepMap
from plg.semantics.errors import InputError
from plg.semantics.evidence.answers import Answer
from plg.semantics.language.statements import Query
from plg.semantics.language.theory import Theory
from plg.settings import SWEEP_POINTS
from plg.study import answer_point
from plg.terms import Value, fraction

if TYPE_CHECKING:
    from concurrent.futures import Executor

type Posing = Callable[[Mapping[str, Fraction]], tuple[Theory, list[Query]]]  # at some values of the params


class Sweeper:
    def __init__(self, posed: Posing, engine: str, seconds: float, executor: Executor | None) -> None:
        self._posed, self._engine, self._seconds, self._executor = posed, engine, seconds, executor

    def _points(
        self, axes: Mapping[str, Iterable[Value]]
    ) -> Iterator[tuple[tuple[Fraction, ...], Results | None]]:
        values = [list(map(fraction, islice(each, SWEEP_POINTS + 1))) for each in axes.values()]
        if not 0 < prod(map(len, values)) <= SWEEP_POINTS:
            raise InputError(f"a sweep takes from 1 to {SWEEP_POINTS:,} values")
        points, counts = list(product(*values)), set[int]()

        def work(point: tuple[Fraction, ...]) -> tuple[Theory, list[partial[tuple[Answer, ...] | None]]]:
            theory, queries = self._posed(dict(zip(axes, point, strict=True)))
            counts.add(len(queries))
            if len(counts) > 1:
                raise InputError(
                    "the number of queries changes along the sweep", remedy="choose some with -q"
                )
            return theory, [partial(answer_point, queries=queries, seconds=self._seconds)]

        found = carry_out(map(work, points), len(points), Reasoner(self._engine), self._executor)
        results = (None if each is None else Results(Result.of(a, a.query) for a in each) for each in found)
        return zip(points, results, strict=True)

    def over_one(self, parameter: str, values: Iterable[Value], locate: bool) -> Sweep:
        points = ((value, results) for (value,), results in self._points({parameter: values}))
        sweep = gathered(points, partial(Sweep, parameter))
        try:
            with progress("finding where the extensions change"):
                return replace(sweep, changes=tuple(self._changes(sweep, locate)))
        except KeyboardInterrupt:
            raise Interrupted(replace(sweep, changes=tuple(self._changes(sweep, False)))) from None

    def over_two(self, axes: Mapping[str, Iterable[Value]]) -> SweepMap:
        if len(axes) != 2:
            raise InputError(f"a map takes two params, and not {len(axes)}")
        return gathered(self._points(axes), partial(SweepMap, tuple(axes)))

    def _changes(self, sweep: Sweep, locate: bool) -> Iterator[Change]:
        def at(number: int, value: Fraction) -> Regime | None:
            try:
                theory, queries = self._posed({sweep.parameter: value})
            except InputError:  # as where the param is a count
                return None
            asked: Sequence[Query] = [replace(queries[number], under=("mci",))]
            found = answer_point(Reasoner(self._engine), theory, asked, self._seconds)
            return regime(None if found is None else found[0])

        for number, (title, places) in enumerate(series_of(results for _, results in sweep.points)):
            if "mci" in places:
                points = [(x, regime(None if r is None else r[places["mci"]])) for x, r in sweep.points]
                yield from changes(title, points, partial(at, number) if locate else None)
