import csv
import io
from fractions import Fraction as F
from pathlib import Path

import pytest

import plg

RIVALS = "param p\nparam q = 1/3\nP(h | a) in [p, p + 0.1]\nP(h | b) = q\nquery P(h | a, b)\n"


@pytest.fixture(autouse=True)
def theory():
    Path("t.plg").write_text(RIVALS)


def test_changes_are_found_at_their_exact_values():
    """The two classes can both be inherited from just where 1/3 lies in [p, p + 0.1]."""
    found = plg.parse(RIVALS).sweep("p", [0.1, 0.3, 0.5], under="mci")
    assert [(change.value, change.is_after) for change in found.changes] == [
        (F(7, 30), False),
        (F(1, 3), True),
    ]
    assert "at p = 7/30" in str(found) and "above p = 1/3" in found.format("markdown")
    rough = plg.parse(RIVALS).sweep("p", [0.1, 0.3], under="mci", locate=False)
    assert "between p = 0.1 and 0.3" in str(rough)


def test_log_steps_and_the_gap(cli):
    steps = "--log", "--from", "1e-4", "--to", "0.1", "--steps", "3"
    ran = cli("sweep", "t.plg", *steps, "--set", "q=0.9", "--format", "csv")
    rows = list(csv.DictReader(io.StringIO(ran.out)))
    points = [row for row in rows if row["under"] == "me"]
    assert [float(row["value"]) for row in points] == [1e-4, 1e-3, 1e-2, 0.1]
    for row in points:
        value, top = float(row["lower"]), float(row["value"]) + 0.1
        assert top < value < 0.9 and float(row["gap"]) == pytest.approx(min(value - top, 0.9 - value))


def test_a_map_has_the_gaps_of_the_sweeps_along_its_rows(cli):
    options = "--values", "0.2,0.45", "--values", "0.5,2/3"
    points = cli("sweep", "t.plg", "p", "q", *options, "--json", "--plot", "map.svg").json["points"]
    assert [point["values"][0] for point in points] == [0.2, 0.2, 0.45, 0.45]
    along = cli("sweep", "t.plg", "q", "--set", "p=0.45", *options[2:], "--json", "--no-locate").json[
        "points"
    ]
    assert [point["gaps"] for point in points[2:]] == [point["gaps"] for point in along]
    assert "MCI and ME agree" in Path("map.svg").read_text()


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("p --log", "above 0"),
        ("p p", "two different ones"),
        ("p --steps 2 --steps 3", "given 2 times"),
        ("p q --steps 100", "10,000 values"),
        ("p --log --from 0.1 --steps 99999999999", "10,000 values"),
    ],
)
def test_a_sweep_that_cannot_be_made_says_why(cli, arguments, said):
    ran = cli("sweep", "t.plg", *arguments.split())
    assert ran.status == 2 and said in ran.err
