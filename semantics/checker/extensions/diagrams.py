"""This module checks bounds and models on a decision diagram, which it builds for itself."""

from collections.abc import Sequence
from fractions import Fraction
from math import lcm, prod

from plg.semantics.checker.evidence import Established
from plg.semantics.encoding.binary_diagrams import ALWAYS, NEVER, Diagrams
from plg.semantics.encoding.bit_programs import BitProgram, Form
from plg.semantics.encoding.bits import BitTheory
from plg.semantics.encoding.linear import indicator
from plg.semantics.errors import InvalidProof, require
from plg.semantics.evidence.diagrams import DiagramBound, DiagramModel, Policies
from plg.semantics.language.affine import ONE, ZERO
from plg.semantics.language.formulas import Atom, Formula, Implies, fold
from plg.semantics.language.statements import Relation
from plg.semantics.limits import Tick

type Means = dict[Atom | None, Fraction]  # the probability of each free bit, and 1 under None


def establish(known: Established, evidence: DiagramBound | DiagramModel) -> None:
    known.premises.require_in_force(evidence.statements)
    expression = known.expression if isinstance(evidence, DiagramBound) or evidence.for_query else None
    assumed = evidence.assumed if isinstance(evidence, DiagramModel) else ()
    key = establish, evidence.statements, evidence.order, expression, assumed
    if key not in known.premises.kept:
        program = BitProgram(BitTheory(evidence.statements, known.tick), expression, assumed)
        known.premises.kept[key] = _Worlds(program, evidence.order, known.tick)
    if isinstance(evidence, DiagramBound):
        _check_bound(known.premises.kept[key], evidence, known.tick)
        known.add_end(known.expression, evidence.upper, -evidence.bound if evidence.upper else evidence.bound)
    else:
        _add_model(known, known.premises.kept[key], evidence)


class _Worlds:
    """This is the diagram of a program's allowed worlds. Below the chances, each draw ends in a class."""

    def __init__(self, program: BitProgram, order: Sequence[int], tick: Tick) -> None:
        require(sorted(order) == list(range(len(program.bits))), "the order does not list each bit once")
        self.program, bits, diagrams = program, [program.bits[place] for place in order], Diagrams(tick)
        self.cut = sum([bit in program.theory.chances for bit in bits])
        self.chances, self.free = bits[: self.cut], bits[self.cut :]
        require(program.theory.chances.keys() >= set(self.chances), "the chances do not come first")
        variables: dict[Formula, int] = {bit: diagrams.fresh() for bit in bits}
        self.root = fold(program.allowed, lambda node, parts: _joined(diagrams, node, parts), variables)
        self.nodes: dict[int, tuple[int, int, int]] = {}  # the level from 0, and the low and high branches
        pending = [self.root]
        while pending:
            if abs(node := pending.pop()) != ALWAYS and node not in self.nodes:
                level, low, high = diagrams.branches(node)
                self.nodes[node] = int(level) - 1, low, high
                pending += low, high
        downward = sorted(self.nodes.items(), key=lambda item: item[1][0])
        self.upper = {node: test for node, test in downward if test[0] < self.cut}
        self.lower = {node: test for node, test in downward if test[0] >= self.cut}
        self.classes = {
            self.root,
            *[end for _, *ends in self.upper.values() for end in ends],
        } - self.upper.keys()
        require(NEVER not in self.classes, "the facts rule out some values of the independent events")

    def end_of(self, node: int, tests: dict[int, tuple[int, int, int]], values: int) -> int:
        """Follow the tests from a node. Bit `i` of `values` is that of level `i`."""
        while node in tests:
            level, *ends = tests[node]
            node = ends[values >> level & 1]
        return node


def _joined(diagrams: Diagrams, node: Formula, parts: list[int]) -> int:
    if not isinstance(node, Implies):
        parts.sort(key=lambda part: -diagrams.branches(part)[0])  # What lies lower is then not copied.
    return diagrams.connect(node, parts)


def _check_bound(worlds: _Worlds, proof: DiagramBound, tick: Tick) -> None:
    program = worlds.program
    for position, multiplier in proof.multipliers:
        require(
            multiplier >= 0 or program.rows[position].relation is Relation.EQUAL, "a multiplier is negative"
        )
    form = program.lagrangian(-1 if proof.upper else 1, proof.multipliers)
    for bit, weight in program.denominator.items():
        form[bit] = form.get(bit, ZERO) - proof.bound * weight
    leaves = _least_paths(worlds, form)
    cases = [[program.chance(bit)[:2] for bit in worlds.chances]]
    for level in proof.splits:
        tick()
        box = cases.pop()
        if level < 0:
            require(_least_expectation(worlds, leaves, box) >= 0, "the bound fails at some vertex")
        else:
            cases += [[*box[:level], (end, end), *box[level + 1 :]] for end in reversed(box[level])]
    require(not cases, "a case is missing")


def _least_paths(worlds: _Worlds, form: Form) -> dict[int, int]:
    """Return a positive multiple of the form's least value in each class."""
    scale = lcm(*[weight.denominator for weight in form.values()])
    costs = [int(form.get(bit, ZERO) * scale) for bit in worlds.free]
    # Each bit starts at its cheaper value, so a level that a path skips adds nothing.
    least = {ALWAYS: int(form.get(None, ZERO) * scale) + sum([min(cost, 0) for cost in costs])}
    for node, (level, low, high) in reversed(worlds.lower.items()):
        cost = costs[level - worlds.cut]
        least[node] = min([least[end] + max(c, 0) for end, c in ((low, -cost), (high, cost)) if end != NEVER])
    return {node: least[node] for node in worlds.classes}


def _least_expectation(worlds: _Worlds, leaves: dict[int, int], box: list[tuple[Fraction, Fraction]]) -> int:
    """Return a positive multiple of a lower bound, in which each node may take either end of its chance."""
    scales = [lcm(lower.denominator, upper.denominator) for lower, upper in box]
    ends = [[int(end * scale) for end in pair] for pair, scale in zip(box, scales, strict=True)]
    total = prod(scales)
    value = {node: leaf * total for node, leaf in leaves.items()}
    for node, (level, low, high) in reversed(worlds.upper.items()):
        rise = (value[high] - value[low]) // scales[level]  # It divides, as no lower node has this level.
        value[node] = value[low] + rise * ends[level][rise < 0]
    return value[worlds.root]


def _add_model(known: Established, worlds: _Worlds, model: DiagramModel) -> None:
    program, is_inside = worlds.program, True
    for bit, chance in zip(worlds.chances, model.point, strict=True):
        lower, upper, strict = program.chance(bit)
        require(lower <= chance <= upper, "a chance is outside its interval")
        is_inside &= not strict or lower < chance < upper
    # With no rows, every point inside the box has models, so those on its edge are limits of them.
    require(is_inside or not program.rows, "a chance is at an end that may be excluded")
    masses = _masses(worlds, model)
    means = _means(worlds, masses, model.policies, known.tick)
    inner = _means(worlds, masses, model.inside, known.tick) if model.inside else means
    for form, relation in program.rows:
        value, inner_value = _mean(form, means), _mean(form, inner)
        is_met = min(value, inner_value) >= 0 and (relation is not Relation.GREATER or inner_value > 0)
        require(value == inner_value == 0 if relation is Relation.EQUAL else is_met, "a statement is broken")
    parts = known.premises.within(model.statements)

    def measure(formula: Formula) -> Fraction:
        event = program.theory.formula(formula)
        flags = dict(program.flags)
        form = program.form(indicator(event))
        program.flags = flags
        if not form.keys() <= inner.keys():
            raise InvalidProof("the diagram does not hold this formula")
        return _mean(form, inner)

    if not model.for_query and is_inside:
        known.add_model(parts, measure)
    if model.for_query and known.reaches(parts) and (mass := _mean(program.denominator, means)):
        known.add_value(known.expression, _mean(program.numerator, means) / mass)


def _mean(form: Form, means: Means) -> Fraction:
    return sum([weight * means[bit] for bit, weight in form.items()], ZERO)


def _masses(worlds: _Worlds, model: DiagramModel) -> dict[int, int]:
    """Return the classes, in the order of the draws, with whole weights in proportion to their masses."""
    classes = [worlds.end_of(worlds.root, worlds.upper, draw) for draw in model.draws]
    require(sorted(classes) == sorted(worlds.classes), "the draws do not name each class once")
    mass = {worlds.root: prod([chance.denominator for chance in model.point])}
    for node, (level, low, high) in worlds.upper.items():
        whole, chance = mass.pop(node), model.point[level]
        taken = whole // chance.denominator * chance.numerator
        mass[high] = mass.get(high, 0) + taken
        mass[low] = mass.get(low, 0) + whole - taken
    return {node: mass[node] for node in classes}


def _means(worlds: _Worlds, masses: dict[int, int], policies: Policies, tick: Tick) -> Means:
    shares = [share for share, _ in policies]
    require(sum(shares) == 1 and min(shares) > 0, "the shares are not a distribution")
    scale = lcm(*[share.denominator for share in shares])
    weights: dict[int, int] = {}
    for share, policy in policies:
        tick()
        whole = int(share * scale)
        for (node, mass), world in zip(masses.items(), policy, strict=True):
            require(
                worlds.end_of(node, worlds.lower, world << worlds.cut) == ALWAYS, "a world is not allowed"
            )
            weights[world] = weights.get(world, 0) + whole * mass
    means: Means = {None: ONE}
    total = sum(weights.values())
    for place, bit in enumerate(worlds.free):
        means[bit] = Fraction(sum([weight for world, weight in weights.items() if world >> place & 1]), total)
    return means
