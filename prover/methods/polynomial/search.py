"""This is the search for a Positivstellensatz certificate: by rising degree, with squares, and by cases.

A relaxation that is not refuted may still show that some product is 0. One of its factors is then 0, and
each choice gives a case with one more equation. Every round allows larger relaxations than the last, and
repeats none.
"""

from collections.abc import Callable, Iterator, Sequence
from math import inf
from typing import NamedTuple

from plg.prover.budget import Budget
from plg.prover.core.support import Unsettled
from plg.prover.methods.polynomial import tuning
from plg.prover.methods.polynomial.relaxation import Factors, Relaxation, Solution, code, lowered
from plg.prover.methods.polynomial.signs import Degree, Factor, Signs, cell
from plg.prover.methods.polynomial.squares import violated_squares
from plg.semantics.checker.extensions.positivstellensatz import sign_cases
from plg.semantics.encoding.polynomials import Monomial, Polynomial, constant, multiplied, total
from plg.semantics.encoding.semialgebraic import PolynomialSystem
from plg.semantics.evidence.positivstellensatz import Identity, SignSplit, Summand

type Argument = Identity | SignSplit


class ZeroProduct(NamedTuple):
    """The identity in `solution` shows that the product of the factors, the positives and the cells is 0."""

    solution: Solution
    factors: Factors
    positives: Factors
    cells: Monomial

    @property
    def doubts(self) -> int:
        """This counts its distinct factors that may be 0."""
        return len({factor for factor in self.factors if not factor.is_strict}) + len(set(self.cells))


class _Level:
    """This holds what is known of one case at one degree."""

    def __init__(self, signs: Signs, degree: Degree) -> None:
        self._signs, self._degree = signs, degree
        self._squares: list[Factor] = []
        self._rounds = 0
        self.relaxation: Relaxation | None = Relaxation(signs, degree)  # the next one to solve
        self.plain_work = self.relaxation.step_work
        self.best: ZeroProduct | None = None

    def advance(self, most: float, budget: Budget) -> None:
        """Solve the relaxations that cost no more than `most`.

        Squares are seldom needed, so they count as dearer.
        """
        while self.relaxation and self.relaxation.step_work * (6 if self._squares else 1) <= most:
            try:
                solution = self.relaxation.solve(budget)
            except Unsettled:
                self.relaxation = None
                return
            found = filter(None, [self.best, *_zero_products(self._signs, self._degree, solution, budget)])
            self.best = min(found, key=lambda each: each.doubts, default=None)
            is_over = self._rounds == tuning.SQUARE_ROUNDS or (self.best and self.best.doubts <= 1)
            more = [] if is_over else violated_squares(self._signs, self._degree, solution, budget)
            self._squares, self._rounds = self._squares + more, self._rounds + 1
            self.relaxation = Relaxation(self._signs, self._degree, self._squares) if more else None


class CertificateSearch:
    def __init__(self, system: PolynomialSystem) -> None:
        self._root = Signs([block.variables for block in system.blocks], system.premises)
        self._levels: dict[tuple[object, ...], _Level] = {}

    def refutation(self, most: float, depth: int, budget: Budget) -> Argument | None:
        """Search among the relaxations whose Newton steps cost no more than `most`. Cases nest so deep."""
        return self._refute(self._root, most, depth, budget)

    def _degrees(self, signs: Signs) -> Iterator[Degree]:
        """The degree rises in one block at a time: first until every premise fits, and then beyond."""
        held = [factor.degree for factor in signs.equations + signs.inequalities]
        tops = [max(column) for column in zip(*held, strict=True)]
        degree = [min(top, 1 if len(tops) > 2 else 2) for top in tops]
        rises = [
            block
            for level in range(max(tops, default=0))
            for block, top in enumerate(tops)
            if degree[block] <= level < top
        ]
        yield from [tuple(degree)] * bool(held)
        for block in rises + [block for block, top in enumerate(tops) if top] * tuning.HIGHEST_RISE:
            degree[block] += 1
            yield tuple(degree)

    def _refute(self, signs: Signs, most: float, depth: int, budget: Budget) -> Argument | None:
        budget.check(signs.work)
        if absurdity := signs.absurdity(budget.check):
            return absurdity

        def deeper(case: Signs) -> Argument | None:
            return self._refute(case, most, depth - 1, budget) if depth else None

        best: ZeroProduct | None = None
        for degree in self._degrees(signs):
            if (key := (*signs.premises, signs.spent, degree)) not in self._levels:
                self._levels[key] = _Level(signs, degree)
            if (level := self._levels[key]).plain_work > most:
                break
            level.advance(most, budget)
            if level.best and level.best.doubts < (best.doubts if best else inf):
                best = level.best
            if best and best.doubts <= min(depth, 1):
                return _by_cases(signs, best, deeper, budget)
        from plg.prover.methods.polynomial.factors import by_factors, factored

        for premise in sorted(signs.equations + signs.inequalities, key=lambda factor: -sum(factor.degree)):
            content, factors = factored(premise.polynomial, budget) if sum(premise.degree) > 1 else (1, [])
            if len(factors) > 1:
                return by_factors(signs, premise, content, factors, deeper, budget)
        return _by_cases(signs, best, deeper, budget) if best else None


def _zero_products(signs: Signs, degree: Degree, solution: Solution, budget: Budget) -> Iterator[ZeroProduct]:
    """Yield, for each product of inequalities in the identity, its multiple with the fewest doubts."""
    known = {f.polynomial.terms[0][0]: f for f in signs.positives if len(f.polynomial.terms) == 1}
    for factors, multiplier in solution.multipliers.items():
        if factors and factors[0].is_equation:
            continue
        rest, present = signs.degree_of(multiplier), {code(monomial) for monomial, _ in multiplier.terms}
        if (positives := _covered(present, rest, signs.positives, budget)) is not None:
            yield ZeroProduct(solution, factors, positives, ())
        else:
            monomial = min(
                (m for m, _ in multiplier.terms), key=lambda m: len({v for v in m if (v,) not in known})
            )
            sure = tuple([known[v,] for v in monomial if (v,) in known])
            yield ZeroProduct(solution, factors, sure, tuple([v for v in monomial if (v,) not in known]))


def _covered(
    present: set[int], degree: Degree, positives: Sequence[Factor], budget: Budget
) -> Factors | None:
    """Return a product of the positives, of this degree, whose monomials all have their codes present."""
    if not any(degree):
        return () if 0 in present else None
    for place, factor in enumerate(positives):
        if (rest := lowered(degree, factor.degree)) is not None:
            first, *others = (code(monomial) for monomial, _ in factor.polynomial.terms)
            budget.check(20 + len(present) / 2)
            quotient = {each - first for each in present}
            for other in others:
                quotient = {each for each in quotient if each + other in present}
            if quotient and (found := _covered(quotient, rest, positives[place:], budget)) is not None:
                return (factor, *found)
    return None


def _by_cases(
    signs: Signs, zero: ZeroProduct, refute: Callable[[Signs], Argument | None], budget: Budget
) -> Argument | None:
    """Refute, for each doubtful factor of the product, the case that it is 0.

    The identity refutes what is left.
    """
    tick = budget.check
    doubtful = [Factor(cell(variable), ()) for variable in set(zero.cells)]
    counts = [zero.cells.count(variable) for variable in set(zero.cells)]
    for factor in dict.fromkeys(factor for factor in zero.factors if not factor.is_strict):
        doubtful.append(factor)
        counts.append(zero.factors.count(factor) * (2 if factor.root else 1))
    # The product is taken out of its multiplier, as often as leaves no coefficient negative.
    multipliers = zero.solution.multipliers
    taken = multiplied([*(factor.polynomial for factor in zero.positives), *map(cell, zero.cells)], tick)
    weights, scale = dict(multipliers[zero.factors].terms), max(weight for _, weight in taken.terms)
    weight = min(weights[monomial] * scale // times for monomial, times in taken.terms)
    scaled = {factors: multiplier.scaled(scale) for factors, multiplier in multipliers.items()}
    scaled[zero.factors] = total([scaled[zero.factors], taken.scaled(-weight)])
    summands = [_summand(factors, multiplier) for factors, multiplier in scaled.items() if factors]

    def cases(signs: Signs, strict: list[int], place: int) -> Argument | None:
        if place == len(doubtful):
            return signs.identity(strict, weight, summands, tick)
        factor, new = doubtful[place], len(signs.premises)
        polynomial, stricter = factor.root or factor.polynomial, strict + [new] * counts[place]
        below, level, above = (signs.adding(case, factor.position) for case in sign_cases(polynomial))
        if not (nought := refute(level)) or not (positive := cases(above, stricter, place + 1)):
            return None
        if factor.root:
            negative = cases(below, stricter, place + 1)
        else:
            stated = [Summand((factor.position,), constant(1).terms)] if factor.position >= 0 else []
            negative = below.identity([new], 1, stated, tick)
        return negative and SignSplit(polynomial.terms, negative, nought, positive)

    return cases(signs, [factor.position for factor in zero.factors + zero.positives if factor.is_strict], 0)


def _summand(factors: Factors, multiplier: Polynomial) -> Summand:
    root = next((factor.root for factor in factors if factor.root), constant(1))
    return Summand(
        tuple([factor.position for factor in factors if not factor.root]), multiplier.terms, root.terms
    )
