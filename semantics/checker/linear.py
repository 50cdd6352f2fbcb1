"""This module checks witnesses and certificates against linear constraints.

A witness is valid when its tables agree on the separators, for they are then the marginals of one
distribution. A certificate is valid when a sum of features is nowhere negative, which is found by passing
minima up the tree. Nothing here has a tolerance.
"""

from collections.abc import Container, Iterable, Sequence
from fractions import Fraction
from itertools import compress
from math import lcm, sumprod

from plg.semantics.checker.trees import Bags, Projection
from plg.semantics.encoding.linear import Constraint, Feature, Ratio, indicator
from plg.semantics.errors import InvalidProof, require
from plg.semantics.evidence.proofs import Exclusion, Multipliers, Witness
from plg.semantics.language.formulas import Formula
from plg.semantics.language.statements import Relation
from plg.semantics.language.worlds import truth_values


class Distribution:
    """This is a witness that has been checked to be a distribution."""

    def __init__(self, witness: Witness, bags: Bags | None = None) -> None:
        self.witness, self._bags = witness, bags or Bags(witness.tree)
        self._marginals: dict[Projection, list[int]] = {}
        tree = self._bags.tree
        require(len(witness.tables) == len(tree.bags), "the witness does not have one table for each bag")
        for index, (upward, downward) in enumerate(self._bags.links):
            table, count = witness.tables[index], len(upward.cells)
            # Only Python's own whole numbers neither round nor overflow.
            if not table or [c for c, w in table if not (0 <= c < count and type(w) is int and w > 0)]:
                raise InvalidProof(f"table {index} of the witness is not a distribution")
            if index and self._marginal(upward) != self._marginal(downward):
                raise InvalidProof(f"table {index} of the witness disagrees with its parent")
        self._mass = sum([weight for _, weight in witness.tables[0]])

    def _marginal(self, part: Projection) -> list[int]:
        if (marginal := self._marginals.get(part)) is None:
            marginal = self._marginals[part] = [0] * part.size
            cells = part.cells
            for cell, weight in self.witness.tables[part.bag]:
                marginal[cells[cell]] += weight
        return marginal

    def _total(self, feature: Feature) -> int:
        total = 0
        for part, table in self._bags.placed(feature):
            total += int(sumprod(table, self._marginal(part)))
        return total

    def expectation(self, feature: Feature) -> Fraction:
        return Fraction(self._total(feature), feature.scale * self._mass)

    def probability(self, formula: Formula) -> Fraction:
        marginal = self._marginal(self._bags.place(formula.variables))
        flags = truth_values(formula, formula.variables)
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
            if in_the_limit and constraint.is_weakly_trivial:
                continue
            if not constraint.is_met_by(self._total(constraint.feature), in_the_limit):
                raise InvalidProof(f"the witness breaks `{constraint.source or 'a constraint'}`")


def require_signs(
    constraints: Sequence[Constraint], multipliers: Multipliers, exact: Container[int] = ()
) -> None:
    """Refuse a negative multiplier, unless its constraint is an equation or is known to be met exactly."""
    require(len(dict(multipliers)) == len(multipliers), "a constraint has two multipliers")
    require(
        all(0 <= index < len(constraints) for index, _ in multipliers), "a multiplier is for no constraint"
    )
    for index, multiplier in multipliers:
        if multiplier.numerator < 0 and index not in exact:
            require(constraints[index].relation is Relation.EQUAL, "an inequality has a negative multiplier")


class PossibleWorlds:
    """These are the worlds that a checked exclusion leaves. Every model lies within them."""

    def __init__(
        self, constraints: Sequence[Constraint], exclusion: Exclusion, bags: Bags | None = None
    ) -> None:
        self._constraints, self._bags = constraints, bags or Bags(exclusion.tree)
        self.bags = exclusion.tree.bags
        self.cells: list[Sequence[int]] = [range(len(upward.cells)) for upward, _ in self._bags.links]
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
        sums, cells = self._sums(terms), list(self.cells)
        for upward, downward in reversed(self._bags.links):
            bag, above = upward.bag, upward.cells
            values = sums[bag]
            message: dict[int, int] = {}
            for cell in cells[bag]:
                if above[cell] not in message or values[cell] < message[above[cell]]:
                    message[above[cell]] = values[cell]
            cells[bag] = [cell for cell in cells[bag] if values[cell] == message[above[cell]]]
            if bag:
                parent, below = downward.bag, downward.cells
                if len(message) < downward.size:
                    cells[parent] = [cell for cell in cells[parent] if below[cell] in message]
                values = sums[parent]
                for cell in cells[parent]:
                    values[cell] += message[below[cell]]
        return message.get(0), cells

    def _sums(self, terms: list[tuple[Feature, Fraction]]) -> list[list[int]]:
        """Return a table of whole numbers for each bag. They add up to a positive multiple of the sum."""
        denominators = [weight.denominator * feature.scale for feature, weight in terms]
        common = lcm(*set(denominators))
        parts: dict[Projection, list[int]] = {}
        for (feature, weight), denominator in zip(terms, denominators, strict=True):
            whole = weight.numerator * (common // denominator)
            for part, table in self._bags.placed(feature):
                so_far = parts.get(part) or [0] * part.size
                parts[part] = [total + whole * table[cell] for cell, total in enumerate(so_far)]
        sums = [[0] * len(upward.cells) for upward, _ in self._bags.links]
        for part, table in parts.items():
            values = sums[part.bag]
            for cell, within in enumerate(part.cells):
                values[cell] += table[within]
        return sums
