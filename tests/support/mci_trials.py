"""Small random theories with evidence, networks and arithmetic, answered under `mci` and by the oracle."""

from itertools import product
from random import Random

import numpy as np
from mci_oracle import Oracle, Undecided
from scipy.optimize import linear_sum_assignment

import plg
from plg.grammar import parse, parse_query

BEYOND, NEAR, FAR = 1e-4, 2e-3, 2e-2


def _rate(random, low=15, high=70):
    start, width = random.randint(low, high), random.choice([0, 5, 10, 20])
    return f"in [{start / 100}, {(start + width) / 100}]" if width else f"= {start / 100}"


def _term(random, event, names, least=1):
    given = random.sample([n for n in names if n != event], random.randint(least, min(3, len(names) - 1)))
    return f"P({event}{' | ' * bool(given)}{', '.join(random.choice([n, n, f'not {n}']) for n in given)})"


def _pieces(random, count):
    names = [f"e{n}" for n in range(count)]
    lines = [f"default evidential h from {', '.join(names)}", f"P(h) {_rate(random, 15, 50)}"]
    for name in names:
        if random.random() < 0.15:
            lines += [f"P(h | {name}) {_rate(random, 50)}"]
        else:
            lines += f"P({name} | h) {_rate(random, 35)}", f"P({name} | not h) {_rate(random, 15, 45)}"
    return names, lines


def evidence(random):
    names, lines = _pieces(random, random.choice([2, 3, 3]))
    if random.random() < 0.25:
        lines.append(f"P(e0 | e1{random.choice(['', ', h'])}) {_rate(random)}")
    return lines, lambda: _term(random, random.choice(["h", "h", "h", "e0"]), ["h", *names])


def reports(random):
    names, lines = _pieces(random, random.choice([2, 2, 2, 3]))
    count = random.choice([1, 1, 2])
    lines += [f"P({name} | r) {_rate(random)}" for name in names[:count]]

    def term():
        seen = [random.choice([name, f"not {name}"]) for name in names[count:] if random.random() < 0.7]
        return f"P(h | {', '.join(['r', *seen])})"

    return lines, term


def _rows(random):
    names = [f"v{n}" for n in range(random.choice([3, 4, 4]))]
    parents = {
        name: random.sample(names[:n], min(n, random.choice([0, 1, 1, 1, 2]))) for n, name in enumerate(names)
    }
    lines = []
    for name, above in parents.items():
        for given in product(*((parent, f"not {parent}") for parent in above)):
            if random.random() < 0.92:
                lines.append(f"P({name}{' | ' * bool(given)}{', '.join(given)}) {_rate(random)}")
    if random.random() < 0.25:
        lines.append(f"{_term(random, random.choice(names), names)} {_rate(random)}")
    return parents, lines, lambda: _term(random, random.choice(names), names)


def networks(random, prefix=""):
    parents, lines, term = _rows(random)
    paths = [*(f"{parent} -> {name}" for name, above in parents.items() for parent in above), *parents]
    return [f"{prefix}network {{ {', '.join(paths)} }}", *lines], term


def default_networks(random):
    return networks(random, "default ")


def scattered(random):
    parents, lines, term = _rows(random)
    for _ in range(random.randint(1, 2)):
        a, b, c = random.sample(list(parents), 3)
        lines.append(f"default indep({a}, {b}{random.choice(['', f' | {c}', f' | not {c}', f', {c}'])})")
    return lines, term


def arithmetic(random):
    lines, term = random.choice([evidence, evidence, reports, networks, default_networks])(random)
    shape = random.choice(["{} + {}", "{} - {}", "{} / {}", "3 * {} - 2 * {}"])
    return lines, lambda: shape.format(term(), term())


KINDS = {
    each.__name__: each for each in (evidence, reports, default_networks, networks, scattered, arithmetic)
}


def problem(kind, seed):
    lines, query = KINDS[kind](Random(f"{kind} {seed}"))
    return "\n".join(lines), query()


def mci_trial(text, query, seconds=10):
    """Return how far the oracle confirms the answer. An answer that it refutes fails an assertion.

    Models come near both ends of an answer that is "reached". SCIP also shows that a "proved" one is sound.
    """
    theory = parse(text)
    oracle = Oracle(theory, parse_query(query, theory).target)
    try:
        if not oracle.is_consistent(frozenset()):
            return "no open-minded model"
        result = plg.parse(text, time_limit=seconds).query(query, "mci")
        ranges = {each: oracle.attained(each) for each in oracle.extensions()}
    except Undecided:
        return "undecided"
    said, verdicts = f"{text}\nquery {query} under mci\n{result}\n{list(ranges.values())}", set()
    answers = list(result.extensions) or [result] * len(ranges)
    assert len(answers) == len(ranges), said
    gaps = np.array([[_gaps(answer, found) for answer in answers] for found in ranges.values()])
    costs = abs(gaps).clip(max=1).sum(axis=2) + 10 * (gaps < -BEYOND).any(axis=2)
    for defaults, own, place in zip(ranges, gaps, linear_sum_assignment(costs)[1], strict=True):
        answer = answers[place]
        assert own[place].min() >= -BEYOND, said
        if answer.status != "tight":
            verdicts.add("open")
            continue
        for sign, bound, gap in zip((-1, 1), (answer.lower, answer.upper), own[place], strict=True):
            value, scale = sign * float(bound), max(1, bound**2)
            if gap > NEAR:
                assert oracle.can_pass(defaults, sign, value - FAR * scale) is not False, said
                verdicts.add("not reached")
            passes = oracle.can_pass(defaults, sign, value + NEAR * scale)
            assert not passes, said
            verdicts.add("proved" if passes is False and not oracle.has_doubts else "reached")
    return next(verdict for verdict in ("open", "not reached", "reached", "proved") if verdict in verdicts)


def _gaps(answer, found):
    """Return how far beyond the values found each of the answer's bounds lies."""
    ends = zip((-1, 1), (answer.lower, answer.upper), found, strict=True)
    return [1 if bound is None else sign * (float(bound) - x) / max(1, x**2) for sign, bound, x in ends]
