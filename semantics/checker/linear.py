"""This module checks witnesses and certificates against linear constraints.

A witness is valid when its tables agree on the separators, for they are then the marginals of one
distribution. A certificate is valid when a sum of features is nowhere negative, which is found by passing
minima up the tree. Nothing here has a tolerance.
"""

from collections.abc import Container, Iterable, Sequence
from fractions import Fraction
from itertools import compress
from math import lcm

from plg.semantics.checker.trees import Bags
from plg.semantics.encoding.linear import Constraint, Feature, Ratio, indicator
from plg.semantics.errors import InvalidProof, require
from plg.semantics.evidence.proofs import Exclusion, Multipliers, Witness
from plg.semantics.language.formulas import Formula
from plg.semantics.language.statements import Relation
from plg.semantics.language.worlds import cell_count, truth_values


class Distribution:
    """This is a witness that has been checked to be a distribution."""

    def __init__(self, witness: Witness, bags: Bags | None = None) -> None:
        self.witness, self._bags = witness, bags or Bags(witness.tree)
        self._marginals: dict[int, list[int]] = {}
        tree = self._bags.tree
        require(len(witness.tables) == len(tree.bags), "the witness does not have one table for each bag")
        for index, (upward, downward, size) in enumerate(self._bags.links):
            table, parent = witness.tables[index], tree.parents[index]
            if not table or not all(0 <= cell < len(upward) and weight > 0 for cell, weight in table):
                raise InvalidProof(f"table {index} of the witness is not a distribution")
            if index and self._marginal(index, upward, size) != self._marginal(parent, downward, size):
                raise InvalidProof(f"table {index} of the witness disagrees with its parent")
        self._mass = sum([weight for _, weight in witness.tables[0]])

    def _marginal(self, bag: int, cells: list[int], size: int) -> list[int]:
        """`cells` is one of the lists that the tree keeps for this bag, so its identity names the part."""
        if (marginal := self._marginals.get(id(cells))) is None:
            marginal = self._marginals[id(cells)] = [0] * size
            for cell, weight in self.witness.tables[bag]:
                marginal[cells[cell]] += weight
        return marginal

    def _total(self, feature: Feature) -> int:
        total = 0
        for bag, cells, table in self._bags.placed(feature):
            total += sum(map(int.__mul__, table, self._marginal(bag, cells, len(table)), strict=True))
        return total

    def expectation(self, feature: Feature) -> Fraction:
        return Fraction(self._total(feature), feature.scale * self._mass)

    def probability(self, formula: Formula) -> Fraction:
        bag, flags = self._bags.holding(formula.variables), truth_values(formula, formula.variables)
        marginal = self._marginal(bag, self._bags.cells_to(bag, formula.variables), len(flags))
        return Fraction(sum(compress(marginal, flags)), self._mass)

    def value(self, ratio: Ratio) -> Fraction:
        if not (mass := self.probability(ratio.condition)):
            raise InvalidProof("the witness gives the condition probability 0")
        return self.expectation(ratio.numerator) / mass

    def check(self, constraints: Iterable[Constraint], in_the_limit: bool = False) -> None:
        """With `in_the_limit`, strict constraints count as weak.

        That is enough to attain a bound, given any true model: mix in less and less of it.
        """
        for constraint in constraints:
            if not constraint.is_met_by(self._total(constraint.feature), in_the_limit):
                raise InvalidProof(f"the witness breaks `{constraint.source or 'a constraint'}`")


def require_signs(
    constraints: Sequence[Constraint], multipliers: Multipliers, exact: Container[int] = ()
) -> None:
    """Refuse a negative multiplier, unless its constraint is an equation or is known to be met exactly."""
    require(len(dict(multipliers)) == len(multipliers), "a constraint has two multipliers")
    for index, multiplier in multipliers:
        require(0 <= index < len(constraints), "a multiplier is for no constraint")
        if constraints[index].relation is not Relation.EQUAL and index not in exact:
            require(multiplier >= 0, "an inequality has a negative multiplier")


class PossibleWorlds:
    """These are the worlds that a checked exclusion leaves. Every model lies within them."""

    def __init__(
        self, constraints: Sequence[Constraint], exclusion: Exclusion, bags: Bags | None = None
    ) -> None:
        self._constraints, self._bags = constraints, bags or Bags(exclusion.tree)
        self.bags = exclusion.tree.bags
        self.cells: list[Sequence[int]] = [range(cell_count(bag)) for bag in self._bags.tree.bags]
        self._met_exactly: set[int] = set()
        least, cells = self._least(self._bets(exclusion.multipliers))
        require(least is not None and least >= 0, "the excluding bets can gain")
        # Every model expects the bets to gain at least 0, and they never gain, so they break even surely.
        self.cells = cells
        self._met_exactly = {index for index, multiplier in exclusion.multipliers if multiplier}
        self.no_model = least != 0 or any(constraints[index].strict for index in self._met_exactly)

    def proves(self, ratio: Ratio, multipliers: Multipliers, bound: Fraction) -> bool:
        """Return whether the multipliers show the ratio to be at least `bound` wherever it has a value."""
        claim = [(ratio.numerator, Fraction(1)), (indicator(ratio.condition), -bound)]
        least, _ = self._least(claim + self._bets(multipliers))
        return least is None or least >= 0

    def check_bound(self, ratio: Ratio, multipliers: Multipliers, bound: Fraction) -> None:
        require(self.proves(ratio, multipliers, bound), "the multipliers do not prove the bound")

    def _bets(self, multipliers: Multipliers) -> list[tuple[Feature, Fraction]]:
        require_signs(self._constraints, multipliers, self._met_exactly)
        return [(self._constraints[index].feature, -multiplier) for index, multiplier in multipliers]

    def _least(self, terms: list[tuple[Feature, Fraction]]) -> tuple[int | None, list[Sequence[int]]]:
        """Return a positive multiple of the sum's least value, and each bag's cells that can have it."""
        bags, tree = self._bags, self._bags.tree
        common = lcm(*{weight.denominator * feature.scale for feature, weight in terms})
        sums = [[0] * len(upward) for upward, _, _ in bags.links]
        for feature, weight in terms:
            whole = weight.numerator * (common // (weight.denominator * feature.scale))
            for bag, within, table in bags.placed(feature):
                scaled = [whole * value for value in table]
                sums[bag] = list(map(int.__add__, sums[bag], map(scaled.__getitem__, within), strict=True))
        cells = list(self.cells)
        for bag in reversed(range(len(sums))):
            values, (upward, downward, _) = sums[bag], bags.links[bag]
            message: dict[int, int] = {}
            for cell in cells[bag]:
                if values[cell] <= message.get(upward[cell], values[cell]):
                    message[upward[cell]] = values[cell]
            cells[bag] = [cell for cell in cells[bag] if values[cell] == message[upward[cell]]]
            if bag:
                parent = tree.parents[bag]
                cells[parent] = [cell for cell in cells[parent] if downward[cell] in message]
                for cell in cells[parent]:
                    sums[parent][cell] += message[downward[cell]]
        return message.get(0), cells
