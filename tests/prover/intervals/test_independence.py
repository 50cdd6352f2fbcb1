"""Irrelevance and odds, held against distributions that factorise along a graph and no further."""

import random
from dataclasses import replace
from fractions import Fraction
from itertools import combinations
from math import prod

import pytest
from drawn_models import Model, all_worlds, around, random_formula, random_term

from plg.grammar import parse, parse_query
from plg.prover.budget import Deadline
from plg.prover.intervals.engine import IntervalEngine
from plg.semantics.checker.extensions.derivations import check_derivation
from plg.semantics.encoding.irrelevance import Irrelevance
from plg.semantics.errors import InvalidProof
from plg.semantics.evidence.derivations import Law
from plg.semantics.language import formulas as f
from plg.semantics.language.expressions import Number, Probability, Product
from plg.semantics.language.statements import (
    Comparison,
    Independence,
    Network,
    Relation,
    SetIndependence,
    Statement,
)

NODES = (f.Atom("a"), f.Atom("b"), f.Variable("v", ("x", "y", "z")), f.Atom("c"))
WORLDS = all_worlds(NODES)


def random_network(rng):
    edges = tuple(edge for edge in combinations(NODES, 2) if rng.random() < 0.35)
    rows = {}

    def chance(node, world):
        key = node, tuple(world[parent] for parent, child in edges if child == node)
        row = rows.setdefault(key, [rng.choice([0, 1, 2, 5, 9]) + (n == 1) for n in range(node.size)])
        return Fraction(row[world[node]], sum(row))

    return Network(NODES, edges), Model([(w, prod(chance(node, w) for node in NODES)) for w in WORLDS])


def independent(model, x, y, *given):
    return model.mass(x, y, *given) * model.mass(*given) == model.mass(x, *given) * model.mass(y, *given)


def true_claims(rng, network, model):
    yield network
    for _ in range(6):
        x, y, z = (random_formula(rng, [node], 1) for node in rng.sample(NODES, 3))
        y = y & random_formula(rng, NODES, 0) if rng.random() < 0.3 else y
        z = rng.choice([z, f.TRUE])
        if independent(model, x, y, z):
            yield Independence((x, y), z)
    left, right, given = rng.sample(NODES, 3)
    if all(
        independent(model, x, y, z) for x in left.outcomes for y in right.outcomes for z in given.outcomes
    ):
        yield SetIndependence(((left,), (right,)), (given,))


def test_whatever_is_shown_irrelevant_is():
    rng, shown = random.Random(0), 0
    for _ in range(40):
        network, model = random_network(rng)
        for claim in true_claims(rng, network, model):
            own = [*getattr(claim, "events", ()), getattr(claim, "condition", f.TRUE)]
            for _ in range(40):
                pool = own + [random_formula(rng, NODES, rng.choice([0, 0, 1])) for _ in range(3)]
                event, *parts = rng.sample(pool, 4)
                narrow = list(f.conjuncts(f.conjoin(*parts[: rng.randint(1, 3)])))
                wide = [part for part in narrow if rng.random() < 0.5]
                if wide != narrow and Irrelevance(claim).shows(event, wide, narrow):
                    shown += 1
                    assert independent(model, event, f.conjoin(*narrow), *wide)
    assert shown > 200


def likelihood_ratio(rng, model):
    evidence, hypothesis = (rng.choice(node.outcomes) for node in rng.sample(NODES, 2))
    own, rival = Probability(evidence, hypothesis), Probability(evidence, ~hypothesis)
    if model.defines(own) and model.defines(rival) and model.value(rival):
        ratio = Number(model.value(own) / model.value(rival))
        yield Comparison((own, Product((ratio, rival))), (Relation.EQUAL,))


def test_every_step_is_true():
    rng, laws = random.Random(1), []
    for _ in range(100):
        network, model = random_network(rng)
        terms = [
            Probability(*(random_formula(rng, NODES, 0) for _ in range(rng.randint(1, 2)))) for _ in range(6)
        ]
        claims = [around(rng, term, model.value(term)) for term in terms if model.defines(term)]
        ratios = list(likelihood_ratio(rng, model))
        query = Probability(rng.choice(terms).event, random_term(rng, NODES, 0).event)
        if ratios and rng.random() < 0.5:
            term = ratios[0].sides[0]
            query = Probability(term.condition, term.event & rng.choice([f.TRUE, *NODES[3].outcomes]))
        claims += [*ratios, *true_claims(rng, network, model)]
        statements = [Statement(claim, generated=rng.random() < 0.2) for claim in claims]
        (found,) = IntervalEngine(statements).bounds(query, Deadline(), 200).evidence
        assert all(map(model.meets, found.steps))
        laws += [step.law for step in found.steps]
    assert laws.count(Law.IRRELEVANCE) > 10
    assert laws.count(Law.ODDS) > 2


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("P(a | b) = 0.3\nindep(a, b)", "P(a)"),
        ("P(h | f) = 0.2\nP(e | h) >= 8 * P(e | not h)\nindep({e}, {f} | {h})", "P(h | e, f)"),
    ],
)
def test_a_step_needs_all_that_it_cites(text, query):
    theory = parse(text)
    engine = IntervalEngine(theory.statements)
    (found,) = engine.bounds(parse_query(query, theory).target, Deadline(), 200).evidence
    *earlier, last = found.steps
    stronger = last.bound + Fraction(1 if last.from_below else -1, 10**20)
    for change in ({"support": ()}, {"source": theory.statements[0]}, {"premises": ()}, {"bound": stronger}):
        with pytest.raises(InvalidProof):
            check_derivation(theory.statements, replace(found, steps=(*earlier, replace(last, **change))))
