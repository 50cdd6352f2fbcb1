"""A row problem lays out a program on a diagram, as arrays."""

from collections.abc import Callable, Collection, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from plg.prover.methods.networks.credal import Changes, RowSets
from plg.prover.methods.networks.diagram import Array, Diagram, floating
from plg.prover.methods.networks.program import Ends, RowProgram
from plg.semantics.encoding.dag import Dag
from plg.semantics.encoding.linear import Feature
from plg.semantics.encoding.rows import binary_row
from plg.semantics.evidence.networks import Row
from plg.semantics.language.affine import ONE
from plg.semantics.language.formulas import TRUE, Atom
from plg.semantics.language.statements import Network
from plg.semantics.limits import Tick, search_gap


class RowProblem:
    def __init__(
        self,
        credal: RowSets,
        program: RowProgram,
        coins: dict[Atom, Ends],
        tick: Tick,
        free: Collection[int],
    ) -> None:
        """Only the `free` nodes keep their choices. The others stay at their most open rows."""
        self.credal, self.program, self._free = credal, program, credal.free.intersection(free)
        polytopes = [
            [(row,) for row in credal.inside.rows[node]]
            if node in credal.free and node not in self._free
            else table
            for node, table in enumerate(credal.vertices)
        ]
        dag = credal.dag
        if coins:
            dag = Dag(Network((*dag.nodes, *coins), dag.network.edges))
        tosses = [[tuple(map(binary_row, dict.fromkeys(ends)))] for ends in coins.values()]
        self._features = [program.numerator, program.denominator, *program.constraints]
        self._terms = list({formula: None for feature in self._features for formula, _ in feature.terms})
        self.diagram = Diagram(dag, [*polytopes, *tosses], self._terms, tick, sorted(free))
        self.functions = self.function_array(floating, float)  # numerator, denominator, and the constraints
        self.constraints = self.functions[2:]
        self.equations = np.array(list(program.constraints.values()), dtype=bool)
        self.is_ratio = program.denominator != Feature(((TRUE, ONE),))

    def function_array(self, convert: Callable[[Fraction], Any], kind: type) -> Array:
        place = {formula: number for number, formula in enumerate(self._terms)}
        array: Array = np.zeros((len(self._features), len(self._terms)), dtype=kind)
        for number, feature in enumerate(self._features):
            for formula, weight in feature.terms:
                array[number, place[formula]] = convert(weight)
        return array

    def objective(self, terms: Array, sign: int) -> Array:
        """Return the signed objective for each of the batch, and -inf where it is not defined."""
        above, below = sign * terms @ self.functions[0], terms @ self.functions[1]
        values: Array = np.divide(above, below, out=np.full(len(terms), -np.inf), where=below > 0)
        return values

    def threshold(self, value: Fraction, loose: bool = False) -> Fraction:
        """Return a short decimal a little above the value. Proving it makes a model of that value tight."""
        step = search_gap(value) / (Fraction(5, 4) if loose else 20) if value else Fraction(0)
        weights = self.functions[0]
        if weights.min() < 0 < weights.max():  # terms cancel, and rounding is relative to their size
            step = max(step, Fraction(abs(weights).sum()) / 10**11)
        if not step:
            return value
        unit = Fraction(10) ** (
            (step.numerator.bit_length() - step.denominator.bit_length()) * 30103 // 100000 - 1
        )
        return (value + step) // unit * unit

    def changes(self, rows: Sequence[Row]) -> Changes:
        """Return the given rows by their place in the network, for the nodes that have a choice."""
        places = zip(self.diagram.places, rows, strict=True)
        return {place: row for place, row in places if place[0] in self._free}


def rational(number: Fraction) -> Any:
    """Return a number for exact arrays, where `Fraction` is slow."""
    from flint import fmpq

    return fmpq(number.numerator, number.denominator)


def fraction(number: Any) -> Fraction:
    return Fraction(int(number.numerator), int(number.denominator))
