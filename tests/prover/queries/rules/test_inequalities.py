import random
from fractions import Fraction

import z3

from plg.prover.budget import Deadline
from plg.prover.queries.rules.inequalities import Inequalities


def solvable(rows):
    solver, unknowns = z3.SimpleSolver(), z3.Reals("a b c d e")
    for terms, constant, strict in rows:
        total = z3.Sum([z3.RealVal(str(constant)), *(weight * unknowns[x] for x, weight in terms.items())])
        solver.add(total > 0 if strict else total >= 0)
    return solver.check() == z3.sat


def test_each_solution_meets_every_row_and_each_conflict_is_real():
    rng, conflicts = random.Random(3), 0
    for _ in range(40):
        system, rows = Inequalities(), {}
        for number in range(18):
            terms = {x: rng.choice([-2, -1, -1, 1, 1, 3]) for x in rng.sample(range(5), rng.randint(1, 3))}
            rows[number] = terms, Fraction(rng.randint(-3, 3), rng.randint(1, 2)), rng.random() < 0.3
            system.add(*rows[number], reasons=1 << number)
            while (blame := system.conflict(Deadline())) is not None:
                blamed = [n for n in rows if blame >> n & 1]
                assert not solvable(rows[n] for n in blamed)
                conflicts, gone = conflicts + 1, rng.choice(blamed)
                system.retract(1 << gone)
                del rows[gone]
            for terms, constant, strict in rows.values():
                total = constant + sum(weight * system[x] for x, weight in terms.items())
                assert total > 0 if strict else total >= 0
    assert conflicts > 100
