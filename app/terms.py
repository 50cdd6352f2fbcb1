"""Python's operators build statements and queries. Each prints as the .plg text that says the same."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any, NoReturn

from plg.grammar import parse_number
from plg.grammar.tables import cell_text, truth_in
from plg.semantics.errors import InputError
from plg.semantics.language import expressions as e
from plg.semantics.language.formulas import Atom, Equals, Formula, Variable, conjoin, negate
from plg.semantics.language.statements import (
    Claim,
    Comparison,
    Compound,
    Connective,
    Relation,
    unequal,
)
from plg.semantics.limits import POWER_FACTORS

type Value = Fraction | Decimal | int | float | str  # a float means the decimal that it prints as
type Condition = Event | Mapping[Any, object] | None


def fraction(value: Value) -> Fraction:
    return value if isinstance(value, Fraction) else parse_number(str(value))


def checked_name(name: str) -> str:
    """Objects reach a theory as text, so a name must not be able to end its backticks."""
    if not name or "`" in name or any(ord(letter) < 32 or 127 <= ord(letter) < 160 for letter in name):
        raise InputError(
            f"{name!r} cannot be a name", remedy="use some text with no backtick or control character"
        )
    return name


class Line(str):
    """A line is .plg text that was built, for `tell`."""

    def __repr__(self) -> str:
        return str(self)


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
        return Event(self.formula & formula_of(other))

    def __or__(self, other: Event) -> Event:
        return Event(self.formula | formula_of(other))

    def __xor__(self, other: Event) -> Event:
        return Event(self.formula ^ formula_of(other))

    def __rshift__(self, other: Event) -> Event:
        return Event(self.formula >> formula_of(other))

    def __invert__(self) -> Event:
        return Event(~self.formula)


def atoms(names: str) -> tuple[Event, ...]:
    """Make an event for each name, as in `bird, fly = atoms("bird fly")`."""
    return tuple(Event(Atom(checked_name(name))) for name in names.replace(",", " ").split())


class Joinable(Claim):
    """Claims are joined with `&`, `|` and `~`, to be asked."""

    def _joined(self, connective: Connective, other: Claim) -> Joined:
        return Joined(connective, (self, other))

    def __and__(self, other: Claim) -> Joined:
        return self._joined(Connective.AND, other)

    def __or__(self, other: Claim) -> Joined:
        return self._joined(Connective.OR, other)

    def __invert__(self) -> Joined:
        return Joined(Connective.NOT, (self,))

    def assuming(self, assumption: Claim) -> Joined:
        return self._joined(Connective.ASSUMING, assumption)


class Joined(Joinable, Compound): ...


@dataclass(frozen=True)
class Assertion(Joinable, Comparison):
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
    declaration: str = ""  # of a param, which is what `tell` says of it

    def __repr__(self) -> str:
        return str(self.expression)

    def between(self, low: Term | Value, high: Term | Value) -> Assertion:
        return Assertion((_of(low), self.expression, _of(high)), (Relation.AT_MOST, Relation.AT_MOST))

    def _compared(self, relation: Relation, other: Term | Value | Exponential) -> Assertion:
        if isinstance(other, Exponential):
            return NotImplemented  # type: ignore[no-any-return]
        return Assertion((self.expression, _of(other)), (relation,))

    def __eq__(self, other: Term | Value) -> Assertion:  # type: ignore[override]
        return self._compared(Relation.EQUAL, other)

    def __ne__(self, other: Term | Value) -> Assertion:  # type: ignore[override]
        return Assertion(**vars(unequal(self.expression, _of(other))))

    def __pow__(self, power: int) -> Term:
        if not isinstance(power, int) or not 1 <= power <= POWER_FACTORS:
            raise TypeError(f"a power is a whole number from 1 to {POWER_FACTORS}")
        return self if power == 1 else Term(e.Product((self.expression,) * power))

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


def _arithmetic(form: str) -> Callable[[Exponential, Any], Exponential]:
    return lambda self, other: Exponential(f"({form.format(self, _operand(other))})")


def _bounding(relation: str) -> Callable[[Exponential, Term], Line]:
    return lambda self, term: Line(f"{term} {relation} {self}")


def _operand(other: Exponential | Term | Value) -> str:
    return str(other) if isinstance(other, Exponential) else e.expression_text(_of(other), binding=2)


@dataclass(frozen=True, eq=False)
class Exponential:
    """This is a number that uses `exp`. It stays as text, since the reader rounds it to suit its side."""

    text: str

    def __repr__(self) -> str:
        return self.text

    __add__, __radd__ = _arithmetic("{0} + {1}"), _arithmetic("{1} + {0}")
    __sub__, __rsub__ = _arithmetic("{0} - {1}"), _arithmetic("{1} - {0}")
    __mul__, __rmul__ = _arithmetic("{0} * {1}"), _arithmetic("{1} * {0}")
    __truediv__, __rtruediv__ = _arithmetic("{0} / {1}"), _arithmetic("{1} / {0}")
    __eq__ = _bounding("=")  # type: ignore[assignment]
    __le__, __lt__, __ge__, __gt__ = map(_bounding, (">=", ">", "<=", "<"))


def exp(power: Term | Value) -> Exponential:
    """Make a number to compare a term with, as in `P(fails) == 1 - exp(-0.01)`."""
    return Exponential(f"exp({_of(power)})")


def formula_of(event: Condition) -> Formula:
    """A dict gives atoms, variables or their names each a value, of which None is unknown."""
    if event is None or isinstance(event, Mapping):
        return conjoin(*[_outcome(*each) for each in (event or {}).items() if cell_text(each[1])])
    if not isinstance(event, Event):
        raise TypeError(f"expected a formula made from `plg.atoms`, not {event!r}")
    return event.formula


def _outcome(subject: Any, value: object) -> Formula:
    if isinstance(subject, str) and not isinstance(value, bool):
        word = checked_name(cell_text(value))
        return Equals(Variable(checked_name(subject), (word,)), word)
    if isinstance(subject, str | Event):
        formula = Atom(checked_name(subject)) if isinstance(subject, str) else subject.formula
        return formula if truth_in(cell_text(value)) else negate(formula)
    return formula_of(subject == value)


def P(*events: Event, given: Condition = None) -> Term:
    """Make the probability that all the events hold. Between formulas `|` is "or", so write `given=`."""
    return Term(e.Probability(conjoin(*map(formula_of, events)), formula_of(given)))
