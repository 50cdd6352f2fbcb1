"""Answers on one network that holds every variable in question, by the cheapest method that applies."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cache, partial
from itertools import chain, product
from typing import TYPE_CHECKING, Any

from plg.prover.budget import Budget
from plg.prover.core.enclosure import Enclosure, closes
from plg.prover.core.parts import Keeper
from plg.prover.core.turns import FIRST_TURN
from plg.prover.methods.networks.credal import Changes, Clash, CredalNetwork, Side, changed
from plg.prover.methods.networks.polytree import polytree_extremes
from plg.prover.methods.networks.program import Ends, RowProgram
from plg.semantics.checker.extensions.networks import NetworkChecker
from plg.semantics.encoding.linear import ratio
from plg.semantics.encoding.tables import Tables
from plg.semantics.errors import GaveUp, TooWide, require
from plg.semantics.evidence.answers import Evidence
from plg.semantics.evidence.networks import NetworkBounds, NetworkModel, NetworkWitness, Rows
from plg.semantics.language.affine import ONE, ZERO, NotLinear, stated_interval
from plg.semantics.language.expressions import Expression, Probability, probabilities
from plg.semantics.language.hard import divisors
from plg.semantics.language.ranges import Range, range_of
from plg.semantics.language.statements import Comparison, Network, mentioned

if TYPE_CHECKING:  # numpy is loaded only where a search needs it
    from plg.prover.methods.networks.boxes import BoxSearch
    from plg.prover.methods.networks.problem import RowProblem
    from plg.prover.methods.networks.taylor_search import TaylorSearch
    from plg.prover.methods.networks.witnesses import Accept, AcceptNear

type RowSearch = BoxSearch[Any] | TaylorSearch
type Admits = Callable[[NetworkModel, Budget], object]  # whether a model may count as a witness


def enclose(
    expression: Expression, ends: Callable[[Probability], Ends] = lambda term: (ZERO, ONE)
) -> Enclosure:
    """A first bound, by interval arithmetic."""
    found = range_of(expression, {term: Range(*ends(term)) for term in probabilities(expression)})
    return Enclosure(found.lower, found.upper)


def gathered(known: Enclosure, findings: Iterable[Enclosure]) -> Enclosure:
    """Return all that is known once the findings are tight, or end."""
    with suppress(GaveUp):
        for found in findings:
            if (known := known.meet(found)).tight:
                break
    return known


def _is_ratio(expression: Expression) -> bool:
    try:
        ratio(expression)
    except NotLinear:
        return False
    return True


class Solver(Keeper):
    def __init__(self, checker: NetworkChecker, network: Network, admits: Admits, budget: Budget) -> None:
        """Raises `Clash` if the rows show that there is no model."""
        self.checker, self.network, self._admits = checker, network, admits
        self.credal = CredalNetwork(checker.reading(network, budget.check), budget.check)
        self._model: NetworkModel | None = None
        self.near_model: NetworkModel | None = None  # A model lies beside it, with the same zeros.

    def model(self, budget: Budget, may_be_near: bool = False) -> NetworkModel | None:
        """A checked model, if one can be found. Raises `Clash` if it is proved that there is none.

        With `may_be_near`, the search may end with a `near_model` instead.
        """
        if self._model is None and self.near_model is None:
            rows, waiting, is_exact = self.credal.inside.rows, self.credal.sides, True
            while waiting:
                group = self.credal.linked(waiting[0].nodes)
                waiting = [side for side in waiting if side not in group]
                if (found := self._meet(group, rows, may_be_near, budget)) is None:
                    return None
                rows, is_exact = found[0], is_exact and found[1]
            if not is_exact:
                self.near_model = NetworkModel(self.network, rows)
            elif not self.credal.sides or self.credal.is_model(Tables(self.credal.dag, rows), budget.check):
                self._model = self._checked(NetworkModel(self.network, rows), budget)
        return self._model

    def candidate(self, rows: Rows, budget: Budget) -> NetworkModel | None:
        """Return rows from the polytopes as a model, if they are one. The checker has yet to see it."""
        is_model = self.credal.is_model(Tables(self.credal.dag, rows), budget.check)
        return NetworkModel(self.network, rows) if is_model else None

    def _checked[E: Evidence](self, evidence: E, budget: Budget) -> E:
        """The search has tested this already, so a refusal is a fault, which the scheduler reports."""
        self.checker.check(evidence, budget.check)
        return evidence

    def _meet(
        self, group: list[Side], rows: Rows, may_be_near: bool, budget: Budget
    ) -> tuple[Rows, bool] | None:
        """Change the rows that a group of side statements rests on, so that they hold, and say if exactly."""
        found: list[tuple[Rows, bool]] = []
        credal = self.credal
        if credal.reading.loose:
            for claim in (claim for claims in credal.reading.claims.values() for claim in claims):
                if not credal.reading.allows(claim.condition):
                    raise Clash([claim.source, *credal.reading.certain])

        def accept(changes: Changes) -> Fraction | None:
            candidate = changed(rows, changes)
            if not credal.meets(group, Tables(credal.dag, candidate), budget.check):
                return None
            found.append((candidate, True))
            return ZERO

        def accept_near(changes: Changes, _: Fraction) -> bool:
            found.append((changed(rows, changes), False))
            return True

        searches = self._searches(
            group, None, {0: None}, accept, accept_near if may_be_near else None, budget
        )
        is_empty = any(search.exhausted or found for search in _in_turns(searches, budget)) and not found
        if is_empty:
            above = credal.above(tuple([v for side in group for v in mentioned(side.statement.claim)]))
            raise Clash([*[side.statement for side in group], *credal.sources(above)])
        return found[-1] if found else None

    def _searches(
        self,
        sides: Sequence[Side],
        objective: Expression | None,
        known: dict[int, Fraction | None],
        accept: Accept,
        accept_near: AcceptNear | None,
        budget: Budget,
    ) -> list[RowSearch]:
        """Return both kinds of search for each sign, with its known bound. They share their models."""
        from plg.prover.methods.networks.bernstein import BernsteinSearch, Multilinear
        from plg.prover.methods.networks.corners import CornerSearch
        from plg.prover.methods.networks.row_boxes import RowBoxes
        from plg.prover.methods.networks.taylor_search import TaylorSearch

        problem = self.problem(sides, objective, budget)
        functions = Multilinear.of(problem, budget)
        search = partial(BernsteinSearch, functions) if functions else CornerSearch
        hulls: list[RowSearch] = [search(problem, sign, accept, bound) for sign, bound in known.items()]
        for each in hulls if all(map(_is_weak_comparison, sides)) else ():
            each.models.accept_near = accept_near
        with suppress(TooWide):
            boxes = RowBoxes(self.credal, sides, objective, budget)
            return [*(TaylorSearch(boxes, problem, each.sign, each.models) for each in hulls), *hulls]
        return hulls

    def problem(self, sides: Sequence[Side], objective: Expression | None, budget: Budget) -> RowProblem:
        from plg.prover.methods.networks.problem import RowProblem

        program = RowProgram([side.statement for side in sides], objective)
        coins = program.coin_ranges(lambda term: self._range(term, budget.optional()))
        nodes = {node for side in sides for node in side.nodes}
        if objective is not None:
            nodes |= self.credal.choices(objective)
        return RowProblem(self.credal, program, coins, budget.check, nodes)

    def bounds(self, expression: Expression, budget: Budget) -> Enclosure:
        return gathered(Enclosure(), self.steps(expression, budget))

    def steps(self, expression: Expression, budget: Budget) -> Iterator[Enclosure]:
        yield (known := enclose(expression, self._stated))
        credal = self.credal
        free = credal.choices(expression)
        linked = credal.linked(free)
        model = None
        with suppress(GaveUp):
            model = self.model(budget.optional() if credal.sides else budget)
        if not free:
            value = credal.inside.value(expression, budget.check)
            if value is not None:
                proved = self._certified(expression, value, value, budget)
                yield Enclosure(value, value, None, proved)
                if model and credal.sides:
                    yield self._witness(expression, value, {}, False, budget)
                elif model and self._admits(model, budget):
                    yield Enclosure(None, None, (value, value), (NetworkWitness(expression, value, model),))
            return
        if not _is_ratio(expression):
            known = known.meet(enclose(expression, lambda term: self._range(term, budget.optional())))
            yield known
        else:
            relaxed, extremes = self._separately(expression, budget.optional() if linked else budget, True)
            known = known.meet(relaxed)
            yield relaxed
            for value, changes in extremes if model else ():
                reached = self._witness(expression, value, changes, bool(linked), budget.grace)
                known = known.meet(reached)
                yield reached
            if not linked:
                if self.near_model and extremes and self._admits(self.near_model, budget):
                    values = [value for value, _ in extremes]
                    yield Enclosure(attained=(min(values), max(values)), numerical=True)
                return
        yield from self._coupled(expression, linked, known, budget)

    def _stated(self, term: Probability) -> Ends:
        """The range that side statements give the term outright."""
        lower, upper = ZERO, ONE
        for side in self.credal.sides:
            stated = stated_interval(side.statement.claim)
            if stated and stated.term == term:
                lower, upper = max(lower, stated.lower), min(upper, stated.upper)
        return lower, upper

    def _range(self, term: Probability, budget: Budget) -> Ends:
        found = Enclosure(*self._stated(term))
        with suppress(GaveUp):
            found = found.meet(self._separately(term, budget, False)[0])
        assert found.lower is not None and found.upper is not None
        return min(found.lower, found.upper), found.upper

    def _separately(
        self, expression: Expression, budget: Budget, certify: bool
    ) -> tuple[Enclosure, Sequence[tuple[Fraction, Changes]]]:
        """Bounds on a ratio that ignore the side statements, with the best choices of rows."""
        credal = self.credal
        if isinstance(expression, Probability):
            extremes = polytree_extremes(credal, expression, budget.check)
            if extremes:
                least, greatest = (value for value, _ in extremes)
                proved = self._certified(expression, least, greatest, budget) if certify else ()
                return Enclosure(least, greatest, None, proved), extremes
        from plg.prover.methods.networks.separate import separate_extremes

        widest = enclose(expression)
        start = credal.inside.value(expression, budget.check)
        if start is None or widest.lower is None or widest.upper is None:
            return Enclosure(), ()
        if not credal.choices(expression):
            return Enclosure(start, start), [(start, {})]
        return separate_extremes(credal, expression, start, (widest.lower, widest.upper), certify, budget)

    def _certified(
        self, expression: Expression, lower: Fraction, upper: Fraction, budget: Budget
    ) -> tuple[NetworkBounds, ...]:
        """Return evidence for exact bounds, if the checker's reading of the rows gives them too.

        It reads only intervals on entries, so its range may be wider, but is never narrower.
        """
        found = self.checker.range_from_rows(self.network, expression, budget.check)
        require(not found or Range(lower, upper).within(found), "the search passed the range of the rows")
        return (NetworkBounds(expression, lower, upper, self.network),) * (found == Range(lower, upper))

    def _witness(
        self, expression: Expression, value: Fraction, changes: Changes, tied: bool, budget: Budget
    ) -> Enclosure:
        """Extreme rows as a limit of models or, where side statements are tied to them, as a model."""
        assert self._model is not None
        credal, free = self.credal, self.credal.choices(expression)
        rows = changed(self._model.rows, {place: row for place, row in changes.items() if place[0] in free})
        model = self.candidate(rows, budget) if tied else self._model
        # The rows that side statements have moved may change the value, or make the condition impossible.
        reached = Tables(credal.dag, rows).value(expression, budget.check) if credal.sides else value
        if not model or reached is None:
            return Enclosure()
        value = reached
        witness = self._checked(NetworkWitness(expression, value, model, None if tied else rows), budget)
        if not self._admits(model, budget):
            return Enclosure()
        return Enclosure(attained=(value, value), evidence=(witness,))

    def _coupled(
        self, expression: Expression, linked: list[Side], known: Enclosure, budget: Budget
    ) -> Iterator[Enclosure]:
        if (base := self.model(budget) or self.near_model) is None:
            return
        witnesses: dict[Fraction, NetworkWitness] = {}
        near: list[Fraction] = []  # These are the values of models that may be irrational.

        def accept(changes: Changes) -> Fraction | None:
            model = self.candidate(changed(base.rows, changes), budget)
            if not model or not self._admits(model, budget):
                return None
            if (value := Tables(self.credal.dag, model.rows).value(expression, budget.check)) is not None:
                witnesses.setdefault(value, NetworkWitness(expression, value, model))
            return value

        def accept_near(changes: Changes, value: Fraction) -> bool:
            """The model has the zeros of these rows, and they decide what is possible and has a value."""
            rows = changed(base.rows, changes)
            is_defined = Tables(self.credal.dag, rows).value(expression, budget.check) is not None
            if is_accepted := is_defined and bool(self._admits(NetworkModel(self.network, rows), budget)):
                near.append(value)
            return is_accepted

        accept({})
        bounds = {-1: known.lower and -known.lower, 1: known.upper}
        searches = self._searches(linked, expression, bounds, accept, accept_near, budget)
        if (constant := searches[0].problem.program.constant) is not None:
            bounds = {-1: -constant, 1: constant}
        checked = cache(lambda value: self._checked(witnesses[value], budget.grace))

        def share() -> None:
            for search, value in product(searches, (*witnesses, *near, *(known.attained or ()))):
                search.models.note(value)

        def is_closed(search: RowSearch) -> bool:
            bound, best = bounds[search.sign], search.models.best
            return bound is not None and best is not None and closes(-bound, -best)

        share()
        # Each report lets a claim be settled long before both bounds are tight.
        for _ in chain(_in_turns(searches, budget, is_closed), [None]):
            share()
            for search in searches:
                proved = [bound for bound in (bounds[search.sign], search.bound) if bound is not None]
                bounds[search.sign] = min(proved, default=None)
            ends = (min(witnesses), max(witnesses)) if witnesses else None
            evidence = tuple(map(checked, dict.fromkeys(ends or ())))
            known = known.meet(Enclosure(attained=ends))
            found = Enclosure(bounds[-1] and -bounds[-1], bounds[1], ends, evidence)
            if near and not known.meet(found).tight:
                found = found.meet(Enclosure(attained=(min(near), max(near)), numerical=True))
            yield found


def _is_weak_comparison(side: Side) -> bool:
    """Whether the constraints of a row program say all that the statement does."""
    claim = side.statement.claim
    return (
        isinstance(claim, Comparison)
        and all("=" in relation for _, relation, _ in claim.links)
        and not any(True for each in claim.sides for _ in divisors(each))
    )


def _in_turns(
    searches: Sequence[RowSearch], budget: Budget, is_closed: Callable[[RowSearch], bool] = lambda _: False
) -> Iterator[RowSearch]:
    """Yield each search when it pauses. The one that is furthest behind its share goes next."""
    spent = dict.fromkeys(searches, 0.0)
    while not budget.exhausted and (live := [s for s in searches if not s.finished and not is_closed(s)]):
        search, before = min(live, key=spent.__getitem__), budget.spent
        search.run(budget, max(FIRST_TURN / 16, spent[search] / 4))
        spent[search] += (budget.spent - before + 1) / search.share
        yield search
