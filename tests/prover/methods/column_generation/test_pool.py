"""The pool of worlds and its proofs, made to answer theories small enough for the exact oracle."""

from collections import Counter
from dataclasses import replace
from fractions import Fraction
from itertools import product
from random import Random

import pytest
from linear_trials import hard_trial

import plg
from plg.prover import schedule
from plg.prover.core import parts
from plg.prover.methods.column_generation import certificates, pool
from plg.prover.methods.diagrams.method import DecisionDiagrams
from plg.semantics.checker.extensions.cases import CaseTables, check_cases
from plg.semantics.encoding.linear import ratio
from plg.semantics.errors import InvalidProof, TooWide
from plg.semantics.evidence.cases import UNSET, CaseBound
from plg.semantics.evidence.mixtures import WorldTables
from plg.semantics.language.formulas import And, Atom, Count, Equals, Iff, Implies, Not, Or, Variable, Xor


def refuse(error):
    def method(*_, **__):
        raise error

    return method


@pytest.fixture(params=["tree", "chains"])
def only_the_pool(request, monkeypatch, without):
    monkeypatch.setattr(parts.Part, "is_dense", lambda *_: True)
    without("Tilting")
    if request.param == "chains":
        monkeypatch.setattr(pool.TreeSearch, "__init__", refuse(TooWide))
        monkeypatch.setattr(certificates.Certifier, "_on_a_tree", refuse(TooWide))


def test_the_pool_is_sound_and_nearly_always_tight(only_the_pool):
    counts = sum((hard_trial(seed, 5, seed % 3 == 0) for seed in range(20)), Counter())
    assert counts["exact"] + counts["tight"] >= 15 and counts["open"] <= 3


def test_three_valued_truth_never_says_too_much():
    random, colour = Random(0), Variable("colour", ("red", "green", "blue"))
    scope = (Atom("a"), Atom("b"), Atom("c"), colour)

    def formula(depth):
        if not depth:
            return random.choice([*scope[:3], Equals(colour, random.choice(colour.values))])
        below = tuple(formula(random.randrange(depth)) for _ in range(3))
        count = Count(below, random.randint(-1, 4), random.randint(-1, 4))
        return random.choice(
            [Not(below[0]), And(below), Or(below), Xor(below), count, Iff(*below[:2]), Implies(*below[:2])]
        )

    cases = list(product(*[range(UNSET, variable.size) for variable in scope]))
    worlds = [case for case in cases if UNSET not in case]
    inside = [
        [all(c in (UNSET, w) for c, w in zip(case, world, strict=True)) for world in worlds] for case in cases
    ]
    tables = WorldTables(scope, cases)
    for each in (formula(3) for _ in range(150)):
        truth, known = WorldTables(scope, worlds).flags(each), CaseTables(tables)(each)
        for case, members, true, false in zip(cases, inside, *map(tables.bits, known), strict=True):
            values = {value for value, member in zip(truth, members, strict=True) if member}
            assert not (true and False in values) and not (false and True in values)
            assert true or false or UNSET in case


@pytest.fixture(scope="module")
def any_pair():
    """Two or more of 24 events hold, spelled as 276 pairs. The least chance is (Σp - 1) / 23."""
    pairs = " or ".join(f"(a{i} and a{j})" for i in range(24) for j in range(i))
    theory = plg.parse("\n".join(f"P(a{i}) = 1/20" for i in range(24)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            schedule, "METHODS", [m for m in schedule.METHODS if not isinstance(m, DecisionDiagrams)]
        )
        return theory, theory.query(f"P({pairs})")


def test_a_formula_too_wide_for_tables_gets_exact_bounds_with_a_proof(any_pair):
    theory, answer = any_pair
    assert (answer.lower, answer.upper, answer.exact) == (Fraction(1, 5) / 23, Fraction(3, 5), True)
    assert theory.verify(text=theory.proof([answer]))


def test_a_damaged_proof_by_cases_is_refused(any_pair):
    answer = any_pair[1]
    proof = next(each for each in answer.evidence if isinstance(each, CaseBound) and each.upper)
    linear, ((index, price), *others) = -ratio(answer.query.target), proof.multipliers
    check_cases(proof, linear)
    for change in [
        {"bound": proof.bound + Fraction(1, 10**12)},
        {"multipliers": ((index, price / 2), *others)},
        {"multipliers": ((99, price), *others)},
        {"splits": (UNSET,)},
        {"splits": proof.splits[:-1]},
        {"splits": (*proof.splits, UNSET)},
        {"splits": (24, UNSET, UNSET)},
        {"scope": proof.scope[:-1]},
    ]:
        with pytest.raises(InvalidProof):
            check_cases(replace(proof, **change), linear)


def test_a_dense_theory_agrees_with_its_tables(monkeypatch):
    random = Random(1)
    pairs = [random.sample(range(13), 2) for _ in range(45)]
    text = "\n".join(
        f"P(x{a} | x{b}) in [0.{random.randint(40, 49)}, 0.{random.randint(51, 60)}]" for a, b in pairs
    )
    text += "\nP(x0) = 0.5\nquery P(x1 | x2, x0)\nquery P(x3)"
    monkeypatch.setattr(parts, "DENSE_CELLS", 64)
    theory = plg.parse(text)
    listed = theory.run()
    assert theory.verify(text=theory.proof(listed))
    monkeypatch.setattr(parts, "DENSE_STATEMENTS", 0)
    assert [(a.lower, a.upper) for a in listed] == [(a.lower, a.upper) for a in plg.parse(text).run()]
    assert 0 < listed[1].lower < listed[1].upper < 1
