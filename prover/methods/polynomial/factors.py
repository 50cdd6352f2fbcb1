"""A premise that factors is replaced by cases on the signs of its factors, whose degrees are lower."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import chain

from flint import fmpz_mpoly_ctx

from plg.prover.budget import Budget
from plg.prover.methods.polynomial.signs import Factor, Signs
from plg.semantics.checker.extensions.positivstellensatz import sign_cases
from plg.semantics.encoding.polynomials import Polynomial, constant, multiplied
from plg.semantics.evidence.positivstellensatz import Identity, SignSplit, Summand

type Argument = Identity | SignSplit


def factored(polynomial: Polynomial, budget: Budget) -> tuple[int, list[Polynomial]]:
    """Return the content and the irreducible factors, each as often as it divides."""
    variables = sorted({variable for monomial, _ in polynomial.terms for variable in monomial})
    budget.check(300 + len(polynomial.terms) * (20 + 2 * len(variables)))
    ring = fmpz_mpoly_ctx.get(("x", len(variables)))
    powers = {tuple(map(Counter(m).__getitem__, variables)): weight for m, weight in polynomial.terms}
    whole, parts = ring.from_dict(powers).factor()
    content, factors = int(whole), list[Polynomial]()
    for part, count in parts:
        sign, factor = Polynomial(
            (tuple(chain(*([v] * int(power) for v, power in zip(variables, each, strict=True)))), int(weight))
            for each, weight in part.terms()
        ).primitive()
        content *= sign**count
        factors += [factor] * count
    return content, factors


def by_factors(
    signs: Signs,
    premise: Factor,
    content: int,
    factors: Sequence[Polynomial],
    refute: Callable[[Signs], Argument | None],
    budget: Budget,
) -> Argument | None:
    """Refute each choice of signs for the factors: at once if it breaks the premise, and else by `refute`."""
    at, tick = premise.position, budget.check

    def cases(signs: Signs, sign: int, strict: list[int], rest: Sequence[Polynomial]) -> Argument | None:
        """The premise is the product of the `strict` premises and the `rest`, times `sign * abs(content)`."""
        if signs.absurd is not None:
            return refute(signs)
        if not rest:
            if sign > 0 and not premise.is_equation:
                return refute(signs.spending(at))
            return signs.identity(strict, abs(content), [Summand((at,), constant(-sign).terms)], tick)
        factor, new = rest[0], len(signs.premises)
        count, others = rest.count(factor), [other for other in rest if other != factor]
        for turn in (1, -1):
            if (known_at := signs.is_positive(factor.scaled(turn))) is not None:
                return cases(signs, sign * turn**count, strict + [known_at] * count, others)
        tick(3 * signs.work)
        below, level, above = map(signs.adding, sign_cases(factor))
        if premise.is_strict:
            known = [signs.premises[position].polynomial for position in strict]
            cofactor = multiplied([constant(-sign * abs(content)), *known, *rest[1:]], tick)
            zero: Argument | None = level.identity([at], 1, [Summand((new,), cofactor.terms)], tick)
        else:
            zero = refute(level.spending(at))
        positive = zero and cases(above, sign, strict + [new] * count, others)
        negative = positive and cases(below, sign * (-1) ** count, strict + [new] * count, others)
        return SignSplit(factor.terms, negative, zero, positive) if negative and zero and positive else None

    return cases(signs, 1 if content > 0 else -1, [], factors)
