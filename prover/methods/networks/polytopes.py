"""The extreme points of one row of a table are the rays of a cone, scaled to sum to 1."""

from collections.abc import Collection, Sequence
from fractions import Fraction
from math import lcm

from plg.prover.core.polyhedra import PolyhedralCone, unit
from plg.prover.methods.networks.tuning import ROW_VERTICES
from plg.semantics.encoding.rows import RowClaim, binary_row
from plg.semantics.evidence.networks import Row
from plg.semantics.language.affine import ZERO
from plg.semantics.limits import Tick


def vertices(
    size: int, claims: Sequence[RowClaim], forbidden: Collection[int], tick: Tick
) -> tuple[Row, ...]:
    """Return the extreme points, reading strict claims as weak. The first entry falls from first to last."""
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

    corners = [unit(size, value) for value in range(size) if value not in forbidden]
    cone = PolyhedralCone([], corners, ROW_VERTICES)
    # Lower ends come first, as they keep the number of rays small.
    normals = [[w - c.lower for w in c.weights] for c in claims if c.lower is not None]
    normals += [[c.upper - w for w in c.weights] for c in claims if c.upper is not None]
    for normal in normals:
        scale = lcm(*[weight.denominator for weight in normal])
        cone.cut(tuple([int(weight * scale) for weight in normal]), tick)
    return tuple(sorted([tuple([Fraction(x, sum(ray)) for x in ray]) for ray in cone.rays], reverse=True))


def centre(points: Sequence[Row]) -> Row:
    """Return a point that is positive, and meets an inequality strictly, wherever any of the points does."""
    return tuple([sum(entries, ZERO) / len(points) for entries in zip(*points, strict=True)])


def mixed(points: Sequence[Row], shares: Sequence[Fraction]) -> Row:
    used = [(share, point) for share, point in zip(shares, points, strict=False) if share]
    return tuple(
        [sum([share * point[value] for share, point in used], ZERO) for value in range(len(points[0]))]
    )
