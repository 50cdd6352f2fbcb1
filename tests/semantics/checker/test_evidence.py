"""Evidence establishes only what it shows, and only of the expression that it is about."""

from dataclasses import replace
from fractions import Fraction

import pytest
from proof_samples import SAMPLES, by_subqueries

import plg
from plg.semantics.checker.evidence import Established
from plg.semantics.checker.premises import premises_of
from plg.semantics.errors import InvalidProof
from plg.semantics.evidence.proofs import Auxiliary, Subquery
from plg.semantics.language.expressions import Probability
from plg.semantics.limits import untimed

TERMS = plg.parse(SAMPLES["terms"])


def test_a_subquery_settles_the_complement_of_its_term_and_the_side_of_a_claim():
    point, interval, claim = by_subqueries(TERMS)
    assert point.checked and interval.checked and claim.checked and claim.holds
    assert (interval.lower, interval.upper) == (Fraction(7, 10), Fraction(4, 5))
    assert not replace(interval, lower=Fraction(3, 4), attained=None, exact=False, status="open").checked


def test_a_subquery_says_nothing_of_another_term():
    point, interval, _ = by_subqueries(TERMS)
    (subquery,) = interval.evidence
    assert not replace(point, evidence=interval.evidence).checked
    renamed = replace(subquery, expression=point.evidence[0].expression)
    assert not replace(point, evidence=(renamed,)).checked


@pytest.mark.parametrize(
    ("subquery", "fault"),
    [
        (Subquery(Probability(Auxiliary("value 1")), ()), "the checker's names"),
        (Subquery(TERMS.theory.queries[0].target, (Subquery(TERMS.theory.queries[1].target, ()),)), "nested"),
    ],
)
def test_a_malformed_subquery_is_refused(subquery, fault):
    with pytest.raises(InvalidProof, match=fault):
        Established(premises_of(TERMS.theory, None), None, untimed).read([subquery])
