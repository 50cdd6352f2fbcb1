"""A case is what one row of a table says about a theory's atoms and variables. It is a query's condition."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

from plg.grammar.spelling import closest, did_you_mean, listing, quote
from plg.grammar.tables import Row, Table, cell_text, folded, is_unknown, matching, truth_in, value_in
from plg.semantics.errors import InputError, Note
from plg.semantics.language import statements as s
from plg.semantics.language.expressions import Expression, Leaf, Probability, substitute
from plg.semantics.language.formulas import (
    TRUE,
    Atom,
    Equals,
    Formula,
    RandomVariable,
    Scope,
    Variable,
    conjoin,
    negate,
)
from plg.semantics.language.theory import Theory

type Subject = Variable | Formula  # what a column is about: a variable, an atom or a `let` formula
type Case = tuple[Formula, ...]  # the outcome of each subject that is known


def subjects(theory: Theory, queries: Iterable[s.Query] = ()) -> dict[str, Subject]:
    """Return all that a column could be about, by the name that it would have."""
    found = [*theory.variables, *theory.vocabulary, *(v for _, f in theory.definitions for v in f.variables)]
    prior = theory.prior
    while prior:  # under `me`, its atoms bear on the answer too
        found, prior = [*found, *prior.theory.vocabulary], prior.theory.prior
    found += [variable for query in queries for variable in s.mentioned(query.target)]
    named: dict[str, Subject] = {
        each.name
        + (f"({', '.join(each.arguments)})" if isinstance(each, Atom) and each.arguments else ""): each
        for each in found
    }
    return named | dict(theory.definitions)


def outcome(subject: Subject, text: str) -> Formula | None:
    """Return what a cell says of its subject, or None if it says that this is unknown."""
    if isinstance(subject, Variable):
        return None if (value := value_in(text, subject)) is None else Equals(subject, value)
    return None if is_unknown(text) else subject if truth_in(text) else negate(subject)


class CaseReader:
    def __init__(self, table: Table, known: Mapping[str, Subject], ignored: Iterable[int] = ()) -> None:
        self.table, self._known, self._ignored = table, known, set(ignored)
        self.columns: dict[int, Subject] = {}
        names = list(known)
        for column, title in enumerate(table.header):
            found = matching(title, names) if title and column not in self._ignored else []
            if found[1:]:
                either = listing([names[at] for at in found], " or ")
                message = f"the column {quote(title)} of {table.name} could be {either}"
                raise InputError(message, remedy="spell it exactly as the theory does")
            if found and known[names[found[0]]] in self.columns.values():
                raise InputError(f"{table.name} has two columns for {quote(title)}", remedy="rename one")
            if found:
                self.columns[column] = known[names[found[0]]]
        self._outcome = cache(outcome)

    def require_some(self) -> None:
        if not self.columns:
            table = self.table
            remedy = (
                f"its columns are {listing(table.header)}, and the theory has {listing(list(self._known))}"
            )
            raise InputError(f"no column of {table.name} is named for an atom or a variable", remedy=remedy)

    def notes(self) -> list[Note]:
        """Note each column that is passed over, but whose name is close to one of the theory's."""
        unread = {
            folded(name): name for name, each in self._known.items() if each not in self.columns.values()
        }
        return [
            Note(f"the column {quote(title)} is not read; did you mean {quote(unread[guess])}?")
            for column, title in enumerate(self.table.header)
            if column not in self.columns
            and column not in self._ignored
            and (guess := closest(title, unread))
        ]

    def outcomes(self, row: Row) -> dict[int, Formula]:
        """Return what each known cell says, by column. A fault names the row and the column."""
        if row.fault:
            raise self.table.located(InputError(row.fault), row)
        found = {}
        for column, subject in self.columns.items():
            try:
                if said := self._outcome(subject, row.cells[column]):
                    found[column] = said
            except InputError as error:
                raise self.table.located(error, row, [column]) from None
        return found


def _named(key: object, known: Mapping[str, Subject]) -> Subject:
    names = list(known)
    if len(places := matching(str(key).replace("`", ""), names)) != 1:
        remedy = did_you_mean(str(key), names) or f"it has {listing(names)}"
        raise InputError(f"the theory has no atom or variable {quote(str(key))}", remedy=remedy)
    return known[names[places[0]]]


def given_case(given: Mapping[Any, object], known: Mapping[str, Subject]) -> Case:
    """Read `{"age": "old", "smoker": True}` as a row is read. Each key must be one of the theory's names."""
    if not isinstance(given, Mapping):
        raise TypeError(f'`given` is a dict such as {{"smoker": True}}, not {given!r}')
    return tuple(
        filter(None, [outcome(_named(key, known), cell_text(value)) for key, value in given.items()])
    )


def scope_named(names: Iterable[object], theory: Theory) -> Scope:
    """Return the atoms and variables of these names, or with none all that the theory has."""
    known = {name: each for name, each in subjects(theory).items() if isinstance(each, RandomVariable)}
    found = [_named(name, known) for name in names] or [*theory.variables, *theory.vocabulary]
    return tuple(dict.fromkeys(each for each in found if isinstance(each, RandomVariable)))


def conditioned(query: s.Query, case: Case) -> s.Query:
    """Return the query with the case added to each of its conditions."""
    condition = conjoin(*case)
    return (
        query if condition == TRUE else replace(query, target=_given(query.target, condition, query), text="")
    )


def _given(target: s.Target, condition: Formula, query: s.Query) -> s.Target:
    def narrowed(leaf: Leaf) -> Expression:
        return Probability(leaf.event, leaf.condition & condition) if isinstance(leaf, Probability) else leaf

    match target:
        case Expression() | s.Comparison():
            return s.with_sides(target, lambda side: substitute(side, narrowed))
        case s.Independence() | s.SetIndependence():
            return replace(target, condition=target.condition & condition)
        case s.Fact(formula):
            return s.Fact(condition >> formula)
        case s.Rule(antecedent, consequent):
            return s.Rule(antecedent & condition, consequent)
        case s.Compound(connective, claims):
            parts = [_given(claim, condition, query) for claim in claims]
            return s.Compound(connective, tuple([part for part in parts if isinstance(part, s.Claim)]))
    raise InputError(f"{query} cannot be given a condition", query.span, "ask about a probability")
