"""This module proves which choice of a network's rows has the greatest entropy.

At a maximum each row is the best response to the others: its entries go as `exp(gain)`, cut off at their
stated ends, where a value's gain is the entropy that is expected after it. Interval arithmetic bounds the
gains' differences over a box of rows, so every maximum in the box lies within the responses to those bounds.
That pins most rows to an end at once, and the rest contract to a point. Where they stall, the box is split.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from plg.prover.methods.entropy.tuning import ENTROPY_ERROR, ENTROPY_TIE, PAIRED_STATES, ROW_BOXES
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
    middle, doubts = (box.lows + box.highs) / 2, (box.highs - box.lows) * box.widths
    row, value = np.unravel_index(doubts.argmax(), doubts.shape)
    halves, others = [], 1 - np.eye(doubts.shape[1])
    for end in (0, 1):
        lows, highs = ends = np.stack([box.lows, box.highs])
        ends[end, row, value] = middle[row, value]
        # The entries of a row add up to 1.
        lows[row] = np.maximum(lows[row], 1 - others @ highs[row] - _ROUNDING)
        highs[row] = np.minimum(highs[row], 1 - others @ lows[row] + _ROUNDING)
        halves += [RowBox(lows, highs)] if (lows <= highs).all() else []
    return halves


def _contracted(
    diagram: Diagram, weights: Array, respond: Response, box: RowBox, tick: Tick
) -> RowBox | None:
    """Narrow each node's rows, from the last node to the first. None means that no maximum is in the box."""
    lows, highs = box.lows.copy(), box.highs.copy()
    later = _Worths(np.zeros((2, 1)), None)
    for layer, flow in zip(reversed(diagram.layers), reversed(_flows(diagram, box)), strict=True):
        tick(600 + len(layer.rows) * layer.size**2 / 2)
        own = np.s_[layer.span, : layer.size]
        hits = layer.gains(np.zeros_like(later.ends[:1]), weights[None])[0]
        if (lows[own] < highs[own]).any():
            leads = later.leads(layer.successors[:, :, None], layer.successors[:, None, :])
            leads = _greatest_mean(layer, leads + hits[:, :, None] - hits[:, None, :], flow)
            least, most = _responses(layer, leads, respond)
            lows[own], highs[own] = np.maximum(lows[own], least), np.minimum(highs[own], most)
            if (lows[own] > highs[own] * (1 + 100 * _ROUNDING)).any():
                return None
            lows[own] = np.minimum(lows[own], highs[own])
        ends, pairs = (lows[layer.rows, : layer.size], highs[layer.rows, : layer.size]), None
        if layer.size == 2 and len(layer.rows) <= PAIRED_STATES:
            tick(len(layer.rows) ** 2 / 4)
            pairs = _paired(layer, *ends, hits, later)
        later = _Worths(_worths(*ends, later.ends[:, layer.successors] + hits), pairs)
    return RowBox(lows, highs, float(later.ends[1, 0]))


class _Worths(NamedTuple):
    """What is still to come from each state of a layer."""

    ends: Array  # the least and the greatest
    pairs: Array | None  # the most by which one exceeds another, in which their common future cancels

    def leads(self, one: Array, other: Array) -> Array:
        found: Array = np.where(one == other, 0, self.ends[1, one] - self.ends[0, other])
        return found if self.pairs is None else np.minimum(found, self.pairs[one, other])


def _paired(layer: Layer, lows: Array, highs: Array, hits: Array, later: _Worths) -> Array:
    """Bound the difference of two states' worths, by coupling a two-valued node to agree where it can."""
    (both_no, only_other), (only_one, both_yes) = (
        [
            later.leads(layer.successors[:, None, v], layer.successors[:, w]) + hits[:, None, v] - hits[:, w]
            for w in (0, 1)
        ]
        for v in (0, 1)
    )
    low, high = lows[:, 1], highs[:, 1]
    rise = both_yes - both_no
    tied = np.maximum(low * rise, high * rise)
    found = np.full_like(tied, -np.inf)
    # The slopes are in each state's own entry: first where the one's is the greater, and then the other's.
    for own, other, occurs in (
        (only_one - both_no, both_yes - only_one, high[:, None] >= low),
        (both_yes - only_other, only_other - both_no, low[:, None] <= high),
    ):
        most = _of_two(np.clip(_logistic(own), low[:, None], high[:, None]), own)
        least = np.minimum(_of_two(low, -other), _of_two(high, -other))
        found = np.where(occurs, np.maximum(found, most - least), found)
    return np.asarray(both_no + np.where(layer.rows[:, None] == layer.rows, tied, found) + _ROUNDING)


def _logistic(lead: Array) -> Array:
    return np.asarray(np.exp(-np.logaddexp(0, -lead)))


def _of_two(chance: Array, lead: Array) -> Array:
    """Return the entropy of a two-valued row, and what it gains by its second value's lead."""
    rest = np.maximum(1 - chance, 0)
    return np.asarray(chance * (lead - np.log(chance + _TINY)) - rest * np.log(rest + _TINY))


def _flows(diagram: Diagram, box: RowBox) -> list[Array]:
    """Bound the probability of each layer's states. What is above the least ones must add up to the rest."""
    flows, signs = [np.ones((2, 1))], np.reshape([1, -1], (2, 1, 1))
    for layer in diagram.layers[:-1]:
        (least, most), ends = flows[-1], np.stack([box.lows, box.highs])[:, layer.rows, : layer.size]
        flow = layer.by_successor((flows[-1][:, :, None] * ends).reshape(2, -1))
        if len(layer.rows) <= PAIRED_STATES:
            steps = np.zeros((2, flow.shape[1], len(least)))
            np.add.at(steps, (slice(None), layer.successors, np.arange(len(least))[:, None]), ends)
            order = np.argsort(steps * signs, axis=2)
            rooms = (most - least)[order]
            spare = np.maximum(1 - least.sum() - _ROUNDING * signs, 0)
            taken = np.clip(spare - (rooms.cumsum(axis=2) - rooms), 0, rooms)
            flow = steps @ least + (taken * np.take_along_axis(steps, order, 2)).sum(axis=2)
        flows.append(flow)
    return flows


def _responses(layer: Layer, leads: Array, respond: Response) -> Array:
    """Return the least and the greatest of each entry. It rises with its lead over every other value."""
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
    if lows.shape[1] == 2:
        low, high, leads = lows[:, 1], highs[:, 1], gains[:, :, 1] - gains[:, :, 0]
        least = np.minimum(_of_two(low, leads[0]), _of_two(high, leads[0]))
        most = _of_two(np.clip(_logistic(leads[1]), low, high), leads[1])
        return np.asarray(gains[:, :, 0] + np.stack([least, most]))
    middle, widths = (lows + highs) / 2, highs - lows + _TINY
    slopes = gains.mean(axis=0) - np.log(middle + _TINY) - 1
    level = (slopes * widths).sum(axis=1, keepdims=True) / widths.sum(axis=1, keepdims=True)

    def worth(entries: Array, gain: Array) -> Array:
        return np.asarray(entries * (gain - level - np.log(entries + _TINY)))

    least = np.minimum(worth(lows, gains[0]), worth(highs, gains[0]))
    most = worth(np.clip(np.exp(np.minimum(gains[1] - level - 1, 0)), lows, highs), gains[1])
    return np.asarray(np.stack([least, most]).sum(axis=2) + level[:, 0])
