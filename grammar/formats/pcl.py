"""TweetyProject's probabilistic conditional logic: one `(B|A)[0.9]` or `(A)[0.3]` a line.

Connectives bind as in Tweety's propositional parser, tightest first: `!`, `&&`, `||`, `^^`, `=>`, `<=>`.
`+` is true and `-` is false. Blank lines and `#` comments are passed over.
"""

import re
from dataclasses import replace
from itertools import groupby
from unicodedata import normalize

from plg.grammar import parse_number
from plg.grammar.source import MOST_ERRORS, Source, raise_all
from plg.grammar.spelling import quote
from plg.semantics import limits
from plg.semantics.errors import InputError, Span
from plg.semantics.language import formulas as f
from plg.semantics.language.expressions import Number, Probability
from plg.semantics.language.statements import Comparison, Relation, Statement
from plg.semantics.language.theory import Theory

_CONDITIONAL = re.compile(r"\s*+\((?P<body>[^\[\]]*)\)\s*+\[(?P<number>[^\[\]]*)\][\s.;]*+")
_TOKEN = re.compile(r"(?P<name>\w[\w.'-]*)|&&|\|\||\^\^|<=>|=>|\S")
_CONNECTIVES = {"<=>": f.Iff, "=>": f.Implies, "^^": f.Xor, "||": f.Or, "&&": f.And}  # loosest first
_CONSTANTS = {"+": f.TRUE, "-": f.FALSE}
_SHAPE = "write `(B|A)[0.9]` or `(A)[0.3]`, with `&&`, `||` and `!` in formulas"

type Items = list[f.Formula | str]  # formulas, and the symbols between them


def read(text: str, file: str) -> Theory:
    source = Source(normalize("NFC", text), file)
    lines = list(re.finditer(r"(?m)^[^\S\n]*+([^#\n]*[^#\s])", source.text))
    if len(lines) > limits.GROUND_STATEMENTS:
        raise InputError(f"{file} passes the limit of {limits.GROUND_STATEMENTS:,} statements")
    if not lines:
        raise InputError(f"{file} holds no conditionals", remedy=_SHAPE)
    if sum(map(source.text.count, (*_CONNECTIVES, "!"))) > limits.GROUND_FORMULA_NODES:
        raise InputError(f"{file} passes the limit of {limits.GROUND_FORMULA_NODES:,} connectives")
    statements, errors = [], []
    for line in lines:
        try:
            statements.append(_statement(source.span(*line.span(1)), line[1]))
        except InputError as error:
            errors.append(error)
            if len(errors) == MOST_ERRORS:
                break
    raise_all(errors)
    return Theory(tuple(statements))


def _statement(span: Span, text: str) -> Statement:
    def part(start: int, end: int) -> Span:
        return replace(span, column=span.column + start, length=end - start)

    match = _CONDITIONAL.fullmatch(text)
    if match is None:
        raise InputError("this line is not a conditional with a probability", span, _SHAPE)
    try:
        value = parse_number(match["number"])
    except InputError as error:
        raise InputError(error.message, part(*match.span("number")), error.remedy) from None
    if not 0 <= value <= 1:
        raise InputError(
            "a probability lies in [0, 1]", part(*match.span("number")), "write a number from 0 to 1"
        )

    levels: list[Items] = [[]]  # one for each open bracket
    sides: list[f.Formula] = []
    for token in _TOKEN.finditer(text, *match.span("body")):
        symbol, items = token[0], levels[-1]
        follows_formula = bool(items) and not isinstance(items[-1], str)
        if not follows_formula and (token["name"] or symbol in _CONSTANTS):
            _push(items, _CONSTANTS.get(symbol) or f.Atom(symbol), span)
        elif not follows_formula and symbol == "(":
            levels.append([])
            _check_depth(len(levels), span)
        elif symbol in (_CONNECTIVES if follows_formula else ("!",)):
            items.append(symbol)
        elif follows_formula and symbol == ")" and len(levels) > 1:
            _push(levels[-2], _joined(levels.pop(), span), span)
        elif follows_formula and symbol == "|" and len(levels) == 1 and not sides:
            sides.append(_joined(items, span))
            levels = [[]]
        else:
            raise InputError(f"{quote(symbol)} cannot stand here", part(*token.span()), _SHAPE)
    if len(levels) > 1 or not levels[0] or isinstance(levels[0][-1], str):
        end = match.end("body")
        raise InputError("the formula is not finished", part(end, end + 1), _SHAPE)
    sides.append(_joined(levels[0], span))
    term = Probability(*sides)
    return Statement(Comparison((term, Number(value)), (Relation.EQUAL,)), generated=True, span=span)


def _check_depth(depth: int, span: Span) -> None:
    if depth > limits.NESTING:
        raise InputError(f"this nests deeper than the limit of {limits.NESTING} levels", span, "flatten it")


def _push(items: Items, formula: f.Formula, span: Span) -> None:
    while items and items[-1] == "!":
        items.pop()
        formula = f.negate(formula)
    _check_depth(formula.depth, span)
    items.append(formula)


def _joined(items: Items, span: Span) -> f.Formula:
    """The formula that alternating operands and connectives make."""
    if len(items) == 1 and isinstance(items[0], f.Formula):
        return items[0]
    symbol = next(symbol for symbol in _CONNECTIVES if symbol in items)
    runs = groupby(items, key=lambda item: item == symbol)
    operands = tuple([_joined(list(run), span) for is_symbol, run in runs if not is_symbol])
    connective = _CONNECTIVES[symbol]
    if issubclass(connective, f.Connective):
        return connective(operands)
    if len(operands) > 2:
        raise InputError(f"a chain of `{symbol}` has no agreed reading", span, "add brackets")
    return f.Iff(*operands) if connective is f.Iff else f.Implies(*operands)
