"""The posterior given many pieces of evidence, from the posterior given each (Duda, Hart and Nilsson 1976).

A plain piece multiplies the odds by its likelihood ratio. Pieces share nothing but the prior, so where that
is one value, or the ratios are, their extremes can all be reached together.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from math import prod

from plg.prover.core.enclosure import Enclosure
from plg.semantics.encoding.program import Interval
from plg.semantics.language.affine import ONE, ZERO
from plg.semantics.language.expressions import Probability
from plg.semantics.language.formulas import Formula, negate


def posterior(
    start: Probability, pieces: Sequence[Formula], range_of: Callable[[Probability], Enclosure]
) -> Enclosure:
    """The range of `start` once the plain pieces are given too."""
    h = start.event
    known, prior = range_of(start), range_of(Probability(h))
    singly = [range_of(Probability(h, piece)) for piece in pieces]
    against = [_complement(_ends(prior))] * len(pieces)
    found = _enclosure(_ends(known), [*map(_ends, singly), *against])
    if prior.lower == prior.upper:
        reached = [each.attained for each in singly if each.attained]
        factors = [*reached, *against] if len(reached) == len(pieces) else None
    else:
        ratios = [
            _ratio(*(_ends(range_of(Probability(piece, side))) for side in (h, negate(h))))
            for piece in pieces
        ]
        found = found.meet(_enclosure(_ends(known), ratios))
        factors = ratios if all(low == high for low, high in ratios) else None
    if known.attained and factors:
        least, greatest = _product(known.attained, factors)
        if least is not None and greatest is not None:
            numerical = any(each.numerical for each in (known, *singly))
            return found.meet(Enclosure(attained=(least, greatest), numerical=numerical))
    return found


def _ends(found: Enclosure) -> Interval:
    return found.lower or ZERO, ONE if found.upper is None else found.upper


def _complement(ends: Interval) -> Interval:
    return 1 - ends[1], 1 - ends[0]


def _ratio(given: Interval, otherwise: Interval) -> Interval:
    """The probability whose odds are the likelihood ratio."""
    low, high = given[0] + otherwise[1], given[1] + otherwise[0]
    return given[0] / low if low else ZERO, given[1] / high if high else ONE


def _product(start: Interval, factors: Sequence[Interval]) -> list[Fraction | None]:
    """The ends whose odds are the products of these ends' odds; None for 0 times infinity."""
    found: list[Fraction | None] = []
    for ends in zip(start, *factors, strict=True):
        top, rest = prod(ends, start=ONE), prod([1 - end for end in ends], start=ONE)
        found.append(top / (top + rest) if top + rest else None)
    return found


def _enclosure(start: Interval, factors: Sequence[Interval]) -> Enclosure:
    lower, upper = _product(start, factors)
    return Enclosure(ZERO, ONE).meet(Enclosure(lower, upper))
