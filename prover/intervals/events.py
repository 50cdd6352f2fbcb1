"""An event is a formula up to equivalence under the background facts, with a short wording to show.

An event is a decision diagram, so equal events are equal ints. A wide formula counts as a fresh atom,
which can hide an equivalence but never invents one, and keeps every diagram small.
"""

from collections.abc import Iterable, Sequence
from functools import reduce

from plg.prover.intervals import tuning
from plg.semantics.encoding.binary_diagrams import ALWAYS, NEVER, Diagrams
from plg.semantics.language import formulas as f
from plg.semantics.language.formulas import FALSE, TRUE, Formula, RandomVariable, negate


def bits(variables: Iterable[RandomVariable]) -> int:
    return sum([(variable.size - 1).bit_length() for variable in variables])


class Events:
    def __init__(self, facts: Sequence[Formula] = ()) -> None:
        self._diagrams = Diagrams()
        self._tests: dict[RandomVariable | Formula, tuple[list[int], int]] = {}
        self._next_bit = 1
        self.opaque: set[Formula] = set()
        self._care = ALWAYS
        self._forget()
        care = reduce(self._diagrams.both, map(self.of, facts), ALWAYS)
        self._care = ALWAYS if care == NEVER else care  # facts that clash are left to other engines
        self._forget()

    def _forget(self) -> None:
        self._events: dict[Formula, tuple[int, int, int]] = {}  # the event, its bits and its length
        self._named: dict[int, tuple[int, Formula]] = {ALWAYS: (0, TRUE), NEVER: (0, FALSE)}
        self._parts: dict[int, tuple[int, int]] = {}
        self._bits: dict[int, int] = {ALWAYS: 0}

    def of(self, formula: Formula) -> int:
        return (self._events.get(formula) or f.fold(formula, self._read, self._events))[0]

    def both(self, a: int, b: int) -> int:
        event = self._diagrams.both(a, b)
        if abs(event) not in self._bits:
            self._bits[abs(event)] = self._bits[abs(a)] | self._bits[abs(b)]
            self._parts[event] = a, b
        return event

    def implies(self, a: int, b: int) -> bool:
        return self._diagrams.both(a, -b) == NEVER

    def width(self, *events: int) -> int:
        """Return how many bits the events' formulas mention together."""
        mask = 0
        for event in events:
            mask |= self._bits[abs(event)]
        return mask.bit_count()

    def formula(self, event: int) -> Formula:
        if event in self._named:
            return self._named[event][1]
        if -event in self._named:
            return self._negated(self._named[-event][1])
        if event in self._parts:
            return self._joined(f.And, [self.formula(part) for part in self._parts[event]], ALWAYS)
        return self._joined(f.Or, [self.formula(-part) for part in self._parts[-event]], ALWAYS)

    def conjunction(self, parts: Sequence[Formula]) -> Formula:
        """Join exactly these conjuncts, for a check that reads them."""
        return self._known(f.And(tuple(parts))) if len(parts) > 1 else parts[0] if parts else TRUE

    def _left_whole(self, formula: Formula) -> bool:
        """Shared subformulas can make a narrow formula very long, and too slow to rewrite."""
        self.of(formula)
        return formula in self.opaque or self._events[formula][2] > tuning.REWRITTEN_LENGTH

    def _negated(self, formula: Formula) -> Formula:
        """Move `not` inward, unless that leaves a plain conjunction less plain."""
        if self._left_whole(formula):
            return negate(formula)
        if isinstance(formula, f.Or):
            return self._joined(f.And, [self._negated(part) for part in formula.operands], ALWAYS)
        if isinstance(formula, f.Implies):
            return self._joined(f.And, [formula.left, self._negated(formula.right)], ALWAYS)
        if isinstance(formula, f.And) and any(part.children for part in formula.operands):
            return self._joined(f.Or, [self._negated(part) for part in formula.operands], ALWAYS)
        return negate(formula)

    def simplified(self, formula: Formula, given: int) -> Formula:
        """Return the formula without the parts that `given` settles."""
        event = self.of(formula)
        if self.implies(given, event) or self.implies(given, -event):
            return formula
        if isinstance(formula, f.Not):
            return negate(self.simplified(formula.operand, given))
        if self._left_whole(formula):
            return formula
        if isinstance(formula, f.And | f.Or):
            parts = [self.simplified(part, given) for part in formula.operands]
            return self._joined(type(formula), parts, given)
        for part in formula.children:
            for shorter in (part, negate(part)):
                if self._diagrams.both(given, self.of(shorter)) == self._diagrams.both(given, event):
                    return self.simplified(shorter, given)
        return formula

    def operands(self, connective: type[f.Connective], formula: Formula) -> list[Formula]:
        """Return the formula as a flat conjunction or disjunction, with wide formulas left whole."""
        if type(formula) is not connective or self._left_whole(formula):
            return [formula]
        return [part for child in formula.children for part in self.operands(connective, child)]

    def _joined(self, connective: type[f.Connective], parts: list[Formula], given: int) -> Formula:
        """Join the parts, leaving out each that adds nothing to the others."""
        sign = 1 if connective is f.And else -1
        kept = list(dict.fromkeys([piece for part in parts for piece in self.operands(connective, part)]))
        for part in kept[::-1]:
            others = [sign * self.of(other) for other in kept if other is not part]
            if others and self.implies(reduce(self._diagrams.both, others, given), sign * self.of(part)):
                kept.remove(part)
        return kept[0] if len(kept) == 1 else self._known(connective(tuple(kept)))

    def _known(self, joined: Formula) -> Formula:
        """A formula that we put together must not turn opaque: it stands for an event that we have."""
        if joined not in self._events:
            f.fold(joined, lambda node, below: self._read(node, below, tuning.TERM_BITS * 2), self._events)
        return joined

    def _read(
        self, node: Formula, below: list[tuple[int, int, int]], widest: int = tuning.FORMULA_BITS
    ) -> tuple[int, int, int]:
        mask, length = 0, 1
        for _, part_mask, part_length in below:
            mask, length = mask | part_mask, length + part_length
        if isinstance(node, f.Atom | f.Equals):
            event, mask = self._outcome(node.variables[0], node.variables[0].size, node.index)
        elif len(below) > 1 and (mask.bit_count() > widest or node in self.opaque):
            self.opaque.add(node)
            event, mask = self._outcome(node, 2, 1)
        else:
            event = self._diagrams.connect(node, [part[0] for part in below])
        if event not in self._named or length < self._named[event][0]:
            if -event not in self._named or length < self._named[-event][0]:
                self._bits[abs(event)] = mask
            if -event not in self._named or length <= self._named[-event][0] + 1:
                self._named[event] = length, node
        return event, mask, length

    def _outcome(self, variable: RandomVariable | Formula, size: int, value: int) -> tuple[int, int]:
        """Each test halves the values, so that every pattern of bits is exactly one value."""
        if variable not in self._tests:
            count = (size - 1).bit_length()
            mask = self._next_bit * ((1 << count) - 1)
            self._tests[variable] = [self._diagrams.fresh() for _ in range(count)], mask
            self._next_bit <<= count
        tests, mask = self._tests[variable]
        event = ALWAYS
        for test in tests:
            if size > 1:
                half = size // 2
                event = self._diagrams.both(event, test if value >= half else -test)
                size, value = (size - half, value - half) if value >= half else (half, value)
        return self._diagrams.constrain(event, self._care), mask
