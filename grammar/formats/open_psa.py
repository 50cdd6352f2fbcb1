"""This module reads fault trees in the Open-PSA Model Exchange Format (.xml).

Gates and house events become `let` names, basic events become independent atoms, and each top gate a query.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from functools import cache, reduce
from operator import add, mul, sub, truediv
from typing import NamedTuple
from unicodedata import normalize

from plg.grammar.exponentials import TOO_STEEP, exp_range, outward
from plg.grammar.formats.xml_trees import Element, parse_xml
from plg.grammar.grounding import parse_number
from plg.grammar.numbers import TOO_LONG, fits, numeric_value
from plg.grammar.source import MOST_ERRORS, TooLarge, raise_all
from plg.grammar.spelling import did_you_mean, listing, quote
from plg.semantics import limits
from plg.semantics.errors import InputError, Note
from plg.semantics.language import formulas as f
from plg.semantics.language.affine import ONE, ZERO
from plg.semantics.language.expressions import Number, Probability
from plg.semantics.language.ranges import UNIT, Range
from plg.semantics.language.statements import Comparison, Independence, Query, Relation, Statement
from plg.semantics.language.theory import Theory

MISSION_TIME = "mission_time"
_YEAR = Fraction(8760)  # in hours; the format leaves the mission time to the tool
_REMARKS = ("label", "attributes")
_EVENTS = ("gate", "basic-event", "house-event")
_CONTAINERS = ("define-fault-tree", "define-component", "model-data")
_TRUTHS = {"true": True, "1": True, "false": False, "0": False}
_ARITHMETIC: dict[str, Callable[[Range, Range], Range]] = {"add": add, "sub": sub, "mul": mul, "div": truediv}
_OPERANDS = {"not": 1, "imply": 2, "neg": 1, "exp": 1, "exponential": 2}
_UNREAD = {
    "define-event-tree": "event trees",
    "define-initiating-event": "event trees",
    "define-initiating-event-group": "event trees",
    "define-consequence": "event trees",
    "define-consequence-group": "event trees",
    "define-rule": "event trees",
    "define-CCF-group": "common-cause groups",
    "define-substitution": "substitutions",
    "define-alignment": "alignments",
    "define-extern-library": "outside functions",
    "define-extern-function": "outside functions",
    "include": "included files",
}


class _Definition(NamedTuple):
    name: str  # a private one has its whole path
    kind: str
    element: Element
    path: str  # of its container, with a full stop after each name


def read(text: str, file: str, values: Mapping[str, Fraction]) -> Theory:
    root = parse_xml(normalize("NFC", text), file)
    if root.tag != "opsa-mef":
        raise root.error(f"plg reads XML only as Open-PSA, whose root is `opsa-mef`, not {quote(root.tag)}")
    reader = _OpenPsaReader(values)
    reader.gather(root, "", is_private=False)
    return reader.theory(root)


def _contents(element: Element) -> list[Element]:
    contents = [child for child in element.children if child.tag not in _REMARKS]
    if (wanted := _OPERANDS.get(element.tag, len(contents))) != len(contents):
        raise element.error(f"{quote(element.tag)} takes {wanted} operand{'s' * (wanted > 1)}")
    return contents


def _attribute(element: Element, name: str) -> str:
    if not (value := element.attributes.get(name, "").strip()):
        raise element.error(f"{quote(element.tag)} needs a `{name}`")
    if "`" in value or not value.isprintable():
        raise element.error(f"a `{name}` cannot hold a backtick or control character")
    return value


def _unread(element: Element, remedy: str) -> InputError:
    what = f"{_UNREAD[element.tag]} ({quote(element.tag)})" if element.tag in _UNREAD else quote(element.tag)
    return element.error(f"plg does not read {what} here", remedy)


def _truth(element: Element) -> bool:
    if (truth := _TRUTHS.get(_attribute(element, "value").lower())) is None:
        raise element.error("this value must be `true` or `false`")
    return truth


class _OpenPsaReader:
    def __init__(self, values: Mapping[str, Fraction]) -> None:
        self._given, self._values = values, dict[str, Fraction]()
        self._definitions: list[_Definition] = []
        # Events share one namespace and parameters another. A definition is under its name and its path.
        self._index: dict[tuple[bool, str], _Definition] = {}
        self._formulas: dict[str, f.Formula] = {}
        self._numbers: dict[str, Range] = {}
        self._used: set[str] = set()
        self._unrated: dict[str, Element] = {}
        self._reading: list[_Definition] = []
        self._errors: list[InputError] = []
        self._notes: list[Note] = []
        self._depth = self._size = 0
        self._parse_number = cache(parse_number)

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        """A fault in one definition does not hide those in the others."""
        try:
            yield
        except InputError as error:
            self._reading, self._depth = [], 0
            if all(known.span != error.span for known in self._errors):
                self._errors.append(error)
            if isinstance(error, TooLarge) or len(self._errors) == MOST_ERRORS:
                raise_all(self._errors)

    def gather(self, container: Element, path: str, is_private: bool) -> None:
        for element in _contents(container):
            role = element.attributes.get("role")
            hidden, kind = role == "private" if role else is_private, element.tag.removeprefix("define-")
            inner = None
            with self._reporting():
                if element.tag in _CONTAINERS:
                    inner = path if kind == "model-data" else f"{path}{_attribute(element, 'name')}."
                elif kind in (*_EVENTS, "parameter") and kind != element.tag:
                    name = _attribute(element, "name")
                    self._define(_Definition(path + name if hidden else name, kind, element, path), name)
                else:
                    raise _unread(element, "remove it to analyse the fault trees alone")
            if inner is not None:
                self.gather(element, inner, hidden)

    def _define(self, definition: _Definition, name: str) -> None:
        for key in (definition.name, definition.path + name):
            first = self._index.setdefault((definition.kind == "parameter", key), definition)
            if first is not definition:
                message = f"{quote(name)} is already defined on line {first.element.span.line}"
                raise definition.element.error(message, "remove or rename one of them")
        self._definitions.append(definition)
        if len(self._definitions) > limits.GROUND_STATEMENTS:
            message = f"this file passes the limit of {limits.GROUND_STATEMENTS:,} definitions"
            raise TooLarge(message, definition.element.span, "split it")

    def theory(self, root: Element) -> Theory:
        statements = []
        for definition in self._definitions:
            with self._reporting():
                if definition.kind == "parameter":
                    self._parameter(definition)
                elif (
                    isinstance(event := self._event(definition), f.Atom) and definition.kind == "basic-event"
                ):
                    statements += self._rate(event, definition)
        raise_all(self._errors)
        gates = {each.name: each.kind for each in self._definitions if each.kind in ("gate", "house-event")}
        atoms = tuple([formula for name, formula in self._formulas.items() if name not in gates])
        if not self._formulas:
            raise root.error("this file defines no gate or event")
        if len(atoms) > 1:
            statements.append(Statement(Independence(atoms), span=root.span))
        if self._unrated:
            message = f"this file gives no probability for {listing([*self._unrated])}"
            self._notes.append(Note(message, next(iter(self._unrated.values())).span))
        tops = [name for name, kind in gates.items() if kind == "gate" and name not in self._used]
        return Theory(
            tuple(statements),
            tuple([Query(Probability(self._formulas[top]), text=f"P({f.Atom(top)})") for top in tops]),
            definitions=tuple([item for item in self._formulas.items() if item[0] in gates]),
            values=tuple(self._values.items()),
            notes=tuple(self._notes),
        )

    def _rate(self, atom: f.Atom, definition: _Definition) -> list[Statement]:
        element = definition.element
        if (body := self._body(definition)) is None:
            self._unrated[atom.name] = element
            return []
        lower, upper = outward(value := self._number(body, definition.path))
        if not value.within(UNIT):
            raise body.error(f"a probability lies in [0, 1], and that of {quote(atom.name)} does not")
        if lower == upper:
            claim = Comparison((Probability(atom), Number(lower)), (Relation.EQUAL,))
        else:
            claim = Comparison((Number(lower), Probability(atom), Number(upper)), (Relation.AT_MOST,) * 2)
        return [Statement(claim, span=element.span)]

    def _body(self, definition: _Definition) -> Element | None:
        contents = _contents(definition.element)
        if len(contents) > 1 or (not contents and definition.kind in ("gate", "parameter")):
            raise definition.element.error(f"{quote(definition.name)} must hold one formula or expression")
        return contents[0] if contents else None

    def _find(self, reference: Element, path: str) -> _Definition | None:
        name, is_parameter = _attribute(reference, "name"), reference.tag == "parameter"
        kind = reference.attributes.get("type", reference.tag) if reference.tag == "event" else reference.tag
        found = self._index.get((is_parameter, path + name)) or self._index.get((is_parameter, name))
        if found is None and kind != "basic-event":
            known = [key for space, key in self._index if space == is_parameter]
            remedy = did_you_mean(name, known) or "define it in this file"
            raise reference.error(f"there is no {kind.replace('-', ' ')} {quote(name)}", remedy)
        if found and kind not in (found.kind, "event"):
            message = f"{quote(name)} is defined as a {quote(found.kind)}, not a {quote(kind)}"
            raise reference.error(message, f"write {quote(found.kind)} here")
        if found in self._reading:
            cycle = [each.name for each in self._reading[self._reading.index(found) :]]
            raise reference.error(f"these definitions form a cycle: {listing([*cycle, cycle[0]], ' -> ')}")
        return found

    def _enter(self, element: Element) -> None:
        """Each level costs a few frames of the stack, so a chain of mere references counts too."""
        self._depth += 1
        if self._depth > limits.NESTING:
            raise TooLarge(f"this is nested deeper than the limit of {limits.NESTING}", element.span)

    def _event(self, definition: _Definition) -> f.Formula:
        if definition.name not in self._formulas:
            formula: f.Formula = f.Atom(definition.name) if definition.kind == "basic-event" else f.FALSE
            if definition.kind != "basic-event" and (body := self._body(definition)):
                self._reading.append(definition)
                formula = self._formula(body, definition.path)
                self._reading.pop()
            self._formulas[definition.name] = formula
        return self._formulas[definition.name]

    def _formula(self, element: Element, path: str) -> f.Formula:
        if element.tag == "constant":
            return f.Constant(_truth(element))
        if element.tag not in (*_EVENTS, "event"):
            return self._connective(element, path)
        if (found := self._find(element, path)) is None:
            self._unrated.setdefault(name := _attribute(element, "name"), element)
            return self._formulas.setdefault(name, f.Atom(name))
        self._used.add(found.name)
        is_alias = bool(self._reading) and element in self._reading[-1].element.children
        if is_alias:
            self._enter(element)
        formula = self._event(found)
        self._depth -= is_alias
        return formula

    def _connective(self, element: Element, path: str) -> f.Formula:
        self._enter(element)
        operands = tuple([self._formula(child, path) for child in _contents(element)])
        self._depth -= 1
        formula = self._joined(element, operands)
        self._size += sum(map(f.reference_size, operands))
        if formula.depth > limits.NESTING:
            raise TooLarge(f"this is nested deeper than the limit of {limits.NESTING}", element.span)
        if self._size > limits.GROUND_FORMULA_NODES:
            message = f"this file passes the limit of {limits.GROUND_FORMULA_NODES:,} atoms and connectives"
            raise TooLarge(message, element.span, "split it")
        return formula

    def _joined(self, element: Element, operands: tuple[f.Formula, ...]) -> f.Formula:
        def count(name: str) -> int:
            if not (text := _attribute(element, name)).isdecimal() or len(text) > 9:
                raise element.error(f"`{name}` must be a whole number, 0 or more")
            return int(text)

        def chain(kind: type[f.Connective]) -> f.Formula:
            return kind(operands) if len(operands) > 1 else operands[0]

        makers: dict[str, Callable[[], f.Formula]] = {
            "and": lambda: chain(f.And),
            "or": lambda: chain(f.Or),
            "xor": lambda: chain(f.Xor),
            "not": lambda: f.Not(*operands),
            "nand": lambda: f.Not(chain(f.And)),
            "nor": lambda: f.Not(chain(f.Or)),
            "iff": lambda: reduce(f.Iff, operands),
            "imply": lambda: f.Implies(*operands),
            "atleast": lambda: f.Count(operands, count("min"), len(operands)),
            "cardinality": lambda: f.Count(operands, count("min"), count("max")),
        }
        if element.tag not in makers:
            raise _unread(element, f"a gate is one of {', '.join(makers)}")
        if not operands:
            raise element.error(f"{quote(element.tag)} needs an operand")
        return makers[element.tag]()

    def _parameter(self, definition: _Definition) -> Range:
        name = definition.name
        if name not in self._numbers:
            body = self._body(definition)
            assert body
            self._reading.append(definition)
            if body.tag in ("float", "int") and (False, name) not in self._index:
                self._numbers[name] = self._setting(name, self._literal(body))
            else:
                self._numbers[name] = self._number(body, definition.path)
            self._reading.pop()
        return self._numbers[name]

    def _setting(self, name: str, default: Fraction) -> Range:
        """A plain number with a name is a param, which the user may set."""
        value = self._values[name] = self._given.get(name, default)
        return Range(value, value)

    def _literal(self, element: Element) -> Fraction:
        text = _attribute(element, "value")
        try:
            return numeric_value(text) or self._parse_number(text)
        except InputError as error:
            fault = error.message if error.message == TOO_LONG else f"{quote(text)} is not a number"
            raise element.error(fault, "write it like `0.003` or `3e-3`") from None

    def _number(self, element: Element, path: str) -> Range:
        self._enter(element)
        value = self._arithmetic(element, path)
        self._depth -= 1
        if value.lower is None or value.upper is None:
            raise element.error("this divides by zero")
        if not (fits(value.lower) and fits(value.upper)):
            raise element.error(TOO_LONG, "round it")
        return value

    def _arithmetic(self, element: Element, path: str) -> Range:
        match element.tag:
            case "float" | "int" | "bool":
                value = Fraction(_truth(element)) if element.tag == "bool" else self._literal(element)
                return Range(value, value)
            case "parameter":
                found = self._find(element, path)
                assert found
                return self._parameter(found)
            case "system-mission-time":
                return self._mission_time(element)
            case "neg":
                return -self._number(_contents(element)[0], path)
            case "exp":
                return self._exp(self._number(_contents(element)[0], path), element)
            case "exponential":
                rate, time = (self._number(child, path) for child in _contents(element))
                if not (rate.within(Range(ZERO)) and time.within(Range(ZERO))):
                    raise element.error("a failure rate or a time cannot be negative")
                return Range(ONE, ONE) - self._exp(-(rate * time), element)
            case tag if tag in _ARITHMETIC and (operands := _contents(element)):
                values = [self._number(child, path) for child in operands]
                if tag == "div" and Range(ZERO, ZERO) in values[1:]:
                    return Range()
                return reduce(_ARITHMETIC[tag], values)
        raise _unread(element, "give a `float`, a `parameter`, an `exponential`, or arithmetic on those")

    def _mission_time(self, element: Element) -> Range:
        is_its_name = bool(self._reading) and self._reading[-1].name == MISSION_TIME
        if not is_its_name and {(True, MISSION_TIME), (False, MISSION_TIME)} & self._index.keys():
            message = f"this file defines `{MISSION_TIME}`, which is plg's name for the system's mission time"
            raise element.error(message, "rename it")
        if MISSION_TIME not in self._values and MISSION_TIME not in self._given:
            message = f"the mission time is taken as {_YEAR} hours; `--set {MISSION_TIME}=...` changes it"
            self._notes.append(Note(message, element.span))
        return self._setting(MISSION_TIME, _YEAR)

    @staticmethod
    def _exp(power: Range, element: Element) -> Range:
        if (value := exp_range(power)) is None:
            raise element.error(TOO_STEEP)
        return value
