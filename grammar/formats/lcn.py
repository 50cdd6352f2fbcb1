"""This module reads Logical Credal Networks (.lcn), after Marinescu et al. 2022.

A sentence is `label: low <= P(φ | ψ) <= high`, and perhaps `; True` or `; False`. Each atom of ψ is a parent
of each atom of φ, and unless the flag is true the atoms of φ are then each other's parents too. An atom is
independent, given its parents, of all that it cannot reach by a path that avoids them.
"""

import re
from collections.abc import Iterator
from fractions import Fraction
from graphlib import CycleError
from typing import Any

from lark import Token

from plg.grammar.formats.reading import FormatReader, network_of
from plg.grammar.numbers import TOO_LONG, number_value
from plg.grammar.spelling import quote
from plg.semantics import limits
from plg.semantics.errors import InputError, Note
from plg.semantics.language import formulas as f
from plg.semantics.language.expressions import Number, Probability
from plg.semantics.language.statements import Comparison, Network, Relation, SetIndependence, Statement
from plg.semantics.language.theory import Theory

type Parents = dict[f.RandomVariable, dict[f.RandomVariable, None]]

_CHOICE = re.compile(r"(?im)^[^\S\n]*#[^\S\n]*plg:[^\S\n]*true means (in)?dependent\b")
_REVERSED = (
    "IBM/LCN has reversed the meaning of the flag, which bears on this event's atoms. Here `True` "
    "keeps its older meaning, that they are independent. To choose, add the line `# plg: True means "
    "independent`, or `# plg: True means dependent` for the newer meaning"
)
_SHAPE = "a sentence looks like `s1: 0.1 <= P(a | b) <= 0.2`"
_WANTED = {
    "QUOTED": ("an atom", _SHAPE),
    "NUMBER": ("a probability", _SHAPE),
    "NAME": ("`True` or `False`", _SHAPE),
    "_AT_MOST": ("`<=`", _SHAPE),
    "_P": ("`P(`", _SHAPE),
    "RPAR": ("a connective or `)`", _SHAPE),
    "$END": ("the end of the line", _SHAPE),
}
_SLIPS = {
    ",": ("a comma cannot stand here", "write decimals with a point, and a conjunction with `and`"),
    "|": ("`|` only means given, and cannot stand here", "write a disjunction with `or`"),
}
_CONSTANTS = {"true": f.TRUE, "1": f.TRUE, "false": f.FALSE, "0": f.FALSE}


def read(text: str, file: str) -> Theory:
    reader = _LcnReader(text, file)
    reader.read(reader.lines())
    if not reader.statements:
        raise InputError(f"{file} has no sentence", None, _SHAPE)
    independences = map(Statement, _independences(reader.parents, file))
    return Theory((*independences, *reader.statements), notes=tuple(reader.notes))


class _LcnReader(FormatReader):
    lexer = "basic"  # the contextual lexer would read `a order` as `a or der`

    def __init__(self, text: str, file: str) -> None:
        super().__init__(text, file, "lcn.lark", _WANTED, _SLIPS)
        self.parents: Parents = {}
        self._choice = _CHOICE.search(self.source.text)
        self._labels: set[str] = set()
        self._link_count = 0

    def start(self, parts: list[Any]) -> None:
        label, low, event, condition, high, flag = parts
        name, lower, upper = label and self._label(label), self._number(low), self._number(high)
        if upper < lower:
            raise self.error(high, "the interval is empty", "put the lower end first")
        if flag and flag.lower() not in ("true", "false"):
            raise self.error(flag, f"expected `True` or `False`, but found {quote(flag)}", _SHAPE)
        term = Probability(event, condition or f.TRUE)
        claim = Comparison((Number(lower), term, Number(upper)), (Relation.AT_MOST, Relation.AT_MOST))
        self.add(Statement(claim, name, True, self.line_span()))
        is_true = bool(flag) and flag.lower() == "true"
        self._link(term, older=condition is not None and not is_true, newer=is_true)

    def _label(self, token: Token) -> str:
        label = token[:-1].rstrip()
        if label in self._labels or not label.isprintable():
            fault = "is used twice" if label in self._labels else "holds a control character"
            raise self.error(token, f"the label {quote(label)} {fault}", "give this sentence another")
        self._labels.add(label)
        return label

    def _number(self, token: Token) -> Fraction:
        value = number_value(token)
        if value is None or value > 1:
            message = TOO_LONG if value is None else "a probability is at most 1"
            raise self.error(token, message, "correct the number")
        return value

    def _link(self, term: Probability, older: bool, newer: bool) -> None:
        """Add a term's arrows. `older` and `newer` say whether each reading links its event's atoms."""
        below = term.event.variables
        if older != newer and len(below) > 1 and not self._choice and not self.notes:
            self.notes.append(Note(_REVERSED, self.line_span()))
        is_coupled = newer if self._choice and not self._choice[1] else older
        above = (*term.condition.variables, *(below if is_coupled else ()))
        self._link_count += len(above) * len(below)
        self.check_size(self._link_count, limits.GROUND_FORMULA_NODES, "links between atoms")
        for atom in term.condition.variables:
            self.parents.setdefault(atom, {})
        for atom in below:
            self.parents.setdefault(atom, {}).update({other: None for other in above if other != atom})

    def atom(self, tokens: list[Token]) -> f.Formula:
        return _CONSTANTS.get(tokens[0].lower()) or super().atom(tokens)

    def negation(self, operands: list[f.Formula]) -> f.Formula:
        return self.nested(f.Not(*operands))

    def nor(self, operands: list[f.Formula]) -> f.Formula:
        return self.negation([self.disjunction(operands)])

    def nand(self, operands: list[f.Formula]) -> f.Formula:
        return self.negation([self.conjunction(operands)])


def _independences(parents: Parents, file: str) -> list[Network | SetIndependence]:
    """Return what the graph implies. Without cycles, the Markov condition is that of a Bayesian network."""
    try:
        return [network_of(parents)] if len(parents) > 1 else []
    except CycleError:
        return [*_cyclic(parents, file)]


def _cyclic(parents: Parents, file: str) -> Iterator[SetIndependence]:
    if len(parents) * (len(parents) + sum(map(len, parents.values()))) > 10 * limits.GROUND_FORMULA_NODES:
        raise InputError(f"{file} has cycles, and too many atoms to list its independences", None, "split it")
    children: dict[f.RandomVariable, list[f.RandomVariable]] = {atom: [] for atom in parents}
    for child, above in parents.items():
        for parent in above:
            children[parent].append(child)
    listed = set()
    for atom, given in parents.items():
        near, pending = {atom, *given}, [atom]
        while pending:
            below = [child for child in children[pending.pop()] if child not in near]
            near.update(below)
            pending += below
        others = tuple([other for other in parents if other not in near])
        if others and (others, (atom,), frozenset(given)) not in listed:
            listed.add(((atom,), others, frozenset(given)))
            yield SetIndependence(((atom,), others), tuple(given))
