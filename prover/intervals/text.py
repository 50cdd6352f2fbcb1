"""This module writes a derivation as numbered lines that a person can read."""

from dataclasses import dataclass, field
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from fractions import Fraction

from plg.semantics.evidence.derivations import Derivation, Law, Step
from plg.semantics.language.affine import stated_interval
from plg.semantics.language.expressions import Probability, expression_text
from plg.semantics.language.formulas import NO_NAMES, Names
from plg.semantics.language.notation import name_text, number_text
from plg.semantics.language.statements import Statement, statement_text

EXACT_DENOMINATOR = 10**12  # a longer number is shown rounded outward
SHOWN_DIGITS = 9
WIDEST_COLUMN = 56
SHORT_ARGUMENT = 30  # steps


@dataclass
class _NumberedLine:
    step: Step
    premises: list[int]
    ends: dict[bool, Fraction] = field(default_factory=dict)  # under True, the lower one


def derivation_lines(derivation: Derivation, names: Names = NO_NAMES) -> list[str]:
    """Return one line for each step, or for two that bound a term from both sides for one reason."""
    lines = _merged(derivation.steps)
    files = {
        s.span.file
        for step in derivation.steps
        for s in (step.source, *step.support, *step.facts)
        if s and s.span
    }
    rows = [
        (_claim(expression_text(line.step.term, names), line.ends), _reason(line, names, len(files) > 1))
        for line in lines
    ]
    subject = expression_text(derivation.expression, names)
    if derivation.undefined:
        rows.append((f"{subject} has no value", "the bounds cross, so no model makes the condition possible"))
    elif not isinstance(derivation.expression, Probability) or not rows:
        sides = (True, derivation.lower), (False, derivation.upper)
        ends = {side: end for side, end in sides if end is not None}
        rows.append((_claim(subject, ends), "interval arithmetic" if rows else "probabilities lie in [0, 1]"))
    column = max([len(claim) for claim, _ in rows if len(claim) <= WIDEST_COLUMN], default=0)
    digits = len(str(len(rows)))
    return [f"{n:>{digits}}. {claim:<{column}}   {reason}" for n, (claim, reason) in enumerate(rows, 1)]


def _merged(steps: tuple[Step, ...]) -> list[_NumberedLine]:
    lines: list[_NumberedLine] = []
    numbers: dict[int, int] = {}  # of the line that holds each step
    latest: dict[object, int] = {}
    for position in _reading_order(steps):
        step = steps[position]
        premises = sorted({numbers[premise] for premise in step.premises})
        key = step.term, step.law, step.source, step.support + step.facts
        number = latest.get(key, 0)
        if not number or step.from_below in lines[number - 1].ends or max(premises, default=0) >= number:
            lines.append(_NumberedLine(step, []))
            number = latest[key] = len(lines)
        line = lines[number - 1]
        line.ends[step.from_below], line.premises = step.bound, sorted({*line.premises, *premises})
        numbers[position] = number
    for line in lines:
        if line.step.law == Law.STATED and line.step.source:
            stated = stated_interval(line.step.source.claim)
            if stated and stated.lower == stated.upper:  # show it as it was written, though one side is used
                line.ends = {True: stated.lower, False: stated.upper}
    return lines


def _reading_order(steps: tuple[Step, ...]) -> list[int]:
    """A short argument opens with its statements, in the user's order. A long one cites them as it goes."""
    stated = {n: step.source for n, step in enumerate(steps) if step.source and not step.premises}
    if len(steps) > SHORT_ARGUMENT:
        return list(range(len(steps)))
    first = sorted(stated, key=lambda n: span.line if (span := stated[n].span) else 0)
    return first + [n for n in range(len(steps)) if n not in stated]


def _claim(subject: str, ends: dict[bool, Fraction]) -> str:
    shown = {side: _number(end, side) for side, end in ends.items()}
    if len(shown) == 2 and ends[True] > ends[False]:
        return f"{shown[True]} <= {subject} <= {shown[False]}"
    if len(shown) == 2:
        point = shown[True] == shown[False]
        return f"{subject} = {shown[True]}" if point else f"{subject} in [{shown[True]}, {shown[False]}]"
    if not shown:
        return f"{subject} has no bound that the rules find"
    return f"{subject} >= {shown[True]}" if True in shown else f"{subject} <= {shown[False]}"


def _number(value: Fraction, from_below: bool) -> str:
    if value.denominator <= EXACT_DENOMINATOR:
        return number_text(value)
    context = Context(SHOWN_DIGITS, ROUND_FLOOR if from_below else ROUND_CEILING)
    if Fraction(1, 2) < value < 1:  # keep the digits that tell it from 1
        rest = 1 - value
        context.prec += (rest.denominator.bit_length() - rest.numerator.bit_length()) * 3 // 10
    return number_text(Fraction(context.divide(value.numerator, value.denominator)))


def _reason(line: _NumberedLine, names: Names, with_file: bool) -> str:
    step = line.step
    reason = str(step.law)
    if step.source:
        place = _place(step.source, with_file)
        if step.law == Law.STATED:
            return f"{reason} ({place})" if place else reason
        reason += f": {_cited(step.source, names, with_file)}"
    if line.premises:
        reason += f", from {_numbers(line.premises)}"
    if given := step.support + step.facts:
        reason += ", given " + "; ".join([_cited(fact, names, with_file) for fact in given])
    return reason


def _numbers(numbers: list[int]) -> str:
    if len(numbers) > 4 and numbers[-1] - numbers[0] == len(numbers) - 1:
        return f"{numbers[0]} to {numbers[-1]}"
    return ", ".join(map(str, numbers))


def _place(statement: Statement, with_file: bool) -> str:
    parts = [name_text(statement.label)] if statement.label else []
    if span := statement.span:
        parts.append(f"{span.file}, line {span.line}" if with_file else f"line {span.line}")
    return ", ".join(parts)


def _cited(statement: Statement, names: Names, with_file: bool) -> str:
    text, place = statement_text(Statement(statement.claim), names), _place(statement, with_file)
    text = text if len(text) <= WIDEST_COLUMN else text[: WIDEST_COLUMN - 3] + "..."
    return f"{text} ({place})" if place else text
