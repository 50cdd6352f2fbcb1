"""A network's table stands for one optional statement for each entry, and is written out only on demand."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from itertools import product, repeat
from typing import Any

from plg.semantics.errors import InputError, Span
from plg.semantics.language.expressions import Number, Probability
from plg.semantics.language.formulas import RandomVariable, Scope, conjoin
from plg.semantics.language.statements import Comparison, Relation, Statement
from plg.semantics.limits import GROUND_STATEMENTS

type Weights = tuple[int, ...]  # a row's probabilities are in proportion to these


@dataclass(frozen=True)
class ConditionalTable:
    """It has a row for each state of the parents, of which the last changes fastest."""

    child: RandomVariable
    parents: Scope
    rows: tuple[Weights, ...] = field(repr=False)
    span: Span | None = field(default=None, compare=False)
    entry_spans: Callable[[], Iterable[Span]] | None = field(default=None, compare=False, repr=False)

    def __len__(self) -> int:
        return len(self.rows) * self.child.size

    def __iter__(self) -> Iterator[Statement]:
        """Yield the entries. They are optional, since the tables' own zeros may rule a row's state out."""
        spans = iter(self.entry_spans() if self.entry_spans else repeat(self.span))
        outcomes = self.child.outcomes
        for state, row in zip(product(*[parent.outcomes for parent in self.parents]), self.rows, strict=True):
            condition, total = conjoin(*state), sum(row)
            for outcome, weight in zip(outcomes, row, strict=True):
                sides = Probability(outcome, condition), Number(Fraction(weight, total))
                yield Statement(Comparison(sides, (Relation.EQUAL,)), None, True, next(spans))


type Block = Statement | ConditionalTable


class TabledStatements(Sequence[Statement]):
    """To read any of these statements writes out all the tables, or raises `InputError` past the limit."""

    def __init__(self, blocks: Iterable[Block]) -> None:
        self.blocks = tuple(blocks)
        self._length = sum([1 if isinstance(block, Statement) else len(block) for block in self.blocks])

    @cached_property
    def _all(self) -> tuple[Statement, ...]:
        if len(self) > GROUND_STATEMENTS:
            message = (
                "this needs a statement for each entry of the tables, "
                f"and {len(self):,} statements pass the limit of {GROUND_STATEMENTS:,}"
            )
            raise InputError(message, remedy="query the network as it stands, about its own variables")
        return tuple(
            [s for block in self.blocks for s in ([block] if isinstance(block, Statement) else block)]
        )

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Statement]:
        return iter(self._all)

    def __getitem__(self, place: Any) -> Any:
        return self._all[place]

    def __eq__(self, other: object) -> bool:
        if isinstance(other, TabledStatements) and self.blocks == other.blocks:
            return True
        return isinstance(other, Sequence) and len(self) == len(other) and self._all == tuple(other)

    def __hash__(self) -> int:
        return hash(self._all)

    def __reduce__(self) -> tuple[Any, ...]:
        return TabledStatements, (self.blocks,)

    def __repr__(self) -> str:
        return f"TabledStatements({self.blocks!r})"


def statements_of(blocks: Sequence[Block]) -> Sequence[Statement]:
    plain = [block for block in blocks if isinstance(block, Statement)]
    return tuple(plain) if len(plain) == len(blocks) else TabledStatements(blocks)
