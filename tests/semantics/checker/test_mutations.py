"""Proofs and theories are changed at random. Whatever still verifies must be true."""

import json
import random
from collections import Counter
from dataclasses import replace
from fractions import Fraction

import pytest
from proof_samples import SAMPLES, proof_of
from random_theories import Generator, fraction, term, text_of

import plg
from plg.grammar.proof_files import read_proof
from plg.semantics.checker.evidence import Established
from plg.semantics.checker.premises import premises_of
from plg.semantics.checker.proof_file import refusing
from plg.semantics.errors import InvalidProof
from plg.semantics.evidence.answers import Answer
from plg.semantics.language.expressions import Expression
from plg.semantics.limits import search_gap, untimed

NUDGE = Fraction(1, 10**6)


def places(node):
    """Each container in a JSON value, with each of its keys."""
    for key in list(node) if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


def changed(value, pick):
    """Another value of the same type, so that the reader lets it through to the checker."""
    if isinstance(value, bool):
        return not value
    if isinstance(value, int):
        return max(0, value + pick.choice([-3, -2, -1, 1, 2]))
    if isinstance(value, list):
        cut = pick.randrange(len(value) + 1)
        return pick.choice([value[:cut] + value[cut + 1 :], value[::-1], []])
    if isinstance(value, str) and value.lstrip("-")[:1].isdigit() and "x" not in value:
        number = Fraction(value)
        return str(pick.choice([number + NUDGE, number - NUDGE, -number, 2 * number, number / 2, 0, 1]))
    return value


def mutants(proof, pick, count):
    for _ in range(count):
        top = json.loads(proof)
        for _ in range(pick.choice([1, 1, 2])):
            node, key = pick.choice(list(places(pick.choice([top["objects"], top["objects"], top]))))
            node[key] = changed(node[key], pick)
        yield json.dumps(top)


def verified(base, proof):
    return [f.claim for f in base.verify(text=proof).findings if f.standing == "verified"]


def established(base, proof):
    """For each answer, all that the checker takes from its evidence, whatever the file goes on to claim."""
    try:
        proof_file = read_proof(proof, base.theory, untimed)
        with refusing():
            premises = premises_of(base.theory, proof_file.applicability)
    except InvalidProof:
        return
    for answer in proof_file.answers:
        known = Established(premises, answer.query.target, untimed)
        for each in answer.evidence:
            try:
                with refusing():
                    known.read([each])
            except InvalidProof:
                continue
        yield known


def assert_only_truths(base, proof, consistent, truth, counts):
    """`truth` is the range of the one query, or None if it has no value."""
    for claim in verified(base, proof):
        counts["verified"] += 1
        if not isinstance(claim, Answer):
            assert claim.consistent == consistent, proof
        elif claim.status == "undefined" or truth is None:
            assert truth is None and claim.status != "tight", proof
        else:
            lower, upper = truth
            assert claim.lower <= lower and upper <= claim.upper, proof
            if claim.status == "tight":
                assert lower - claim.lower <= search_gap(claim.lower) * (not claim.exact), proof
                assert claim.upper - upper <= search_gap(claim.upper) * (not claim.exact), proof
    for known in established(base, proof) if truth else ():
        counts["read"] += 1
        assert known.best_end(known.target, False) <= truth[0], proof
        assert known.best_end(known.target, True) >= truth[1], proof
        assert all(truth[0] <= value <= truth[1] for value in known.values.get(known.target, ())), proof
        assert set() not in known.impossible, proof


@pytest.mark.parametrize("seed", range(14))
def test_no_false_claim_about_a_linear_theory_verifies(seed):
    generator, counts = Generator(seed, 3), Counter()
    pick, statements = generator.random, generator.theory()
    event, given = generator.pair()

    def judged(statements):
        polytope = generator.polytope(statements)
        bounds = polytope.consistent() and polytope.bounds(event.worlds, given.worlds)
        base = plg.parse(f"{text_of(statements)}\nquery {term(event, given)}")
        return base, polytope.consistent(), tuple(map(fraction, bounds)) if bounds else None

    base, *truth = judged(statements)
    proof = base.proof()
    for mutant in mutants(proof, pick, 40):
        assert_only_truths(base, mutant, *truth, counts)
    for place in range(len(statements)):
        other, *truth = judged([*statements[:place], generator.statement(), *statements[place + 1 :]])
        for mutant in (proof, *mutants(proof, pick, 4)):
            assert_only_truths(other, mutant, *truth, counts)
    assert counts["verified"]


@pytest.mark.parametrize(
    ("name", "truth"),
    [
        ("product", (Fraction(7, 50), Fraction(81, 400))),  # p (0.9 - p), at 0.2 and at 0.45
        ("wide", (Fraction(0), Fraction(3, 10))),
        ("variable", (Fraction(2, 5), Fraction(1))),
    ],
)
def test_no_false_claim_verifies_where_the_range_is_known(name, truth):
    base, counts = plg.parse(SAMPLES[name]), Counter()
    for mutant in mutants(proof_of(name), random.Random(name), 40):
        assert_only_truths(base, mutant, True, truth, counts)
    assert counts["read"]


@pytest.mark.parametrize("name", SAMPLES)
def test_no_claim_can_be_made_stronger_or_turned_round(name):
    base, original = plg.parse(SAMPLES[name]), json.loads(proof_of(name))
    assert not base.verify(text=json.dumps(original | {"consistent": not original["consistent"]}))
    for answer in original["answers"]:
        if answer["holds"] is not None:
            lies = [{"holds": not answer["holds"]}, {"holds": None, "status": "undefined"}]
        elif answer["status"] == "undefined":
            lies = [{"status": "tight", "lower": "0", "upper": "1"}]
        else:
            lower, upper, loose = Fraction(answer["lower"]), Fraction(answer["upper"]), {"attained": None}
            lies = [
                loose | {"lower": str(lower + NUDGE), "status": "open", "exact": False},
                loose | {"upper": str(upper - NUDGE), "status": "open", "exact": False},
                loose | {"lower": str(lower - NUDGE)},
                loose | {"upper": str(upper + NUDGE)},
                {"attained": [str(lower - NUDGE), str(upper)]},
                loose | {"status": "undefined", "lower": None, "upper": None, "exact": False},
            ]
        for lie in lies:
            verification = base.verify(text=json.dumps(original | {"answers": [answer | lie]}))
            assert verification.findings[-1].standing == "refused", lie


@pytest.mark.parametrize(
    ("name", "stated", "instead"),
    [
        ("igor", "= 0.6", "= 0.59"),
        ("igor", "P(drunk) = 0.3", "P(drunk) <= 0.3"),
        ("igor", "= 0.6", ">= 0.6"),
        ("igor", "query P(fights)\n", "P(fights) <= 0.5\n"),
        ("igor", "query P(fights)\n", "P(other) < 0\n"),
        ("clash", "0.4", "0.2"),
        ("undefined", "= 1", ">= 0.99"),
        ("product", "indep(a, b)", "default indep(a, b)"),
        ("product", "indep(a, b)", "indep(a, b | c)"),
        ("pairs", "P(a | b) >", "P(a | b) >="),
        ("graphoid", "{b, c} | {d}", "{b, c} | d"),
        ("graphoid", "{b, c} | {d}", "{b} | {d}"),
        ("network", "d -> e }", "d -> e\n a -> e }"),
        ("network", "P(a) in [0.2, 0.3]", "P(a) in [0.2, 0.31]"),
        ("network", "query P(a | e)", "P(b) <= 0.25"),
        ("network clash", "network { a -> b -> c -> d -> e }", "default network { a -> b -> c -> d -> e }"),
        ("dropped", "fact not bird(y)", "P(bird(y)) = 0.5"),
        ("dropped", "fact not bird(y)", "fact not bird(x)"),
        ("wide", "<= 0.01", "<= 0.011"),
        ("variable", "{red, green, blue}", "{red}"),
    ],
)
def test_a_proof_does_not_fit_a_theory_that_makes_a_claim_false(name, stated, instead):
    assert stated in SAMPLES[name]
    other = plg.parse(SAMPLES[name].replace(stated, instead, 1))
    assert not other.verify(text=proof_of(name))
    for known in established(other, proof_of(name)) if other.check(repair=False).consistent else ():
        if isinstance(known.target, Expression) and (answer := other.query(known.target)).attained:
            assert known.best_end(known.target, False) <= answer.attained[0]
            assert known.best_end(known.target, True) >= answer.attained[1]


@pytest.mark.parametrize("name", ["igor", "product", "network", "dropped", "wide", "variable"])
@pytest.mark.parametrize("pruned", [False, True])
def test_no_piece_of_evidence_gives_a_bound_that_is_raised_throughout(name, pruned):
    base, top = plg.parse(SAMPLES[name]), json.loads(proof_of(name))
    lower, upper = map(Fraction, top["answers"][0]["attained"])
    for each in top["objects"]:
        if pruned and each["kind"] == "Branch":
            each |= {"steps": [], "end": None}
        for key in ("bound", "lower", "upper"):
            if isinstance(each.get(key), str) and "x" not in each[key]:
                value = Fraction(each[key])
                for end, inward in ((lower, NUDGE), (upper, -NUDGE), (-upper, NUDGE)):
                    each[key] = str(end + inward) if end and abs(value - end) < NUDGE else each[key]
    known, *_ = established(base, json.dumps(top))
    assert known.best_end(known.target, False) <= lower and known.best_end(known.target, True) >= upper


def test_a_generated_statement_is_dropped_only_on_proof():
    base, top = plg.parse(SAMPLES["dropped"]), json.loads(proof_of("dropped"))
    top["objects"][top["applicability"]]["witness"] = None
    assert "do not prove" in base.verify(text=json.dumps(top)).fault


def test_a_generated_statement_is_kept_only_on_proof():
    stated = "domain d = {x}\nforall v in d: P(fly(v) | bird(v)) = 0.9\n"
    proof = plg.parse(stated + "query P(fly(x) | bird(x))").proof()
    assert verified(plg.parse(stated + "fact not bird(x)"), proof) == []


def test_tables_that_disagree_are_no_model():
    stated = "P(a, b) >= {}\nP(not b, c) >= {}\n"
    top = json.loads(plg.parse(stated.format(0.4, 0.4)).proof())
    objects, clashing = top["objects"], plg.parse(stated.format(0.6, 0.6))
    (tree,), (witness,) = ([o for o in objects if o["kind"] == kind] for kind in ("JunctionTree", "Witness"))
    a, b, c = sorted({atom for bag in tree["bags"] for atom in bag}, key=lambda atom: objects[atom]["name"])
    tree |= {"bags": [[a, b], [b, c]], "parents": [-1, 0]}
    witness["tables"] = [[[3, 1]], [[1, 1]]]
    assert "disagrees with its parent" in clashing.verify(text=json.dumps(top)).reason


def test_a_model_of_some_statements_is_no_countermodel():
    weaker, stronger = (plg.parse(f"P(a) >= 0.2\n{more}\nquery P(a) >= 0.5") for more in ("", "P(a) >= 0.6"))
    (refuted,) = weaker.run()
    forged = json.loads(weaker.proof([replace(refuted, numerical=False)]))
    forged |= {"consistent": None, "evidence": []}
    for claim in ({}, {"status": "open"}):
        forged["answers"][0] |= claim
        assert not verified(stronger, json.dumps(forged))
    (known,) = established(stronger, json.dumps(forged))
    assert not known.models
