"""This module writes claims in terms of conditional tables, in which stated independences hold of themselves.

By the chain rule, a world's probability is the product of each variable's probability given those before it.
An independence says that some of these rows are the same, so they become one. Each row is then a new variable
of its own, and the true conditional probabilities of any model meet the claims that result.
"""

from collections.abc import Iterator, Sequence
from itertools import product

from plg.semantics.errors import GaveUp
from plg.semantics.language.affine import ONE, ZERO
from plg.semantics.language.expressions import (
    Expression,
    Leaf,
    Number,
    Probability,
    Product,
    Quotient,
    Sum,
    substitute,
)
from plg.semantics.language.formulas import (
    Formula,
    RandomVariable,
    Scope,
    Variable,
    conjoin,
    conjuncts,
    negate,
)
from plg.semantics.language.independence import Mutual, mutuals
from plg.semantics.language.statements import Claim, Comparison, Fact, Relation, mentioned
from plg.semantics.language.worlds import TruthTables, cell_count
from plg.semantics.limits import CHAIN_RULE_WORLDS, Tick

type Values = dict[RandomVariable, int]  # the index of each variable's outcome


class ChainRule:
    """The independences in `used` make some rows the same, each with the position of its claim."""

    def __init__(self, claims: Sequence[Claim], order: Scope, tick: Tick) -> None:
        is_whole = all(set(order).issuperset(mentioned(claim)) for claim in claims)
        if not is_whole or len(set(order)) < len(order) or cell_count(order[:64]) > CHAIN_RULE_WORLDS:
            raise GaveUp("the variables are too many for the chain rule, or are not all in its order")
        self._given, self._order, self._tick, self._truth = claims, order, tick, TruthTables(order)
        self._stated = [(at, mutual) for at, claim in enumerate(claims) for mutual in mutuals(claim)]
        self.used: set[tuple[int, Mutual]] = set()
        self.meanings: dict[Formula, Probability] = {}  # of each outcome of a row
        self._rows: dict[tuple[int, ...], Variable] = {}  # for the values of all earlier variables
        plain = [(each, *found) for each in self._stated if (found := _by_variables(each[1]))]
        named: dict[tuple[RandomVariable, Formula], Variable] = {}
        for place, variable in enumerate(order):
            for values in product(*(range(earlier.size) for earlier in order[:place])):
                tick(20 + 5 * len(plain))
                given = self._context(variable, dict(zip(order, values, strict=False)), plain)
                row = Variable(f"row {len(named)}", tuple(map(str, range(variable.size))))
                row = self._rows[values] = named.setdefault((variable, given), row)
                pairs = zip(row.outcomes, variable.outcomes, strict=True)
                self.meanings |= {outcome: Probability(event, given) for outcome, event in pairs}

    def _context(
        self,
        variable: RandomVariable,
        earlier: Values,
        plain: Sequence[tuple[tuple[int, Mutual], Values, list[set[RandomVariable]]]],
    ) -> Formula:
        """Return those of the earlier values that the variable's probability may depend on."""
        kept = set(earlier)
        for stated, condition, groups in plain:
            own = next((group for group in groups if variable in group), None)
            applies = condition.items() <= earlier.items() and set(condition).union(*groups).issuperset(
                earlier
            )
            if (
                own
                and applies
                and len(fewer := {v for v in earlier if v in condition or v in own}) < len(kept)
            ):
                kept, reason = fewer, stated
        if len(kept) < len(earlier):
            self.used.add(reason)
        return conjoin(*(v.outcomes[value] for v, value in earlier.items() if v in kept))

    def comparisons(self) -> Iterator[tuple[int, Comparison, Comparison]]:
        """Yield the position of a claim, a comparison that it makes, and the same in terms of the rows."""
        said = [(at, claim) for at, claim in enumerate(self._given) if isinstance(claim, Comparison)]
        for at, claim in enumerate(self._given):
            if isinstance(claim, Fact):
                said.append(
                    (at, Comparison((Probability(negate(claim.formula)), Number(ZERO)), (Relation.EQUAL,)))
                )
        for at, mutual in (each for each in self._stated if each not in self.used):
            for x, _, z, yz, _ in mutual.triples():
                sides = (Product((Probability(a), Probability(b))) for a, b in ((yz & x, z), (z & x, yz)))
                said.append((at, Comparison(tuple(sides), (Relation.EQUAL,))))
        for at, each in said:
            yield (
                at,
                each,
                Comparison(tuple([substitute(side, self._leaf) for side in each.sides]), each.relations),
            )

    def _leaf(self, leaf: Leaf) -> Expression:
        if not isinstance(leaf, Probability):
            return leaf
        joint, given = (self._truth(formula) for formula in (leaf.condition & leaf.event, leaf.condition))
        return Quotient(self._mass(joint, (), self._truth.cells), self._mass(given, (), self._truth.cells))

    def _mass(self, table: int, values: tuple[int, ...], cells: int) -> Expression:
        """Return the probability, given the first values, of an event with this truth table in the rest."""
        self._tick(20)
        if table in (0, (1 << cells) - 1):
            return Number(ONE if table else ZERO)
        row, cells = self._rows[values], cells // self._rows[values].size
        parts = [
            self._mass(table >> (value * cells) & ((1 << cells) - 1), (*values, value), cells)
            for value in range(row.size)
        ]
        if all(part == parts[0] for part in parts):
            return parts[0]
        return Sum(
            tuple([Product((Probability(o), part)) for o, part in zip(row.outcomes, parts, strict=True)])
        )


def _by_variables(mutual: Mutual) -> tuple[Values, list[set[RandomVariable]]] | None:
    """Return the values that an independence is given, and its groups, if all are distinct variables."""
    given = [_outcome(literal) for literal in conjuncts(mutual.condition)]
    groups = [[_outcome(partition[1 % len(partition)]) for partition in group] for group in mutual.groups]
    listed = [*given, *(outcome for group in groups for outcome in group)]
    whole = all(len(p) == v.size for group in mutual.groups for p in group for v in p[0].variables)
    if not whole or None in listed or len({outcome[0] for outcome in listed if outcome}) < len(listed):
        return None
    return dict(filter(None, given)), [{outcome[0] for outcome in group if outcome} for group in groups]


def _outcome(formula: Formula) -> tuple[RandomVariable, int] | None:
    """Return the variable and the value that a formula says it has, if that is what it says."""
    variable = next(iter(formula.variables), None)
    return (variable, variable.outcomes.index(formula)) if variable and formula in variable.outcomes else None
