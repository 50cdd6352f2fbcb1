"""Times the network engine beside SCIP over worlds and pyAgrum's credal propagation.

    python benchmarks/networks.py [--cap SECONDS] [--sizes ATOMS...]

Each side starts from the network in memory, builds what it needs, and finds both bounds. Times are CPU
seconds, after imports; ours include the exact checks. A peer that is not installed is
skipped: they are `pyscipopt` and `pyagrum`.
"""

import argparse
from collections.abc import Callable
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from importlib.util import find_spec
from itertools import product
from random import Random
from time import process_time

from plg.grammar import parse, parse_query
from plg.prover.budget import Deadline
from plg.prover.methods.networks.engine import NetworkEngine

Interval = tuple[float, float]
Result = tuple[float, float, bool]  # the bounds, and whether they are settled


@dataclass
class Case:
    """The query is the probability of the last node."""

    name: str
    parents: list[list[int]]
    rows: dict[tuple[int, tuple[int, ...]], Interval]
    marginals: dict[int, Interval] = field(default_factory=dict)

    def text(self) -> str:
        edges = [f"x{parent} -> x{node}" for node, above in enumerate(self.parents) for parent in above]
        lines = ["network { " + ", ".join(edges) + " }"]
        for (node, state), (low, high) in self.rows.items():
            literals = [f"{'' if v else 'not '}x{p}" for p, v in zip(self.parents[node], state, strict=True)]
            lines.append(f"P(x{node} | {', '.join(literals) or 'true'}) in [{low}, {high}]")
        lines += [f"P(x{node}) in [{low}, {high}]" for node, (low, high) in self.marginals.items()]
        return "\n".join(lines)


def make_case(shape: str, size: int, marginals: int = 0) -> Case:
    """Intervals around one random network, so that the theory is consistent."""
    random = Random(size)
    parents: list[list[int]] = [[]]
    for node in range(1, size):
        if shape == "tree":
            parents.append([random.randrange(max(0, node - 4), node)])
        else:
            second = [random.randrange(node - 1)] if shape == "loopy" and node % 2 and node > 1 else []
            parents.append([*second, node - 1])
    states = [(node, state) for node in range(size) for state in product((0, 1), repeat=len(parents[node]))]
    centres = {place: random.randint(10, 90) / 100 for place in states}
    case = Case(f"{shape} {size}", parents, {place: around(p, 0.09) for place, p in centres.items()})
    for node in random.sample(range(1, size - 1), marginals):
        total = 0.0
        for world in product((0, 1), repeat=node + 1):
            mass = float(world[node])
            for other, value in enumerate(world):
                chance = centres[other, tuple(world[parent] for parent in parents[other])]
                mass *= chance if value else 1 - chance
            total += mass
        case.marginals[node] = around(total, 0.02)
    case.name += f", {marginals} marginals" if marginals else ""
    return case


def around(centre: float, reach: float) -> Interval:
    return round(centre - reach, 3), round(centre + reach, 3)


def ours(case: Case, cap: float, built: bool = False) -> Callable[[], Result]:
    theory = parse(case.text())
    query = parse_query(f"P(x{len(case.parents) - 1})", theory).target

    def build() -> NetworkEngine:
        engine = NetworkEngine.of(theory.statements)
        assert engine.consistency(Deadline(cap)).consistent
        return engine

    ready = build() if built else None

    def run() -> Result:
        engine = ready or build()
        found = engine.bounds(query, Deadline(cap))
        return float(found.lower), float(found.upper), found.tight

    return run


def scip(case: Case, cap: float) -> Result:
    """An unknown for each world; the joint up to each node is the joint before it times a table entry."""
    from pyscipopt import Model, quicksum

    ends, settled, size = [], True, len(case.parents)
    for sense in ("minimize", "maximize"):
        model = Model()
        model.hideOutput()
        model.setParam("timing/clocktype", 1)
        model.setParam("limits/time", cap / 2)
        model.setParam("limits/absgap", 1e-7)
        entries = {place: model.addVar(lb=low, ub=high) for place, (low, high) in case.rows.items()}
        joint = {world: model.addVar(ub=1) for world in product((0, 1), repeat=size)}
        for node in reversed(range(size)):
            if node in case.marginals or node == size - 1:
                marginal = quicksum(mass for world, mass in joint.items() if world[node])
                if node == size - 1:
                    model.setObjective(marginal, sense)
                else:
                    model.addCons(case.marginals[node][0] <= (marginal <= case.marginals[node][1]))
            before = {world: model.addVar(ub=1) for world in product((0, 1), repeat=node)}
            for world, mass in before.items():
                entry = entries[node, tuple(world[parent] for parent in case.parents[node])]
                model.addCons(joint[(*world, 0)] + joint[(*world, 1)] == mass)
                model.addCons(joint[(*world, 1)] == entry * mass)
            joint = before
        model.addCons(joint[()] == 1)
        model.optimize()
        ends.append(min(max(model.getDualbound(), 0), 1))
        settled &= model.getStatus() in ("optimal", "gaplimit")
    return ends[0], ends[1], settled


def agrum_network(case: Case) -> object:
    import pyagrum

    network = pyagrum.CredalNet()
    for node in range(len(case.parents)):
        network.addVariable(f"x{node}", 2)
    for node, above in enumerate(case.parents):
        for parent in above:
            network.addArc(parent, node)
    for node, above in enumerate(case.parents):
        rows = [case.rows[node, state[::-1]] for state in product((0, 1), repeat=len(above))]
        lows = [entry for low, high in rows for entry in (1 - high, low)]
        network.fillConstraints(node, lows, [entry for low, high in rows for entry in (1 - low, high)])
    network.intervalToCredal()
    network.computeBinaryCPTMinMax()
    return network


def agrum(case: Case, cap: float, built: object = None) -> Result:
    """It finds every node's bounds at once, in floats."""
    import pyagrum

    network = built or agrum_network(case)
    inference = pyagrum.CNLoopyPropagation(network)
    inference.setMaxTime(cap)
    inference.makeInference()
    last = len(case.parents) - 1
    return inference.marginalMin(last)[1], inference.marginalMax(last)[1], True


def timed(run: Callable[[], Result]) -> tuple[float, Result]:
    """The best of a few runs, or one slow run."""
    times = []
    while len(times) < 5 and sum(times) < 2:
        start = process_time()
        result = run()
        times.append(process_time() - start)
    return min(times), result


def timed_apart(run: Callable[[], Result]) -> tuple[float, Result]:
    """SCIP can abort on the largest models, so it gets a process of its own."""
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(timed, run).result()


def compare(name: str, run: Callable[[], Result], peer: str, run_peer: Callable[[], Result]) -> None:
    mine, (low, high, tight) = timed(run)
    try:
        theirs, (peer_low, peer_high, settled) = timed_apart(run_peer) if peer == "SCIP" else timed(run_peer)
    except BrokenProcessPool:
        print(f"{name:24} {mine:8.4f} {peer:>7}  crashed", flush=True)
        return
    agree = max(abs(low - peer_low), abs(high - peer_high)) < 1e-4
    note = "we are open" if not tight else "peer stopped" if not settled else "" if agree else "bounds differ"
    ratio = f"{'' if settled else '>'}{theirs / mine:.1f}x"
    print(f"{name:24} {mine:8.4f} {peer:>7} {theirs:8.3f} {ratio:>9}  {note}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--cap", type=float, default=10, help="seconds for one query")
    parser.add_argument("--sizes", type=int, nargs="*", default=[8, 10, 12], help="atoms, for SCIP")
    options = parser.parse_args()
    cap = options.cap
    print(f"{'network':24} {'plg':>8} {'peer':>16} {'ratio':>9}")
    if find_spec("pyagrum"):
        for shape in ("chain", "tree"):
            case = make_case(shape, 1000)
            compare(case.name, ours(case, cap), "pyAgrum", partial(agrum, case, cap))
            alone = partial(agrum, case, cap, agrum_network(case))
            compare(f"{case.name}, query alone", ours(case, cap, built=True), "pyAgrum", alone)
    if find_spec("pyscipopt"):
        for size, (shape, marginals) in product(options.sizes, [("chain", 0), ("loopy", 0), ("loopy", 2)]):
            case = make_case(shape, size, marginals)
            compare(case.name, ours(case, cap), "SCIP", partial(scip, case, cap))


if __name__ == "__main__":
    main()
