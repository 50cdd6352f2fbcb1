"""This module writes the theory that a table bears out: each subgroup's size, and a target's rate in it."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import product
from os.path import basename

from plg.data.cases import CaseReader, outcome
from plg.data.tallies import as_name, column_subject, count_notes, weighted_rows
from plg.frames import Data, table_of
from plg.grammar.spelling import listing, quote
from plg.grammar.tables import Table, as_word
from plg.grammar.wilson import CONFIDENCE, check_confidence
from plg.semantics.errors import InputError, Note
from plg.semantics.language.expressions import Number, Probability
from plg.semantics.language.formulas import Atom, Equals, Formula, RandomVariable, Variable, conjoin
from plg.semantics.language.notation import name_text, value_text
from plg.semantics.language.worlds import cell_count
from plg.settings import SUBGROUPS


def rates_text(
    data: Data, target: str, by: Iterable[str | Iterable[str]], count: str | None, confidence: Fraction | None
) -> tuple[str, list[Note]]:
    """Return the theory's text, and notes on the data."""
    name, _, value = map(str.strip, target.partition("="))
    groupings = [[title.strip() for title in (g.split(",") if isinstance(g, str) else g)] for g in by]
    titles = [name, *(title for grouping in groupings for title in grouping)]
    table = table_of(data, [*titles, *filter(None, [count])])
    if confidence is not None:
        check_confidence(confidence)
    columns = {table.column(title): title for title in reversed(titles)}
    about = {column: column_subject(table, column, columns[column]) for column in map(table.column, titles)}
    aim, scopes = table.column(name), [tuple(dict.fromkeys(map(table.column, g))) for g in groupings]
    if any(aim in scope for scope in scopes):
        raise InputError(f"{quote(name)} is the target, so it cannot define the subgroups too")
    if (cells := sum(cell_count(tuple([about[c] for c in scope])) for scope in scopes)) > SUBGROUPS:
        message = f"there would be {cells:,} subgroups, and the limit is {SUBGROUPS:,}"
        raise InputError(message, remedy="group by fewer columns, or put their values into bands")
    events = _events(about[aim], value)

    cases, left_out = _cases(table, about, count)
    total = sum(weight for _, weight in cases)
    if not total:
        raise InputError(f"{table.name} has no case with a value in each of {listing(titles)}")
    if confidence is not None and any(weight.denominator != 1 for _, weight in cases):
        raise InputError("a confidence interval needs counts that are whole numbers")
    notes = count_notes(table, count, about)
    if left_out:
        notes.append(
            Note(f"left out: {Number(left_out)} of {Number(total + left_out)} cases, for an unknown cell")
        )

    lines = [f"# The rates in {as_word(basename(table.name))}, among {Number(total)} cases."]
    lines += [f"# {note.message[0].upper()}{as_word(note.message[1:])}." for note in notes[-1:] if left_out]
    for variable in about.values():
        if isinstance(variable, Variable):
            lines.append(
                f"variable {name_text(variable.name)} in {{{', '.join(map(value_text, variable.values))}}}"
            )
    for scope in dict.fromkeys([(), *scopes]):
        lines += "", *_grouping_lines(cases, {c: about[c] for c in scope}, aim, events, confidence)
    lines += "", *(f"query {Probability(event)}" for event in events)
    return "\n".join(lines) + "\n", notes


def _events(target: RandomVariable, value: str) -> tuple[Formula, ...]:
    """Return the event whose rate is wanted, or each value of a variable for which none is named."""
    if not value:
        return (target,) if isinstance(target, Atom) else target.outcomes
    if not (event := outcome(target, value)):
        raise InputError(f"{quote(value)} is not a value of {quote(target.name)}")
    return (event,)


def _cases(
    table: Table, about: dict[int, RandomVariable], count: str | None
) -> tuple[list[tuple[dict[int, Formula], Fraction]], Fraction]:
    """Keep only the complete cases, so that all the groupings describe one population and cannot clash."""
    reader = CaseReader(table, {})
    reader.columns = dict(about.items())
    tally: dict[tuple[Formula, ...], Fraction] = {}
    left_out = Fraction(0)
    for row, weight in weighted_rows(table, count):
        if len(known := tuple(reader.outcomes(row).values())) == len(about):
            tally[known] = tally.get(known, 0) + weight
        else:
            left_out += weight
    return [(dict(zip(about, known, strict=True)), weight) for known, weight in tally.items()], left_out


def _grouping_lines(
    cases: Sequence[tuple[dict[int, Formula], Fraction]],
    scope: dict[int, RandomVariable],
    aim: int,
    events: Sequence[Formula],
    confidence: Fraction | None,
) -> Iterator[str]:
    def stated(hits: Fraction, total: Fraction) -> str:
        if confidence is None:
            whole = hits.denominator == total.denominator == 1
            return f"= {hits}/{total}" if whole else f"= {Number(hits / total)}"
        return f"in ci({hits}, {total}{f', {Number(confidence)}' * (confidence != CONFIDENCE)})"

    groups: dict[tuple[Formula, ...], dict[Formula, Fraction]] = {}
    for known, weight in cases:
        split = groups.setdefault(tuple([known[column] for column in scope]), {})
        split[known[aim]] = split.get(known[aim], 0) + weight
    total = sum((weight for _, weight in cases), Fraction(0))
    if scope:
        yield f"# By {' and '.join(variable.name for variable in scope.values())}"
    for group in product(*[variable.outcomes for variable in scope.values()]):
        split, name = groups.get(group, {}), "_".join(map(_word, group)) or "overall"
        size = sum(split.values(), Fraction(0))
        if group:
            yield f"{name_text(f'size_{name}')}: {Probability(conjoin(*group))} {stated(size, total)}"
        for event in events if size else ():
            rate = stated(split.get(event, Fraction(0)), size)
            yield f"{name_text(f'rate_{name}')}: {Probability(event, conjoin(*group))} {rate}"


def _word(known: Formula) -> str:
    if isinstance(known, Equals):
        return as_name(known.value if known.value[0].isalpha() else f"{known.variable.name}_{known.value}")
    return known.name if isinstance(known, Atom) else f"not_{known.variables[0].name}"
