"""This module turns syntax into ground formulas: it looks names up and expands quantifiers.

The size of a quantifier's expansion is worked out before any of it is built.
"""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import reduce
from itertools import chain, product
from math import prod
from typing import NamedTuple

from plg.grammar.arithmetic import Arithmetic
from plg.grammar.names import Declarations, Namespace
from plg.grammar.parser import Syntax, only
from plg.grammar.source import Source, TooLarge
from plg.grammar.spelling import did_you_mean, listing, quote
from plg.semantics import limits
from plg.semantics.language import formulas as f
from plg.semantics.language.notation import name_text, value_text
from plg.semantics.language.theory import Theory

_CONNECTIVES = {"event": f.And, "and": f.And, "or": f.Or, "xor": f.Xor}
_BINDING = frozenset({"forall", "exists", "instances", "each", "each_target"})


class Member(NamedTuple):
    value: str
    home: Namespace  # where it is looked up, if it is used as an atom


class Grounder(Arithmetic):
    def __init__(self, declared: Declarations, space: Namespace) -> None:
        super().__init__(declared, space)
        self.bound: dict[str, Member] = {}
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
        name = self._name(node.children[0] if node.children else node)
        found = declared.definitions.get(name) or declared.variables.get(name)
        if found is None:
            declared.used_names.add(name, self.space, node.children[0] if node.children else node)
            if node.children:
                for argument in node.children[1:]:
                    if argument.text not in self.bound:
                        declared.used_arguments.add(argument.text, self.space, argument)
                atom = f.Atom(name, tuple([self._value(argument) for argument in node.children[1:]]))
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
            declared.formula_nodes += declared.size(found)
            self.check_room(node)
        return found

    def _name(self, token: Syntax) -> str:
        if token.text in self.bound:
            value, home = self.bound[token.text]
            return home.resolve(value)
        return self.space.resolve(token.text)

    def _value(self, token: Syntax) -> str:
        return self.bound[token.text].value if token.text in self.bound else token.text

    def _equality(self, left: Syntax, right: Syntax, depth: int) -> f.Formula:
        value, variables = self._value(right), self.declared.variables
        of_members = left.text in self.bound and self._name(left) not in variables
        if of_members and (right.text in self.bound or value.lower() not in ("true", "false")):
            return f.Constant(self._value(left) == value)
        subject = self.named(left, depth)
        if isinstance(subject, f.Variable):
            if subject.name not in self._equalities:
                self._equalities[subject.name] = dict(zip(subject.values, subject.outcomes, strict=True))
            if equality := self._equalities[subject.name].get(value):
                return equality
            remedy = f"{did_you_mean(value, subject.values)} its values are {listing(subject.values)}".strip()
            raise self.space.error(right, f"{quote(value)} is not a value of {quote(subject.name)}", remedy)
        if value.lower() in ("true", "false"):
            return subject if value.lower() == "true" else f.negate(subject)
        name = self.space.written(left)
        remedy = did_you_mean(name, variables) or (
            "an atom is true or false; for more values, first declare a `variable name in {...}`"
        )
        raise self.space.error(left, f"{quote(name)} is not a declared variable", remedy)

    def _count(self, node: Syntax, depth: int) -> f.Formula:
        word, amount, *listed = node.children
        if amount.kind == "SYMBOL" and self.parameter(amount) is None:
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

    def members(self, node: Syntax) -> tuple[tuple[str, ...], Namespace]:
        """Return the members of a list in braces, a domain or a variable, and the file that listed them."""
        space = self.space
        if node.kind in ("NAME", "SYMBOL"):
            space, name, given = space.follow(node.text)
            if given is None:
                domains, variables = self.declared.domains, self.declared.variables
                if name in domains:
                    return domains[name], self.declared.domain_homes.get(name, space)
                if name in variables:
                    return variables[name].values, space
                remedy = (
                    did_you_mean(name, domains) or f"declare it first: `domain {name_text(name)} = {{a, b}}`"
                )
                raise self.space.error(node, f"there is no domain {quote(name)}", remedy)
            node = given
        if node.kind != "members" or not node.children:
            raise space.error(node, "this needs at least one member", "list them in braces: `{a, b}`")
        values: dict[str, None] = {}
        for token in node.children:
            if token.text in values:
                raise space.error(token, f"{quote(token.text)} is listed twice", "remove one of them")
            values[token.text] = None
        return tuple(values), space

    def _ranges(self, quantifier: Syntax) -> dict[str, tuple[tuple[str, ...], Namespace]]:
        head = quantifier.children[0]
        ranges = {}
        for binder in head.children if head.kind == "binders" else (head,):
            if binder.kind == "distinct":
                break
            *names, domain = binder.children
            members = self.members(domain)
            for name in names:
                if name.text in ranges:
                    raise self.space.error(name, f"{quote(name.text)} is bound twice", "use another name")
                ranges[name.text] = members
        return ranges

    def instance_count(self, quantifier: Syntax) -> int:
        return prod([len(values) for values, _ in self._ranges(quantifier).values()])

    def assignments(self, quantifier: Syntax) -> Iterator[None]:
        """Bind the quantifier's variables to each choice of members in turn."""
        outer, ranges = self.bound, self._ranges(quantifier)
        if not outer:
            self._check_expansion(quantifier)
        choices = [[Member(value, home) for value in values] for values, home in ranges.values()]
        pairs = [node.children for node in quantifier.children[0].children if node.kind == "distinct"]
        for token in chain.from_iterable(pairs):
            known = dict.fromkeys([*outer, *ranges, *(m.value for members in choices for m in members)])
            if token.text not in known:
                message = f"{quote(token.text)} is neither bound here nor a member of these domains"
                raise self.space.error(token, message, did_you_mean(token.text, known))
        try:
            for choice in product(*choices):
                self.bound = outer | dict(zip(ranges, choice, strict=True))
                if all(self._value(left) != self._value(right) for left, right in pairs):
                    yield
        finally:
            self.bound = outer

    def _check_expansion(self, quantifier: Syntax) -> None:
        total, pending = 0, [(quantifier, 1)]
        while pending:
            node, copies = pending.pop()
            total += copies
            self.check_room(quantifier, total)
            if node.kind in _BINDING:
                pending.append((node.children[1], copies * self.instance_count(node)))
            elif node.kind not in ("atom", "equals", "differs"):
                pending += [(child, copies) for child in node.children]

    def check_room(self, node: Syntax, more: int = 0) -> None:
        if self.declared.formula_nodes + more > limits.GROUND_FORMULA_NODES:
            limit = f"{limits.GROUND_FORMULA_NODES:,} atoms and connectives"
            message = f"written out, the formulas pass the limit of {limit}"
            remedy = (
                "use smaller domains or fewer quantifiers, or an atom with `fact name <-> ...` for a `let`"
            )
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
