"""An outline says where a text's statements stand, and what each name in it refers to.

It is read from the syntax alone, so it serves a text that has faults too.
"""

from bisect import bisect_right
from collections.abc import Iterator, Mapping
from contextlib import suppress
from enum import StrEnum
from typing import NamedTuple

from plg.grammar.parser import Syntax, statements
from plg.grammar.source import Source, TooLarge
from plg.grammar.tokens import Field, Lexeme
from plg.semantics.errors import InputError


class Role(StrEnum):
    """Names in different roles do not clash, as in `P(p) = p`."""

    EVENT = "atom"  # also a variable or a `let`, which draw on the same names
    PARAM = "param"
    DOMAIN = "domain"
    LABEL = "label"
    VALUE = "value"
    BOUND = "bound name"
    FOREIGN = "name in an imported file"


class Symbol(NamedTuple):
    role: Role
    name: str
    owner: str | int = ""  # a value's variable, or the offset of a bound name's quantifier


class Mention(NamedTuple):
    symbol: Symbol
    start: int
    end: int
    declared_by: str = ""  # the grammar's rule, where this mention declares the name


class Extent(NamedTuple):
    start: int
    end: int


_DECLARES = {"parameter": Role.PARAM, "domain": Role.DOMAIN, "let": Role.EVENT, "variable": Role.EVENT}
_ROLES = {"NAME": Role.EVENT, "SYMBOL": Role.PARAM, "VALUE": Role.VALUE, "LABEL": Role.LABEL}

type Bound = Mapping[str, Symbol]


class Outline:
    def __init__(self, text: str) -> None:
        self.statements: list[Extent] = []
        self.mentions: list[Mention] = []
        self.imports: list[Syntax] = []  # the name or path that each `import` gives
        self.tables: list[Syntax] = []  # every other quoted text, which may name a file
        self.prefixes: list[str] = []  # that `as` puts before imported names
        self._declared: set[Symbol] = set()
        with suppress(TooLarge):
            for line, parsed in statements(Source(text, "")):
                if isinstance(parsed, InputError):
                    self.mentions += _unparsed(line.tokens)
                    continue
                self.statements.append(Extent(parsed.start, parsed.end))
                with suppress(RecursionError):  # the reader refuses such a statement
                    self.mentions += self._walk(parsed, {})
        self.mentions.sort(key=lambda mention: mention.start)

    def statement_at(self, offset: int) -> Extent | None:
        return _covering(self.statements, offset)

    def mention_at(self, offset: int) -> Mention | None:
        return _covering(self.mentions, offset)

    def mentions_of(self, symbol: Symbol) -> list[Mention]:
        return [mention for mention in self.mentions if mention.symbol == symbol]

    def _walk(self, node: Syntax, bound: Bound, owner: str = "") -> Iterator[Mention]:
        kind, children = node.kind, list(node.children)
        if isinstance(node, Lexeme):
            yield from self._word(node, bound, owner)
            return
        if kind in _DECLARES:
            symbol = Symbol(_DECLARES[kind], children[0].text)
            self._declared.add(symbol)
            yield _mention(symbol, children.pop(0), kind)
            owner = symbol.name if kind == "variable" else ""
        elif kind in ("equals", "differs", "among"):
            owner = "" if children[0].text in bound else children[0].text
            if kind == "among" and children[1].kind == "NAME":
                yield self._domain(children.pop())
        elif kind in ("members", "span", "shifted", "test"):
            for child in children:
                for mention in self._walk(child, bound, owner):
                    role, name, _ = mention.symbol
                    is_param = role is Role.EVENT or Symbol(Role.PARAM, name) in self._declared
                    if kind == "members":
                        yield mention._replace(declared_by=kind * (role is Role.VALUE))
                    elif role is not Role.BOUND and is_param:
                        yield mention._replace(symbol=Symbol(Role.PARAM, name))
                    else:
                        yield mention
            return
        elif kind == "prefer":
            yield from (_mention(Symbol(Role.LABEL, token.text), token) for token in children)
            return
        elif kind == "import":
            self.imports.append(children.pop(0))
        elif kind == "binding":
            yield _mention(Symbol(Role.FOREIGN, children[0].text), children.pop(0))
            if children[0].kind == "SYMBOL":
                yield self._first_declared(children.pop(), Role.PARAM, Role.DOMAIN, Role.EVENT)
        elif kind == "alias":
            self.prefixes.append(children.pop().text + "_")
        elif kind == "under":
            return
        elif children and children[0].kind.endswith(("binder", "binders")):
            yield from self._binders(children.pop(0), bound := dict(bound), node.start)
        for child in children:
            yield from self._walk(child, bound, owner)

    def _binders(self, head: Syntax, bound: dict[str, Symbol], quantifier: int) -> Iterator[Mention]:
        """Yield the mentions in a quantifier's head, and add the names that it binds to `bound`."""
        parts = head.children if head.kind == "binders" else [head, *head.children]
        for binder in [part for part in parts if part.kind.endswith("binder")]:
            *names, members = [part for part in binder.children if part.kind != "test"]
            yield from [self._domain(members)] if members.kind == "NAME" else self._walk(members, bound)
            for name in names:
                bound[name.text] = Symbol(Role.BOUND, name.text, quantifier)
                yield _mention(bound[name.text], name, binder.kind)
        for test in [part for part in parts if part.kind == "test"]:
            yield from self._walk(test, bound)

    def _word(self, token: Lexeme, bound: Bound, owner: str) -> Iterator[Mention]:
        if isinstance(token, Field):
            if token.row in bound:
                yield Mention(bound[token.row], token.start, token.start + len(token.row))
        elif token.kind == "STRING":
            self.tables.append(token)
        elif token.kind == "SYMBOL":  # a param, a bound number or the `let` of a number
            if token.text in bound and Symbol(Role.PARAM, token.text) not in self._declared:
                yield _mention(bound[token.text], token)
            else:
                yield self._first_declared(token, Role.PARAM, Role.EVENT, Role.PARAM)
        elif token.kind in ("NAME", "VALUE") and token.text in bound:
            yield _mention(bound[token.text], token)
        elif token.kind in _ROLES:
            yield _plain(token, owner)

    def _domain(self, token: Syntax) -> Mention:
        """A variable may stand for the domain of its values."""
        return self._first_declared(token, Role.DOMAIN, Role.EVENT, Role.DOMAIN)

    def _first_declared(self, token: Syntax, *roles: Role) -> Mention:
        """Give a name the first of these roles in which it is declared, or else the last."""
        symbols = [Symbol(role, token.text) for role in roles]
        return _mention(next((symbol for symbol in symbols if symbol in self._declared), symbols[-1]), token)


def _mention(symbol: Symbol, token: Syntax, declared_by: str = "") -> Mention:
    return Mention(symbol, token.start, token.end, declared_by)


def _plain(token: Syntax, owner: str = "") -> Mention:
    symbol = Symbol(_ROLES[token.kind], token.text, owner if token.kind == "VALUE" else "")
    return _mention(symbol, token, "label" if token.kind == "LABEL" else "")


def _unparsed(tokens: list[Lexeme]) -> Iterator[Mention]:
    """Yield the names of a faulty statement, as far as the parser came."""
    for place, token in enumerate(tokens):
        if token.kind in _ROLES and not isinstance(token, Field):
            yield _plain(token, tokens[place - 2].text if tokens[place - 1].kind in ("=", "!=") else "")


def _covering[T: (Extent, Mention)](items: list[T], offset: int) -> T | None:
    """A cursor just after an item is still on it."""
    place = bisect_right(items, offset, key=lambda item: item.start) - 1
    return items[place] if place >= 0 and offset <= items[place].end else None
