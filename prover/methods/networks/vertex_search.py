"""Branch and bound maximises a weighted sum of probabilities over the extreme points of each row.

The sum is linear in each row, so no other choice does better. Backward induction lets every state of the
diagram choose for itself, which gives an upper bound. Where states that share a row disagree, branch on
that row. Many partial choices are bounded in one pass.

In floats the bound is still rigorous. Rounding is monotone, so the induction gives at least what it would
for any one choice; that sum is right but for a small relative error in each product along a path; and
`padded` has raised the weights by more than that error.
"""

from math import inf
from typing import Any, NamedTuple

import numpy as np

from plg.prover.budget import Budget, OutOfBudget
from plg.prover.core.matrix import runs
from plg.prover.methods.networks.diagram import Array, Diagram
from plg.prover.methods.networks.tuning import BATCH_CELLS, CHEAP_CELLS, NEAR_ENOUGH

_UNDECIDED = -1


class VertexOptimum(NamedTuple):
    upper: Any  # no choice gives more
    choices: Array  # [choice, row]: good ones, the best first
    work: int


def padded(diagram: Diagram, multipliers: Array, functions: Array, splits: int = 0) -> Array:
    """Return the weights of a combination of functions, raised past all rounding after so many splits."""
    per_layer = diagram.width + 4 * splits + 8
    roundings = len(diagram.layers) * per_layer + diagram.term_count + len(multipliers) + 8
    weights: Array = multipliers @ functions + roundings * 2.0**-52 * (abs(multipliers) @ abs(functions))
    return weights


def entries_of(vertices: Array, choices: Array) -> Array:
    entries: Array = vertices[np.arange(len(vertices)), choices]
    return entries


def maximise(
    diagram: Diagram,
    vertices: Array,
    weights: Array,
    budget: Budget,
    enough: Any = inf,
    work: float = inf,
) -> VertexOptimum:
    """Prove that no choice gives more than 0, or stop at one that gives more than `enough`."""
    batch = max(1, min(256, BATCH_CELLS // diagram.cells))
    pending = np.full((1, len(vertices)), _UNDECIDED)
    bounds = np.full(1, inf, dtype=vertices.dtype)
    found, values = pending[:0], bounds[:0]
    closed: list[Any] = []
    spent, exact = 0, vertices.dtype != float
    while len(pending) and not (spent and (values[0] > enough or spent > work)):
        try:
            budget.check(3 * diagram.work(min(batch, len(pending)), exact))
        except OutOfBudget:
            if spent:  # The first pass runs regardless, since there is no bound without it.
                break
        partial, pending, bounds = pending[-batch:], pending[:-batch], bounds[:-batch]
        spent += len(partial) * diagram.cells
        uppers, picks, flows, conflicts = _relax(diagram, vertices, weights[None], partial)
        choices, reached = _round(diagram, vertices, weights[None], flows, partial)
        found, values = np.concatenate([found, choices]), np.concatenate([values, reached])
        best = np.argsort(-values, kind="stable")[:16]
        found, values = found[best], values[best]

        level = values[0] + values[0] / NEAR_ENOUGH if values[0] > 0 else 0
        tied = (uppers > level) & (conflicts.max(axis=1) <= 0)
        if tied.any():  # agreeing looks free, but may lead to states that were not reached
            conflicts[tied] = _disagreements(diagram, picks, flows)[tied]
        done = (uppers <= level) | (conflicts.max(axis=1) <= 0)
        if done.any():
            closed = [max([*closed, uppers[done].max()])]
        live = np.flatnonzero(~done)
        live = live[np.argsort(uppers[live], kind="stable")]
        children, costs, above = partial[live], conflicts[live], uppers[live]
        # A pass costs much the same for a few choices as for one, so a short list branches several times.
        while len(children):
            rows = costs.argmax(axis=1)
            costs[np.arange(len(rows)), rows] = 0
            counts = diagram.counts[rows]
            children, costs, above = (np.repeat(each, counts, axis=0) for each in (children, costs, above))
            children[np.arange(len(children)), np.repeat(rows, counts)] = runs(counts)
            if len(children) * diagram.cells > CHEAP_CELLS or not (costs.max(axis=1) > 0).all() or exact:
                break
        pending, bounds = np.concatenate([pending, children]), np.concatenate([bounds, above])
    return VertexOptimum(max([*closed, *bounds]), found, spent)


def _relax(
    diagram: Diagram, vertices: Array, weights: Array, partial: Array
) -> tuple[Array, list[Array], list[Array], Array]:
    """Return the bounds, the states' picks and probabilities, and each row's cost of making them agree."""
    batch = np.arange(len(partial))[:, None]
    later, steps, underflows = np.zeros((len(partial), 1), dtype=vertices.dtype), [], []
    with np.errstate(under="call", call=lambda *_: underflows.append(True)):
        for layer in reversed(diagram.layers):
            options = vertices[layer.rows, : layer.points, : layer.size]
            worth = (layer.gains(later, weights)[:, :, None, :] * options).sum(axis=3)
            fixed, states = partial[:, layer.rows], np.arange(len(layer.rows))
            picks = np.where(fixed == _UNDECIDED, worth.argmax(axis=2), fixed)
            later = worth[batch, states, picks]
            steps.append((later[:, :, None] - worth, options[states, picks], picks))
    flows, conflicts = [np.ones((len(partial), 1), dtype=vertices.dtype)], []
    for layer, (regrets, entries, _) in zip(diagram.layers, reversed(steps), strict=True):
        flow = flows[-1][:, :, None]
        conflicts.append(layer.by_row(flow * regrets).min(axis=2))
        flows.append(layer.by_successor((flow * entries).reshape(len(partial), -1)))
    # An underflow loses less than the smallest normal float, and there are fewer than 2^60 operations.
    uppers = later[:, 0] + 2.0**-960 if underflows else later[:, 0]
    costs = np.where(partial == _UNDECIDED, np.concatenate(conflicts, axis=1), 0)
    return uppers, [picks for _, _, picks in reversed(steps)], flows[:-1], costs


def _disagreements(diagram: Diagram, picks: list[Array], flows: list[Array]) -> Array:
    """Return [batch, row], the number of points beyond one that the row's reached states pick."""
    counts = []
    for layer, picked, flow in zip(diagram.layers, picks, flows, strict=True):
        votes = (picked[:, :, None] == np.arange(layer.points)) & (flow > 0)[:, :, None]
        counts.append((layer.by_row(votes.astype(int)) > 0).sum(axis=2) - 1)
    return np.concatenate(counts, axis=1)


def _round(
    diagram: Diagram, vertices: Array, weights: Array, flows: list[Array], partial: Array
) -> tuple[Array, Array]:
    """Return whole choices and their values. From the last layer up, each row suits its mean state."""
    batch, choices = np.arange(len(partial))[:, None], partial.copy()
    later = np.zeros((len(partial), 1), dtype=vertices.dtype)
    for layer, flow in zip(reversed(diagram.layers), reversed(flows), strict=True):
        options = vertices[layer.rows, : layer.points, : layer.size]
        worth = (layer.gains(later, weights)[:, :, None, :] * options).sum(axis=3)
        # States that are not reached get a little say, in case an earlier row changes.
        say = flow + 1e-100 if flow.dtype == float else flow
        fixed, best = partial[:, layer.span], layer.by_row(say[:, :, None] * worth).argmax(axis=2)
        choices[:, layer.span] = np.where(fixed == _UNDECIDED, best, fixed)
        later = worth[batch, np.arange(len(layer.rows)), choices[:, layer.rows]]
    return choices, later[:, 0]
