"""This module writes answers as plain text."""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction

from plg.reports.numbers import decimal_text, exact_text, is_readable, pair_text, range_text, rounded_text
from plg.reports.worlds import best_worlds_lines
from plg.semantics.evidence.answers import Answer, DefaultStatus, Extension, Status
from plg.semantics.language.expressions import Expression, probabilities
from plg.semantics.language.formulas import TRUE
from plg.semantics.language.hard import assumption_of, divisors, has_value
from plg.semantics.language.notation import name_text
from plg.semantics.language.statements import Independence, Query, Rule, Target, expressions_in
from plg.settings import EASY_DENOMINATOR, SUMMARY_LETTERS

_VERDICTS = {True: "holds", False: "does not hold", None: "not settled"}
_PROOFS = {True: "proved", False: "NOT PROVED (it does not follow)", None: "NOT PROVED (not settled)"}
_INVISIBLE = "\u200c\u200d"  # joiners, which Persian and Indic words are spelt with


def printable(text: str) -> str:
    """Spell out control characters, so that a name cannot steer a terminal."""
    if text.replace("\n", "").isprintable():
        return text
    return "".join(map(_printable_letter, text))


def _printable_letter(letter: str) -> str:
    if letter.isprintable() or letter in f"\n{_INVISIBLE}":
        return letter
    return " " if letter.isspace() and (letter == "\t" or letter > "\x9f") else ascii(letter)[1:-1]


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def query_text(query: Query) -> str:
    label = f"{name_text(query.label)}: " if query.label else ""
    return label + ("prove " if query.prove else "") + str(query).replace("\n", " ")


def exact_ends(answer: Answer, extension: Extension | None = None) -> set[Fraction]:
    """Return the bounds that are known exactly. A tight bound is, where a checked model meets it."""
    part = extension or answer
    ends = {end for end in (part.lower, part.upper) if end is not None}
    if part.exact:
        return ends
    # The models belong to the whole answer, and not to any one of several extensions.
    if answer.numerical or answer.status is Status.OPEN or (extension and len(answer.extensions) > 1):
        return set()
    return ends.intersection(answer.attained or ())


def _in_fractions(answer: Answer) -> bool:
    """An answer has one notation, which is fractions only if each of its numbers is an easy one."""
    return all(
        end.denominator == 1
        or (
            end in exact_ends(answer, extension)
            and end.denominator <= EASY_DENOMINATOR
            and "/" in exact_text(end)
        )
        for extension in (None, *answer.extensions)
        for end in ((extension or answer).lower, (extension or answer).upper)
        if end is not None
    )


def best_found(answer: Answer) -> Fraction | None:
    """Return the value at the best model found, if this is an ME answer that is not settled."""
    is_guess = answer.under == "me" and answer.status is Status.OPEN and answer.attained
    return answer.attained[0] if is_guess and answer.attained and len({*answer.attained}) == 1 else None


def value_text(answer: Answer, extension: Extension | None = None) -> str:
    """Write the bounds or the verdict, of the whole answer or of one of its extensions."""
    part = answer if extension is None else extension
    if part.status is Status.UNDEFINED:
        return "undefined"
    if symbolic := answer.symbolic:
        return symbolic.text
    if not isinstance(answer.query.target, Expression):
        return _VERDICTS[part.holds]
    tight = part.status is Status.TIGHT
    nearest = tight or (answer.under == "me" and part.lower == part.upper)
    if (best := best_found(answer)) is not None:
        return f"~{rounded_text(best)} (best found) open"
    exact, fractions = exact_ends(answer, extension), _in_fractions(answer)
    bounds = range_text(part.lower, part.upper, exact=exact, nearest=nearest, fractions=fractions)
    return bounds if tight else f"{bounds} open"


def brief_text(answer: Answer) -> str:
    """Write the answer for a table's cell: each different value among the extensions, if they are few."""
    values = list(dict.fromkeys(value_text(answer, extension) for extension in answer.extensions))
    if len(values) < 2:
        return value_text(answer)
    if len(values) <= 3 and answer.status is Status.TIGHT and isinstance(answer.query.target, Expression):
        return " or ".join(values)
    return f"{value_text(answer)} over {len(answer.extensions)} extensions"


def other_form(answer: Answer, extension: Extension | None = None) -> str:
    """Repeat exact bounds: as fractions if they were shown as decimals, and otherwise as decimals."""
    part = extension or answer
    if not part.exact or part.lower is None or part.upper is None:
        return ""
    ends = part.lower, part.upper
    if not all(map(is_readable, ends)) or all(end.denominator == 1 for end in ends):
        return ""
    return f" = {pair_text(*map(decimal_text if _in_fractions(answer) else str, ends))}"


def why_undefined(target: Target) -> str:
    sides = expressions_in(target)
    if assumption_of(target):
        return "no model meets its assumptions" + " and gives its terms values" * bool(has_value(target))
    if not any(divisor for side in sides for divisor in divisors(side)):
        return "its condition is impossible"
    if all(term.condition == TRUE for term in probabilities(*sides)):
        return "it divides by zero"
    return "it divides by zero, or a condition is impossible"


def headline(answer: Answer) -> str:
    if answer.status is Status.UNDEFINED:
        return f"undefined ({why_undefined(answer.query.target)})"
    if not isinstance(answer.query.target, Expression):
        verdict = (_PROOFS if answer.query.prove else _VERDICTS)[answer.holds]
        if answer.lower is not None and not answer.holds:
            limit = range_text(answer.lower, answer.upper, exact=exact_ends(answer), nearest=True)
            verdict += f" (tends to {limit})"
        return verdict + (" (numerical)" if answer.numerical else "")
    text = value_text(answer) + other_form(answer)
    if best_found(answer) is not None:
        text += f"; the true value lies in {range_text(answer.lower, answer.upper, exact=(), nearest=False)}"
    elif answer.status is Status.OPEN and answer.attained:
        text += f" (models found for {range_text(*answer.attained, exact=(), nearest=True)})"
    if len(answer.extensions) > 1:
        text += f", over {len(answer.extensions)} extensions"
    return text + (" (numerical)" if answer.numerical and answer.under != "me" else "")


def default_text(default: DefaultStatus) -> str:
    """A declared default goes by its name, and an inheritance default by its event and class."""
    if default.reference_class is None or not isinstance(default.claim, Independence):
        return default.name
    return f"inheritance of {default.claim.events[0]} from {class_text(default)}"


def class_text(default: DefaultStatus) -> str:
    return "the overall rate" if default.reference_class == TRUE else default.name


def short_namer(answer: Answer) -> Callable[[DefaultStatus], str]:
    """Where a query has one term, its class is enough to name an inheritance default."""
    return class_text if len(probabilities(*expressions_in(answer.query.target))) == 1 else default_text


def extensions_text(numbers: tuple[int, ...]) -> str:
    return f"extension{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers))}"


def fate_text(adopted_in: tuple[int, ...], extensions: int) -> str:
    if not adopted_in:
        return "blocked"
    return "adopted" if len(adopted_in) == extensions else f"adopted in {extensions_text(adopted_in)}"


def summary_lines(lead: str, summary: str) -> list[str]:
    """Put an extension's summary after its lead: on the same line if it fits, or else a clause a line."""
    line = ", ".join(filter(None, (lead, summary)))
    if len(line) <= SUMMARY_LETTERS:
        return [line] * bool(line)
    return [lead] * bool(lead) + [f"{'  ' * bool(lead)}{clause}" for clause in summary.split("; ")]


def _extension_lines(answer: Answer) -> Iterator[str]:
    for number, extension in enumerate(answer.extensions, 1):
        lead = f"extension {number}: {value_text(answer, extension)}" if len(answer.extensions) > 1 else ""
        yield from summary_lines(lead, extension.summary)


def details(answer: Answer, notes: Iterable[str]) -> list[str]:
    """A `prove` that succeeds needs no account of how."""
    proved = answer.query.prove and answer.holds
    how = [] if proved else [*_extension_lines(answer), *best_worlds_lines(answer)]
    return [*how, *(f"note: {note}" for note in notes)]


class AnswerWriter:
    """This writes answers one at a time. Each query, and each note on it, stands once above its semantics."""

    def __init__(self) -> None:
        self._query: Query | None = None
        self._noted: set[str] = set()

    def text(self, answer: Answer) -> str:
        lines = []
        if answer.query is not self._query:
            self._query, self._noted = answer.query, set()
            lines.append(query_text(answer.query))
        width = 8 if isinstance(answer.query.target, Rule) else 5
        lines.append(f"  {answer.under + ':':<{width}} {headline(answer)}")
        notes = [note for note in answer.notes if note not in self._noted]
        self._noted.update(answer.notes)
        lines += [f"{'':<{width + 3}}{detail}" for detail in details(answer, notes)]
        return printable("\n".join(lines))


def answers_text(answers: Iterable[Answer]) -> str:
    return "\n".join(map(AnswerWriter().text, answers))
