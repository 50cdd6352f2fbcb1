from fractions import Fraction

import pytest
import xlsxwriter

from plg.grammar.spreadsheets import read_table
from plg.semantics.errors import InputError

CLEAN = "event,low\nZürich,0.25\nvalve,1.5\n"
SAVED = {
    "clean": CLEAN.encode(),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows": "EVENT;Low\r\nZürich;0,25\r\n;\r\nvalve;1,5\r\n".encode("cp1252"),
    "title": ("Rates, by event, as of May\n\n" + CLEAN + "\n\n").encode(),
    "sep": ("sep=;\n" + CLEAN.replace(",", ";")).encode(),
    "quoted": '"event", "low",\n"Zürich", "0,25",\nevent,low,\n valve , 150 %,\n'.encode(),
}


def content(path):
    table = read_table(path, ["event", "low"])
    event, low = table.column("event"), table.column("low")
    return [(row.cells[event], table.number(row.cells[low])) for row in table.rows]


@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_people_save_it_reads_as_a_clean_one(form, tmp_path):
    (path := tmp_path / "t.csv").write_bytes(SAVED[form])
    assert content(path) == [("Zürich", Fraction(1, 4)), ("valve", Fraction(3, 2))]


def test_a_workbook_gives_the_sheet_that_has_the_columns(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "t.xlsx") as book:
        book.add_worksheet("Notes").write("A1", "Read me")
        sheet = book.add_worksheet("May")
        sheet.write("B1", "Rates")
        sheet.write_row("B3", ["Event", "Low"])
        sheet.merge_range("B4:B5", "pump")
        sheet.write_column("C4", [0.1 + 0.2, 2])
    assert content(path) == [("pump", Fraction(3, 10)), ("pump", 2)]
    assert [row.number for row in read_table(path, ["low"]).rows] == [4, 5]


def test_sheets_that_fit_alike_must_be_told_apart(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "t.xlsx") as book:
        for number, name in enumerate(["May", "June"]):
            sheet = book.add_worksheet(name)
            sheet.write_row("A1", ["event", "low"])
            sheet.write_row("A2", ["pump", number])
    with pytest.raises(InputError, match="several sheets"):
        content(path)
    assert content(tmp_path / "t.xlsx#june") == [("pump", 1)]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b"PK\x03\x04 not a workbook", "cannot read the workbook"),
        (b'event,low\n"pump,1\nvalve,2\n', "line 2: a quotation mark"),
        (b"event;low\npump;1.234\n", "ambiguous"),
        (b'event,low\npump,"1,234"\n', "ambiguous"),
        (b"event,low,LOW,Low\npump,1,2,3\n".replace(b",low,", b",lOw,"), "3 columns named"),
        (b"event,low\npump,1/0\n", "not a number"),
    ],
)
def test_an_unclear_file_gets_its_cause(data, cause, tmp_path):
    (path := tmp_path / "t.csv").write_bytes(data)
    with pytest.raises(InputError, match=cause):
        content(path)


@pytest.mark.parametrize(("other", "value"), [("0,5", 1234), ("0.5", Fraction("1.234"))])
def test_other_numbers_settle_what_a_point_means(other, value, tmp_path):
    (path := tmp_path / "t.csv").write_text(f"event;low\na;1.234\nb;{other}\n")
    assert content(path)[0] == ("a", value)
