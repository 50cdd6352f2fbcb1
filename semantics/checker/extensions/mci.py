"""This module checks an answer under `mci`.

An exclusion leaves some worlds, and each extension has a model in which they are all possible. So they are
just the possible ones, and the defaults and their priorities can be worked out from them. Each conflict is
refuted among the open-minded models. The extensions are then listed as if those conflicts were all. Every
block is right, and since each listed set has a model, so is every adoption: no extension is missing.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import islice

from plg.semantics.checker.claims import Measure, meets, value_of
from plg.semantics.checker.evidence import Established
from plg.semantics.checker.extensions.branches import ClaimedBound, check_branches, sums_in
from plg.semantics.checker.frames import require_affordable
from plg.semantics.checker.linear import Distribution, PossibleWorlds
from plg.semantics.defaults.candidates import Candidate
from plg.semantics.defaults.extensions import choices
from plg.semantics.defaults.listed import ListedWorlds, QueryDefaults, Surroundings
from plg.semantics.encoding.background import Background
from plg.semantics.encoding.factoring import program_of
from plg.semantics.encoding.linear import possible
from plg.semantics.errors import require
from plg.semantics.evidence.mci import Approach, ExtensionProof, MciProof
from plg.semantics.evidence.proofs import Branch, Witness
from plg.semantics.language.expressions import Expression, probabilities
from plg.semantics.language.formulas import Formula
from plg.semantics.language.hard import assumption_of, cases, has_value
from plg.semantics.language.independence import Mutual
from plg.semantics.language.statements import Claim, Comparison, expressions_in
from plg.semantics.language.theory import Theory
from plg.semantics.limits import EXTENSIONS


def establish(known: Established, proof: MciProof, theory: Theory) -> None:
    check, target = _OpenMinded(known, proof, theory), known.target
    for conflict in proof.conflicts:
        check.tree(check.meaning(conflict.defaults), conflict.branch)
    given = {frozenset(check.cited(each.adopted)) for each in proof.extensions}
    conflicts = [check.cited(conflict.defaults) for conflict in proof.conflicts]
    found = islice(choices(check.defaults.ranking, conflicts, known.tick), EXTENSIONS + 1)
    listed = {frozenset(choice.adopted) for choice in found}
    require(listed <= given and len(listed) <= EXTENSIONS, "an extension is missing, or a conflict is")
    require(listed == given and given, "a set of defaults that it gives is no extension")
    measures = [measure for each in proof.extensions for measure in check.models(each)]
    if isinstance(target, Expression):
        for upper in (False, True):
            ends = [check.end(each, upper) for each in proof.extensions]
            if None not in ends:
                known.add_end(target, upper, (max if upper else min)(end for end in ends if end is not None))
        for measure, _ in measures:
            if (value := value_of(target, measure)) is not None:
                known.add_value(target, value)
    elif isinstance(target, Claim):
        ways = cases(target, holds=False)
        if any(
            is_model and all(meets(c, measure) for c in way) for measure, is_model in measures for way in ways
        ):
            known.decided.add(False)
            return
        for each in proof.extensions:
            require(len(each.refutations) == len(ways), "a way for it to fail is not refuted")
            for way, branch in zip(ways, each.refutations, strict=True):
                check.tree([*check.meaning(each.adopted), *way], branch)
        known.decided.add(True)


class _OpenMinded:
    """This checks evidence about the models that make every possible world possible."""

    def __init__(self, known: Established, proof: MciProof, theory: Theory) -> None:
        target, self._tick = known.target, known.tick
        assert target is not None
        require(not assumption_of(target), "`assuming` is not read under mci")
        near = Surroundings(theory, known.premises.statements, target)
        require(
            {*proof.frame.statements} == {*near.statements}, "its frame has other statements than the query's"
        )
        known.premises.require_in_force(near.statements)
        self._framed = framed = known.premises.framed(proof.frame)
        require(not framed.counters.definitions, "a formula is too wide")
        bags, left = proof.exclusion.tree.bags, framed.worlds(proof.exclusion)
        require({*near.scope}.issuperset(v for bag in bags for v in bag), "its tree has other atoms")
        self._worlds = ListedWorlds(near.scope, bags, left.cells, known.tick)
        conditions = [term.condition for term in probabilities(*expressions_in(target))]
        require(all(map(self._worlds.possible, conditions)), "a condition of the query is impossible")
        self.defaults = QueryDefaults(near, self._worlds, known.tick)
        self._objective = target if isinstance(target, Expression) else None
        self._needs = has_value(target)
        self._background = Background(each.claim for each in proof.frame.statements)

    def cited(self, places: Sequence[int]) -> list[Candidate]:
        require(all(0 <= place < len(self.defaults.listed) for place in places), "there is no such default")
        return [self.defaults.listed[place] for place in places]

    def meaning(self, places: Sequence[int]) -> list[Mutual]:
        return self.defaults.meaning(self.cited(places))

    def tree(
        self, assumed: Sequence[Claim | Mutual], root: Branch, end: tuple[bool, Fraction] | None = None
    ) -> None:
        """Check that no open-minded model meets the assumptions or, with an end, that none lies beyond it."""
        framed, worlds = self._framed, self._worlds
        assumed = [*assumed, *(() if self._objective else self._needs)]
        program, quantity = program_of(
            framed.nonlinear, self._background, assumed, self._objective, self._tick
        )
        program.possible = lambda f: (
            worlds.possible(f) if worlds.covers(f) else possible(f) in program.constraints
        )
        for formula in program.formulas:
            framed.narrow(formula)
        require_affordable(sums_in(root))

        def is_empty(left: PossibleWorlds) -> bool:
            return left.no_model or bool(worlds.worlds & ~worlds.within(left.bags, left.cells))

        goal = ClaimedBound(quantity, *end) if end and quantity is not None else None
        check_branches(framed.constraints, framed.counters, program, root, goal, self._tick, is_empty)

    def end(self, extension: ExtensionProof, upper: bool) -> Fraction | None:
        bound = next((each for each in extension.bounds if each.upper == upper), None)
        if bound:
            self.tree(self.meaning(extension.adopted), bound.branch, (upper, bound.bound))
        return bound.bound if bound else None

    def models(self, extension: ExtensionProof) -> Iterator[tuple[Measure, bool]]:
        """Yield each open-minded model and each limit of them, and whether it is a model."""
        require(extension.models, "an extension has no model")
        assumed = self.meaning(extension.adopted)
        for approach in extension.models:
            self._tick()
            inside, tree = self._model(approach.inside, assumed), approach.inside.tree
            require(all(meets(claim, inside) for claim in self._needs), "a model gives the query no value")
            support = [{cell for cell, _ in table} for table in approach.inside.tables]
            is_open = not self._worlds.worlds & ~self._worlds.within(tree.bags, support)
            require(is_open and self._is_whole(approach.inside), "a model is not open-minded")
            yield inside, True
            if approach.limit:
                yield self._limit(approach, assumed), False

    def _is_whole(self, witness: Witness) -> bool:
        """Whether a world is possible once each bag allows it. Two bags must not be tied by another atom."""
        others = [v for bag in witness.tree.bags for v in bag if not self._worlds.covers(v.outcomes[0])]
        return len(others) == len({*others})

    def _model(self, witness: Witness, assumed: Sequence[Mutual]) -> Measure:
        measure = self._framed.model(witness)
        require(all(meets(mutual, measure) for mutual in assumed), "a model breaks a default that is adopted")
        return measure

    def _limit(self, approach: Approach, assumed: Sequence[Mutual]) -> Measure:
        """An independence is quadratic, so it holds on a whole segment if it does at three of its points."""
        inside, limit = approach.inside, approach.limit
        assert limit is not None
        is_quadratic = not any(isinstance(each.claim, Comparison) for each in self._framed.nonlinear)
        require(is_quadratic and limit.tree == inside.tree, "a limit does not fit its model")
        distribution = Distribution(limit)
        distribution.check(self._framed.constraints, in_the_limit=True)
        for times in (1, 2):
            tables = [
                (*near, *((cell, times * weight) for cell, weight in far))
                for near, far in zip(inside.tables, limit.tables, strict=True)
            ]
            self._model(Witness(inside.tree, tuple(tables)), assumed)

        def measure(formula: Formula) -> Fraction:
            return distribution.probability(self._framed.narrow(formula))

        return measure
