"""An algebraic argument is set out here as text, and as LaTeX."""

from collections.abc import Iterator
from typing import NamedTuple

from plg.grammar.tokens import scan
from plg.prover.explain.algebra import Algebra, Cases, Contradiction, Difference
from plg.reports.citing import Citer, columns
from plg.reports.explanation import Section
from plg.reports.plain import printable
from plg.reports.tables import latex_text
from plg.semantics.language.expressions import Sum, expression_text
from plg.semantics.language.statements import Claim, Statement, claim_text

_SYMBOLS = {
    "not": r"\neg",
    "and": r"\wedge",
    "or": r"\vee",
    "xor": r"\oplus",
    "true": r"\top",
    "false": r"\bot",
}
_SYMBOLS |= {"->": r"\to", "<->": r"\leftrightarrow", "|": r"\mid", "*": r"\cdot", "{": r"\{", "}": r"\}"}
_SYMBOLS |= {">=": r"\ge", "<=": r"\le", "!=": r"\ne", "P": "P"}


class _Line(NamedTuple):
    depth: int
    before: str
    formula: str = ""  # as .plg text
    after: str = ""


def algebra_section(
    title: tuple[str, str, str], found: Algebra, cite: Citer, either_way: bool = False
) -> Section:
    """The middle of the title is a formula.

    With `either_way`, the argument serves for the contrary's mirror image too.
    """

    def place(source: Statement | Claim | None) -> str:
        if isinstance(source, Statement):
            return cite.place(source)
        return "the contrary" if source in found.supposed else "assumed"

    def row(difference: Difference) -> tuple[str, str]:
        is_mirrored = either_way and difference.source in found.supposed
        return _defined(difference, cite, "!=" if is_mirrored else difference.relation), place(
            difference.source
        )

    rows = [*map(row, found.differences)]
    rows += [
        (claim_text(s.claim if isinstance(s, Statement) else s, cite.names), place(s)) for s in found.tacit
    ]
    steps = list(_lines(found.argument, cite, 0, either_way))
    text = [*columns(rows), *(f"{'  ' * (1 + depth)}{''.join(parts)}" for depth, *parts in steps)]
    table = [rf"${_math(formula)}$ & {latex_text(where)} \\" for formula, where in rows]
    tabular = ["\n".join([r"\begin{tabular}{ll}", *table, r"\end{tabular}"])] if rows else []
    latex = [_latex_line(_Line(0, *title)), *tabular, *map(_latex_line, steps)]
    return Section("".join(title), tuple(text), latex="\n\n".join(latex))


def _latex_line(line: _Line) -> str:
    formula = f"${_math(line.formula)}$" if line.formula else ""
    return r"\quad " * line.depth + latex_text(line.before) + formula + latex_text(line.after)


def _defined(difference: Difference, cite: Citer, relation: str) -> str:
    return f"{difference.name} = {expression_text(difference.expression, cite.names)} {relation} 0"


def _lines(argument: Contradiction | Cases, cite: Citer, depth: int, either_way: bool) -> Iterator[_Line]:
    if not isinstance(argument, Contradiction):
        for difference, inner in argument:
            yield _Line(depth, "If ", _defined(difference, cite, difference.relation), ":")
            yield from _lines(inner, cite, depth + 1, either_way)
        return
    identity = f"{expression_text(Sum(tuple(argument.terms)), cite.names)} = 0"
    if len(argument.terms) == 1:
        yield _Line(depth, "But multiplying out gives ", identity, ".")
        return
    yield _Line(depth, "Multiplying out gives ", identity, ".")
    if argument.is_symmetric:
        yield _Line(depth, "But only the first term is not 0.")
    else:
        yield _Line(depth, "But the first term is positive, and no other is negative.")


def _math(text: str) -> str:
    """Set .plg text as a formula. Names stay text, whatever they hold."""
    pieces: list[str] = []
    for token in scan(printable(text) + "\n", 0).tokens[:-1]:
        if token.kind != "quoted" and token.text in _SYMBOLS:
            pieces.append(_SYMBOLS[token.text])
        elif token.kind == "number" and "e" not in token.text:
            pieces.append(f"{{{token.text}}}" if pieces[-1:] == ["^"] else token.text)
        elif token.kind in "()[]+-/=<>,^" or (
            len(token.text) == 1 and token.text.isascii() and token.text.isalpha()
        ):
            pieces.append(token.text)
        else:
            pieces.append(rf"\mbox{{\textit{{{latex_text(token.text)}}}}}")
    return " ".join(pieces).replace(" ( ", "(").replace(" )", ")").replace(" ,", ",")
