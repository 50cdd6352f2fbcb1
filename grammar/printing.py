"""This module prints whole theories as .plg text."""

from plg.grammar.words import KEYWORDS, TERMS
from plg.semantics.language.expressions import Expression, Number, Parameter, expression_text
from plg.semantics.language.formulas import Atom, Formula, Names, Variable, formula_text
from plg.semantics.language.notation import name_text, value_text
from plg.semantics.language.statements import Query, Statement, claim_text
from plg.semantics.language.theory import Theory


def theory_text(theory: Theory) -> str:
    """Return text that parses back to the same theory. Quantifiers and imports are written out."""
    variables = dict.fromkeys([*theory.variables, *(v for v in theory.vocabulary if isinstance(v, Variable))])
    head = [f"variable {name_text(v.name)} in {_braces(v.values)}" for v in variables]
    head += [f"domain {name_text(name)} = {_braces(members)}" for name, members in theory.domains]
    head += map(_parameter_line, theory.parameters)
    head += [f"param {name_text(name)} = {Number(value)}" for name, value in theory.values]
    if theory.epsilon is not None:
        head.append(f"epsilon = {Number(theory.epsilon)}")
    if theory.prior:
        head.append(f"prior {theory.prior.name}")
    names: dict[Formula, str] = {}
    numbers = {*dict(theory.values), *(parameter.name for parameter in theory.parameters)}
    for name, formula in theory.definitions:
        text = formula_text(formula, names)
        # In brackets, an atom called `P` is not taken for a probability.
        is_doubtful = isinstance(formula, Atom) and (
            KEYWORDS.get(formula.name.lower()) in TERMS or formula.name in numbers
        )
        head.append(f"let {name_text(name)} = {f'({text})' if is_doubtful else text}")
        if formula.children:
            names.setdefault(formula, name)
    head += [f"let {name_text(name)} = {expression_text(value, names)}" for name, value in theory.quantities]
    body = [statement_line(statement, names) for statement in theory.statements]
    queries = [_query_line(query, names) for query in theory.queries]
    return "\n".join("".join(f"{line}\n" for line in part) for part in (head, body, queries) if part)


def _braces(values: tuple[str, ...]) -> str:
    return "{" + ", ".join(map(value_text, values)) + "}"


def _parameter_line(parameter: Parameter) -> str:
    if parameter.lower is None or parameter.upper is None:
        return f"param {parameter}"
    within = f"[{Number(parameter.lower)}, {Number(parameter.upper)}]"
    return f"param {parameter} in {within}{' as interval' * parameter.is_interval}"


def _label(label: str | None) -> str:
    return f"{name_text(label)}: " if label else ""


def statement_line(statement: Statement, names: Names) -> str:
    optional = "optional " if statement.generated else ""
    return _label(statement.label) + optional + claim_text(statement.claim, names)


def _query_line(query: Query, names: Names) -> str:
    target = query.target
    text = expression_text(target, names) if isinstance(target, Expression) else claim_text(target, names)
    under = f" under {', '.join(query.under)}" if query.under else ""
    return f"{_label(query.label)}{'prove' if query.prove else 'query'} {text}{under}"
