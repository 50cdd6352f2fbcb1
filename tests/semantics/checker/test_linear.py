"""The checker accepts real proofs and refuses damaged ones."""

from dataclasses import replace
from fractions import Fraction
from fractions import Fraction as F

import numpy as np
import pytest
from random_theories import ask

from plg.semantics.checker.linear import Distribution, PossibleWorlds
from plg.semantics.checker.trees import Bags
from plg.semantics.encoding.linear import constraints, ratio
from plg.semantics.errors import InvalidProof
from plg.semantics.evidence.proofs import Exclusion, JunctionTree, LinearBound, Witness
from plg.semantics.language.formulas import Atom

CHAIN = "P(x0) in [0.2, 0.3]\n" + "\n".join(
    f"P(x{i + 1} | x{i}) in [0.8, 0.9]\nP(x{i + 1} | not x{i}) = 0.1" for i in range(8)
)


@pytest.fixture(scope="module")
def proof():
    answer = ask(CHAIN, "P(x8)")
    bound = next(item for item in answer.evidence if isinstance(item, LinearBound))
    assert len(bound.witness.tables) > 2
    return (
        bound,
        [c for statement in bound.frame.statements for c in constraints(statement)],
        ratio(answer.query.target),
    )


def test_a_certificate_proves_its_bound_and_no_better(proof):
    bound, stated, query = proof
    certificate = bound.certificate
    worlds = PossibleWorlds(stated, certificate.exclusion)
    worlds.check_bound(query, certificate.multipliers, certificate.bound)
    assert not worlds.no_model
    with pytest.raises(InvalidProof):
        worlds.check_bound(query, certificate.multipliers, certificate.bound + F(1, 10**40))


def test_every_multiplier_matters(proof):
    bound, stated, query = proof
    worlds, multipliers = PossibleWorlds(stated, bound.certificate.exclusion), bound.certificate.multipliers
    for place, (index, value) in enumerate(multipliers):
        for changed in ((index, value * F(1001, 1000)), (index, -value), (len(stated), value), (-1, value)):
            with pytest.raises(InvalidProof):
                worlds.check_bound(
                    query, (*multipliers[:place], changed, *multipliers[place + 1 :]), bound.certificate.bound
                )


def test_a_consistent_theory_cannot_be_refuted(proof):
    bound, stated, _ = proof
    for index in range(len(stated)):
        for sign in (F(1), F(-1)):
            with pytest.raises(InvalidProof):
                PossibleWorlds(stated, Exclusion(bound.witness.tree, ((index, sign),)))


def test_a_changed_weight_spoils_a_witness(proof):
    bound, stated, query = proof
    assert Distribution(bound.witness).value(query) == bound.certificate.bound
    for place, table in enumerate(bound.witness.tables):
        for weight in (table[0][1] + 1, -table[0][1]):
            tables = list(bound.witness.tables)
            tables[place] = ((table[0][0], weight), *table[1:])
            with pytest.raises(InvalidProof):
                Distribution(replace(bound.witness, tables=tuple(tables))).check(stated, in_the_limit=True)


def test_tables_that_agree_around_a_loop_are_not_a_distribution():
    a, b, c = Atom("a"), Atom("b"), Atom("c")
    with pytest.raises(InvalidProof, match="not connected"):
        Bags(JunctionTree(((a, b), (b, c), (c, a)), (-1, 0, 1)))


@pytest.mark.parametrize("inexact", [float, np.int64])
def test_a_witness_whose_weights_could_round_or_overflow_is_refused(inexact):
    tree = JunctionTree(((Atom("a"),),), (-1,))
    assert Distribution(Witness(tree, (((0, 1), (1, 3)),))).probability(Atom("a")) == Fraction(3, 4)
    with pytest.raises(InvalidProof, match="not a distribution"):
        Distribution(Witness(tree, (((0, inexact(1)), (1, 3)),)))
