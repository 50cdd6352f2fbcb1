"""Parses a text one statement at a time, so that a fault spoils no other statement."""

import re
from collections.abc import Iterator
from itertools import islice

from plg.grammar.diagnosis import diagnose
from plg.grammar.parser import Phrase, Stuck, tree
from plg.grammar.source import Source, TooLarge
from plg.grammar.tokens import END, LogicalLine, logical_lines, scan
from plg.semantics.errors import InputError

MOST_LINES = 250_000
# After an unclosed bracket, the lines that it swallowed are scanned again. This bounds that work.
_MOST_RESCANNED = 500_000


def statements(source: Source) -> Iterator[tuple[LogicalLine, Phrase | InputError]]:
    """Each statement's tokens, with its syntax or what is wrong with it."""
    _check_length(source)
    position = rescanned = 0
    while rescanned < _MOST_RESCANNED and (line := scan(source.text, position)).tokens:
        parsed: Phrase | InputError
        try:
            parsed, position = tree(line, "statement"), line.end
        except Stuck as stuck:
            parsed, position = diagnose(source, line, stuck.index, "statement")
            rescanned += line.end - position
        yield line, parsed


def _check_length(source: Source) -> None:
    """Refuses at once a text that would pass the limit on statements only after many seconds."""
    if source.text.count("\n") > MOST_LINES:
        for extra in islice(re.finditer(r"(?m)^[^\S\n]*+[^\s#]", source.text), MOST_LINES, None):
            message = f"the text passes the limit of {MOST_LINES:,} lines, not counting comments"
            raise TooLarge(message, source.span(*extra.span()), "split the theory")


def only(source: Source, start: str, wanted: str) -> Phrase:
    """The syntax of a text that holds just one query, formula or number."""
    line = scan(source.text, 0)
    if not line.tokens:
        raise InputError(f"expected {wanted}, but there is nothing here", source.span(0, 1))
    try:
        root = tree(line, start)
    except Stuck as stuck:
        raise diagnose(source, line, stuck.index, start)[0] from None
    if more := scan(source.text, line.end).tokens:
        raise InputError(
            f"expected only {wanted}, but more follows", source.span(more[0].start, more[-1].end)
        )
    return root


def is_incomplete(text: str) -> bool:
    """Whether a bracket is still open at the end of the text."""
    unclosed = next((line for line in logical_lines(Source(text, "<text>").text) if line.unclosed), None)
    return unclosed is not None and unclosed.tokens[-1].kind == END
