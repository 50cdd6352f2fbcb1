"""Taylor models of the second order (Berz and Makino 1998) enclose terms over a box of a network's rows.

A Taylor model is a quadratic in coordinates that run from -1 to 1, and a remainder that bounds its error.
What cancels between two terms cancels in their coefficients, so a faint dependence is not lost, and the
remainder falls with the cube of the box's size. Each remainder covers the rounding too.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from plg.prover.methods.networks.diagram import Array, Diagram

_ROUNDING = 2.0**-49  # of a few operations, relative to their operands
_SUMS = 1 + 1e-9  # This covers the rounding in a long sum of magnitudes.
_UNDERFLOW = 1e-280


@dataclass(frozen=True)
class TaylorModel:
    """It holds a model for each of a batch of boxes. Where nothing is known, its numbers are NaN."""

    constant: Array  # [box]
    linear: Array  # [box, coordinate]
    quadratic: Array  # [box, coordinate, coordinate], symmetric
    remainder: Array  # [box]

    @staticmethod
    def affine(constant: Array, linear: Array, remainder: Array) -> TaylorModel:
        return TaylorModel(constant, linear, np.zeros((*linear.shape, linear.shape[1])), remainder)

    @cached_property
    def bends(self) -> Array:
        """[box, coordinate]: the sum of the magnitudes in each row of the quadratic part."""
        sums: Array = abs(self.quadratic) @ np.ones(self.linear.shape[1])
        return sums

    @cached_property
    def orders(self) -> tuple[Array, Array]:
        """The greatest sizes of the linear part and of the quadratic part."""
        return abs(self.linear).sum(axis=1) * _SUMS, self.bends.sum(axis=1) * _SUMS

    @cached_property
    def spread(self) -> Array:
        spread: Array = self.orders[0] + self.orders[1] + self.remainder
        return spread

    @cached_property
    def size(self) -> Array:
        size: Array = abs(self.constant) + self.spread
        return size

    def scaled(self, factor: Array) -> TaylorModel:
        return TaylorModel(
            factor * self.constant,
            factor[:, None] * self.linear,
            factor[:, None, None] * self.quadratic,
            abs(factor) * (self.remainder + _ROUNDING * self.size),
        )

    def __neg__(self) -> TaylorModel:
        return TaylorModel(-self.constant, -self.linear, -self.quadratic, self.remainder)

    def __add__(self, other: TaylorModel) -> TaylorModel:
        return TaylorModel(
            self.constant + other.constant,
            self.linear + other.linear,
            self.quadratic + other.quadratic,
            self.remainder + other.remainder + _ROUNDING * (self.size + other.size),
        )

    def __mul__(self, other: TaylorModel) -> TaylorModel:
        (a, b), (c, d) = self.orders, other.orders
        mine, theirs = self.constant[:, None], other.constant[:, None]
        dropped = a * d + b * c + b * d + self.remainder * other.size + other.remainder * self.size
        return TaylorModel(
            self.constant * other.constant,
            mine * other.linear + theirs * self.linear,
            mine[:, None] * other.quadratic
            + theirs[:, None] * self.quadratic
            + _cross(self.linear, other.linear),
            dropped * _SUMS + _ROUNDING * self.size * other.size + _UNDERFLOW,
        )

    def __truediv__(self, other: TaylorModel) -> TaylorModel:
        """Divide as power series, and bound the error by what that leaves of the dividend."""
        (c, d), least = other.orders, abs(other.constant) - other.spread * _SUMS
        below = np.where(least > abs(other.constant) / 10, other.constant, np.nan)[:, None]
        constant = self.constant[:, None] / below
        linear = (self.linear - constant * other.linear) / below
        quadratic = self.quadratic - constant[:, None] * other.quadratic - _cross(linear, other.linear)
        a, b = (series := TaylorModel(constant[:, 0], linear, quadratic / below[:, None], 0 * least)).orders
        left = a * d + b * c + b * d + self.remainder + other.remainder * series.size
        left += _ROUNDING * (self.size + series.size * other.size) + _UNDERFLOW
        return replace(series, remainder=left / least * _SUMS)


def _cross(one: Array, other: Array) -> Array:
    half = one[:, :, None] / 2 * other[:, None, :]
    both: Array = half + half.transpose(0, 2, 1)
    return both


def expansions(
    diagram: Diagram, centres: Array, owners: Array, steps: Array, weights: Array, reads: Array
) -> list[TaylorModel]:
    """Return a model of each weighted sum of the diagram's terms, by backward induction.

    In box `b`, coordinate `i` adds a multiple of `steps[b, i]` to row `owners[i]` of `centres[b]`. The owners
    ascend, and the models hold wherever no entry is negative. Sum `s` has the `weights[b, s]`, and holds
    coordinate `i` at 0 unless it `reads[s, i]`.
    """
    (boxes, count, _), end = weights.shape, len(owners)
    constant, remainder = np.zeros((boxes, 1, count)), np.zeros((boxes, 1, count))
    linear, quadratic = np.zeros((boxes, 1, count, 0)), np.zeros((boxes, 1, count, 0, 0))
    for layer in reversed(diagram.layers):
        start, states = int(np.searchsorted(owners, layer.span.start)), len(layer.rows)
        # After the states come the moves. Each is a state with one coordinate of its row.
        movers, moved = np.nonzero(layer.rows[:, None] == owners[start:end])
        sources = np.concatenate([np.arange(states), movers])
        rates = np.concatenate([centres[:, layer.rows], steps[:, start + moved]], axis=1)[:, :, : layer.size]
        onward = np.zeros((boxes, len(sources), constant.shape[1]))
        for value, successors in enumerate(layer.successors[sources].T):
            onward[:, np.arange(len(sources)), successors] += rates[:, :, value]
        constants, linears, quadratics = (
            (onward @ each.reshape(*each.shape[:2], -1)).reshape(boxes, len(sources), *each.shape[2:])
            for each in (constant, linear, quadratic)
        )
        if len(layer.terms):
            hits = (rates[..., None] * layer.hits[sources]).sum(axis=2)
            constants += hits @ weights[:, :, layer.terms].transpose(0, 2, 1)
        own, read = end - start, reads[:, start + moved].T
        dropped = abs(onward[:, states:] @ remainder) + abs(quadratics[:, states:]).sum(axis=(3, 4))
        remainder = abs(onward[:, :states]) @ remainder
        remainder += (np.arange(states)[:, None] == movers) @ (read * dropped)
        constant, linear = constants[:, :states], np.zeros((boxes, states, count, own + linear.shape[3]))
        linear[..., own:] = linears[:, :states]
        linear[:, movers, :, moved] = (read * constants[:, states:]).swapaxes(0, 1)
        quadratic = np.zeros((*linear.shape, linear.shape[3]))
        quadratic[..., own:, own:] = quadratics[:, :states]
        quadratic[:, movers, :, moved, own:] = (read[..., None] * linears[:, states:]).swapaxes(0, 1)
        end = start
    # All the rounding is relative to the sums of magnitudes, which one more pass gives.
    largest = abs(centres) + (np.arange(centres.shape[1])[:, None] == owners) @ abs(steps)
    roundings = len(diagram.layers) * (diagram.width + diagram.vertices.shape[1]) + diagram.term_count
    errors = roundings * _ROUNDING * (abs(weights) @ diagram.measure(largest)[0][:, :, None])[:, :, 0]
    parts = (
        constant,
        linear,
        (quadratic + quadratic.swapaxes(3, 4)) / 2,
        (remainder + errors[:, None] + _UNDERFLOW) * _SUMS,
    )
    return [TaylorModel(*(part[:, 0, place] for part in parts)) for place in range(count)]
