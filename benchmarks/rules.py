"""Default rules: plg beside InfOCF, on generated bases or on a folder of them.

    python benchmarks/rules.py --infocf PYTHON [FOLDER] [--under z,lex] [--match 120_120]

PYTHON is an interpreter that can import InfOCF; without it, plg runs alone. A folder holds pairs of files
named like `randomTest_X.cl` and `randomQueries_X.clq`, or `X.cl` and `X.clq`. All times are CPU times, the
least of the repeats. A process reads a base and answers its queries. A query's time is the mean over
the file, and leaves out reading and the preparation that all queries share.

A row counts the verdicts that differ. InfOCF 2.2.0 accepts every query under `c` when a base has a rule
that no world breaks, as some generated ones do.
"""

import argparse
import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

SYSTEMS = {"epsilon": "p-entailment", "z": "system-z", "lex": "lex_inf", "w": "system-w", "c": "c-inference"}
SIZES = ((12, 12), (30, 30), (60, 60), (120, 120), (120, 200))  # atoms and rules
BASES, QUERIES = 3, 10


class Run(NamedTuple):
    process: float
    query: float
    verdicts: list[bool | None]


def infocf_worker(base: str, queries: str, under: str) -> None:
    from inference.inference_manager import InferenceManager
    from parser.Wrappers import parse_belief_base, parse_queries

    sys.modules["inference.inference"].perf_counter_ns = time.process_time_ns  # its stopwatch, our clock
    table = InferenceManager(parse_belief_base(base), SYSTEMS[under]).inference(
        parse_queries(queries), decimals=4
    )
    print(json.dumps([table["inference_time"].mean() / 1000, list(map(bool, table["result"]))]))


def plg_worker(base: str, queries: str, under: str) -> None:
    from plg.grammar.formats import infocf
    from plg.prover.budget import Deadline
    from plg.prover.queries.rules import entropy, impacts  # noqa: F401  (so that no query pays for loading them)
    from plg.prover.queries.rules.engine import RuleBase

    rules = RuleBase(infocf.read(Path(base).read_text("utf-8"), base))
    asked = infocf.read_queries(Path(queries).read_text("utf-8"), queries).queries
    rules.consistency(Deadline())
    start = time.process_time()
    verdicts = [rules.answer(query, under, Deadline()).holds for query in asked]
    print(json.dumps([(time.process_time() - start) / len(asked), verdicts]))


def timed(command: list[str], seconds: float) -> tuple[float, str]:
    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    start = used()
    done = subprocess.run(command, capture_output=True, text=True, timeout=seconds)
    if done.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{done.stdout}{done.stderr}")
    return used() - start, done.stdout


def measure(
    tool: str, python: str, files: tuple[str, str], under: str, options: argparse.Namespace
) -> Run | None:
    """None when a run passes the time limit."""
    runs = []
    try:
        for _ in range(options.repeats):
            process, printed = timed([python, __file__, "--worker", tool, *files, under], options.seconds)
            if tool == "plg":
                command = [
                    python,
                    "-m",
                    "plg",
                    "run",
                    files[0],
                    "--queries",
                    files[1],
                    "--under",
                    under,
                    "--json",
                ]
                process, _ = timed(command, options.seconds)
            runs.append(Run(process, *json.loads(printed.splitlines()[-1])))
    except subprocess.TimeoutExpired:
        return None
    return Run(min(run.process for run in runs), min(run.query for run in runs), runs[0].verdicts)


def generate(folder: Path) -> None:
    """Consistent bases of short random rules. A rule that would clash with those before it is drawn again."""
    from plg.grammar.formats import infocf_writing
    from plg.prover.budget import Deadline
    from plg.prover.queries.rules.engine import RuleBase
    from plg.semantics.language.formulas import Atom, Formula
    from plg.semantics.language.statements import Query, Rule, Statement
    from plg.semantics.language.theory import Theory

    rng = random.Random(0)

    def formula(atoms: list[Atom]) -> Formula:
        if len(atoms) == 1:
            return ~atoms[0] if rng.random() < 0.3 else atoms[0]
        cut = rng.randrange(1, len(atoms))
        left, right = formula(atoms[:cut]), formula(atoms[cut:])
        return left & right if rng.random() < 0.5 else left | right

    def rule(atoms: list[Atom]) -> Rule:
        return Rule(*(formula(rng.sample(atoms, rng.randint(1, 6))) for _ in range(2)))

    for atom_count, rule_count in SIZES:
        atoms = [Atom(f"a{number}") for number in range(atom_count)]
        for number in range(BASES):
            statements: tuple[Statement, ...] = ()
            while len(statements) < rule_count:
                more = statements + tuple(
                    Statement(rule(atoms)) for _ in range(min(3, rule_count - len(statements)))
                )
                statements = more if RuleBase(Theory(more)).consistency(Deadline()).consistent else statements
            theory = Theory(statements, tuple(Query(rule(atoms)) for _ in range(QUERIES)))
            stem = folder / f"generated_{atom_count}_{rule_count}_{number}"
            stem.with_suffix(".cl").write_text(infocf_writing.write(theory), "utf-8")
            stem.with_suffix(".clq").write_text(infocf_writing.write_queries(theory), "utf-8")


def families(folder: Path, match: str) -> dict[str, list[tuple[str, str]]]:
    """The pairs of files, smallest first, grouped by their names up to the last underscore."""
    found = defaultdict(list)
    for base in sorted(folder.glob("*.cl"), key=lambda path: path.stat().st_size):
        queries = base.with_name(base.stem.replace("Test", "Queries") + ".clq")
        if match in base.name and queries.exists():
            found[base.stem.rpartition("_")[0] or base.stem].append((str(base), str(queries)))
    return found


def row(ours: list[Run | None], theirs: list[Run | None]) -> str:
    """Means over the bases that both finished; over ours alone if they finished none."""
    both = [(mine, other) for mine, other in zip(ours, theirs, strict=False) if mine and other]
    finished = [mine for mine, _ in both] or list(filter(None, ours))
    cells = []
    for field, unit in ((0, 1), (1, 1000)):
        mine = sum(run[field] for run in finished) * unit / len(finished) if finished else None
        other = sum(run[field] for _, run in both) * unit / len(both) if both else None
        cells += [f"{value:9.3f}" if value else f"{'-':>9}" for value in (mine, other)]
        cells.append(f"{other / mine:6.1f}x" if mine and other else f"{'-':>7}")
    remarks = {
        "open": sum(run.verdicts.count(None) for run in ours if run),
        "differ": sum(
            a != b for mine, other in both for a, b in zip(mine.verdicts, other.verdicts, strict=True)
        ),
        "plg timeouts": ours.count(None),
        "InfOCF timeouts": theirs.count(None),
    }
    return " ".join(cells) + "".join(f"  {count} {what}" for what, count in remarks.items() if count)


def main() -> None:
    if sys.argv[1:2] == ["--worker"]:
        {"plg": plg_worker, "infocf": infocf_worker}[sys.argv[2]](*sys.argv[3:])
        return
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--infocf", metavar="PYTHON")
    parser.add_argument("--under", default=",".join([*SYSTEMS, "me"]))
    parser.add_argument("--match", default="", help="only bases whose name contains this")
    parser.add_argument("--repeats", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=30, help="the most for one process")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if options.folder is None:
            generate(Path(scratch))
        print(f"{'':30} {'process, s':^27} {'query, ms':^27}")
        print(f"{'':30}" + f" {'plg':>9} {'InfOCF':>9} {'ratio':>7}" * 2)
        for name, pairs in families(options.folder or Path(scratch), options.match).items():
            for under in options.under.split(","):
                ours = [measure("plg", sys.executable, files, under, options) for files in pairs]
                peer = pairs if options.infocf and under in SYSTEMS else []
                theirs = [measure("infocf", options.infocf, files, under, options) for files in peer]
                print(f"{name:22} {under:7} {row(ours, theirs)}", flush=True)


if __name__ == "__main__":
    main()
