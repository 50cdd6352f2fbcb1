"""Independences of groups, against closed forms and against models that were drawn first."""

import os
from fractions import Fraction as F
from math import prod, sqrt
from random import Random

import pytest
from drawn_models import Model, all_worlds, random_term, true_statement
from random_theories import ask

import plg
from plg.prover.budget import Deadline
from plg.prover.core.parts import Part
from plg.prover.core.questions import Question
from plg.prover.methods.networks.method import MergedGroups
from plg.prover.schedule import steps
from plg.semantics.checker.extensions.networks import check_network_evidence
from plg.semantics.language.formulas import Atom, Variable
from plg.semantics.language.statements import SetIndependence, Statement

SELECTED = """
let y = (x and y1) or (not x and y0)
let kept = (y and k1) or (not y and k0)
indep({k0, k1}, {x, y0, y1})
P(x, y, kept) = 0.1; P(not x, y, kept) = 0.1
P(x, not y, kept) = 0.05; P(not x, not y, kept) = 0.15
"""


def alone(question, seconds):
    for _ in steps(question, Deadline(seconds), [MergedGroups()]):
        pass
    return question.known


def test_a_selected_sample_has_a_checked_model_and_an_extreme_inside_a_curve():
    # With P(y) = t in [0.2, 0.8], P(k1) = 0.2 / t and P(k0) = 0.2 / (1 - t).
    theory = plg.parse(SELECTED)
    found = theory.query("P(k1) + 2 * P(k0)")
    assert found.status == "tight"
    assert (found.lower, found.upper) == pytest.approx((0.2 * (1 + sqrt(2)) ** 2, 2.25), abs=1e-7)
    part = Part(plg.grammar.parse(SELECTED).statements)
    (model,) = alone(Question(part), 20).evidence
    check_network_evidence(part.statements, model)


def test_a_clash_is_told_in_the_statements_as_written():
    part = Part(plg.grammar.parse(SELECTED + "P(k0) <= 0.3\nP(k1) <= 0.5").statements)
    found = alone(Question(part), 20)
    assert found.exists is False
    assert found.clash == part.statements


def test_pairs_with_a_common_cause_in_a_wide_tree():
    pairs = range(8)
    lines = [f"P(a{n}) = 0.1; P(b{n}) = 0.2; P(b{n} | a{n}) in [0.3, 0.5]" for n in pairs]
    lines.append(f"indep({', '.join(f'{{a{n}, b{n}}}' for n in pairs)})")
    found = ask("\n".join(lines), f"P({' or '.join(f'(a{n} and b{n})' for n in pairs)})")
    assert (found.lower, found.upper) == pytest.approx((1 - F("0.97") ** 8, 1 - F("0.95") ** 8), abs=1e-7)


@pytest.mark.parametrize("seed", range(int(os.environ.get("PLG_SEEDS", 16))))
def test_a_drawn_model_is_never_excluded(seed):
    random, (a, b, c, d) = Random(seed), map(Atom, "abcd")
    groups = random.choice(
        [((a, b), (c, d)), ((a, b, c), (d,)), ((a, Variable("v", tuple("xyz"))), (b,), (c,))]
    )
    variables = [variable for group in groups for variable in group]
    tables = [{tuple(w.values()): random.choice([0, 1, 2, 5, 9]) for w in all_worlds(g)} for g in groups]
    for table in tables:
        table[random.choice(list(table))] += 1

    def weight(world):
        return prod(table[tuple(map(world.get, group))] for table, group in zip(tables, groups, strict=True))

    model = Model([(world, weight(world)) for world in all_worlds(variables)])
    said = [true_statement(random, model, random.choice([variables, *groups])).claim for _ in range(5)]
    part = Part(map(Statement, [SetIndependence(groups), *said]))
    found = alone(Question(part), 0.5)
    assert found.exists is not False
    for evidence in found.evidence:
        check_network_evidence(part.statements, evidence)
    while not model.defines(term := random_term(random, variables)):
        pass
    found = alone(Question(part, term), 0.5)
    assert found.lower <= model.value(term) <= found.upper
    assert all(found.lower <= value <= found.upper for value in found.attained or ())
