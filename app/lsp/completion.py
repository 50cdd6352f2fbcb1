"""This module offers the words that the grammar can take at the cursor."""

import re
from collections.abc import Iterator

from lsprotocol import types
from lsprotocol.types import CompletionItemKind as Kind

from plg.grammar.parser import expected, statements
from plg.grammar.source import Source
from plg.grammar.tokens import Lexeme
from plg.grammar.words import KEYWORDS
from plg.library import library
from plg.lsp.buffers import Buffer
from plg.lsp.outline import Role, Symbol
from plg.semantics.language.notation import name_text, value_text
from plg.semantics.language.statements import NUMERIC_SEMANTICS, RULE_SEMANTICS
from plg.semantics.language.theory import Theory

_KINDS = {
    Role.EVENT: Kind.Variable,
    Role.PARAM: Kind.Constant,
    Role.DOMAIN: Kind.Enum,
    Role.LABEL: Kind.Reference,
    Role.VALUE: Kind.EnumMember,
}
_ROLES = {"NAME": Role.EVENT, "SYMBOL": Role.PARAM, "VALUE": Role.VALUE}


def completions(buffer: Buffer, offset: int, theory: Theory) -> list[types.CompletionItem]:
    """`theory` is the last that could be read. It adds the names that imports and tables bring."""
    before = buffer.text[buffer.text.rfind("\n", 0, offset) + 1 : offset]
    unquoted = re.sub(r"`[^`]*`", "", before)
    word = before[before.rindex("`") :] if "`" in unquoted else re.split(r"\W", before)[-1]
    if "#" in unquoted:
        return []
    start = offset - len(word)
    earlier = [extent.start for extent in buffer.outline.statements if extent.start <= start]
    # A stand-in for the word lets those before it be read as they will be once it is typed.
    lead = buffer.text[earlier[-1] if earlier else 0 : start]
    *_, (line, _) = statements(Source(f"{lead}x", ""))
    tokens = line.tokens[:-2]
    if line.tokens[-2].start != len(lead):
        return []
    names = _names(buffer, start, theory)
    return [
        types.CompletionItem(label, kind=kind, text_edit=buffer.edit(start, offset, label))
        for label, kind in dict(_words(tokens, expected(line, len(tokens)), names)).items()
    ]


def _words(tokens: list[Lexeme], terminals: set[str], names: list[Symbol]) -> Iterator[tuple[str, Kind]]:
    kinds = [token.kind for token in tokens]
    bound = list(_bound(tokens))
    roles, owner = set[Role](), ""
    if kinds[-1:] in (["import"], ["prior"]):
        yield from ((name, Kind.Module) for name in library())
    elif "VALUE" in terminals and "under" in kinds:
        yield from ((name, Kind.Keyword) for name in (RULE_SEMANTICS if "~>" in kinds else NUMERIC_SEMANTICS))
    elif "VALUE" in terminals and "prefer" in kinds:
        roles = {Role.LABEL}
    elif "NAME" in terminals and kinds[-1:] == ["in"]:
        roles = {Role.DOMAIN}
    else:
        roles = {role for terminal, role in _ROLES.items() if terminal in terminals}
        if kinds[-2:] in (["NAME", "="], ["NAME", "!="]) and tokens[-2].text not in bound:
            owner = tokens[-2].text
        if roles:
            yield from ((name_text(name), Kind.TypeParameter) for name in bound)
    for name in names:
        if name.role in roles and (name.role is not Role.VALUE or name.owner == owner):
            yield (value_text if name.role is Role.VALUE else name_text)(name.name), _KINDS[name.role]
    terminals |= {"forall"} if "_FOR_EACH" in terminals else set()
    yield from ((word, Kind.Keyword) for word in dict.fromkeys(KEYWORDS.values()) if word in terminals)


def _bound(tokens: list[Lexeme]) -> Iterator[str]:
    """Yield the names that stand before an `in`, as in `forall x, y in`."""
    is_listed = False
    for token in reversed(tokens):
        if is_listed and token.kind == "NAME":
            yield token.text
        elif token.kind != ",":
            is_listed = token.kind == "in"


def _names(buffer: Buffer, start: int, theory: Theory) -> list[Symbol]:
    names = [mention.symbol for mention in buffer.outline.mentions if mention.start != start]
    names += [Symbol(Role.VALUE, value, v.name) for v in theory.variables for value in v.values]
    names += [Symbol(Role.PARAM, name) for name, _ in theory.quantities]
    if buffer.outline.imports or buffer.outline.tables:
        events = [v.name for v in (*theory.vocabulary, *theory.variables)] + list(dict(theory.definitions))
        params = [parameter.name for parameter in theory.parameters] + list(dict(theory.values))
        labels = [statement.label for statement in theory.statements if statement.label]
        members = [member for _, members in theory.domains for member in members]
        brought = {
            Role.EVENT: events,
            Role.PARAM: params,
            Role.LABEL: labels,
            Role.VALUE: members,
            Role.DOMAIN: list(dict(theory.domains)),
        }
        names += [Symbol(role, name) for role, each in brought.items() for name in each]
    return list(dict.fromkeys(names))
