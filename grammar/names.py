"""This module records what names stand for: a theory's declarations, and one file's view of them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from functools import cached_property
from pathlib import Path

from plg.grammar.parser import Syntax
from plg.grammar.source import Source, TooLarge
from plg.grammar.spelling import quote
from plg.grammar.tables import Table
from plg.grammar.typos import typo_notes
from plg.semantics.errors import InputError, Note, Span
from plg.semantics.language.expressions import Expression, Number, Parameter, Probability, operands
from plg.semantics.language.formulas import Atom, Formula, Variable
from plg.semantics.language.statements import Query, mentioned
from plg.semantics.language.theory import Theory


class Usage:
    """This records which names the text writes once only, and where."""

    def __init__(self) -> None:
        self._places: dict[str, tuple[Namespace, int, int] | None] = {}

    def add(self, name: str, space: Namespace, token: Syntax) -> None:
        """Count a use. The copies that a quantifier makes of one token count as one."""
        if name not in self._places:
            self._places[name] = space, token.start, token.end
        elif (first := self._places[name]) and (first[1] != token.start or first[0] is not space):
            self._places[name] = None

    def notes(self, declared: Iterable[str], queries: Iterable[Query]) -> list[Note]:
        """Return notes on likely slips, but for names that are declared or that only a query uses."""
        known = dict.fromkeys(declared)
        lone = {name: place for name, place in self._places.items() if place and name not in known}
        notes = typo_notes(
            lone, known | self._places, lambda name: lone[name][0].source.span(*lone[name][1:])
        )
        asked = [query.span for query in queries if query.span]
        return [note for note in notes if not any(_covers(span, note.span) for span in asked)]


def _covers(outer: Span, inner: Span | None) -> bool:
    if inner is None or (outer.file, outer.line) != (inner.file, inner.line):
        return False
    return 0 <= inner.column - outer.column < outer.length


class Declarations:
    """This holds all that a theory has named so far, and how much of the limits its text has used."""

    def __init__(self, base: Theory, *, keeps_notes: bool = False) -> None:
        self._base, self._keeps_notes = base, keeps_notes
        self.notes = dict.fromkeys(base.notes)
        self.used_names, self.used_arguments = Usage(), Usage()
        self.variables: dict[str, Variable] = {variable.name: variable for variable in base.variables}
        self.domains = dict(base.domains)
        self.definitions = dict(base.definitions)
        self.quantities = dict(base.quantities)
        self.other_readings: dict[str, Callable[[], Formula]] = {}  # of a `let` such as `x = P(a)`
        self.tables = dict(base.tables)
        self.read_tables: dict[tuple[Path, frozenset[str]], Table] = {}  # by file and columns sought
        self.parameters: dict[str, Parameter | Number] = {p.name: p for p in base.parameters}
        self.parameters |= {name: Number(value) for name, value in base.values}
        self.epsilon: Fraction | None = base.epsilon
        self.atoms: dict[str, Atom] = {}  # one for each name that the new text uses as an atom
        self.imported_atoms: list[str] = []  # those of files in other tools' formats
        self.domain_homes: dict[str, Namespace] = {}  # the file whose names a domain's members are
        self.formula_nodes = 0
        self._extents: dict[int, tuple[Expression, int, int]] = {}

    @cached_property
    def _earlier_atoms(self) -> dict[str, None]:
        base = self._base
        used = [*base.vocabulary, *(v for _, formula in base.definitions for v in formula.variables)]
        used += [v for query in base.queries for v in mentioned(query.target)]
        return dict.fromkeys(v.name for v in used if isinstance(v, Atom))

    def doubt(self, span: Span, spelling: str, reading: str, remedy: str) -> None:
        """Note how an ambiguous spelling is read. A lone query or number has no notes, so it is refused."""
        if not self._keeps_notes:
            raise InputError(f"{quote(spelling)} can be read in two ways", span, remedy)
        self.notes[Note(f"{quote(spelling)} is read as {reading}; {remedy}", span)] = None

    def all_notes(self, queries: Iterable[Query]) -> tuple[Note, ...]:
        """Return the notes so far, and those on names that look like slips."""
        names = [*self._earlier_atoms, *self.variables, *self.definitions]
        members = [member for members in self.domains.values() for member in members]
        members += [value for variable in self.variables.values() for value in variable.values]
        members += [word for v in self._base.vocabulary if isinstance(v, Atom) for word in v.arguments]
        slips = self.used_names.notes([*names, *self.imported_atoms], queries)
        return (*self.notes, *slips, *self.used_arguments.notes(members, queries))

    def is_atom(self, name: str) -> bool:
        return name in self.atoms or name in self._earlier_atoms

    def extent(self, quantity: Expression) -> tuple[int, int]:
        """Return the nodes and the depth that a `let` of a number has when it is written out."""
        if id(quantity) not in self._extents:
            parts = [self.extent(operand) for operand in operands(quantity)]
            if isinstance(quantity, Probability):
                parts = [(len(quantity.event.variables) + len(quantity.condition.variables), 0)]
            size, depth = sum(size for size, _ in parts), max([depth for _, depth in parts], default=-1)
            self._extents[id(quantity)] = quantity, size + 1, depth + 1
        return self._extents[id(quantity)][1:]


class Namespace:
    """A namespace is one reading of one file. An import's `with` and `as` change what its names mean."""

    def __init__(
        self,
        source: Source,
        importer: Namespace | None = None,
        bindings: Mapping[str, Syntax] | None = None,
        prefix: str = "",
    ) -> None:
        self.source, self.importer, self.bindings, self.prefix = source, importer, bindings or {}, prefix
        self.renames: bool = bool(bindings or prefix or (importer and importer.renames))
        self.seen: set[str] = set()  # the names that the file has used, kept only where it renames
        self.arguments: dict[Syntax, Expression] = {}  # the numbers that this file gave to those it imports

    def chain(self) -> list[Namespace]:
        """Return the readings that are open, from the main file's down to this one."""
        return [*self.importer.chain(), self] if self.importer else [self]

    def follow(self, name: str) -> tuple[Namespace, str, Syntax | None]:
        """Return the theory's name for one of this file's, or the importer and the value that it gave."""
        space = self
        while space.renames and space.importer:
            space.seen.add(name)
            given = space.bindings.get(name)
            if given and given.kind != "SYMBOL":
                return space.importer, name, given
            space, name = space.importer, given.text if given else space.prefix + name
        return space, name, None

    def binding(self, name: str) -> tuple[Namespace, Syntax] | None:
        """Return the nearest importer whose `with` covers the name, and what it gave."""
        if not self.renames or self.importer is None:
            return None
        self.seen.add(name)
        given = self.bindings.get(name)
        return (self.importer, given) if given else self.importer.binding(self.prefix + name)

    def resolve(self, name: str) -> str:
        """Return the theory's name for an atom, variable, label or `let` of this file."""
        if not self.renames:
            return name
        space, name, given = self.follow(name)
        if given:
            raise space.error(
                given, f"`{name}` is not a param or a domain, so it can only be given a new name"
            )
        return name

    def span(self, node: Syntax) -> Span:
        return self.source.span(node.start, node.end)

    def written(self, node: Syntax) -> str:
        return self.source.text[node.start : node.end]

    def error(self, node: Syntax, message: str, remedy: str = "") -> InputError:
        return InputError(message, self.span(node), remedy)

    @contextmanager
    def placing(self, node: Syntax) -> Iterator[None]:
        """Give this place to a fault that has none."""
        try:
            yield
        except InputError as error:
            if error.span or isinstance(error, TooLarge):
                raise
            raise self.error(node, error.message, error.remedy) from None
