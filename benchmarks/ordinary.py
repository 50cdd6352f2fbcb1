"""MCI and ME on everyday interval theories, generated afresh: how many stay open, and how long they take.

    python benchmarks/ordinary.py [--count 40] [--seed 1000] [--seconds 10] [--kinds A,B] [--save FOLDER]

Each theory has one query, and `tests/support/ordinary_theories.py` makes it from its kind and seed. Times are
CPU seconds, from parsing to the answer. Open and slow queries are listed on standard error.
"""

import argparse
import os
import sys
import time
from pathlib import Path
from statistics import median

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
sys.path.append(str(Path(__file__).resolve().parents[1] / "tests" / "support"))

from ordinary_theories import KINDS, ordinary

import plg

SLOW = 2.0


def measured(kind, seed, seconds, folder):
    """Return whether the answer is open, and its CPU time."""
    text, query, under = ordinary(kind, seed)
    if folder:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{kind}-{seed}.plg").write_text(f"{text}\nquery {query} under {under}\n")
    start = time.process_time()
    try:
        status = plg.parse(text, time_limit=seconds).query(query, under).status
    except plg.InconsistentTheory:
        status = "inconsistent"
    spent = time.process_time() - start
    if status != "tight" or spent > SLOW:
        print(f"{kind}-{seed}: {query} is {status} after {spent:.1f} s", file=sys.stderr)
    return status == "open", spent


def row(title, outcomes):
    opened, times = zip(*outcomes, strict=True)
    share = f"{sum(opened)} ({sum(opened) / len(opened):.1%})"
    return f"| {title} | {len(opened)} | {share} | {median(times):.2f} s | {sum(times) / len(times):.2f} s |"


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--count", type=int, default=40, help="theories of each kind")
    parser.add_argument("--seed", type=int, default=1000)
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--kinds", default=",".join(KINDS))
    parser.add_argument("--save", type=Path, help="a folder for the theories")
    options = parser.parse_args()
    seeds, everything = range(options.seed, options.seed + options.count), []
    print("| kind | theories | open | median | mean |\n" + "| --- " * 5 + "|")
    for kind in options.kinds.split(","):
        outcomes = [measured(kind, seed, options.seconds, options.save) for seed in seeds]
        print(row(kind, outcomes), flush=True)
        everything += outcomes
    print(row("all", everything))


if __name__ == "__main__":
    main()
