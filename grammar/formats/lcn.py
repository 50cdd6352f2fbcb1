"""Logical Credal Networks (.lcn), after Marinescu et al. 2022.

A sentence is `label: low <= P(φ | ψ) <= high`, and perhaps `; True` or `; False`. Each atom of ψ is a parent
of each atom of φ, and unless the flag is true the atoms of φ are then each other's parents too. An atom is
independent, given its parents, of all that it cannot reach by a path that avoids them.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator
from fractions import Fraction
from graphlib import CycleError, TopologicalSorter

from plg.grammar.numbers import TOO_LONG, number_value
from plg.grammar.source import MOST_ERRORS, Source, raise_all
from plg.grammar.spelling import quote
from plg.semantics import limits
from plg.semantics.errors import InputError, Note
from plg.semantics.language import formulas as f
from plg.semantics.language.expressions import Number, Probability
from plg.semantics.language.statements import Comparison, Network, Relation, SetIndependence, Statement
from plg.semantics.language.theory import Theory

type Parents = dict[f.RandomVariable, dict[f.RandomVariable, None]]

_LINE = re.compile(r"(?m)^[^\S\n]*+(?=[^#\n])(?:([^\s:#`]++)[^\S\n]*+:)?(.*)")
_TOKEN = re.compile(
    r"""#.*|(<=|[0-9]*\.?[0-9]++\.?(?:[eE][-+]?[0-9]{1,9})?(?!\w)|\w[\w.-]*|"[^"]+"|'[^']+'|\S)"""
)
_NUMBER = re.compile(r"([0-9]+\.?|[0-9]*\.[0-9]+)([eE][-+]?[0-9]{1,9})?")
_CHOICE = re.compile(r"(?im)^[^\S\n]*#[^\S\n]*plg:[^\S\n]*true means (in)?dependent\b")
_REVERSED = (
    "IBM/LCN has reversed the meaning of the flag, which bears on this event's atoms. Here `True` "
    "keeps its older meaning, that they are independent. To choose, add the line `# plg: True means "
    "independent`, or `# plg: True means dependent` for the newer meaning"
)
_SHAPE = "a sentence looks like `s1: 0.1 <= P(a | b) <= 0.2`"
_CONSTANTS = {**dict.fromkeys(("true", "1", "⊤"), f.TRUE), **dict.fromkeys(("false", "0", "⊥"), f.FALSE)}
# Loosest first. The first three take two operands at a time, from the left.
_CONNECTIVES: list[tuple[tuple[str, ...], Callable[..., f.Formula]]] = [
    (("nor", "†", "↓"), lambda a, b: f.Not(f.Or((a, b)))),
    (("xnor", "=", "↔"), f.Iff),
    (("nand", "/", "↑"), lambda a, b: f.Not(f.And((a, b)))),
    (("or", "∨"), lambda *operands: f.Or(operands)),
    (("xor", "^", "⊕"), lambda *operands: f.Xor(operands)),
    (("and", "&", "∧"), lambda *operands: f.And(operands)),
]
_LEVELS = {word: level for level, (words, _) in enumerate(_CONNECTIVES) for word in words}
_PAIRWISE = 3
_NEGATIONS = ("not", "!", "¬")


def read(text: str, file: str) -> Theory:
    source = Source(unicodedata.normalize("NFC", text), file)
    statements: list[Statement] = []
    errors: list[InputError] = []
    labels: set[str] = set()
    parents: Parents = {}
    links = 0
    choice = _CHOICE.search(source.text)
    notes: list[Note] = []
    for line in _LINE.finditer(source.text):
        span = source.span(line.start(1) if line[1] else line.start(2), line.end())
        try:
            if line[1] and (line[1] in labels or not line[1].isprintable()):
                fault = "is used twice" if line[1] in labels else "holds a control character"
                raise InputError(f"the label {quote(line[1])} {fault}", span, "give this sentence another")
            labels.add(line[1])
            claim, term, older, newer = _Sentence(source, *line.span(2)).read()
        except InputError as error:
            errors.append(error)
            if len(errors) == MOST_ERRORS:
                break
            continue
        statements.append(Statement(claim, line[1], True, span))
        coupled = newer if choice and not choice[1] else older
        if older != newer and len(term.event.variables) > 1 and not choice and not notes:
            notes.append(Note(_REVERSED, span))
        above = (*term.condition.variables, *(term.event.variables if coupled else ()))
        links += len(above) * len(term.event.variables)
        if len(statements) > limits.GROUND_STATEMENTS or links > limits.GROUND_FORMULA_NODES:
            raise InputError("this file is past the limit on the size of a theory", span, "split it")
        for atom in f.variables_of((term.condition, term.event)):
            parents.setdefault(atom, {})
        for atom in term.event.variables:
            parents[atom].update({other: None for other in above if other != atom})
    raise_all(errors)
    if not statements:
        raise InputError(f"{file} has no sentence", None, _SHAPE)
    return Theory(
        (*[Statement(claim) for claim in _independences(parents, file)], *statements), notes=tuple(notes)
    )


def _independences(parents: Parents, file: str) -> Iterator[Network | SetIndependence]:
    """Without cycles, the Markov condition is that of a Bayesian network."""
    try:
        nodes = tuple(TopologicalSorter(parents).static_order())
    except CycleError:
        yield from _cyclic(parents, file)
    else:
        if len(nodes) > 1:
            yield Network(nodes, tuple([(parent, child) for child in nodes for parent in parents[child]]))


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


class _Sentence:
    def __init__(self, source: Source, start: int, end: int) -> None:
        self._source = source
        self._tokens = (match for match in _TOKEN.finditer(source.text, start, end) if match[1])
        self._next, self._place = "", (start, start)
        self._take()

    def _take(self) -> str:
        taken, match = self._next, next(self._tokens, None)
        self._next, self._place = (match[1], match.span()) if match else ("", (self._place[1],) * 2)
        return taken

    def _skip(self, *words: str) -> bool:
        return self._next.lower() in words and bool(self._take())

    def _error(self, message: str, remedy: str = _SHAPE) -> InputError:
        return InputError(message, self._source.span(*self._place), remedy)

    def _unexpected(self, wanted: str) -> InputError:
        if not self._next.isprintable():
            return self._error("there is a control character here", "remove it")
        remedy = {
            ",": "write decimals with a point, and a conjunction with `and`",
            "|": "`|` only means given; write a disjunction with `or`",
        }.get(self._next, _SHAPE)
        return self._error(
            f"expected {wanted}, but found {quote(self._next) if self._next else 'no more'}", remedy
        )

    def _expect(self, *words: str) -> None:
        if not self._skip(*words):
            raise self._unexpected(f"`{words[0].upper()}`")

    def read(self) -> tuple[Comparison, Probability, bool, bool]:
        """Return the claim, its term, and whether the older and the newer reading link its event's atoms."""
        low = self._number()
        self._expect("<=", "≤")
        self._expect("p")
        self._expect("(")
        event, conditional = self._formula(0, 0), self._skip("|")
        term = Probability(event, self._formula(0, 0) if conditional else f.TRUE)
        self._expect(")")
        self._expect("<=", "≤")
        place, high, flag = self._place, self._number(), False
        if high < low:
            raise InputError("the interval is empty", self._source.span(*place), "put the lower end first")
        if self._skip(";") and self._next:
            if self._skip("tau"):
                self._expect("=")
            flag = self._next.lower() == "true"
            if not self._skip("true", "false"):
                raise self._unexpected("`True` or `False`")
        if self._next:
            raise self._unexpected("the end of the line")
        claim = Comparison((Number(low), term, Number(high)), (Relation.AT_MOST, Relation.AT_MOST))
        return claim, term, conditional and not flag, flag

    def _number(self) -> Fraction:
        if not _NUMBER.fullmatch(self._next):
            raise self._unexpected("a probability")
        value = number_value(self._next)
        if value is None or value > 1:
            raise self._error(
                TOO_LONG if value is None else "a probability is at most 1", "correct the number"
            )
        self._take()
        return value

    def _formula(self, loosest: int, depth: int) -> f.Formula:
        formula = self._operand(depth)
        while (level := _LEVELS.get(self._next.lower(), -1)) >= loosest:
            (words, join), operands = _CONNECTIVES[level], [formula]
            while (level >= _PAIRWISE or len(operands) < 2) and self._skip(*words):
                operands.append(self._formula(level + 1, depth + 1))
            formula = join(*operands)
            self._check_depth(formula.depth)
        return formula

    def _operand(self, depth: int) -> f.Formula:
        self._check_depth(depth)
        if self._skip(*_NEGATIONS):
            return f.Not(self._operand(depth + 1))
        if self._skip("("):
            formula = self._formula(0, depth + 1)
            self._expect(")")
            return formula
        word, quoted = self._next, len(self._next) > 2 and self._next[0] in "\"'"
        if word.lower() in _CONSTANTS:
            return _CONSTANTS[self._take().lower()]
        named = quoted or (re.match(r"\w", word) and word.lower() not in _LEVELS)
        if not named or "`" in word or not word.isprintable():
            raise self._unexpected("an atom")
        self._take()
        return f.Atom(word[1:-1] if quoted else word)

    def _check_depth(self, depth: int) -> None:
        if depth > limits.NESTING:
            raise self._error(
                f"this is nested deeper than the limit of {limits.NESTING}", "simplify the formula"
            )
