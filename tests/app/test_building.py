"""What Python builds means the same as the text that a user would write."""

from pathlib import Path

import pytest

import plg
from plg import E, P

a, b, c, d = plg.atoms("a b c d")
age, n = plg.variable("age", ["young", "very old"]), plg.variable("n", range(-1, 2))
u = plg.param("u", within=(0, "50%"), interval=True)
DECLARED = "variable age in {young, `very old`}; variable n in -1..1; param u in [0, 0.5] as interval\n"

SAME = [
    (
        [P(plg.atom("up", 3), given={age: "young", b: False, c: None}) <= u],
        "P(up(3) | age = young, not b) <= u",
    ),
    ([P(a, given={"age": "very old", "b": True}) == 1], "P(a | age = `very old`, b) = 1"),
    ([E(n, given=age != "young") > 0], "E(n | age != young) > 0"),
    ([P(n.among(0, 1)).between(*plg.ci(12, 340))], "P(n in 0..1) in ci(12, 340)"),
    ([P(a) ** 2 != P(b)], "P(a)^2 != P(b)"),
    ([P(a) == 1 - plg.exp(-0.01), P(b) <= plg.exp(-2) / 2], "P(a) = 1 - exp(-0.01); P(b) <= exp(-2) / 2"),
    ([plg.fact(plg.iff(plg.all_of([a, b]), plg.any_of([])))], "fact a and b <-> false"),
    (
        [plg.fact(plg.atleast(1, [a, b]) & plg.atmost(1, [b, c]) & plg.exactly(1, [a, d]))],
        "fact atleast(1, a, b) and atmost(1, b, c) and exactly(1, a, d)",
    ),
    ([plg.indep([a, b], age, given=~c, given_each=[d])], "indep({a, b}, {age} | {d}, not c)"),
    ([plg.network([[a, b], c], [c, age])], "network { {a, b} -> c -> age }"),
    (
        [
            plg.labelled("x", plg.default(plg.evidential(a, b, c))),
            plg.labelled("y z", plg.default(plg.indep(b, c))),
            plg.prefer("x", "y z"),
        ],
        "x: default evidential a from b, c; `y z`: default indep(b, c); prefer x > `y z`",
    ),
    ([plg.prior("igor.plg")], 'prior "igor.plg"'),
    ([plg.epsilon(0.01), plg.optional(plg.rule(a, b))], "epsilon = 0.01; optional a ~> b"),
    (
        [plg.let("r", P(a)), plg.let("s", a | b), plg.domain("days", range(2))],
        "let r = P(a); let s = a or b; domain days = 0..1",
    ),
    (
        [plg.prove((~plg.indep(a, b) | (P(a) > 0)).assuming(plg.fact(c))), plg.query(P(a), "mci, me")],
        "prove not indep(a, b) or P(a) > 0 assuming fact c; query P(a) under mci, me",
    ),
    (
        [plg.import_("igor"), plg.import_(Path("ponens.plg"), "m", {"p": 0.9, "a": c})],
        'import igor; import "ponens.plg" as m with p = 0.9, a = c',
    ),
]


@pytest.mark.parametrize(("built", "text"), SAME, ids=[text for _, text in SAME])
def test_it_is_the_same_theory(built, text):
    base = plg.parse()
    base.tell(age, n, u, *built, check=False)
    assert base.theory == plg.parse(DECLARED + text).theory


def test_a_name_cannot_add_a_statement():
    with pytest.raises(plg.InputError, match="cannot be a name"):
        plg.atom("a`) = 0\nP(`b")


def test_the_me_distribution_is_a_product_where_nothing_links_the_atoms():
    base = plg.parse("variable v in {x, y, z}; P(v = x) = 0.5; P(a) = 0.2")
    shares = {"x": 0.5, "y": 0.25, "z": 0.25}
    expected = {(v, t): share * (0.2 if t else 0.8) for v, share in shares.items() for t in (False, True)}
    assert base.distribution().probabilities == pytest.approx(expected)
    frame = base.distribution(a, given={"v": "y"}).to_frame()
    assert frame.to_dict("list") == {"a": [False, True], "probability": pytest.approx([0.8, 0.2])}
    with pytest.raises(plg.InputError, match="4,096"):
        plg.parse("forall t in 0..99: P(up(t)) = 0.5").distribution()
