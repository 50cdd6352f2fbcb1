"""Runs plg and each baseline side by side, and prints the ratios.

    python benchmarks/run.py [SECTION...] [--repeats N] [--theories FOLDER] [--infocf PYTHON]

Times are CPU seconds, the least of the repeats. A ratio above 1 means that plg is the faster. Every row
checks that both sides give the same answers. A FOLDER of `NAME.plg` files with `query` lines replaces the
generated theories of those names.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from time import perf_counter, process_time
from typing import NamedTuple

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # before numpy is imported, here or in a child

import peers
import theories

import plg

HERE, BIN = Path(__file__).parent, Path(sys.executable).parent
PLG = [sys.executable, "-m", "plg"]
ON_TABLES = [name for name in theories.SHAPES if not name.startswith(("dense", "taxonomy"))]
AGREEMENT = 1e-5  # Clarabel's own accuracy is about a tenth of this
# A child's peak memory starts from its parent's, so a small process stands between.
METER = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)"""

Bounds = Sequence[Sequence[float]]


class Process(NamedTuple):
    seconds: float
    megabytes: float
    output: str


class Bench:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options, self.scratch = options, scratch

    def text(self, name: str) -> str:
        given = self.options.theories and self.options.theories / f"{name}.plg"
        return given.read_text(encoding="utf-8") if given and given.exists() else theories.SHAPES[name]()

    def file(self, name: str, text: str) -> str:
        (self.scratch / name).write_text(text, encoding="utf-8")
        return str(self.scratch / name)

    def process(self, *command: str | Path, repeats: int = 0) -> Process:
        def once() -> Process:
            lines = _output(sys.executable, "-c", METER, *command).splitlines()
            return Process(*map(float, lines[-1].split()), "\n".join(lines[:-1]))

        return min(once() for _ in range(repeats or self.options.repeats))

    def timed(self, text: str, solve: Callable[[plg.KnowledgeBase], Bounds]) -> tuple[float, Bounds]:
        """From the parsed theory to the answers, with nothing kept from an earlier repeat."""

        def once() -> tuple[float, Bounds]:
            base, start = plg.parse(text), process_time()
            found = solve(base)
            return process_time() - start, found

        return min(once() for _ in range(self.options.repeats))

    def beside(self, label: str, text: str, under: str, peer: Callable, on_a_tree: bool) -> None:
        peer(plg.parse(theories.chain(5)).theory, on_a_tree)  # imports are not timed
        ours, found = self.timed(text, partial(_tight, under=under))
        theirs, expected = self.timed(text, lambda base: peer(base.theory, on_a_tree))
        _agree(found, expected)
        _row(label, ours, theirs)


def _output(*command: str | Path) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout


def _tight(base: plg.KnowledgeBase, under: str) -> Bounds:
    results = base.run(under=under)
    assert all(result.status == "tight" for result in results)
    return [(float(result.lower), float(result.upper)) for result in results]


def _printed(process: Process) -> Bounds:
    results = json.loads(process.output)["results"]
    assert all(result["status"] == "tight" for result in results)
    return [(result["lower"], result["upper"]) for result in results]


def _agree(found: Bounds, expected: Bounds) -> None:
    pairs = [pair for ends in zip(found, expected, strict=True) for pair in zip(*ends, strict=True)]
    assert all(abs(one - other) < AGREEMENT for one, other in pairs), (found, expected)


def _row(label: str, ours: float, theirs: float) -> None:
    print(f"  {label:<28}{ours:>9.3f}{theirs:>9.3f}{theirs / ours:>9.2f}x", flush=True)


def commands(bench: Bench) -> None:
    """Each command as a process: at a usual size, at ten times that"""
    subprocess.run([sys.executable, HERE / "commands.py"], check=True)


def dense(bench: Bench) -> None:
    """Two queries as a process: plg, HiGHS over worlds"""
    for name in ("dense_14", "dense_16"):
        file = bench.file(f"{name}.plg", bench.text(name))
        ours = bench.process(*PLG, "run", file, "--json")
        theirs = bench.process(sys.executable, HERE / "peers.py", file)
        _agree(_printed(ours), json.loads(theirs.output))
        _row(name, ours.seconds, theirs.seconds)


def entropy(bench: Bench) -> None:
    """Maximum entropy in-process: plg, Clarabel over worlds"""
    for atoms in (12, 16):
        bench.beside(f"chain of {atoms}", theories.chain(atoms), "me", peers.clarabel, False)


def tables(bench: Bench) -> None:
    """Three queries in-process: plg, and HiGHS or Clarabel on junction-tree tables"""
    for under, peer in (("hard", peers.highs), ("me", peers.clarabel)):
        for name in ON_TABLES:
            bench.beside(f"{name} {under}", bench.text(name), under, peer, True)


def mci(bench: Bench) -> None:
    """Ten queries in-process: under mci, under hard"""
    text = bench.text("taxonomy_1000")
    _row("taxonomy_1000", *(bench.timed(text, partial(_tight, under=under))[0] for under in ("mci", "hard")))


def start(bench: Bench) -> None:
    """A three-line theory as a process: plg, ProbLog"""
    ours = bench.file("three.plg", "P(a) = 0.3\nP(b | a) >= 0.6\nquery P(b)\n")
    theirs = bench.file("three.pl", "0.3::a.\n0.6::b :- a.\nquery(b).\n")
    commands = (BIN / "plg", "run", ours), (BIN / "problog", theirs)
    _row("start to finish", *(bench.process(*command, repeats=15).seconds for command in commands))


def repl(bench: Bench) -> None:
    """One more statement and a query, in elapsed seconds: at the REPL, by a cold run"""
    lines = [line for line in bench.text("chain_100").splitlines() if not line.startswith("query")]
    file, warm, cold = bench.file("session.plg", "\n".join(lines)), [], []
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8", "bufsize": 1}
    with subprocess.Popen([*PLG, "repl", file], **pipes) as session:
        for atom in range(90, 98):
            lines.append(f"P(x{atom}, x{atom + 1}) <= 0.99")
            began = perf_counter()
            print(lines[-1], "P(x99)", sep="\n", file=session.stdin)
            while "hard:" not in (line := session.stdout.readline()):
                assert line, "the REPL ended"
            warm.append(perf_counter() - began)
            whole, began = bench.file("whole.plg", "\n".join(lines)), perf_counter()
            assert line in _output(*PLG, "run", whole, "-q", "P(x99)")
            cold.append(perf_counter() - began)
    _row("chain_100", min(warm), min(cold))


def growth(bench: Bench) -> None:
    """Three queries as a process: on 1,000 atoms, on 10,000. The ratio is the growth"""
    for shape in (theories.chain, theories.tree):
        small, large = (
            bench.process(*PLG, "run", bench.file("long.plg", shape(atoms)), "--json", repeats=1)
            for atoms in (1_000, 10_000)
        )
        assert _printed(small) and _printed(large)
        _row(f"{shape.__name__}, seconds", small.seconds, large.seconds)
        _row(f"{shape.__name__}, megabytes", small.megabytes, large.megabytes)


def wide(bench: Bench) -> None:
    """Past the reach of tables: seconds, and the most by which a bound may be too wide"""
    shapes = {
        f"{n} atoms, {m} statements": partial(theories.dense, n, m)
        for n, m in ((40, 160), (40, 400), (70, 280), (100, 400))
    }
    shapes |= {
        f"{n} marginals, {m} terms": partial(theories.wide_formula, n, m)
        for n, m in ((30, 60), (30, 150), (50, 100))
    }
    for label, shape in shapes.items():
        for seed in range(bench.options.repeats):
            base = plg.parse(shape(seed))
            for query in base.queries():
                began, answer = process_time(), base.query(query)
                low, high = answer.attained or (answer.upper, answer.lower)
                gap = float(max(low - answer.lower, answer.upper - high))
                bounds = f"[{float(answer.lower):.4f}, {float(answer.upper):.4f}]"
                print(
                    f"  {label:<28}{process_time() - began:>9.1f}  {bounds} {answer.status}, {gap:.2g}",
                    flush=True,
                )


def networks(bench: Bench) -> None:
    """Networks: plg, SCIP, pyAgrum"""
    subprocess.run([sys.executable, HERE / "networks.py"], check=True)


def rules(bench: Bench) -> None:
    """Default rules: plg, InfOCF"""
    peer = ["--infocf", bench.options.infocf] if bench.options.infocf else []
    subprocess.run([sys.executable, HERE / "rules.py", *peer], check=True)


SECTIONS = {
    s.__name__: s for s in (commands, dense, entropy, tables, mci, start, repl, growth, wide, networks, rules)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"any of {', '.join(SECTIONS)}")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--theories", type=Path, metavar="FOLDER")
    parser.add_argument("--infocf", metavar="PYTHON", help="an interpreter that can import InfOCF")
    options = parser.parse_args()
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"there is no section {unknown.pop()}")
    warnings.filterwarnings("ignore", "Solution may be inaccurate")  # each row checks that itself
    plg.parse(theories.chain(300)).run(under="hard,mci,me")  # imports are not timed
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.sections or SECTIONS:
            print(SECTIONS[name].__doc__, flush=True)
            SECTIONS[name](Bench(options, Path(scratch)))


if __name__ == "__main__":
    main()
