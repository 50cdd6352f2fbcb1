"""This module checks models, witnesses, countermodels and bounds that are given as conditional tables."""

from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from itertools import product
from math import prod

from plg.semantics.checker.claims import compares
from plg.semantics.checker.evidence import Established
from plg.semantics.checker.extensions.polytrees import polytree_range
from plg.semantics.encoding.dag import Dag, ancestry
from plg.semantics.encoding.rows import RowReading, binary_row
from plg.semantics.encoding.separation import IndependenceClaim, factorises, separation, shows
from plg.semantics.encoding.tables import Distribution, Tables
from plg.semantics.errors import InvalidProof, TooWide, require
from plg.semantics.evidence.answers import Evidence
from plg.semantics.evidence.graphoid import Items, Separation
from plg.semantics.evidence.networks import (
    NetworkBounds,
    NetworkCountermodel,
    NetworkModel,
    NetworkWitness,
    Row,
)
from plg.semantics.language.affine import ONE, ZERO
from plg.semantics.language.expressions import Expression, Probability
from plg.semantics.language.formulas import Formula, conjoin, negate
from plg.semantics.language.ranges import Range
from plg.semantics.language.statements import Comparison, Network, Statement, mentioned
from plg.semantics.limits import Tick, untimed

type NetworkEvidence = NetworkModel | NetworkWitness | NetworkBounds | NetworkCountermodel

NETWORK_ROWS = 1 << 21
_MOST_CELLS = 1 << 12  # joint values of one side of an independence


def establish(known: Established, evidence: NetworkEvidence) -> None:
    """Check the evidence against all the parts of the theory that its network touches."""
    held = evidence.model if isinstance(evidence, NetworkWitness | NetworkCountermodel) else evidence
    premises, dag = known.premises, Dag(held.network)
    require(sum(dag.row_counts) <= NETWORK_ROWS, "the network's tables are too large")
    parts = premises.touching(dag.nodes)
    statements = [statement for part in sorted(parts) for statement in premises.parts[part]]
    if (key := (NetworkChecker, frozenset(parts))) not in premises.kept:
        premises.kept[key] = NetworkChecker(statements)
    premises.kept[key].check(evidence, known.tick)
    match evidence:
        case NetworkBounds(expression, lower, upper):
            premises.require_in_force(statements)
            known.add_end(expression, False, lower)
            known.add_end(expression, True, upper)
        case NetworkCountermodel(claim) if known.reaches(parts) and claim == known.target:
            known.decided.add(False)
        case NetworkWitness(expression, value) if known.reaches(parts):
            known.add_value(expression, value)
            if expression == known.target:
                return  # its model would only add a value between the ends, at the cost of working it out
    if isinstance(held, NetworkModel):
        known.add_model(parts, partial(_probability, Tables(dag, held.rows), known.tick))


def _probability(tables: Tables, tick: Tick, formula: Formula) -> Fraction:
    require(all(v in tables.dag.index for v in formula.variables), "an atom is not in the network")
    return tables.probability(formula, tick)


def check_network_evidence(statements: Sequence[Statement], evidence: Evidence) -> None:
    """Check that the evidence shows what it says of the statements' models."""
    try:
        NetworkChecker(statements).check(evidence)
    except TooWide:
        raise InvalidProof("the network is too entangled to evaluate") from None
    except (KeyError, ValueError, IndexError, TypeError) as error:
        raise InvalidProof(f"the network does not fit the theory: {error}") from None


class NetworkChecker:
    """This class keeps what it has read and checked, as several pieces of evidence often share a model."""

    def __init__(self, statements: Sequence[Statement]) -> None:
        self._statements = statements
        self._independences = [
            s.claim for s in statements if isinstance(s.claim, IndependenceClaim | Network)
        ]
        self._readings: list[RowReading] = []
        self._checked: tuple[NetworkModel, Tables] | None = None

    def reading(self, network: Network, tick: Tick = untimed) -> RowReading:
        for reading in self._readings:
            if reading.dag.network is network:
                return reading
        self._readings.append(RowReading(Dag(network), self._statements, tick))
        return self._readings[-1]

    def check(self, evidence: Evidence, tick: Tick = untimed) -> None:
        match evidence:
            case NetworkModel():
                self._model(evidence, tick)
            case NetworkWitness():
                self._witness(evidence, tick)
            case NetworkCountermodel():
                self._countermodel(evidence, tick)
            case NetworkBounds(expression, lower, upper, network):
                found = self.range_from_rows(network, expression, tick)
                require(found and found.within(Range(lower, upper)), "the rows do not give these bounds")
            case _:
                raise InvalidProof(f"{type(evidence).__name__} is not evidence about a network")

    def _model(self, model: NetworkModel, tick: Tick) -> Tables:
        if self._checked and self._checked[0] is model:
            return self._checked[1]
        reading = self.reading(model.network, tick)
        dag = reading.dag
        require(list(map(len, model.rows)) == dag.row_counts, "a table has the wrong number of rows")
        for table, size in zip(model.rows, dag.sizes, strict=True):
            tick()
            require(all(_is_distribution(row, size) for row in table), "a row is not a distribution")
        for claim in self._independences:
            if not shows(dag, claim):
                raise InvalidProof(f"the model's graph does not show {claim}")

        tables = Tables(dag, model.rows)
        positive = all(all(row) for table in model.rows for row in table)
        for (node, row), claims in reading.claims.items():
            for stated in claims:
                possible = positive or tables.reaches(stated.condition, tick)
                if not (possible and stated.holds(model.rows[node][row])):
                    raise InvalidProof(f"the model breaks {stated.source}")
        for (node, row), values in reading.forbidden.items():
            require(not any(model.rows[node][row][v] for v in values), "a row breaks a certain statement")
        broken = reading.loose and tables.probability(negate(conjoin(*reading.loose)), tick)
        require(not broken, "the model breaks a certain statement")
        for statement in reading.others:
            if not holds_in(tables, statement, tick):
                raise InvalidProof(f"the model breaks {statement}")
        self._checked = model, tables
        return tables

    def _witness(self, witness: NetworkWitness, tick: Tick) -> None:
        tables = self._model(witness.model, tick)
        if witness.limit is not None:
            tables = self._limit(tables, witness, tick)
        require(tables.value(witness.expression, tick) == witness.value, "the witness has another value")

    def _limit(self, start: Tables, witness: NetworkWitness, tick: Tick) -> Tables:
        """Short of its end, the straight path to the limit keeps the same zeros, and consists of models."""
        reading, limit = self.reading(witness.model.network), witness.limit or ()
        dag, moved = reading.dag, set()
        require(list(map(len, limit)) == dag.row_counts, "a table has the wrong number of rows")
        for node, (before, after) in enumerate(zip(start.rows, limit, strict=True)):
            for row, (old, new) in enumerate(zip(before, after, strict=True)):
                if new is old or new == old:
                    continue
                moved.add(node)
                require(_is_distribution(new, dag.sizes[node]), "a row is not a distribution")
                kept = all(old) or all(was or not now for was, now in zip(old, new, strict=True))
                require(kept, "the limit is positive where the model is 0")
                for stated in reading.claims.get((node, row), ()):
                    if not stated.holds(new, weakly=True):
                        raise InvalidProof(f"the limit breaks {stated.source}")
        for statement in reading.others:
            require(
                moved.isdisjoint(reading.requisite(statement)), "the limit moves a row that others rest on"
            )
        return Tables(dag, limit)

    def _countermodel(self, evidence: NetworkCountermodel, tick: Tick) -> None:
        tables, whole, part = self._model(evidence.model, tick), separation(evidence.claim), evidence.part
        require((part.given, part.condition) == (whole.given, whole.condition), "the condition differs")
        left, right = part.groups
        fits = any(
            set(right) <= set(group) and set(left) <= {x for other in whole.groups[:place] for x in other}
            for place, group in enumerate(whole.groups)
        )
        require(fits, "the refuted independence is no part of the claim")
        require(not independent_in(tables, part, tick), "the independence holds in the model")

    def range_from_rows(self, network: Network, expression: Expression, tick: Tick) -> Range | None:
        """Return the range that the entries' intervals give, if they are points or form a polytree."""
        reading = self.reading(network, tick)
        dag = reading.dag

        def determined(node: int) -> bool:
            rows = range(dag.row_counts[node])
            return all(len(reading.forbidden.get((node, row), ())) == dag.sizes[node] - 1 for row in rows)

        if not factorises(self._independences, dag, determined):
            return None
        relevant = ancestry(dag.parents, dag.numbers(mentioned(expression)))
        ends = {node: [_ends(reading, node, row) for row in range(dag.row_counts[node])] for node in relevant}
        # The entries of a row that the certain statements rule out are never read.
        if all(
            low == high
            or (reading.certain and not reading.allows(tuple(zip(dag.parents[node], state, strict=True))))
            for node, table in ends.items()
            for state, (low, high) in zip(dag.states(node), table, strict=True)
        ):
            rows = tuple([tuple([low for low, _ in ends.get(node, ())]) for node in range(len(dag.nodes))])
            value = Tables(dag, rows).value(expression, tick)
            return None if value is None else Range(value, value)
        if not isinstance(expression, Probability):
            return None
        extremes = polytree_range(
            dag, lambda node: [(low[1], high[1]) for low, high in ends[node]], expression, tick
        )
        return Range(extremes[0][0], extremes[-1][0]) if extremes else None


def holds_in(tables: Tables, statement: Statement, tick: Tick) -> bool:
    """Return whether a comparison is defined and true."""
    assert isinstance(statement.claim, Comparison)
    return compares(statement.claim, lambda side: tables.value(side, tick))


def _is_distribution(row: Row, size: int) -> bool:
    above, below = 0, 1
    for entry in row:
        numerator, denominator = entry.as_integer_ratio()
        if numerator < 0:
            return False
        above, below = above * denominator + numerator * below, below * denominator
    return above == below and len(row) == size


def _ends(reading: RowReading, node: int, row: int) -> tuple[Row, Row]:
    """Return a lower and an upper bound for each entry of a row."""
    size = reading.dag.sizes[node]
    claims, never = reading.claims.get((node, row), ()), reading.forbidden.get((node, row), ())
    if size == 2 and len(claims) == 1 and claims[0].entry == 1 and not never:
        low, high = binary_row(claims[0].lower or ZERO), binary_row(claims[0].upper or ZERO)
        return (high[0], low[1]), (low[0], high[1])
    lows: list[Fraction] = [ZERO] * size
    highs = [ZERO if value in never else ONE for value in range(size)]
    for claim in claims:
        entry = claim.entry
        if entry is not None and claim.lower is not None and claim.upper is not None:
            lows[entry], highs[entry] = max(lows[entry], claim.lower), min(highs[entry], claim.upper)
    spare, excess = ONE - sum(lows), sum(highs) - ONE
    pairs = list(zip(lows, highs, strict=True))
    return tuple([max(lo, hi - excess) for lo, hi in pairs]), tuple([min(hi, lo + spare) for lo, hi in pairs])


def independent_in(tables: Distribution, part: Separation, tick: Tick) -> bool:
    """Return whether the two sides are independent in this one distribution."""
    left, right, given = (_cells(items) for items in (*part.groups, part.given))
    for state in given:
        condition = conjoin(state, part.condition)
        for first, second in product(left[1:], right[1:]):  # the equations for the first cells follow
            neither, second_only, first_only, both = tables.joint((first, second), condition, tick)
            if both * neither != first_only * second_only:
                return False
    return True


def _cells(items: Items) -> list[Formula]:
    outcomes = [(negate(item), item) if isinstance(item, Formula) else item.outcomes for item in items]
    if prod(map(len, outcomes)) > _MOST_CELLS:
        raise TooWide
    return [conjoin(*cell) for cell in product(*outcomes)]
