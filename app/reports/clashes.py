"""A diagnosis says whether a theory has a model, or what clashes, by how much, and what would mend it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from plg.grammar import formats
from plg.grammar.printing import statement_line
from plg.reports.citing import Citer
from plg.reports.numbers import as_float, exact_text, fraction_text, rounded_text
from plg.reports.plain import printable
from plg.reports.records import Record, place_record
from plg.semantics.encoding.linear import conditions
from plg.semantics.errors import Span
from plg.semantics.evidence.answers import Consistency
from plg.semantics.language.affine import ZERO
from plg.semantics.language.statements import Default, Rule, Statement
from plg.semantics.language.theory import Theory
from plg.settings import INSTANCES_WRITTEN, SHORTFALLS_SHOWN

if TYPE_CHECKING:
    from plg.prover.explain import repairs

# `inspect.signature` can show an alias without loading the search.
type Repair = repairs.Repair


_VERDICTS = {True: "consistent", False: "inconsistent", None: "not settled: no model and no clash was found"}


class Patch(NamedTuple):
    """A patch has lines to paste in place of a statement's line. With none, that line is taken out."""

    statement: Statement
    lines: tuple[str, ...]
    widening: Fraction | None  # None where a statement is given up
    instance: bool  # only this statement is replaced, and the others that its line makes stay
    shared: bool = False  # `lines` repeat the other statements that are written on its line


@dataclass(frozen=True, repr=False)
class Diagnosis(Consistency):
    """This is a verdict on consistency, with the `repair` that was found for any clash."""

    repair: Repair | None = None
    theory: Theory = field(default=Theory(), repr=False)

    @staticmethod
    def of(found: Consistency) -> Diagnosis:
        return found if isinstance(found, Diagnosis) else Diagnosis(**vars(found))

    @cached_property
    def patches(self) -> tuple[Patch, ...]:
        """These give the repair as text. A line that makes a few statements is written out whole."""
        if self.repair is None:
            return ()
        from plg.prover.explain.repairs import edited, replacements

        made = Counter(statement.span for statement in self.theory.statements)
        mended, patches = edited(self.theory, self.repair.edits).statements, []
        for _, group in groupby(self.repair.edits, lambda edit: _line_of(edit.statement.span)):
            edits = list(group)
            spans = list(dict.fromkeys(edit.statement.span for edit in edits if edit.statement.span))
            if not spans or not _can_rewrite(spans, made):
                patches += [Patch(e.statement, self._lines(replacements(e)), e.widening, True) for e in edits]
                continue
            source = "" if formats.reader(Path(spans[0].file)) else spans[0].source_line
            lines, copied = list[str](), 0
            for span in spans:
                lines += (before := _kept(source[copied : span.column - 1]))
                lines += self._lines([statement for statement in mended if statement.span == span])
                copied = span.column - 1 + span.length
            lines += (after := _kept(source[copied:]))
            widenings = [edit.widening for edit in edits if edit.widening is not None]
            total = sum(widenings, ZERO) if len(widenings) == len(edits) else None
            shared = bool(spans[1:] or before or after)
            patches.append(Patch(edits[0].statement, tuple(lines), total, False, shared))
        return tuple(patches)

    def _lines(self, statements: Sequence[Statement]) -> tuple[str, ...]:
        plain = [
            replace(s, label=None if place else s.label, generated=s.generated and _may_be_dropped(s))
            for place, s in enumerate(statements)
        ]
        return tuple([statement_line(statement, self.theory.names) for statement in plain])

    def __repr__(self) -> str:
        lines = [_VERDICTS[self.consistent]]
        if self.clash:
            lines[0] += ": no model meets " + ("all of these" if len(self.clash) > 1 else "this")
        lines += [f"  {s.span.file}:{s.span.line}: {s}" if s.span else f"  {s}" for s in self.clash]
        lines += [f"  note: {note}" for note in self.notes]
        return printable("\n".join([*lines, *(self._repair_lines(self.repair) if self.repair else ())]))

    def _repair_lines(self, repair: Repair) -> Iterator[str]:
        cite = Citer(self.theory)
        if repair.shortfalls:
            gap, exact = repair.shortfalls[0].gap, repair.shortfalls[0].exact
            yield f"they clash by {_amount(gap, exact)}:" if gap else "they clash only at the boundary:"
        for each in repair.shortfalls[:SHORTFALLS_SHOWN]:
            side, subject = each.relation, cite.expression(each.subject)
            reach = _amount(each.reach, each.exact)
            verdict = f"is out by {_amount(each.gap, each.exact)}" if each.gap else "just misses"
            yield f"  {cite.place(each.statement)} {verdict}: the others need {subject} {side} {reach}"
        if not repair.edits:
            yield "no repair was found within the limits"
            return
        widened = all(edit.widening is not None for edit in repair.edits)
        smallest = "the smallest widening" + ("" if len(repair.edits) == 1 and repair.thorough else " found")
        further = ", other clashes included" * repair.goes_further
        whole = "the statements without params" if self.theory.parameters else "the whole theory"
        yield f"{smallest if widened else 'a change'} that makes {whole} consistent{further}:"
        for patch in self.patches:
            # A label would name only one of the statements on a line that is replaced whole.
            place = cite.place(replace(patch.statement, label=None) if patch.shared else patch.statement)
            if patch.instance:
                place = f"the instance `{cite.claim(patch.statement)}` of {place}"
            yield f"  replace {place} with" if patch.lines else f"  remove {place}"
            yield from (f"    {line}" for line in patch.lines)
        if any(isinstance(claim, Default) for edit in repair.edits for claim in edit.claims):
            yield "  a default holds under mci only, and only where it can"

    def as_dict(self) -> Record:
        """Return what `--json` prints for it."""
        record: Record = {"consistent": self.consistent, "clash": list(map(_record, self.clash))}
        record["notes"] = list(self.notes)
        optional = {"dropped": list(map(_record, self.dropped)), "numerical": self.numerical}
        record |= {key: value for key, value in optional.items() if value}
        if self.repair is None:
            return record
        shortfalls = [
            _record(each.statement)
            | {"subject": str(each.subject), "relation": each.relation}
            | {"reach": as_float(each.reach), "gap": as_float(each.gap)}
            | ({"exact": fraction_text(each.gap)} if each.exact else {})
            for each in self.repair.shortfalls
        ]
        edits = [
            _record(patch.statement)
            | {"instance": patch.instance, "lines": list(patch.lines), "widening": as_float(patch.widening)}
            for patch in self.patches
        ]
        gap = shortfalls[0]["gap"] if shortfalls else None
        return record | {"gap": gap, "shortfalls": shortfalls, "repair": edits}


def _record(statement: Statement) -> Record:
    return {"statement": str(statement), "label": statement.label, **place_record(statement.span)}


def _line_of(span: Span | None) -> tuple[str, int] | None:
    return (span.file, span.line) if span else None


def _can_rewrite(spans: Sequence[Span], made: Counter[Span | None]) -> bool:
    """Say whether a line can be written out whole. Text in another format cannot be kept beside ours."""
    if formats.reader(Path(spans[0].file)) and sum(_line_of(s) == _line_of(spans[0]) for s in made) > 1:
        return False
    return all(made[span] <= INSTANCES_WRITTEN for span in spans)


def _kept(text: str) -> list[str]:
    """Return the other statements in a piece of a line, without the marks that part them from the rest."""
    text = text.strip("; \t\r\ufeff").lstrip(".; \t")
    return [text] if text and not text.startswith("#") else []


def _may_be_dropped(statement: Statement) -> bool:
    return isinstance(statement.claim, Rule) or bool(conditions(statement.claim))


def _amount(value: Fraction, exact: bool) -> str:
    return exact_text(value) if exact else f"~{rounded_text(value)}"
