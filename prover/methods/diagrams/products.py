"""The model of greatest entropy, where the statements give only single atoms their intervals.

Given the atoms' probabilities, their entropy is greatest when they are independent, which also meets any
stated independence. Each then takes the probability nearest a half. An atom that a fact defines adds nothing.
"""

from collections.abc import Iterator
from copy import copy
from fractions import Fraction
from functools import cache

from plg.prover.budget import Budget
from plg.prover.core.enclosure import Enclosure
from plg.prover.core.questions import Question
from plg.prover.methods.diagrams.answers import value_in
from plg.prover.methods.diagrams.passes import Passes
from plg.prover.methods.entropy.values import read_off
from plg.semantics.encoding.bit_programs import BitProgram
from plg.semantics.encoding.bits import BitTheory, Marginal
from plg.semantics.language.expressions import Probability
from plg.semantics.language.formulas import Atom, Formula
from plg.semantics.language.statements import mentioned

_HALF = Fraction(1, 2)


def entropy_value(question: Question, theory: BitTheory, budget: Budget) -> Iterator[Enclosure]:
    assert question.target
    claims = [question.target, *[statement.claim for statement in theory.statements]]
    variables = {variable: None for claim in claims for variable in mentioned(claim)}
    atoms = [variable for variable in variables if isinstance(variable, Atom)]
    if len(atoms) < len(variables):
        return
    product, stated = copy(theory), theory.chances | theory.marginals
    product.chances, product.marginals = {}, {}
    for atom in atoms:
        lower, upper, _ = stated.get(atom, Marginal())
        product.chances[atom] = Marginal(nearest := min(max(lower, _HALF), upper), nearest)

    @cache
    def measure(formula: Formula) -> Fraction:
        found = value_in(Passes(BitProgram(product, Probability(formula)), budget), {}, budget)
        assert found and found.lower is not None and found.upper is not None
        return (found.lower + found.upper) / 2

    yield read_off(measure, question.target)
