from dataclasses import replace
from fractions import Fraction

import pytest

import plg
from plg.semantics.checker.evidence import Established
from plg.semantics.checker.premises import Premises
from plg.semantics.checker.proof_file import refusing
from plg.semantics.errors import InvalidProof
from plg.semantics.evidence.diagrams import DiagramBound, DiagramModel
from plg.semantics.limits import untimed

NAMES = [f"{x}{n}" for n in range(7) for x in "ab"]
TREE = (
    f"let top = (h and a0) or {' or '.join(f'(a{n} and b{n})' for n in range(7))}\n"
    f"indep({', '.join(NAMES)})\nP(h) = 0.05\n" + "".join(f"P({x}) in [0.1, 0.2]\n" for x in NAMES)
)
NEAR = Fraction(1, 10**30)


@pytest.fixture(scope="module")
def case():
    base = plg.parse(TREE)
    return base, base.query("P(top)")


def read(case, evidence):
    base, answer = case
    with refusing():
        Established(Premises(base.theory.statements), answer.query.target, untimed).read([evidence])


def test_a_proof_file_verifies(case):
    base, answer = case
    assert answer.exact and base.verify(text=base.proof([answer]))


def test_a_damaged_bound_is_refused(case):
    proof = next(each for each in case[1].evidence if isinstance(each, DiagramBound) and each.upper)
    ((row, price),) = proof.multipliers
    read(case, proof)
    for change in [
        {"bound": proof.bound + NEAR},
        {"multipliers": ((row, price / 2),)},
        {"multipliers": ((1 - row, -price),)},
        {"splits": ()},
        {"splits": (0, -1)},
        {"order": proof.order[::-1]},
        {"order": proof.order[1:]},
        {"statements": proof.statements[:-1]},
    ]:
        with pytest.raises(InvalidProof):
            read(case, replace(proof, **change))


def test_a_damaged_model_is_refused(case):
    model = [each for each in case[1].evidence if isinstance(each, DiagramModel)][-1]
    (share, policy), *others = model.policies
    read(case, model)
    for change in [
        {"point": (Fraction(1, 5) + NEAR, *model.point[1:])},
        {"point": model.point[1:]},
        {"draws": model.draws[1:]},
        {"policies": tuple(others)},
        {"policies": ((Fraction(1), policy),)},
        {"policies": ((share, tuple(world ^ 2 for world in policy)), *others)},
    ]:
        with pytest.raises(InvalidProof):
            read(case, replace(model, **change))
