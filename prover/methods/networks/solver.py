"""Answers on one network that holds every variable in question, by the cheapest method that applies."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cache, partial
from itertools import chain
from typing import TYPE_CHECKING, Any

from plg.prover.budget import Budget
from plg.prover.core.enclosure import Enclosure
from plg.prover.core.parts import Keeper
from plg.prover.core.turns import FIRST_TURN, side_by_side
from plg.prover.methods.networks.credal import Changes, Clash, CredalNetwork, Side, changed
from plg.prover.methods.networks.polytree import polytree_extremes
from plg.prover.methods.networks.program import Ends, RowProgram
from plg.semantics.checker.extensions.networks import NetworkChecker
from plg.semantics.encoding.linear import ratio
from plg.semantics.encoding.tables import Tables
from plg.semantics.errors import GaveUp, require
from plg.semantics.evidence.answers import Evidence
from plg.semantics.evidence.networks import NetworkBounds, NetworkModel, NetworkWitness, Rows
from plg.semantics.language.affine import ONE, ZERO, NotLinear, stated_interval
from plg.semantics.language.expressions import Expression, Probability, probabilities
from plg.semantics.language.ranges import Range, range_of
from plg.semantics.language.statements import Network, mentioned

if TYPE_CHECKING:  # numpy is loaded only where a search needs it
    from plg.prover.methods.networks.boxes import BoxSearch
    from plg.prover.methods.networks.problem import RowProblem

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


def _searches(problem: RowProblem, budget: Budget) -> Callable[..., BoxSearch[Any]]:
    """Return what makes a search from its sign, its test of a model and a known bound."""
    from plg.prover.methods.networks.bernstein import BernsteinSearch, Multilinear
    from plg.prover.methods.networks.corners import CornerSearch

    functions = Multilinear.of(problem, budget)
    return partial(BernsteinSearch, functions, problem) if functions else partial(CornerSearch, problem)


class Solver(Keeper):
    def __init__(self, checker: NetworkChecker, network: Network, admits: Admits, budget: Budget) -> None:
        """Raises `Clash` if the rows show that there is no model."""
        self.checker, self.network, self._admits = checker, network, admits
        self.credal = CredalNetwork(checker.reading(network, budget.check), budget.check)
        self._model: NetworkModel | None = None

    def model(self, budget: Budget) -> NetworkModel | None:
        """A checked model, if one can be found. Raises `Clash` if it is proved that there is none."""
        if self._model is None:
            rows, waiting = self.credal.inside.rows, self.credal.sides
            while waiting:
                group = self.credal.linked(waiting[0].nodes)
                waiting = [side for side in waiting if side not in group]
                found = self._meet(group, rows, budget)
                if found is None:
                    return None
                rows = found
            if not self.credal.sides or self.credal.is_model(Tables(self.credal.dag, rows), budget.check):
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

    def _meet(self, group: list[Side], rows: Rows, budget: Budget) -> Rows | None:
        """Change the rows that a group of side statements rests on, so that they hold."""
        found: list[Rows] = []
        credal = self.credal
        if credal.reading.loose:
            for claim in (claim for claims in credal.reading.claims.values() for claim in claims):
                if not credal.reading.allows(claim.condition):
                    raise Clash([claim.source, *credal.reading.certain])

        def accept(changes: Changes) -> Fraction | None:
            candidate = changed(rows, changes)
            if not credal.meets(group, Tables(credal.dag, candidate), budget.check):
                return None
            found.append(candidate)
            return ZERO

        search = _searches(self.problem(group, None, budget), budget)(0, accept, None)
        search.run(budget)
        if not found and search.exhausted:
            above = credal.above(tuple([v for side in group for v in mentioned(side.statement.claim)]))
            raise Clash([*[side.statement for side in group], *credal.sources(above)])
        return found[-1] if found else None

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
        return separate_extremes(credal, expression, start, (widest.lower, widest.upper), budget)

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
        if (base := self.model(budget)) is None:
            return
        problem = self.problem(linked, expression, budget)
        witnesses: dict[Fraction, NetworkWitness] = {}

        def accept(changes: Changes) -> Fraction | None:
            model = self.candidate(changed(base.rows, changes), budget)
            if not model or not self._admits(model, budget):
                return None
            if (value := Tables(self.credal.dag, model.rows).value(expression, budget.check)) is not None:
                witnesses.setdefault(value, NetworkWitness(expression, value, model))
            return value

        accept({})
        search_for = _searches(problem, budget)
        below = search_for(-1, accept, known.lower and -known.lower)
        above = search_for(1, accept, known.upper)

        def run(search: BoxSearch[Any], turn: Budget) -> Iterator[None]:
            while not search.finished and not turn.exhausted:
                for value in (*witnesses, *(known.attained or ())):
                    search.models.note(value)
                search.run(turn, max(FIRST_TURN / 2, turn.spent / 2))
                yield None

        checked = cache(lambda value: self._checked(witnesses[value], budget.grace))
        # Each report lets a claim be settled long before both bounds are tight.
        for _ in chain(side_by_side([partial(run, below), partial(run, above)], budget), [None]):
            ends = (min(witnesses), max(witnesses)) if witnesses else None
            evidence = tuple(map(checked, dict.fromkeys(ends or ())))
            yield Enclosure(below.bound and -below.bound, above.bound, ends, evidence)
