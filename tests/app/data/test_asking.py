import csv
import io
from pathlib import Path

import pandas
import pytest

import plg
from plg.answering import Reasoner

THEORY = """variable age in {young, old}
let risky = smoker or fails(pump)
P(ill | age = old) = 0.2; P(ill | smoker) in [0.3, 0.4]; P(ill) = 0.1; P(risky) = 0.2
fact age = young -> not smoker
"""


@pytest.fixture(autouse=True)
def theory():
    Path("t.plg").write_text(THEORY)


def answered(cli, table, *more):
    Path("cases.csv").write_text(table)
    ran = cli("run", "t.plg", "--for", "cases.csv", *(more or ("-q", "P(ill)", "--under", "hard,mci,me")))
    return ran, list(csv.DictReader(io.StringIO(ran.out)))


def test_each_row_gets_the_answer_to_its_own_query(cli):
    table = "id;AGE;Smoker;fails(pump);risky\n1;old;Yes;;\n2;;0;TRUE;\n3;NA;;;\n4;young;;;n\n"
    ran, rows = answered(cli, table)
    asked = ["age = old, smoker", "not smoker, fails(pump)", "true", "age = young, not risky"]
    assert ran.status == 0 and [row["id"] for row in rows] == list("1234")
    for row, condition in zip(rows, asked, strict=True):
        for found in plg.parse(THEORY).run(f"P(ill | {condition})", under="hard,mci,me"):
            ends = [float(row[f"{found.under}_{end}"]) for end in ("lower", "upper")]
            assert ends == pytest.approx([found.lower, found.upper], abs=1e-7)


def test_a_bad_row_does_not_stop_the_rest(cli):
    ran, rows = answered(cli, "age,smoker\nold,maybe\nold,no,more\nyoung,yes\nold,no\n")
    assert [row["hard_status"] for row in rows] == ["error", "error", "undefined", "tight"]
    assert "row 2, column `smoker`" in rows[0]["error"] and "3 cells" in rows[1]["error"]
    assert ran.status == 2 and "2 of 4 rows" in ran.err


def test_other_columns_are_kept_and_stay_text(cli):
    _, (row,) = answered(cli, 'note,error,debt,age\n"=1+1\nmore",none,-3.5,old\n')
    assert (row["note"], row["error"], row["debt"], row["error_2"]) == ("'=1+1\nmore", "none", "-3.5", "")


def test_equal_rows_are_answered_once(monkeypatch):
    asked, answer = [], Reasoner.answer
    monkeypatch.setattr(Reasoner, "answer", lambda *given: asked.append(given) or answer(*given))
    found = plg.parse(THEORY).run_for({"age": ["old", "OLD", "young"] * 100, "id": range(300)}, "P(ill)")
    assert len(asked) == 2 and len(found.rows()) == 300


def test_jobs_change_nothing(cli):
    table = "age,smoker\nold,no\nold,yes\nyoung,no\n"
    assert answered(cli, table, "-q", "P(ill)", "-j", "2")[1] == answered(cli, table, "-q", "P(ill)")[1]


def test_doubtful_columns_get_a_note_or_a_refusal(cli):
    ran, _ = answered(cli, "age,smokers,ill\nold,no,yes\n")
    assert "did you mean `smoker`?" in ran.err and "--ignore ill" in ran.err
    _, (row,) = answered(cli, "age,ill\nold,yes\n", "-q", "P(ill)", "--ignore", "ill", "-q", "P(ill) > 0.1")
    assert (row["P(ill) hard_lower"], row["P(ill) > 0.1 hard_holds"]) == ("0.2", "true")
    assert "no column of cases.csv" in answered(cli, "a,b\n1,2\n")[0].err
    assert "two columns" in answered(cli, "age,Age\nold,old\n")[0].err


def test_a_data_frame_keeps_its_index_and_types():
    frame = pandas.DataFrame({"age": ["old", None], "smoker": [None, 1.0], "kg": [70, 80]}, index=[9, 4])
    found = plg.parse(THEORY).run_for(frame, "P(ill)").to_frame()
    pandas.testing.assert_frame_equal(found[list(frame)], frame)
    assert found["hard_lower"].to_dict() == {9: 0.2, 4: 0.3}


def test_a_column_may_name_an_atom_of_the_prior():
    (row,) = plg.parse('prior "igor.plg"').run_for([{"drunk": True}], "P(fights)", under="me").rows()
    assert row["me_lower"] == pytest.approx(0.6)


def test_given_is_read_as_a_row_is():
    base = plg.parse(THEORY)
    assert float(base.query("P(ill)", given={"age": "old", "smoker": None})) == 0.2
    with pytest.raises(TypeError, match="not one number"):
        float(base.query("P(ill)", given={"smoker": True}))
    with pytest.raises(plg.InputError, match="did you mean `smoker`"):
        base.query("P(ill)", given={"smokes": True})


@pytest.mark.parametrize("data", [5, [1, 2], {"age": "old"}, {"age": ["old"], "smoker": []}])
def test_what_is_no_table_is_refused(data):
    with pytest.raises(plg.InputError):
        plg.parse(THEORY).run_for(data, "P(ill)")
