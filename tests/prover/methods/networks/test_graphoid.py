import os
from dataclasses import replace
from random import Random

import pytest
import z3
from random_networks import WorldOracle

from plg.grammar import parse, parse_query
from plg.prover.budget import Deadline
from plg.prover.explain.separations import separation_lines
from plg.prover.methods.networks.engine import NetworkEngine
from plg.prover.methods.networks.graphoid import derive
from plg.semantics.checker.extensions.graphoid import check_independence_proof
from plg.semantics.checker.extensions.networks import check_network_evidence
from plg.semantics.errors import InvalidProof
from plg.semantics.evidence.graphoid import Separation

CONTRACTION = "indep({a}, {b})\nindep({a}, {c} | {b})"
LONG = "\n".join(
    f"indep({{x{n}}}, {{{', '.join(f'x{m}' for m in range(n - 1))}}} | {{x{n - 1}}})" for n in range(2, 30)
)


def derived(text, query):
    theory = parse(text)
    return derive(theory.statements, parse_query(query, theory).target, Deadline(20))


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("network { a -> b -> c }", "indep(a, c | not b)"),
        ("network { a -> c, b -> c, c -> d }", "indep({a, b}, {d} | {c})"),
        ("network { a -> b -> c -> d }", "indep(a, d | b, c or d)"),
        ("indep(a, b, c, d)", "indep(a or b, c xor d)"),
        ("indep(a, b, c, d)", "indep(d, not a, c | b)"),
        ("indep(a and b, c | z)", "indep(not c, not (a and b) | z)"),
        ("indep({a, b}, {c} | {d}, z)", "indep(a, c | z, b, not d)"),
        (CONTRACTION, "indep(a, b -> c)"),
        (CONTRACTION + "\nindep(b, c)", "indep(a, b, c)"),
        ("indep({a}, {b} | z)\nindep({a}, {c} | {b}, z)\nindep(p, q)", "indep(a, c | z)"),
        ("indep(a, b | c)\nindep(a, b | not c)", "indep({a}, {b} | {c})"),
        ("indep(a, b | c)\nindep(a, b | not c)\nindep(a, c)", "indep(a, b)"),
        (LONG, "indep(x0, x29 | x11)"),
        ("P(a) = 0.5", "indep(a, b | a)"),
    ],
)
def test_what_follows_is_derived(text, query):
    assert derived(text, query)


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("network { a -> c, b -> c, c -> d }", "indep(a, b | d)"),
        ("network { a -> b -> c }", "indep(a, c | b, tall)"),
        ("variable v in {r, g, y}\nnetwork { a -> v -> c }", "indep(a, c | v != r)"),
        ("indep(a, b | c)", "indep(a, b | not c)"),
        ("indep(a, b)\nindep(a, c)", "indep(a, b and c)"),
        ("indep(a, b)\nindep(a, c | b)", "indep(a, c)"),
        ("indep(a and b, c)", "indep(a, c)"),
        ("indep(a, b, c)", "indep(a, b | a or b)"),
        ("indep({a}, {b} | {c})\nindep({a}, {c} | {b})", "indep(a, b)"),  # intersection needs positivity
        ("default indep(a, b)", "indep(a, b)"),
    ],
)
def test_what_does_not_follow_is_not(text, query):
    assert derived(text, query) is None


def test_a_derivation_reads_as_numbered_lines():
    assert separation_lines(derived(CONTRACTION, "indep(a, c)")) == [
        "1. indep({a}, {b})    [stated: line 1]",
        "2. indep({a}, {c} | {b})    [stated: line 2]",
        "3. indep({a}, {c, b})    [contraction, from 1 and 2]",
        "4. indep({a}, {c})    [decomposition, from 3]",
    ]


def test_corrupt_derivations_are_refused():
    theory, proof = parse(CONTRACTION), derived(CONTRACTION, "indep(a, c)")
    false = parse_query("indep(b, c)", theory).target
    wrong = Separation(tuple((event,) for event in false.events))
    corrupt = [replace(proof, claim=false), replace(proof, conclusions=())]
    for place, step in enumerate(proof.steps):
        for change in ({"conclusion": wrong}, {"rule": "magic"}, {"premises": (place,)}):
            steps = (*proof.steps[:place], replace(step, **change), *proof.steps[place + 1 :])
            corrupt.append(replace(proof, steps=steps))
    for bad in corrupt:
        with pytest.raises(InvalidProof):
            check_independence_proof(theory.statements, bad)
    with pytest.raises(InvalidProof):
        check_independence_proof(theory.statements[:1], proof)


def random_independence(random, names):
    first, second, *rest = random.sample(names, len(names))
    given = [name for name in rest if random.random() < 0.5]
    if random.random() < 0.6:
        second = ", ".join([second, *[name for name in rest if name not in given and random.random() < 0.5]])
        return f"indep({{{first}}}, {{{second}}}" + (f" | {{{', '.join(given)}}})" if given else ")")
    first = random.choice([first, f"{first} or {rest[0]}", f"not {first}"])
    return f"indep({first}, {second} | {', '.join(random.choice(['', 'not ']) + g for g in given) or 'true'})"


def test_no_derived_independence_has_a_countermodel():
    random, confirmed = Random(1), 0
    for _ in range(4 * int(os.environ.get("PLG_SEEDS", 30))):
        theory = parse("\n".join(random_independence(random, "abc") for _ in range(3)))
        claim = parse_query(random_independence(random, "abc"), theory).target
        if derive(theory.statements, claim, Deadline(20)):
            oracle = WorldOracle(theory.statements, claim, milliseconds=50)
            verdict = oracle.satisfiable(z3.Not(oracle.claim(claim)))
            assert not verdict
            confirmed += verdict is False
    assert confirmed > 5


@pytest.mark.parametrize(
    ("text", "query", "holds"),
    [
        ("network { a -> b -> c }", "indep(a, c | b)", True),
        ("network { a -> b -> c }", "indep(a, c)", False),
        ("network { a -> c, b -> c }\nP(c) = 0.3", "indep({a}, {b} | {c})", False),
        ("network { a -> b }\nP(b | a) = 0.3\nP(b | not a) = 0.3", "indep(a, b)", True),
        ("network { a -> b }\nP(b | a) = 0.3\nP(b | not a) in [0.3, 0.4]", "indep(a, b)", False),
        ("indep(a, b)\nP(a) = 0.5", "indep(b, a xor b)", True),
        ("indep(a, b)\nP(a) = 0.5\nP(b) = 0.5", "indep(a, b, a xor b)", False),
        ("indep(a, b)", "indep(a, tall)", False),
    ],
)
def test_independence_is_decided(text, query, holds):
    theory = parse(text)
    found = NetworkEngine.of(theory.statements).decide([parse_query(query, theory).target], Deadline(20))
    assert found.holds is holds
    if not holds:
        check_network_evidence(theory.statements, *found.evidence)
