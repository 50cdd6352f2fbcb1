"""This module declares `let` names, variables, domains and params. To repeat one changes nothing."""

from collections.abc import Mapping
from fractions import Fraction
from math import inf

from plg.grammar.grounding import Grounder
from plg.grammar.parser import Syntax
from plg.grammar.spelling import quote
from plg.grammar.words import PREFIXES
from plg.semantics.language.expressions import Expression, Number, Parameter, probabilities
from plg.semantics.language.formulas import Variable
from plg.semantics.language.statements import Comparison, Relation, Statement


def _enter[T](table: dict[str, T], name: str, meaning: T, token: Syntax, grounder: Grounder) -> None:
    if table.setdefault(name, meaning) != meaning:
        remedy = "import this file `as` a name, or bind the name in `with`" if grounder.space.importer else ""
        message = f"{quote(name)} is already declared as something else"
        raise grounder.space.error(token, message, remedy or "use another name, or remove one declaration")


def _check_unused(name: str, token: Syntax, rivals: Mapping[str, object], grounder: Grounder) -> None:
    """Refuse a name that is taken, as atoms, variables and `let` draw on the same names."""
    if name in rivals:
        raise grounder.space.error(
            token, f"{quote(name)} is already declared as something else", "use another name"
        )
    if grounder.declared.is_atom(name):
        remedy = "declare it before its first use, and not in terms of itself; or use another name"
        raise grounder.space.error(token, f"{quote(name)} is already in use as an atom", remedy)


def declare_let(node: Syntax, grounder: Grounder) -> None:
    token, body = node.children
    declared, formula = grounder.declared, grounder.formula(body)
    name = grounder.space.resolve(token.text)
    _check_unused(name, token, declared.variables, grounder)
    _enter(declared.definitions, name, formula, token, grounder)


def declare_variable(node: Syntax, grounder: Grounder) -> None:
    token, members = node.children
    name = grounder.space.resolve(token.text)
    enter_variable(Variable(name, grounder.members(members)[0]), token, grounder)


def enter_variable(variable: Variable, place: Syntax, grounder: Grounder) -> None:
    _check_unused(variable.name, place, grounder.declared.definitions, grounder)
    _enter(grounder.declared.variables, variable.name, variable, place, grounder)


def declare_domain(node: Syntax, grounder: Grounder) -> None:
    token, members = node.children
    declared = grounder.declared
    if binding := grounder.space.binding(token.text):
        Grounder(declared, binding[0]).members(binding[1])  # to refuse what is no domain
        return
    name = grounder.space.resolve(token.text)
    _enter(declared.domains, name, grounder.members(members)[0], token, grounder)
    declared.domain_homes.setdefault(name, grounder.space)


def declare_params(node: Syntax, grounder: Grounder, values: Mapping[str, Fraction]) -> list[Statement]:
    """Declare params. A range also covers the bare names before it, as in `param p, q in [0, 1]`.

    Where an importer gave a symbol and not a number, the range comes back as a statement about it.
    """
    items: list[tuple[Syntax, Syntax | None, Syntax | None]] = []
    shared = None
    for item in reversed(node.children):
        parts = {part.kind: part for part in item.children}
        if len(parts) > 1:
            shared = parts.get("range")
        items.append((parts["NAME"], parts.get("preset"), shared))
    ranges = [_declare_param(*item, grounder, values) for item in reversed(items)]
    return [statement for statement in ranges if statement]


def _declare_param(
    token: Syntax,
    preset: Syntax | None,
    limits: Syntax | None,
    grounder: Grounder,
    values: Mapping[str, Fraction],
) -> Statement | None:
    space, declared = grounder.space, grounder.declared
    if token.text.lower() in PREFIXES:  # `query - 1 > 0` could be read in two ways
        raise space.error(token, f"a param cannot be called {quote(token.text)}", "use another name")
    lower = upper = None
    if limits:
        lower, upper = [grounder.constant(end, "the end of a range") for end in limits.children]
        if lower > upper:
            raise space.error(limits, "the range is empty", "put the lower end first")
    owner, given = space.binding(token.text) or (space, token)
    if owner is not space:
        if given.kind == "members":
            raise owner.error(
                given, f"{quote(token.text)} is a param, so it takes a number", "remove the braces"
            )
        meaning = owner.arguments[given] = Grounder(declared, owner).expression(given)
        if probabilities(meaning):
            raise owner.error(
                given, "a param cannot stand for a probability", "give a number or another param"
            )
    else:
        name = space.resolve(token.text)
        value = values.get(name)
        if value is None and preset:
            value = grounder.constant(preset.children[0], "a param's value")
        meaning = Parameter(name, lower, upper) if value is None else Number(value)
        _enter(declared.parameters, name, meaning, token, grounder)
    if lower is None or upper is None:
        return None
    least, most = _extent(meaning)
    if lower <= least and most <= upper:
        return None
    if most < lower or upper < least:
        message = f"{quote(token.text)} is {meaning}, outside its range [{Number(lower)}, {Number(upper)}]"
        raise owner.error(given, message, "give it a value in that range")
    within = Comparison((Number(lower), meaning, Number(upper)), (Relation.AT_MOST, Relation.AT_MOST))
    return Statement(within, span=space.span(token))


def _extent(meaning: Expression) -> tuple[Fraction | float, Fraction | float]:
    if isinstance(meaning, Number):
        return meaning.value, meaning.value
    if isinstance(meaning, Parameter) and meaning.lower is not None and meaning.upper is not None:
        return meaning.lower, meaning.upper
    return -inf, inf
