import re
from random import Random

import pytest
import random_syntax
from random_syntax import MESSY

from plg.grammar import format_text, parse, theory_text
from plg.semantics.errors import InputError, InputErrors

TIDY = """# Title
domain d = {ann, bob}
param p = 3/10 in [0, 1]


k: forall x in d: P(f(x) | not `a b` and default) >= 30 %  #first
P(a) - -2 * (P(b) + p) / 4 = .50                           # second
default network { a -> b, c }
network {  # graph
  a -> b,
  # inner
  {b, c} ->
  e
}
query(a) ~> b
query (a or b) ~> atleast(1, c) under Z
import 'x.plg' as y
"""


def test_layout():
    assert format_text(MESSY.replace("\n", "\r\n")) == format_text(TIDY) == TIDY
    assert format_text("\n \n") == ""


def test_syntax_errors_are_all_reported():
    with pytest.raises(InputErrors) as caught:
        format_text("P(a | b | c) = 1\nfact a\nfact", "t.plg")
    assert [error.span.line for error in caught.value.errors] == [1, 3]


def roughened(line, random):
    for plain, other in [(" -> ", "→"), (" <= ", "≤"), ("not ", "¬"), (", ", ","), ("(", "( # why\n")]:
        line = line.replace(plain, other, random.randint(0, 2))
    return random_syntax.mutated(line, random) if random.random() < 0.5 else line


@pytest.mark.parametrize("seed", range(3))
def test_formatting_keeps_meaning_and_comments_and_is_idempotent(seed):
    random, formatted = Random(seed), 0
    for _ in range(15):
        lines = theory_text(random_syntax.theory(random)).splitlines()
        blank = lines.index("")
        for line in lines[blank:]:
            text = "\n".join([*lines[:blank], roughened(line, random)])
            try:
                theory = parse(text)
            except InputError:
                continue
            tidy = format_text(text)
            assert parse(tidy) == theory, text
            assert format_text(tidy) == tidy, text
            assert re.findall(r"# why", tidy) == re.findall(r"# why", text)
            formatted += 1
    assert formatted > 50


def test_only_whole_numbers_close_up_into_a_fraction():
    tidy = "P(a) / 2 / 3 = 1/3 + 0.18 / 0.32\n"
    assert format_text("P(a)/2/3 = 1 / 3 + 0.18/0.32") == tidy
