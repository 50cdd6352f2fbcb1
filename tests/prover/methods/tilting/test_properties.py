"""Random linear theories against the exact oracle. Only queries with non-trivial bounds are counted."""

import random
import re
from collections import Counter

import pytest
from linear_trials import entropy_trial, hard_trial
from random_theories import Generator, ask, term, text_of

import plg.grammar
from plg.semantics.evidence.answers import InconsistentTheory, Status
from plg.semantics.language.expressions import probabilities
from plg.semantics.language.statements import expressions_in

SLACK = 1e-7


@pytest.mark.parametrize("rare", [False, True])
@pytest.mark.parametrize("atoms", [3, 4, 5])
def test_bounds_are_sound_and_tight(atoms, rare):
    counts = sum((hard_trial(seed, atoms, rare) for seed in range(25 if atoms < 5 else 16)), Counter())
    assert counts["exact"] + counts["tight"] >= 10
    assert counts["inconsistent"] > 0
    assert counts["open"] == counts["unsettled"] == 0


@pytest.mark.parametrize("rare", [False, True])
def test_the_entropy_model_is_the_maximum(rare):
    counts = sum((entropy_trial(seed, 3 + seed % 2, rare) for seed in range(20)), Counter())
    assert counts["tight"] >= 10
    assert counts["open"] == 0


def informative(count, atoms=4):
    """Consistent theories, each with a query whose hard bounds are not [0, 1]."""
    for seed in range(1000, 2000):
        generator = Generator(seed, atoms, rare=seed % 3 == 0)
        statements, query = generator.theory(), term(*generator.pair())
        try:
            answer = ask(text_of(statements), query)
        except InconsistentTheory:
            continue
        if answer.status is Status.TIGHT and (answer.lower, answer.upper) != (0, 1):
            yield generator, statements, query, answer
            if not (count := count - 1):
                return
    raise AssertionError("too few informative queries")


def test_a_new_statement_never_widens_a_bound():
    narrowed = 0
    for _, statements, query, answer in informative(40):
        wider = ask(text_of(statements[:-2]), query)
        assert wider.lower <= answer.lower + SLACK and answer.upper <= wider.upper + SLACK
        narrowed += wider.upper - wider.lower > answer.upper - answer.lower + SLACK
    assert narrowed >= 10


def test_me_and_every_extension_lie_within_the_hard_bounds():
    narrowed = 0
    for generator, statements, _, _ in informative(30):
        # A stated term with a detail added has something to inherit.
        (*_, stated) = probabilities(
            *expressions_in(plg.grammar.parse(text_of(statements)).statements[-1].claim)
        ) or [None]
        query = f"P({stated.event} | {stated.condition}, {generator.literal().text})" if stated else "P(x0)"
        if (hard := ask(text_of(statements), query)).status is Status.UNDEFINED:
            continue
        entropy, mci = ask(text_of(statements), query, "me"), ask(text_of(statements), query, "mci", 3)
        assert entropy.status is Status.TIGHT
        for found in (entropy, *mci.extensions):
            assert hard.lower - SLACK <= found.lower <= found.upper <= hard.upper + SLACK
        narrowed += mci.upper - mci.lower < hard.upper - hard.lower - SLACK
    assert narrowed >= 3


def respelled(text):
    text = re.sub(r"x(\d)", lambda found: f"größe_{9 - int(found[1])}", text)
    return text.replace("not ", "¬").replace(" and ", " & ").replace("<->", "↔").replace(">=", "≥")


@pytest.mark.parametrize("under", ["hard", "me", "mci"])
def test_reordering_renaming_and_respelling_change_nothing(under):
    for _, statements, query, _ in informative(15):
        shuffled = random.Random(1).sample(statements, len(statements))
        one = ask(text_of(statements), query, under)
        other = ask(respelled(text_of(shuffled)), respelled(query), under)
        assert one.status is other.status is Status.TIGHT
        assert abs(one.lower - other.lower) <= SLACK and abs(one.upper - other.upper) <= SLACK
        assert len(one.extensions) == len(other.extensions)
