"""A message of a credal network is a set of vectors, one for each choice of the rows behind it.

A conditional probability is a ratio of two forms that are linear in each message. So only a vector's
direction matters, and one that is a positive combination of the others can be left out (Cano and Moral 1999).
Qhull proposes which. Each is left out only once its combination has been worked out again, and what that
misses by is added to the message's error, so the bounds do not rest on Qhull.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import product
from math import prod
from typing import NamedTuple

import numpy as np

from plg.prover.budget import Budget
from plg.prover.methods.networks.diagram import Array
from plg.prover.methods.networks.tuning import HULL_BATCH, HULL_CELLS, HULL_DIMENSIONS, HULL_MISS, HULL_POINTS
from plg.semantics.errors import TooWide

type Place = tuple[int, int]  # a node and one of its rows
type Choice = tuple[Place, int]  # with the number of one of that row's extreme points
type Origin = tuple[list[Choice], list[tuple[Cloud, int]]]  # a point's own rows, and the points it came from

ROUNDING = 2.0**-52  # twice the unit, which covers the products of errors too
_SMALLEST = 1e-60  # so that a product of a few entries cannot underflow


class Cloud(NamedTuple):
    """Every choice of rows gives, within `error` of each entry, a positive combination of the points."""

    points: Array  # [point, value], with no negative entry
    error: float  # relative
    origin: Callable[[int], Origin]

    @staticmethod
    def of(vector: Array) -> Cloud:
        return Cloud(vector[None], 0.0, lambda _: ([], []))

    def choices(self, point: int) -> Iterator[Choice]:
        pending = [(self, point)]
        while pending:
            cloud, point = pending.pop()
            rows, sources = cloud.origin(point)
            yield from rows
            pending += sources


def hull(batches: Iterable[Cloud], budget: Budget) -> Cloud:
    """Return the extreme points of all the batches, which are pruned as they come."""
    held: list[Cloud] = []
    for batch in batches:
        if sum([cloud.points.size for cloud in held]) > HULL_BATCH:
            held = [_pruned(held, budget)]
        held.append(batch)
    return _pruned(held, budget)


def _pruned(clouds: list[Cloud], budget: Budget) -> Cloud:
    points = np.concatenate([cloud.points for cloud in clouds])
    kept, miss = extreme_rays(points, budget)
    if len(kept) > HULL_POINTS:
        raise TooWide
    starts = np.cumsum([0, *[len(cloud.points) for cloud in clouds]])
    homes = np.searchsorted(starts, kept, side="right") - 1
    origins = [
        clouds[home].origin(int(point - starts[home])) for home, point in zip(homes, kept, strict=True)
    ]
    points = in_range(points[kept] / points[kept].sum(axis=1, keepdims=True))
    return Cloud(points, max([cloud.error for cloud in clouds]) + miss + ROUNDING, origins.__getitem__)


def in_range(points: Array) -> Array:
    if ((points > 0) & (points < _SMALLEST)).any():
        raise TooWide
    return points


def _combined(clouds: Sequence[Cloud], width: int, budget: Budget) -> Iterator[Array]:
    """Yield [cloud, batch]: each way to take one point of every cloud. `width` cells are spent on each."""
    counts, step = [len(cloud.points) for cloud in clouds], max(1, HULL_BATCH // width)
    if width > 16 * HULL_BATCH or not 0 < prod(counts) * width < HULL_CELLS:
        raise TooWide
    for start in range(0, prod(counts), step):
        numbers = np.arange(start, min(start + step, prod(counts)))
        budget.check(30 + len(numbers) * width / 50)
        yield np.array(np.unravel_index(numbers, counts))


def _joint(clouds: Sequence[Cloud], taken: Array) -> Array:
    """Return [batch, joint value], the outer product of the points that are taken."""
    weights = np.ones((taken.shape[1], 1))
    for cloud, points in zip(clouds, taken, strict=True):
        weights = in_range((weights[:, :, None] * cloud.points[points, None]).reshape(len(points), -1))
    return weights


def _sources(clouds: Sequence[Cloud], taken: Array) -> list[tuple[Cloud, int]]:
    return list(zip(clouds, taken.tolist(), strict=True))


def _error(clouds: Sequence[Cloud], roundings: int) -> float:
    return sum([cloud.error + ROUNDING for cloud in clouds]) + roundings * ROUNDING


def times(one: Cloud, other: Cloud, budget: Budget) -> Cloud:
    """Return the products of two messages about one variable."""

    def products(taken: Array) -> Cloud:
        points = one.points[taken[0]] * other.points[taken[1]]
        return Cloud(points, _error((one, other), 0), lambda at: ([], _sources((one, other), taken[:, at])))

    return hull(map(products, _combined((one, other), one.points.shape[1], budget)), budget)


def upward(
    table: Array, places: Sequence[Place], below: Cloud, beside: Sequence[Cloud], budget: Budget
) -> Cloud:
    """Return the likelihoods that a node sends to one parent, given its own and the other parents' weights.

    The table is [that parent's value, the others' values, point, value]. Each value of the parent has rows of
    its own, so for one choice of incoming points the likelihoods fill a box, and its corners are enough.
    """
    (size, others, _, values), clouds = table.shape, (below, *beside)

    def boxes(taken: Array) -> Cloud:
        own, which = np.unique(taken[0], return_inverse=True)
        worth = np.einsum("uopv,bv->buop", table, below.points[own])
        ends = np.stack([worth.min(axis=3), worth.max(axis=3)], axis=1)
        ends = np.einsum("beuo,bo->beu", ends[which], _joint(beside, taken[1:]))
        corners = np.array(list(product((0, 1), repeat=size)))

        def origin(point: int) -> Origin:
            at, corner = divmod(point, len(corners))
            signed = worth[which[at]] * (2 * corners[corner] - 1)[:, None, None]
            chosen = signed.argmax(axis=2).ravel().tolist()
            return list(zip(places, chosen, strict=True)), _sources(clouds, taken[:, at])

        points = ends[:, corners, np.arange(size)].reshape(-1, size)
        return Cloud(points, _error(clouds, values + others + 2), origin)

    return hull(map(boxes, _combined(clouds, size * (2**size + 2 * others), budget)), budget)


def downward(table: Array, places: Sequence[Place], above: Sequence[Cloud], budget: Budget) -> Cloud:
    """Return a node's distributions, given its parents' weights. The table is [row, point, value].

    For one choice of weights they are a Minkowski sum, which is pruned as it grows. Its points all have one
    total, so there a positive combination is a convex one.
    """
    options = [np.unique(row, axis=0, return_index=True)[1] for row in table]

    def summed(taken: Array) -> Cloud:
        points, picks, misses = np.zeros((1, table.shape[2])), np.zeros((1, 0), dtype=int), 0.0
        for row, weight, own in zip(table, _joint(above, taken[:, None])[0], options, strict=True):
            own = own if weight else own[:1]
            if len(points) * len(own) > HULL_POINTS and len(points) > 1:
                kept, miss = extreme_rays(points, budget)
                points, picks, misses = points[kept], picks[kept], misses + miss
            if (cells := len(points) * len(own) * (row.shape[1] + len(table))) > 16 * HULL_BATCH:
                raise TooWide
            budget.check(30 + cells / 100)
            picks = np.column_stack([picks.repeat(len(own), axis=0), np.tile(own, len(points))])
            points = (points[:, None] + weight * row[own]).reshape(len(picks), -1)
        return Cloud(
            points,
            _error(above, 4 * len(table) ** 2) + 3 * misses,
            lambda point: (list(zip(places, picks[point].tolist(), strict=True)), _sources(above, taken)),
        )

    batches = _combined(above, len(table), budget) if above else [np.zeros((0, 1), dtype=int)]
    return hull((summed(taken) for batch in batches for taken in batch.T), budget)


def extreme_rays(points: Array, budget: Budget) -> tuple[Array, float]:
    """Return the points to keep, and how nearly, entry by entry, their combinations give all the others."""
    budget.check(100 + points.size / 8)
    scaled = points / np.maximum(points.max(axis=0), _SMALLEST)
    alive = np.flatnonzero(scaled.any(axis=1))
    scaled = scaled[alive] / scaled[alive].sum(axis=1, keepdims=True)
    kept, miss = np.ones(len(scaled), dtype=bool), 0.0
    if len(scaled) > 2 and np.ptp(scaled, axis=0).any() and (found := _combinations(scaled, budget)):
        corners, shares = found
        generators = scaled[corners]  # [point, corner, value]
        # A corner that is positive where the point is 0 has a share only by rounding.
        shares = np.where(((generators > 0) & (scaled == 0)[:, None]).any(axis=2), 0, np.maximum(shares, 0))
        made = np.einsum("pc,pcv->pv", shares, generators)
        misses = (abs(made - scaled) / np.where(scaled > 0, scaled, 1)).max(axis=1)
        kept = ~(misses <= HULL_MISS)
        kept[corners.ravel()] = True
        miss = 1.01 * misses[~kept].max(initial=0)
    distinct = np.unique(scaled[kept], axis=0, return_index=True)[1]
    return alive[kept][distinct], miss + (points.shape[1] + 8) * ROUNDING


def _combinations(points: Array, budget: Budget) -> tuple[Array, Array] | None:
    """Return, for each point, some extreme ones and the shares in which they should make it."""
    centred = points - points.mean(axis=0)
    _, spreads, axes = np.linalg.svd(centred, full_matrices=False)
    rank = max(1, int((spreads > 1e-11 * spreads[0] + 1e-14).sum()))
    flat = centred @ axes[:rank].T / spreads[:rank]
    if rank == 1 and np.ptp(flat):
        ends = np.array([flat.argmin(), flat.argmax()])
        along = (flat - flat.min()) / np.ptp(flat)
        return np.tile(ends, (len(flat), 1)), np.hstack([1 - along, along])
    if not 1 < rank <= HULL_DIMENSIONS:
        return None
    from scipy.spatial import ConvexHull, Delaunay, QhullError

    budget.check(500 + len(flat) * 3 ** (rank - 3))
    with suppress(QhullError):
        outer = ConvexHull(flat).vertices
        if len(outer) > HULL_POINTS:
            raise TooWide
        budget.check(len(outer) * 4**rank + len(flat) * rank / 3)
        mesh = Delaunay(flat[outer])
        cells = mesh.find_simplex(flat, tol=1e-12)  # One that is not found fails the test of its shares.
        maps = np.nan_to_num(mesh.transform[cells])
        shares = np.einsum("pij,pj->pi", maps[:, :rank], flat - maps[:, rank])
        return outer[mesh.simplices[cells]], np.column_stack([shares, 1 - shares.sum(axis=1)])
    return None
