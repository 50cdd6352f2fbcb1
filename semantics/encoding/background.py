"""This module reads what claims say outright: an interval for a term, or that a formula is possible."""

from collections.abc import Iterable
from fractions import Fraction
from functools import cached_property

from plg.semantics.encoding.linear import conditions
from plg.semantics.language.affine import ONE, ZERO, stated_interval
from plg.semantics.language.expressions import Probability, probabilities
from plg.semantics.language.formulas import Formula, conjuncts, negate
from plg.semantics.language.hard import is_possible
from plg.semantics.language.statements import Claim, Comparison

type Conjuncts = frozenset[Formula]


def conjunct_set(formula: Formula) -> Conjuncts:
    """Return a key under which conjunctions in any order are one."""
    return frozenset(conjuncts(formula))


def term_key(term: Probability) -> tuple[Formula, Conjuncts]:
    """Terms have the same key if they differ only in the order of their conditions' conjuncts."""
    return term.event, conjunct_set(term.condition)


class Background:
    def __init__(self, claims: Iterable[Claim], beneath: Background | None = None) -> None:
        self._claims, self._beneath = [c for c in claims if isinstance(c, Comparison)], beneath

    @cached_property
    def _index(
        self,
    ) -> tuple[dict[tuple[Conjuncts, Conjuncts], list[Fraction]], dict[Formula, list[Conjuncts]]]:
        intervals: dict[tuple[Conjuncts, Conjuncts], list[Fraction]] = {}
        holders: dict[Formula, list[Conjuncts]] = {}
        for claim in self._claims:
            possible = [conjunct_set(condition) for condition in conditions(claim)]
            if stated := stated_interval(claim):
                event, given = stated.term.event, conjunct_set(stated.term.condition)
                ends = (
                    (event, stated.lower, stated.upper),
                    (negate(event), 1 - stated.upper, 1 - stated.lower),
                )
                for formula, lower, upper in ends:
                    known = intervals.setdefault((given | conjunct_set(formula), given), [ZERO, ONE])
                    known[:] = max(known[0], lower), min(known[1], upper)
                    if lower > 0 or (stated.strict and claim == is_possible(formula)):
                        possible.append(given | conjunct_set(formula))
            for parts in possible:
                for part in parts:
                    holders.setdefault(part, []).append(parts)
        return intervals, holders

    @cached_property
    def terms(self) -> tuple[Probability, ...]:
        own = probabilities(*(side for claim in self._claims for side in claim.sides))
        return own + self._beneath.terms if self._beneath else own

    def interval(self, event: Formula, condition: Formula) -> tuple[Fraction, Fraction]:
        given = conjunct_set(condition)
        lower, upper = self._index[0].get((given | conjunct_set(event), given), (ZERO, ONE))
        if self._beneath:
            low, high = self._beneath.interval(event, condition)
            return max(lower, low), min(upper, high)
        return lower, upper

    def possible(self, formula: Formula) -> bool:
        """Return True only if every model gives the formula positive probability."""
        wanted = conjunct_set(formula)
        if not wanted or any(wanted <= parts for parts in self._index[1].get(next(iter(wanted)), ())):
            return True
        return self._beneath is not None and self._beneath.possible(formula)
