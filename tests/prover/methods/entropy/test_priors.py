"""`prior`, against the rules of updating and against a search over the worlds."""

from math import log
from random import Random

import numpy as np
import pytest
from many_starts import ManyStarts
from ordinary_theories import network, scattered

import plg
from plg.grammar import parse, parse_query
from plg.grammar.printing import theory_text
from plg.semantics.errors import InputError
from plg.semantics.language.worlds import cell_values

TEST = "P(ill) = 0.01\nP(positive | ill) = 0.9\nP(positive | not ill) = 0.1\n"


@pytest.fixture
def updated(tmp_path):
    def load(prior, text):
        (tmp_path / "old.plg").write_text(prior)
        (tmp_path / "new.plg").write_text(f'prior "old.plg"\n{text}')
        return plg.load(tmp_path / "new.plg")

    return load


def me(base, query):
    result = base.query(query, "me")
    assert result.status == "tight"
    return pytest.approx(float(result.lower), rel=1e-8)


def test_bayes_and_jeffrey(updated):
    assert me(updated(TEST, ""), "P(positive)") == 0.108
    assert me(updated(TEST, "fact positive"), "P(ill)") == 1 / 12
    assert me(updated(TEST, "P(positive) = 0.7"), "P(ill)") == 0.7 / 12 + 0.3 / 892
    assert me(updated(TEST, "P(positive) <= 0.5\nP(other) = 0.2"), "P(ill, other)") == 0.002


def test_judy_benjamin(updated):
    base = updated("P(red) = 0.5\nP(hq | red) = 0.5\nP(hq | not red) = 0.5", "P(hq | red) = 3/4")
    odds = np.exp(-(0.75 * log(1.5) + 0.25 * log(0.5)))
    assert me(base, "P(red)") == odds / (1 + odds)


def test_the_other_semantics_read_only_the_names(updated):
    base = updated("variable c in {r, g, b}\nlet warm = c = r\nP(warm) = 0.9", "P(c = g) = 0.5")
    assert (base.query("P(warm)").upper, me(base, "P(warm)")) == (0.5, 0.5 * 0.9 / 0.95)


def test_a_large_network_is_conditioned_as_by_a_query(updated):
    text, _ = network(Random(1), 40)
    expected = plg.parse(text).query("P(v20 | v22, not v25, v3)", "me").lower
    assert me(updated(text, "fact v22, not v25, v3"), "P(v20)") == float(expected)


@pytest.mark.parametrize("more", ["", "\nindep(v0, v3)"])
@pytest.mark.parametrize("seed", range(2))
def test_against_a_search_over_worlds(updated, seed, more):
    (prior, _), (text, query) = scattered(Random(seed), 4, 0), scattered(Random(seed + 9), 4, 0)
    theory, old = parse(text + more), plg.parse(prior)
    search = ManyStarts([each.claim for each in theory.statements], parse_query(query, theory).target, 2)
    worlds = [zip(search.scope, cell_values(search.scope, cell), strict=True) for cell in range(16)]
    logs = [log(old.query(f"P({', '.join(str(v.outcomes[n]) for v, n in w)})", "me").lower) for w in worlds]
    found = updated(prior, text + more).query(query, "me")
    assert float(found.lower) == pytest.approx(search.at_greatest_entropy(np.array(logs)), abs=1e-5)


def test_priors_chain(updated, tmp_path):
    (tmp_path / "oldest.plg").write_text(TEST)
    base = updated('prior "oldest.plg"\nP(positive) = 0.5', "fact not positive")
    assert me(base, "P(ill)") == 1 / 892


@pytest.mark.parametrize(
    ("prior", "text", "message"),
    [
        ("fact a -> b", "P(c) = 0.5\nP(a, not b) = 0.1", r"impossible.*that `P\(a, not b\) = 0.1` needs"),
        ("P(a) = 0.1\nP(a) = 0.2", "", "the prior is inconsistent"),
        ('prior "new.plg"', "", "cycle"),
        ("param p\nP(a) = p", "", "has no value"),
        ("P(a) = 0.1", "prior igor", "another prior"),
    ],
)
def test_errors(updated, prior, text, message):
    with pytest.raises(InputError, match=message):
        updated(prior, text).query("P(a)", "me")


def test_it_prints_and_leaves_the_word_free(updated, tmp_path):
    updated(TEST, "fact positive")
    theory = parse((tmp_path / "new.plg").read_text(), str(tmp_path / "new.plg"))
    assert parse(theory_text(theory)) == theory != parse("fact positive")
    assert len(parse("prior ~> b\nprior: P(prior) = 0.2\nparam prior = 0.5\nprior = P(c)").statements) == 3
