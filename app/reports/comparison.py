"""This module makes the report of `plg compare`."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from plg.prover.explain.comparison import DefaultCheck
from plg.prover.explain.leanings import Leanings
from plg.reports.bars import Scale, bar, study_parts, study_scale
from plg.reports.citing import columns, shortened
from plg.reports.numbers import as_float, exact_text, rounded_text
from plg.reports.pictures import Figure
from plg.reports.plain import (
    best_found,
    counted,
    default_text,
    extensions_text,
    fate_text,
    headline,
    other_form,
    printable,
    query_text,
    short_namer,
    summary_lines,
    value_text,
)
from plg.reports.records import Record
from plg.reports.report import DATA_COLUMNS, Report, data_columns, data_rows
from plg.reports.results import Result, Results
from plg.reports.tables import TextTable, answer_cell, table_text
from plg.reports.worlds import best_worlds_lines
from plg.semantics.defaults.candidates import listed
from plg.semantics.evidence.answers import Status
from plg.semantics.language.expressions import Expression, Probability
from plg.settings import DEFAULT_LETTERS, DEFAULTS_LISTED
from plg.study import Study


@dataclass(frozen=True, repr=False)
class ComparisonReport(Report):
    """This sets each query under several semantics, and says how its MCI and ME answers relate."""

    studies: tuple[Study, ...]

    @property
    def results(self) -> Results:
        return Results(Result.of(answer, study.query) for study in self.studies for answer in study.answers)

    @property
    def is_empty(self) -> bool:
        return not self.studies

    @property
    def argued(self) -> Results:
        return self.results

    def as_dict(self) -> Record:
        return {
            "results": [result.as_dict() for result in self.results],
            "comparisons": [_study_record(study) for study in self.studies],
        }

    def _overview(self) -> TextTable:
        cells = [
            {answer.under: answer_cell(answer) for answer in study.answers}
            | {under: "n/a" for under, _ in study.refusals}
            for study in self.studies
        ]
        titles = list(dict.fromkeys(under for row in cells for under in row))
        for study, row in zip(self.studies, cells, strict=True):
            row["query"] = query_text(study.query)
            if study.inside:
                row["me in mci"] = {True: "yes", False: "no", None: "not settled"}[study.me_inside_mci]
                row["me in mci"] += " (empty)" * study.is_inside_empty
        titles = ["query", *titles, *["me in mci"] * any(study.inside for study in self.studies)]
        return TextTable(titles, [[row.get(title, "") for title in titles] for row in cells])

    def _tables(self) -> list[TextTable]:
        rows = [
            [query_text(study.query), default_text(check.default), _fate(study, check), _treatment(check)]
            for study in self.studies
            for check in study.defaults
        ]
        return [self._overview(), *[TextTable(["query", "default", "mci", "me model"], rows)] * bool(rows)]

    def _text(self) -> str:
        parts = [table_text(self._overview())]
        for study in self.studies:
            if (study.failed or not study.query.prove) and (lines := list(_study_lines(study))):
                parts.append("\n".join([query_text(study.query), *(f"  {line}" for line in lines)]))
        return printable("\n\n".join(parts))

    def columns(self) -> dict[str, list[Any]]:
        rows = []
        for study in self.studies:
            for answer in study.answers:
                inside = (
                    dict(enumerate((study.me_inside_mci, *study.inside))) if answer.under == "mci" else {}
                )
                rows += [row | {"me_inside": inside.get(n)} for n, row in enumerate(data_rows(answer))]
            for check in study.defaults:
                rows.append(
                    {"query": str(study.query), "under": "me", "label": study.query.label}
                    | _check_record(check)
                )
        return data_columns((*DATA_COLUMNS, "me_inside", "default", "met", "gap", "label"), rows)

    def _draw(self, figure: Figure) -> None:
        from plg.reports.plots import draw_comparison

        draw_comparison(figure, self.studies)


Comparison = ComparisonReport  # its name in the API, where no claim of that name is seen


def _check_record(check: DefaultCheck) -> Record:
    record: Record = {
        "default": default_text(check.default),
        "adopted_in": list(check.adopted_in),
        "met": check.met,
    }
    if check.gap:
        record |= {"gap": as_float(check.gap.size), "largest": check.complete}
        record |= {"terms": list(map(str, check.gap.terms)), "values": list(map(as_float, check.gap.values))}
    return record


def _study_record(study: Study) -> Record:
    return {
        "query": str(study.query),
        "me_inside_mci": study.me_inside_mci,
        "inside": list(study.inside),
        "empty": study.is_inside_empty,
        "at_ends": [{"term": str(each.term), "value": as_float(each.value)} for each in study.leanings.ends],
        "base_rates": [
            {"term": str(each.term), "value": as_float(each.value), "at_half": as_float(each.otherwise)}
            for each in study.leanings.base_rates
        ],
        "defaults": [_check_record(check) for check in study.defaults],
        "refusals": dict(study.refusals),
    }


def _fate(study: Study, check: DefaultCheck) -> str:
    return fate_text(check.adopted_in, max(len(answer.extensions) for answer in study.answers))


def _treatment(check: DefaultCheck) -> str:
    if check.gap is None:
        return {True: "meets it", False: "breaks it", None: "not settled"}[check.met]
    terms, values = check.gap.terms, [rounded_text(value) for value in check.gap.values]
    size = f"{'' if check.complete else 'at least '}{rounded_text(check.gap.size)}"
    return f"breaks it by {size}: {terms[0]} is {values[0]}, {terms[1]} is {values[1]}"


def _brief_treatment(check: DefaultCheck, study: Study) -> str:
    """An inheritance default's first term is the query's own, whose value stands just above."""
    if (
        check.gap
        and check.default.reference_class is not None
        and isinstance(study.query.target, Probability)
    ):
        gap = check.gap
        return f"ME breaks it by {rounded_text(gap.size)}: {gap.terms[1]} is {rounded_text(gap.values[1])}"
    return f"ME {_treatment(check)}"


def _position(study: Study) -> str:
    if study.me_inside_mci is None:
        return "Whether ME lies inside an MCI extension is not settled."
    if study.is_inside_empty:
        return "That ME lies inside MCI is empty here, since MCI says no more than hard."
    if len(study.inside) == 1:
        return f"ME lies {'inside' if study.me_inside_mci else 'outside'} the MCI extension."
    if not study.me_inside_mci:
        return "ME lies outside every MCI extension."
    return f"ME lies inside MCI {extensions_text(tuple(n for n, yes in enumerate(study.inside, 1) if yes))}."


def _leaning_lines(leanings: Leanings) -> Iterator[str]:
    if ends := leanings.ends:
        named = listed([f"{shortened(str(e.term), DEFAULT_LETTERS)} = {exact_text(e.value)}" for e in ends])
        where = (
            "the end of a stated interval" if len(ends) == 1 else f"the ends of {len(ends)} stated intervals"
        )
        yield f"ME sits at {where}: {named}."
    if rates := leanings.base_rates:
        named = listed([f"{rate.term} = ~{rounded_text(rate.value)}" for rate in rates])
        yield f"ME rests on {'base rates' if rates[1:] else 'a base rate'} that nobody gave: {named}."
        yield f"  At half that {rates[0].term}, it would give ~{rounded_text(rates[0].otherwise)}."


def _default_rows(study: Study) -> Iterator[tuple[str, str, str]]:
    """Many defaults of one statement that fare alike share a row."""
    name, alike = short_namer(study.answers[0]), dict[object, list[DefaultCheck]]()
    for check in (check for check in study.defaults if check.met is not None):
        source = check.default.source
        key = (source, source.span, check.adopted_in, check.met) if source and source.span else id(check)
        alike.setdefault(key, []).append(check)
    for checks in alike.values():
        source, fate = checks[0].default.source, _fate(study, checks[0])
        if len(checks) > DEFAULTS_LISTED and source and source.span:
            worst = max(checks, key=lambda check: check.gap.size if check.gap else 0)
            worst = replace(worst, complete=all(check.complete for check in checks))
            treatment = (
                "ME meets them" if worst.met else f"ME {_treatment(worst).replace(' it', ' them, one', 1)}"
            )
            place = source.label or f"line {source.span.line}"
            yield f"{len(checks)} defaults of {place}", fate, treatment.removesuffix(", one")
        else:
            yield from (
                (shortened(name(c.default), DEFAULT_LETTERS), fate, _brief_treatment(c, study))
                for c in checks
            )


def _bar_lines(study: Study) -> Iterator[str]:
    scale, parts = study_scale(study), list(study_parts(study))
    width = max(len(name) for name, _, _ in parts)
    for name, answer, extension in parts:
        part = extension or answer
        drawn = bar(part.lower, part.upper, scale, tight=part.status is Status.TIGHT, mark=best_found(answer))
        drawn = " " * len(drawn) if part.status is Status.UNDEFINED else drawn
        clauses = summary_lines("", extension.summary if extension else "")
        beside, below = (clauses, []) if len(clauses) == 1 else ([], clauses)
        value = value_text(answer, extension)
        decimals = other_form(answer, extension) if "/" in value else ""  # to set against the ME value
        yield "  ".join([f"{name:<{width}} {drawn} {value}{decimals}", *beside])
        yield from (f"{'':<{width}}   {clause}" for clause in below)
    if scale != Scale(Fraction(0), Fraction(1)):
        log = ", on a log scale" * scale.is_log
        yield f"The bars run from {rounded_text(scale.start)} to {rounded_text(scale.end)}{log}."


def _study_lines(study: Study) -> Iterator[str]:
    if isinstance(study.query.target, Expression) and not any(a.symbolic for a in study.answers):
        yield from _bar_lines(study)
    for answer in study.answers:
        if worlds := list(best_worlds_lines(answer)):
            yield f"{answer.under}: {headline(answer)}"
            yield from (f"  {line}" for line in worlds)
    if study.inside:
        yield _position(study)
    yield from _leaning_lines(study.leanings)
    rows = list(_default_rows(study))
    yield from (line[2:] for line in columns(rows))
    if unsettled := sum(check.met is None for check in study.defaults):
        yield f"Whether ME meets {counted(unsettled, 'other default' if rows else 'default')} is not settled."
    for under, reason in study.refusals:
        yield f"not answered under {under}: {reason}"
    for note in dict.fromkeys(note for answer in study.answers for note in answer.notes):
        yield f"note: {note}"
