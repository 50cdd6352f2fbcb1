"""This module checks a derivation by interval rules.

A step `P(a | b) >= q`, which speaks of the models with `P(b) > 0`, says just that its *gain*
`[a and b] - q [b]` has an expectation of 0 or more in every model. So a step follows when, in every
world, its gain is at least a non-negative combination of its premises' gains. That one test covers
every law but those that read a statement, and it needs no care over conditions of probability 0.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cache
from math import lcm

from plg.semantics.checker.evidence import Established
from plg.semantics.encoding.irrelevance import Irrelevance, likelihood_ratio
from plg.semantics.encoding.linear import conditions
from plg.semantics.errors import InvalidProof, require
from plg.semantics.evidence.derivations import Derivation, Law, Step
from plg.semantics.language.affine import ONE, ZERO, NotLinear, Weights, affine, certainty
from plg.semantics.language.expressions import Expression, Probability, Product, Quotient, probabilities
from plg.semantics.language.formulas import Atom, Formula, Not, conjuncts, negate, tally, variables_of
from plg.semantics.language.hard import has_value
from plg.semantics.language.ranges import UNIT, Range, range_of
from plg.semantics.language.statements import Claim, Comparison, Fact, Statement
from plg.semantics.language.worlds import TruthTables, cell_count
from plg.semantics.limits import Tick, untimed

STEP_CELLS = 1 << 22  # the largest truth table that one step may need
STEP_TABLE_BITS = 1 << 29  # and the most that its distinct gains may take together

type Reader = Callable[[Claim], Irrelevance]
_LAWS = frozenset(Law)


def establish(known: Established, derivation: Derivation) -> None:
    check_derivation(known.premises.sure, derivation, known.tick)
    if derivation.undefined:
        known.add_impossible(has_value(derivation.expression))
    else:
        known.add_end(derivation.expression, False, derivation.lower)
        known.add_end(derivation.expression, True, derivation.upper)


def check_derivation(statements: Iterable[Statement], derivation: Derivation, tick: Tick = untimed) -> None:
    """Check that the bounds follow from the statements. `tick` is called at each step."""
    steps, theory, readers = derivation.steps, {id(statement): statement for statement in statements}, {}
    by_value = cache(lambda: frozenset(theory.values()))  # a large network is slow to hash

    def reader(claim: Claim) -> Irrelevance:
        if id(claim) not in readers:
            readers[id(claim)] = Irrelevance(claim)
        return readers[id(claim)]

    for position, step in enumerate(steps):
        tick()
        try:
            require(all(0 <= p < position for p in step.premises), "it cites a step that is not before it")
            cited = filter(None, (step.source, *step.support, *step.facts))
            require(
                all(id(s) in theory or s in by_value() for s in cited),
                "it cites a statement that is not in the theory",
            )
            check_step(step, [steps[p] for p in step.premises], reader)
        except InvalidProof as error:
            raise InvalidProof(f"step {position + 1} does not follow: {error}") from None
    known = ranges(steps)
    if derivation.undefined:
        ends = [known.get(term, UNIT) for term in probabilities(derivation.expression)]
        require(any(map(is_empty, ends)), "the steps do not rule out a condition")
    else:
        claimed = Range(derivation.lower, derivation.upper)
        require(range_of(derivation.expression, known).within(claimed), "the steps give wider bounds")


def ranges(steps: Iterable[Step]) -> dict[Probability, Range]:
    """Return the narrowest range that the steps give to each of their terms."""
    ends: dict[Probability, list[Fraction]] = {}
    for step in steps:
        pair = ends.setdefault(step.term, [ZERO, ONE])
        pair[not step.from_below] = (max if step.from_below else min)(pair[not step.from_below], step.bound)
    return {term: Range(*pair) for term, pair in ends.items()}


def is_empty(ends: Range) -> bool:
    return ends.lower is not None and ends.upper is not None and ends.lower > ends.upper


def check_step(step: Step, premises: Sequence[Step], reader: Reader = Irrelevance) -> None:
    """Check one step, taking its premises and the statements that it cites as true."""
    require(step.law in _LAWS, f"there is no rule called {step.law!r}")
    if step.law in (Law.STATED, Law.SOLVED):
        _check_solved(step, premises)
    elif step.law == Law.IRRELEVANCE:
        _check_irrelevance(step, premises, reader)
    elif step.law == Law.ODDS:
        _check_odds(step, premises, reader)
    else:
        _check_combination(step, premises)


def _check_solved(step: Step, premises: Sequence[Step]) -> None:
    """Check a linear statement that is solved for the step's term, with every other term at its worst."""
    source = step.source
    if source is None or not isinstance(source.claim, Comparison | Fact):
        raise InvalidProof("it reads no statement about probabilities")
    if isinstance(source.claim, Fact):
        stated = step.term == Probability(source.claim.formula)
        return require(stated and (step.bound <= 1 if step.from_below else step.bound >= 1), "not stated")
    # A generated statement is dropped where a condition is impossible. Any other makes them all possible.
    in_force = not source.generated or set(conditions(source.claim)) <= {step.term.condition}
    require(in_force, "the statement may have been dropped")
    known, side = ranges(premises), 1 if step.from_below else -1
    for weights in inequalities(source.claim):
        own, most = weights.pop(step.term, ZERO), weights.pop(None, ZERO)
        for term, weight in weights.items():
            ends = known.get(term, UNIT) if term else UNIT
            most += weight * ((ends.upper if weight > 0 else ends.lower) or ZERO)
        if own * side > 0 and own * step.bound + most <= 0:
            return None
    raise InvalidProof("the statement does not give that bound")


def inequalities(claim: Comparison) -> list[Weights]:
    """Return the weighted sums that the claim's linear links make 0 or more."""
    found = []
    for left, relation, right in claim.links:
        with suppress(NotLinear):
            weights = affine(*_cross_multiplied(left, right))
            found += [weights] if "<" not in relation else []
            found += [{term: -weight for term, weight in weights.items()}] if ">" not in relation else []
    return found


def _cross_multiplied(left: Expression, right: Expression) -> tuple[Expression, Expression]:
    """A probability that is divided by is positive, so multiplying by it keeps the relation."""
    if isinstance(left, Quotient) and isinstance(left.denominator, Probability):
        return left.numerator, Product((right, left.denominator))
    if isinstance(right, Quotient) and isinstance(right.denominator, Probability):
        return Product((left, right.denominator)), right.numerator
    return left, right


def _source_and_premise(step: Step, premises: Sequence[Step]) -> tuple[Statement, Step]:
    if step.source is None or not premises:
        raise InvalidProof("it needs a statement and a premise")
    same = (premises[0].term.event, premises[0].from_below) == (step.term.event, step.from_below)
    require(same, "its premise bounds another event, or from the other side")
    return step.source, premises[0]


def _check_irrelevance(step: Step, premises: Sequence[Step], reader: Reader) -> None:
    source, premise = _source_and_premise(step, premises)
    require(
        step.bound <= premise.bound if step.from_below else step.bound >= premise.bound, "it is too strong"
    )
    own, other = conjuncts(step.term.condition), conjuncts(premise.term.condition)
    wide, narrow = sorted((own, other), key=len)
    require(reader(source.claim).shows(step.term.event, wide, narrow), "the statement does not give that")
    if len(other) > len(own):
        # The premise says nothing unless its narrower condition is possible.
        weight = Probability(premise.term.condition, step.term.condition)
        stated = [c for s in step.support if not s.generated for c in conditions(s.claim)]
        possible = ranges(premises[1:]).get(weight, UNIT).lower
        require(possible or any(set(narrow) <= set(conjuncts(c)) for c in stated), "it may rest on nothing")


def _check_odds(step: Step, premises: Sequence[Step], reader: Reader) -> None:
    source, prior = _source_and_premise(step, premises)
    if source.generated or not isinstance(source.claim, Comparison):
        raise InvalidProof("it reads no likelihood ratio that is sure to be in force")
    hypothesis = step.term.event if step.from_below else negate(step.term.event)
    before, after = (s.bound if s.from_below else 1 - s.bound for s in (prior, step))
    known = conjuncts(prior.term.condition)
    for ratio in filter(None, map(likelihood_ratio, inequalities(source.claim))):
        adds = {*known, *conjuncts(ratio.evidence)} == set(conjuncts(step.term.condition))
        sides = [conjuncts(side) for side in (hypothesis, negate(hypothesis))]
        carries = set(known) == set(ratio.context) or all(
            any(
                reader(s.claim).shows(ratio.evidence, ratio.context + side, known + side)
                for s in step.support
            )
            for side in sides
        )
        if adds and carries and ratio.hypothesis == hypothesis and 0 < before <= 1:
            in_favour = ratio.least * before
            if after <= in_favour / (in_favour + 1 - before):
                return
    raise InvalidProof("the statement does not give that bound")


# A gain within a term's condition: so much in any case, and so much more where its event holds.
type Gain = tuple[Probability, Fraction, Fraction]


def _check_combination(step: Step, premises: Sequence[Step]) -> None:
    require(len(step.multipliers) == len(premises), "each premise needs one multiplier")
    require(all(multiplier >= 0 for multiplier in step.multipliers), "a multiplier is negative")
    gains: list[Gain] = []
    for part, times in [(step, ONE), *zip(premises, [-m for m in step.multipliers], strict=True)]:
        weight = times if part.from_below else -times
        gains.append((part.term, -weight * part.bound, weight))
    holds = _holds_by_tables(gains, step) if step.whole is None else _holds_by_counting(gains, step.whole)
    require(holds, "its premises allow a value past its bound")


def _holds_by_tables(gains: list[Gain], step: Step) -> bool:
    facts = [certainty(fact.claim) for fact in step.facts]
    formulas = [f for term, _, _ in gains for f in (term.event, term.condition)] + [f for f in facts if f]
    require(all(facts), "it takes for granted a statement that is not certain")
    if step.opaque:
        # No name with a backtick can be written, and what holds for any atom holds for a formula.
        seen: dict[Formula, Formula] = {f: Atom("`", (str(n),)) for n, f in enumerate(step.opaque)}
        require(not set(seen.values()) & set(variables_of(formulas)), "an atom's name is not allowed")
        formulas = [_replaced(formula, seen) for formula in formulas]
    scope = variables_of(formulas)
    require(cell_count(scope) <= STEP_CELLS, "it is too wide to check")
    truth = TruthTables(scope)
    tables, worlds = [truth(formula) for formula in formulas], truth.everywhere
    for table in tables[2 * len(gains) :]:
        worlds &= table
    scale = lcm(*[number.denominator for gain in gains for number in gain[1:]])
    totals = {0: worlds}  # for each total so far, the worlds that have it
    for (_, base, weight), event, condition in zip(gains, tables[::2], tables[1::2], strict=False):
        low, more = [number.numerator * (scale // number.denominator) for number in (base, weight)]
        cases = (~condition, 0), (condition & ~event, low), (condition & event, low + more)
        before, totals = totals, {}
        for total, region in before.items():
            for case, gain in cases:
                if part := region & case:
                    totals[total + gain] = totals.get(total + gain, 0) | part
        require(len(totals) * max(truth.cells, 1 << 12) <= STEP_TABLE_BITS, "it is too wide to check")
    return min(totals, default=0) >= 0


def _replaced(formula: Formula, seen: dict[Formula, Formula]) -> Formula:
    if formula not in seen:
        seen[formula] = formula.with_children([_replaced(child, seen) for child in formula.children])
    return seen[formula]


def _holds_by_counting(gains: list[Gain], whole: Formula) -> bool:
    """Let the operands take any truth values. For each number that are true, the cheapest are the worst."""
    counted = tally(whole)
    if counted is None or len({term.condition for term, _, _ in gains}) != 1:
        return False
    operands, least, most = counted
    total, weights = ZERO, dict[Formula, Fraction]()
    for term, base, weight in gains:
        total += base
        event = term.event
        if isinstance(event, Not):
            total, event, weight = total + weight, event.operand, -weight
        weights[event] = weights.get(event, ZERO) + weight
    own, costs = weights.pop(whole, ZERO), []
    for operand in operands:
        if isinstance(operand, Not):
            weight = weights.pop(operand.operand, ZERO)
            total, cost = total + weight, -weight
        else:
            cost = weights.pop(operand, ZERO)
        costs.append(cost)
    for count, cost in enumerate([ZERO, *sorted(costs)]):
        total += cost
        if total + (own if least <= count <= most else 0) < 0:
            return False
    return not weights
