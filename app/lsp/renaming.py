"""A name is changed throughout one file, and only if the theory that is read afterwards is the same.

Atoms need no declaration, so a mention that was missed or captured would silently change the answers.
"""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from lsprotocol.types import TextEdit

from plg import grammar
from plg.grammar.spelling import quote
from plg.grammar.tokens import WORDS, logical_lines, scan
from plg.lsp.buffers import Buffer
from plg.lsp.outline import Mention, Role
from plg.semantics.errors import InputError
from plg.semantics.language.notation import name_text, value_text
from plg.semantics.language.statements import mentioned
from plg.semantics.language.theory import Theory
from plg.settings import EDITOR_NEIGHBOURS


def renamed(buffer: Buffer, offset: int, typed: str, others: Iterable[Buffer] = ()) -> list[TextEdit]:
    """Return the edits, or raise `InputError` with the reason against them. `others` are the open files."""
    outline, new = buffer.outline, _name(typed)
    if (here := outline.mention_at(offset)) is None:
        raise InputError("there is no name here")
    role, old, _ = symbol = here.symbol
    if role is Role.FOREIGN:
        raise InputError(f"{quote(old)} belongs to the imported file", remedy="rename it there")
    if new == old:
        return []
    if outline.mentions_of(symbol._replace(name=new)):
        raise InputError(f"{quote(new)} is already in use", remedy="choose another name")
    try:
        before = buffer.theory()
    except InputError:
        raise InputError("the file has errors", remedy="mend them first") from None
    attempts = [outline.mentions_of(symbol)]
    if role is not Role.BOUND:
        for other in _importers(buffer, others):
            spellings = {old, *(prefix + old for prefix in other.outline.prefixes)}
            if any(
                m.symbol.name in spellings and m.symbol.role is not Role.BOUND for m in other.outline.mentions
            ):
                raise InputError(f"{Path(other.file).name} imports this file, and uses {quote(old)} too")
        # A domain's member may also stand for an atom or a value, and then they must change together.
        apart = (Role.BOUND, Role.FOREIGN)
        attempts.append([m for m in outline.mentions if m.symbol.name == old and m.symbol.role not in apart])
    for mentions in attempts:
        try:
            after = Buffer(buffer.uri, _replaced(buffer.text, mentions, new), buffer.codec).theory()
        except InputError:
            continue
        if _shape(after, old, new) == _shape(before, old, new):
            return [buffer.edit(mention.start, mention.end, _spelt(mention, new)) for mention in mentions]
    remedy = (
        "an imported file or a table may use one of the names"
        if outline.imports or outline.tables
        else "choose another name"
    )
    raise InputError(f"renaming {quote(old)} to {quote(new)} would change the meaning", remedy=remedy)


def _name(typed: str) -> str:
    """Read a name, with or without its backticks."""
    quoted = f"`{typed.strip().strip('`')}`"
    first = scan(quoted + "\n", 0).tokens[0]
    if first.kind != "quoted" or first.end != len(quoted) or len(quoted.splitlines()) > 1:
        raise InputError(f"{quote(typed)} cannot be a name")
    return first.text


def _spelt(mention: Mention, name: str) -> str:
    return value_text(name) if mention.symbol.role is Role.VALUE else name_text(name)


def _replaced(text: str, mentions: list[Mention], name: str) -> str:
    pieces, copied = list[str](), 0
    for mention in mentions:
        pieces += text[copied : mention.start], _spelt(mention, name)
        copied = mention.end
    return "".join([*pieces, text[copied:]])


def _shape(theory: Theory, old: str, new: str) -> tuple[list[str], list[int]]:
    """Return the theory's words with the two names made one, and counts that a split or merger alters."""
    tokens = [token for line in logical_lines(grammar.theory_text(theory)) for token in line.tokens]
    words = [old if token.kind in WORDS and token.text == new else token.text for token in tokens]
    atoms = {*theory.vocabulary, *(v for query in theory.queries for v in mentioned(query.target))}
    atoms |= {v for _, formula in theory.definitions for v in formula.variables}
    return words, [len(atoms), len({statement.label for statement in theory.statements})]


def _importers(buffer: Buffer, others: Iterable[Buffer]) -> Iterator[Buffer]:
    """Yield the files that import this one, among those that are open or in its folder."""
    path = Path(buffer.file).resolve()
    known = {Path(other.file).resolve(): other for other in others}
    for file in islice(path.parent.glob("*.plg"), EDITOR_NEIGHBOURS):
        if file.is_file() and file.resolve() not in known:
            known[file.resolve()] = buffer.saved(file)
    for file, other in known.items():
        if (
            file != path
            and "import" in other.text.lower()
            and path in [Path(i.file) for i in other.imports()]
        ):
            yield other
