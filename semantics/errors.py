"""This module defines errors as data, under one root."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Span:
    """A span says where a piece of text stands. Lines and columns count from 1."""

    file: str
    line: int
    column: int
    length: int  # of the part that lies on this line
    source_line: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


@dataclass(frozen=True)
class Note:
    """A note remarks on input that was accepted, but is suspect or was changed."""

    message: str
    span: Span | None = None

    def __str__(self) -> str:
        return f"{self.span}: note: {self.message}" if self.span else f"note: {self.message}"


class PlgError(Exception):
    """This is the root of every error that plg raises on purpose."""


class InputError(PlgError):
    """This is input that cannot be read or asked, with its place and a remedy."""

    def __init__(self, message: str, span: Span | None = None, remedy: str = "") -> None:
        super().__init__(message, span, remedy)
        self.message, self.span, self.remedy = message, span, remedy

    def __str__(self) -> str:
        lines = [f"error: {self.message}"]
        if self.span:
            lines = [f"{self.span}: {lines[0]}", *_excerpt(self.span)]
        if self.remedy:
            lines.append(f"  hint: {self.remedy}")
        return "\n".join(lines)


class InputErrors(InputError):
    """This holds several faults in one input. It reads as the first, and prints them all."""

    def __init__(self, errors: tuple[InputError, ...]) -> None:
        super().__init__(errors[0].message, errors[0].span, errors[0].remedy)
        self.args, self.errors = (errors,), errors

    def __str__(self) -> str:
        return "\n".join(map(str, self.errors))


def _excerpt(span: Span, reach: int = 80) -> tuple[str, str]:
    """Return the source line around the span, and a row of carets under it."""
    start = max(0, span.column - 1 - reach)
    shown = span.source_line[start : span.column - 1 + reach]
    shown = "".join(letter if letter.isprintable() else " " for letter in shown)
    return f"  {shown}", "  " + " " * (span.column - 1 - start) + "^" * max(1, min(span.length, reach))


class GaveUp(Exception):
    """A method cannot go on. The query is left to the others, and is `open` if none of them settles it."""

    reason = "the search was given up"

    def __init__(self, reason: str = "") -> None:
        super().__init__(reason or self.reason)


class TooWide(GaveUp):
    reason = "the statements are too entangled for exact tables"


class InvalidProof(PlgError):
    """The checker refuses a proof, for the reason given."""


def require(holds: object, fault: str) -> None:
    """Refuse the proof, for this fault, unless the condition holds."""
    if not holds:
        raise InvalidProof(fault)


class RejectedProofWarning(UserWarning):
    """The checker refused a proof that a method offered. The answer stays sound, but this is a bug in plg."""
