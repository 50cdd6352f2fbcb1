"""This module turns syntax into ground formulas: it looks names up and expands quantifiers.

The size of a quantifier's expansion is worked out before any of it is built.
"""

import re
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import reduce

from plg.grammar.binding import Binder
from plg.grammar.names import Declarations, Namespace
from plg.grammar.numbers import numeric_value
from plg.grammar.parser import Syntax, only
from plg.grammar.source import Source, TooLarge
from plg.grammar.spelling import did_you_mean, listing, quote
from plg.grammar.tables import TRUTHS, folded, truth_in, value_in
from plg.grammar.tokens import Field
from plg.semantics import limits
from plg.semantics.language import formulas as f
from plg.semantics.language.expressions import Expression, expectation
from plg.semantics.language.notation import name_text, value_text
from plg.semantics.language.theory import Theory

_CONNECTIVES = {"event": f.And, "and": f.And, "or": f.Or, "xor": f.Xor}
_WITH_ARGUMENTS = re.compile(r"(\w+)\((\s*\w+\s*(?:,\s*\w+\s*)*)\)")


class Grounder(Binder):
    def __init__(self, declared: Declarations, space: Namespace) -> None:
        super().__init__(declared, space)
        self._literals: dict[f.Formula, f.Formula] = {}  # to look one up is quicker than to build it
        self._equalities: dict[str, dict[str, f.Formula]] = {}

    def formula(self, node: Syntax, depth: int = 0) -> f.Formula:
        kind, children = node.kind, node.children
        self.declared.formula_nodes += 1
        if kind == "NAME" or kind == "atom":
            found = self.named(node, depth)
            if isinstance(found, f.Variable):
                example = f"{name_text(found.name)} = {value_text(found.values[0])}"
                remedy = f"give it a value, as in `{example}`; in `indep`, put it in braces"
                raise self.space.error(node, f"{quote(found.name)} is a variable, not an atom", remedy)
            return found
        depth = self.deeper(node, depth)
        if kind == "not":
            operand = self.formula(children[0], depth)
            if operand.children:
                return f.Not(operand)
            return self._literals.get(operand) or self._literals.setdefault(operand, f.Not(operand))
        if kind in _CONNECTIVES:
            return _CONNECTIVES[kind](tuple([self.formula(child, depth) for child in children]))
        if kind == "equals" or kind == "differs":
            equality = self._equality(children[0], children[1], depth)
            return equality if kind == "equals" else f.negate(equality)
        if kind == "among":
            return self._among(children[0], children[1])
        if kind == "implies":
            return f.Implies(self.formula(children[0], depth), self.formula(children[1], depth))
        if kind == "iff":
            depth = self.deeper(node, depth, len(children) - 2)
            return reduce(f.Iff, [self.formula(child, depth) for child in children])
        if kind == "count":
            return self._count(node, depth)
        if kind == "true" or kind == "false":
            return f.TRUE if kind == "true" else f.FALSE
        cases = tuple([self.formula(children[1], depth) for _ in self.assignments(node)])
        if len(cases) > 1:
            return f.And(cases) if kind == "forall" else f.Or(cases)
        return cases[0] if cases else f.Constant(kind == "forall")

    def named(self, node: Syntax, depth: int = 0) -> f.Formula | f.Variable:
        """Return the atom, variable or `let` formula that a name, with its arguments, stands for."""
        declared = self.declared
        if isinstance(node, Field) and (cell := _WITH_ARGUMENTS.fullmatch(self.word(node))):
            atom = f.Atom(self.space.resolve(cell[1]), tuple(cell[2].replace(",", " ").split()))
            declared.atoms.setdefault(atom.name, atom)
            return atom
        name = self._name(node.children[0] if node.children else node)
        if name in declared.quantities and not node.children:
            self._read_as_formula(name, node)
        found = declared.definitions.get(name) or declared.variables.get(name)
        if found is None:
            declared.used_names.add(name, self.space, node.children[0] if node.children else node)
            if node.children:
                for argument in node.children[1:]:
                    if argument.text and self.member(argument) is None:
                        declared.used_arguments.add(argument.text, self.space, argument)
                atom = f.Atom(name, tuple([self.word(argument) for argument in node.children[1:]]))
                declared.atoms.setdefault(name, atom)
            elif (known := declared.atoms.get(name)) and not known.arguments:
                return known
            else:
                atom = declared.atoms[name] = f.Atom(name)
            return atom
        if node.children:
            what = "a variable" if isinstance(found, f.Variable) else "a `let` name"
            raise self.space.error(
                node, f"{quote(name)} is {what}, so it takes no arguments", "use another name"
            )
        if isinstance(found, f.Formula):
            self.deeper(node, depth, found.depth)
            declared.formula_nodes += f.reference_size(found)
            self.check_room(node)
        return found

    def _read_as_formula(self, name: str, token: Syntax) -> None:
        """`let x = P(a)` names a number, unless `x` is used as a formula, for `P` may be an atom's name."""
        declared = self.declared
        if name not in declared.other_readings:
            remedy = "use it outside `P(...)`, in a comparison or a query"
            raise self.space.error(token, f"{quote(name)} names a number, not a formula", remedy)
        del declared.quantities[name]
        formula = declared.definitions[name] = declared.other_readings.pop(name)()
        remedy = "a number stands outside `P(...)`, and an atom's name may go in backticks"
        declared.doubt(self.space.span(token), name, f"the atom {quote(str(formula))}", remedy)

    def _name(self, token: Syntax) -> str:
        if not (member := self.member(token) if self.bound or isinstance(token, Field) else None):
            return self.space.resolve(token.text)
        if member.row:
            remedy = f"name one of its columns, as in `{token.text}.event`"
            raise self.space.error(token, f"{quote(token.text)} is a row, not an atom", remedy)
        return member.home.resolve(self.word(token))

    def _variable(self, token: Syntax, example: str) -> f.Variable:
        variables = self.declared.variables
        if (name := self._name(token)) not in variables:
            remedy = (
                did_you_mean(name, variables) or f"first declare `variable {name_text(name)} in {example}`"
            )
            raise self.space.error(token, f"{quote(name)} is not a declared variable", remedy)
        return variables[name]

    def _numbers(self, variable: f.Variable, place: Syntax) -> dict[f.Formula, Fraction]:
        numbers = {}
        for value, outcome in zip(variable.values, variable.outcomes, strict=True):
            if (number := numeric_value(value)) is None:
                message = f"{quote(variable.name)} has the value {quote(value)}, which is not a number"
                raise self.space.error(place, message, "use a variable such as `variable n in 0..5`")
            numbers[outcome] = number
        self.declared.formula_nodes += len(numbers)
        self.check_room(place)
        return numbers

    def _among(self, left: Syntax, right: Syntax) -> f.Formula:
        if self.member(left) and self._name(left) not in self.declared.variables:
            return f.Constant(self.word(left) in self.members(right)[0])
        variable = self._variable(left, "{...}")
        if right.kind == "span":
            low, high = self.span_ends(right)
            return f.disjoin(
                *[x for x, number in self._numbers(variable, left).items() if low <= number <= high]
            )
        if right.kind == "members" and right.children:
            return f.disjoin(*[self._outcome(variable, token, self.word(token)) for token in right.children])
        values = self.members(right)[0]
        self.declared.formula_nodes += len(values)
        return f.disjoin(*[self._outcome(variable, right, value) for value in values])

    def expectation(self, node: Syntax, depth: int) -> Expression:
        token, *given = node.children
        numbers = self._numbers(self._variable(token, "0..5"), token)
        return expectation(numbers, self.formula(given[0], depth) if given else f.TRUE)

    def _outcome(self, variable: f.Variable, token: Syntax, value: str) -> f.Formula:
        if variable.name not in self._equalities:
            self._equalities[variable.name] = dict(zip(variable.values, variable.outcomes, strict=True))
        if isinstance(token, Field):
            with self.space.placing(token):
                value = value_in(value, variable) or value
        if equality := self._equalities[variable.name].get(value):
            return equality
        remedy = f"{did_you_mean(value, variable.values)} its values are {listing(variable.values)}".strip()
        raise self.space.error(token, f"{quote(value)} is not a value of {quote(variable.name)}", remedy)

    def _equality(self, left: Syntax, right: Syntax, depth: int) -> f.Formula:
        value, variables = self.word(right), self.declared.variables
        of_members = self.member(left) and self._name(left) not in variables
        is_truth = value.lower() in ("true", "false") and right.text not in self.bound
        if isinstance(right, Field) and isinstance(left, Field):
            is_truth = folded(value) in TRUTHS
        if of_members and not is_truth:
            return f.Constant(self.are_same(left, right))
        name = self._name(left.children[0] if left.children else left)
        was_known = name not in variables and (
            name in self.declared.definitions or self.declared.is_atom(name)
        )
        subject = self.named(left, depth)
        if isinstance(subject, f.Variable):
            return self._outcome(subject, right, value)
        if isinstance(right, Field):
            with self.space.placing(right):
                return subject if truth_in(value) else f.negate(subject)
        if value.lower() in ("true", "false") or (was_known and value.lower() in ("yes", "no", "1", "0")):
            return subject if TRUTHS[value.lower()] else f.negate(subject)
        name = self.space.written(left)
        remedy = did_you_mean(name, variables) or (
            "an atom is true or false; for more values, first declare a `variable name in {...}`"
        )
        raise self.space.error(left, f"{quote(name)} is not a declared variable", remedy)

    def _count(self, node: Syntax, depth: int) -> f.Formula:
        word, amount, *listed = node.children
        if amount.kind == "SYMBOL" and self.symbol(amount) is None:
            message = f"`{word.kind}` takes a number first"
            raise self.space.error(amount, message, f"write `{word.kind}(2, a, b, c)`")
        number = self.constant(amount, "a count", depth)
        if number.denominator != 1 or number < 0:
            raise self.space.error(
                amount, "a count is a whole number, 0 or more", f"write `{word.kind}(2, ...)`"
            )
        operands = [self.formula(item, depth) for item in self.each(listed)]
        least = 0 if word.kind == "atmost" else int(number)
        return f.Count(tuple(operands), least, len(operands) if word.kind == "atleast" else int(number))

    def each(self, items: Iterable[Syntax]) -> Iterator[Syntax]:
        """Yield the items of a list. `x in d: item` comes once for each member, with `x` bound meanwhile."""
        for item in items:
            if item.kind == "instances":
                for _ in self.assignments(item):
                    yield item.children[1]
            else:
                yield item

    def check_room(self, node: Syntax, more: int = 0) -> None:
        if self.declared.formula_nodes + more > limits.GROUND_FORMULA_NODES:
            limit = f"{limits.GROUND_FORMULA_NODES:,} atoms and connectives"
            message = f"with quantifiers written out, the formulas pass the limit of {limit}"
            remedy = "use smaller domains or fewer quantifiers"
            raise TooLarge(message, self.space.span(node), remedy)


def parse_formula(text: str, theory: Theory) -> f.Formula:
    """Read a formula, in which a comma is `and`, with the theory's names."""
    grounder = _grounder(text, theory, "<formula>")
    return grounder.formula(only(grounder.space.source, "lone_formula", "one formula").children[0])


def parse_number(text: str) -> Fraction:
    """Return the exact value of `0.3`, `3/10`, `30%` or any arithmetic on such numbers."""
    grounder = _grounder(text, Theory(), "<number>")
    root = only(grounder.space.source, "lone_number", "one number").children[0]
    if root.kind == "SYMBOL":
        raise grounder.space.error(root, "this is not a number", "write it like `0.3`, `3/10` or `30%`")
    return grounder.constant(root, "this")


def _grounder(text: str, theory: Theory, file: str) -> Grounder:
    return Grounder(Declarations(theory), Namespace(Source(text, file)))
