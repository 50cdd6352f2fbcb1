"""Everyday interval theories, each with one query: evidence, networks, and rows with a few independences."""

from itertools import product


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
