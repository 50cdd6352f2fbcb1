"""This module puts a question about bits in the form that one decision diagram answers.

Each formula that a statement or the query reads gets a free bit, its *flag*, that must equal it. One formula
then says which worlds are allowed, and all else is linear in the probabilities of the free bits. The chances
come first in the diagram's order, so a model is a draw of the chances, and then a choice of an allowed path.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple

from plg.semantics.encoding.bits import Bit, BitTheory, Marginal, NoBits, rebuilt
from plg.semantics.encoding.linear import Feature, Ratio, indicator, linear_part, ratio
from plg.semantics.language import formulas as f
from plg.semantics.language.affine import ONE, ZERO, NotLinear
from plg.semantics.language.expressions import Expression, Leaf, Probability, Quotient, substitute
from plg.semantics.language.formulas import TRUE, Atom, Formula
from plg.semantics.language.statements import Claim, Relation, Statement

type Form = dict[Atom | None, Fraction]  # the weights of some free bits, and a constant under None


class BitRow(NamedTuple):
    """It says `E[form] relation 0`."""

    form: Form
    relation: Relation


class BitProgram:
    """The query is `E[numerator] / E[denominator]`, and the denominator is nowhere negative.

    The rows are a lower and an upper end for each of the `marginals`, and then the other constraints.
    """

    def __init__(
        self, theory: BitTheory, expression: Expression | None, assumed: Sequence[Claim] = ()
    ) -> None:
        self.theory, self.flags = theory, dict[Formula, Atom]()
        self._given: set[Atom] = set()
        top, bottom = self._quotient(expression) if expression else (Feature(()), indicator(TRUE))
        self.asked = top, bottom
        self.numerator, self.denominator = self.form(top), self.form(bottom)
        constraints = list(theory.constraints)
        for claim in assumed:
            found, is_linear = linear_part(Statement(claim))
            if not is_linear:
                raise NoBits
            constraints += found
        self.features = [
            Feature.of([(theory.formula(x), w) for x, w in c.feature.terms]) for c in constraints
        ]
        self.rows: list[BitRow] = []
        for bit, marginal in theory.marginals.items():
            self.rows.append(BitRow({bit: ONE, None: -marginal.lower}, Relation.AT_LEAST))
            self.rows.append(BitRow({bit: -ONE, None: marginal.upper}, Relation.AT_LEAST))
        self.rows += [
            BitRow(self.form(x), c.relation) for x, c in zip(self.features, constraints, strict=True)
        ]
        self.allowed = f.And((*theory.facts, *[f.Iff(flag, formula) for formula, flag in self.flags.items()]))
        forms = self.numerator, self.denominator, *[row.form for row in self.rows]
        read = [*self.allowed.variables, *[bit for form in forms for bit in form]]
        self.bits = [bit for bit in dict.fromkeys(read) if isinstance(bit, Atom)]

    def chance(self, bit: Atom) -> Marginal:
        """A chance that a condition fixes may not be 0 or 1."""
        marginal = self.theory.chances[bit]
        is_open = bit in self._given and (marginal.lower == 0 or marginal.upper == 1)
        return marginal._replace(strict=True) if is_open else marginal

    def lagrangian(self, sign: int, multipliers: Iterable[tuple[int, Fraction]]) -> Form:
        """Return `sign numerator - Σ multiplier row`."""
        form = {bit: sign * weight for bit, weight in self.numerator.items()}
        for position, multiplier in multipliers:
            for bit, weight in self.rows[position].form.items():
                form[bit] = form.get(bit, ZERO) - multiplier * weight
        return form

    def form(self, feature: Feature) -> Form:
        form: Form = {}
        for formula, weight in feature.terms:
            if isinstance(formula, f.Not):
                form[None] = form.get(None, ZERO) + weight
                formula, weight = formula.operand, -weight
            key = None if formula == TRUE else self._flag(formula)
            form[key] = form.get(key, ZERO) + weight
        return form

    def _flag(self, formula: Formula) -> Atom:
        if isinstance(formula, Atom) and formula not in self.theory.chances:
            return formula
        return self.flags.setdefault(formula, Bit("", (str(len(self.flags)),)))

    def _quotient(self, expression: Expression) -> tuple[Feature, Feature]:
        plain = substitute(expression, self._term)
        try:
            if isinstance(plain, Quotient):
                top, bottom = ratio(plain.numerator), ratio(plain.denominator)
                if _share_a_condition(top, bottom) and all(w > 0 for _, w in bottom.numerator.terms):
                    return top.numerator, bottom.numerator
            whole = ratio(plain)
        except NotLinear:
            raise NoBits from None
        return whole.numerator, indicator(whole.condition)

    def _term(self, leaf: Leaf) -> Expression:
        """Return a term in bits. Among chances alone, to condition on one is to put in its value."""
        if not isinstance(leaf, Probability):
            return leaf
        event, condition = self.theory.formula(leaf.event), self.theory.formula(leaf.condition)
        chances = self.theory.chances.keys()
        if condition == TRUE or not chances >= {*event.variables, *condition.variables}:
            return Probability(event, condition)
        values: dict[Formula, Formula] = {}
        rest = []
        for part in f.conjuncts(condition):
            bit = part.operand if isinstance(part, f.Not) else part
            if isinstance(bit, Atom) and bit not in values:
                values[bit] = f.Constant(bit is part)
                self._given.add(bit)
            else:
                rest.append(part)
        return Probability(f.fold(event, rebuilt, values), f.fold(f.conjoin(*rest), rebuilt, values))


def _share_a_condition(top: Ratio, bottom: Ratio) -> bool:
    return set(f.conjuncts(top.condition)) == set(f.conjuncts(bottom.condition))
