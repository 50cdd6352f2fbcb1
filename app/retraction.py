"""Retraction takes statements out of a theory's text, and leaves the rest as it was written."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from plg.document import Document
from plg.grammar.source import Source
from plg.grammar.tokens import scan
from plg.semantics.encoding.background import conjunct_set
from plg.semantics.errors import InputError
from plg.semantics.language.affine import Stated, stated_interval
from plg.semantics.language.expressions import Probability
from plg.semantics.language.formulas import variables_of
from plg.semantics.language.notation import name_text
from plg.semantics.language.statements import Comparison, Statement
from plg.spelling import hint


class _Written(NamedTuple):
    """This is one written statement, declaration or query."""

    start: int
    stop: int  # This is the end of its last word, and `end` is past any comment and separator.
    end: int
    lines: range
    column: int
    words: tuple[str, ...]


def _pieces(source: Source) -> Iterator[_Written]:
    position = 0
    while (line := scan(source.text, position)).tokens:
        tokens, position = line.tokens[:-1], line.end
        first, last = (
            source.span(tokens[0].start, tokens[0].end),
            source.span(tokens[-1].end - 1, tokens[-1].end),
        )
        words = tuple(token.text for token in tokens)
        yield _Written(
            tokens[0].start, tokens[-1].end, position, range(first.line, last.line + 1), first.column, words
        )


def retracted(document: Document, which: int | str) -> tuple[Document, str]:
    """Return the document without what `which` names, and the text that was taken out."""
    document = document.as_plg()
    source = Source(document.text, document.file)
    pieces = list(_pieces(source))
    if isinstance(which, int):
        chosen = [piece for piece in pieces if which in piece.lines]
        if not chosen:
            raise InputError(f"there is no statement on line {which}", remedy="`list` shows the line numbers")
    else:
        words = [piece.words for piece in _pieces(Source(which, "<retract>"))]
        chosen = [piece for piece in pieces if [piece.words] == words] or _stating(document, pieces, which)
    text, taken = source.text, []
    for piece in reversed(chosen):
        taken.append(text[piece.start : piece.end].strip())
        text = _cut(text, piece)
    try:
        return Document.parse(text, document.file, document.values), "\n".join(reversed(taken))
    except InputError as error:
        message = f"nothing was retracted, as the rest needs it: {error.message}"
        raise InputError(message, error.span, "retract what depends on it first") from None


def restated(document: Document, addition: str) -> tuple[Document, Statement] | None:
    """Return the document with a new number in place of the old one for the same term, and the old statement.

    A statement that only narrows the old one, or bounds its other side, adds to it and replaces nothing.
    """
    document = document.as_plg()
    statements = document.theory.statements
    added = document.extended(addition).theory.statements[len(statements) :]
    if len(added) != 1 or added[0].generated or not (new := _interval(added[0])):
        return None
    about = {new.term.event, new.term.condition}
    rivals = [
        each
        for each in statements
        if each.span and each.span.file == document.file and not each.generated
        if isinstance(each.claim, Comparison) and set(each.variables) == set(variables_of(about))
        if (was := _interval(each)) and _key(was.term) == _key(new.term)
        if (
            new.lower > was.upper
            or new.upper < was.lower
            or 0 < new.lower < was.lower
            or was.upper < new.upper < 1
        )
    ]
    if len(rivals) != 1:
        return None
    old, source = rivals[0], Source(document.text, document.file)
    assert old.span
    label = f"{name_text(old.label)}: " if old.label and not added[0].label else ""
    for piece in _pieces(source):
        if (piece.lines[0], piece.column) == (old.span.line, old.span.column):
            ours = next(_pieces(Source(addition, document.file)))
            text = (
                source.text[: piece.start]
                + label
                + addition[ours.start : ours.stop]
                + source.text[piece.stop :]
            )
            return Document.parse(text, document.file, document.values), old
    return None


def _interval(statement: Statement) -> Stated | None:
    return stated_interval(statement.claim) if isinstance(statement.claim, Comparison) else None


def _key(term: Probability) -> object:
    return conjunct_set(term.event), conjunct_set(term.condition)


def _cut(text: str, piece: _Written) -> str:
    """A line goes whole, with its comment, unless it holds another statement."""
    line_start = text.rfind("\n", 0, piece.start) + 1
    before, after = text[line_start : piece.start], text[piece.end :]
    if text[piece.end - 1] == ";":
        rest, _, later = after.partition("\n")
        if rest.strip() and not rest.lstrip().startswith("#"):
            return text[: piece.start] + after.lstrip(" ")
        after = later
    return text[:line_start] + (before.rstrip("; \t") + "\n" if before.strip() else "") + after


def _stating(document: Document, pieces: list[_Written], which: str) -> list[_Written]:
    """Find the pieces that have this label, or that say what this text says."""
    statements = document.theory.statements
    labels = {statement.label for statement in statements if statement.label}
    name = which.strip().strip("`")
    wanted = {statement for statement in statements if statement.label == name}
    if not wanted and not name.isidentifier():
        claims = {new.claim for new in document.extended(which).theory.statements[len(statements) :]}
        wanted = {statement for statement in statements if statement.claim in claims}
    if not wanted:
        remedy = hint(name, sorted(labels), "give a label, a line number, or the statement itself")
        raise InputError(f"the theory has no statement {which}", remedy=remedy)
    made: dict[tuple[int, int], list[Statement]] = defaultdict(list)
    for statement in statements:
        if statement.span and statement.span.file == document.file:
            made[statement.span.line, statement.span.column].append(statement)
        elif statement in wanted:
            raise InputError("this statement is imported", statement.span, "retract the `import` line")
    chosen = []
    for piece in pieces:
        instances = made[piece.lines[0], piece.column]
        if wanted.intersection(instances):
            if not wanted.issuperset(instances):
                remedy = f"to take out all of them, retract line {piece.lines[0]}"
                raise InputError("this is one instance of a `forall`", instances[0].span, remedy)
            chosen.append(piece)
    return chosen
