"""Extensions with interval likelihoods and reports, against a search over the worlds."""

from fractions import Fraction as F
from random import Random

import pytest
from many_starts import ManyStarts
from ordinary_theories import evidence
from random_theories import ask

from plg.grammar import parse, parse_query
from plg.semantics.language.statements import Default

TWO = """default evidential h from a, b
P(h) in [0.2, 0.4]
P(a | h) in [0.7, 0.8]; P(a | not h) in [0.2, 0.3]
P(b | h) in [0.5, 0.7]; P(b | not h) in [0.3, 0.55]
"""


def agrees_with_many_starts(text, query, starts=2):
    answer, theory = ask(text, query, "mci"), parse(text)
    assert answer.status == "tight"
    hard = [s.claim for s in theory.statements if not isinstance(s.claim, Default)]
    term = parse_query(query, theory).target
    for extension in answer.extensions:
        claims = [*hard, *(default.claim for default in extension.adopted if not default.trivial)]
        found = ManyStarts(claims, term, starts).range()
        assert found == pytest.approx([float(extension.lower), float(extension.upper)], abs=1e-4)
        for default in (each for each in extension.blocked if "passed over" not in each.reason):
            assert not list(ManyStarts([*claims, default.claim], term, starts).models())


@pytest.mark.parametrize(
    ("more", "query"),
    [
        ("", "P(h | a, b)"),
        ("P(a | r) in [0.6, 0.7]", "P(h | b, r)"),
        ("P(a | r) in [0.4, 0.45]", "P(not h | not b, r)"),
        ("P(a | r) in [0.6, 0.7]; P(b | r) in [0.1, 0.2]", "P(h | r)"),
    ],
)
def test_small_theories(more, query):
    agrees_with_many_starts(TWO + more, query)


def test_a_report_that_could_be_no_news_narrows_the_prior():
    """P(a) = 0.2 + 0.6 P(h) must lie in the reported interval."""
    text = "default evidential h from a, b\nP(a | h) = 0.8; P(a | not h) = 0.2; P(h) in [0.1, 0.9]\n"
    answer = ask(text + "P(a | r) in [0.5, 0.56]", "P(h | r)", "mci")
    assert (answer.lower, answer.upper, answer.exact) == (F(1, 2), F(3, 5), True)


def test_posteriors_in_place_of_likelihoods():
    text = "default evidential h from a, b\nP(h) = 0.2\nP(h | a) in [0.5, 0.6]; P(h | not a) in [0.1, 0.15]\n"
    agrees_with_many_starts(text + "P(h | b) in [0.3, 0.4]\nP(a | r) in [0.7, 0.8]", "P(h | b, r)")


@pytest.mark.parametrize("seed", range(12))
def test_many_pieces_are_settled(seed):
    text, query = evidence(Random(seed), 12, seed % 2)
    assert ask(text, query, "mci").status == "tight"


def test_an_expected_utility_and_odds_follow_the_posterior():
    text = TWO + "P(a | r) in [0.6, 0.7]"
    term = ask(text, "P(h | b, r)", "mci")
    for query, function in [
        ("10 * P(h | b, r) - 3 * P(not h | b, r)", lambda p: 13 * p - 3),
        ("P(h | b, r) / P(not h | b, r)", lambda p: p / (1 - p)),
    ]:
        answer = ask(text, query, "mci")
        assert answer.status == "tight"
        assert (answer.lower, answer.upper) == pytest.approx(
            (function(term.lower), function(term.upper)), abs=1e-6
        )


def test_one_uncertain_piece_alone():
    text = "default evidential h from a\nP(h) in [0.1, 0.2]\nP(a | r) in [0.6, 0.7]\n"
    agrees_with_many_starts(text + "P(a | h) in [0.7, 0.8]; P(a | not h) in [0.1, 0.2]", "P(h | r)")


def test_only_a_piece_whose_fellows_cancel_is_inherited_from():
    """The likelihood ratios are 2, 1/2, 3 and 5, so no three cancel until the last is made 1."""
    text = "default evidential h from a, b, c, d\nP(h) = 0.5\n"
    for piece, given, otherwise in ("a", 0.4, 0.2), ("b", 0.2, 0.4), ("c", 0.6, 0.2):
        text += f"P({piece} | h) = {given}; P({piece} | not h) = {otherwise}\n"
    for rate, value, classes in (0.5, F(15, 16), set()), (0.1, F(3, 4), {"c"}):
        answer = ask(f"{text}P(d | h) = {rate}; P(d | not h) = 0.1", "P(h | a, b, c, d)", "mci")
        (extension,) = answer.extensions
        assert (answer.lower, answer.upper) == (value, value)
        assert {each.name for each in extension.adopted} & {*"abcd"} == classes


@pytest.mark.parametrize("query", ["P(d | not a, c)", "P(not b | not d, a)", "P(c | d, a)"])
def test_a_rate_that_several_classes_share_agrees_with_many_starts(query):
    rows = [f"P({b} | {a}) in [0.7, 0.8]; P({b} | not {a}) in [0.1, 0.2]" for a, b in ("ab", "bc", "cd")]
    agrees_with_many_starts("\n".join(["P(a) = 0.3", *rows]), query)
