"""This module defines propositional formulas over atoms and many-valued variables.

Formulas are ground: the grammar has expanded quantifiers and `let` names. Subformulas may be shared,
so a walk over one must remember what it has seen; `fold` does.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, ClassVar

from plg.semantics.language.notation import name_text, value_text


@dataclass(frozen=True)
class Variable:
    """It takes exactly one of its values in each world."""

    name: str
    values: tuple[str, ...]

    @property
    def size(self) -> int:
        return len(self.values)

    @property
    def outcomes(self) -> tuple[Formula, ...]:
        return tuple(Equals(self, value) for value in self.values)

    def __hash__(self) -> int:
        return hash(self.name)


@dataclass(frozen=True, eq=False)
class Formula:
    """Build formulas with `&`, `|`, `~`, `^`, and `>>` for "implies"."""

    if TYPE_CHECKING:
        # Set once for each object, so that no later use walks the formula again.
        children: ClassVar[tuple[Formula, ...]]
        variables: ClassVar[Scope]  # in order of first mention
        depth: ClassVar[int]
        length: ClassVar[int]  # its atoms and connectives, were it written out
        _fields: ClassVar[tuple[Any, ...]]
        _hash: ClassVar[int]

    def __post_init__(self) -> None:
        known = self.__dict__
        fields = tuple(known.values())
        known["_fields"], known["_hash"] = fields, hash((type(self).__name__, fields))
        if isinstance(self, (Atom, Equals, Constant)):
            own = (self,) if isinstance(self, Atom) else (self.variable,) if isinstance(self, Equals) else ()
            known["children"], known["variables"], known["depth"], known["length"] = (), own, 0, 1
        else:
            children = known["children"] = self.operands if isinstance(self, Connective) else fields
            known["variables"] = variables_of(children)
            known["depth"] = 1 + max([child.depth for child in children] or [-1])
            known["length"] = 1 + sum([child.length for child in children])

    def with_children(self, children: Sequence[Formula]) -> Formula:
        """Return the same connective over other operands."""
        return type(self)(*children) if children else self

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        if self is other:
            return True
        if type(other) is not type(self) or self._hash != other._hash or self._fields != other._fields:
            return False
        other.__dict__["_fields"] = self._fields  # so that two equal graphs are walked only once
        return True

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._fields  # string hashes differ between processes

    def __str__(self) -> str:
        return formula_text(self)

    def __and__(self, other: Formula) -> Formula:
        return conjoin(self, other)

    def __or__(self, other: Formula) -> Formula:
        return disjoin(self, other)

    def __xor__(self, other: Formula) -> Formula:
        return Xor((self, other))

    def __invert__(self) -> Formula:
        return negate(self)

    def __rshift__(self, other: Formula) -> Formula:
        return Implies(self, other)


@dataclass(frozen=True, eq=False)
class Constant(Formula):
    value: bool


@dataclass(frozen=True, eq=False)
class Atom(Formula):
    """An atom is a formula, and also a variable with two outcomes."""

    name: str
    arguments: tuple[str, ...] = ()
    size: ClassVar[int] = 2
    index: ClassVar[int] = 1  # of the outcome that it asserts

    @property
    def outcomes(self) -> tuple[Formula, ...]:
        return Not(self), self


@dataclass(frozen=True, eq=False)
class Equals(Formula):
    variable: Variable
    value: str

    @property
    def index(self) -> int:
        return self.variable.values.index(self.value)


@dataclass(frozen=True, eq=False)
class Not(Formula):
    operand: Formula


@dataclass(frozen=True, eq=False)
class Connective(Formula):
    """A connective takes any number of operands."""

    operands: tuple[Formula, ...]

    def with_children(self, children: Sequence[Formula]) -> Formula:
        return type(self)(tuple(children), *self._fields[1:])


class And(Connective):
    @cached_property
    def conjuncts(self) -> tuple[Formula, ...]:
        return tuple(dict.fromkeys(chain.from_iterable(map(conjuncts, self.operands))))


class Or(Connective):
    pass


class Xor(Connective):
    """It is true when an odd number of the operands are."""


@dataclass(frozen=True, eq=False)
class Count(Connective):
    """It is true when from `least` to `most` of the operands are."""

    least: int
    most: int


@dataclass(frozen=True, eq=False)
class Binary(Formula):
    left: Formula
    right: Formula


class Implies(Binary):
    pass


class Iff(Binary):
    pass


# What a world gives a value to. `outcomes[i]` is the formula that says it has its i-th value.
RandomVariable = Atom | Variable
type Scope = tuple[RandomVariable, ...]


def variables_of(formulas: Iterable[Formula]) -> Scope:
    return tuple(dict.fromkeys(chain.from_iterable([formula.variables for formula in formulas])))


def reference_size(formula: Formula) -> int:
    """Return what one more use of a formula costs, in nodes. It is shared, but its variables are listed."""
    return 1 + len(formula.variables) // 16


TRUE: Formula = Constant(True)
FALSE: Formula = Constant(False)


def negate(formula: Formula) -> Formula:
    if isinstance(formula, Constant):
        return Constant(not formula.value)
    return formula.operand if isinstance(formula, Not) else Not(formula)


def conjoin(*formulas: Formula) -> Formula:
    """Return a flat conjunction without `true` or repeats."""
    return _flat(And, TRUE, formulas)


def disjoin(*formulas: Formula) -> Formula:
    """Return a flat disjunction without `false` or repeats."""
    return _flat(Or, FALSE, formulas)


def _flat(connective: type[Connective], unit: Formula, formulas: Iterable[Formula]) -> Formula:
    operands: dict[Formula, None] = {}
    for formula in formulas:
        operands.update(dict.fromkeys(formula.children if type(formula) is connective else (formula,)))
    operands.pop(unit, None)
    return connective(tuple(operands)) if len(operands) > 1 else next(iter(operands), unit)


def conjuncts(formula: Formula) -> tuple[Formula, ...]:
    """Return the parts of a conjunction, however it is bracketed; none for `true`."""
    return formula.conjuncts if isinstance(formula, And) else () if formula == TRUE else (formula,)


def tally(formula: Formula) -> tuple[tuple[Formula, ...], int, int] | None:
    """Return the operands of a formula that holds just when from so many to so many of them do."""
    match formula:
        case And(operands):
            return operands, len(operands), len(operands)
        case Or(operands):
            return operands, 1, len(operands)
        case Implies(left, right):
            return (negate(left), right), 1, 2
        case Count(operands, least, most):
            return operands, least, most
    return None


def fold[T](
    formula: Formula, visit: Callable[[Formula, list[T]], T], seen: dict[Formula, T] | None = None
) -> T:
    """Call `visit(node, results for its children)` from the leaves up, once for each distinct node."""
    seen = {} if seen is None else seen
    if formula not in seen:
        seen[formula] = visit(formula, [fold(child, visit, seen) for child in formula.children])
    return seen[formula]


type Names = Mapping[Formula, str]  # `let` names to print in place of their formulas
NO_NAMES: Names = MappingProxyType({})

_CONNECTIVES = {Iff: (0, "<->"), Implies: (1, "->"), Or: (2, "or"), Xor: (3, "xor"), And: (4, "and")}
_TIGHTEST = 5
_LONGEST_TEXT = 10_000  # Without its names, a graph that repeats itself this much is only described.
_COUNTS = ("atleast", "atmost", "exactly")


def variable_text(variable: RandomVariable) -> str:
    if isinstance(variable, Atom) and variable.arguments:
        name = f"`{variable.name}`" if variable.name.lower() in _COUNTS else name_text(variable.name)
        return f"{name}({', '.join(map(value_text, variable.arguments))})"
    return name_text(variable.name)


def formula_text(formula: Formula, names: Names = NO_NAMES, binding: int = 0) -> str:
    """`binding` is how tightly the context binds; a looser formula gets brackets."""
    if formula in names:
        return name_text(names[formula])
    if names is NO_NAMES and formula.length > _LONGEST_TEXT + 20 * len(formula.variables):
        return f"<a formula of {len(formula.variables):,} atoms>"
    match formula:
        case Atom():
            return variable_text(formula)
        case Constant(value):
            return "true" if value else "false"
        case Equals(variable, value):
            return f"{name_text(variable.name)} = {value_text(value)}"
        case Not(Equals(variable, value)):
            return f"{name_text(variable.name)} != {value_text(value)}"
        case Not(operand):
            return f"not {formula_text(operand, names, _TIGHTEST)}"
        case Count():
            return _count_text(formula, names)
    level, word = _CONNECTIVES[type(formula)]
    parts = [formula_text(child, names, level + 1) for child in formula.children]
    text = f" {word} ".join(parts) or ("true" if isinstance(formula, And) else "false")
    return f"({text})" if level < binding else text


def _count_text(count: Count, names: Names) -> str:
    operands = list_text(count.operands, names)
    if count.least == count.most:
        return f"exactly({count.least}, {operands})"
    at_least, at_most = f"atleast({count.least}, {operands})", f"atmost({count.most}, {operands})"
    if count.most >= len(count.operands):
        return at_least
    return at_most if count.least <= 0 else f"({at_least} and {at_most})"


def list_text(formulas: Iterable[Formula], names: Names) -> str:
    return ", ".join([formula_text(formula, names) for formula in formulas])


def event_text(formula: Formula, names: Names = NO_NAMES) -> str:
    """Return a formula as it stands inside `P(...)`, where a comma is `and`."""
    if isinstance(formula, And) and formula.operands and formula not in names:
        return list_text(formula.operands, names)
    return formula_text(formula, names)


def condition_text(condition: Formula, names: Names) -> str:
    return "" if condition == TRUE else f" | {event_text(condition, names)}"
