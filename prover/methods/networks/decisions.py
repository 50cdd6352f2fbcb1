"""This module settles an independence by the numbers of a network.

Each equation `P(x, y, z) P(z) = P(x, z) P(y, z)` is a polynomial of degree at most 2 in every row. So it
holds throughout the polytopes if it holds at their extreme points and the midpoints between those; and if
it fails anywhere it fails almost everywhere, so a few scattered models are likely to refute it.
"""

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations_with_replacement, islice, product
from math import prod
from random import Random

from plg.prover.budget import Budget
from plg.prover.methods.networks.credal import changed
from plg.prover.methods.networks.polytopes import centre, mixed
from plg.prover.methods.networks.solver import Solver
from plg.prover.methods.networks.tuning import GRID_POINTS, INDEPENDENCE_CELLS, RANDOM_MODELS, TESTED_PAIRS
from plg.semantics.checker.extensions.networks import independent_in
from plg.semantics.encoding.separation import IndependenceClaim, halves, separation
from plg.semantics.encoding.tables import Tables
from plg.semantics.evidence.answers import Evidence
from plg.semantics.evidence.graphoid import Separation
from plg.semantics.evidence.networks import NetworkCountermodel, NetworkModel
from plg.semantics.language.formulas import Variable
from plg.semantics.language.statements import mentioned


def decide(
    solver: Solver, claim: IndependenceClaim, budget: Budget
) -> tuple[bool | None, tuple[Evidence, ...]]:
    credal, parts = solver.credal, halves(separation(claim))
    free = sorted(credal.free.intersection(credal.above(mentioned(claim))))
    small = [part for part in parts if _cells(part) <= INDEPENDENCE_CELLS]
    pairs = (
        Separation(((first,), (second,)), part.given, part.condition)
        for part in parts
        if _cells(part) > INDEPENDENCE_CELLS
        for first, second in product(*part.groups)
    )
    tests = [*small, *[pair for pair in islice(pairs, TESTED_PAIRS) if _cells(pair) <= INDEPENDENCE_CELLS]]
    for model in _models(solver, free, budget):
        for part in tests:
            if not independent_in(Tables(credal.dag, model.rows), part, budget.check):
                countermodel = NetworkCountermodel(claim, part, model)
                solver.checker.check(countermodel, budget.check)
                return False, (countermodel,)

    rows = {(node, row): points for node in free for row, points in enumerate(credal.vertices[node])}
    if len(small) < len(parts) or prod([len(p) * (len(p) + 1) // 2 for p in rows.values()]) > GRID_POINTS:
        return None, ()
    grids = [list(map(centre, combinations_with_replacement(points, 2))) for points in rows.values()]
    for point in product(*grids):
        tables = Tables(credal.dag, changed(credal.inside.rows, dict(zip(rows, point, strict=True))))
        if not all(independent_in(tables, part, budget.check) for part in parts):
            return None, ()
    return True, ()


def _cells(part: Separation) -> int:
    items = (*part.groups[0], *part.groups[1], *part.given)
    return prod([item.size if isinstance(item, Variable) else 2 for item in items])


def _models(solver: Solver, free: list[int], budget: Budget) -> Iterator[NetworkModel]:
    base, credal, random = solver.model(budget), solver.credal, Random(0)
    if base is None:
        return
    yield base
    linked = credal.linked(free)
    tied = {node for side in linked for node in side.nodes}
    for _ in range(RANDOM_MODELS if free else 0):
        changes = {}
        for node in (node for node in free if node not in tied):
            for row, points in enumerate(credal.vertices[node]):
                weights = [random.randint(1, 19) for _ in points]
                changes[node, row] = mixed(points, [Fraction(weight, sum(weights)) for weight in weights])
        rows = changed(base.rows, changes)
        if model := solver.candidate(rows, budget):
            yield model
        if linked:
            from plg.prover.methods.networks.witnesses import scattered

            for moved in scattered(solver.problem(linked, None, budget), random, budget.check):
                if model := solver.candidate(changed(rows, moved), budget):
                    yield model
