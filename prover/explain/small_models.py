"""This module turns a model into one with few worlds and simple fractions, for a person to check.

A witness's tables are first glued into a list of worlds that has the same tables. Then weight is moved
between worlds along directions that keep every equation, until a world is emptied or an inequality is met
exactly (Carathéodory's construction). Nothing is optimised. When no direction is left, the weights solve
a square system in the statements' own numbers, which is what makes them simple.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from math import lcm
from random import Random
from typing import NamedTuple

from flint import fmpq, fmpq_mat

from plg.prover.budget import Budget, OutOfBudget
from plg.semantics.checker.claims import Measure
from plg.semantics.checker.extensions.mixtures import check_mixture
from plg.semantics.encoding.linear import Constraint, Feature, linear_part, possible
from plg.semantics.errors import InvalidProof
from plg.semantics.evidence.answers import Evidence
from plg.semantics.evidence.mixtures import Mixture, WorldTables
from plg.semantics.evidence.proofs import LinearBound, Model, Witness
from plg.semantics.language.affine import ONE
from plg.semantics.language.expressions import probabilities
from plg.semantics.language.formulas import TRUE, Formula, RandomVariable, Scope, variables_of
from plg.semantics.language.independence import mutuals
from plg.semantics.language.statements import Claim, Relation, Statement, expressions_in, mentioned
from plg.semantics.language.worlds import cell_values

MOST_VARIABLES = 30
MOST_WORLDS = 600  # to start from
MOST_ROWS = 120
ATTEMPTS = 12  # orders in which the worlds are tried
ATTEMPT_WORK = 3000  # worlds times rows, over all the attempts after the first

type World = tuple[int, ...]


class _WorldRow(NamedTuple):
    """`Σ weight value` must be `floor`, or at least that."""

    values: list[fmpq]
    floor: fmpq
    equal: bool


def small_model(
    statements: Sequence[Statement],
    assumed: Sequence[Claim],
    evidence: Sequence[Evidence],
    budget: Budget,
) -> Mixture | None:
    """Make a checked model of the statements and claims, from the first evidence that holds one."""
    claims = [*(statement.claim for statement in statements), *assumed]
    scope = tuple(dict.fromkeys(variable for claim in claims for variable in mentioned(claim)))
    if len(scope) > MOST_VARIABLES:
        return None

    def mixture(worlds: dict[World, Fraction]) -> Mixture:
        unit = lcm(*[weight.denominator for weight in worlds.values()])
        listed = sorted(worlds, reverse=True)
        weights = tuple([int(worlds[world] * unit) for world in listed])
        return Mixture(tuple(statements), scope, tuple(listed), weights, tuple(assumed))

    for worlds in _listings(evidence, scope):
        with suppress(InvalidProof):
            measure = check_mixture(mixture(worlds))
            found = [worlds, *_reductions(worlds, scope, list(_frozen(claims, measure)), budget)]
            best = mixture(min(found, key=_ugliness))
            check_mixture(best)
            return best
    return None


def _ugliness(worlds: dict[World, Fraction]) -> int:
    return 6 * len(worlds) + lcm(*[weight.denominator for weight in worlds.values()]).bit_length()


def _listings(evidence: Sequence[Evidence], scope: Scope) -> Iterator[dict[World, Fraction]]:
    for each in evidence:
        pieces: list[tuple[dict[RandomVariable, int], int]] = []
        if isinstance(each, Mixture):
            values = [dict(zip(each.scope, world, strict=True)) for world in each.worlds]
            pieces = list(zip(values, each.weights, strict=True))
        elif isinstance(each, Model | LinearBound) and each.witness:
            pieces = _glued(each.witness)
        total, worlds = sum(weight for _, weight in pieces), dict[World, Fraction]()
        for outcomes, weight in pieces:
            world = tuple([outcomes.get(variable, 0) for variable in scope])
            worlds[world] = worlds.get(world, 0) + Fraction(weight, total)
        if 0 < len(worlds) <= MOST_WORLDS:
            yield worlds


def _glued(witness: Witness) -> list[tuple[dict[RandomVariable, int], int]]:
    """Each table is laid along the worlds so far, so that it adds no more worlds than it has cells."""
    pieces = [(dict[RandomVariable, int](), sum(weight for _, weight in witness.tables[0]))]
    if sum(map(len, witness.tables)) > 4 * MOST_WORLDS:
        return []
    for bag, table in zip(witness.tree.bags, witness.tables, strict=True):
        shared = [variable for variable in bag if variable in pieces[0][0]]
        waiting: dict[World, list[tuple[dict[RandomVariable, int], int]]] = {}
        for cell, weight in table:
            outcomes = dict(zip(bag, cell_values(bag, cell), strict=True))
            waiting.setdefault(tuple([outcomes[v] for v in shared]), []).append((outcomes, weight))
        before, pieces = pieces, []
        for world, left in before:
            cells = waiting[tuple([world[variable] for variable in shared])]
            while left:
                outcomes, weight = cells.pop()
                cells += [(outcomes, weight - left)] * (weight > left)
                pieces.append((world | outcomes, min(left, weight)))
                left -= min(left, weight)
    return pieces


def _frozen(claims: Sequence[Claim], measure: Measure) -> Iterator[Constraint]:
    """Yield linear constraints that the model meets and that imply the claims, by fixing one factor each."""

    def held(whole: Formula, given: Formula, share: Fraction) -> Constraint:
        return Constraint(Feature.of([(whole, ONE), (given, -share)]), Relation.EQUAL)

    for claim in claims:
        found, is_linear = linear_part(Statement(claim))
        yield from found
        for term in () if is_linear else probabilities(*expressions_in(claim)):
            whole = term.condition & term.event
            yield held(whole, term.condition, measure(whole) / measure(term.condition))
        for x, _, z, yz, _ in (triple for mutual in mutuals(claim) for triple in mutual.triples()):
            share = measure(z & x) / (measure(z) or 1)
            yield from (held(z & x, z, share), held(yz & x, yz, share))


def _reductions(
    worlds: dict[World, Fraction], scope: Scope, constraints: list[Constraint], budget: Budget
) -> Iterator[dict[World, Fraction]]:
    constraints = list(dict.fromkeys(constraints))
    if len(constraints) > MOST_ROWS:
        return
    listed = list(worlds)
    truth, weights = WorldTables(scope, listed), [_exact(weight) for weight in worlds.values()]
    rows: list[_WorldRow] = []
    for constraint in [possible(TRUE), *constraints]:
        values = _values(constraint.feature, truth)
        floor = _round_below(_dot(values, weights)) if constraint.strict else fmpq()
        rows.append(_WorldRow(values, floor, constraint.relation is Relation.EQUAL or not rows))
    random, order = Random(0), sorted(range(len(listed)), key=lambda n: -sum(listed[n]))
    for _ in range(min(ATTEMPTS, 1 + ATTEMPT_WORK // (len(listed) * len(rows)))):
        try:
            found = _vertex(rows, {place: weights[place] for place in order}, random, budget)
        except OutOfBudget:
            return
        yield {listed[place]: Fraction(int(weight.p), int(weight.q)) for place, weight in found.items()}
        random.shuffle(order)


def are_independent(features: Sequence[Feature], evidence: Sequence[Evidence]) -> bool:
    """Whether the features are known to be linearly independent on the worlds of a model in the evidence."""
    scope = variables_of([formula for feature in features for formula, _ in feature.terms])
    if len(features) > MOST_ROWS or not (worlds := next(_listings(evidence, scope), None)):
        return False
    truth = WorldTables(scope, list(worlds))
    return fmpq_mat([_values(feature, truth) for feature in features]).rank() == len(features)


def _values(feature: Feature, truth: WorldTables) -> list[fmpq]:
    values = [fmpq()] * truth.cells
    for formula, weight in feature.terms:
        values = [v + _exact(weight) if on else v for v, on in zip(values, truth.flags(formula), strict=True)]
    return values


def _exact(value: Fraction) -> fmpq:
    return fmpq(value.numerator, value.denominator)


def _dot(values: Sequence[fmpq], weights: Sequence[fmpq]) -> fmpq:
    return sum([value * weight for value, weight in zip(values, weights, strict=True) if value], fmpq())


def _round_below(value: fmpq) -> fmpq:
    """Return the greatest of 1, 0.5, 0.2, 0.1, 0.05, ... that is no more than a positive value."""
    unit = fmpq(1)
    while unit / 5 > value:
        unit /= 10
    return next(unit / parts for parts in (1, 2, 5) if unit / parts <= value)


def _vertex(
    rows: list[_WorldRow], weights: dict[int, fmpq], random: Random, budget: Budget
) -> dict[int, fmpq]:
    slacks = [_dot([row.values[n] for n in weights], list(weights.values())) - row.floor for row in rows]
    while not budget.exhausted:
        budget.check(len(rows) * min(len(rows), len(weights)), finishing=True)
        binding = [row for row, slack in zip(rows, slacks, strict=True) if row.equal or not slack]
        places = list(weights)[: len(binding) + 1]
        reduced, rank = fmpq_mat([[row.values[place] for place in places] for row in binding]).rref()
        if rank == len(places):
            break
        free = next((n for n in range(rank) if not reduced[n, n]), rank)
        places, move = places[: free + 1], [*(-reduced[n, free] for n in range(free)), fmpq(1)]
        rates = [_dot([row.values[place] for place in places], move) for row in rows]
        options = []
        for sign in random.sample((1, -1), 2):
            emptied = min(weights[p] / abs(m) for p, m in zip(places, move, strict=True) if sign * m < 0)
            met = [slack / abs(rate) for slack, rate in zip(slacks, rates, strict=True) if sign * rate < 0]
            step = min([emptied, *met])
            options.append((step < emptied, sign * step))
        _, step = min(options, key=lambda option: option[0])
        slacks = [slack + step * rate for slack, rate in zip(slacks, rates, strict=True)]
        weights.update({place: weights[place] + step * m for place, m in zip(places, move, strict=True)})
        weights = {place: weight for place, weight in weights.items() if weight}
    return weights
