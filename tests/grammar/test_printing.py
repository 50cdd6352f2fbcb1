from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from random import Random

import pytest
import random_syntax

from plg.grammar import parse, parse_formula, parse_query, theory_text
from plg.semantics.language import formulas as f
from plg.semantics.language import statements as s
from plg.semantics.language.expressions import Expression, Number, evaluate
from plg.semantics.language.formulas import event_text
from plg.semantics.language.theory import Theory
from plg.semantics.language.worlds import TruthTables


def value(expression):
    """Its value where each term and param is a large number of its own; None if it divides by zero."""
    with suppress(ZeroDivisionError):
        return evaluate(
            expression, lambda leaf: leaf.value if isinstance(leaf, Number) else Fraction(hash(leaf))
        )


def canonical(holder, field):
    """A network means the same in any order of its nodes, and a sum in any bracketing."""
    claim = getattr(holder, field)
    if isinstance(claim, Expression):
        return replace(holder, **{field: value(claim)})
    if isinstance(claim, s.Comparison):
        return replace(holder, **{field: replace(claim, sides=tuple(map(value, claim.sides)))})
    if isinstance(claim, s.Default):
        return replace(holder, **{field: canonical(claim, "claim")})
    if isinstance(claim, s.Network):
        assert all(claim.nodes.index(parent) < claim.nodes.index(child) for parent, child in claim.edges)
        return replace(holder, **{field: s.Network(frozenset(claim.nodes), frozenset(claim.edges))})
    return holder


def meaning(theory):
    statements = [canonical(statement, "claim") for statement in theory.statements]
    return replace(theory, statements=statements, queries=[canonical(q, "target") for q in theory.queries])


@pytest.mark.parametrize("seed", range(10))
def test_printed_theories_parse_back(seed):
    random = Random(seed)
    for _ in range(25):
        theory = random_syntax.theory(random)
        text = theory_text(theory)
        assert meaning(parse(text)) == meaning(theory), text


def test_printed_queries_and_formulas_parse_back():
    random = Random(1)
    names = Theory(variables=(random_syntax.COLOUR,), parameters=random_syntax.PARAMETERS)
    for _ in range(300):
        target = random.choice([random_syntax.claim, random_syntax.expression])(random)
        query = parse_query(str(target), names)
        assert canonical(query, "target") == canonical(s.Query(target), "target")
        assert query.text == str(target)
        formula = random_syntax.formula(random, 3)
        assert parse_formula(str(formula), names) == parse_formula(event_text(formula), names) == formula


def test_a_count_with_two_ends_keeps_its_truth_table():
    atoms = tuple(map(f.Atom, "abcd"))
    formula, truth = f.Not(f.Count(atoms, 1, 2)), TruthTables(atoms)
    assert truth(parse_formula(str(formula), Theory())) == truth(formula)


def test_let_names_are_printed_in_place_of_their_formulas():
    text = "let wet = rain or hose\nlet mud = wet and soil\n\nP(mud | wet) = 0.5\n\nquery P(wet) under me\n"
    assert theory_text(parse(text)) == text
