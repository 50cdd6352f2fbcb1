"""A session holds the REPL's state, and takes in each statement or query."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from plg.api import KnowledgeBase
from plg.output import Exit, Output
from plg.questions import directed
from plg.repl.watching import Watchlist
from plg.reports.clashes import Diagnosis
from plg.reports.plain import AnswerWriter
from plg.semantics.errors import InputError
from plg.semantics.evidence.answers import InconsistentTheory
from plg.semantics.language.expressions import Expression
from plg.semantics.language.statements import Query, Statement
from plg.semantics.language.theory import Theory


def _reach(error: InputError, first_line: int) -> tuple[int, int]:
    return (error.span.line - first_line, error.span.column) if error.span else (0, 0)


class Session:
    def __init__(self, base: KnowledgeBase, output: Output) -> None:
        self.base, self.output = base, output
        self.under: tuple[str, ...] = ()
        self.finished = False
        self.last_asked: list[Query] = []
        self.watchlist = Watchlist()
        self.confirm: Callable[[str], bool] | None = None  # asks the user, if there is one to ask
        self.earlier_bases: list[KnowledgeBase] = []  # those that `load` has set aside
        self.saved_texts = {"", base.text}
        self.drafts: dict[str, Path] = {}  # These are refused edits, by the text that each began from.
        self.saved_as: dict[KnowledgeBase, Path] = {}

    def enter(self, text: str) -> None:
        """Take a line of the language. An expression alone, or anything that ends in `?`, is a query."""
        if text.rstrip().endswith("?") and "#" not in text:
            self.answer(self.base.queries([text.rstrip().removesuffix("?")]))
            return
        before = self.base.theory
        try:
            if self.confirm and (found := self.base.restatement(text)) and self._replaces(*found):
                return
            self.base.tell(text)
        except InconsistentTheory as error:
            self.refuse(error)
            if not self.confirm and (found := self.base.restatement(text)) and (span := found[0].span):
                self.output.warn(f"to replace the old number, `retract {span.line}` first")
        except InputError as as_statement:
            self.answer(self._bare_queries(text, as_statement))
        else:
            self._told(before)

    def enter_statements(self, entries: Iterable[str]) -> int:
        """Take the leading entries that are sound statements together, and return how many they are."""
        if self.watchlist.queries or self.confirm or not (count := self.base.tell_each(entries)):
            return 0
        self.note()
        return count

    def _replaces(self, old: Statement, text: str) -> bool:
        assert self.confirm and old.span
        if not self.confirm(f"Line {old.span.line} says {old}. Replace it?"):
            return False
        self.base.rewrite(text)
        self.output.say(f"replaced line {old.span.line}")
        self.changed()
        return True

    def refuse(self, error: InconsistentTheory) -> None:
        self.output.worsen(Exit.INCONSISTENT)
        self.output.warn(f"refused: the theory would be {Diagnosis.of(error.consistency)}")

    def _told(self, before: Theory) -> None:
        asked = self.base.theory.queries[len(before.queries) :]
        only_asked = replace(self.base.theory, queries=before.queries) == before
        if not only_asked:
            self.note()
            self.changed()
        elif asked:
            # A `query` line is kept only once, and only if it can be answered.
            line = self.base.text
            self.base.undo()
            self.answer(asked)
            if not set(asked) <= set(before.queries):
                self.base.tell(line.removeprefix(self.base.text))
            return
        self.answer(asked)

    def note(self) -> None:
        """Show any new notes on the input. Finding what is dropped costs little once a query has run."""
        self.output.note(self.base.notes())

    def changed(self) -> None:
        self.output.note(self.base.theory.notes)
        for line in self.watchlist.review(self.base, self.under):
            self.output.say(line)

    def _bare_queries(self, text: str, as_statement: InputError) -> list[Query]:
        try:
            queries = self.base.queries([text])
        except InputError as as_query:
            # The reading that got further is the one that was meant.
            further = _reach(as_query, 1) > _reach(as_statement, self.base.text.count("\n") + 1)
            raise (as_query if further else as_statement) from None
        if not isinstance(queries[0].target, Expression):
            raise as_statement
        return queries

    def answer(self, queries: Iterable[Query]) -> None:
        writer = AnswerWriter()
        for query in directed(queries, self.under):
            self.last_asked = [query]
            for result in self.base.stream(query):
                self.output.say(writer.text(result))
                if result.failed:
                    self.output.worsen(Exit.NOT_PROVED)
            self.note()
