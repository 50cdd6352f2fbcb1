"""Proofs under `mci` verify, and a proof of anything else is refused."""

from dataclasses import replace
from fractions import Fraction as F
from functools import cache

import pytest

import plg
from plg.grammar import parse
from plg.grammar.proof_files import read_proof
from plg.semantics.checker.proof_file import check_proof_file
from plg.semantics.evidence.proofs import Branch
from plg.semantics.limits import untimed

NIXON = "faith: P(h | a) = 0.9\nparty: P(h | b) = 0.1\n"
SPREAD = "P(h | a) in [0.1, 0.4]\nP(h | not a) = 0.6"


@cache
def proved(text, query):
    base = plg.parse(text)
    return read_proof(base.proof([base.query(query, "mci")]), base.theory, untimed)


def finding(text, file, **changes):
    answer = replace(file.answers[0], **changes)
    return check_proof_file(parse(text), replace(file, answers=(answer,)))[-1]


@pytest.mark.parametrize(
    ("text", "query", "reason"),
    [
        (NIXON, "P(h | a, b)", "2 extensions"),
        (NIXON + "prefer faith > party", "P(h | a, b)", "1 extension"),
        (NIXON, "P(h | a, x) - P(h | b, y)", "1 extension"),
        (NIXON, "P(h | a, b) >= 0.1", "2 extensions"),
        (NIXON, "P(h | a, b) >= 0.5", "2 extensions"),
        (NIXON, "P(h | a) > 0.5", "from the hard statements"),
        (NIXON, "P(h | a, not a)", "from the hard statements"),
        (SPREAD, "P(h | a, x)", "1 extension"),
        ("fact p -> b\nP(p) = 0.01", "P(p | b)", "1 extension"),
        ("default indep(a, b)\nP(a) = 0.1\nP(b) in [0.2, 0.3]", "P(a or b)", "1 extension"),
        ("default indep(a, b)", "indep(a, b)", "1 extension"),
    ],
)
def test_what_is_answered_is_verified(text, query, reason):
    file, result = proved(text, query), plg.parse(text).query(query, "mci")
    found = finding(text, file)
    assert (found.standing, found.reason) == ("verified", reason)
    assert (found.claim.status, found.claim.holds) == (result.status, result.holds)
    assert (found.claim.lower, found.claim.upper) == pytest.approx((result.lower, result.upper), abs=1e-7)


def test_a_faulty_proof_is_refused():
    file = proved(NIXON, "P(h | a, b)")
    (proof,) = file.answers[0].evidence
    first, second = proof.extensions
    (conflict,) = proof.conflicts
    narrower = tuple(replace(each, bound=F(1, 2)) for each in first.bounds)
    for changes, reason in [
        ({"extensions": (first,)}, "missing"),
        ({"conflicts": ()}, "missing"),
        ({"conflicts": (replace(conflict, defaults=conflict.defaults[:1]),)}, ""),
        ({"extensions": (first, replace(second, models=first.models))}, "breaks a default"),
        ({"extensions": (first, replace(second, models=()))}, "no model"),
        ({"extensions": (replace(first, bounds=narrower), second)}, ""),
        ({"frame": replace(proof.frame, statements=proof.frame.statements[:1])}, "other statements"),
    ]:
        found = finding(NIXON, file, evidence=(replace(proof, **changes),))
        assert found.standing == "refused" and reason in found.reason, changes
    assert finding(NIXON, file, lower=F(1, 5)).standing == "refused"
    assert finding(NIXON, file, under="hard").standing == "refused"
    assert finding(NIXON + "prefer faith > party", file).standing == "refused"


def test_a_model_must_be_open_minded_and_a_block_must_be_refuted():
    text = "fact p -> b\nP(p) = 0.01"
    file = proved(text, "P(p | b)")
    (proof,) = file.answers[0].evidence
    (extension,) = proof.extensions
    closed = tuple(replace(each, inside=each.limit, limit=None) for each in extension.models if each.limit)
    found = finding(text, file, evidence=(replace(proof, extensions=(replace(extension, models=closed),)),))
    assert "not open-minded" in found.reason
    unproved = tuple(replace(each, branch=Branch()) for each in proof.conflicts)
    assert "left open" in finding(text, file, evidence=(replace(proof, conflicts=unproved),)).reason


def test_a_query_among_too_many_atoms_is_not_covered():
    text = "".join(f"P(x{n + 1} | x{n}) = 0.5\n" for n in range(22))
    assert finding(text, proved(text, "P(x1 | x0, y)")).standing == "not covered"
