"""A theory has ground statements, queries, and the declarations that gave them their names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property

from plg.semantics.errors import Note
from plg.semantics.language.expressions import Expression, Parameter
from plg.semantics.language.formulas import Formula, Scope, Variable
from plg.semantics.language.statements import Query, Statement
from plg.semantics.language.tables import Block, TabledStatements
from plg.semantics.limits import MARGINAL_ENTRIES


@dataclass(frozen=True)
class Theory:
    statements: Sequence[Statement] = ()
    queries: tuple[Query, ...] = ()
    variables: tuple[Variable, ...] = ()
    domains: tuple[tuple[str, tuple[str, ...]], ...] = ()
    definitions: tuple[tuple[str, Formula], ...] = ()  # `let`, already expanded wherever it is used
    parameters: tuple[Parameter, ...] = ()  # those without a value
    values: tuple[tuple[str, Fraction], ...] = ()  # parameters that have one, already put in their place
    epsilon: Fraction | None = None
    notes: tuple[Note, ...] = field(default=(), compare=False)  # what the reader found suspect, or changed
    quantities: tuple[tuple[str, Expression], ...] = ()  # each `let` of a number, expanded likewise
    tables: tuple[tuple[str, str], ...] = ()  # the domains that are tables, with their files
    prior: Prior | None = None

    @property
    def blocks(self) -> Sequence[Block]:
        """Return the statements, with each whole table in the place of its entries."""
        return self.statements.blocks if isinstance(self.statements, TabledStatements) else self.statements

    @property
    def has_large_tables(self) -> bool:
        return isinstance(self.statements, TabledStatements) and len(self.statements) > MARGINAL_ENTRIES

    @cached_property
    def outline(self) -> Sequence[Statement]:
        """Return the statements but for the entries of whole tables, which are costly to write out."""
        return [block for block in self.blocks if isinstance(block, Statement)]

    @cached_property
    def vocabulary(self) -> Scope:
        """Return every atom and variable that a statement mentions."""
        return tuple(dict.fromkeys(v for statement in self.outline for v in statement.variables))

    @property
    def prior_vocabulary(self) -> Scope:
        return (*self.prior.theory.vocabulary, *self.prior.theory.prior_vocabulary) if self.prior else ()

    @cached_property
    def names(self) -> Mapping[Formula, str]:
        """Return the user's `let` name for each compound formula that has one, for printing."""
        return {formula: name for name, formula in reversed(self.definitions) if formula.children}


@dataclass(frozen=True)
class Prior:
    """Under `me`, the model is the one nearest to that of this theory, and not to the uniform one."""

    theory: Theory
    name: str = field(compare=False)  # as it is written after the word `prior`
