"""Evidence that has been tampered with, or is about another theory, is refused."""

from dataclasses import replace
from fractions import Fraction as F

import pytest

from plg.grammar import parse, parse_query
from plg.prover.budget import Deadline
from plg.prover.methods.networks.engine import NetworkEngine
from plg.semantics.checker.extensions.networks import check_network_evidence
from plg.semantics.errors import InvalidProof
from plg.semantics.evidence.answers import Evidence
from plg.semantics.language.statements import Network

TEXT = """network { a -> b -> c }
P(a) in [0.2, 0.3]
P(b | a) in [0.1, 0.2]
P(b | not a) = 0
P(c | b) in [0.8, 0.9]
P(c | not b) in [0.05, 0.1]
"""
THEORY = parse(TEXT)
ENGINE = NetworkEngine.of(THEORY.statements)
BOUNDS, LOW, HIGH = ENGINE.bounds(parse_query("P(a | c)", THEORY).target, Deadline()).evidence
MODEL = LOW.model
a, b, c = MODEL.network.nodes


def refused(evidence, text=TEXT):
    with pytest.raises(InvalidProof):
        check_network_evidence(parse(text).statements, evidence)


def with_row(rows, node, row, *entries):
    table = (*rows[node][:row], tuple(map(F, entries)), *rows[node][row + 1 :])
    return (*rows[:node], table, *rows[node + 1 :])


def test_the_evidence_itself_passes():
    for evidence in (BOUNDS, LOW, HIGH, MODEL):
        check_network_evidence(THEORY.statements, evidence)
    assert (BOUNDS.lower, BOUNDS.upper) == (LOW.value, HIGH.value)


@pytest.mark.parametrize(
    "evidence",
    [
        Evidence(),
        replace(BOUNDS, lower=BOUNDS.lower + F(1, 10**30)),
        replace(BOUNDS, upper=BOUNDS.upper - F(1, 10**30)),
        replace(BOUNDS, network=Network((a, b, c), ((a, b),))),
        replace(BOUNDS, network=Network((c, b, a), ((a, b), (b, c)))),
        replace(LOW, value=LOW.value - F(1, 10**30)),
        replace(LOW, limit=with_row(LOW.limit, 0, 0, "0.9", "0.1")),
        replace(LOW, limit=LOW.limit[:2]),
        replace(MODEL, rows=with_row(MODEL.rows, 0, 0, "0.7", "0.2")),
        replace(MODEL, rows=with_row(MODEL.rows, 0, 0, "0.6", "0.4")),
        replace(MODEL, rows=with_row(MODEL.rows, 1, 0, "0.99", "0.01")),
        replace(MODEL, rows=MODEL.rows[:2]),
        replace(MODEL, network=Network((a, b, c), ((a, b), (a, c)))),
    ],
)
def test_tampering(evidence):
    refused(evidence)


@pytest.mark.parametrize(
    "line", ["P(c) >= 0.5", "fact c -> a", "indep(a, c)", "P(c | b, not a) >= 0", "P(z) = 0.5", "P(a) > 0.3"]
)
def test_a_model_must_meet_every_statement(line):
    refused(MODEL, TEXT + line)


def test_a_limit_must_be_approached_by_models():
    # The model meets the new statement, but the rows on the way to the limit do not.
    check_network_evidence(parse(TEXT + "P(c) <= 0.07").statements, MODEL)
    refused(LOW, TEXT + "P(c) <= 0.07")


def test_bounds_need_the_statements_that_they_rest_on():
    lines = TEXT.splitlines()
    for dropped in range(len(lines)):
        refused(BOUNDS, "\n".join(lines[:dropped] + lines[dropped + 1 :]))


def test_a_countermodel_must_break_the_claim():
    claim, true = (parse_query(text, THEORY).target for text in ("indep(a, c)", "indep(a, c | b)"))
    (countermodel,) = ENGINE.decide([claim], Deadline()).evidence
    refused(replace(countermodel, claim=true))
    refused(replace(countermodel, claim=true, part=replace(countermodel.part, condition=b)))
    refused(replace(countermodel, part=replace(countermodel.part, groups=((a,), (b,)))))
