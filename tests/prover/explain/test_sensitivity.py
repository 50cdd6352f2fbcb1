from random import Random

import pytest
from random_trees import RandomTree

import plg
from plg.prover.explain import sensitivity
from plg.prover.methods.diagrams import tuning
from plg.semantics.errors import InputError

SERIES = (
    "let top = a or (b and c)\nindep(a, b, c)\nP(a) = 0.1\nP(b) in [0.1, 0.3]\nP(not c) = 0.5\nP(z) = 0.2"
)


def slopes(report):
    return {
        str(each.statement): [rate for slope in each.slopes for rate in slope[1:]]
        for each in report.influences
    }


@pytest.mark.parametrize("reasked", [0, 99])
def test_both_routes_give_the_closed_form(monkeypatch, reasked):
    monkeypatch.setattr(sensitivity, "REASKED_EVENTS", reasked)
    a, b, c = plg.parse(SERIES).sensitivity("P(top)").influences
    assert a.slopes[0] == pytest.approx((0.1, 0.95, 0.85)) and a.narrowing is None
    assert [*b.slopes[0], *b.slopes[1], b.narrowing] == pytest.approx([0.1, 0.45, 0, 0.3, 0, 0.45, 0.09])
    assert c.slopes[0] == pytest.approx((0.5, -0.09, -0.27))
    assert a.importance == pytest.approx((0.9, 1 - 0.1 / 0.19, 1 / 0.19))


@pytest.mark.parametrize("seed", range(3))
def test_the_diagram_agrees_with_asking_again(monkeypatch, seed):
    tree = RandomTree(Random(seed), "independent")
    base = plg.parse(
        tree.text.replace("[0,", "[0.001,")
        .replace(" 0]", " 0.001]")
        .replace("[1,", "[0.95,")
        .replace(" 1]", " 0.95]")
    )
    monkeypatch.setattr(tuning, "WIDE_FORMULA", 0)
    again = base.sensitivity(tree.query)
    monkeypatch.setattr(sensitivity, "REASKED_EVENTS", 0)
    read = slopes(base.sensitivity(tree.query))
    for each in again.influences:
        if each.narrowing is not None:  # The two numbers of a point cannot move apart.
            assert read[str(each.statement)] == pytest.approx(
                slopes(again)[str(each.statement)], rel=1e-3, abs=1e-6
            )


def test_a_large_tree_of_unknown_dependence_uses_its_multipliers():
    pairs = [(f"a{n}", f"b{n}") for n in range(8)]
    text = "".join(f"P({a}) = 0.01; P({b}) = 0.02\n" for a, b in pairs)
    found = slopes(plg.parse(text).sensitivity(f"P({' or '.join(f'({a} and {b})' for a, b in pairs)})"))
    assert found["P(a3) = 0.01"] == pytest.approx([0, 1], abs=1e-6)
    assert found["P(b3) = 0.02"] == pytest.approx([0, 0], abs=1e-6)


@pytest.mark.parametrize(("under", "truth"), [("hard", [0.6, -0.4]), ("me", [0.1, 0.1])])
def test_any_theory_under_any_semantics(under, truth):
    report = plg.parse("P(f | d) = 0.6; P(d) = 0.3").sensitivity("P(f)", under)
    assert slopes(report)["P(d) = 0.3"] == pytest.approx(truth, rel=1e-3)


def test_the_rest_of_a_row_gives_way():
    text = "variable v in {x, y, z}; P(v = x) = 0.2; P(v = y) = 0.2; P(v = z) = 0.6"
    assert slopes(plg.parse(text).sensitivity("P(v = y)"))["P(v = x) = 0.2"] == pytest.approx([-0.25, -0.25])


def test_the_report_and_its_refusals():
    base = plg.parse(SERIES)
    report = base.sensitivity("P(top)", by="narrowing", top=1)
    assert "P(b) in" in str(report) and "2 more" in str(report)
    assert report.columns()["number"] == [0.1, 0.3, 0.1, 0.5]
    assert "undefined has no slopes" in str(base.sensitivity("P(a | false)"))
    with pytest.raises(InputError, match="no slope"):
        base.sensitivity("P(top) > 0")


def test_at_a_kink_a_point_shows_its_steeper_side():
    # The bounds are max(0, p + q - 1) and min(p, q).
    report = plg.parse("P(a) = 0.5\nP(b) = 0.5").sensitivity("P(a, b)").as_dict()
    assert [
        (s["lower_slope"], s["upper_slope"]) for each in report["statements"] for s in each["slopes"]
    ] == [(1, 1)] * 2
