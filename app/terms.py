"""Python's operators build statements and queries. Each prints as the .plg text that says the same."""

from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import NoReturn

from plg.grammar import parse_number
from plg.semantics.language import expressions as e
from plg.semantics.language.formulas import TRUE, Atom, Formula, conjoin
from plg.semantics.language.statements import Comparison, Default, Fact, Independence, Relation, Rule, unequal

type Value = Fraction | Decimal | int | float | str  # a float means the decimal that it prints as


def fraction(value: Value) -> Fraction:
    return value if isinstance(value, Fraction) else parse_number(str(value))


@dataclass(frozen=True)
class Event:
    """An event is a formula. Combine events with `&`, `|`, `~`, `^`, and `>>` for "implies"."""

    formula: Formula

    def __repr__(self) -> str:
        return str(self.formula)

    def __bool__(self) -> NoReturn:
        # Python reads `a and b` as `b`, which would change the question in silence.
        raise TypeError("a formula is not true or false; write `&`, `|` and `~` for `and`, `or` and `not`")

    def __and__(self, other: Event) -> Event:
        return Event(self.formula & _formula(other))

    def __or__(self, other: Event) -> Event:
        return Event(self.formula | _formula(other))

    def __xor__(self, other: Event) -> Event:
        return Event(self.formula ^ _formula(other))

    def __rshift__(self, other: Event) -> Event:
        return Event(self.formula >> _formula(other))

    def __invert__(self) -> Event:
        return Event(~self.formula)


_ALWAYS = Event(TRUE)


def atoms(names: str) -> tuple[Event, ...]:
    """Make an event for each name, as in `bird, fly = atoms("bird fly")`."""
    return tuple(Event(Atom(name)) for name in names.replace(",", " ").split())


@dataclass(frozen=True)
class Assertion(Comparison):
    """An assertion compares terms, and can be told or asked."""

    def __bool__(self) -> NoReturn:
        # Python reads `0.1 <= x <= 0.2` as an `and`, which would drop the first half in silence.
        raise TypeError(
            "a claim is not true or false until it is asked; for a range, use `.between(low, high)`"
        )


@dataclass(frozen=True, eq=False)
class Term:
    """A term is arithmetic over probabilities. Comparing two terms makes a claim."""

    expression: e.Expression

    def __repr__(self) -> str:
        return str(self.expression)

    def between(self, low: Term | Value, high: Term | Value) -> Assertion:
        return Assertion((_of(low), self.expression, _of(high)), (Relation.AT_MOST, Relation.AT_MOST))

    def _compared(self, relation: Relation, other: Term | Value) -> Assertion:
        return Assertion((self.expression, _of(other)), (relation,))

    def __eq__(self, other: Term | Value) -> Assertion:  # type: ignore[override]
        return self._compared(Relation.EQUAL, other)

    def __ne__(self, other: Term | Value) -> Assertion:  # type: ignore[override]
        return Assertion(**vars(unequal(self.expression, _of(other))))

    def __le__(self, other: Term | Value) -> Assertion:
        return self._compared(Relation.AT_MOST, other)

    def __ge__(self, other: Term | Value) -> Assertion:
        return self._compared(Relation.AT_LEAST, other)

    def __lt__(self, other: Term | Value) -> Assertion:
        return self._compared(Relation.LESS, other)

    def __gt__(self, other: Term | Value) -> Assertion:
        return self._compared(Relation.GREATER, other)

    def __neg__(self) -> Term:
        return Term(e.Negation(self.expression))

    def __add__(self, other: Term | Value) -> Term:
        # Kept flat, so that `sum` over thousands of terms does not nest.
        terms = self.expression.terms if isinstance(self.expression, e.Sum) else (self.expression,)
        return Term(e.Sum((*terms, _of(other))))

    def __radd__(self, other: Value) -> Term:
        return self if other == 0 else Term(_of(other)) + self

    def __sub__(self, other: Term | Value) -> Term:
        return self + -Term(_of(other))

    def __rsub__(self, other: Value) -> Term:
        return Term(_of(other)) - self

    def __mul__(self, other: Term | Value) -> Term:
        return Term(e.Product((self.expression, _of(other))))

    def __rmul__(self, other: Value) -> Term:
        return Term(_of(other)) * self

    def __truediv__(self, other: Term | Value) -> Term:
        return Term(e.Quotient(self.expression, _of(other)))

    def __rtruediv__(self, other: Value) -> Term:
        return Term(_of(other)) / self


def _of(operand: Term | Value) -> e.Expression:
    return operand.expression if isinstance(operand, Term) else e.Number(fraction(operand))


def _formula(event: Event) -> Formula:
    if not isinstance(event, Event):
        raise TypeError(f"expected a formula made from `plg.atoms`, not {event!r}")
    return event.formula


def P(*events: Event, given: Event = _ALWAYS) -> Term:
    """Make the probability that all the events hold. Between formulas `|` is "or", so write `given=`."""
    return Term(e.Probability(conjoin(*map(_formula, events)), _formula(given)))


def fact(formula: Event) -> Fact:
    return Fact(_formula(formula))


def indep(*events: Event, given: Event = _ALWAYS) -> Independence:
    return Independence(tuple(map(_formula, events)), _formula(given))


def default(independence: Independence) -> Default:
    return Default(independence)


def rule(antecedent: Event, consequent: Event) -> Rule:
    """Make the rule `antecedent ~> consequent`."""
    return Rule(_formula(antecedent), _formula(consequent))
