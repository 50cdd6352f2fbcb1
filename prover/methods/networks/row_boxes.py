"""A box of rows gives an interval to each entry that can vary, but for one in each row, which takes the rest.

Over such a box, the query and each side statement has a Taylor model. Trees that every term sees alike are
folded first. Their rows matter only through one number, and a search among them would meet a ridge of optima.
"""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from math import ceil, floor
from typing import NamedTuple

import numpy as np

from plg.prover.budget import Budget
from plg.prover.methods.networks.credal import CredalNetwork, Side
from plg.prover.methods.networks.diagram import Array, Diagram, floating
from plg.prover.methods.networks.folding import Folded, Folding
from plg.prover.methods.networks.hulls import Place
from plg.prover.methods.networks.problem import RowProblem
from plg.prover.methods.networks.taylor_models import TaylorModel, expansions
from plg.prover.methods.networks.tuning import BATCH_CELLS, FOLD_WORK, TAYLOR_CELLS, TAYLOR_COORDINATES
from plg.prover.methods.networks.witnesses import uniform
from plg.semantics.encoding.background import conjunct_set
from plg.semantics.errors import TooWide
from plg.semantics.language.expressions import (
    Expression,
    Leaf,
    Number,
    Probability,
    Sum,
    evaluate,
    probabilities,
)
from plg.semantics.language.formulas import conjoin, conjuncts
from plg.semantics.language.statements import Comparison, Relation, descending, mentioned

_FOLD_ERROR = 1e-9  # To scale each world by 1 ± so little moves a probability by less.
_MOST_BOXES = 64  # in one batch
_ROUNDING = 1e-15
GRID = 2**50  # The ends of a box are multiples of one part in so many, so its centre and rests are exact.


class Expanded(NamedTuple):
    """After the box's coordinates comes one for each term's remainder, so that those can cancel."""

    objective: TaylorModel
    constraints: list[TaylorModel]
    equations: list[bool]  # The other constraints are at least 0.
    blame: Array  # [box, term, coordinate]: a guess at its share of the term's remainder


class RowBoxes:
    def __init__(
        self, credal: CredalNetwork, sides: Sequence[Side], objective: Expression | None, budget: Budget
    ) -> None:
        claims = [side.statement.claim for side in sides]
        self._links = [descending(*link) for c in claims if isinstance(c, Comparison) for link in c.links]
        self._objective = objective or Number(Fraction(0))
        self._terms = probabilities(self._objective, *(end for a, _, b in self._links for end in (a, b)))
        if not self._terms:
            raise TooWide
        self._whole, self._folded = credal, _folded(credal, self._terms, budget)
        rows, asked = (
            (self._folded.rest.network, self._folded.terms) if self._folded else (credal, self._terms)
        )
        requisite = [rows.choices(term) for term in asked]
        free = set[int]().union(*requisite)
        if not free:
            raise TooWide
        polytopes = [
            table if node in free else [(row,) for row in rows.inside.rows[node]]
            for node, table in enumerate(rows.vertices)
        ]
        formulas = [f for term in asked for f in (term.event & term.condition, term.condition)]
        self._diagram = diagram = Diagram(rows.dag, polytopes, formulas, budget.check)
        self._base = diagram.vertices[:, 0].copy()
        owners, steps, ends, facets = [], [], [], []
        for row, points in enumerate(diagram.polytopes):
            if len(points) > 1:
                ranges = [(min(entries), max(entries)) for entries in zip(*points, strict=True)]
                last = max(range(len(ranges)), key=lambda value: ranges[value][1] - ranges[value][0])
                values = [value for value, (_, high) in enumerate(ranges) if high and value != last]
                self._base[row] = (units := np.eye(diagram.width))[last]
                owners += [row] * len(values)
                steps += [units[value] - units[last] for value in values]
                ends += [(floor(ranges[v][0] * GRID), ceil(ranges[v][1] * GRID)) for v in values]
                if len(values) > 1:
                    weights = [claim.weights for claim in credal.reading.claims.get(diagram.places[row], ())]
                    facets += [(row, each) for each in _facets(points, ranges, last, weights)]
        self._owners, self._steps, self._facets = np.array(owners, dtype=int), np.array(steps), facets
        self.root = np.array(ends, dtype=float).T / GRID  # [end, coordinate]
        nodes = [diagram.places[row][0] for row in owners]
        self._reads = np.array([[node in own for node in nodes] for own in requisite]).repeat(2, axis=0)
        cells = [
            len(x.rows) * len(formulas) * (self._owners >= x.span.start).sum() ** 2 for x in diagram.layers
        ]
        if not 0 < len(owners) <= TAYLOR_COORDINATES or max(cells) > TAYLOR_CELLS:
            raise TooWide
        self.batch = max(1, min(_MOST_BOXES, BATCH_CELLS // max(cells)))
        self._work = (sum(cells) + 20 * len(formulas) * len(owners) ** 2) / 150

    def work(self, boxes: int) -> float:
        return 5 * self._diagram.work() + 200 * len(self._terms) + boxes * self._work

    def _entries(self, points: Array) -> Array:
        owned = np.arange(len(self._base))[:, None] == self._owners
        entries: Array = self._base + owned @ (points[:, :, None] * self._steps)
        return entries

    def expanded(self, boxes: Array) -> Expanded:
        """Return the models over [box, end, coordinate]. They are NaN where a divisor comes too near 0."""
        centres, radii = self._entries(boxes.mean(axis=1)), (boxes[:, 1] - boxes[:, 0]) / 2
        steps, masses = radii[:, :, None] * self._steps, self._diagram.measure(centres)[0]
        # A term is its value at the centre, plus an excess that is small beside the term's condition.
        values, count = masses[:, ::2] / masses[:, 1::2], len(self._owners)
        weights = np.repeat(np.eye(masses.shape[1])[None], len(boxes), axis=0)
        weights[:, ::2] -= values[:, :, None] * weights[:, 1::2]
        sums = expansions(self._diagram, centres, self._owners, steps, weights, self._reads)
        zeros, error = (
            np.zeros((len(boxes), count + len(self._terms))),
            self._folded.rest.error if self._folded else 0,
        )
        models, blame = {}, []
        for place, term in enumerate(self._terms):
            change = sums[2 * place] / (condition := sums[2 * place + 1])
            model = TaylorModel.affine(values[:, place] + change.constant, zeros.copy(), zeros[:, 0])
            model.linear[:, :count], model.quadratic[:, :count, :count] = change.linear, change.quadratic
            model.linear[:, count + place] = change.remainder + error + _ROUNDING * abs(model.constant)
            models[term] = model
            shares = _share_of_product(change, condition) + _share_of_product(condition, change) + 1e-300
            blame.append(shares / shares.sum(axis=1, keepdims=True))

        def of(leaf: Leaf) -> TaylorModel:
            if isinstance(leaf, Probability):
                return models[leaf]
            assert isinstance(leaf, Number)
            numbers = np.full(len(boxes), floating(leaf.value))
            return TaylorModel.affine(numbers, zeros, _ROUNDING * abs(numbers))

        constraints = [evaluate(left, of) + -evaluate(right, of) for left, _, right in self._links]
        equations = [relation is Relation.EQUAL for _, relation, _ in self._links]
        for row, normal in self._facets:
            linear, middle = zeros.copy(), centres[:, row, : len(normal)] @ normal
            linear[:, :count] = (self._owners == row) * (steps[:, :, : len(normal)] @ normal)
            if (middle < abs(linear).sum(axis=1) * (1 - 1e-9)).any():
                errors = np.full(len(boxes), len(normal) * _ROUNDING * abs(normal).sum())
                constraints.append(TaylorModel.affine(middle, linear, errors))
                equations.append(False)
        return Expanded(evaluate(self._objective, of), constraints, equations, np.stack(blame, axis=1))

    def weights(self, point: Array, problem: RowProblem) -> Array:
        """Return weights on the extreme points of the problem's rows and coins that come near a point."""
        (entries,) = self._entries(point[None])
        masses = self._diagram.measure(entries[None])[0][0]
        values = dict(zip(self._terms, masses[::2] / masses[1::2], strict=True))
        rows, terms = dict(zip(self._diagram.places, entries, strict=True)), list(problem.program.terms)
        rows = self._unfolded(self._folded.rest, rows) if self._folded else rows
        for node, (number, _) in enumerate(problem.program.coins, len(problem.credal.dag.nodes)):
            rows[node, 0] = np.array([1 - values[terms[number]], values[terms[number]]])
        weights = uniform(problem)
        for row, (place, count) in enumerate(
            zip(problem.diagram.places, problem.diagram.counts, strict=True)
        ):
            if count > 1 and place in rows and np.isfinite(rows[place]).all():
                weights[row, :count] = _mixture(problem.diagram.vertices[row, :count], rows[place])
        return weights

    def _unfolded(self, rest: Folded, rows: dict[Place, Array]) -> dict[Place, Array]:
        """Guess the rows behind these, by moving each tree's rows in step between its extremes."""
        found = {}
        for (node, row), entries in rows.items():
            origin, points = rest.origins.get(node), rest.network.vertices[node][row]
            if isinstance(origin, list):
                found[origin[row]] = entries
            elif origin:
                shares = _mixture(np.array(points, dtype=float), entries)
                for point, share in enumerate(shares):
                    for place, choice in origin.choices(point):
                        options = self._whole.vertices[place[0]][place[1]]
                        found[place] = found.get(place, 0) + share * np.array(
                            options[choice % len(options)], float
                        )
        return {place: entries / entries.sum() for place, entries in found.items()}


def _share_of_product(one: TaylorModel, other: TaylorModel) -> Array:
    """Return [box, coordinate], how fast the product's cubic part grows with each coordinate of `one`."""
    shares: Array = abs(one.linear) * other.orders[1][:, None] + 2 * one.bends * other.orders[0][:, None]
    return shares


class _FoldedTerms(NamedTuple):
    rest: Folded
    terms: list[Probability]


def _folded(credal: CredalNetwork, terms: Sequence[Probability], budget: Budget) -> _FoldedTerms | None:
    """A message about two values has an interval of directions, so with such nodes folding loses nothing."""
    shared = frozenset.intersection(*(conjunct_set(term.condition) for term in terms))
    given = conjoin(*(part for part in conjuncts(terms[0].condition) if part in shared))
    own = [conjoin(*(part for part in conjuncts(term.condition) if part not in shared)) for term in terms]
    read = Sum(tuple(Probability(each, given) for each in (*own, *(term.event for term in terms))))
    if any(credal.dag.sizes[node] != 2 for node in credal.above(mentioned(read))):
        return None
    with suppress(TooWide):
        folding = Folding(credal, read)
        folding.fold(budget, FOLD_WORK, thin=False)
        folding.merge_roots(budget)
        if (rest := folding.rest()).error < _FOLD_ERROR:
            given = probabilities(rest.expression)[0].condition
            pairs = zip(terms, own, strict=True)
            return _FoldedTerms(rest, [Probability(term.event, given & part) for term, part in pairs])
    return None


def _facets(
    points: Sequence[Sequence[Fraction]],
    ranges: Sequence[tuple[Fraction, Fraction]],
    last: int,
    stated: Sequence[Sequence[Fraction | bool]],
) -> list[Array]:
    """Return the normals of the faces of a row's polytope that its box lacks. No model lies below one."""
    forms = {tuple(weights): None for weights in stated if sum(map(bool, weights)) > 1}
    found = []
    for form in (tuple(value == last for value in range(len(ranges))), *forms):
        totals = [sum(w * p for w, p in zip(form, point, strict=True)) for point in points]
        for sign, end in ((1, min(totals)), (-1, max(totals))):
            found.append(np.array([floating(sign * (weight - end)) for weight in form]))
    return found


def _mixture(points: Array, row: Array) -> Array:
    width = min(points.shape[1], len(row))
    points, row = points[:, :width], row[:width]
    if len(points) == 2:
        edge = points[1] - points[0]
        share = np.clip((row - points[0]) @ edge / (edge @ edge or 1), 0, 1)
        return np.array([1 - share, share])
    from scipy.optimize import nnls

    shares: Array = nnls(points.T, row)[0] + 1e-30
    shares /= shares.sum()
    return shares
