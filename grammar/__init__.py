"""This package turns text into theories, and theories into text.

Text is cut into statements (tokens), parsed by lark with the grammar plg.lark (parser),
grounded (arithmetic, grounding, claims, declarations) and gathered into a theory (reader).
"""

import gc
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from functools import partial
from pathlib import Path
from types import MappingProxyType

from plg.grammar import formats
from plg.grammar.formatting import format_text
from plg.grammar.grounding import parse_formula, parse_number
from plg.grammar.parser import is_incomplete
from plg.grammar.printing import theory_text
from plg.grammar.reader import Reader, Resolver, check_values
from plg.grammar.source import Source, read_text
from plg.semantics.errors import InputError
from plg.semantics.language.expressions import Number
from plg.semantics.language.statements import Query
from plg.semantics.language.theory import Theory

__all__ = [
    "Resolver",
    "format_text",
    "is_incomplete",
    "parse",
    "parse_formula",
    "parse_number",
    "parse_queries",
    "parse_query",
    "read",
    "read_text",
    "theory_text",
]

_NO_VALUES: Mapping[str, Fraction] = MappingProxyType({})


def parse(
    text: str,
    file: str = "<text>",
    *,
    base: Theory | None = None,
    resolve: Resolver | None = None,
    values: Mapping[str, Fraction] = _NO_VALUES,
    first_line: int = 1,
) -> Theory:
    """Return the theory that a text states, or `base` continued by it. `values` binds params."""
    with _collector_paused():
        return Reader(base or Theory(), resolve, values).theory(Source(text, file, first_line))


def read(
    path: Path, *, resolve: Resolver | None = None, values: Mapping[str, Fraction] = _NO_VALUES
) -> Theory:
    """Return the theory in a file, whose suffix gives its format."""
    text = read_text(path)
    if read_format := formats.reader(path):
        if read_format is formats.read_open_psa:
            read_format = partial(formats.read_open_psa, values=values)
        with _collector_paused():
            theory = read_format(text, str(path))
        check_values(values, {name: Number(value) for name, value in theory.values})
        return theory
    return parse(text, str(path), resolve=resolve, values=values)


def parse_queries(text: str, theory: Theory) -> list[Query]:
    """Read what follows the word `query`, with the theory's names. `forall` makes one for each member."""
    return Reader(theory, None, _NO_VALUES).queries(Source(text, "<query>"))


def parse_query(text: str, theory: Theory) -> Query:
    query, *others = parse_queries(text, theory)
    if others:
        remedy = "ask about one member, or use `run`"
        raise InputError("`forall` makes several queries, and only one fits here", query.span, remedy)
    return query


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Pause the garbage collector, which would take a third of the time of reading and free little."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()
