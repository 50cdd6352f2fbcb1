"""Counting a table's rows takes the weight of each, and a variable or an atom for each column."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from fractions import Fraction

from plg.grammar.numbers import numeric_value
from plg.grammar.spelling import quote
from plg.grammar.tables import TRUTHS, Row, Table, as_word, folded, is_unknown
from plg.semantics.errors import InputError, Note
from plg.semantics.language.formulas import Atom, RandomVariable, Variable

_COUNTS = ("count", "counts", "freq", "frequency", "n")
_TOTALS = ("total", "totals", "grand_total", "sum")


def likely_counts(table: Table) -> list[int]:
    return [column for column, title in enumerate(table.header) if folded(title) in _COUNTS]


def count_notes(table: Table, count: str | None, used: Iterable[int]) -> list[Note]:
    titles = [table.header[column] for column in likely_counts(table) if count is None and column not in used]
    return [
        Note(f"each row counts as one case; if {quote(t)} holds counts, add `--count {t}`") for t in titles
    ]


def weighted_rows(table: Table, count: str | None) -> Iterator[tuple[Row, Fraction]]:
    """Yield each row with the number of cases that it stands for. A last row of totals is left out."""
    column = None if count is None else table.column(count)
    for row in without_totals(table):
        try:
            if row.fault:
                raise InputError(row.fault)
            weight = Fraction(1) if column is None else table.number(row.cells[column], whole=True)
            if weight < 0:
                raise InputError("a count cannot be negative", remedy="write 0 or more")
        except InputError as error:
            raise table.located(error, row, () if column is None or row.fault else [column]) from None
        yield row, weight


def without_totals(table: Table) -> tuple[Row, ...]:
    last = [cell for row in table.rows[-1:] for cell in row.cells if cell]
    words = {folded(cell) for cell in last if not re.fullmatch(r"[-+\d.,% ]+", cell)}
    return table.rows[:-1] if words and words.issubset(_TOTALS) else table.rows


def column_subject(table: Table, column: int, name: str) -> RandomVariable:
    """Make an atom for a column of yes and no, or else a variable with its values' commonest spellings."""
    spellings: dict[str, Counter[str]] = {}
    for text, times in Counter(row.cells[column] for row in without_totals(table)).items():
        if not is_unknown(text):
            spellings.setdefault(folded(text), Counter())[as_word(text)] += times
    if not spellings:
        raise InputError(f"the column {quote(table.header[column])} of {table.name} has no values")
    truths = {TRUTHS.get(key) for key in spellings}
    if truths == {True, False} or set(spellings) <= {"yes", "no", "true", "false"}:
        return Atom(as_name(name))
    values = [each.most_common(1)[0][0] for each in spellings.values()]
    numbers = {value: number for value in values if (number := numeric_value(value)) is not None}
    return Variable(
        as_name(name),
        tuple(sorted(numbers, key=numbers.__getitem__) if len(numbers) == len(values) else values),
    )


def as_name(title: str) -> str:
    return as_word(title).replace(" ", "_")
