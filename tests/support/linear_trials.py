"""One random linear theory against the exact oracle. Run as a script, it tries as many as it is told."""

import math
import sys
from collections import Counter
from fractions import Fraction

from random_theories import Generator, exact, fraction, term, text_of

import plg.grammar
from plg.prover.budget import Deadline
from plg.prover.engine import Prover
from plg.semantics.evidence.answers import Status
from plg.semantics.limits import tight_gap


def hard_trial(seed, atoms, rare):
    """Asserts that nothing is wrong, and counts what kinds of answer came."""
    generator, counts = Generator(seed, atoms, rare), Counter()
    statements = generator.theory()
    polytope, theory = generator.polytope(statements), plg.grammar.parse(text_of(statements))
    prover = Prover(theory)
    checked = prover.consistency(Deadline(20))
    if checked.consistent is None:
        return Counter(["unsettled"])
    assert checked.consistent == polytope.consistent(), text_of(statements)
    if not checked.consistent:
        clash = [statements[statement.span.line - 1] for statement in checked.clash]
        assert not generator.polytope(clash).consistent()
        assert checked.notes or all(
            generator.polytope(clash[:i] + clash[i + 1 :]).consistent() for i in range(len(clash))
        )
        return Counter(["inconsistent"])
    for _ in range(3):
        event, given = generator.event(), generator.pair()[1]
        answer = prover.answer(plg.grammar.parse_query(term(event, given), theory), "hard", Deadline(20))
        truth, case = (
            polytope.bounds(event.worlds, given.worlds),
            f"{text_of(statements)}\nquery {answer.query}",
        )
        if truth is None:
            assert answer.status is not Status.TIGHT, case
            counts[str(answer.status)] += 1
            continue
        lower, upper = map(fraction, truth)
        assert answer.lower <= lower and upper <= answer.upper, case
        assert not answer.attained or lower <= answer.attained[0] <= answer.attained[1] <= upper, case
        if answer.status is Status.TIGHT:
            assert lower - answer.lower <= tight_gap(answer.lower) and answer.upper - upper <= tight_gap(
                answer.upper
            ), case
        assert not answer.exact or (answer.lower, answer.upper) == (lower, upper), case
        trivial = (lower, upper) == (0, 1) and answer.status is Status.TIGHT
        counts["trivial" if trivial else "exact" if answer.exact else str(answer.status)] += 1
    return counts


def entropy_trial(seed, atoms, rare):
    """The answer `p` must be a model, and no model `q` may have a cross-entropy above `p`'s own entropy."""
    generator = Generator(seed, atoms, rare)
    statements = generator.theory()
    polytope, theory = generator.polytope(statements), plg.grammar.parse(text_of(statements))
    if not polytope.consistent():
        return Counter(["inconsistent"])
    prover, model = Prover(theory), []
    for world in generator.worlds:
        event = generator.both(*(generator.atom(i, bool(world >> i & 1)) for i in range(atoms)))
        answer = prover.answer(plg.grammar.parse_query(f"P({event.text})", theory), "me", Deadline(20))
        if answer.status is Status.OPEN:
            return Counter(["open"])
        model.append(answer.lower)
    case = text_of(statements)
    assert {world for world, weight in enumerate(model) if weight} <= polytope.possible_worlds(), case
    for values, relation in polytope.rows:
        terms = [fraction(exact(weight) * value) for weight, value in zip(model, values, strict=True)]
        give = sum(map(abs, terms)) / 10**8
        assert sum(terms) >= -give and (relation != "=" or sum(terms) <= give), case
    surprises = [Fraction(-math.log(weight)) if weight else Fraction(600) for weight in model]
    entropy = sum(weight * surprise for weight, surprise in zip(model, surprises, strict=True))
    assert fraction(polytope.greatest([exact(surprise) for surprise in surprises])) <= entropy + 1e-7, case
    return Counter(["tight"])


if __name__ == "__main__":
    seeds = range(int(sys.argv[1]))
    print(dict(sum((hard_trial(seed, 3 + (seed % 5 + 1) // 2, seed % 2 == 1) for seed in seeds), Counter())))
