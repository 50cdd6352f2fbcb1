"""Each semantics against its definition, and the laws that tie them together."""

import random
from collections import Counter
from itertools import combinations, pairwise

import pytest
from rule_oracles import Worlds, contest, random_formula, random_rule, random_worlds

from plg.prover.budget import Deadline
from plg.prover.queries.rules.engine import RuleBase
from plg.semantics.language.formulas import Or
from plg.semantics.language.statements import RULE_SEMANTICS, Fact, Rule


def test_verdicts_match_the_definitions_and_nest_as_they_should():
    rng, apart = random.Random(5), Counter()
    for _ in range(50):
        worlds = random_worlds(rng, rng.randint(3, 5), rng.randint(3, 9))
        for query in [random_rule(rng, worlds.atoms), *(contest(rng, worlds) for _ in range(5))]:
            holds = {under: worlds.answer(query, under).holds for under in RULE_SEMANTICS}
            for under in ("epsilon", "z", "lex", "w", "c"):
                assert holds[under] is worlds.holds(query, under), (under, worlds.theory, query)
            for chain in (("epsilon", "z", "w", "lex"), ("epsilon", "c", "w"), ("c", "me")):
                for weaker, stronger in pairwise(chain):
                    assert holds[weaker] <= holds[stronger]
                    apart[weaker, stronger] += holds[weaker] < holds[stronger]
    assert min(apart.values()) >= 3, apart


@pytest.mark.parametrize("under", RULE_SEMANTICS)
def test_system_p_holds_and_rational_monotony_where_worlds_are_ranked(under):
    rng, used = random.Random(6), Counter()
    for _ in range(25):
        worlds = random_worlds(rng, 4, rng.randint(3, 6))

        def follows(antecedent, consequent, worlds=worlds):
            holds = worlds.answer(Rule(antecedent, consequent), under).holds
            assert holds is not None
            return holds

        assert all(follows(rule.antecedent, rule.consequent) for rule in worlds.rules)
        for rule in worlds.rules:
            a, b = rule.antecedent, rule.consequent
            a = a & random_formula(rng, worlds.atoms, 2) if rng.random() < 0.7 else a
            c = random_formula(rng, worlds.atoms, 2)
            assert follows(a, a)
            assert follows(a, b) == follows(Or((a & c, a & ~c)), b)
            laws = {
                "right weakening": (True, a, b | c),
                "and": (follows(a, c), a, b & c),
                "cautious monotony": (follows(a, c), a & c, b),
                "cut": (follows(a & b, c), a, c),
                "or": (follows(c, b), a | c, b),
                "rational monotony": (under in ("z", "lex", "me") and not follows(a, ~c), a & c, b),
            }
            for law, (premise, antecedent, consequent) in laws.items():
                if premise and follows(a, b):
                    assert follows(antecedent, consequent), (law, worlds.theory, a, b, c)
                    used[law] += 1
    assert len(used) == 5 + (under in ("z", "lex", "me"))
    assert min(used.values()) >= 10


def test_best_worlds_are_on_their_side_break_what_they_say_and_are_best():
    rng = random.Random(7)
    for _ in range(40):
        worlds = random_worlds(rng, 4, rng.randint(3, 8))
        query = contest(rng, worlds)
        for under in RULE_SEMANTICS:
            (best,) = worlds.answer(query, under).evidence
            for shown, side in zip((best.verifying, best.falsifying), worlds.sides(query), strict=True):
                assert bool(shown) == bool(side)
                if shown and len(shown.outcomes) == 4:
                    (world,) = side.intersection(*map(worlds.where, shown.outcomes))
                    assert [s.claim for s in shown.broken] == [
                        worlds.rules[r] for r in sorted(worlds.broken[world])
                    ]
                    if best.order == "z":
                        assert shown.rank == min(map(worlds.z_rank, side)) == worlds.z_rank(world)
                    if best.order in ("w", "lex"):
                        assert not any(worlds.w_below(other, world) for other in side)


def test_partitions_match_and_clashes_are_minimal():
    rng, clashes = random.Random(8), 0

    def consistent(atoms, statements):
        facts = [s.claim.formula for s in statements if isinstance(s.claim, Fact)]
        return (
            Worlds(atoms, [s.claim for s in statements if isinstance(s.claim, Rule)], facts).layers
            is not None
        )

    for _ in range(200):
        worlds = random_worlds(rng, 4, rng.randint(2, 9), consistent=False)
        base = RuleBase(worlds.theory)
        found = base.consistency(Deadline())
        assert found.consistent is (worlds.layers is not None)
        if found.consistent:
            ranks = base.ranks(Deadline())
            assert [[s.claim for s in layer] for layer in ranks.partition] == [
                [worlds.rules[rule] for rule in layer] for layer in worlds.layers
            ]
            assert ranks.minimal_core == worlds.minimal_core
        else:
            clashes += 1 < len(found.clash) < len(worlds.rules)
            assert not consistent(worlds.atoms, found.clash)
            assert all(
                consistent(worlds.atoms, fewer) for fewer in combinations(found.clash, len(found.clash) - 1)
            )
    assert clashes > 15
