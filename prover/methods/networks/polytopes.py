"""The extreme points of one row, exactly, by the double description method (Motzkin et al. 1953).

Start from the corners of the simplex and cut by one half-space at a time. Each point carries the set of
planes that it lies on; two points span an edge when no third lies on all the planes that they share.
"""

from collections.abc import Collection, Iterator, Sequence
from fractions import Fraction
from itertools import product

from plg.prover.methods.networks.tuning import ROW_VERTICES
from plg.semantics.encoding.rows import RowClaim, binary_row
from plg.semantics.errors import TooWide
from plg.semantics.evidence.networks import Row
from plg.semantics.language.affine import ONE, ZERO
from plg.semantics.limits import Tick


def vertices(
    size: int, claims: Sequence[RowClaim], forbidden: Collection[int], tick: Tick
) -> tuple[Row, ...]:
    """With strict claims read as weak. For two values, the second entry rises from first point to last."""
    if size == 2 and len(claims) == 1 and not forbidden and claims[0].entry == 1:
        low, high = claims[0].lower, claims[0].upper
        if low is not None and high is not None and low.numerator >= 0 and high.numerator <= high.denominator:
            if low < high:
                return binary_row(low), binary_row(high)
            return (binary_row(low),) if low == high else ()
    stated = {claim.entry: claim.lower for claim in claims if claim.lower == claim.upper}
    point = tuple([entry for value in range(size) if (entry := stated.get(value)) is not None])
    if len(point) == size:
        valid = sum(point) == 1 and min(point) >= 0 and not any(point[value] for value in forbidden)
        return (point,) if valid and all(claim.holds(point, weakly=True) for claim in claims) else ()

    corners = [value for value in range(size) if value not in forbidden]
    points = {
        tuple([ONE if v == c else ZERO for v in range(size)]): (1 << size) - 1 - (1 << c) for c in corners
    }
    for plane, (weights, bound) in enumerate(_half_spaces(claims), size):
        points = _cut(points, weights, bound, 1 << plane, tick)
    return tuple(sorted(points, reverse=True))


def _half_spaces(claims: Sequence[RowClaim]) -> Iterator[tuple[Sequence[Fraction | int], Fraction]]:
    """Each as `weights · row >= bound`. Lower ends come first, as they keep the number of points small."""
    yield from ((claim.weights, claim.lower) for claim in claims if claim.lower is not None)
    yield from (([-w for w in claim.weights], -claim.upper) for claim in claims if claim.upper is not None)


def _cut(
    points: dict[Row, int], weights: Sequence[Fraction | int], bound: Fraction, plane: int, tick: Tick
) -> dict[Row, int]:
    measured = [
        (point, planes, sum([w * entry for w, entry in zip(weights, point, strict=True) if w], -bound))
        for point, planes in points.items()
    ]
    kept = {point: planes if slack else planes | plane for point, planes, slack in measured if slack >= 0}
    inside, outside = [m for m in measured if m[2] > 0], [m for m in measured if m[2] < 0]
    for (near, near_planes, above), (far, far_planes, below) in product(inside, outside):
        shared = near_planes & far_planes
        if shared.bit_count() < len(weights) - 2:
            continue
        tick()
        if sum([planes & shared == shared for planes in points.values()]) == 2:
            share = above / (above - below)
            crossing = tuple([a if a == b else a + share * (b - a) for a, b in zip(near, far, strict=True)])
            kept[crossing] = shared | plane
            if len(kept) > ROW_VERTICES:
                raise TooWide
    return kept


def centre(points: Sequence[Row]) -> Row:
    """A point that is positive, and meets an inequality strictly, wherever any point of the row does."""
    return tuple([sum(entries, ZERO) / len(points) for entries in zip(*points, strict=True)])


def mixed(points: Sequence[Row], shares: Sequence[Fraction]) -> Row:
    used = [(share, point) for share, point in zip(shares, points, strict=False) if share]
    return tuple(
        [sum([share * point[value] for share, point in used], ZERO) for value in range(len(points[0]))]
    )
