"""Times each command as a process, at a usual size and at ten times that.

    python benchmarks/commands.py [COMMAND...] [--seconds S]

Times are CPU seconds, from one run. A command is stopped after S seconds.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random
from threading import Timer
from typing import NamedTuple

import theories


def sensors(count: int) -> str:
    """A fault with a rate that can be swept, and a row of sensors of which each depends on the one before."""
    random, lines = Random(count), ["param p = 0.2", "P(s0) = p"]
    for n in range(1, count):
        high, low = random.randint(60, 85), random.randint(10, 35)
        lines += [f"P(s{n} | s{n - 1}) in [0.{high}, 0.{high + 9}]", f"P(s{n} | not s{n - 1}) = 0.{low}"]
    return "\n".join([*lines, f"query P(s{count - 1})", f"query P(s{count // 2} | s{count // 2 + 1})"])


def clashing(count: int) -> str:
    return f"{sensors(count)}\nP(s{count // 2}) >= 0.97"


def symptoms(count: int) -> str:
    random, names = Random(count), [f"e{n}" for n in range(count)]
    lines = ["P(ill) = 0.1", f"default evidential ill from {', '.join(names)}"]
    for name in names:
        lines.append(f"P({name} | ill) = 0.{random.randint(40, 70)}")
        lines.append(f"P({name} | not ill) = 0.{random.randint(30, 60)}")
    return "\n".join([*lines, f"query P(ill | {', '.join(names)})"])


def exceptions(count: int) -> str:
    """Each class of a tree has the opposite habit of its parent."""
    lines = ["k0 ~> flies"]
    for n in range(1, count):
        lines += [f"k{n} ~> k{(n - 1) // 3}", f"k{n} ~> {'not ' * (n % 4 == 1)}flies"]
    return "\n".join([*lines, f"query k{count - 1} and red ~> flies"])


def plant(count: int) -> str:
    random, names = Random(count), [f"part{n}" for n in range(count)]
    cuts = [f"({' and '.join(random.sample(names[max(0, n - 8) : n + 1], 2))})" for n in range(1, count)]
    lines = [f"P({name}) in [0.00{random.randint(1, 4)}, 0.00{random.randint(5, 9)}]" for name in names]
    return "\n".join([*lines, f"indep({', '.join(names)})", f"query P({' or '.join(cuts)})"])


def cases(count: int) -> str:
    random = Random(count)
    rows = [[random.choice(["yes", "no"]) for _ in range(4)] for _ in range(count)]
    return "\n".join(["old,male,smokes,ill", *map(",".join, rows)])


RISKS = "P(ill) = 0.1\nP(ill | old) = 0.2\nP(ill | male) = 0.12\nP(ill | smokes) = 0.3"


class Row(NamedTuple):
    arguments: str  # FILE stands for the generated file
    size: int
    unit: str
    text: Callable[[int], str]
    suffix: str = ".plg"


ROWS = [
    Row("run FILE", 30, "atoms", sensors),
    Row("run FILE --under me", 30, "atoms", sensors),
    Row("run FILE --under mci", 30, "classes", theories.taxonomy),
    Row("run FILE --under mci", 20, "symptoms", symptoms),
    Row("run FILE", 30, "classes with rules", exceptions),
    Row("run FILE", 30, "independent parts", plant),
    Row("run FILE --proof proof.json --force", 30, "atoms", sensors),
    Row("verify FILE proof.json", 30, "atoms", sensors),
    Row("compare FILE", 30, "classes", theories.taxonomy),
    Row("check FILE", 30, "atoms that clash", clashing),
    Row("explain FILE", 30, "atoms", sensors),
    Row("sweep FILE --under hard", 30, "atoms", sensors),
    Row("sensitivity FILE", 30, "independent parts", plant),
    Row("graph FILE", 30, "classes", theories.taxonomy),
    Row("ranks FILE", 30, "classes with rules", exceptions),
    Row("repl", 30, "atoms", sensors),
    Row("fmt FILE", 300, "atoms", sensors),
    Row("convert FILE out.plg --force", 300, "atoms", sensors),
    Row("run risks.plg --for FILE -q P(ill) --under hard,mci,me", 1000, "rows", cases, ".csv"),
    Row("rates FILE --target ill --by old,male", 1000, "rows", cases, ".csv"),
    Row("score risks.plg FILE -q P(ill)", 1000, "rows", cases, ".csv"),
]


def measured(row: Row, size: int, folder: Path, seconds: float) -> str:
    folder.mkdir(exist_ok=True)
    (folder / "risks.plg").write_text(RISKS, encoding="utf-8")
    (file := folder / f"input{row.suffix}").write_text(row.text(size) + "\n", encoding="utf-8")
    command = [sys.executable, "-m", "plg", *row.arguments.replace("FILE", file.name).split()]
    with file.open() as text, tempfile.TemporaryFile() as printed:
        process = subprocess.Popen(command, cwd=folder, stdin=text, stdout=printed, stderr=printed)
        (timer := Timer(seconds, process.kill)).start()
        _, status, used = os.wait4(process.pid, 0)
        timer.cancel()
        process.returncode = os.waitstatus_to_exitcode(status)
        printed.seek(0)
        output = printed.read().decode()
    if process.returncode < 0:
        return "stopped"
    if process.returncode != 3 * (row.text is clashing):
        return f"failed: {output[:200]!r}"
    return f"{used.ru_utime + used.ru_stime:.1f} s, {used.ru_maxrss // 1024} MB" + ", open" * (
        " open" in output
    )


def table(commands: list[str], seconds: float) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as scratch:
        for row in (row for row in ROWS if not commands or row.arguments.split()[0] in commands):
            times = [measured(row, row.size * n, Path(scratch, str(n)), seconds) for n in (1, 10)]
            yield f"| `{row.arguments}` | {row.size:,} {row.unit} | {times[0]} | {times[1]} |"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("commands", nargs="*", metavar="COMMAND", help="`verify` needs `run` too")
    parser.add_argument("--seconds", type=float, default=120)
    options = parser.parse_args()
    for line in table(options.commands, options.seconds):
        print(line, flush=True)
