"""This module sorts a table's cases into kinds, and answers a query for each kind."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache

from plg.batches import gathered
from plg.data.asking import CarryOut, Outcome, answers_by_case
from plg.data.cases import Case, CaseReader, Subject, subjects
from plg.data.tallies import column_subject, count_notes, likely_counts, weighted_rows
from plg.frames import Data, table_of
from plg.grammar.spelling import listing, quote
from plg.grammar.tables import Table, folded, is_unknown
from plg.questions import compared_under
from plg.reports.measures import Kind
from plg.reports.results import Result, Results
from plg.reports.scores import Scores
from plg.semantics.errors import InputError, Note
from plg.semantics.language.expressions import Number, Probability
from plg.semantics.language.formulas import Formula, RandomVariable, Scope, Variable, negate
from plg.semantics.language.statements import Query
from plg.semantics.language.theory import Theory
from plg.semantics.language.worlds import TruthTables
from plg.settings import CATEGORY_VALUES


def score(
    theory: Theory,
    data: Data,
    query: Query,
    count: str | None,
    by: Sequence[str] | None,
    seconds: float,
    carry_out: CarryOut,
) -> Scores:
    term = query.target
    if not isinstance(term, Probability):
        raise InputError("only a probability can be scored", query.span, "ask for one, such as P(survived)")
    known = subjects(theory, [query])
    table = table_of(data, [*known, *filter(None, [count]), *(by or ())])
    counts = [] if count is None else [table.column(count)]
    reader = CaseReader(table, known, counts)
    notes = [*reader.notes(), *count_notes(table, count, reader.columns)]
    # A column that shares an atom with the event would give the outcome away.
    hidden = {c for c, subject in reader.columns.items() if set(_scope(subject)) & set(term.event.variables)}
    for formula in (term.event, term.condition):
        _require_columns(formula, reader)
    unknown = [c for c in range(len(table.header)) if c not in reader.columns and c not in counts]
    if by is None:
        extra = [c for c in unknown if c not in likely_counts(table) and _is_category(table, c, count)]
        shown = sorted([*reader.columns.keys() - hidden, *extra])
    else:
        shown = list(dict.fromkeys(map(table.column, by)))
        if given_away := [table.header[column] for column in shown if column in hidden or column in counts]:
            raise InputError(
                f"{listing(given_away)} cannot define the kinds of case", remedy="leave it out of --by"
            )
    new = {
        column: column_subject(table, column, table.header[column]) for column in shown if column in unknown
    }
    reader.columns |= new

    tally: dict[Case, list[Fraction]] = {}
    left_out, truth = Fraction(0), cache(_truth)
    for row, weight in weighted_rows(table, count):
        said = reader.outcomes(row)
        within, hit = (truth(formula, tuple(said.values())) for formula in (term.condition, term.event))
        if within is None or (within and hit is None):
            left_out += weight
        elif within and weight:
            totals = tally.setdefault(tuple([said[c] for c in shown if c in said]), [Fraction(0)] * 2)
            totals[:] = totals[0] + weight * bool(hit), totals[1] + weight
    if not tally:
        raise InputError(f"{table.name} has no case to score {query} on")
    if left_out:
        notes.append(Note(f"left out: {Number(left_out)} cases, whose outcome is unknown"))

    def report(found: tuple[tuple[Case, tuple[Outcome, ...]], ...]) -> Scores:
        kinds = []
        for case, outcomes in found:
            answers = []
            for answer in outcomes:
                if isinstance(answer, InputError):
                    raise answer
                if answer.symbolic:
                    raise InputError(
                        "a formula cannot be scored", remedy="give each param a value with --set"
                    )
                answers.append(Result.of(answer, answer.query))
            hits, size = tally[case]
            kinds.append(Kind(case, hits, size, Results(answers)))
        return Scores(query, tuple([table.header[column] for column in shown]), tuple(kinds), tuple(notes))

    asked = replace(query, under=compared_under(query))
    return gathered(answers_by_case(theory, [asked], tally, seconds, carry_out), report)


def _scope(subject: Subject) -> Scope:
    return (subject,) if isinstance(subject, Variable) else subject.variables


def _require_columns(formula: Formula, reader: CaseReader) -> None:
    present = reader.columns.values()
    if formula not in present and negate(formula) not in present:
        for variable in formula.variables:
            if variable not in present:
                remedy = f"its columns are {listing(reader.table.header)}"
                raise InputError(
                    f"{reader.table.name} has no column for {quote(variable.name)}", remedy=remedy
                )


def _is_category(table: Table, column: int, count: str | None) -> bool:
    """Say whether a column that the theory never mentions sorts the cases, as an id does not."""
    values = {folded(row.cells[column]) for row in table.rows if not is_unknown(row.cells[column])}
    repeats = len(values) < len(table.rows) or count is not None
    return bool(table.header[column]) and 1 < len(values) <= CATEGORY_VALUES and repeats


class _OneWorld(TruthTables):
    def __init__(self, said: Case) -> None:
        super().__init__(())
        self._said = set(said)

    def outcome(self, variable: RandomVariable, value: int) -> int:
        return int(variable.outcomes[value] in self._said)


def _truth(formula: Formula, said: Case) -> bool | None:
    """Say whether a formula holds in a row, or return None if a cell that it needs is unknown."""
    if formula in said or negate(formula) in said:
        return formula in said
    if all(set(said).intersection(variable.outcomes) for variable in formula.variables):
        return bool(_OneWorld(said)(formula))
    return None
