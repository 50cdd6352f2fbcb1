"""Independences that a diagram does not hold are rewritten as one `indep` of atoms, and linear statements.

- An event in which the query is monotone is put at one end of its interval. To set or clear it by a coin of
  its own keeps every independence, so some extreme model has it there.
- Among events whose probabilities are points, but for at most one, independence is linear.
- A group, or a variable with many values, is drawn from a polytope. *Selectors*, which are chances with any
  probability, choose an extreme point, and chances that are points then draw from it.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations
from math import prod

from plg.prover.budget import Budget
from plg.prover.core.parts import Part
from plg.prover.methods.diagrams import tuning
from plg.prover.methods.diagrams.passes import Sibling
from plg.prover.methods.diagrams.polarity import EITHER, FALLING, RISING, senses
from plg.prover.methods.networks.merging import Merged, rewritten
from plg.prover.methods.networks.polytopes import vertices
from plg.semantics.encoding.bits import NoBits, outcomes_of, shares_of
from plg.semantics.encoding.dag import Dag
from plg.semantics.encoding.linear import Ratio
from plg.semantics.encoding.rows import RowReading
from plg.semantics.encoding.separation import IndependenceClaim, scope_of, separation, shows
from plg.semantics.evidence.networks import Row
from plg.semantics.language import formulas as f
from plg.semantics.language.affine import stated_interval
from plg.semantics.language.expressions import Expression, Number, Probability, Product
from plg.semantics.language.formulas import TRUE, Atom, Formula, RandomVariable, Variable
from plg.semantics.language.statements import Claim, Comparison, Independence, Network, Relation, Statement


def at_ends(part: Part, asked: Ratio | None, upper: bool) -> Part:
    """Return a part with points for some intervals, in which one end of the query is the same."""
    terms = asked.numerator.terms if asked else ()
    roots = [(formula, RISING if weight > 0 else FALLING) for formula, weight in terms]
    found = senses([*roots, (asked.condition if asked else TRUE, EITHER)])
    uses = Counter[RandomVariable]()
    for statement in part.statements:
        if isinstance(statement.claim, IndependenceClaim):
            whole = separation(statement.claim)
            items = Counter([item for group in whole.groups for item in group])
            tied = [item for item, count in items.items() if count > 1 or not isinstance(item, Atom)]
            uses.update(scope_of([*tied, *whole.given, whole.condition]))
        else:
            uses.update(statement.variables)

    def pinned(statement: Statement) -> Statement:
        stated = stated_interval(statement.claim)
        if not stated or stated.strict or stated.lower >= stated.upper or stated.term.condition != TRUE:
            return statement
        if not isinstance(atom := stated.term.event, Atom) or uses[atom] > 1 or found.get(atom) == EITHER:
            return statement
        end = stated.upper if upper != (found.get(atom) == FALLING) else stated.lower
        return _equation(atom, Number(end))

    return Part(map(pinned, part.statements))


def _equation(event: Formula, value: Expression) -> Statement:
    return Statement(Comparison((Probability(event), value), (Relation.EQUAL,)))


class InChances:
    """This has the models of a part, once selectors and coins are forgotten. It may raise `NoBits`."""

    def __init__(self, part: Part, budget: Budget) -> None:
        self._merged, self._budget = Merged(part), budget
        statements = self._merged.part.statements
        claims = [each.claim for each in self._merged.part.nonlinear]
        dag = Dag(Network(max(map(_nodes, claims), key=len), ()))
        self._linear = [each for each in statements if each.claim not in claims]
        self._meanings: dict[Formula, Formula] = {}
        self._chances: dict[Atom, Fraction | None] = {}
        products = [each for claim in claims for each in self._products(claim, dag)]
        for node in dag.nodes:
            if isinstance(node, Variable):
                drawn = self._drawn(node, self._polytope(node))
                self._meanings |= dict(zip(node.outcomes, drawn, strict=True))
            else:
                self._chances[node] = None
        self.part = Part(
            [
                Statement(Independence(tuple(self._chances))),
                *[_equation(bit, Number(x)) for bit, x in self._chances.items() if x is not None],
                *[Statement(rewritten(each.claim, self._meanings)) for each in (*self._linear, *products)],
            ]
        )

    def expression(self, expression: Expression) -> Expression:
        return rewritten(self._merged.expression(expression), self._meanings)

    def _products(self, claim: Claim, dag: Dag) -> Iterator[Statement]:
        """Yield linear statements that say what an independence adds to the graph."""
        assert isinstance(claim, IndependenceClaim)
        if shows(dag, claim):
            return
        whole = separation(claim)
        events = [group[0] for group in whole.groups if len(group) == 1 and isinstance(group[0], Formula)]
        stated = filter(None, [stated_interval(each.claim) for each in self._linear])
        points = {each.term: each.lower for each in stated if each.lower == each.upper}
        unknown = [event for event in events if Probability(event) not in points]
        if len(events) < len(whole.groups) or len(events) > tuning.LINEAR_EVENTS or len(unknown) > 1:
            raise NoBits
        for size in range(2, len(events) + 1):
            for some in combinations(events, size):
                terms = list(map(Probability, some))
                share = Number(Fraction(prod([points[term] for term in terms if term in points])))
                factors = share, *[term for term in terms if term not in points]
                yield _equation(f.conjoin(*some), Product(factors) if factors[1:] else share)

    def _polytope(self, node: Variable) -> tuple[Row, ...]:
        """Return the extreme points that a node's own statements allow, and take those from the rest."""
        own = [each for each in self._linear if each.variables == (node,)]
        reading = RowReading(Dag(Network((node,), ())), own, self._budget.check)
        claims = reading.claims.get((0, 0), [])
        points = vertices(node.size, claims, reading.forbidden.get((0, 0), ()), self._budget.check)
        is_closed = all(claim.holds(point) for claim in claims for point in points)
        if not is_closed or reading.loose or not 0 < len(points) <= tuning.SELECTED_POINTS:
            raise NoBits
        taken = set(own) - set(reading.others)
        self._linear = [each for each in self._linear if each not in taken]
        return points

    def _drawn(self, node: Variable, points: Sequence[Row]) -> list[Formula]:
        """Return the formula for each value of a node."""
        self._budget.check(50 * node.size)
        if len(points) == 1:
            return outcomes_of([self._coin(node, *each) for each in enumerate(shares_of(points[0]))])
        selector = Sibling(node.name, ("selector",), (0, len(self._chances)))
        self._chances[selector] = None
        halves = self._drawn(node, points[: len(points) // 2]), self._drawn(node, points[len(points) // 2 :])
        return [(selector & first) | (~selector & second) for first, second in zip(*halves, strict=True)]

    def _coin(self, node: Variable, place: int, chance: Fraction) -> Formula:
        if chance in (0, 1):
            return f.Constant(chance == 1)
        self._chances[coin := Sibling(node.name, ("coin", str(chance)), (1, place))] = chance
        return coin


def _nodes(claim: Claim) -> tuple[RandomVariable, ...]:
    """Return the members of an independence of single variables, and none for one of other events."""
    if (
        not isinstance(claim, IndependenceClaim)
        or (whole := separation(claim)).given
        or whole.condition != TRUE
    ):
        raise NoBits
    nodes = {item: None for group in whole.groups for item in group if isinstance(item, RandomVariable)}
    is_plain = len(nodes) == len(whole.groups) and all(len(group) == 1 for group in whole.groups)
    return tuple(nodes) if is_plain else ()
