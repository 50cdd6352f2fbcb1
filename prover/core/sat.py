"""This module puts formulas on an incremental SAT solver, and runs weighted MaxSAT on the same solver.

Each distinct subformula gets one literal that is equivalent to it (Tseitin), so encoding a formula
never constrains the worlds: `add` does that for good, and assumptions do it for one call.
`minimise` is the core-guided OLL algorithm (Andres et al. 2012; Morgado et al. 2014).
The solver is MiniSat, which stops as soon as its budget is spent; Glucose runs on to its next restart.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import reduce
from itertools import chain
from math import inf
from typing import NamedTuple

from pysat.solvers import Minisat22

from plg.prover.budget import Budget, Deadline
from plg.prover.core import tuning
from plg.semantics.language import formulas as f

type Model = frozenset[int]  # the literals that are true
ALWAYS, NEVER = 1, -1


class _Frame(NamedTuple):
    variables: list[int]
    clauses: list[Sequence[int]]


class Sat:
    """Set `budget` before each piece of work. After `OutOfBudget` or Ctrl-C the solver is still usable."""

    def __init__(self, budget: Budget | None = None) -> None:
        self.budget = budget or Deadline()
        self._solver = Minisat22()
        self._frames = [_Frame([ALWAYS], [])]  # the lasting one, then each open scratch block
        self._top, self._propagations = ALWAYS, 0
        self._spent: list[int] = []
        self._free: list[int] = []
        self._literals: dict[f.Formula, int] = {}
        self._gates: dict[tuple[int, ...], int] = {}
        self._outcomes: dict[f.RandomVariable, dict[int, f.Formula]] = {}
        self.add([ALWAYS])

    def fresh(self) -> int:
        if self._free:
            variable = self._free.pop()
        else:
            variable = self._top = self._top + 1
        self._frames[-1].variables.append(variable)
        return variable

    def add(self, clause: Sequence[int]) -> None:
        self._frames[-1].clauses.append(clause)
        self._solver.add_clause(clause)

    @contextmanager
    def scratch(self) -> Iterator[int]:
        """Open a block whose variables and clauses are thrown away some time after it ends.

        It yields a guard. A clause that constrains the worlds must hold `-guard`, and binds the calls
        that assume `guard`. Blocks nest, so none may stay open across a generator's `yield`.
        """
        self._frames.append(_Frame([], []))
        guard = self.fresh()
        try:
            yield guard
        finally:
            self._spent += self._frames.pop().variables
            self._solver.add_clause([-guard])

    def literal(self, formula: f.Formula) -> int:
        """Return a literal equivalent to the formula. It outlives any scratch block."""
        if formula not in self._literals:
            self.budget.check(10 + 5 * len(formula.variables))
            frames, self._frames = self._frames, self._frames[:1]
            try:
                f.fold(formula, self._encode, self._literals)
            finally:
                self._frames = frames
        return self._literals[formula]

    def satisfiable(self, assumptions: Sequence[int] = ()) -> bool:
        if len(self._spent) > tuning.SPENT_VARIABLES + len(self._frames[0].variables) // 2:
            self._rebuild()
        verdict: bool | None = None
        while verdict is None:
            # What a call costs is known only afterwards, so each one pays for the one before it.
            done = self._solver.accum_stats()["propagations"]
            work, self._propagations = done - self._propagations, done
            self.budget.check(20 + len(assumptions) / 2 + (self._top + work) / 8)
            self._solver.prop_budget(tuning.SLICE_PROPAGATIONS + self._top)
            # Without `expect_interrupt`, python-sat takes over SIGINT and jumps out of the solver.
            verdict = self._solver.solve_limited(assumptions, expect_interrupt=True)
        return verdict

    def solve(self, assumptions: Sequence[int] = (), preferred: Sequence[int] = ()) -> Model | None:
        """The search tries the `preferred` literals as true first."""
        if preferred:
            self._solver.set_phases(preferred)
        return frozenset(self._solver.get_model()) if self.satisfiable(assumptions) else None

    def core(self) -> list[int]:
        """Return assumptions that were enough to make the last call fail."""
        return self._solver.get_core() or []

    def world(self, model: Model, scope: f.Scope) -> tuple[f.Formula, ...]:
        """Return the outcome of each variable. One that the model does not know takes its first."""
        world = []
        for variable in scope:
            for literal, outcome in self._outcomes.get(variable, {}).items():
                if literal in model:
                    world.append(outcome)
                    break
            else:
                world.append(variable.outcomes[0])
        return tuple(world)

    def _rebuild(self) -> None:
        solver = Minisat22()
        for clause in chain.from_iterable(frame.clauses for frame in self._frames):
            solver.add_clause(clause)
        self._solver, self._free, self._spent = solver, self._free + self._spent, []
        self._propagations = 0

    def _encode(self, node: f.Formula, below: list[int]) -> int:
        match node:
            case f.Not():
                return -below[0]
            case f.And():
                return self._all(below)
            case f.Or():
                return -self._all([-literal for literal in below])
            case f.Atom():
                atom = self.fresh()
                self.add([atom, -atom])  # so that every model gives it a value
                self._outcomes[node] = dict(zip((-atom, atom), node.outcomes, strict=True))
                return atom
            case f.Constant(value):
                return ALWAYS if value else NEVER
            case f.Implies():
                return -self._all([below[0], -below[1]])
            case f.Iff():
                return -self._differ(*below)
            case f.Xor():
                return reduce(self._differ, below, NEVER)
            case f.Equals(variable):
                return self._declare(variable)[node]
            case f.Count(_, least, most):
                if least + most > len(below):  # counting the false operands needs smaller numbers
                    below, least, most = [-x for x in below], len(below) - most, len(below) - least
                counter = _Counter(self, below, both_ways=True)
                return self._all([counter.at_least(least), -counter.at_least(most + 1)])
        raise TypeError(f"not a formula: {node!r}")

    def _all(self, literals: Iterable[int]) -> int:
        parts = tuple(sorted(set(literals) - {ALWAYS}))
        if len(parts) < 2:
            return parts[0] if parts else ALWAYS
        if parts not in self._gates:
            gate = self.fresh()
            for part in parts:
                self.add([-gate, part])
            self.add([gate, *[-part for part in parts]])
            self._gates[parts] = gate
        return self._gates[parts]

    def _differ(self, left: int, right: int) -> int:
        if left == NEVER:
            return right
        gate = self.fresh()
        for sign in (1, -1):
            self.add([-gate, sign * left, sign * right])
            self.add([gate, sign * left, -sign * right])
        return gate

    def _declare(self, variable: f.Variable) -> dict[f.Formula, int]:
        """Make one literal for each value, and require exactly one of them to be true."""
        literals = {outcome: self.fresh() for outcome in variable.outcomes}
        counter = _Counter(self, list(literals.values()), both_ways=False)
        self.add(list(literals.values()))
        self.add([-counter.at_least(2)])
        self._outcomes[variable] = {literal: outcome for outcome, literal in literals.items()}
        self._literals.update(literals)
        return literals


class _Counter:
    """This totalizer (Bailleux and Boufkhad 2003) is built only as far as it is asked."""

    def __init__(self, sat: Sat, literals: Sequence[int], both_ways: bool) -> None:
        self._sat, self._both_ways, self._size = sat, both_ways, len(literals)
        self._outputs = list(literals) if self._size < 2 else []
        if half := self._size // 2:
            self._left = _Counter(sat, literals[:half], both_ways)
            self._right = _Counter(sat, literals[half:], both_ways)

    def at_least(self, count: int) -> int:
        """Return a literal that is true if so many of the literals are and, with `both_ways`, only then."""
        if not 0 < count <= self._size:
            return ALWAYS if count <= 0 else NEVER
        while len(self._outputs) < count:
            self._sat.budget.check()
            total, output = len(self._outputs) + 1, self._sat.fresh()
            left, right = self._left, self._right
            for some in range(max(0, total - right._size), min(total, left._size) + 1):
                self._sat.add([output, -left.at_least(some), -right.at_least(total - some)])
            if self._both_ways:
                for some in range(max(0, total - 1 - right._size), min(total - 1, left._size) + 1):
                    self._sat.add([-output, left.at_least(some + 1), right.at_least(total - some)])
            self._outputs.append(output)
        return self._outputs[count - 1]


class Optimum(NamedTuple):
    costs: tuple[int, ...]
    model: Model

    @property
    def cost(self) -> int:
        return sum(self.costs)


def minimise(
    sat: Sat, assumptions: Sequence[int], *objectives: Mapping[int, int], at_most: float = inf
) -> Optimum | None:
    """Return a model that is cheapest under the first objective, then under the second, and so on.

    An objective gives literals the cost, a whole number of at least 0, of being false. The result is
    None when the assumptions have no model, or none whose costs sum to `at_most` or less.
    """
    hard, costs = list(assumptions), list[int]()
    with sat.scratch():
        for objective in objectives or ({},):
            cost = _harden(sat, hard, objective, at_most - sum(costs))
            if cost is None:
                return None
            costs.append(cost)
        return Optimum(tuple(costs), frozenset(sat._solver.get_model()))


def _harden(sat: Sat, hard: list[int], objective: Mapping[int, int], at_most: float) -> int | None:
    """Return the least cost. `hard` gains literals that select the cheapest models, as the last call did."""
    soft = {literal: weight for literal, weight in objective.items() if weight}
    sums: dict[int, tuple[_Counter, int]] = {}  # the literal that says "fewer than so many of these"
    cores: list[tuple[list[int], int]] = []  # relaxed only once no disjoint core is left
    cost, heavy = 0, max(soft.values(), default=0) // 2

    def allow(counter: _Counter, count: int, weight: int) -> None:
        if (fewer := -counter.at_least(count)) != ALWAYS:
            soft[fewer], sums[fewer] = soft.get(fewer, 0) + weight, (counter, count)

    while cost <= at_most:
        tried = [literal for literal, weight in soft.items() if weight > heavy]
        if not sat.satisfiable(hard + tried):
            core = [literal for literal in sat.core() if soft.get(literal, 0) > heavy]
            if not core:
                return None
            least = min([soft[literal] for literal in core])
            cost += least
            cores.append((core, least))
            for literal in core:
                soft[literal] -= least
                if not soft[literal]:
                    del soft[literal]
        elif cores:
            for core, least in cores:
                allow(_Counter(sat, [-literal for literal in core], both_ways=False), 2, least)
                for counter, count in [sums[literal] for literal in core if literal in sums]:
                    allow(counter, count + 1, least)
            cores = []
        elif len(tried) < len(soft):
            heavy = max([weight for weight in soft.values() if weight <= heavy]) // 2
        else:
            hard += tried
            return cost
    return None
