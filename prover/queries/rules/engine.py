"""A rule base decides consistency, answers rule queries under the six semantics, and ranks its rules."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

from plg.prover.budget import Budget, OutOfBudget
from plg.prover.queries.rules import tuning
from plg.prover.queries.rules.impacts import c_inference
from plg.prover.queries.rules.orders import Entailment, epsilon, lexicographic, system_w, system_z
from plg.prover.queries.rules.parts import Entry, RulePart, shrunk
from plg.prover.queries.rules.tolerance import Best, Conditional
from plg.semantics.encoding.components import connected_parts
from plg.semantics.errors import InputError
from plg.semantics.evidence.answers import Answer, Consistency, InconsistentTheory, Status
from plg.semantics.evidence.rankings import BestWorlds, NormalWorlds, RankedWorld, Ranks, RuleRank
from plg.semantics.language.formulas import Formula, Scope, conjoin, conjuncts
from plg.semantics.language.statements import RULE_SEMANTICS, Query, Rule, Statement, mentioned
from plg.semantics.language.theory import Theory

_BY_LAYERS = {"epsilon": epsilon, "z": system_z, "lex": lexicographic, "w": system_w, "c": c_inference}


class RuleBase:
    """This holds a theory's rules, and its certain statements as strict knowledge. It keeps its work."""

    def __init__(self, theory: Theory) -> None:
        read = [Entry.of(place, statement) for place, statement in enumerate(theory.statements)]
        self._unread = [
            statement for statement, entry in zip(theory.statements, read, strict=True) if not entry
        ]
        entries = [entry for entry in read if entry]
        self._groups = [[entries[n] for n in group] for group in connected_parts([e.scope for e in entries])]
        self._group_of = {
            v: n for n, group in enumerate(self._groups) for entry in group for v in entry.scope
        }
        self._parts: dict[tuple[int, ...], RulePart] = {}
        self._checked = 0  # so many groups are known to be consistent
        self._dropped: list[Statement] = []
        self._verdict: Consistency | None = None

    def consistency(self, budget: Budget) -> Consistency:
        if self._verdict:
            return self._verdict
        try:
            while self._checked < len(self._groups):
                part = self._part([self._checked], budget)
                if clash := part.clash():
                    clash, minimal = shrunk(clash, budget)
                    notes = () if minimal else ("the search was cut short; a smaller set may clash",)
                    found = Consistency(False, tuple(entry.statement for entry in clash), notes)
                    self._verdict = found if minimal else None
                    return found
                self._dropped += [entry.statement for entry in part.dropped]
                self._checked += 1
        except OutOfBudget as stop:
            return Consistency(None, notes=(f"{stop} before the rules were known to be consistent",))
        self._verdict = Consistency(True, dropped=tuple(self._dropped))
        return self._verdict

    def answer(self, query: Query, under: str, budget: Budget) -> Answer:
        rule = query.target
        if not isinstance(rule, Rule):
            raise InputError(f"`{under}` answers only rule queries", query.span, "ask `a ~> b`")
        if under not in RULE_SEMANTICS:
            remedy = f"use one of {', '.join(RULE_SEMANTICS)}"
            raise InputError(f"a rule query cannot be asked under `{under}`", query.span, remedy)
        consistent, notes = self._standing(budget)
        if not consistent:
            return Answer(query, under, Status.OPEN, notes=notes)
        try:
            if under in ("c", "me") and (narrow := self._without_bystanders(rule, budget)):
                rule, notes = narrow, (f"it is answered as {narrow}: no rule links the rest to that", *notes)
            part = self._part(self._touched(mentioned(rule)), budget)
            verdict = _decide(part, rule, under)
        except OutOfBudget as stop:
            return Answer(query, under, Status.OPEN, notes=(str(stop), *notes))
        scope = tuple(dict.fromkeys(mentioned(rule) + part.scope))
        sides = [best and _ranked(part, best, scope) for best in (verdict.verifying, verdict.falsifying)]
        return Answer(
            query,
            under,
            Status.OPEN if verdict.holds is None else Status.TIGHT,
            lower=verdict.limit,
            upper=verdict.limit,
            exact=verdict.exact_limit,
            holds=verdict.holds,
            numerical=verdict.numerical,
            notes=_remarks(part, verdict, under) + notes,
            evidence=(BestWorlds(verdict.order, *sides),),
        )

    def ranks(self, budget: Budget, formulas: Sequence[Formula] = (), most: int = 1) -> Ranks:
        """Give each rule's Z rank and κ, and up to `most` most normal worlds of each formula in both orders.

        At the budget it returns what it has, with a note.
        """
        consistent, notes = self._standing(budget)
        if not consistent:
            return Ranks((), None, notes=notes)
        found: dict[int, RuleRank] = {}
        normal: list[NormalWorlds] = []
        cores: list[bool] = []
        try:
            for number in range(len(self._groups)):
                part = self._part([number], budget)
                try:
                    cores.append(part.entropy.exponents().minimal_core)
                    part.sat.budget = budget.at_most(tuning.SOLVING_WORK) if formulas else budget
                    part.entropy.refine()
                except OutOfBudget as stop:
                    notes += (str(stop),)
                found |= {entry.place: _rule_rank(part, rule) for rule, entry in enumerate(part.entries)}
            for formula in formulas:
                part = self._part(self._touched(formula.variables), budget)
                normal.append(_normal_worlds(part, formula, "z", most))
                normal.append(_normal_worlds(part, formula, "me", most))
        except OutOfBudget as stop:
            notes += (str(stop),)
        minimal_core = all(cores) if len(cores) == len(self._groups) or not all(cores) else None
        rules = tuple(found[place] for place in sorted(found))
        return Ranks(rules, minimal_core, tuple(normal), tuple(dict.fromkeys(notes)))

    def _standing(self, budget: Budget) -> tuple[bool, tuple[str, ...]]:
        """Say whether the rules are known to be consistent, and give the notes that every answer carries."""
        consistency = self.consistency(budget)
        if consistency.consistent is False:
            raise InconsistentTheory(consistency)
        dropped = _note("dropped, as the antecedent is impossible", consistency.dropped)
        unread = _note("not read, being neither rules nor certain", self._unread)
        return bool(consistency.consistent), consistency.notes + dropped + unread

    def _without_bystanders(self, rule: Rule, budget: Budget) -> Rule | None:
        """Strip a query over many groups of the evidence that stands apart from its consequent.

        Where ranks are sums they add the same to both sides, and would multiply the cases to search.
        """
        groups = self._touched(mentioned(rule))
        if len(groups) <= tuning.GROUPS_SHOWN_TOGETHER:
            return None
        pieces = (rule.consequent, *conjuncts(rule.antecedent))
        keys = [[self._group_of.get(variable, variable) for variable in piece.variables] for piece in pieces]
        near = connected_parts(keys)[0]
        sat = self._part(groups, budget).sat
        if len(near) == len(pieces) or not sat.satisfiable([sat.literal(rule.antecedent)]):
            return None
        return Rule(conjoin(*[pieces[place] for place in near[1:]]), rule.consequent)

    def _touched(self, scope: Scope) -> list[int]:
        return sorted({self._group_of[variable] for variable in scope if variable in self._group_of})

    def _part(self, groups: Iterable[int], budget: Budget) -> RulePart:
        key = tuple(groups)
        part = self._parts.pop(key, None)
        if part is None:
            entries = [entry for number in key for entry in self._groups[number]]
            part = RulePart(sorted(entries, key=lambda entry: entry.place), budget)
        if len(self._parts) >= tuning.PARTS_KEPT:
            del self._parts[min(self._parts, key=lambda kept: len(self._parts[kept].entries))]
        self._parts[key], part.sat.budget = part, budget
        return part


def _decide(part: RulePart, rule: Rule, under: str) -> Entailment:
    if under == "me":
        return part.entropy.verdict(rule)
    return _BY_LAYERS[under](part.partition, Conditional.of(part.sat, rule))


def _note(heading: str, statements: Sequence[Statement]) -> tuple[str, ...]:
    names = [statement.label or str(statement) for statement in statements[: tuning.NAMES_SHOWN]]
    if len(statements) > len(names):
        names.append(f"and {len(statements) - len(names):,} more")
    return (f"{heading}: {'; '.join(names)}",) if names else ()


def _remarks(part: RulePart, verdict: Entailment, under: str) -> tuple[str, ...]:
    notes = verdict.notes
    if not verdict.verifying and not verdict.falsifying:
        notes = ("it holds because its antecedent is impossible",)
    if (limit := verdict.limit) is not None and not verdict.exact_limit:
        shown = limit if limit.denominator <= tuning.LIMIT_DENOMINATOR else f"about {float(limit):.6g}"
        notes += (f"its limit under me, {shown}, is numerical: it was read at small ε",)
    if under == "me" and verdict.order == "me":
        notes += _note("passive (κ = 0)", [part.entries[rule].statement for rule in part.entropy.passive()])
    return notes


def _ranked(part: RulePart, best: Best, scope: Scope) -> RankedWorld:
    broken = [part.entries[rule].statement for rule in sorted(part.partition.rules.broken(best.model))]
    rank = None if best.rank is None else Fraction(best.rank)
    return RankedWorld(part.sat.world(best.model, scope), tuple(broken), rank)


def _rule_rank(part: RulePart, rule: int) -> RuleRank:
    kappa, numerical = part.entropy.kappa(rule)
    return RuleRank(part.entries[rule].statement, part.partition.layer_of[rule], kappa, numerical)


def _normal_worlds(part: RulePart, formula: Formula, order: str, most: int) -> NormalWorlds:
    sat, scope = part.sat, tuple(dict.fromkeys(formula.variables + part.scope))
    if order == "me":
        part.entropy.refine()
    cheapest = part.entropy.best if order == "me" else part.partition.most_normal
    event, worlds = sat.literal(formula), list[RankedWorld]()
    with sat.scratch() as guard:
        while True:
            best = cheapest((event, guard))
            unsettled = best is not None and best.rank is None
            higher = best is None or (bool(worlds) and best.rank != worlds[0].rank)
            if best is None or higher or len(worlds) == most or (worlds and unsettled):
                worlds.sort(key=lambda world: (len(world.broken), list(map(str, world.outcomes))))
                settled = not unsettled and all(world.rank is not None for world in worlds)
                return NormalWorlds(formula, order, tuple(worlds), best is None or (higher and settled))
            worlds.append(_ranked(part, best, scope))
            sat.add([-guard, *[-sat.literal(outcome) for outcome in worlds[-1].outcomes]])
