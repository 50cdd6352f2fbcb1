"""An argument by algebra is read back as .plg text, and its identity is tested on random distributions."""

import random
import re
from fractions import Fraction
from itertools import compress

import pytest
from random_claims import Claims

import plg
from plg.cli import execute
from plg.grammar import parse, parse_query
from plg.semantics.checker.claims import value_of
from plg.semantics.evidence.answers import InconsistentTheory
from plg.semantics.language.formulas import Atom
from plg.semantics.language.worlds import TruthTables

COMMON_CAUSE = """
raises_a: P(a | c) > P(a | not c)
raises_b: P(b | c) > P(b | not c)
indep({a}, {b} | {c})
prove P(a, b) > P(a) * P(b)
"""


def checked_identities(explanation):
    """Return how many identities it has. Each must be 0 everywhere, with the names written out."""
    truth, pick, count = TruthTables(tuple(map(Atom, "abc"))), random.Random(0), 0
    for section in explanation.sections:
        names = {}
        for line in section.lines:
            if defined := re.match(r" +(?:If )?(\w+) = (.*) (?:[<>=]|>=|!=) 0", line):
                names[defined[1]] = defined[2]
            elif identity := re.search(r"ultiplying out gives (.*) = 0\.$", line):
                text = re.sub(r"\w+", lambda m, n=names: f"({n[m[0]]})" if m[0] in n else m[0], identity[1])
                weights = [pick.randint(1, 999) for _ in range(8)]

                def measure(formula, weights=weights):
                    return Fraction(sum(compress(weights, truth.flags(formula))), sum(weights))

                assert value_of(parse_query(text, parse("")).target, measure) == 0, explanation
                count += 1
    return count


def test_the_common_cause_theorem_takes_one_short_identity():
    explanation = plg.parse(COMMON_CAUSE).explain("P(a, b) > P(a) * P(b)")
    (section,) = explanation.sections
    assert len(section.lines) == 7 and checked_identities(explanation) == 1
    assert "P(c) * P(not c) * raises_a * raises_b + " in section.lines[-2] and len(section.lines[-2]) < 110


@pytest.mark.parametrize(
    ("claim", "count"),
    [
        ("P(a | b) * P(b) = P(b | a) * P(a)", 1),
        ("P(a, b) - P(a) * P(b) <= 1/4", 1),
        ("P(b | a) != P(b) assuming P(a | b) != P(a)", 1),
        ("P(a) / (P(a) - P(b)) > 0 assuming P(a) > P(b)", 1),
        ("P(a) * P(b) > 1 assuming P(a | b) > P(a) and P(b | a) < P(b)", 1),
    ],
)
def test_each_shape_of_argument_is_an_identity(claim, count):
    assert checked_identities(plg.parse("").explain(claim)) >= count


def test_random_arguments_are_identities():
    count = 0
    for seed in range(60):
        problem = Claims(seed, 2 + seed % 2).problem()
        try:
            explanation = plg.parse(problem.theory).explain(problem.claim)
        except InconsistentTheory:
            continue
        count += checked_identities(explanation)
    assert count >= 10


def test_latex_sets_the_formulas_and_keeps_names_as_text(tmp_path, capsys):
    path = tmp_path / "cause.plg"
    path.write_text(
        COMMON_CAUSE.replace("not c", "not `$\\c`").replace("| c", "| `$\\c`").replace("{c}", "{`$\\c`}")
    )
    assert execute(["explain", str(path), "--format", "latex"]) == 0
    printed = capsys.readouterr().out
    assert r"P(a \mid \neg \mbox{\textit{\$\textbackslash{}c}})" in printed
    assert r"\mbox{\textit{raises\_a}} \cdot \mbox{\textit{raises\_b}}" in printed
