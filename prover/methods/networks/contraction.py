"""Variable elimination in floating point, with a rigorous bound on its relative error.

No number is negative, so nothing cancels. If each product on the way to a result is rounded at most n times,
its relative error is below n u / (1 - n u), in whatever order the sums are taken (Higham, Accuracy and
Stability of Numerical Algorithms, lemma 3.1). That holds unless a product underflows, and one that might is
refused. So a result of 0 is exactly 0.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from fractions import Fraction
from itertools import product
from math import frexp, inf, ldexp, prod
from random import Random
from typing import Any, NamedTuple

import numpy as np

from plg.prover.budget import SECOND, Budget
from plg.prover.methods.networks.tuning import CONTRACTION_CELLS, CONTRACTION_WORK
from plg.semantics.encoding.dag import ancestry
from plg.semantics.encoding.gates import Circuit
from plg.semantics.encoding.min_fill import eliminate, interaction_graph
from plg.semantics.encoding.point_network import PointNetwork
from plg.semantics.errors import GaveUp, TooWide
from plg.semantics.language.affine import ZERO
from plg.semantics.language.expressions import Probability
from plg.semantics.language.formulas import conjuncts
from plg.semantics.language.ranges import Range

type Array = np.ndarray[Any, Any]
type Axes = tuple[int, ...]

_ANSWER = -1  # the axis that tells whether the event holds
_SMALLEST, _SMALL = 2.0**-960, 2.0**-400
_PRODUCTS_PER_UNIT = 200  # of counted work


class OutOfRange(GaveUp):
    reason = "a probability is too small for floating point"


class _Factor(NamedTuple):
    axes: Axes
    cells: Array
    least: float  # no positive cell is smaller


class _Step(NamedTuple):
    """It multiplies two factors and sums over all but `kept`. The result takes the next number."""

    first: int
    second: int
    kept: frozenset[int]


class _Plan(NamedTuple):
    work: float
    steps: list[_Step]
    sliced: list[int]  # the steps run once for each joint value of these axes, which bounds their memory


class FloatTables:
    def __init__(self, network: PointNetwork) -> None:
        self._network = network
        self._arrays: dict[int, Array] = {}

    def range(self, term: Probability, budget: Budget) -> Range | None:
        """Return a narrow range around the term's value, or None if its condition has probability 0."""
        factors = _supported(list(self._factors(term, budget)), budget)
        sizes = {axis: size for axes, cells in factors for axis, size in zip(axes, cells.shape, strict=True)}
        if not all(sizes.values()):
            return None
        plan = _best_plan([axes for axes, _ in factors], sizes, budget)
        no, yes = ZERO, ZERO
        for state in product(*[range(sizes[axis]) for axis in plan.sliced]):
            fixed = dict(zip(plan.sliced, state, strict=True))
            more = _contracted([_sliced(*factor, fixed) for factor in factors], plan.steps, budget)
            no, yes = no + more[0], yes + more[1]
        if not no + yes:
            return None
        # An entry takes three roundings, a product one, and a sum one for each term.
        roundings = 4 * len(factors) + sum(_summed([axes for axes, _ in factors], plan.steps, sizes))
        error = Fraction(roundings, 2**53 - roundings)
        skew = (1 + error) / (1 - error)
        return Range(yes / (yes + no * skew), yes / (yes + no / skew))

    def _factors(self, term: Probability, budget: Budget) -> Iterator[tuple[Axes, Array]]:
        network, circuit = self._network, Circuit(self._network.dag)
        allowed = circuit.allowed(conjuncts(term.condition))
        asked, flags = circuit.signal(term.event)
        for node in ancestry(circuit.parents, [*allowed, asked]):
            if node in circuit.outputs:
                axes, cells = (
                    (*circuit.parents[node], node),
                    np.eye(circuit.sizes[node])[circuit.outputs[node]],
                )
            else:
                axes, cells = (*network.dag.numbers(network.tables[node].parents), node), self._array(node)
            budget.check(10 + cells.size / 10)
            axes = tuple([axis for axis in axes if circuit.sizes[axis] > 1 or axis == node])
            yield axes, cells.reshape([circuit.sizes[axis] for axis in axes])
        yield from (((node,), np.array(mask, dtype=float)) for node, mask in allowed.items())
        yield (asked, _ANSWER), np.eye(2)[list(map(int, flags))]

    def _array(self, node: int) -> Array:
        if node not in self._arrays:
            rows = self._network.tables[node].rows
            try:
                totals = np.array(list(map(sum, rows)), dtype=float)
            except OverflowError:
                raise OutOfRange from None
            self._arrays[node] = np.array(rows, dtype=float) / totals[:, None]
        return self._arrays[node]


def _supported(factors: list[tuple[Axes, Array]], budget: Budget) -> list[tuple[Axes, Array]]:
    """Leave out each value at which some factor is always 0, and then the axes that have one value left."""
    homes: dict[int, list[int]] = {}
    for place, (axes, _) in enumerate(factors):
        for axis in axes:
            homes.setdefault(axis, []).append(place)
    pending = dict.fromkeys(range(len(factors)))
    while pending:
        place, _ = pending.popitem()
        axes, cells = factors[place]
        budget.check(10 * len(axes) + cells.size / 100)
        for at, axis in enumerate(() if cells.all() else axes):
            possible = factors[place][1].any(axis=tuple([n for n in range(len(axes)) if n != at]))
            for other in () if axis == _ANSWER or possible.all() else homes[axis]:
                its, values = factors[other]
                factors[other], pending[other] = (its, values.compress(possible, its.index(axis))), None
    return [
        (tuple([axis for axis, size in zip(axes, cells.shape, strict=True) if size != 1]), cells.squeeze())
        for axes, cells in factors
    ]


def _best_plan(scopes: Sequence[Axes], sizes: dict[int, int], budget: Budget) -> _Plan:
    """Try min-fill with its ties broken at random, while that costs less than the best plan would."""
    axes, random, budget = sorted(sizes), Random(0), budget.at_most(inf)
    best = _Plan(inf, [], [])
    while budget.spent < min(best.work / 4, 3 * SECOND):
        number = {axis: place for place, axis in enumerate(axes)}
        graph = interaction_graph([[number[axis] for axis in scope] for scope in scopes])
        weights, keep = [sizes[axis] for axis in axes], (number[_ANSWER],)
        order = eliminate(graph, weights, 1 << 62, budget.check, keep, weighted=random.random() < 0.9)
        budget.check(60 * len(scopes))
        plan = _plan(scopes, [axes[place] for place in order], sizes)
        best = min(best, plan, key=lambda each: each.work)
        random.shuffle(axes)
    if best.work > CONTRACTION_WORK:
        raise TooWide
    return best


def _plan(given: Sequence[Axes], order: Sequence[int], sizes: dict[int, int]) -> _Plan:
    scopes, steps, sizes = [frozenset(axes) for axes in given], list[_Step](), dict(sizes)
    homes: dict[int, set[int]] = {axis: set() for axis in sizes}
    for place, scope in enumerate(scopes):
        for axis in scope:
            homes[axis].add(place)

    def cells(axes: Collection[int]) -> int:
        return prod([sizes[axis] for axis in axes])

    def multiply(places: Collection[int]) -> None:
        first, *others = sorted(places, key=lambda place: (cells(scopes[place]), place))
        for second in others:
            for axis in (both := scopes[first] | scopes[second]):
                homes[axis] -= {first, second}
            kept = frozenset([axis for axis in both if homes[axis] or axis == _ANSWER])
            for axis in kept:
                homes[axis].add(len(scopes))
            steps.append(_Step(first, second, kept))
            first = len(scopes)
            scopes.append(kept)

    for axis in order:
        if homes[axis]:
            multiply(homes[axis])
    multiply(set(range(len(scopes))).difference(*[step[:2] for step in steps]))
    sliced, runs = [], 1
    while large := [step.kept for step in steps if cells(step.kept) > CONTRACTION_CELLS]:
        shares = Counter[int]()
        for scope in large:
            shares.update(dict.fromkeys([a for a in scope if a != _ANSWER and sizes[a] > 1], cells(scope)))
        sliced.append(axis := max(sorted(shares), key=shares.__getitem__))
        runs, sizes[axis] = runs * sizes[axis], 1
    work = sum([_work(cells(scopes[first] | scopes[second])) for first, second, _ in steps])
    return _Plan(runs * work, steps, sliced)


def _work(products: int) -> float:
    return 30 + products / _PRODUCTS_PER_UNIT


def _summed(given: Sequence[Axes], steps: Sequence[_Step], sizes: dict[int, int]) -> Iterator[int]:
    """Yield the number of terms in each step's sums."""
    scopes = [*map(frozenset, given), *[step.kept for step in steps]]
    for first, second, kept in steps:
        yield prod([sizes[axis] for axis in (scopes[first] | scopes[second]) - kept])


def _sliced(axes: Axes, cells: Array, fixed: dict[int, int]) -> _Factor:
    cells = np.asarray(cells[tuple([fixed.get(axis, slice(None)) for axis in axes])])
    return _Factor(tuple([axis for axis in axes if axis not in fixed]), cells, _least(cells))


def _least(cells: Array) -> float:
    return float(cells.min(where=cells > 0, initial=1))


def _contracted(given: list[_Factor], steps: Sequence[_Step], budget: Budget) -> list[Fraction]:
    """Return the weights of the event's being false and true. Scaling by a power of 2 rounds nothing."""
    factors, exponent = dict(enumerate(given)), 0
    for place, (first, second, kept) in enumerate(steps, len(given)):
        one, other = factors.pop(first), factors.pop(second)
        if one.least * other.least < _SMALLEST:
            raise OutOfRange
        axes, cells = _product(one, other, kept, budget)
        shift = frexp(cells.max())[1]
        cells *= ldexp(1, -shift)
        least = ldexp(one.least * other.least, -shift - 1)
        factors[place] = _Factor(axes, cells, least if least > _SMALL else _least(cells))
        exponent += shift
    (last,) = factors.values()
    return [Fraction(weight) * Fraction(2) ** exponent for weight in last.cells.tolist()]


def _product(one: _Factor, other: _Factor, kept: frozenset[int], budget: Budget) -> tuple[Axes, Array]:
    """Multiply and sum as stacks of matrices, so that the product over all the axes is never held."""
    sizes = dict(zip((*one.axes, *other.axes), (*one.cells.shape, *other.cells.shape), strict=True))
    budget.check(_work(prod(sizes.values())))
    both = [axis for axis in one.axes if axis in other.axes]
    stack, inner = [axis for axis in both if axis in kept], [axis for axis in both if axis not in kept]
    left, right = ([a for a in each.axes if a in kept and a not in both] for each in (one, other))

    def matrices(factor: _Factor, *groups: list[int]) -> Array:
        order = [factor.axes.index(axis) for group in groups for axis in group]
        alone = [at for at in range(len(factor.axes)) if at not in order]
        cells = factor.cells.transpose([*order, *alone])
        cells = cells.sum(axis=tuple(range(len(order), cells.ndim))) if alone else cells
        return np.reshape(cells, [prod([sizes[axis] for axis in group]) for group in groups])

    rows, columns = matrices(one, stack, left, inner), matrices(other, stack, inner, right)
    axes = (*stack, *left, *right)
    return axes, (rows @ columns if inner else rows * columns).reshape([sizes[axis] for axis in axes])
