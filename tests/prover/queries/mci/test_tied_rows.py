"""Inheritance that ties the rows of a network, against many-start search over those rows."""

from random import Random

import pytest
from ordinary_theories import arithmetic, diagnosis, evidence, network
from random_theories import ask
from row_oracles import assert_extensions_agree


def faint(text):
    """Bring each row near to the others of its table, so that a cause may have no effect."""
    random = Random(text)
    lines = [line.partition(" in [") for line in text.split("\n")]
    starts = [random.randint(30, 45) for _ in lines]
    return "\n".join(
        f"{term} in [0.{start}, 0.{start + 9}]" if ends and "|" in term else term + word + ends
        for (term, word, ends), start in zip(lines, starts, strict=True)
    )


def inherits(answer):
    return any(d.reference_class and not d.trivial for each in answer.extensions for d in each.adopted)


@pytest.mark.parametrize("seed", [0, 1, 2, 4, 5])
def test_default_networks(seed):
    text, query = network(Random(seed), 4, "default ")
    assert inherits(assert_extensions_agree(faint(text), query, starts=6))


@pytest.mark.parametrize("seed", range(2))
def test_pieces_that_cancel_for_a_many_valued_hypothesis(seed):
    text, _ = diagnosis(Random(seed), 2)
    assert inherits(assert_extensions_agree(faint(text), "P(d = d1 | e0, not e1)", starts=2))


@pytest.mark.parametrize("seed", range(2))
def test_arithmetic_on_posteriors(seed):
    random = Random(seed)
    assert_extensions_agree(*arithmetic(random, *evidence(random, 3)), starts=1)


@pytest.mark.parametrize(("sign", "value"), [("-", 0), ("/", 1)])
def test_terms_that_inherit_from_one_class_cancel(sign, value):
    text, _ = network(Random(0), 6, "default ")
    text = text.replace("{", "{ x, ") + "\nP(x) in [0.3, 0.4]"
    answer = ask(text, f"P(v5 | x) {sign} P(v5 | not x)", "mci")
    assert (answer.status, answer.lower, answer.upper) == ("tight", value, value)


def test_a_dependence_through_an_observed_child_is_followed_link_by_link():
    text = """default network { a -> b -> c -> seen, d -> seen, d -> e }
    P(a) in [0.3, 0.4]; P(d) in [0.5, 0.6]
    P(b | a) in [0.4, 0.5]; P(b | not a) in [0.51, 0.6]
    P(c | b) in [0.4, 0.5]; P(c | not b) in [0.51, 0.6]
    P(seen | c, d) in [0.8, 0.85]; P(seen | c, not d) in [0.85, 0.9]
    P(seen | not c, d) in [0.1, 0.2]; P(seen | not c, not d) in [0.4, 0.45]
    P(e | d) in [0.6, 0.65]; P(e | not d) in [0.9, 0.95]"""
    assert not inherits(assert_extensions_agree(text, "P(e | seen, a)", starts=1))


def test_an_idle_conjunct_is_left_out_of_an_inherited_equation():
    text = """default network { a -> h, b -> h, x }
    P(a) in [0.3, 0.4]; P(b) in [0.5, 0.6]; P(x) in [0.2, 0.3]
    P(h | a, b) in [0.3, 0.4]; P(h | a, not b) in [0.2, 0.25]
    P(h | not a, b) in [0.1, 0.2]; P(h | not a, not b) in [0.4, 0.5]"""
    assert inherits(assert_extensions_agree(text, "P(h | not a, x)"))
