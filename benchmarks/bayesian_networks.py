"""Times plg beside pyAgrum on Bayesian networks, as whole processes, and compares their answers.

    python benchmarks/bayesian_networks.py [--observed COUNT...] [--repeats N] FILE.bif[.gz]...

There is one query for each count of observed nodes. The observations are of leaves where there are enough,
with values drawn from the network. Times are the least CPU seconds, start-up and reading included.
pyAgrum is given the file unpacked, and uses lazy propagation on one thread. Linux counts this script's own
memory in that of each process that it starts, so the small figures are upper bounds.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from plg.grammar import read, read_text
from plg.semantics.encoding.point_network import PointNetwork

PEER = """
import json, sys, pyagrum
pyagrum.setNumberOfThreads(1)
network, values = pyagrum.loadBN(sys.argv[1]), []
for (name, value), *observed in json.loads(sys.argv[2]):
    inference = pyagrum.LazyPropagation(network)
    inference.setEvidence(dict(observed))
    inference.addTarget(name)
    posterior = inference.posterior(name)
    values.append(posterior[{name: value}])
print(json.dumps(values))
"""
PEER_BYTES = 6 << 30

type Question = list[tuple[str, str]]  # the asked variable and value, and then those that are observed


def questions(network: PointNetwork, counts: list[int]) -> list[Question]:
    random, dag, found = Random(0), network.dag, []
    for count in counts:
        world = {}
        for table in network.tables:
            row = 0
            for parent in table.parents:
                row = row * parent.size + world[parent]
            (world[table.child],) = random.choices(range(table.child.size), table.rows[row])
        nodes = random.sample(dag.nodes, len(dag.nodes))
        asked, others = nodes[0], sorted(nodes[1:], key=lambda node: bool(dag.children[dag.index[node]]))
        found.append([(node.name, node.values[world[node]]) for node in (asked, *others[:count])])
    return found


def query_text(question: Question) -> str:
    event, *observed = (f"`{name}` = `{value}`" for name, value in question)
    return f"P({event} | {', '.join(observed) or 'true'})"


def timed(command: list[str], repeats: int, cap: int) -> tuple[float, float, object]:
    """Return the least CPU seconds, the megabytes used, and what it printed, or None if it failed."""

    def limit() -> None:
        resource.setrlimit(resource.RLIMIT_CPU, (cap, cap))
        resource.setrlimit(resource.RLIMIT_AS, (PEER_BYTES, PEER_BYTES))

    times, single = [], os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    while len(times) < repeats and sum(times) < 5:
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(command, env=single, preexec_fn=limit, **pipes) as process:
            output = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
        times.append(usage.ru_utime + usage.ru_stime)
    return min(times), usage.ru_maxrss / 1024, None if status else json.loads(output)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--observed", type=int, nargs="+", default=[0, 1, 3])
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--cap", type=int, default=60, help="CPU seconds for one process")
    options = parser.parse_args()
    print(f"{'network':12} {'entries':>8} {'plg':>6} {'MB':>5} {'pyAgrum':>8} {'MB':>5} {'ratio':>6}")
    for path in options.files:
        network = PointNetwork.of(read(path))
        asked = questions(network, options.observed)
        command = [sys.executable, "-m", "plg", "run", str(path), "--under", "hard", "--json"]
        command += [word for question in asked for word in ("-q", query_text(question))]
        mine, memory, record = timed(command, options.repeats, options.cap)
        with TemporaryDirectory() as folder:
            (plain := Path(folder, "network.bif")).write_text(read_text(path), encoding="utf-8")
            peer = [sys.executable, "-c", PEER, str(plain), json.dumps(asked)]
            theirs, peer_memory, values = timed(peer, options.repeats, options.cap)
        if record is None or any(result["status"] != "tight" for result in record["results"]):
            note = "plg is open"
        elif values is None:
            note = "pyAgrum failed"
        else:
            gaps = [abs(r["lower"] - value) for r, value in zip(record["results"], values, strict=True)]
            note = f"answers differ by {max(gaps):.1e}" if max(gaps) > 1e-5 else ""
        name, entries = path.name.partition(".")[0], sum(map(len, network.tables))
        figures = f"{mine:6.2f} {memory:5.0f} {theirs:8.2f} {peer_memory:5.0f} {mine / theirs:6.2f}"
        print(f"{name:12} {entries:8} {figures}  {note}", flush=True)


if __name__ == "__main__":
    main()
