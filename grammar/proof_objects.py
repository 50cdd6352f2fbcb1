"""This module writes evidence as a flat JSON list, and reads it back by the dataclasses' own types.

Each object names its kind and refers to earlier ones by position, so nothing nests deeply and there is no
cycle. A statement is only a position in the theory: the file cannot say what it says.
"""

import re
from collections.abc import Callable
from dataclasses import fields
from enum import StrEnum
from fractions import Fraction
from functools import cache, cached_property
from types import NoneType, UnionType
from typing import Any, TypeAliasType, get_args, get_origin, get_type_hints

from plg.grammar.proof_kinds import KIND_NAMES, KINDS
from plg.semantics.errors import InvalidProof, require
from plg.semantics.evidence.positivstellensatz import SignSplit
from plg.semantics.evidence.proof_file import as_fact
from plg.semantics.evidence.proofs import Branch, Split
from plg.semantics.language import expressions as e
from plg.semantics.language import formulas as f
from plg.semantics.language import statements as s
from plg.semantics.language.hard import hard_forms
from plg.semantics.language.theory import Theory
from plg.semantics.limits import NESTING

NUMBER_BITS = 1 << 18
DEPTH = 2 * NESTING  # of a formula or an expression
MENTIONS = 20_000_000  # of variables, over all formulas and their parts

_DECIMAL_BITS = 2000  # Python can be set to refuse a decimal of more than 640 digits, but no hexadecimal
_WHOLE = rf"(?:[0-9]{{1,640}}|0x[0-9a-f]{{1,{NUMBER_BITS // 4}}})"
_NUMBER = re.compile(rf"(-?{_WHOLE})(?:/({_WHOLE}))?")
# These are walked as trees, so one that was shared could stand for exponentially many.
_UNSHARED = (e.Expression, Branch, Split, SignSplit)
_PLAIN = {str: "a string", bool: "true or false", list: "a list"}


@cache
def _shapes(kind: type) -> dict[str, Any]:
    hints = get_type_hints(kind)
    return {field.name: hints[field.name] for field in fields(kind)}


def _whole_text(number: int) -> str:
    return str(number) if number.bit_length() <= _DECIMAL_BITS else hex(number)


def _number(text: object) -> Fraction:
    match = _NUMBER.fullmatch(text) if isinstance(text, str) else None
    if not match:
        raise InvalidProof('a number is too long, or not written like "-3/10"')
    above, below = (int(part, 16 if "x" in part else 10) for part in match.groups("1"))
    require(below, "a denominator is 0")
    return Fraction(above, below)


class ObjectWriter:
    def __init__(self, theory: Theory) -> None:
        self.objects: list[dict[str, Any]] = []
        self._places: dict[object, tuple[int, object]] = {}
        self._theory = theory

    @cached_property
    def _statements(self) -> dict[s.Statement | None, dict[str, Any]]:
        forms, records = hard_forms(self._theory), dict[s.Statement | None, dict[str, Any]]()
        for position, form in forms.items():
            records.setdefault(form, {"position": position, "as_fact": False})
        for position, form in forms.items():
            records.setdefault(as_fact(form), {"position": position, "as_fact": True})
        return records

    def __call__(self, value: Any) -> Any:
        if value is None or isinstance(value, bool | str):
            return value
        if isinstance(value, int):
            return value if abs(value) < 1 << 53 else _whole_text(value)
        if isinstance(value, Fraction):
            return "/".join(map(_whole_text, value.as_integer_ratio())).removesuffix("/1")
        if isinstance(value, tuple):
            return list(map(self, value))
        key = value if isinstance(value, f.Formula | f.Variable | s.Statement) else id(value)
        if key not in self._places or isinstance(value, _UNSHARED):
            record = {"kind": KIND_NAMES[type(value)]}
            if isinstance(value, s.Statement):
                record |= self._statements[value]
            else:
                for field in fields(value):
                    record[field.name] = self(getattr(value, field.name))
            self._places[key] = len(self.objects), value  # kept, so that its id is not used again
            self.objects.append(record)
        return self._places[key][0]


class ObjectReader:
    """The reader raises `InvalidProof` for anything but well-typed objects within the limits."""

    def __init__(self, theory: Theory, records: object, tick: Callable[[], None]) -> None:
        self._forms, self._tick = cache(lambda: hard_forms(theory)), tick
        self._objects: list[Any] = []
        self._depths: list[int] = []
        self._used: set[int] = set()
        self._formulas: dict[f.Formula, f.Formula] = {}
        self._depth = self._mentions = 0
        if not isinstance(records, list):
            raise InvalidProof("`objects` is not a list")
        for record in records:
            tick()
            self._depth = 0
            try:
                self._objects.append(self._object(record))
            except InvalidProof as error:
                raise InvalidProof(f"object {len(self._objects)}: {error}") from None
            self._depths.append(self._depth + 1)

    def record(self, record: object, shapes: dict[str, Any]) -> dict[str, Any]:
        if not isinstance(record, dict) or record.keys() != shapes.keys():
            raise InvalidProof(f"the fields should be {', '.join(shapes)}")
        return {name: self._value(record[name], shape) for name, shape in shapes.items()}

    def _object(self, record: object) -> object:
        name = record.get("kind") if isinstance(record, dict) else None
        if name == "Statement":
            read = self.record(record, {"kind": str, "position": int, "as_fact": bool})
            form = self._forms().get(read["position"])
            form = as_fact(form) if form and read["as_fact"] else form
            require(form, "the theory has no such hard statement")
            return form
        if not isinstance(name, str) or name not in KINDS:
            raise InvalidProof("it is of no known kind")
        kind = KINDS[name]
        _, *values = self.record(record, {"kind": str} | _shapes(kind)).values()
        require(self._depth < DEPTH or not issubclass(kind, f.Formula | e.Expression), "it nests too deeply")
        made = kind(*values)
        require(_well_formed(made), f"it is not a valid {name}")
        return self._formulas.setdefault(made, made) if isinstance(made, f.Formula) else made

    def _value(self, value: Any, shape: Any) -> Any:
        if shape is int and type(value) is int and abs(value) < 1 << 53:
            return value
        if shape in (int, Fraction):
            self._tick()
            require(shape is Fraction or type(value) is str, "a whole number is needed")
            number = _number(value)
            require(shape is Fraction or number.denominator == 1, "a whole number is needed")
            return number if shape is Fraction else number.numerator
        if isinstance(shape, TypeAliasType):
            return self._value(value, shape.__value__)
        if shape in _PLAIN:
            require(type(value) is shape, f"{_PLAIN[shape]} is needed")
            return value
        origin, options = get_origin(shape), get_args(shape)
        if origin is tuple:
            require(type(value) is list, "a list is needed")
            shapes = options[:1] * len(value) if options[-1] is ... else options
            require(len(shapes) == len(value), f"a list of {len(shapes)} is needed")
            return tuple(map(self._value, value, shapes, strict=True))
        if origin is UnionType:
            if value is None and NoneType in options:
                return None
            options = tuple([option for option in options if option is not NoneType])
            return self._value(value, options[0]) if len(options) == 1 else self._earlier(value, options)
        if issubclass(shape, StrEnum):
            require(value in list(shape), f"one of {', '.join(shape)} is needed")
            return shape(value)
        return self._earlier(value, (shape,))

    def _earlier(self, place: object, wanted: tuple[type, ...]) -> object:
        if type(place) is not int or not 0 <= place < len(self._objects):
            raise InvalidProof("a reference is not the position of an earlier object")
        found = self._objects[place]
        require(isinstance(found, wanted), f"object {place} is of the wrong kind here")
        if isinstance(found, _UNSHARED):
            require(place not in self._used, f"object {place} is used twice")
            self._used.add(place)
        if isinstance(found, f.Formula):
            self._mentions += len(found.variables)
            require(self._mentions <= MENTIONS, "the formulas are too large")
        self._depth = max(self._depth, self._depths[place])
        return found


def _well_formed(made: object) -> bool:
    """Return whether an object is one that the parser could make, as the checker takes for granted."""
    match made:
        case f.Variable(_, values):
            return 0 < len(set(values)) == len(values)
        case f.Equals(variable, value):
            return value in variable.values
        case e.Sum(parts) | e.Product(parts):
            return bool(parts)
        case s.Comparison(sides, relations):
            return len(sides) == len(relations) + 1 > 1
        case s.Network(nodes, edges):
            place = {node: number for number, node in enumerate(nodes)}
            ordered = all(place.get(parent, len(nodes)) < place.get(child, -1) for parent, child in edges)
            return ordered and len(place) == len(nodes) and len(set(edges)) == len(edges)
    return True
