"""Polynomial claims: plg beside z3's nlsat, which PrSAT uses, on random claims over 2 to 5 atoms.

    python benchmarks/claims.py [--count 160] [--seed 1000] [--seconds 10] [--provers plg,z3]

Each prover gets each claim in a forked process, with its libraries loaded and a limit on CPU time. A claim is
settled once it is shown to hold, to fail, or to have no model. The script fails if two verdicts differ.
"""

import argparse
import multiprocessing
import os
import signal
import sys
import time
from math import inf
from pathlib import Path
from statistics import median

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
sys.path.append(str(Path(__file__).resolve().parents[1] / "tests" / "support"))

from random_claims import Claims

import plg

KINDS = {True: "hold", False: "fail", "empty": "have no model", None: "are settled by neither"}


def by_plg(problem):
    try:
        result = plg.parse(problem.theory, time_limit=inf).query(problem.claim)
    except plg.InconsistentTheory:
        return "empty"
    return "empty" if result.status == "undefined" else result.holds


PROVERS = {"plg": by_plg, "z3": lambda problem: problem.verdict()}


def timed(prover, problem, seconds):
    """Return the verdict and the CPU time, which is infinite if there is no verdict."""
    receiver, sender = multiprocessing.Pipe(duplex=False)

    def work():
        signal.setitimer(signal.ITIMER_PROF, seconds)  # Its signal ends the process.
        start = time.process_time()
        verdict = prover(problem)
        sender.send((verdict, inf if verdict is None else time.process_time() - start))

    process = multiprocessing.get_context("fork").Process(target=work)
    process.start()
    process.join()
    if process.exitcode not in (0, -signal.SIGPROF):
        sys.exit(f"A prover crashed on {problem.claim}, given:\n{problem.theory}")
    return receiver.recv() if receiver.poll() else (None, inf)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--count", type=int, default=160)
    parser.add_argument("--seed", type=int, default=1000)
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--provers", default="plg,z3")
    options = parser.parse_args()
    names = options.provers.split(",")
    list(plg.load("confirmation").run())  # This loads what plg imports on first use.
    groups = {kind: [] for kind in KINDS}
    for seed in range(options.seed, options.seed + options.count):
        problem = Claims(seed, 2 + seed % 4).problem()
        outcomes = [timed(PROVERS[name], problem, options.seconds) for name in names]
        verdicts = {verdict for verdict, _ in outcomes} - {None}
        print(seed, *outcomes, file=sys.stderr)
        if len(verdicts) > 1:
            sys.exit(f"The verdicts differ on {problem.claim}, given:\n{problem.theory}")
        groups[next(iter(verdicts), None)].append([seconds for _, seconds in outcomes])
    rows = {f"that {KINDS[kind]}": times for kind, times in groups.items() if times}
    rows["all"] = [each for times in groups.values() for each in times]
    print("| claims | count |", *(f"{name}: unsettled | {name}: median |" for name in names))
    print("|" + " --- |" * (2 + 2 * len(names)))
    for title, times in rows.items():
        cells = (f"{column.count(inf)} | {median(column):.3f} s |" for column in zip(*times, strict=True))
        print(f"| {title} | {len(times)} |", *cells)


if __name__ == "__main__":
    main()
