"""A part of a theory with some more claims: whether it has a model, and the range of an expression."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial, reduce
from itertools import product
from math import inf

from plg.prover.budget import Budget
from plg.prover.core.cone import Cone
from plg.prover.core.enclosure import Enclosure
from plg.prover.core.estimates import nearly_meets
from plg.prover.core.matrix import Exacts
from plg.prover.core.parts import Part
from plg.prover.core.rounding import simplest_between
from plg.prover.core.support import Unsettled
from plg.prover.core.turns import side_by_side
from plg.prover.core.vanishing import vanishing
from plg.prover.methods.nonlinear import tuning
from plg.prover.methods.nonlinear.nodes import Node
from plg.prover.methods.nonlinear.search import Extreme, models
from plg.prover.methods.nonlinear.space import Space
from plg.prover.methods.polynomial.refuting import refutation
from plg.prover.methods.tilting.ranges import End, least
from plg.semantics.checker.claims import meets, value_of
from plg.semantics.checker.extensions.branches import ClaimedBound, check_branches
from plg.semantics.checker.linear import Distribution
from plg.semantics.encoding.factoring import program_of
from plg.semantics.encoding.program import UNBOUNDED
from plg.semantics.encoding.regions import Region
from plg.semantics.errors import GaveUp, InvalidProof
from plg.semantics.evidence.answers import Evidence
from plg.semantics.evidence.proofs import Branch, BranchedBound, Model, Refutation, Witness
from plg.semantics.language.expressions import Expression, Number
from plg.semantics.language.formulas import TRUE, Formula
from plg.semantics.language.hard import has_value, is_possible
from plg.semantics.language.independence import Mutual, TooManyProducts
from plg.semantics.language.statements import Claim, Comparison, Independence, Relation
from plg.semantics.limits import search_gap, tight_gap


class Problem:
    """Raises `TooWide`, `TooManyProducts`, `Unsettled` or `OutOfBudget` when it cannot be set up.

    With `open_minded`, only models in which all is possible that the part's own relaxation allows count.
    Findings then have no evidence. With `by_branching`, each rests on a tree, which is kept for a proof.
    """

    def __init__(
        self,
        part: Part,
        assumed: Sequence[Claim | Mutual],
        objective: Expression | None,
        budget: Budget,
        open_minded: bool = False,
        by_branching: bool = False,
    ) -> None:
        self._by_branching = by_branching
        self.refuted: Node | None = None
        self.bounded: dict[bool, tuple[Fraction, Node]] = {}
        self._segments: dict[Fraction, tuple[Cone, Exacts]] = {}
        self._part, self._assumed, self._expression = part, tuple(assumed), objective
        program, self._objective = program_of(
            part.nonlinear, part.background, assumed, objective, budget.check
        )
        if len(Region(program).loose) > tuning.LOOSE_PRODUCTS:
            raise TooManyProducts
        # The part's own relaxation may need auxiliary atoms that the assumptions let this one do without.
        own = (
            program_of(part.nonlinear, part.background, (), None, budget.check)[0] if open_minded else program
        )
        self._base, self._frame = part.cone(list(dict.fromkeys(program.formulas + own.formulas)), budget)
        self.space = Space(program, self._base, self._objective)
        if open_minded:
            self.space.keep_possible(most_possible(part, self._base, budget))
        self.root = Node(self.space, Region(program))
        self._found: tuple[Cone, Region] | None = None
        self._extremes: dict[bool, tuple[Fraction, Model]] = {}

    def steps(self, budget: Budget) -> Iterator[Enclosure]:
        """Yield whether there is a model or, for an expression, its ends. They are sound without a model."""
        if self._expression is None:
            yield self.outcome(budget)
        elif (found := self.outcome(budget.optional())).exists is False:
            yield found
        else:
            ends = side_by_side([partial(self._end, upper) for upper in (False, True)], budget)
            yield reduce(Enclosure.meet, ends).meet(self.attained)
            raise GaveUp("branch and prune stalled before the gap closed")

    def outcome(self, budget: Budget) -> Enclosure:
        """Return whether there is a model."""
        root = self.root.copy()
        try:
            for found in () if self._found else models(root, budget):
                self._found = found
                if found:
                    break
                # The search has not ended at once. The scheduler tries algebra on all but defaults.
                has_defaults = self.space.open_minded or len(self._claims) < len(self._assumed)
                if has_defaults and (proof := self._refuted_by_algebra([], budget)):
                    return Enclosure(evidence=(proof,), exists=False)
        except GaveUp as stop:
            return Enclosure(reasons=(str(stop),))
        if self._found:
            model, value = self._model(self._found[0], self._found[0].support.weights)
            if value is not None:
                self._record(value, model)
            nearly = self.space.nearly
            return Enclosure(evidence=() if nearly else (model,), numerical=nearly, exists=True)
        if self.space.open_minded:
            self.refuted = root
            return Enclosure(exists=False)
        tree = Refutation(self._frame, self._checked(root, None), self._claims)
        return Enclosure(evidence=(tree,), exists=False)

    def _refuted_by_algebra(self, more: Sequence[Claim], budget: Budget) -> Evidence | None:
        if self._by_branching:
            return None
        with suppress(GaveUp):
            claims = [*self._stated_plainly, *more]
            return refutation(self._part, claims, budget.optional(), tuning.ALGEBRA_STEP_WORK)
        return None

    @property
    def _stated_plainly(self) -> list[Claim]:
        """The assumptions as claims, with what the objective and open-mindedness need to be possible."""
        claims = [*self._claims, *(has_value(self._expression) if self._expression else ())]
        for mutual in (each for each in self._assumed if isinstance(each, Mutual)):
            for x, y, z, _, _ in mutual.triples():
                claims.append(Independence((x, y), z))
        if self.space.open_minded:
            terms = dict.fromkeys(quantity.ratio.condition for quantity in self.space.program.quantities)
            room = max(0, tuning.ALGEBRA_CLAIMS - len(claims))
            claims += [
                is_possible(term) for term in terms if term != TRUE and self.space.program.possible(term)
            ][:room]
        return claims

    def measure(self, formula: Formula) -> Fraction:
        """The probability of a formula in the model that `outcome` found."""
        assert self._found
        return self._found[0].model.probability(self._base.counters.formula(formula))

    @property
    def _claims(self) -> tuple[Claim, ...]:
        return tuple(claim for claim in self._assumed if isinstance(claim, Claim))

    def _model(self, cone: Cone, weights: Exacts) -> tuple[Model, Fraction | None]:
        """The checked model with these weights, and its value of the expression."""
        if cone is self._base and weights is cone.support.weights:
            distribution = cone.model
        else:
            distribution = Distribution(cone.system.witness(weights), cone.system.bags)
            distribution.check(self._base.system.constraints)

        def measure(formula: Formula) -> Fraction:
            return distribution.probability(cone.counters.formula(formula))

        value = value_of(self._expression, measure) if self._expression else None
        claims = [*(statement.claim for statement in self._part.nonlinear), *self._assumed]
        is_met = partial(nearly_meets, strictly=False) if self.space.nearly else meets
        if not all(is_met(claim, measure) for claim in claims) or (self._expression and value is None):
            raise InvalidProof("the witness is not a model")
        return Model(self._frame, distribution.witness, self._claims), value

    def _accept(self, upper: bool, cone: Cone, end: End) -> Fraction:
        """The best point of a cone is a limit of models. Where it is not one itself, take one close by."""
        limit = -end.value if upper else end.value
        weights, share = end.weights, 1 << 30
        while True:
            try:
                model, value = self._model(cone, weights)
                assert value is not None
                if abs(value - limit) <= search_gap(limit) / 100:
                    break
            except InvalidProof:
                if weights is not end.weights:
                    raise
            weights = end.weights * (share * max(cone.support.weights)) + cone.support.weights * max(
                end.weights
            )
            share *= share
        if self._by_branching:
            self._segments[limit] = cone, end.weights
        return self._record(limit, model)

    def approaches(self) -> Iterator[tuple[Witness, Witness | None]]:
        """Yield open-minded models: any one, and for each extreme, one that leads to it and one very near."""
        assert self._found
        yield self._found[0].model.witness, None
        for value in dict.fromkeys(value for value, _ in self._extremes.values() if value in self._segments):
            cone, weights = self._segments[value]
            inside = cone.support.weights
            yield cone.model.witness, cone.system.witness(weights)
            yield cone.system.witness(weights * (max(inside) << 60) + inside * max(weights)), None

    def _record(self, value: Fraction, model: Model) -> Fraction:
        for side in (False, True):
            if side not in self._extremes or (value > self._extremes[side][0]) == side:
                self._extremes[side] = value, model
        return value

    def _end(self, upper: bool, budget: Budget) -> Iterator[Enclosure]:
        bound, evidence = self._bound(upper, budget)
        yield Enclosure(upper=bound, evidence=evidence) if upper else Enclosure(bound, evidence=evidence)

    def _bound(self, upper: bool, budget: Budget) -> tuple[Fraction | None, tuple[Evidence, ...]]:
        assert self._objective is not None and self._expression is not None
        nought = vanishing(self._part, [self._expression])
        search = Extreme(self.root.copy(), self._objective, upper, partial(self._accept, upper), nought)
        for most in (tuning.NODES_BEFORE_ALGEBRA, inf):
            search.run(self._reached(upper), budget, most)
            if not search.closed and (shown := self._bound_by_algebra(upper, budget)):
                return shown
            bound, reached = -search.bound if upper else search.bound, self._reached(upper)
            near = reached is not None and 0 < abs(reached - bound) <= search_gap(bound)
            if near and bound.denominator < tuning.PLAIN_DENOMINATOR:
                with suppress(GaveUp):
                    self._reach(upper, bound, budget.optional())
        if abs(bound) == UNBOUNDED:
            return None, ()
        if self.space.open_minded:
            self.bounded |= {upper: (bound, search.root)} if self._by_branching else {}
            return bound, ()
        branch = self._checked(search.root, ClaimedBound(self._objective, upper, bound))
        return bound, (BranchedBound(self._frame, upper, bound, branch),)

    def _reach(self, upper: bool, bound: Fraction, budget: Budget) -> None:
        """Try to show that models tend to the bound itself, by freeing the sides that diving held."""
        assert self._objective is not None
        program, region = self.space.program, self.root.region
        ratio = program.quantities[self._objective].ratio
        starts = [self._extremes[upper][1].witness, *([self._found[0].model.witness] if self._found else [])]
        for witness, side in product(starts, ("right", "left")):
            distribution = Distribution(witness, self._base.system.bags)
            held = {getattr(each, side) for each in region.loose}
            ratios = {n: self._base.counters.ratio(program.quantities[n].ratio) for n in held}
            values = {
                n: distribution.value(r) for n, r in ratios.items() if distribution.probability(r.condition)
            }
            trial = region.narrowed([(n, value, value) for n, value in values.items()])
            if not trial.loose and (cone := Node(self.space, trial).relaxed(budget)):
                end = least(cone, -ratio if upper else ratio, -bound if upper else bound, budget)
                if self._accept(upper, cone, end) == bound:
                    return

    def _checked(self, root: Node, goal: ClaimedBound | None) -> Branch:
        branch = root.proof()
        check_branches(self._base.system.constraints, self._base.counters, self.space.program, branch, goal)
        return branch

    def _reached(self, upper: bool) -> Fraction | None:
        return self._extremes[upper][0] if self._extremes else None

    def _bound_by_algebra(self, upper: bool, budget: Budget) -> tuple[Fraction, tuple[Evidence]] | None:
        """The simplest value beside the best one reached, if a polynomial identity shows it to be a bound."""
        if (reached := self._reached(upper)) is None or self._expression is None:
            return None
        gap = tight_gap(reached) / 2
        bound = (
            simplest_between(reached, reached + gap) if upper else simplest_between(reached - gap, reached)
        )
        beyond = Comparison(
            (self._expression, Number(bound)), (Relation.GREATER if upper else Relation.LESS,)
        )
        proof = self._refuted_by_algebra([beyond], budget)
        return (bound, (proof,)) if proof else None

    @property
    def attained(self) -> Enclosure:
        """The values of the models found so far, with no bounds."""
        if not self._extremes:
            return Enclosure()
        (least, low), (most, high) = self._extremes[False], self._extremes[True]
        if self.space.nearly:
            return Enclosure(None, None, (least, most), numerical=True)
        return Enclosure(None, None, (least, most), (low,) if low is high else (low, high))


def most_possible(part: Part, base: Cone, budget: Budget) -> Cone:
    """A relaxation of the part, on the cells of `base`. No model makes more worlds possible than it does."""
    if not part.nonlinear:
        return base
    program, _ = program_of(part.nonlinear, part.background, (), None, budget.check)
    cone = Node(Space(program, base), Region(program)).settled(budget)
    if cone is None:
        raise Unsettled
    return cone
