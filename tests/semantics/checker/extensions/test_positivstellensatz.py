"""The polynomials say what the claims say, and no changed certificate refutes claims that have a model."""

import random
from dataclasses import replace
from fractions import Fraction
from itertools import compress
from math import prod

import pytest
from random_claims import Claims

from plg.grammar import parse
from plg.prover.budget import Deadline
from plg.prover.core.parts import Part
from plg.prover.methods.polynomial.refuting import refutation
from plg.semantics.checker.claims import RELATIONS, meets
from plg.semantics.checker.extensions.positivstellensatz import check_argument
from plg.semantics.encoding.semialgebraic import PolynomialSystem
from plg.semantics.errors import InvalidProof
from plg.semantics.evidence.positivstellensatz import Identity, SignSplit, Summand
from plg.semantics.language.formulas import Atom
from plg.semantics.language.worlds import TruthTables
from plg.semantics.limits import untimed

SCOPE = tuple(map(Atom, "abc"))
TERMS = "P(a)", "P(b)", "P(a | b)", "P(c | a, b)", "P(not a)", "P(a, c)", "P(b | false)", "0", "1", "1/2"


def system_of(text):
    return PolynomialSystem([statement.claim for statement in parse(text).statements], untimed)


def arithmetic(pick, depth):
    if not depth:
        return pick.choice(TERMS[:6] * 3 + TERMS)
    left, right = arithmetic(pick, depth - 1), arithmetic(pick, pick.randrange(depth))
    sign = pick.choice("+-*/" if "P" in right else "+-*")
    return f"({left} {sign} {right})" if "P" in left + right else "P(c)"


@pytest.mark.parametrize("seed", range(6))
def test_a_distribution_meets_the_premises_just_when_it_meets_the_claim(seed):
    pick, truth, outcomes = random.Random(seed), TruthTables(SCOPE), set()
    for _ in range(40):
        relation = pick.choice(["=", "!=", "<", ">="])
        text = f"{arithmetic(pick, 2)} {relation} {arithmetic(pick, pick.randrange(3))}"
        text = text if pick.random() < 0.8 else Claims(pick.random(), 3).problem().theory.split("\n")[0]
        if not text:
            continue
        system, (statement,) = system_of(text), parse(text).statements
        for _ in range(8):
            weights = [pick.choice([0, 0, 1, 1, 2]) for _ in range(7)] + [1]

            def measure(formula, weights=weights):
                return Fraction(sum(compress(weights, truth.flags(formula))), sum(weights))

            masses = [mass for block in system.blocks for mass in cell_masses(block, weights)]
            met = all(
                RELATIONS[relation](sum(c * prod(masses[v] for v in m) for m, c in polynomial.terms), 0)
                for polynomial, relation, _ in system.premises
            )
            expected = meets(statement.claim, measure)
            # A certainty takes its impossible worlds out of the cells, so the premises may then say less.
            is_whole = sum(masses) == sum(weights) * len(system.blocks)
            assert expected == (met and is_whole), (text, weights)
            outcomes.add(expected)
    assert outcomes == {False, True}


def cell_masses(block, weights):
    masses = [0] * len(block.cells)
    for world, weight in enumerate(weights):
        bits = "".join(f"{world:03b}"[SCOPE.index(atom)] for atom in block.scope)
        for place, cell in enumerate(block.cells):
            masses[place] += weight * (cell >> int(bits or "0", 2) & 1)
    return masses


def mutated(node, pick):
    if isinstance(node, int):
        return pick.choice([0, -node, node + 1, node - 1])
    if isinstance(node, tuple):
        at = pick.randrange(len(node)) if node else 0
        if not node or pick.random() < 0.2:
            return node[:at] + node[at + 1 :]
        return (*node[:at], mutated(node[at], pick), *node[at + 1 :])
    name = pick.choice(list(vars(node)))
    return replace(node, **{name: mutated(getattr(node, name), pick)})


# Each pair is a clash, and a slight change that gives it a model.
@pytest.mark.parametrize(
    ("clash", "old", "new"),
    [
        ("P(a | b) > P(a); P(b | a) <= P(b)", "> P(a)", ">= P(a)"),
        ("P(a, b) - P(a) * P(b) > 1/4", ">", ">="),
        ("P(a | b) != P(a); P(b | a) = P(b)", "= P(b)", "<= P(b)"),
        ("indep(a, b | c); P(a | b, c) > P(a | c)", "indep(a, b | c)", "P(a, b | c) >= P(a | c) * P(b | c)"),
        ("P(a) * P(b) = 0; P(a) + P(b) > 1", ">", ">="),
    ],
)
def test_no_changed_certificate_refutes_claims_that_have_a_model(clash, old, new):
    pick, proof = random.Random(0), refutation(Part(parse(clash).statements), (), Deadline())
    check_argument(system_of(clash).premises, proof.argument, untimed)
    premises = system_of(clash.replace(old, new)).premises
    for count in range(150):
        argument = proof.argument
        for _ in range(count % 4):
            argument = mutated(argument, pick)
        with pytest.raises((InvalidProof, ValueError, TypeError)):
            check_argument(premises, argument, untimed)


ONE, MINUS = (((), 1),), (((), -1),)


# The premises are the whole mass, which is positive, and the weak inequality.
@pytest.mark.parametrize(
    ("forgery", "reason"),
    [
        (Identity((), 0, ()), "need not be positive"),
        (Identity((0,), -1, (Summand((0,), ONE),)), "need not be positive"),
        (Identity((1,), 1, (Summand((1,), MINUS),)), "need not be positive"),
        (Identity((0,), 1, (Summand((0,), MINUS),)), "could be negative"),
        (Identity((0,), 1, (Summand((-1,), ONE),)), "does not exist"),
        (Identity((0,), 1, ()), "do not add up"),
        (
            SignSplit((), Identity((2,), 1, ()), Identity((2,), 1, ()), Identity((2,), 1, ())),
            "need not be positive",
        ),
    ],
)
def test_each_rule_of_a_certificate_is_enforced(forgery, reason):
    with pytest.raises(InvalidProof, match=reason):
        check_argument(system_of("P(a) >= 1/2").premises, forgery, untimed)
