"""This module sets MCI against maximum entropy, for one query.

Grosof leaves open how the two relate. For the theory at hand we ask whether the ME value lies in an MCI
extension, and measure each default in the ME model. Events x1, ..., xn are independent given z exactly
when P(xi | v, z) = P(xi | z) for each i and each possible joint value v of the events before it, so a
default's gap is the largest difference between two such terms.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from itertools import count, islice, product
from math import prod

from plg.prover.budget import Budget
from plg.prover.core.rounding import simplest_between as simplest_between
from plg.prover.engine import Prover
from plg.prover.explain.defaults import defaults_of
from plg.prover.explain.tuning import MEASURED_VALUES, TERM_WORK, WIDE_DEFAULTS
from plg.semantics.evidence.answers import Answer, DefaultStatus, Extension, Status
from plg.semantics.language.expressions import Probability
from plg.semantics.language.formulas import Formula, RandomVariable, Scope, conjoin, negate
from plg.semantics.language.statements import Claim, Independence, Query, SetIndependence, Target
from plg.semantics.limits import tight_gap


@dataclass(frozen=True)
class Gap:
    """A default makes two terms equal, and the ME model gives them these values."""

    terms: tuple[Probability, Probability]
    values: tuple[Fraction, Fraction]

    @property
    def size(self) -> Fraction:
        return abs(self.values[0] - self.values[1])


@dataclass(frozen=True)
class DefaultCheck:
    """This says how the ME model treats one MCI default."""

    default: DefaultStatus
    adopted_in: tuple[int, ...]  # numbers of extensions, from 1
    met: bool | None  # None if that was not settled
    gap: Gap | None  # the largest one found, if it is broken
    complete: bool  # every gap was measured


def apart(low: Fraction, high: Fraction) -> bool:
    """Say whether `high` exceeds `low` by more than a tight answer's error, from the nearer of 0 and 1."""
    room = min(max(abs(low), abs(high)), max(abs(1 - low), abs(1 - high)))
    return high - low > 2 * tight_gap(room)


def contains(extension: Extension, me: Answer) -> bool | None:
    if me.status is not Status.TIGHT or me.lower is None:
        return None
    below = extension.lower is not None and apart(me.lower, extension.lower)
    above = extension.upper is not None and apart(extension.upper, me.lower)
    if below or above or extension.status is Status.UNDEFINED:
        return False
    if extension.status is not Status.TIGHT:
        return None
    # A tight bound near 1 may be further from the truth than the ME value is from 1.
    ends = [end for end in (extension.lower, extension.upper) if end is not None]
    in_doubt = any(abs(end - me.lower) < tight_gap(end) and apart(*sorted((end, me.lower))) for end in ends)
    return None if in_doubt and not extension.exact else True


def default_checks(
    prover: Prover, extensions: tuple[Extension, ...], me: Answer, budget: Budget
) -> Iterator[DefaultCheck]:
    @cache
    def in_me(target: Target) -> Answer:
        if budget.exhausted or me.status is Status.OPEN:
            return Answer(Query(target), "me", Status.OPEN)
        return prover.answer(Query(target), "me", budget.at_most(TERM_WORK))

    wide, places = count(1), {variable: place for place, variable in enumerate(prover.theory.vocabulary)}
    for default, adopted_in in defaults_of(extensions):
        if _joint_value_count(default.claim) <= MEASURED_VALUES:
            pairs = list(equated_terms(default.claim))
            widest = max(_gaps(pairs, in_me), key=lambda gap: gap.size, default=None)
            complete = all(in_me(term).status is not Status.OPEN for terms in pairs for term in terms)
            # Terms can agree in all their digits while a rare cell breaks the default.
            met = False if widest else in_me(default.claim).holds if complete else None
            yield DefaultCheck(default, adopted_in, met, widest, complete)
        elif next(wide) > WIDE_DEFAULTS:
            yield DefaultCheck(default, adopted_in, None, None, False)
        else:
            # It is decided as a whole, and then one gap serves to show that it is broken.
            claim = _nearest_first(default.claim, places)
            met = in_me(claim).holds
            some = (terms for part in _narrowed(claim) for terms in equated_terms(part))
            gap = next(_gaps(islice(some, MEASURED_VALUES), in_me), None) if met is False else None
            yield DefaultCheck(default, adopted_in, met, gap, False)


def _joint_value_count(claim: Claim) -> int:
    if isinstance(claim, SetIndependence):
        return prod(variable.size for scope in (*claim.groups, claim.given) for variable in scope)
    assert isinstance(claim, Independence)
    return 1 << len(claim.events)


def _gaps(
    pairs: Iterable[tuple[Probability, Probability]], in_me: Callable[[Target], Answer]
) -> Iterator[Gap]:
    for terms in pairs:
        left, right = (found.lower if found.status is Status.TIGHT else None for found in map(in_me, terms))
        if left is not None and right is not None and apart(*sorted((left, right))):
            yield Gap(terms, (left, right))


def _nearest_first(claim: Claim, places: Mapping[RandomVariable, int]) -> Claim:
    """Reorder the claim, as variables first mentioned close together tend to show the widest gaps."""
    if not isinstance(claim, SetIndependence):
        return claim
    start = places[claim.groups[0][0]]
    groups = (sorted(group, key=lambda variable: abs(places[variable] - start)) for group in claim.groups)
    return replace(claim, groups=tuple(map(tuple, groups)))


def _narrowed(claim: Claim) -> Iterable[Claim]:
    """Give consequences about two variables at a time, whose terms are quick to find and to read."""
    from plg.prover.methods.entropy.separation import pairs_in

    return pairs_in(claim) if isinstance(claim, SetIndependence) else [claim]


def _joint_values(scope: Scope) -> Iterator[Formula]:
    return (conjoin(*values) for values in product(*(variable.outcomes[::-1] for variable in scope)))


def equated_terms(claim: Claim) -> Iterator[tuple[Probability, Probability]]:
    """Yield pairs of terms that are all equal, where defined, exactly when the independence holds."""
    match claim:
        case Independence((first, second), given):
            # The pair for `not second` follows from this one.
            yield Probability(first, conjoin(given, second)), Probability(first, given)
        case Independence(events, given):
            for place, event in enumerate(events[1:], 1):
                for earlier in product(*((other, negate(other)) for other in events[:place])):
                    yield Probability(event, conjoin(given, *earlier)), Probability(event, given)
        case SetIndependence(groups, variables, condition):
            for place, group in enumerate(groups[:-1], 1):
                later = tuple(variable for other in groups[place:] for variable in other)
                for value in _joint_values(variables):
                    given = conjoin(condition, value)
                    for rest in _joint_values(later):
                        for event in islice(_joint_values(group), 1 if _is_binary(group) else None):
                            yield Probability(event, conjoin(given, rest)), Probability(event, given)
        case _:
            raise TypeError(f"not an independence: {claim!r}")


def _is_binary(group: Scope) -> bool:
    """The two values of such a group have the same gap."""
    return len(group) == 1 and group[0].size == 2
