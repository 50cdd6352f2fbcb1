import subprocess
import sys
from fractions import Fraction

import pytest
from rule_queries import PENGUINS, ask, ranks

from plg.grammar import parse, parse_query
from plg.prover.budget import Deadline, OutOfTime
from plg.prover.core.sat import Sat
from plg.prover.queries.rules.engine import RuleBase
from plg.semantics.errors import InputError
from plg.semantics.evidence.answers import InconsistentTheory
from plg.semantics.language.statements import RULE_SEMANTICS


def clash(text):
    return list(map(str, RuleBase(parse(text)).consistency(Deadline()).clash))


@pytest.mark.parametrize("under", RULE_SEMANTICS)
@pytest.mark.parametrize("strict", ["fact p -> b", "P(b | p) = 1", "P(p, not b) = 0"])
def test_certain_statements_are_strict_knowledge(strict, under):
    theory = f"{strict}; b ~> f; p ~> not f"
    assert ask(theory, "b ~> not p", under).holds
    assert ask(theory, "p ~> f", under).holds is False
    impossible = ask(theory, "p and not b ~> f", under)
    assert impossible.holds
    assert "impossible" in impossible.notes[0]


def test_other_statements_are_reported_as_unread():
    answer = ask("a ~> b; rate: P(b) = 0.1; indep(a, c)", "a ~> b", "z")
    assert answer.notes == ("not read, being neither rules nor certain: rate; indep(a, c)",)


def test_a_clash_names_no_bystander():
    text = "x ~> a; a ~> b; fact y; b ~> c; fact c -> a; a ~> not c; b ~> z"
    assert clash(text) == ["a ~> b", "b ~> c", "fact c -> a", "a ~> not c"]
    with pytest.raises(InconsistentTheory):
        ask(text, "u ~> v")


def test_a_stated_condition_must_be_possible():
    assert clash("fact not a; fact c -> b; a ~> b") == ["fact not a", "a ~> b"]
    assert clash("fact not a; P(b | a) = 1; c ~> b") == ["fact not a", "P(b | a) = 1"]
    assert clash("fact a; fact not a; c ~> b") == ["fact a", "fact not a"]


def test_an_instance_whose_antecedent_is_ruled_out_is_dropped():
    theory = "domain d = {t, u}; forall x in d: bird(x) ~> fly(x); fact not bird(u)"
    answer = ask(theory, "bird(t) and not bird(u) ~> fly(t)")
    assert answer.holds
    assert answer.notes[-1] == "dropped, as the antecedent is impossible: bird(u) ~> fly(u)"


def test_variables_and_counting():
    theory = "variable colour in {red, green, blue}; true ~> colour != red; ripe ~> colour = red"
    assert ask(theory, "true ~> not ripe", "epsilon").holds
    assert ask(theory, "true ~> colour = green").lower == Fraction(1, 2)
    votes = "true ~> a; true ~> b; true ~> c"
    holds = [ask(votes, "atmost(2, a, b, c) ~> exactly(2, a, b, c)", under).holds for under in RULE_SEMANTICS]
    assert holds == [False, False, True, True, True, True]


def test_a_query_about_atoms_that_no_rule_mentions():
    assert ask("a ~> b", "x ~> y or z").lower == Fraction(3, 4)
    assert ask("", "true ~> true").holds


def test_many_individuals():
    members = ", ".join(f"m{n}" for n in range(150))
    rules = "b(x) ~> f(x)", "b(x) ~> w(x)", "p(x) ~> b(x)", "p(x) ~> not f(x)"
    theory = f"domain d = {{{members}}}; " + "; ".join(f"forall x in d: {rule}" for rule in rules)
    assert ask(theory, "p(m3) and b(m140) ~> w(m3) and f(m140)").holds


def test_what_cannot_be_asked():
    with pytest.raises(InputError, match="cannot be asked under `mci`"):
        ask(PENGUINS, "p ~> w", "mci")
    with pytest.raises(InputError, match="only rule queries"):
        ask(PENGUINS, "P(p)", "z")


class Countdown(Deadline):
    """Runs out at the given check."""

    def __init__(self, checks):
        super().__init__()
        self.checks = checks

    def check(self, work=0, finishing=False):
        self.checks -= 1
        if self.checks < 0:
            raise OutOfTime


@pytest.mark.parametrize("under", RULE_SEMANTICS)
def test_running_out_of_time_anywhere_is_open_or_right_and_spoils_nothing(under):
    theory = parse("a ~> b; a ~> c; a and b ~> c; p ~> a; p ~> not b")
    query = parse_query("a and not b ~> c", theory)
    right, seen = RuleBase(theory).answer(query, under, Deadline()).holds, set()
    for checks in [*range(60), *range(60, 1500, 37)]:
        base = RuleBase(theory)
        answer = base.answer(query, under, Countdown(checks))
        assert (answer.status, answer.holds) in (("open", None), ("tight", right))
        assert base.answer(query, under, Deadline()).holds is right
        seen.add(answer.holds)
    assert seen == {None, right}


def test_ranks_gives_sound_bounds_when_time_runs_out():
    theory = parse(PENGUINS + "; b and g ~> f")
    for checks in range(0, 90, 3):
        found = RuleBase(theory).ranks(Countdown(checks))
        for rule, kappa in zip(found.rules, (2, 2, 1, 1, 0), strict=False):
            assert rule.kappa is None or rule.kappa[0] <= kappa <= rule.kappa[1]
        assert found.notes or [rule.kappa[0] for rule in found.rules] == [2, 2, 1, 1, 0]


def test_most_normal_worlds():
    z, me, *none = ranks(PENGUINS, "p", "p and not p").normal
    assert [sorted(map(str, world.outcomes)) for world in me.worlds] == [["b", "not f", "p", "w"]]
    assert (len(z.worlds), z.complete, me.complete, z.worlds[0].rank) == (2, True, True, 1)
    assert [(found.worlds, found.complete) for found in none] == [((), True)] * 2
    assert [found.complete for found in ranks(PENGUINS, "p", most=1).normal] == [False, True]


def test_the_sat_semantics_load_no_numerical_library():
    script = f"""
import sys
from plg.grammar import parse, parse_query
from plg.prover.budget import Deadline
from plg.prover.queries.rules.engine import RuleBase
theory = parse({PENGUINS!r})
for under in {RULE_SEMANTICS!r}:
    RuleBase(theory).answer(parse_query("p and not w ~> b", theory), under, Deadline())
assert not sys.modules.keys() & {{"numpy", "flint", "scipy"}}
"""
    subprocess.run([sys.executable, "-c", script], check=True)


FLOCK = (
    "domain d = {"
    + ", ".join(f"m{n}" for n in range(30))
    + "}\n"
    + "".join(
        f"forall x in d: {rule}\n"
        for rule in ("b(x) ~> f(x)", "b(x) ~> w(x)", "p(x) ~> b(x)", "p(x) ~> not f(x)")
    )
)


@pytest.mark.parametrize("under", ["c", "me"])
def test_evidence_about_other_individuals_is_set_aside_unless_linked_or_impossible(under):
    all_penguins = "(forall x in d: p(x))"
    assert ask(FLOCK, f"{all_penguins} ~> w(m2)", under).holds
    assert ask(FLOCK, f"{all_penguins} ~> f(m2)", under).holds is False
    assert ask(FLOCK, f"{all_penguins} and not p(m7) ~> f(m2)", under).holds
    assert ask(FLOCK, f"{all_penguins} and (f(m2) or g) and (g -> w(m3)) and not w(m3) ~> f(m2)", under).holds


def test_a_limit_survives_evidence_about_other_individuals():
    assert ask(FLOCK, "(forall x in d: p(x) and not w(x)) ~> b(m2)").lower == Fraction(2, 3)


def test_a_taxonomy_is_partitioned_with_a_few_calls_for_each_layer(monkeypatch):
    calls, solve = [], Sat.satisfiable
    monkeypatch.setattr(Sat, "satisfiable", lambda *given: calls.append(1) or solve(*given))
    text = "".join(f"c{n} ~> c{n // 2}; c{n} ~> {'not ' * (n.bit_length() % 2)}f\n" for n in range(2, 512))
    assert ask(text, "c511 ~> not f", "z").holds
    assert len(calls) < 300
