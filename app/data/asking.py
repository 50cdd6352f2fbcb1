"""This module answers queries for each row of a table. Rows that say the same are answered once."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from plg.answering import Reasoner, Work
from plg.batches import gathered
from plg.data.cases import Case, CaseReader, conditioned, subjects
from plg.frames import Data, frame_of, table_of
from plg.grammar.spelling import quote
from plg.questions import answered_under
from plg.reports.case_answers import CaseAnswers
from plg.reports.results import Result
from plg.semantics.errors import InputError, Note
from plg.semantics.evidence.answers import Answer
from plg.semantics.language.expressions import Probability
from plg.semantics.language.statements import Query
from plg.semantics.language.theory import Theory

type Outcome = Answer | InputError
type CarryOut = Callable[[Theory, Sequence[Work[tuple[Outcome, ...]]]], Iterator[tuple[Outcome, ...]]]


def _answer_case(
    reasoner: Reasoner, theory: Theory, tasks: Sequence[tuple[Query, str]], seconds: float
) -> tuple[Outcome, ...]:
    outcomes: list[Outcome] = []
    for query, under in tasks:
        try:
            outcomes.append(reasoner.answer(theory, query, under, seconds))
        except InputError as refusal:
            outcomes.append(refusal)
    return tuple(outcomes)


def answers_by_case(
    theory: Theory, queries: Sequence[Query], cases: Iterable[Case], seconds: float, carry_out: CarryOut
) -> Iterator[tuple[Case, tuple[Outcome, ...]]]:
    """Yield each different case, with an outcome for each query under each of its semantics."""
    kinds, works = list(dict.fromkeys(cases)), []
    for case in kinds:
        asked = [conditioned(query, case) for query in queries]
        tasks = [(query, under) for query in asked for under in answered_under(query)]
        works.append(partial(_answer_case, tasks=tasks, seconds=seconds))
    return zip(kinds, carry_out(theory, works), strict=True)


def answer_rows(
    theory: Theory,
    data: Data,
    queries: Sequence[Query],
    ignore: Iterable[str],
    seconds: float,
    carry_out: CarryOut,
) -> CaseAnswers:
    known, frame = subjects(theory, queries), frame_of(data)
    table = table_of(data if frame is None else frame, known)
    reader = CaseReader(table, known, map(table.column, ignore))
    reader.require_some()
    cases: list[Case | InputError] = []
    for row in table.rows:
        try:
            cases.append(tuple(reader.outcomes(row).values()))
        except InputError as fault:
            cases.append(fault)
    notes = (*reader.notes(), *_settling_notes(reader, queries))

    def report(found: tuple[tuple[Case, tuple[Outcome, ...]], ...]) -> CaseAnswers:
        answered = {
            case: tuple([Result.of(a, a.query) if isinstance(a, Answer) else a for a in outcomes])
            for case, outcomes in found
        }
        stopped = InputError("it was not answered before Ctrl-C")
        rows = [case if isinstance(case, InputError) else answered.get(case, stopped) for case in cases]
        return CaseAnswers(table, tuple(queries), tuple(rows), notes, frame)

    readable = [case for case in cases if not isinstance(case, InputError)]
    return gathered(answers_by_case(theory, queries, readable, seconds, carry_out), report)


def _settling_notes(reader: CaseReader, queries: Sequence[Query]) -> Iterator[Note]:
    """A column that records the very thing that is asked makes each answer 0 or 1."""
    events = [query.target.event for query in queries if isinstance(query.target, Probability)]
    for column, subject in reader.columns.items():
        if subject in events or any(event.variables == (subject,) for event in events):
            title = reader.table.header[column]
            yield Note(f"the column {quote(title)} settles what is asked; `--ignore {title}` leaves it out")
