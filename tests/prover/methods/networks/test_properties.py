"""Random theories against enumeration and z3."""

import os
from fractions import Fraction
from random import Random

import numpy as np
import pytest
from random_networks import (
    WorldOracle,
    network_line,
    random_formula,
    random_parents,
    range_by_enumeration,
    row_lines,
)

from plg.grammar import parse, parse_query
from plg.prover.budget import Deadline
from plg.prover.methods.networks.engine import NetworkEngine
from plg.prover.methods.networks.outer_inner import OuterInnerGraphs
from plg.prover.methods.networks.problem import RowProblem
from plg.prover.methods.networks.program import RowProgram
from plg.prover.methods.networks.solver import enclose, gathered
from plg.prover.methods.networks.vertex_search import maximise, padded
from plg.semantics.checker.extensions.networks import check_network_evidence
from plg.semantics.evidence.networks import NetworkWitness
from plg.semantics.language.markov import markov_statements
from plg.semantics.language.statements import Statement
from plg.semantics.limits import untimed

SEEDS = range(int(os.environ.get("PLG_SEEDS", 30)))


def random_term(random, names):
    given = [random_formula(random, names, random.choice([1, 1, 2])) for _ in range(random.randint(0, 2))]
    return f"P({random_formula(random, names, random.choice([1, 1, 2, 5]))} | {', '.join(given) or 'true'})"


@pytest.mark.parametrize("polytree", [True, False])
@pytest.mark.parametrize("seed", SEEDS)
def test_separate_rows_match_enumeration(seed, polytree):
    random = Random(seed)
    parents = random_parents(random, 5, polytree=polytree)
    lines, intervals = row_lines(random, parents, missing=0.1, points=0.4, extreme=0.2)
    theory = parse("\n".join([network_line(parents), *lines]))
    statements = theory.statements
    if seed % 3 == 0:
        statements = [*map(Statement, markov_statements(statements[0].claim)), *statements[1:]]
    engine = NetworkEngine.of(statements)
    assert engine.consistency(Deadline()).consistent
    for _ in range(3):
        term = parse_query(random_term(random, [f"x{node}" for node in range(5)]), theory).target
        expected, found = range_by_enumeration(parents, intervals, term), engine.bounds(term, Deadline(10))
        assert engine.possible(term.condition, Deadline(10)) == (expected is not None)
        if expected:
            assert (found.lower, found.upper) == found.attained == expected
        for evidence in found.evidence:
            check_network_evidence(statements, evidence)


def random_side(random, names):
    low, relation = random.randint(0, 80), random.choice(["=", ">", "<="])
    return random.choice(
        [
            f"{random_term(random, names)} in [{low}%, {low + 20}%]",
            f"P({random_formula(random, names, random.randint(1, 2))}) {relation} {low}%",
            f"P({names[0]} | {names[1]}) >= 2 * P({random.choice(names)})",
            f"fact {random.choice(names)} or {random_formula(random, names)}",
        ]
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_side_statements_against_z3(seed):
    random = Random(seed)
    parents, names = random_parents(random, 3, most=1), ["x0", "x1", "x2"]
    structure = network_line(parents)
    if seed % 3 == 0:
        parents, structure = [[], []], random.choice(["indep(x0, x1)", "indep(x0, x1 | x2)"])
    lines, _ = row_lines(random, parents, missing=0.4, points=0.3, width=50, extreme=0.1)
    lines = [line.removeprefix("optional ") for line in lines]
    theory = parse("\n".join([structure, *lines, *[random_side(random, names) for _ in range(2)]]))
    engine = NetworkEngine.of(theory.statements) or OuterInnerGraphs.of(theory.statements, Deadline())
    term = parse_query(random_term(random, names), theory).target
    oracle = WorldOracle(theory.statements, term, milliseconds=150)
    consistent = engine.consistency(Deadline(0.3)).consistent
    assert {consistent, oracle.satisfiable()} != {True, False}
    if consistent:
        found = gathered(enclose(term), engine.steps(term, Deadline(0.3)))
        assert not oracle.goes_beyond(term, found.lower, found.upper)
        for witness in found.evidence:
            if isinstance(witness, NetworkWitness):
                assert found.lower <= witness.value <= found.upper
                assert oracle.admits(witness.model)


@pytest.mark.parametrize("seed", SEEDS)
def test_linear_statements_within_a_many_valued_row_against_z3(seed):
    random, values = Random(seed), "abcde"[: 3 + seed % 3]

    def combination():
        return " + ".join(f"{random.randint(1, 3)} * P(v = {value})" for value in random.sample(values, 2))

    lines = [f"variable v in {{{', '.join(values)}}}", "indep({v}, {w})", "P(w) = 0.5"]
    lines += [f"P(v = {value}) in [{random.randint(0, 2)}0%, {random.randint(2, 6)}0%]" for value in values]
    lines += [f"{combination()} {random.choice(['<=', '>=', '=', '>'])} {combination()}" for _ in range(2)]
    theory = parse("\n".join(lines))
    engine, asked = NetworkEngine.of(theory.statements), parse_query(combination(), theory).target
    oracle = WorldOracle([s for s in theory.statements if "w" not in str(s)])
    assert engine.consistency(Deadline(10)).consistent == oracle.satisfiable()
    if oracle.satisfiable():
        found, step = engine.bounds(asked, Deadline(10)), Fraction(1, 10**9)
        assert found.exact
        assert oracle.goes_beyond(asked, found.lower, found.upper) is False
        assert oracle.goes_beyond(asked, found.lower + step, None)
        assert oracle.goes_beyond(asked, None, found.upper - step)


@pytest.mark.parametrize("seed", SEEDS)
def test_rounding_never_proves_a_bound_that_is_just_false(seed):
    random = Random(seed)
    parents = random_parents(random, 5)
    lines, intervals = row_lines(random, parents, points=0.4)
    theory = parse("\n".join([network_line(parents), *lines]))
    term = parse_query("P(x4 | x3 or x0)", theory).target
    credal = NetworkEngine.of(theory.statements).credal(Deadline())
    problem = RowProblem(credal, RowProgram([], term), {}, untimed, credal.free)
    greatest, diagram = range_by_enumeration(parents, intervals, term)[1], problem.diagram

    def is_proved(bound):
        weights = padded(diagram, np.array([1, -float(bound)]), problem.functions)
        return maximise(diagram, diagram.vertices, weights, Deadline(), enough=0).upper <= 0

    assert not is_proved(greatest - Fraction(1, 10**30))
    assert is_proved(greatest + Fraction(1, 10**10))
