"""This module decides maximum-entropy consequence (Goldszmidt, Morris and Pearl 1990, definition 3).

The true multipliers, divided by log(1/ε), meet equation 9 to within O(1/log(1/ε)). The equation is
piecewise linear, so by Hoffman's bound they stay within a constant of log(1/ε) times a solution. Hence
a query holds if every solution ranks its verifying side first, and fails if none does, ties included.
Where solutions disagree, constants or logarithms decide, and only the model itself can tell.
"""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import islice
from typing import TYPE_CHECKING

from plg.prover.budget import OutOfBudget
from plg.prover.queries.rules import tuning
from plg.prover.queries.rules.exponents import Exponents
from plg.prover.queries.rules.inequalities import Rational
from plg.prover.queries.rules.kinds import Census, counted_limit
from plg.prover.queries.rules.orders import Entailment, system_z
from plg.prover.queries.rules.tolerance import Best, Conditional, Event, Partition
from plg.prover.queries.rules.weights import Cost, Costs, Demand, whole
from plg.semantics.language.formulas import TRUE, Formula, Scope
from plg.semantics.language.statements import Rule, mentioned
from plg.semantics.language.worlds import cell_count

if TYPE_CHECKING:
    from plg.prover.queries.rules.path import Path, Trend

_UNSETTLED = "equation 9 does not settle it"


class Entropy:
    def __init__(self, partition: Partition, facts: Sequence[Formula], scope: Scope) -> None:
        self._partition, self._rules, self._facts, self._scope = partition, partition.rules, facts, scope
        self._known: Exponents | None = None  # set as soon as there are bounds
        self._path: Path | None = None
        self._solved: dict[int, Rational] = {}  # exponents that the bounds leave open, found case by case
        self._fitted: dict[int, Rational] = {}  # and those read from the path

    def exponents(self) -> Exponents:
        self._known = self._known or Exponents(self._partition)
        self._known.narrow()
        return self._known

    def verdict(self, rule: Rule) -> Entailment:
        """Each step keeps what is settled so far, for when time runs out in the next."""
        query = Conditional.of(self._rules.sat, rule)
        verdict = self._without_exponents(query)
        try:
            if verdict.holds is None or len(self._rules.all) <= tuning.EAGER_EXPONENT_RULES:
                verdict = self._by_bounds(query, verdict)
            if verdict.holds is None:
                verdict = self._by_solutions(rule, query, verdict)
            if verdict.holds is None:
                verdict = self._by_path(rule, query, verdict)
            elif not verdict.holds and verdict.limit is None:
                verdict = self._with_limit(rule, verdict)
        except OutOfBudget as stop:
            if verdict.holds is None:
                return verdict._replace(notes=(*verdict.notes, str(stop)))
        return verdict

    def _without_exponents(self, query: Conditional) -> Entailment:
        z = system_z(self._partition, query)
        if z.plain:
            zero = not z.holds and (not z.verifying or bool(z.verifying.rank))
            why = "a best world breaks no rule" if z.verifying and z.falsifying else "a side is impossible"
            return z._replace(
                notes=(f"me is exact: {why}",), limit=Fraction(0) if zero else None, exact_limit=zero
            )
        if z.holds and self._partition.entails(query):
            return z._replace(notes=("me is exact: it is ε-entailed",))
        return z._replace(holds=None)

    def _by_bounds(self, query: Conditional, so_far: Entailment) -> Entailment:
        exponents = self.exponents()
        good, bad = self.best(query.verified), self.best(query.falsified)
        verdict = so_far._replace(order="me", verifying=good, falsifying=bad)
        if verdict.holds is not None:
            return verdict
        (good_low, good_high), (bad_low, bad_high) = map(
            exponents.rank_bounds, (query.verified, query.falsified)
        )
        if good_high >= bad_low and good_low < bad_high:
            return verdict
        route = (
            "the greedy algorithm, as the rules are minimal-core" if exponents.minimal_core else "equation 9"
        )
        return _settled(verdict, good_high < bad_low, bad_high < good_low, f"me is exact: by {route}")

    def _by_solutions(self, rule: Rule, query: Conditional, so_far: Entailment) -> Entailment:
        exponents, sat = self.exponents(), self._rules.sat
        budget = sat.budget
        countable = cell_count(self._scope_with(rule)) <= tuning.COUNTED_WORLDS
        try:
            sat.budget = budget.at_most(tuning.SOLVING_WORK) if countable else budget
            top = min(exponents.rank_bounds(event)[1] for event in (query.verified, query.falsified))
            good, bad = exponents.costs(query.verified, top), exponents.costs(query.falsified, top)
            note = "me is exact: every solution of equation 9 agrees"
            if exponents.solution(Demand(bad, good)) is None:
                return _settled(so_far, True, False, note)
            if exponents.solution(Demand(good, bad, strict=True)) is None:
                so_far = _settled(so_far, False, False, note)
                sat.budget = budget.at_most(tuning.SPARE_WORK)
                return _settled(so_far, False, exponents.solution(Demand(good, bad)) is None, note)
            return so_far._replace(notes=(_UNSETTLED,))
        except OutOfBudget:
            if so_far.holds is None:
                budget.check()
            return so_far
        finally:
            sat.budget = budget

    def _by_path(self, rule: Rule, query: Conditional, so_far: Entailment) -> Entailment:
        census = self._census(rule, tuning.COUNTED_WORLDS)
        if not census or not self._followed(tuning.FOLLOWED_KINDS):
            return so_far._replace(
                notes=(*so_far.notes, "there are too many worlds to follow the model to small ε")
            )
        trend = self._trend(census, rule, tuning.LAST_READING)
        if trend is None:
            return so_far._replace(notes=(*so_far.notes, "the model shows no clear trend at small ε"))
        note = f"me is numerical: {_UNSETTLED}, so the model was followed to small ε"
        note += f", where {trend.shape} decides" if trend.shape else ""
        holds = trend.direction > 0
        verdict = so_far._replace(
            holds=holds, notes=(note,), numerical=True, limit=None if holds else trend.limit
        )
        with suppress(OutOfBudget):
            self._fit()
            return verdict._replace(
                verifying=self.best(query.verified), falsifying=self.best(query.falsified)
            )
        return verdict

    def _with_limit(self, rule: Rule, verdict: Entailment) -> Entailment:
        """Add the limit of a query that fails because its sides tie, or may."""
        budget, good, bad = self._rules.sat.budget, verdict.verifying, verdict.falsifying
        scope = self._scope_with(rule)
        if not good or not bad or cell_count(scope) > tuning.LIMIT_WORLDS:
            return verdict
        if good.rank == bad.rank == 0:
            limit = counted_limit(Census(scope, self._facts, self._rules.claims), None, rule, 0, budget)
            return verdict._replace(limit=limit, exact_limit=True)
        exponents, census = self.exponents(), self._census(rule, tuning.LIMIT_WORLDS)
        if census and isinstance(good.rank, int) and good.rank == bad.rank:
            limit = counted_limit(census, exponents, rule, good.rank, budget)
            if limit is not None:
                return verdict._replace(limit=limit, exact_limit=True)
        if census and self._followed(tuning.LIMIT_WORK // len(exponents.live)):
            trend = self._trend(census, rule, tuning.LAST_SPARE_READING)
            if trend and trend.direction <= 0:
                return verdict._replace(limit=trend.limit)
        return verdict

    def kappa(self, rule: int) -> tuple[tuple[Fraction, Fraction] | None, bool]:
        """Return the bounds on an exponent as they stand, and whether they are numerical."""
        if self._known is None:
            return None, False
        low, high = self._known.low[rule], self._known.high[rule]
        value = self._solved.get(rule, self._fitted.get(rule))
        if value is None or low == high:
            return (Fraction(low), Fraction(high)), False
        return (Fraction(value), Fraction(value)), rule not in self._solved

    def passive(self) -> list[int]:
        return [rule for rule in self._rules.all if (bounds := self.kappa(rule)[0]) and not bounds[1]]

    def _weights(self) -> tuple[dict[int, Rational], bool]:
        """Return the exponents, with the upper bound for any that is not known, and whether all are known."""
        exponents, found = self.exponents(), self._fitted | self._solved
        return {**exponents.high, **found}, all(rule in found for rule in exponents.unsettled)

    def best(self, event: Event) -> Best | None:
        weights, known = self._weights()
        scaled, scale = whole(weights)
        best = self._rules.cheapest(event, scaled)
        if best is None or known:
            return best and Best(best.model, best.cost if scale == 1 else Fraction(best.cost, scale))
        low, high = self.exponents().rank_bounds(event)
        return Best(best.model, low if low == high else None)

    def refine(self) -> None:
        """Settle what exponents can be, exactly or else from the path."""
        exponents = self.exponents()
        if len(exponents.unsettled) <= tuning.REFINED_EXPONENTS:
            for rule in exponents.unsettled:
                own = Costs([Cost(0, frozenset([rule]))])
                if rule not in self._solved and (some := exponents.solution(Demand(own, own))):
                    value = Costs([Cost(some[rule])])
                    others = Demand(own, value, strict=True), Demand(value, own, strict=True)
                    if all(exponents.solution(other) is None for other in others):
                        self._solved[rule] = some[rule]
        if not self._weights()[1] and self._followed(tuning.FITTED_KINDS):
            self._fit()

    def _scope_with(self, rule: Rule) -> Scope:
        return tuple(dict.fromkeys((*self._scope, *mentioned(rule))))

    def _census(self, rule: Rule, most_worlds: int) -> Census | None:
        scope, claims = self._scope_with(rule), self._rules.claims
        if cell_count(scope) > most_worlds:
            return None
        return Census(scope, self._facts, [claims[live] for live in self.exponents().live])

    def _followed(self, most_kinds: int) -> bool:
        """Say whether the model is small enough to follow. If so, there is now a path."""
        if self._path:
            return len(self._path.kinds) <= most_kinds
        census = self._census(Rule(TRUE, TRUE), tuning.COUNTED_WORLDS)
        kinds = list(islice(census.kinds(TRUE, self._rules.sat.budget), most_kinds + 1)) if census else []
        if not census or len(kinds) > most_kinds:
            return False
        from plg.prover.queries.rules.path import Path

        self._path = Path(kinds)
        return True

    def _trend(self, census: Census, rule: Rule, last: int) -> Trend | None:
        budget = self._rules.sat.budget
        good, bad = (
            list(census.kinds(rule.antecedent & side, budget)) for side in (rule.consequent, ~rule.consequent)
        )
        return self._path.trend(good, bad, last, budget) if self._path else None

    def _fit(self) -> None:
        exponents = self.exponents()
        fits = self._path.exponents(tuning.LAST_SPARE_READING, self._rules.sat.budget) if self._path else []
        for rule, fit in zip(exponents.live, fits, strict=False):
            if fit is not None and exponents.low[rule] <= fit <= exponents.high[rule]:
                self._fitted[rule] = fit


def _settled(verdict: Entailment, holds: bool, vanishes: bool, note: str) -> Entailment:
    return verdict._replace(
        holds=holds, notes=(note,), limit=Fraction(0) if vanishes else None, exact_limit=vanishes
    )
