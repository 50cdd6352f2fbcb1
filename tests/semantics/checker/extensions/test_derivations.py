"""A derivation that has been tampered with is refused, or else is still true."""

import random
from dataclasses import replace
from fractions import Fraction

import pytest
from drawn_models import random_formula, random_term, sparse_model, true_statement

from plg.grammar import parse, parse_query
from plg.prover.budget import Deadline
from plg.prover.intervals.engine import IntervalEngine
from plg.semantics.checker.extensions.derivations import check_derivation
from plg.semantics.errors import InvalidProof
from plg.semantics.evidence.derivations import Derivation, Law, Step
from plg.semantics.language.expressions import Probability
from plg.semantics.language.formulas import Atom

TINY = Fraction(1, 10**30)
WIDE = [f"x{n}" for n in range(12)]


def derive(text, query):
    theory = parse(text.replace("; ", "\n"))
    found = IntervalEngine(theory.statements).bounds(parse_query(query, theory).target, Deadline(), 200)
    return theory.statements, found.evidence[0]


def with_step(derivation, position, **changes):
    steps = list(derivation.steps)
    steps[position] = replace(steps[position], **changes)
    return replace(derivation, steps=tuple(steps))


def corruptions(derivation):
    yield replace(derivation, lower=derivation.lower + TINY)
    yield replace(derivation, upper=derivation.upper - TINY)
    yield replace(derivation, undefined=True)
    yield replace(derivation, steps=derivation.steps[:-1])
    for at, step in enumerate(derivation.steps):
        yield with_step(derivation, at, bound=step.bound + (TINY if step.from_below else -TINY))
        yield with_step(derivation, at, law="wishful thinking")
        yield with_step(derivation, at, term=Probability(Atom("other"), step.term.condition))
        if step.premises:
            yield with_step(derivation, at, premises=(at, *step.premises[1:]))
            yield with_step(derivation, at, premises=(-1, *step.premises[1:]))
            yield with_step(derivation, at, premises=step.premises[1:], multipliers=step.multipliers[1:])
        if step.multipliers:
            yield with_step(derivation, at, multipliers=tuple(-m for m in step.multipliers))
            yield with_step(derivation, at, multipliers=step.multipliers[1:])
        if step.facts:
            yield with_step(derivation, at, facts=step.facts[1:])


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("P(b | a) = 0.6; P(a) = 0.3", "P(a | b)"),
        ("fact a -> b; P(a) >= 0.2; P(c | b) = 0.5", "P(c)"),
        ("P(a | c) + 2 * P(b) <= 0.5; P(a | c) >= 0.1", "P(b)"),
        ("; ".join(f"P({x}) = 0.99" for x in WIDE), f"P({', '.join(WIDE)})"),
    ],
)
def test_every_corruption_is_refused(text, query):
    statements, derivation = derive(text, query)
    check_derivation(statements, derivation)
    for corrupt in corruptions(derivation):
        with pytest.raises(InvalidProof):
            check_derivation(statements, corrupt)
    with pytest.raises(InvalidProof, match="not in the theory"):
        check_derivation(statements[1:], derivation)


def test_only_a_certain_statement_serves_as_a_fact():
    (likely,) = parse("P(a) = 0.99").statements
    step = Step(Probability(Atom("a")), True, Fraction(1), Law.LOGIC, facts=(likely,))
    with pytest.raises(InvalidProof, match="not certain"):
        check_derivation([likely], Derivation(step.term, Fraction(1), None, (step,)))


def test_a_statement_that_may_be_dropped_bounds_no_other_condition():
    (statement,), derivation = derive("P(a | b) >= P(c) + 0.5", "P(c)")
    generated = replace(statement, generated=True)
    with pytest.raises(InvalidProof, match="dropped"):
        check_derivation([generated], with_step(derivation, 0, source=generated))


def mutation(rng, step, statements, atoms):
    return rng.choice(
        [
            {"bound": step.bound + Fraction(rng.randint(-9, 9), 20)},
            {"from_below": not step.from_below},
            {"term": replace(step.term, event=random_formula(rng, atoms, 1))},
            {"term": replace(step.term, condition=random_formula(rng, atoms, 1))},
            {"law": rng.choice(list(Law)), "source": rng.choice(statements)},
            {"whole": step.term.event, "bound": Fraction(rng.randint(0, 4), 4)},
            {"opaque": (step.term.event,), "bound": Fraction(rng.randint(0, 4), 4)},
        ]
    )


def test_whatever_is_accepted_is_true():
    rng, atoms, verdicts = random.Random(1), [Atom(name) for name in "abc"], []
    for _ in range(40):
        model = sparse_model(rng, atoms, 6)
        statements = [true_statement(rng, model, atoms) for _ in range(5)]
        (found,) = IntervalEngine(statements).bounds(random_term(rng, atoms), Deadline(), 60).evidence
        for at in [*range(len(found.steps))] * 12:
            cut = Derivation(found.expression, None, None, found.steps[: at + 1])
            cut = with_step(cut, at, **mutation(rng, found.steps[at], statements, atoms))
            try:
                check_derivation(statements, cut)
            except InvalidProof:
                verdicts.append(False)
            else:
                verdicts.append(True)
                assert model.meets(cut.steps[at])
    assert min(verdicts.count(True), verdicts.count(False)) > 100
