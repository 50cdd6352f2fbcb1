"""What names stand for: a theory's declarations, and one file's view of them."""

from collections.abc import Mapping
from fractions import Fraction
from functools import cached_property

from plg.grammar.source import Source
from plg.grammar.tokens import Node
from plg.semantics.errors import InputError, Span
from plg.semantics.expressions import Expression, Number, Parameter
from plg.semantics.formulas import Atom, Formula, Variable
from plg.semantics.statements import mentioned
from plg.semantics.theory import Theory


class Declarations:
    """All that a theory has named so far, and how much of the limits its text has used."""

    def __init__(self, base: Theory) -> None:
        self._base = base
        self.variables: dict[str, Variable] = {variable.name: variable for variable in base.variables}
        self.domains = dict(base.domains)
        self.definitions = dict(base.definitions)
        self.parameters: dict[str, Parameter | Number] = {p.name: p for p in base.parameters}
        self.parameters |= {name: Number(value) for name, value in base.values}
        self.epsilon: Fraction | None = base.epsilon
        self.atoms: dict[str, Atom] = {}  # one for each name that the new text uses as an atom
        self.domain_homes: dict[str, Namespace] = {}  # the file whose names a domain's members are
        self.formula_nodes = 0
        self._sizes: dict[int, int] = {}

    @cached_property
    def _earlier_atoms(self) -> frozenset[str]:
        base = self._base
        used = [*base.vocabulary, *(v for _, formula in base.definitions for v in formula.variables)]
        used += [v for query in base.queries for v in mentioned(query.target)]
        return frozenset(v.name for v in used if isinstance(v, Atom))

    def is_atom(self, name: str) -> bool:
        return name in self.atoms or name in self._earlier_atoms

    def size(self, definition: Formula) -> int:
        """How many nodes a `let` formula has when it is written out."""
        # By identity, as comparing two equal formulas walks them written out. `definitions` keeps them alive.
        if id(definition) not in self._sizes:
            self._sizes[id(definition)] = 1 + sum(map(self.size, definition.children))
        return self._sizes[id(definition)]


class Namespace:
    """One reading of one file. `import ... with` and `import ... as` change what its names stand for."""

    def __init__(
        self,
        source: Source,
        importer: Namespace | None = None,
        bindings: Mapping[str, Node] | None = None,
        prefix: str = "",
    ) -> None:
        self.source, self.importer, self.bindings, self.prefix = source, importer, bindings or {}, prefix
        self.renames: bool = bool(bindings or prefix or (importer and importer.renames))
        self.seen: set[str] = set()  # the names that the file has used, kept only where it renames
        self.arguments: dict[Node, Expression] = {}  # the numbers that this file gave to those it imports

    def follow(self, name: str) -> tuple[Namespace, str, Node | None]:
        """The theory's name for one of this file's; or, if an importer gave it a value, who and what."""
        space = self
        while space.renames and space.importer:
            space.seen.add(name)
            given = space.bindings.get(name)
            if given and given.kind != "SYMBOL":
                return space.importer, name, given
            space, name = space.importer, given.text if given else space.prefix + name
        return space, name, None

    def binding(self, name: str) -> tuple[Namespace, Node] | None:
        """The nearest importer whose `with` covers the name, and what it gave."""
        if not self.renames or self.importer is None:
            return None
        self.seen.add(name)
        given = self.bindings.get(name)
        return (self.importer, given) if given else self.importer.binding(self.prefix + name)

    def resolve(self, name: str) -> str:
        """The theory's name for an atom, variable, label or `let` of this file."""
        if not self.renames:
            return name
        space, name, given = self.follow(name)
        if given:
            raise space.error(
                given, f"`{name}` is not a param or a domain, so it can only be given a new name"
            )
        return name

    def span(self, node: Node) -> Span:
        return self.source.span(node.start, node.end)

    def written(self, node: Node) -> str:
        return self.source.text[node.start : node.end]

    def error(self, node: Node, message: str, remedy: str = "") -> InputError:
        return InputError(message, self.span(node), remedy)
