"""This module declares `let` names, variables, domains and params. To repeat one changes nothing."""

from collections.abc import Mapping
from fractions import Fraction
from functools import partial
from math import inf
from os.path import normpath

from plg.grammar.grounding import Grounder
from plg.grammar.parser import Phrase, Syntax
from plg.grammar.spelling import quote
from plg.grammar.tokens import Lexeme
from plg.grammar.words import KEYWORDS, PREFIXES, TERMS
from plg.semantics.language.expressions import Expression, Number, Parameter, Probability, probabilities
from plg.semantics.language.formulas import Formula, Variable
from plg.semantics.language.notation import RESERVED
from plg.semantics.language.statements import Comparison, Relation, Statement

_AMOUNTS = ("NUMBER", "SYMBOL", "probability", "expectation", "minus", "sum", "product", "power", "exp")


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
    declared, name = grounder.declared, grounder.space.resolve(token.text)
    meaning: Expression | Formula
    if body.kind in _AMOUNTS:
        meaning = grounder.expression(body)
    elif name not in declared.definitions and (number := _as_number(body, node, grounder)):
        meaning = number
        if not declared.is_atom(name):
            declared.other_readings[name] = partial(grounder.formula, body)
    else:
        meaning = grounder.formula(body)
    if isinstance(meaning, Formula):
        enter_definition(name, meaning, token, grounder)
    else:
        _check_unused(name, token, declared.variables, grounder)
        _check_unused(name, token, declared.definitions, grounder)
        _check_unused(name, token, declared.parameters, grounder)
        _enter(declared.quantities, name, meaning, token, grounder)


def enter_definition(name: str, formula: Formula, place: Syntax, grounder: Grounder) -> None:
    _check_unused(name, place, grounder.declared.variables, grounder)
    _check_unused(name, place, grounder.declared.quantities, grounder)
    _enter(grounder.declared.definitions, name, formula, place, grounder)


def _as_number(body: Syntax, whole: Syntax, grounder: Grounder) -> Expression | None:
    """Read a lone `P(a, b)`, `E(n)` or name of a number, which the parser took for an atom."""
    declared, space = grounder.declared, grounder.space
    head, *words = body.children if body.kind == "atom" else (body,)
    name = space.follow(head.text)[1]
    if head.kind != "NAME" or body.end != whole.end or declared.is_atom(name) or name in declared.definitions:
        return None
    if space.follow(whole.children[0].text)[1] in declared.parameters:
        return None
    if not words:
        return declared.quantities.get(name) or grounder.symbol(head)
    keyword = KEYWORDS.get(space.written(head).lower())
    if keyword not in TERMS or not all(w.text.isidentifier() or "`" in space.written(w) for w in words):
        return None
    names: list[Syntax] = [Lexeme("NAME", word.start, word.end, word.text) for word in words]
    are_variables = [space.follow(word.text)[1] in declared.variables for word in words]
    if keyword == "E":
        return grounder.expectation(Phrase("expectation", names), 0) if are_variables == [True] else None
    if any(are_variables) or any(space.written(word).lower() in RESERVED for word in words):
        return None
    return Probability(grounder.formula(Phrase("event", names) if names[1:] else names[0]))


def declare_variable(node: Syntax, grounder: Grounder) -> None:
    token, members = node.children
    name = grounder.space.resolve(token.text)
    enter_variable(Variable(name, grounder.members(members)[0]), token, grounder)


def enter_variable(variable: Variable, place: Syntax, grounder: Grounder) -> None:
    _check_unused(variable.name, place, grounder.declared.definitions, grounder)
    _check_unused(variable.name, place, grounder.declared.quantities, grounder)
    _enter(grounder.declared.variables, variable.name, variable, place, grounder)


def declare_domain(node: Syntax, grounder: Grounder) -> None:
    token, members = node.children
    declared = grounder.declared
    if binding := grounder.space.binding(token.text):
        importer = Grounder(declared, binding[0])
        if not importer.table_path(binding[1]):
            importer.members(binding[1])  # to refuse what is no domain
        return
    name = grounder.space.resolve(token.text)
    table = grounder.table_path(members)
    if name in (declared.domains if table else declared.tables):
        raise grounder.space.error(token, f"{quote(name)} is already declared as something else")
    if table:
        _enter(declared.tables, name, normpath(table[0]), token, grounder)
    else:
        _enter(declared.domains, name, grounder.members(members)[0], token, grounder)
    declared.domain_homes.setdefault(name, grounder.space)


def declare_params(node: Syntax, grounder: Grounder, values: Mapping[str, Fraction]) -> list[Statement]:
    """Declare params. A range also covers the bare names before it, as in `param p, q in [0, 1]`.

    Where an importer gave a symbol and not a number, the range comes back as a statement about it.
    """
    items: list[tuple[Syntax, Syntax | None, Syntax | None, bool]] = []
    shared, is_interval = None, False
    for item in reversed(node.children):
        parts = {part.kind: part for part in item.children}
        if len(parts) > 1:
            shared, is_interval = parts.get("range") or parts.get("ci"), "varying" in parts
        items.append((parts["NAME"], parts.get("preset"), shared, is_interval))
    ranges = [_declare_param(*item, grounder, values) for item in reversed(items)]
    return [statement for statement in ranges if statement]


def _declare_param(
    token: Syntax,
    preset: Syntax | None,
    limits: Syntax | None,
    is_interval: bool,
    grounder: Grounder,
    values: Mapping[str, Fraction],
) -> Statement | None:
    space, declared = grounder.space, grounder.declared
    if token.text.lower() in PREFIXES:  # `query - 1 > 0` could be read in two ways
        raise space.error(token, f"a param cannot be called {quote(token.text)}", "use another name")
    lower = upper = None
    if limits:
        lower, upper = grounder.range_ends(limits)
        if lower > upper:
            raise space.error(limits, "the range is empty", "put the lower end first")
    owner, given = space.binding(token.text) or (space, token)
    if owner is not space:
        if given.kind in ("members", "image", "span", "STRING"):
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
        if declared.other_readings.get(name):  # params and formulas have names of their own
            del declared.quantities[name]
            declared.definitions[name] = declared.other_readings.pop(name)()
        if name in declared.quantities:
            raise space.error(
                token, f"{quote(name)} is already declared as something else", "use another name"
            )
        value = values.get(name)
        if value is None and preset:
            value = grounder.constant(preset.children[0], "a param's value")
        meaning = Parameter(name, lower, upper, is_interval) if value is None else Number(value)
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
