"""A table holds rows of text under a header. This module says what its cells mean, as people write them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import NamedTuple
from unicodedata import normalize

from plg.grammar.numbers import TOO_LONG, number_value
from plg.grammar.spelling import did_you_mean, listing, quote
from plg.semantics.errors import InputError
from plg.semantics.language.formulas import Variable

TRUTHS = dict.fromkeys(["yes", "y", "true", "t", "1"], True) | dict.fromkeys(
    ["no", "n", "false", "f", "0"], False
)
_UNKNOWN = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "null", "?", "-", "–", "—"})

_DECIMAL = r"(?:[0-9]+(?:[.,][0-9]*)?|[.,][0-9]+)(?:e[-+]?[0-9]+)?"
_NUMBER = re.compile(rf"(?P<sign>[-+]?)(?P<top>{_DECIMAL} ?%?)(?: ?/ ?(?P<bottom>[0-9]+))?")
_GROUPED = re.compile(r"[-+]?[1-9][0-9]{0,2}(?P<mark>[., '’])[0-9]{3}(?P<more>(?:(?P=mark)[0-9]{3})*)")
_WHOLE = re.compile(r"([0-9]+)[.,]0{1,2}")


def as_word(text: str) -> str:
    """Return a cell as a name can hold it: on one line, with no backtick and nothing that cannot be seen."""
    shown = re.sub(r"\x1b\[[0-9;]*m|[\u200b\u2060\ufeff]", "", normalize("NFC", text))
    return " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", shown).replace("`", "'").split())


@lru_cache(maxsize=4096)
def folded(text: str) -> str:
    """Return what is left of a name or a value when case, spacing, a full stop and a `.0` are ignored."""
    key = re.sub(r"(?<=[^\W\d])\.$", "", normalize("NFKC", as_word(text)).casefold())
    if whole := _WHOLE.fullmatch(key):
        return whole[1]
    return re.sub(r"[\s_]+|(?<=[^\W\d])-(?=\w)", "_", re.sub(r"\s*([(,])\s*", r"\1", key))


def is_unknown(text: str) -> bool:
    return folded(text) in _UNKNOWN


def cell_text(value: object, digits: int = 0) -> str:
    """Write a value from a workbook or a data frame. Spreadsheets show a float to so many `digits`."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return "" if value != value else f"{value:.{digits}g}" if digits else str(value).removesuffix(".0")
    return str(value).strip()


def matching(text: str, known: Sequence[str]) -> list[int]:
    """Return where the text stands among those known: exactly if it can, and otherwise in any spelling."""
    key = folded(text)
    exact = [at for at, other in enumerate(known) if other == text]
    return exact or [at for at, other in enumerate(known) if folded(other) == key]


def truth_in(text: str) -> bool:
    if (truth := TRUTHS.get(folded(text))) is None:
        raise InputError(
            f"{quote(text)} is neither yes nor no", remedy="write yes or no, true or false, 1 or 0"
        )
    return truth


def value_in(text: str, variable: Variable) -> str | None:
    """Return the variable's value that a cell names, or None if the cell says that it is unknown."""
    values = variable.values
    found = matching(text, values)
    if not found and (truth := TRUTHS.get(folded(text))) is not None:
        truths = [TRUTHS.get(folded(value)) for value in values]
        found = [at for at, each in enumerate(truths) if each is truth and set(truths) == {True, False}]
    if len(found) == 1:
        return values[found[0]]
    if is_unknown(text):
        return None
    remedy = f"{did_you_mean(text, values)} its values are {listing(values)}".strip()
    raise InputError(f"{quote(text)} is not a value of {quote(variable.name)}", remedy=remedy)


class Row(NamedTuple):
    number: int  # as a spreadsheet shows it
    cells: tuple[str, ...]
    fault: str = ""  # why its cells cannot be trusted to stand under their names


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    header: tuple[str, ...]
    rows: tuple[Row, ...]
    separator: str = ""  # of a text file

    def find(self, name: str) -> int | None:
        found = matching(name, self.header)
        if found[1:]:
            raise InputError(f"{self.name} has {len(found)} columns named {quote(name)}", remedy="rename one")
        return found[0] if found else None

    def column(self, name: str) -> int:
        if (found := self.find(name)) is None:
            remedy = f"{did_you_mean(name, self.header)} its columns are {listing(self.header, most=20)}"
            raise InputError(f"{self.name} has no column {quote(name)}", remedy=remedy.strip())
        return found

    def place(self, row: Row, columns: Iterable[int] = ()) -> str:
        names = [self.header[column] for column in columns]
        where = f", column{'s' * (len(names) > 1)} {listing(names)}" if names else ""
        return f"{self.name}, row {row.number}{where}"

    def located(self, error: InputError, row: Row, columns: Iterable[int] = ()) -> InputError:
        return InputError(f"{self.place(row, columns)}: {error.message}", error.span, error.remedy)

    @cached_property
    def _decimal_marks(self) -> set[str]:
        """These are the marks that stand in some number in which they cannot be grouping thousands."""
        cells = {cell for row in self.rows for cell in row.cells if "," in cell or "." in cell}
        numbers = [cell for cell in cells if _NUMBER.fullmatch(cell.lower()) and not _GROUPED.fullmatch(cell)]
        return {mark for mark in ".," if any(mark in number for number in numbers)}

    def number(self, text: str, *, whole: bool = False) -> Fraction:
        """Read a cell as an exact number. If it must be `whole`, `1,234` can only be in the thousands."""
        spelling = normalize("NFKC", as_word(text)).lower().replace("−", "-").replace("⁄", "/")
        if (grouped := _GROUPED.fullmatch(spelling)) and self._is_grouping(grouped, whole):
            spelling = spelling.replace(grouped["mark"], "")
        found = _NUMBER.fullmatch(spelling)
        if not found or (found["bottom"] and not found["bottom"].strip("0")):
            message = f"{quote(text)} is not a number" if text else "the cell is empty"
            raise InputError(message, remedy="write a number such as 0.03, 3%, 3e-2 or 3/100")
        top, bottom = number_value(found["top"].replace(",", ".")), number_value(found["bottom"] or "1")
        if top is None or bottom is None:
            raise InputError(TOO_LONG, remedy="round it")
        return -top / bottom if found["sign"] == "-" else top / bottom

    def _is_grouping(self, number: re.Match[str], whole: bool) -> bool:
        text, mark = number[0], number["mark"]
        if number["more"] or mark not in ".," or (whole and not text.endswith("000")):
            return True
        # With no other number to go by, a point is decimal, but for files from where the comma is.
        marks = self._decimal_marks or ({"."} if self.separator != ";" and (mark == "." or whole) else set())
        if len(marks) == 1:
            return mark not in marks
        joined, pointed = text.replace(mark, ""), text.replace(",", ".")
        message = f"{quote(text)} is ambiguous: its {quote(mark)} may be a decimal mark or group thousands"
        raise InputError(message, remedy=f"write {joined}, or {pointed}0")
