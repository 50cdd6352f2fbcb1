"""Everyday interval theories, each with one query: evidence, networks, and rows with a few independences."""

from itertools import product
from random import Random


def interval(random, low=5, high=88, width=(3, 10)):
    start = random.randint(low, high)
    return f"in [{start / 100}, {min(99, start + random.randint(*width)) / 100}]"


def literal(random, name):
    return random.choice([name, name, f"not {name}"])


def evidence(random, count, reports=0):
    names = [f"e{i}" for i in range(count)]
    lines = [f"default evidential h from {', '.join(names)}", f"P(h) {interval(random, 5, 40)}"]
    for name in names:
        lines += f"P({name} | h) {interval(random, 50, 85)}", f"P({name} | not h) {interval(random, 10, 40)}"
    lines += [f"P({name} | report) {interval(random, 45, 80)}" for name in names[:reports]]
    seen = random.sample(names[reports:], random.randint(1, min(6, count - reports)))
    given = [literal(random, name) for name in seen] + ["report"] * bool(reports)
    return "\n".join(lines), f"P(h | {', '.join(given)})"


def _rows(random, count, missing=0.0, width=(3, 10)):
    parents = [
        random.sample(range(max(0, n - 4), n), min(n, random.choice([0, 1, 1, 1, 2, 2])))
        for n in range(count)
    ]
    lines = []
    for node, above in enumerate(parents):
        for signs in product(("", "not "), repeat=len(above)):
            given = ", ".join(f"{sign}v{parent}" for sign, parent in zip(signs, above, strict=True))
            if random.random() >= missing:
                lines.append(f"P(v{node}{' | ' * bool(given)}{given}) {interval(random, width=width)}")
    return parents, lines


def _query(random, count):
    event, *given = random.sample(range(count), random.randint(2, 3))
    return f"P(v{event} | {', '.join(literal(random, f'v{n}') for n in given)})"


def network(random, count, prefix="", **shape):
    parents, lines = _rows(random, count, **shape)
    paths = [f"v{p} -> v{n}" for n, above in enumerate(parents) for p in above]
    paths += [f"v{n}" for n, above in enumerate(parents) if not above]
    return "\n".join([f"{prefix}network {{ {', '.join(paths)} }}", *lines]), _query(random, count)


def scattered(random, count, independences, prefix=""):
    """Rows with no network, and a few of the independences that it would give."""
    parents, lines = _rows(random, count, missing=0.15)
    pairs = [(n, m) for n in range(count) for m in range(max(0, n - 4), n) if m not in parents[n]]
    for node, other in random.sample(pairs, min(independences, len(pairs))):
        given = f" | v{parents[node][0]}" if parents[node] else ""
        lines.append(f"{prefix}indep(v{node}, v{other}{given})")
    return "\n".join(lines), _query(random, count)


def arithmetic(random, text, term):
    """Turn the query into a difference, a ratio or an expected utility, with one condition turned round."""
    event, given = term[2:-1].split(" | ")
    first, *rest = given.split(", ")
    turned = first.removeprefix("not ") if first.startswith("not ") else f"not {first}"
    other = f"P({event} | {', '.join([turned, *rest])})"
    gain, loss = random.randint(2, 9), random.randint(1, 5)
    utility = f"{gain} * {term} - {loss} * P(not {event} | {given})"
    return text, random.choice([f"{term} - {other}", f"{term} / {other}", utility])


def diagnosis(random, count, values=3):
    """Evidence for a many-valued hypothesis."""
    names, kinds = [f"e{i}" for i in range(count)], [f"d{i}" for i in range(values)]
    lines = [f"variable d in {{{', '.join(kinds)}}}", f"default evidential d from {', '.join(names)}"]
    lines += [f"P(d = {kind}) {interval(random, 5, 80 // values)}" for kind in kinds[1:]]
    lines += [f"P({name} | d = {kind}) {interval(random)}" for name in names for kind in kinds]
    given = [literal(random, name) for name in random.sample(names, random.randint(1, min(4, count)))]
    return "\n".join(lines), f"P(d = {random.choice(kinds)} | {', '.join(given)})"


def _pieces(random):
    return random.choice([3, 4, 6, 10, 20])


def _nodes(random):
    return random.choice([4, 6, 8, 12, 20])


def _atoms(random):
    return random.choice([5, 8, 12, 24])


# Each kind has its semantics, and makes a theory with its query.
KINDS = {
    "evidence": ("mci", lambda r: evidence(r, _pieces(r))),
    "reports": ("mci", lambda r: evidence(r, _pieces(r), r.choice([1, 1, 2]))),
    "diagnosis": ("mci", lambda r: diagnosis(r, _pieces(r), r.choice([3, 3, 4]))),
    "linear": ("mci", lambda r: scattered(r, _atoms(r), 0)),
    "network": ("mci", lambda r: network(r, _nodes(r))),
    "default-network": ("mci", lambda r: network(r, _nodes(r), "default ")),
    "default-indep": ("mci", lambda r: scattered(r, _atoms(r), r.randint(1, 3), "default ")),
    "arithmetic": (
        "mci",
        lambda r: arithmetic(r, *KINDS[r.choice(["evidence", "linear", "default-network"])][1](r)),
    ),
    "me-network": ("me", lambda r: network(r, _nodes(r))),
    "me-indep": ("me", lambda r: scattered(r, r.choice([5, 8, 12, 20]), r.randint(1, 4))),
}


def ordinary(kind, seed):
    """Return a theory, its query and its semantics."""
    under, make = KINDS[kind]
    return *make(Random(f"{kind} {seed}")), under
