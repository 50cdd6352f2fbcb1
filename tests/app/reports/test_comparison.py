import csv
import io
import random
from fractions import Fraction as F
from itertools import product
from pathlib import Path
from xml.etree import ElementTree

import pytest

import plg
from plg.reports.bars import Scale, bar
from plg.reports.tables import TextTable, comma_separated, latex, markdown


def cells(line):
    return [cell.strip() for cell in line.split("  ") if cell]


def test_the_table_puts_the_three_answers_side_by_side(cli):
    header, _, row, *rest = cli("compare", "cars.plg").out.splitlines()
    assert cells(header) == ["query", "hard", "mci", "me", "me in mci"]
    assert [cell.lstrip("~") for cell in cells(row)[1:]] == ["[0, 1]", "0.05", "0.05", "yes"]
    assert any("inherited from (neptune, triton)" in line for line in rest)


def test_entropy_falls_between_the_extensions_of_the_nixon_diamond(cli):
    (study,) = cli("compare", "nixon.plg", "--json").json["comparisons"]
    assert (study["me_inside_mci"], study["inside"]) == (False, [False, False])
    # ME gives 0.5 to a Quaker Republican, against the stated 0.1 and 0.9.
    gaps = {tuple(check["adopted_in"]): check["gap"] for check in study["defaults"] if not check["met"]}
    assert gaps == {(1,): pytest.approx(0.4), (2,): pytest.approx(0.4)}
    assert "ME lies outside every MCI extension." in cli("compare", "nixon.plg").out


def test_entropy_meets_the_adopted_default_and_breaks_the_overridden_one():
    (study,) = plg.load("cars.plg").compare().studies
    checks = {check.default.name: check for check in study.defaults}
    assert (checks["(neptune, triton)"].met, checks["(neptune, triton)"].adopted_in) == (True, (1,))
    assert (checks["neptune"].met, checks["neptune"].adopted_in) == (False, ())
    assert float(checks["neptune"].gap.size) == pytest.approx(0.05)


def test_a_bar_covers_its_interval():
    unit = Scale(F(0), F(1))
    assert bar(F(1, 4), F(1, 2), unit, tight=True) == "│·····━━━━━━··········│"
    assert bar(F(1), F(1), unit, tight=True) == "│····················●│"
    assert bar(F(1, 2), None, unit, tight=False) == "│··········╌╌╌╌╌╌╌╌╌╌╌│"


def test_csv_has_a_row_for_each_answer_extension_and_default(cli):
    rows = list(csv.DictReader(io.StringIO(cli("compare", "nixon.plg", "--format", "csv").out)))
    bounds = [(r["under"], r["extension"], round(float(r["lower"]), 6)) for r in rows if r["lower"]]
    assert bounds == [
        ("hard", "", 0),
        ("mci", "", 0.1),
        ("mci", "1", 0.1),
        ("mci", "2", 0.9),
        ("me", "", 0.5),
    ]
    assert {row["met"] for row in rows if row["default"]} >= {"false"}


def test_cells_stay_text_in_each_format():
    table = TextTable(
        ["h"], [["a|b *c* <i> [x](y)"], ["[1] \\input{x} 5% $_$"], ["=1+1"], ["-0.5"], ["-P(a)"]]
    )
    assert markdown(table).splitlines()[2] == r"| a\|b \*c\* \<i\> [x\](y) |"
    assert latex(table).splitlines()[5] == r"{[}1] \textbackslash{}input\{x\} 5\% \$\_\$ \\"
    assert comma_separated(table).splitlines()[3:] == ["'=1+1", "-0.5", "'-P(a)"]


def svg_texts(path):
    return [node.text for node in ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")]


def test_a_plot_keeps_names_as_text_and_replaces_no_file_unasked(cli):
    arguments = "compare", "cars.plg", "-q", r"P(`$\bad{$` | neptune)", "--plot", "out.svg"
    assert cli(*arguments).status == 0
    assert r"P(`$\bad{$` | neptune)" in svg_texts("out.svg")
    Path("out.svg").write_text("mine")
    assert (cli(*arguments).status, Path("out.svg").read_text()) == (2, "mine")
    assert cli(*arguments, "--force").status == 0 and svg_texts("out.svg")
    assert "one of .png, .svg, .pdf" in cli("compare", "cars.plg", "--plot", "out.doc").err


def test_a_sweep_follows_modus_ponens_and_marks_clashes(cli):
    ran = cli("sweep", "ponens.plg", "--steps", "10", "--json", "--plot", "out.svg")
    for step, point in enumerate(ran.json["points"]):
        assert point["consistent"] == (step >= 2)
        if point["consistent"]:
            hard, _, me = point["results"]
            assert hard["exact"] == [str(F(step - 2, 10)), "4/5"]
            assert me["lower"] == pytest.approx((hard["lower"] + hard["upper"]) / 2, abs=1e-6)
    assert step == 10
    assert {"hard", "mci", "me", "inconsistent"} <= set(svg_texts("out.svg"))


def test_a_sweep_reads_its_query_at_each_value(cli):
    out = cli("sweep", "ponens.plg", "p", "--values", "1/2,1", "-q", "P(a) + p", "--under", "hard").out
    assert [cells(line) for line in out.splitlines()[3:]] == [["0.5", "1"], ["1", "2"]]


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        (["igor.plg"], 2, "no param to vary"),
        (["ponens.plg", "q"], 2, "no param `q`"),
        (["ponens.plg", "--steps", "99999999999"], 2, "10,000 values"),
        (["ponens.plg", "--to", "0.1"], 3, "inconsistent at each value"),
    ],
)
def test_a_sweep_that_cannot_be_made_says_why(cli, arguments, status, said):
    ran = cli("sweep", *arguments)
    assert ran.status == status and said in ran.err


def test_the_network_is_listed_written_as_dot_and_drawn(cli):
    Path("t.plg").write_text('network { a -> b -> `c"$x$` }\ndefault network { a -> `c"$x$`, b -> a }\n')
    assert '  a\n    -> b\n    -> `c"$x$` (by default)\n' in cli("graph", "t.plg").out
    dot = cli("graph", "t.plg", "--format", "dot", "--plot", "out.svg").out
    assert "n0 -> n2 [style=dashed];" in dot and r'label="`c\"$x$`"' in dot
    assert {"a", "b", '`c"$x$`'} <= set(svg_texts("out.svg"))


def arrows(graph):
    named = [(node.name.rpartition(" from ")[2], node.fate) for node in graph.nodes]
    return {(*named[edge.source], *named[edge.target]) for edge in graph.edges}


def test_the_priority_graph_points_from_specific_to_general():
    assert arrows(plg.load("cars.plg").graph("P(lemon | neptune, triton, wagon)")) == {
        ("(neptune, triton)", "adopted", "neptune", "blocked"),
    }
    nixon = plg.load("nixon.plg")
    nixon.tell("P(pacifist) = 0.3")
    assert arrows(nixon.graph("P(pacifist | quaker, republican)")) == {
        ("republican", "adopted in extension 1", "the overall rate", "blocked"),
        ("quaker", "adopted in extension 2", "the overall rate", "blocked"),
    }


def test_the_priority_graph_follows_prefer():
    base = plg.load("nixon.plg")
    base.tell("faith: default indep(pacifist, republican | quaker)")
    base.tell("party: default indep(pacifist, quaker | republican)", "prefer party > faith")
    assert ("party", "adopted", "faith", "blocked") in arrows(base.graph("P(pacifist | quaker, republican)"))


def ladder(count):
    """A default network in which each node has parents two and three places before it."""
    draw, lines = random.Random(1), ["P(x0) = 0.3", "P(x1) = 0.6", "P(x2) = 0.2"]
    for node, first, second in product(range(3, count), ("", "not "), ("", "not ")):
        lines.append(f"P(x{node} | {first}x{node - 2}, {second}x{node - 3}) = {draw.randint(5, 95) / 100}")
    edges = [f"x{node - back} -> x{node}" for node in range(3, count) for back in (2, 3)]
    return plg.parse("\n".join([*lines, "default network {", *edges, "}"]))


def test_a_wide_default_is_shown_broken_by_a_gap_between_two_variables():
    base = ladder(24)
    comparison = base.compare("P(x23 | x0)")
    checks = comparison.studies[0].defaults
    assert None not in {check.met for check in checks}
    wide = [check for check in checks if check.met is False and not check.complete]
    assert len(wide) > 5
    for check in wide:
        values = [base.query(str(term), "me").lower for term in check.gap.terms]
        assert len(check.gap.terms[0].condition.variables) == 3 and tuple(values) == check.gap.values
        assert check.gap.size > 0
    assert "breaks them, one by at least" in str(comparison)


def test_the_names_of_wide_defaults_lose_their_middle():
    base = ladder(40)
    for report in (base.compare("P(x39 | x0)"), base.explain("P(x39 | x0)", "mci")):
        assert max(map(len, str(report).splitlines())) < 250
    assert " ... " in str(report)


def test_defaults_past_the_limit_are_counted_as_not_settled(monkeypatch):
    monkeypatch.setattr("plg.prover.explain.comparison.WIDE_DEFAULTS", 2)
    comparison = ladder(14).compare("P(x13 | x0)")
    assert [check.met for check in comparison.studies[0].defaults].count(None) == 5
    assert "Whether ME meets 5 other defaults is not settled." in str(comparison)


def test_a_fraction_beside_a_bar_is_also_given_as_a_decimal():
    assert " 2/3 = ~0.666667" in str(plg.parse("P(a) = 1/3").compare("P(not a)"))


@pytest.mark.parametrize("command", ["compare t.plg -q 1e200*P(a)", "sweep t.plg -q P(a) --values 1,1e999"])
def test_a_number_too_large_to_draw_is_refused(cli, command):
    Path("t.plg").write_text("param k = 1\nP(a) = 0.5")
    ran = cli(*command.split(), "--under", "hard", "--plot", "t.png")
    assert ran.status == 2 and "cannot be plotted" in ran.err
