"""Times plg beside SCRAM on Open-PSA fault trees, as whole processes, and compares their answers.

    python benchmarks/trees.py FILE.xml...

SCRAM is Debian's `scram`. The Aralia trees are in input/Aralia of its repository, rakhimov/scram.
"""

import argparse
import os
import re
import subprocess
import sys
from pathlib import Path
from shutil import which
from tempfile import TemporaryFile
from threading import Timer
from typing import NamedTuple


class Timing(NamedTuple):
    value: float | None
    seconds: float  # of the processor
    megabytes: float


def timed(command, read, seconds):
    with TemporaryFile("w+") as output:
        child = subprocess.Popen(command, stdout=output, stderr=subprocess.DEVNULL)
        watch = Timer(seconds, child.kill)
        watch.start()
        _, child.returncode, usage = os.wait4(child.pid, 0)
        watch.cancel()
        output.seek(0)
        value = None if child.returncode else read(output.read())
    return Timing(value, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def by_plg(path, seconds):
    def read(text):
        head, row = text.splitlines()[:2]
        cells = dict(zip(head.split(","), row.split(","), strict=True))
        return float(cells["lower"]) if cells["status"] == "tight" else None

    command = [sys.executable, "-m", "plg", "run", path, "--format", "csv", "--time-limit", str(seconds)]
    return timed(command, read, 2 * seconds)


def by_scram(path, seconds):
    def read(text):
        return float(re.search(r'<sum-of-products [^>]*probability="([^"]+)"', text)[1])

    return timed(["scram", "--bdd", "--probability", "1", "-l", "1", path], read, seconds)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--time-limit", type=float, default=60, metavar="SECONDS")
    options = parser.parse_args()
    if not which("scram"):
        parser.error("scram is not installed")
    print("| tree | plg, s | MB | SCRAM, s | answer |\n| --- | --- | --- | --- | --- |")
    both, agree = [], True
    for path in options.files:
        ours, theirs = by_plg(path, options.time_limit), by_scram(path, options.time_limit)
        if ours.value is None or theirs.value is None:
            verdict = "none from " + " or ".join(
                n for n, t in (("plg", ours), ("SCRAM", theirs)) if t.value is None
            )
        else:
            both.append((ours.seconds, theirs.seconds))
            same = abs(ours.value - theirs.value) <= 1e-5 * theirs.value
            verdict, agree = (
                f"{ours.value:.6g}" + ("" if same else f", but SCRAM has {theirs.value}"),
                agree and same,
            )
        row = path.stem, f"{ours.seconds:.2f}", f"{ours.megabytes:.0f}", f"{theirs.seconds:.2f}", verdict
        print(f"| {' | '.join(row)} |", flush=True)
    totals = (sum(pair[side] for pair in both) for side in (0, 1))
    print("| the {} that both answer | {:.1f} | | {:.1f} | |".format(len(both), *totals))
    return 0 if agree else 1


if __name__ == "__main__":
    sys.exit(main())
