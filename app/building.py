"""These functions build the language's structural claims and its declarations, for `tell` and for queries."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

from plg.grammar.tables import cell_text
from plg.grammar.wilson import CONFIDENCE, wilson_interval
from plg.questions import semantics_named
from plg.semantics.errors import InputError
from plg.semantics.language import expressions as e
from plg.semantics.language import formulas as f
from plg.semantics.language import statements as s
from plg.semantics.language.notation import name_text, value_text
from plg.terms import Condition, Event, Joinable, Line, Term, Value, checked_name, formula_of, fraction


def _word(value: object) -> str:
    return checked_name(cell_text(value))


def _braces(values: Iterable[object]) -> str:
    return "{" + ", ".join([value_text(_word(value)) for value in values]) + "}"


def atom(name: str, *arguments: object) -> Event:
    """Make one atom, as in `atom("knows", "ann", "bob")` or `atom("up", t + 1)`."""
    return Event(f.Atom(checked_name(name), tuple(map(_word, arguments))))


@dataclass(frozen=True, eq=False)
class VariableTerm:
    """`age == "old"` is an event. To tell the variable itself declares it."""

    variable: f.Variable

    @property
    def declaration(self) -> str:
        return f"variable {self} in {_braces(self.variable.values)}"

    def __repr__(self) -> str:
        return name_text(self.variable.name)

    def __hash__(self) -> int:
        return hash(self.variable)

    def __eq__(self, value: object) -> Event:  # type: ignore[override]
        if (word := cell_text(value)) not in self.variable.values:
            raise InputError(
                f"{word} is not a value of {self}", remedy=f"it is declared by `{self.declaration}`"
            )
        return Event(f.Equals(self.variable, word))

    def __ne__(self, value: object) -> Event:  # type: ignore[override]
        return ~(self == value)

    def among(self, *values: object) -> Event:
        return any_of(self == value for value in values)


def variable(name: str, values: Iterable[object]) -> VariableTerm:
    return VariableTerm(f.Variable(checked_name(name), tuple(map(_word, values))))


def param(
    name: str,
    value: Value | None = None,
    *,
    within: tuple[Value, Value] | None = None,
    interval: bool = False,
) -> Term:
    """`interval` makes answers span the range `within`, in place of being formulas."""
    symbol = e.Parameter(checked_name(name))
    text = f"param {symbol}" + ("" if value is None else f" = {e.Number(fraction(value))}")
    if within:
        text += f" in [{e.Number(fraction(within[0]))}, {e.Number(fraction(within[1]))}]"
    return Term(symbol, text + " as interval" * interval)


def E(variable: VariableTerm, given: Condition = None) -> Term:
    """Make the expectation of a variable whose values are numbers."""
    condition, (values, outcomes) = formula_of(given), (variable.variable.values, variable.variable.outcomes)
    pairs = zip(map(fraction, values), outcomes, strict=True)
    return Term(e.expectation({outcome: number for number, outcome in pairs}, condition))


def ci(hits: int, total: int, confidence: Value = CONFIDENCE) -> tuple[Fraction, Fraction]:
    """Return the Wilson interval, for `P(a).between(*ci(12, 340))`."""
    return wilson_interval(fraction(hits), fraction(total), fraction(confidence))


def all_of(events: Iterable[Event]) -> Event:
    """This is `forall` inside a formula. With no events it is `true`."""
    return Event(f.conjoin(*map(formula_of, events)))


def any_of(events: Iterable[Event]) -> Event:
    """This is `exists`. With no events it is `false`."""
    return Event(f.disjoin(*map(formula_of, events)))


def iff(left: Event, right: Event) -> Event:
    return Event(f.Iff(formula_of(left), formula_of(right)))


def _count(events: Iterable[Event], least: int, most: int | None) -> Event:
    operands = tuple(map(formula_of, events))
    return Event(f.Count(operands, least, len(operands) if most is None else most))


def atleast(number: int, events: Iterable[Event]) -> Event:
    return _count(events, number, None)


def atmost(number: int, events: Iterable[Event]) -> Event:
    return _count(events, 0, number)


def exactly(number: int, events: Iterable[Event]) -> Event:
    return _count(events, number, number)


type Node = Event | VariableTerm
type Group = Node | Iterable[Node]


def _scope(group: Group) -> f.Scope:
    nodes = [group] if isinstance(group, Event | VariableTerm) else group
    found = [node.variable if isinstance(node, VariableTerm) else formula_of(node) for node in nodes]
    if not all(isinstance(node, f.RandomVariable) for node in found):
        raise TypeError(f"a group holds atoms and variables, not {group!r}")
    return tuple([node for node in found if isinstance(node, f.RandomVariable)])


class _Fact(Joinable, s.Fact): ...


class _Independence(Joinable, s.Independence): ...


class _SetIndependence(Joinable, s.SetIndependence): ...


class _Network(Joinable, s.Network): ...


def fact(formula: Event) -> _Fact:
    return _Fact(formula_of(formula))


def indep(*items: Group, given: Condition = None, given_each: Group = ()) -> _Independence | _SetIndependence:
    """A list or a variable is a group in braces. `given_each` is one that is given at each value."""
    events, each = [item for item in items if isinstance(item, Event)], _scope(given_each)
    if len(events) == len(items) and not each:
        return _Independence(tuple(map(formula_of, events)), formula_of(given))
    return _SetIndependence(tuple(map(_scope, items)), each, formula_of(given))


def network(*paths: Iterable[Group]) -> _Network:
    """Each path is a sequence, and each step a node or a list of them: `network([[a, b], c], [c, d])`."""
    steps = [list(map(_scope, path)) for path in paths]
    nodes = dict.fromkeys(node for path in steps for step in path for node in step)
    edges = [(a, b) for path in steps for before, after in pairwise(path) for a in before for b in after]
    return _Network(tuple(nodes), tuple(dict.fromkeys(edges)))


def evidential(hypothesis: Event, *evidence: Event) -> s.Evidential:
    return s.Evidential(formula_of(hypothesis), tuple(map(formula_of, evidence)))


def default(claim: s.Independence | s.SetIndependence | s.Network | s.Evidential) -> s.Default:
    return s.Default(claim)


def prefer(*labels: str) -> s.Preference:
    return s.Preference(tuple(map(checked_name, labels)))


def rule(antecedent: Event, consequent: Event) -> s.Rule:
    """Make the rule `antecedent ~> consequent`."""
    return s.Rule(formula_of(antecedent), formula_of(consequent))


def optional(claim: s.Claim | Line) -> Line:
    return Line(f"optional {claim}")


def labelled(label: str, statement: s.Claim | Line) -> Line:
    return Line(f"{name_text(checked_name(label))}: {statement}")


def _asking(word: str, target: s.Claim | Term, under: str | Iterable[str]) -> Line:
    names = semantics_named(under)
    return Line(f"{word} {target}" + f" under {', '.join(names)}" * bool(names))


def query(target: s.Claim | Term, under: str | Iterable[str] = ()) -> Line:
    """Make a `query` line, to keep in a theory."""
    return _asking("query", target, under)


def prove(claim: s.Claim, under: str | Iterable[str] = ()) -> Line:
    return _asking("prove", claim, under)


def let(name: str, meaning: Event | Term) -> Line:
    """Name a formula or a number, for use in text and in reports."""
    text = f"({meaning})" if isinstance(meaning, Event) and not meaning.formula.children else str(meaning)
    return Line(f"let {name_text(checked_name(name))} = {text}")


def domain(name: str, members: Iterable[object]) -> Line:
    return Line(f"domain {name_text(checked_name(name))} = {_braces(members)}")


def epsilon(value: Value) -> Line:
    return Line(f"epsilon = {e.Number(fraction(value))}")


def _source(source: str | os.PathLike[str]) -> str:
    path = os.fspath(source)
    if not path.isprintable() or '"' in path:
        raise InputError("a path in a theory cannot hold a quotation mark or a control character")
    return path if isinstance(source, str) and path.isidentifier() else f'"{path}"'


def prior(source: str | os.PathLike[str]) -> Line:
    return Line(f"prior {_source(source)}")


def import_(
    source: str | os.PathLike[str],
    alias: str | None = None,
    bindings: Mapping[str, Node | Term | Value | Iterable[object]] | None = None,
) -> Line:
    """Import a library theory by name, or a file. `alias` is its `as`, and `bindings` its `with`."""

    def meaning(given: object) -> str:
        if isinstance(given, str):
            return name_text(checked_name(given))
        if isinstance(given, Iterable):
            return _braces(given)
        return str(
            given if isinstance(given, Event | VariableTerm | Term) else e.Number(fraction(str(given)))
        )

    text = f"import {_source(source)}"
    text += f" as {name_text(checked_name(alias))}" if alias else ""
    pairs = [
        f"{name_text(checked_name(name))} = {meaning(given)}" for name, given in (bindings or {}).items()
    ]
    return Line(text + f" with {', '.join(pairs)}" * bool(pairs))
