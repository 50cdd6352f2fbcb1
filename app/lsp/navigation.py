"""This module says where a name is declared and used, and what it stands for."""

from collections.abc import Iterator
from pathlib import Path

from lsprotocol.types import Location

from plg.lsp.buffers import Buffer
from plg.lsp.outline import Mention, Role, Symbol
from plg.reports.citing import shortened
from plg.reports.plain import counted
from plg.semantics.language.notation import name_text
from plg.settings import EDITOR_INSTANCES


def definition(buffer: Buffer, offset: int) -> Location | None:
    """Return a name's declaration, or the first use of one that has none, or the file that is named."""
    for target in (*buffer.outline.imports, *buffer.outline.tables):
        if target.start <= offset <= target.end and (path := buffer.imported(target.kind, target.text)):
            return buffer.saved(path).location(0, 0)
    if (here := buffer.outline.mention_at(offset)) is None:
        return None
    home, first = _declaration(buffer, here)
    return home.location(first.start, first.end)


def references(buffer: Buffer, offset: int, with_declaration: bool) -> list[Location]:
    here = buffer.outline.mention_at(offset)
    found = _mentions(buffer, here) if here else ()
    return [home.location(m.start, m.end) for home, m in found if with_declaration or not m.declared_by]


def description(buffer: Buffer, here: Mention) -> str:
    """Quote a name's declaration. An atom has none, so the statements that mention it are quoted."""
    home, first = _declaration(buffer, here)
    if first.declared_by:
        return _quoted(home, first, buffer)
    uses = {(home, home.outline.statement_at(m.start)): m for home, m in _mentions(buffer, here)}
    lines = [_quoted(home, m, buffer) for (home, _), m in list(uses.items())[:EDITOR_INSTANCES]]
    head = f"# the {here.symbol.role} {name_text(here.symbol.name)}, in {counted(len(uses), 'statement')}"
    return "\n".join([head, *lines, *["# ..."] * (len(uses) > len(lines))])


def _quoted(home: Buffer, mention: Mention, seen_from: Buffer) -> str:
    start, end = home.outline.statement_at(mention.start) or (mention.start, mention.end)
    comment = "".join(home.text[end : home.text.index("\n", end)].lstrip(".; \t").partition("#")[1:])
    origin = "" if home is seen_from else f"  # in {Path(home.file).name}"
    return shortened(f"{home.text[start:end]}  {comment}".rstrip(), 400) + origin


def _declaration(buffer: Buffer, here: Mention) -> tuple[Buffer, Mention]:
    found = list(_mentions(buffer, here)) or [(buffer, here)]
    return next((each for each in found if each[1].declared_by), found[0])


def _mentions(buffer: Buffer, here: Mention) -> Iterator[tuple[Buffer, Mention]]:
    """Yield the mentions in this file and then in its imports, where a name lacks the prefix of `as`."""
    role, name, owner = here.symbol
    if role is not Role.FOREIGN:
        yield from ((buffer, mention) for mention in buffer.outline.mentions_of(here.symbol))
    if role is Role.BOUND:
        return
    roles = (Role.EVENT, Role.PARAM, Role.DOMAIN, Role.LABEL) if role is Role.FOREIGN else (role,)
    prefixes = ["", *buffer.outline.prefixes]
    if role is Role.VALUE:
        wanted = {Symbol(role, name, str(owner).removeprefix(prefix)) for prefix in prefixes}
    else:
        wanted = {Symbol(each, name.removeprefix(prefix)) for each in roles for prefix in prefixes}
    # Only its declaration shows that a name stands for a `let` in arithmetic, or for a variable in a range.
    rule = {Role.PARAM: "let", Role.DOMAIN: "variable"}.get(role)
    for other in buffer.imports():
        for mention in other.outline.mentions:
            symbol = mention.symbol._replace(role=role) if mention.declared_by == rule else mention.symbol
            if symbol in wanted:
                yield other, mention
