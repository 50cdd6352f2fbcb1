"""This is the Python API. The command line and the REPL are thin layers over it.

>>> import plg
>>> cars = plg.parse("P(lemon | neptune) = 0.1")
>>> cars.query("P(lemon | neptune, wagon)", under="mci").lower
Fraction(1, 10)
"""

import os
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any

import plg
from plg import grammar, questions
from plg.answering import Reasoner
from plg.batches import carry_out, gathered
from plg.document import Document
from plg.files import write_file
from plg.library import locate
from plg.progress import progress
from plg.prover.budget import Deadline
from plg.reports.citing import dropped_notes
from plg.reports.clashes import Diagnosis
from plg.reports.plain import counted
from plg.reports.report import Report
from plg.reports.results import Result, Results
from plg.retraction import restated, retracted
from plg.semantics.errors import InputError, Note
from plg.semantics.evidence.answers import Answer, Consistency, InconsistentTheory
from plg.semantics.language.expressions import Expression, Number, Probability
from plg.semantics.language.formulas import conjoin
from plg.semantics.language.parameters import require_values
from plg.semantics.language.statements import Claim, Query, Statement
from plg.semantics.language.theory import Theory
from plg.semantics.language.worlds import cell_count
from plg.semantics.limits import TIME_LIMIT_SECONDS
from plg.settings import LISTED_WORLDS, PAGE_ARGUMENTS, RANKINGS, REFUSAL_SECONDS, UNDO_STEPS, WORLDS_SHOWN
from plg.terms import Value, fraction

if TYPE_CHECKING:
    from concurrent import futures

    from plg import building, frames, sweeping
    from plg.data import asking
    from plg.prover.engine import Prover

# `inspect.signature` evaluates annotations. These aliases and the names in `plg` load nothing before then.
type Executor = futures.Executor
type Question = str | plg.Term | Claim | Query
type Under = str | Iterable[str]
type Declared = building.VariableTerm | plg.Term
type Data = frames.Data
type Given = Mapping[Any, object] | None


def load(
    source: str | os.PathLike[str],
    *,
    values: Mapping[str, Value] | None = None,
    engine: str = "auto",
    time_limit: float = TIME_LIMIT_SECONDS,
) -> KnowledgeBase:
    """Read a file, in the format that its suffix names, or a standard-library theory by name.

    `values` binds parameters. `engine="rules"` uses the interval rules alone. `time_limit` is in seconds
    for each answer. Raises `InputError` for text that cannot be read.
    """
    with progress("reading the theory"):
        return KnowledgeBase(Document.read(locate(source), _fractions(values)), engine, time_limit)


def parse(
    text: str = "",
    *,
    file: str = "<text>",
    values: Mapping[str, Value] | None = None,
    engine: str = "auto",
    time_limit: float = TIME_LIMIT_SECONDS,
) -> KnowledgeBase:
    """Read a theory from text. `file` names it in messages; the other arguments are those of `load`."""
    return KnowledgeBase(Document.parse(text, file, _fractions(values)), engine, time_limit)


def rates(
    data: Data,
    target: str,
    by: str | Iterable[str | Iterable[str]] = (),
    *,
    count: str | None = None,
    confidence: Value | None = None,
) -> KnowledgeBase:
    """Make the theory of a table's subgroups: the size of each, and the rate of `target` in it.

    `target` is like `"survived=yes"`. Each item of `by` is one grouping, like `"sex,class"`.
    """
    from plg.data.rates import rates_text

    level = None if confidence is None else fraction(confidence)
    with progress("counting the cases"):
        text, notes = rates_text(data, target, [by] if isinstance(by, str) else by, count, level)
        document = Document.parse(text, "<rates>", {})
    document = replace(document, theory=replace(document.theory, notes=tuple(notes)))
    return KnowledgeBase(document, "auto", TIME_LIMIT_SECONDS)


def _fractions(values: Mapping[str, Value] | None) -> dict[str, Fraction]:
    return {name: fraction(value) for name, value in (values or {}).items()}


def _diagnosed(theory: Theory, consistency: Consistency, seconds: float) -> Diagnosis:
    if not consistency.clash or not seconds:
        return Diagnosis.of(consistency)
    from plg.prover.explain.repairs import repair

    with progress("looking for a repair"):
        return Diagnosis(
            **vars(consistency), repair=repair(theory, consistency, Deadline(seconds)), theory=theory
        )


class KnowledgeBase:
    """A knowledge base is a theory that can be questioned and changed. `load` and `parse` make one."""

    def __init__(self, document: Document, engine: str, time_limit: float) -> None:
        if not time_limit > 0:
            raise InputError(f"the time limit is {time_limit}", remedy="give a positive number of seconds")
        self.time_limit = time_limit
        self._document, self._reasoner = document, Reasoner(engine)
        self._earlier: list[Document] = []

    @property
    def theory(self) -> Theory:
        """This holds the ground statements, queries and declarations, as frozen data."""
        return self._document.theory

    @property
    def text(self) -> str:
        """This is the theory as it was written, comments included."""
        return self._document.text

    @property
    def file(self) -> str:
        return self._document.file

    @property
    def engine(self) -> str:
        return self._reasoner.engine

    def __repr__(self) -> str:
        return f"<KnowledgeBase {self.file}: {counted(len(self.theory.statements), 'statement')}>"

    def tell(self, *statements: str | Claim | Declared, check: bool = True) -> None:
        """Add statements. If one is faulty or they would make the theory inconsistent, none is added."""
        document = self._document.extended(
            "\n".join([str(getattr(each, "declaration", "") or each) for each in statements])
        )
        added = len(document.theory.statements) > len(self.theory.statements)
        if check and added:
            self._refuse_clash(document.theory)
        self._change(document)

    def tell_each(self, entries: Iterable[str]) -> int:
        """Add entries as `tell` would one by one, but with one check, and return how many were added.

        It stops before the first that is faulty, holds a query or makes the theory inconsistent.
        """
        steps = [self._document]
        with suppress(InputError):
            for entry in entries:
                if (document := steps[-1].extended(entry)).theory.queries != self.theory.queries:
                    break
                steps.append(document)

        def clashes(document: Document) -> bool:
            with suppress(InputError), self._proving("checking consistency", document.theory) as prover:
                return prover.numbers_consistency(Deadline(self.time_limit)).consistent is False
            return True

        if len(steps) > 1 and clashes(steps[-1]):
            del steps[bisect_left(steps, True, 1, len(steps) - 1, key=clashes) :]
        for document in steps[1:]:
            self._change(document)
        return len(steps) - 1

    def rewrite(self, text: str) -> None:
        """Put this text in place of the whole theory, unless it is faulty or inconsistent."""
        document = Document.parse(text, self.file, self._document.values)
        self._refuse_clash(document.theory)
        self._change(document)

    def restatement(self, statement: str) -> tuple[Statement, str] | None:
        """If this gives a stated term a new number, return the old statement and a text for `rewrite`."""
        found = restated(self._document, statement)
        return found and (found[1], found[0].text)

    def reloaded(self) -> KnowledgeBase:
        """Return the theory as its file now has it, with the same settings and values of params."""
        return load(self.file, values=self._document.values, engine=self.engine, time_limit=self.time_limit)

    def retract(self, which: int | str | Claim) -> str:
        """Take out a statement by its line in `text`, its label or what it says, and return its text."""
        document, taken = retracted(self._document, which if isinstance(which, int) else str(which))
        self._change(document)
        return taken

    def bind(self, values: Mapping[str, Value]) -> None:
        """Give parameters values, unless they make the theory inconsistent. They are no part of `text`."""
        document = self._document.with_values(_fractions(values))
        self._refuse_clash(document.theory)
        self._change(document)

    def undo(self) -> bool:
        """Take back the last change. Return False if there is none."""
        if not self._earlier:
            return False
        self._document = self._earlier.pop()
        return True

    def save(self, path: str | os.PathLike[str], *, replace: bool = False) -> None:
        """Write the theory, all or nothing: as `text`, or in the other format that the suffix names."""
        write_file(Path(path), self._document.written_for(Path(path)), replace=replace)

    def proof(self, results: Iterable[Answer] | None = None) -> str:
        """Return the text of a proof file, for these answers or else for the theory's own queries.

        For an inconsistent theory it proves that.
        """
        from plg.grammar.proof_files import proof_text
        from plg.prover.explain.proof_files import proof_file_of

        require_values(self.theory, "a proof")
        consistency = self.check(repair=False)
        answers = () if consistency.consistent is False else self.run() if results is None else tuple(results)
        require_values(self.theory, "a proof", *(answer.query for answer in answers))
        with progress("writing the proof"):
            return proof_text(self.theory, proof_file_of(self.theory, consistency, answers, self.time_limit))

    def verify(self, path: str | os.PathLike[str] | None = None, *, text: str = "") -> plg.Verification:
        """Check a proof file, or the text of one, against this theory. Nothing in it is trusted."""
        from plg.verifying import proof_content, verify

        with progress("checking the proof"):
            return verify(self.theory, text if path is None else proof_content(Path(path)), self.time_limit)

    def check(self, *, repair: bool = True) -> Diagnosis:
        """Say whether the theory has a model, and if not, which statements clash and what would mend them."""
        with self._proving("checking consistency") as prover:
            consistency = prover.consistency(Deadline(self.time_limit))
        return _diagnosed(prover.numbers, consistency, self.time_limit * repair)

    def notes(self) -> tuple[Note, ...]:
        """Return what was suspect or changed in the input: `theory.notes`, and the dropped statements."""
        with self._proving("checking consistency") as prover:
            dropped = prover.dropped(Deadline(self.time_limit))
        return (*self.theory.notes, *dropped_notes(dropped, self.theory))

    def explain(
        self, question: Question, under: str | None = None, *, given: Given = None
    ) -> plg.Explanation:
        """Return the answer, with the shortest argument for it that can be found."""
        return self._explained(self.query(question, under, given=given))

    def explanations(self, *asked: Question, under: Under = ()) -> Iterator[plg.Explanation]:
        """Answer as `stream` does, with the argument for each answer."""
        return map(self._explained, self.stream(*self._some_queries(asked, under)))

    def _explained(self, result: Result) -> plg.Explanation:
        from plg.reports.sections import sections

        with self._proving("looking for a short argument") as prover:
            return plg.Explanation(result, tuple(sections(result, prover, Deadline(self.time_limit))))

    def sensitivity(
        self, question: Question, under: str | None = None, *, by: str = "slope", top: int | None = None
    ) -> plg.Sensitivity:
        """Rank the statements by their `slope`, or by the `narrowing` that an exact value would bring."""
        from plg.reports.sensitivity import sensitivity_of

        query = self._one(question)
        if not isinstance(query.target, Expression):
            raise InputError("a claim has no slope", query.span, "ask about one of its sides, such as P(a)")
        if by not in RANKINGS or (top or 0) < 0:
            remedy = f"rank by {' or '.join(RANKINGS)}, and show 0 or more statements"
            raise InputError("the statements cannot be ranked in this way", remedy=remedy)
        require_values(self.theory, "sensitivity", query)
        result = self.query(query, under)
        with self._proving("moving each number") as prover:
            return sensitivity_of(result, prover, by, top or None, Deadline(self.time_limit))

    def ranks(self, *formulas: str | plg.Event, worlds: int = WORLDS_SHOWN) -> plg.RankReport:
        """Rank the theory's rules, and list up to `worlds` of the most normal worlds of each formula."""
        if worlds < 1:
            raise InputError(f"{worlds} worlds are asked for", remedy="give a positive whole number")
        parsed = [grammar.parse_formula(str(formula), self.theory) for formula in formulas]
        with self._proving("ranking the rules") as prover:
            return plg.RankReport(**vars(prover.ranks(Deadline(self.time_limit), parsed, worlds)))

    def read_queries(self, path: str | os.PathLike[str]) -> tuple[Query, ...]:
        """Read the queries of an InfOCF `.clq` or `.cl` file, or of a `.plg` file, in this theory's names."""
        return self._document.queries_in(Path(path))

    def query(self, question: Question, under: str | None = None, *, given: Given = None) -> Result:
        """Bound an expression, or say whether a claim holds. With no model, raise `InconsistentTheory`."""
        (query,) = self.queries([self._one(question)], under or (), given)
        if len(query.under) > 1:
            raise InputError(
                "`query` answers under one semantics", remedy="use `run` or `compare` for several"
            )
        return self.run(query)[0]

    def run(
        self, *asked: Question, under: Under = (), given: Given = None, executor: Executor | None = None
    ) -> Results:
        """Answer these queries, or with none the theory's own, under each semantics."""
        return gathered(self.stream(*asked, under=under, given=given, executor=executor), Results)

    def stream(
        self,
        *asked: Question,
        under: Under = (),
        given: Given = None,
        executor: Executor | None = None,
        together: bool = False,
    ) -> Iterator[Result]:
        """Answer as `run` does, but yield each answer as soon as it and those before it are found.

        An executor starts at once. `together` keeps the work on one worker, for a batch of many theories.
        """
        tasks = [(q, name) for q in self.queries(asked, under, given) for name in questions.answered_under(q)]
        works = [partial(Reasoner.answer, query=q, under=name, seconds=self.time_limit) for q, name in tasks]
        answers = carry_out([(self.theory, works)], len(works), self._reasoner, executor, together)
        return (Result.of(answer, query) for answer, (query, _) in zip(answers, tasks, strict=True))

    def compare(
        self, *asked: Question, under: Under = (), given: Given = None, executor: Executor | None = None
    ) -> plg.Comparison:
        """Answer under `hard`, `mci` and `me` (a rule: `epsilon`, `z`, `me`), and set MCI against ME."""
        from plg.study import Study, study

        queries = self._some_queries(asked, under, given)
        works = [partial(study, query=query, seconds=self.time_limit) for query in queries]
        self._reasoner.latest_answers = ()

        def report(studies: tuple[Study, ...]) -> plg.Comparison:
            # Ctrl-C may have come between one query's semantics.
            answers, waiting = self._reasoner.latest_answers, queries[len(studies) :]
            if answers and waiting and answers[0].query is waiting[0]:
                studies += (Study(waiting[0], answers),)
            return plg.Comparison(studies)

        return gathered(carry_out([(self.theory, works)], len(works), self._reasoner, executor), report)

    def run_for(
        self,
        data: Data,
        *asked: Question,
        under: Under = (),
        ignore: str | Iterable[str] = (),
        executor: Executor | None = None,
    ) -> plg.CaseAnswers:
        """Answer for each row of a table, given its cells under the names of atoms and variables."""
        from plg.data.asking import answer_rows

        queries, skipped = self._some_queries(asked, under), [ignore] if isinstance(ignore, str) else ignore
        return answer_rows(self.theory, data, queries, skipped, self.time_limit, self._carrier(executor))

    def score(
        self,
        data: Data,
        question: Question | None = None,
        *,
        count: str | None = None,
        by: str | Iterable[str] | None = None,
        under: Under = (),
        executor: Executor | None = None,
    ) -> plg.Scores:
        """Answer for each kind of case in a table, and set each semantics against the observed rate."""
        from plg.data.scoring import score

        query, *others = self._some_queries([] if question is None else [question], under)
        if others:
            raise InputError("one query is scored at a time", remedy="name it; on the command line, with -q")
        titles = by if by is None else [t.strip() for t in (by.split(",") if isinstance(by, str) else by)]
        return score(self.theory, data, query, count, titles, self.time_limit, self._carrier(executor))

    def _carrier(self, executor: Executor | None) -> asking.CarryOut:
        return lambda theory, works: carry_out([(theory, works)], len(works), self._reasoner, executor)

    def page(self, report: Report | Results | Sequence[plg.Explanation]) -> str:
        """Return one self-contained HTML page, with the report, its plot, the arguments and the theory."""
        from plg.reports.page import page

        explained = (
            [each for each in report if isinstance(each, plg.Explanation)]
            if isinstance(report, Sequence)
            else []
        )
        if not isinstance(report, Report):
            report = Results(each if isinstance(each, Result) else each.result for each in report).report
        notes: list[Note | str] = [*getattr(report, "notes", ()), *self.notes()]
        notes += [f"{name} is set to {Number(value)}" for name, value in self._document.values.items()]
        if not explained:
            explained = [self._explained(Result.of(a, a.query)) for a in report.argued[:PAGE_ARGUMENTS]]
            if report.argued[PAGE_ARGUMENTS:]:
                notes.append(f"only the first {PAGE_ARGUMENTS} answers have their arguments here")
        return page(report, self.file, self._document.self_contained(), explained, notes)

    def sweep(
        self,
        parameter: str,
        values: Iterable[Value],
        *asked: Question,
        under: Under = (),
        locate: bool = True,
        executor: Executor | None = None,
    ) -> plg.Sweep:
        """Answer as `compare` does, with a `param` set to each of the values in turn.

        `locate` searches between the values for those at which the MCI extensions change.
        """
        return self._sweeper(asked, under, executor).over_one(parameter, values, locate)

    def sweep_map(
        self,
        values: Mapping[str, Iterable[Value]],
        *asked: Question,
        under: Under = (),
        executor: Executor | None = None,
    ) -> plg.SweepMap:
        """Answer as `sweep` does, at each pair of the values of two params."""
        return self._sweeper(asked, under, executor).over_two(values)

    def _sweeper(
        self, asked: Sequence[Question], under: Under, executor: Executor | None
    ) -> sweeping.Sweeper:
        from plg.sweeping import Sweeper

        names = questions.semantics_named(under)

        def posed(values: Mapping[str, Fraction]) -> tuple[Theory, list[Query]]:
            base = KnowledgeBase(self._document.with_values(values), self.engine, self.time_limit)
            return base.theory, base._some_queries(asked, names)

        return Sweeper(posed, self.engine, self.time_limit, executor)

    def distribution(self, *names: object, given: Given = None) -> plg.Distribution:
        """Return the ME distribution over these atoms and variables, or with none over them all."""
        from plg.data.cases import scope_named

        scope = scope_named(names, self.theory)
        if cell_count(scope) > LISTED_WORLDS:
            message = f"the distribution has more than the limit of {LISTED_WORLDS:,} joint values"
            raise InputError(message, remedy="name fewer atoms and variables")
        events = (conjoin(*outcomes) for outcomes in product(*[variable.outcomes for variable in scope]))
        return plg.Distribution(
            scope, self.run(*[Query(Probability(x), ("me",)) for x in events], given=given)
        )

    def graph(self, question: Question | None = None) -> plg.Graph:
        """Graph the theory's networks, or a query's MCI defaults by priority, with how each fared."""
        from plg.reports.graphs import network_graph, priority_graph

        if question is None:
            return network_graph(self.theory)
        query = replace(self._one(question), under=())
        with self._reasoner.prover(self.theory) as prover:
            if prover.params.is_symbolic(query.target):
                require_values(self.theory, "a graph of defaults", query)
            answer = self.query(query, "mci")
            return priority_graph(answer, partial(prover.priorities, answer.query, Deadline(self.time_limit)))

    def queries(self, asked: Iterable[Question] = (), under: Under = (), given: Given = None) -> list[Query]:
        """Return what `run` would be asked: these queries parsed, or with none the theory's own."""
        names = questions.semantics_named(under)
        parsed: list[Query] = []
        for q in asked:
            parsed += [q] if isinstance(q, Query) else grammar.parse_queries(str(q), self.theory)
        queries = [questions.asked(query, names) for query in parsed]
        queries = queries or [questions.redirected(query, names) for query in self.theory.queries]
        if given is None:
            return queries
        from plg.data.cases import conditioned, given_case, subjects

        case = given_case(given, subjects(self.theory, queries))
        return [conditioned(query, case) for query in queries]

    def _one(self, question: Question) -> Query:
        return question if isinstance(question, Query) else grammar.parse_query(str(question), self.theory)

    def _some_queries(self, asked: Iterable[Question], under: Under, given: Given = None) -> list[Query]:
        if queries := self.queries(asked, under, given):
            return queries
        remedy = "add a `query` line, or give one such as P(a | b); on the command line, with -q"
        raise InputError(f"{self.file} has no queries", remedy=remedy)

    @contextmanager
    def _proving(self, activity: str, theory: Theory | None = None) -> Iterator[Prover]:
        with progress(activity), self._reasoner.prover(theory or self.theory) as prover:
            yield prover

    def _refuse_clash(self, theory: Theory) -> None:
        """A statement that waits for a param's value is checked when it has one, or a query is asked."""
        with self._proving("checking consistency", theory) as prover:
            found = prover.numbers_consistency(Deadline(self.time_limit))
        if found.consistent is False:
            raise InconsistentTheory(_diagnosed(prover.numbers, found, min(self.time_limit, REFUSAL_SECONDS)))

    def _change(self, document: Document) -> None:
        self._earlier = [*self._earlier[1 - UNDO_STEPS :], self._document]
        self._document = document
