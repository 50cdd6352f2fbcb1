"""Taylor models, and the search that uses them, against sums over the worlds and many-start search."""

from fractions import Fraction as F
from random import Random

import numpy as np
import pytest
from ordinary_theories import arithmetic, network
from row_oracles import RowOracle

from plg.grammar import parse, parse_query
from plg.prover.budget import Deadline
from plg.prover.methods.networks.engine import NetworkEngine
from plg.prover.methods.networks.row_boxes import RowBoxes
from plg.prover.methods.networks.taylor_models import TaylorModel
from plg.prover.methods.networks.taylor_search import TaylorSearch
from plg.prover.methods.networks.witnesses import ModelSearch
from plg.semantics.language.affine import stated_interval


def at(model, points):
    return model.constant + np.einsum(
        "bi,bi->b", model.linear + np.einsum("bij,bj->bi", model.quadratic, points), points
    )


def test_arithmetic_keeps_the_true_value_within_the_remainder():
    random, boxes = np.random.default_rng(0), 500
    points, models, values = random.choice([-1, 1, 0.3], (boxes, 3)), [], []
    for _ in range(3):
        bends = random.normal(0, 0.02, (boxes, 3, 3))
        linear, remainder = random.normal(0, 0.1, (boxes, 3)), random.uniform(0, 0.001, boxes)
        models.append(
            TaylorModel(random.uniform(1, 2, boxes), linear, bends + bends.swapaxes(1, 2), remainder)
        )
        values.append(at(models[-1], points) + random.choice([-1, 1], boxes) * remainder)
    for function in (lambda a, b, c: a * b + -c, lambda a, b, c: a / b, lambda a, b, c: (a + b) * c / a):
        model = function(*models)
        shares = abs(function(*values) - at(model, points)) / model.remainder
        assert np.isfinite(shares).mean() > 0.9
        assert 0.3 < np.nanmax(shares) <= 1


def test_a_divisor_that_may_be_zero_gives_no_model():
    one, wide = (TaylorModel.affine(np.ones(1), np.array([[slope]]), np.zeros(1)) for slope in (0.0, 1.0))
    assert np.isnan((one / wide).constant).all()


def tables(text, query):
    theory = parse(text)
    expression = parse_query(query, theory).target
    solver = NetworkEngine.of(theory.statements).solver_for(expression, Deadline())
    return solver, expression, RowOracle([s.claim for s in theory.statements if stated_interval(s.claim)], 2)


@pytest.mark.parametrize("seed", range(12))
def test_the_search_alone_proves_the_true_extremes_and_nothing_better(seed):
    random = Random(seed)
    solver, expression, oracle = tables(*arithmetic(random, *network(random, 5)))
    boxes, problem = (
        RowBoxes(solver.credal, [], expression, Deadline()),
        solver.problem([], expression, Deadline()),
    )
    for sign, end in zip((-1, 1), oracle.range(expression), strict=True):
        # Told of a worse model only, it must keep the boxes that hold the best.
        for short, work in ((1e-3, 50_000), (0, 2_000_000)):
            search = TaylorSearch(boxes, problem, sign, ModelSearch(problem, sign, lambda _: None))
            search.models.note(F(end - sign * short))
            search.run(Deadline(), work)
            assert search.bound >= sign * end - 1e-12
        assert search.bound <= sign * end + 1e-6


def test_a_difference_of_posteriors_peaks_inside_the_intervals():
    text = """network { h -> a, h -> b }
    P(h) in [0.1, 0.9]; P(a | h) = 0.8; P(a | not h) = 0.2
    P(b | h) in [0.5, 0.7]; P(b | not h) in [0.3, 0.4]"""
    solver, expression, _ = tables(text, "P(h | a, b) - P(h | not a, b)")
    answer = solver.bounds(expression, Deadline(20))
    assert answer.tight
    assert answer.upper == pytest.approx(0.6, abs=1e-7)  # The odds are even before `a` is read.


def test_an_irrational_model_is_proved_to_exist():
    text = """network { a, b, c }
    P(a) in [0.2, 0.9]; P(b) in [0.2, 0.9]; P(c) in [0.2, 0.9]
    P(a) = P(b); P(a, b, c) = 0.25"""
    theory = parse(text)
    found = NetworkEngine.of(theory.statements).bounds(parse_query("P(a)", theory).target, Deadline(20))
    assert found.tight
    assert (found.lower, found.upper) == pytest.approx(((0.25 / 0.9) ** 0.5, 0.9), abs=1e-7)
