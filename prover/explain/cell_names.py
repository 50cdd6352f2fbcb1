"""A polynomial in the masses of cells is written here with `P(...)` terms, as few as can readily be found."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import combinations, compress, product

from plg.prover.budget import Budget
from plg.prover.explain.tuning import NAMED_CUBES, NAMED_PAIRS
from plg.semantics.encoding.polynomials import Polynomial, multiplied, total
from plg.semantics.encoding.semialgebraic import Block
from plg.semantics.language.expressions import Expression, Negation, Number, Probability, Product, Sum
from plg.semantics.language.formulas import TRUE, Formula, conjoin, negate
from plg.semantics.language.worlds import truth_values


def product_of(number: Fraction, factors: Sequence[Expression]) -> Expression:
    """Repeated factors become powers, and a negative number a `Negation`."""
    powers = [Product((f,) * n) if (n := factors.count(f)) > 1 else f for f in dict.fromkeys(factors)]
    parts = [Number(abs(number))] * (abs(number) != 1 or not powers) + powers
    size = Product(tuple(parts)) if len(parts) > 1 else parts[0]
    return Negation(size) if number < 0 else size


def sum_of(terms: Sequence[Expression]) -> Expression:
    return Sum(tuple(terms)) if len(terms) > 1 else terms[0] if terms else Number(Fraction(0))


class CellNames:
    """`meanings` gives the term that each outcome stands for, where the variables are rows of tables."""

    def __init__(
        self, blocks: Sequence[Block], meanings: Mapping[Formula, Probability], budget: Budget
    ) -> None:
        self._meanings, self._budget = meanings, budget
        self._events: dict[Polynomial, Formula] = {}  # the shortest formula for each of some sums of cells
        for block in blocks:
            for formula in sorted(_candidates(block), key=lambda each: (each != TRUE, len(str(each)))):
                budget.check(100 + len(block.cells))
                table = block.truth(formula)
                if all(cell & table in (0, cell) for cell in block.cells):
                    self._events.setdefault(block.mass(formula), formula)
        self._holders = {
            variable: sorted(
                [e for e in self._events if ((variable,), 1) in e.terms], key=lambda e: -len(e.terms)
            )
            for block in blocks
            for variable in block.variables
        }

    def factors(self, polynomial: Polynomial) -> list[Expression]:
        """Write a polynomial as one factor, or as none if it is the whole mass."""
        if polynomial in self._events:
            return [self._term(event)] if (event := self._events[polynomial]) != TRUE else []
        return [self.expression(polynomial)]

    def _term(self, event: Formula) -> Expression:
        if not self._meanings:
            return Probability(event)
        (row,) = scope = event.variables
        return sum_of([self._meanings[each] for each in compress(row.outcomes, truth_values(event, scope))])

    def expression(self, polynomial: Polynomial) -> Expression:
        terms = []
        for sign in (1, -1):
            rest = Polynomial([(m, sign * weight) for m, weight in polynomial.terms if sign * weight > 0])
            while rest:
                weight, events, taken = self._largest_within(rest)
                rest = total([rest, taken.scaled(-weight)])
                terms.append(
                    product_of(Fraction(sign * weight), [f for e in events for f in self.factors(e)])
                )
        return sum_of(terms)

    def _largest_within(self, polynomial: Polynomial) -> tuple[int, list[Polynomial], Polynomial]:
        """Widen each cell of the first monomial in turn, while the product stays within the polynomial."""
        weights, first = dict(polynomial.terms), polynomial.terms[0][0]
        events = [self._holders[variable][-1] for variable in first]
        for place, variable in enumerate(first):
            for events[place] in self._holders[variable]:
                if all(weights.get(m, 0) >= c for m, c in multiplied(events, self._budget.check).terms):
                    break
        taken = multiplied(events, self._budget.check)
        return min(weights[monomial] // count for monomial, count in taken.terms), events, taken


def _candidates(block: Block) -> Iterable[Formula]:
    stated = list(dict.fromkeys(block.formulas))
    events = [*stated, *map(negate, stated)]
    pairs = [conjoin(*pair) for pair in combinations(events, 2)] if len(events) <= NAMED_PAIRS else []
    few = len(block.scope) <= NAMED_CUBES and all(variable.size <= 4 for variable in block.scope)
    cubes = product(*([TRUE, *variable.outcomes] for variable in block.scope)) if few else ()
    return dict.fromkeys([TRUE, *events, *(conjoin(*cube) for cube in cubes), *pairs, *_cells(block, stated)])


def _cells(block: Block, stated: Sequence[Formula]) -> Iterator[Formula]:
    """Yield a formula for each cell: a conjunction of enough of the stated events, or their negations."""
    for cell in block.cells:
        parts, left = [], sum(block.cells)
        sides = [formula if cell & block.truth(formula) else negate(formula) for formula in stated]
        while left != cell:
            parts.append(min(sides, key=lambda side: (left & block.truth(side)).bit_count()))
            left &= block.truth(parts[-1])
        yield conjoin(*parts)
