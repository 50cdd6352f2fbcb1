"""This module encodes wide formulas as chains of narrow definitions.

A table over all the atoms of `a1 or ... or a1000` cannot be written down. A *tally* is a new variable that
counts how many operands so far are true, and a fact ties it to the tally before it and one operand. Since
the atoms settle every tally, worlds correspond one to one, and so do models and their entropies.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from plg.semantics.encoding.linear import Constraint, Feature, Ratio, impossible
from plg.semantics.evidence.proofs import CounterVariable
from plg.semantics.language.formulas import FALSE, TRUE, Formula, Not, Xor, conjoin, disjoin, negate, tally

_OPERAND_VARIABLES = 3  # an operand this narrow needs no tally of its own


class SequentialCounters:
    """This class rewrites each formula that has more than `widest` variables."""

    def __init__(self, widest: int) -> None:
        self.widest = widest
        self.definitions: list[Constraint] = []
        self._narrowed: dict[Formula, Formula] = {}
        self._steps: dict[tuple[tuple[Formula, ...], Formula, int, bool], tuple[Formula, ...]] = {}

    def rewritten(self, constraints: Sequence[Constraint], asked: Iterable[Formula]) -> list[Constraint]:
        """Return the constraints in narrow form, then the definitions that they and `asked` take."""
        narrow = [self.constraint(constraint) for constraint in constraints]
        for formula in asked:
            self.formula(formula)
        return narrow + self.definitions

    def formula(self, formula: Formula) -> Formula:
        return formula if len(formula.variables) <= self.widest else self._narrow(formula)

    def known(self, formula: Formula) -> Formula | None:
        """Return the narrow form, if it takes no new definition."""
        return formula if len(formula.variables) <= self.widest else self._narrowed.get(formula)

    def feature(self, feature: Feature) -> Feature:
        for formula, _ in feature.terms:
            if len(formula.variables) > self.widest:
                return Feature.of([(self.formula(each), weight) for each, weight in feature.terms])
        return feature

    def ratio(self, ratio: Ratio) -> Ratio:
        return Ratio(self.feature(ratio.numerator), self.formula(ratio.condition))

    def constraint(self, constraint: Constraint) -> Constraint:
        feature = self.feature(constraint.feature)
        return constraint if feature is constraint.feature else replace(constraint, feature=feature)

    def _narrow(self, formula: Formula) -> Formula:
        if len(formula.variables) <= _OPERAND_VARIABLES:
            return formula
        if formula not in self._narrowed:
            self._narrowed[formula] = self._connective(formula, list(map(self._narrow, formula.children)))
        return self._narrowed[formula]

    def _connective(self, node: Formula, operands: list[Formula]) -> Formula:
        if counted := tally(node.with_children(operands)):
            parts, least, most = counted
            return self._between(max(least, 0), min(most, len(parts)), parts)
        if isinstance(node, Not):
            return negate(operands[0])
        return self._count(operands, 1, wraps=True)[isinstance(node, Xor)]  # or else it is an `Iff`

    def _between(self, least: int, most: int, operands: Sequence[Formula]) -> Formula:
        count = len(operands)
        if least > most:
            return FALSE
        if (count - least + 1 if least else count - most) < (most + 1 if most < count else least):
            least, most, operands = count - most, count - least, [negate(operand) for operand in operands]
        highest = most + 1 if most < count else least
        return disjoin(*self._count(operands, highest, wraps=False)[least : most + 1]) if highest else TRUE

    def _count(self, operands: Sequence[Formula], highest: int, wraps: bool) -> tuple[Formula, ...]:
        """Return formulas for "0 operands hold", "1 holds", and so on. It stops at `highest`, or wraps."""
        before: tuple[Formula, ...] = (TRUE,)
        for operand in operands:
            key = before, operand, highest, wraps
            if key not in self._steps:
                values = tuple(map(str, range(min(len(before), highest) + 1)))
                after = self._steps[key] = CounterVariable(f"tally {len(self.definitions)}", values).outcomes
                raised = (*after[1:], after[0] if wraps else after[-1])
                moves = [conjoin(negate(operand), old, new) for old, new in zip(before, after, strict=False)]
                moves += [conjoin(operand, old, new) for old, new in zip(before, raised, strict=False)]
                self.definitions.append(impossible(negate(disjoin(*moves))))
            before = self._steps[key]
        return before
