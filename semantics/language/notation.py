"""Formulas, expressions and claims as .plg text. What is printed here parses back to the same meaning."""

from collections.abc import Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from types import MappingProxyType

from plg.semantics.language import expressions as e
from plg.semantics.language import formulas as f
from plg.semantics.language import statements as s

type Names = Mapping[f.Formula, str]  # `let` names to print in place of their formulas
NO_NAMES: Names = MappingProxyType({})

RESERVED = frozenset({"not", "and", "or", "xor", "true", "false"})
_CONNECTIVES = {
    f.Iff: (0, "<->"),
    f.Implies: (1, "->"),
    f.Or: (2, "or"),
    f.Xor: (3, "xor"),
    f.And: (4, "and"),
}
_TIGHTEST = 5
_COUNTS = ("atleast", "atmost", "exactly")


def name_text(name: str) -> str:
    return name if name.isidentifier() and name.lower() not in RESERVED else f"`{name}`"


def value_text(value: str) -> str:
    """A variable's value or a domain's member, where any word or whole number will do."""
    return value if value.isidentifier() or (value.isascii() and value.isdigit()) else f"`{value}`"


def variable_text(variable: f.RandomVariable) -> str:
    if isinstance(variable, f.Atom) and variable.arguments:
        name = f"`{variable.name}`" if variable.name.lower() in _COUNTS else name_text(variable.name)
        return f"{name}({', '.join(map(value_text, variable.arguments))})"
    return name_text(variable.name)


def number_text(value: Fraction) -> str:
    """The exact value: a decimal where one ends, and otherwise a fraction."""
    places = value.denominator.bit_length()
    digits, rest = divmod(abs(value.numerator) * 10**places, value.denominator)
    if rest or value.denominator == 1:
        return str(value)
    while digits % 10 == 0:
        digits, places = digits // 10, places - 1
    return str(Decimal((value < 0, Decimal(digits).as_tuple().digits, -places))).lower()


def formula_text(formula: f.Formula, names: Names = NO_NAMES, binding: int = 0) -> str:
    """`binding` is how tightly the context binds; a looser formula gets brackets."""
    if formula in names:
        return name_text(names[formula])
    match formula:
        case f.Atom():
            return variable_text(formula)
        case f.Constant(value):
            return "true" if value else "false"
        case f.Equals(variable, value):
            return f"{name_text(variable.name)} = {value_text(value)}"
        case f.Not(f.Equals(variable, value)):
            return f"{name_text(variable.name)} != {value_text(value)}"
        case f.Not(operand):
            return f"not {formula_text(operand, names, _TIGHTEST)}"
        case f.Count():
            return _count_text(formula, names)
    level, word = _CONNECTIVES[type(formula)]
    parts = [formula_text(child, names, level + 1) for child in formula.children]
    text = f" {word} ".join(parts) or ("true" if isinstance(formula, f.And) else "false")
    return f"({text})" if level < binding else text


def _count_text(count: f.Count, names: Names) -> str:
    operands = _listed(count.operands, names)
    if count.least == count.most:
        return f"exactly({count.least}, {operands})"
    at_least, at_most = f"atleast({count.least}, {operands})", f"atmost({count.most}, {operands})"
    if count.most >= len(count.operands):
        return at_least
    return at_most if count.least <= 0 else f"({at_least} and {at_most})"


def _listed(formulas: Iterable[f.Formula], names: Names) -> str:
    return ", ".join([formula_text(formula, names) for formula in formulas])


def event_text(formula: f.Formula, names: Names = NO_NAMES) -> str:
    """A formula as it stands inside `P(...)`, where a comma is `and`."""
    if isinstance(formula, f.And) and formula.operands and formula not in names:
        return _listed(formula.operands, names)
    return formula_text(formula, names)


def _given(condition: f.Formula, names: Names) -> str:
    return "" if condition == f.TRUE else f" | {event_text(condition, names)}"


def expression_text(expression: e.Expression, names: Names = NO_NAMES, binding: int = 0) -> str:
    """`binding` is 1 for an operand of `+` or `-`, 2 for one of `*` or `/`."""
    match expression:
        case e.Probability(event, condition):
            return f"P({event_text(event, names)}{_given(condition, names)})"
        case e.Parameter(name):
            return f"`{name}`" if name.lower() == "epsilon" else name_text(name)
        case e.Number(value):
            text = number_text(value)
            level = 0 if value < 0 else 1 if "/" in text else 2
        case e.Negation(operand):
            level, text = 0, f"-{expression_text(operand, names, 2)}"
        case e.Sum((first, *rest)):
            level, text = 0, expression_text(first, names)
            for term in rest:
                sign, shown = ("-", term.operand) if isinstance(term, e.Negation) else ("+", term)
                text += f" {sign} {expression_text(shown, names, 1)}"
        case _:
            sign = " * " if isinstance(expression, e.Product) else " / "
            level, text = 1, sign.join([expression_text(x, names, 2) for x in e.operands(expression)])
    return f"({text})" if level < binding else text


def _braces(scope: f.Scope) -> str:
    return "{" + ", ".join(map(variable_text, scope)) + "}"


def claim_text(claim: s.Claim, names: Names = NO_NAMES) -> str:
    match claim:
        case s.Comparison((e.Number() as low, middle, e.Number() as high), ("<=", "<=")):
            return f"{expression_text(middle, names)} in [{low}, {high}]"
        case s.Comparison():
            rest = [f" {relation} {expression_text(right, names)}" for _, relation, right in claim.links]
            return expression_text(claim.sides[0], names) + "".join(rest)
        case s.Fact(formula):
            return f"fact {formula_text(formula, names)}"
        case s.Independence(events, condition):
            return f"indep({_listed(events, names)}{_given(condition, names)})"
        case s.SetIndependence(groups, given, condition):
            after = [_braces(given)] if given else []
            after += [event_text(condition, names)] if condition != f.TRUE else []
            return f"indep({', '.join(map(_braces, groups))}{' | ' if after else ''}{', '.join(after)})"
        case s.Network(nodes, edges):
            linked = {node for edge in edges for node in edge}
            paths = [*edges, *((node,) for node in nodes if node not in linked)]
            return "network { " + ", ".join(" -> ".join(map(variable_text, path)) for path in paths) + " }"
        case s.Evidential(hypothesis, evidence):
            return f"evidential {formula_text(hypothesis, names)} from {_listed(evidence, names)}"
        case s.Default(presumed):
            return f"default {claim_text(presumed, names)}"
        case s.Preference(labels):
            return "prefer " + " > ".join(map(name_text, labels))
        case s.Rule(antecedent, consequent):
            return f"{formula_text(antecedent, names)} ~> {formula_text(consequent, names)}"
    raise TypeError(f"not a claim: {claim!r}")


def statement_text(statement: s.Statement, names: Names = NO_NAMES) -> str:
    label = f"{name_text(statement.label)}: " if statement.label else ""
    return label + claim_text(statement.claim, names)
