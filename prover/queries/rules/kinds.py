"""The worlds of a small set of rules are counted by which rules they verify and break."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from math import inf, prod
from typing import NamedTuple

from plg.prover.budget import Budget
from plg.prover.queries.rules.exponents import Exponents
from plg.semantics.language.formulas import Formula, Scope
from plg.semantics.language.statements import Rule
from plg.semantics.language.worlds import TruthTables

IDLE, VERIFIED, BROKEN = range(3)


class Kind(NamedTuple):
    fates: tuple[int, ...]  # of each rule
    worlds: int


class Census:
    def __init__(self, scope: Scope, facts: Sequence[Formula], rules: Sequence[Rule]) -> None:
        self._tables, self._facts, self._rules = TruthTables(scope), facts, rules
        self.rule_count = len(rules)

    def kinds(
        self, event: Formula, budget: Budget, weights: Sequence[int] = (), at_most: float = inf
    ) -> Iterator[Kind]:
        """Count the event's worlds, or with `weights` those whose broken rules weigh `at_most` or less."""
        tables = self._tables
        worlds = tables(event)
        for fact in self._facts:
            budget.check()
            worlds &= tables(fact)
        pending: list[tuple[tuple[int, ...], int, int]] = [((), worlds, 0)] if worlds else []
        while pending:
            budget.check()
            fates, worlds, cost = pending.pop()
            if len(fates) == len(self._rules):
                yield Kind(fates, worlds.bit_count())
                continue
            rule = self._rules[len(fates)]
            applies = worlds & tables(rule.antecedent)
            verified = applies & tables(rule.consequent)
            dearer = cost + (weights[len(fates)] if weights else 0)
            # With weights only the broken rules matter, so the kept ones are not told apart.
            split = (
                [(IDLE, worlds ^ applies ^ verified)]
                if weights
                else [(IDLE, worlds ^ applies), (VERIFIED, verified)]
            )
            pending += [((*fates, fate), part, cost) for fate, part in split if part]
            if applies != verified and dearer <= at_most:
                pending.append(((*fates, BROKEN), applies ^ verified, dearer))


class _NotPlain(Exception):
    """A rule's factor is not given by its own equation alone."""


def counted_limit(
    census: Census, exponents: Exponents | None, query: Rule, rank: int, budget: Budget
) -> Fraction | None:
    """Find the exact limit of a query whose two sides tie at `rank`, where counting gives it.

    A world's probability is close to ε^rank times a constant factor for each rule that it breaks. If the
    best worlds that break a rule break no other, the paper's equation 7 gives its factor from lower ones.
    The census is of the live rules; at rank 0 it may be of all, and no exponents are needed.
    """
    live = exponents.live if exponents else []
    floors = [exponents.low[rule] for rule in live] if exponents else [1] * census.rule_count
    factors: dict[int, Fraction] = {}

    def best(event: Formula, at_most: int) -> Mapping[tuple[int, ...], int]:
        kinds = census.kinds(event, budget, floors, at_most)
        return {tuple(i for i, fate in enumerate(fates) if fate == BROKEN): count for fates, count in kinds}

    def mass(event: Formula, at_most: int) -> Fraction:
        terms = [count * prod(map(factor, broken)) for broken, count in best(event, at_most).items()]
        return Fraction(sum(terms))

    def factor(place: int) -> Fraction:
        if place not in factors:
            if not exponents or not 0 < floors[place] == exponents.high_level[live[place]]:
                raise _NotPlain
            rule = exponents.rules.claims[live[place]]
            alone = best(rule.antecedent & ~rule.consequent, floors[place])
            if list(alone) != [(place,)]:
                raise _NotPlain
            factors[place] = mass(rule.antecedent & rule.consequent, floors[place] - 1) / alone[place,]
        return factors[place]

    try:
        return mass(query.antecedent & query.consequent, rank) / mass(query.antecedent, rank)
    except _NotPlain:
        return None
