"""These functions choose which queries to answer, and under which semantics."""

from collections.abc import Iterable
from dataclasses import replace

from plg.semantics.errors import InputError
from plg.semantics.language.hard import assumption_of
from plg.semantics.language.statements import NUMERIC_SEMANTICS, RULE_SEMANTICS, Query, Rule
from plg.spelling import hint

SEMANTICS = tuple(dict.fromkeys(NUMERIC_SEMANTICS + RULE_SEMANTICS))


def semantics_named(names: str | Iterable[str]) -> tuple[str, ...]:
    """Read `"hard, MCI"` or `["hard", "mci"]` as checked names."""
    words = (names if isinstance(names, str) else ",".join(names)).lower().replace(",", " ").split()
    for word in words:
        if word not in SEMANTICS:
            remedy = hint(word, SEMANTICS, f"choose from {', '.join(SEMANTICS)}")
            raise InputError(f"there is no semantics named {word}", remedy=remedy)
    return tuple(dict.fromkeys(words))


def applicable(query: Query) -> tuple[str, ...]:
    if assumption_of(query.target):
        return ("hard",)
    return RULE_SEMANTICS if isinstance(query.target, Rule) else NUMERIC_SEMANTICS


def answered_under(query: Query) -> tuple[str, ...]:
    return query.under or (("me",) if isinstance(query.target, Rule) else ("hard",))


def compared_under(query: Query) -> tuple[str, ...]:
    return query.under or applicable(query)[:3]


def asked(query: Query, under: tuple[str, ...]) -> Query:
    """Direct a query from the request. Its own `under` stands; otherwise one of `under` must fit it."""
    if query.under or not under:
        return query
    if not set(under) & set(applicable(query)):
        raise InputError(
            f"{query} cannot be asked under {', '.join(under)}",
            query.span,
            f"ask it under one of {', '.join(applicable(query))}",
        )
    return redirected(query, under)


def redirected(query: Query, under: tuple[str, ...]) -> Query:
    """Put a theory's own query under those of `under` that fit it. `prove ... under` stays as claimed."""
    fitting = tuple(name for name in under if name in applicable(query))
    return replace(query, under=fitting) if fitting and not (query.prove and query.under) else query


def directed(queries: Iterable[Query], under: tuple[str, ...]) -> list[Query]:
    """Put the queries under those of `under` that fit, where they name no semantics of their own."""
    return [query if query.under else redirected(query, under) for query in queries]
