from random import Random

import pytest
import random_syntax
from editing import applied, buffer, with_cursor

import plg
from plg.lsp.completion import completions
from plg.lsp.navigation import definition, description

THEORY = """import "igor.plg"
variable sky in {clear, dark}
domain person = {ann, bob}
param rate
apart: default indep(`lung cancer`, smoke)
"""


def offered(typed):
    return {item.label: item for item in completions(*with_cursor(THEORY + typed), plg.parse(THEORY).theory)}


@pytest.mark.parametrize(
    ("typed", "wanted", "unwanted"),
    [
        ("qu‸", {"query", "fact", "forall", "P", "smoke"}, {"under", "qu", "dark"}),
        ("query P(‸", {"smoke", "drunk", "sky", "`lung cancer`", "not"}, {"query", "rate", "person"}),
        ("P(a,\n  ‸) = 0.1\nP(later) = 0.1", {"smoke", "later"}, {"query"}),
        ("P(a | b | c) = 1\nP(a) = ‸", {"rate", "P"}, {"smoke"}),
        ("P(a) = 0.1; query P(a) ‸", {"under", "in"}, {"smoke"}),
        ("forall x, y in person: P(knows(‸", {"x", "y", "ann"}, {"dark", "smoke"}),
        ("import ‸", {"nixon"}, {"smoke"}),
    ],
)
def test_only_what_the_grammar_takes_is_offered(typed, wanted, unwanted):
    labels = set(offered(typed))
    assert wanted <= labels and not unwanted & labels


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("P(sky != ‸", ["clear", "dark"]),
        ("query P(a) under hard, ‸", ["hard", "mci", "me"]),
        ("query a ~> b under ‸", ["epsilon", "z", "me", "lex", "w", "c"]),
        ("prefer ‸", ["apart"]),
        ("forall x in ‸", ["person"]),
        ("P(a) = 0.1  # sm‸", []),
        ('import "ig‸', []),
    ],
)
def test_some_places_take_a_closed_list(typed, expected):
    assert list(offered(typed)) == expected


def test_a_completion_replaces_the_word_so_far():
    edit = offered("P(`😀`, `lung c‸")["`lung cancer`"].text_edit
    assert applied(THEORY + "P(`😀`, `lung c", [edit]).endswith("P(`😀`, `lung cancer`")


def test_any_place_in_any_text_can_be_asked_about():
    random, served = Random(0), 0
    for text in ["", "(" * 500, *(random_syntax.mutated(random_syntax.MESSY, random) for _ in range(60))]:
        page = buffer(text)
        for offset in random.choices(range(len(page.text)), k=10):
            served += bool(completions(page, offset, plg.parse().theory))
            if here := page.outline.mention_at(offset):
                assert definition(page, offset) and description(page, here)
    assert served > 200
