"""This module proves which choice of a network's rows has the greatest entropy.

At a maximum each row is the best response to the others: its entries go as `exp(gain)`, cut off at their
stated ends, where a value's gain is the entropy that is expected after it. Interval arithmetic bounds the
gains over a box of rows, so every maximum in the box lies within the responses to those bounds. That pins
most rows to an end at once, and the rest contract to a point. Where they stall, the box is split.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from plg.prover.methods.entropy.tuning import ENTROPY_ERROR, ENTROPY_TIE, ROW_BOXES
from plg.prover.methods.networks.diagram import Array, Diagram, Layer
from plg.semantics.limits import Tick

type Response = Callable[[Array, Layer, Array], Array]  # the best entries of some rows, from their gains

_ROUNDING = 1e-13
_TINY = 1e-300


class RowBox(NamedTuple):
    lows: Array  # [row, value]
    highs: Array
    ceiling: float = np.inf  # No rows in it are worth more.

    @property
    def widths(self) -> Array:
        widths: Array = (self.highs - self.lows) / (self.highs + self.lows + _TINY)
        return widths


def highest_peak(
    diagram: Diagram, weights: Array, respond: Response, attained: float, tick: Tick
) -> Array | None:
    """Return the only rows that maximise the entropy plus the weighted terms, if that can be proved.

    Some rows must be worth `attained`.
    """
    pending, peaks = [RowBox(diagram.vertices.min(axis=1), diagram.vertices.max(axis=1))], list[RowBox]()
    for _ in range(ROW_BOXES):
        if not pending:
            best = [peak for peak in peaks if peak.ceiling >= attained - ENTROPY_TIE * (1 + abs(attained))]
            if not best:
                return None
            hull = RowBox(np.min([p.lows for p in best], axis=0), np.max([p.highs for p in best], axis=0))
            return (hull.lows + hull.highs) / 2 if hull.widths.max() <= ENTROPY_ERROR else None
        before = pending.pop()
        box = _contracted(diagram, weights, respond, before, tick)
        if box is None or box.ceiling < attained - ENTROPY_TIE * (1 + abs(attained)):
            continue
        if box.widths.max() <= ENTROPY_ERROR / 10:
            peaks.append(box)
            attained = max(attained, box.ceiling)
        elif box.widths.sum() < 0.9 * before.widths.sum():
            pending.append(box)
        else:
            pending += _halves(box)
    return None


def _halves(box: RowBox) -> list[RowBox]:
    place = np.unravel_index(((box.highs - box.lows) * box.widths).argmax(), box.lows.shape)
    lows, highs = box.lows.copy(), box.highs.copy()
    lows[place] = highs[place] = (box.lows[place] + box.highs[place]) / 2
    return [RowBox(box.lows, highs), RowBox(lows, box.highs)]


def _contracted(
    diagram: Diagram, weights: Array, respond: Response, box: RowBox, tick: Tick
) -> RowBox | None:
    """Narrow each node's rows, from the last node to the first. None means that no maximum is in the box."""
    lows, highs = box.lows.copy(), box.highs.copy()
    later = np.zeros((2, 1))  # These are the least and the greatest worth of each state.
    flows = diagram.measure(np.stack([lows, highs]))[1]
    for layer, flow in zip(reversed(diagram.layers), reversed(flows), strict=True):
        tick(300 + len(layer.rows) * layer.size**2 / 2)
        gains, own = layer.gains(later, weights[None]), np.s_[layer.span, : layer.size]
        if (lows[own] < highs[own]).any():
            least, most = _responses(layer, gains, later, flow, respond)
            lows[own], highs[own] = np.maximum(lows[own], least), np.minimum(highs[own], most)
            if (lows[own] > highs[own] * (1 + 100 * _ROUNDING)).any():
                return None
            lows[own] = np.minimum(lows[own], highs[own])
        later = _worths(lows[layer.rows, : layer.size], highs[layer.rows, : layer.size], gains)
    return RowBox(lows, highs, float(later[1, 0]))


def _responses(layer: Layer, gains: Array, later: Array, flow: Array, respond: Response) -> Array:
    """Return the least and the greatest of each entry. It rises with its lead over every other value."""
    leads = gains[1][:, :, None] - gains[0][:, None, :]  # [state, value, other value]
    # Where two values lead to the same state, what follows cancels.
    same = layer.successors[:, :, None] == layer.successors[:, None, :]
    leads = _greatest_mean(layer, leads - same * np.ptp(later, axis=0)[layer.successors][:, :, None], flow)
    rows = np.repeat(np.arange(layer.span.start, layer.span.stop), layer.size)
    rivals = np.concatenate([leads.transpose(0, 2, 1), -leads]).reshape(-1, layer.size)
    entries = respond(rivals, layer, np.tile(rows, 2)).reshape(2, *leads.shape)
    return np.asarray(entries.diagonal(axis1=2, axis2=3))


def _greatest_mean(layer: Layer, values: Array, flow: Array) -> Array:
    """Bound the mean over each row's states, whose weights lie in intervals, by Dinkelbach's iteration."""
    least, most = flow[:, :, None, None] + 1e-200
    mean, say = np.full((1,), -np.inf), np.broadcast_to(most, values.shape)
    while True:
        better: Array = (layer.by_row((say * values)[None]) / layer.by_row(say[None]))[0]
        if (better <= mean + _ROUNDING).all():
            return np.asarray(np.maximum(mean, better))
        mean = np.maximum(mean, better)
        # A state at the mean gets its least weight, so that a heavy one cannot hide a light one above it.
        say = np.where(values > mean[layer.rows - layer.span.start] + _ROUNDING, most, least)


def _worths(lows: Array, highs: Array, gains: Array) -> Array:
    """Bound `Σ entry (gain - log entry)`. The entries sum to 1, so any level may be taken off the gains."""
    middle, widths = (lows + highs) / 2, highs - lows + _TINY
    slopes = gains.mean(axis=0) - np.log(middle + _TINY) - 1
    level = (slopes * widths).sum(axis=1, keepdims=True) / widths.sum(axis=1, keepdims=True)

    def worth(entries: Array, gain: Array) -> Array:
        return np.asarray(entries * (gain - level - np.log(entries + _TINY)))

    least = np.minimum(worth(lows, gains[0]), worth(highs, gains[0]))
    most = worth(np.clip(np.exp(np.minimum(gains[1] - level - 1, 0)), lows, highs), gains[1])
    return np.asarray(np.stack([least, most]).sum(axis=2) + level[:, 0])
