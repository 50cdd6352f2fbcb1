"""This module writes rules and facts as InfOCF's bases (.cl), and rule queries as its lists (.clq)."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from plg.semantics import limits
from plg.semantics.errors import InputError
from plg.semantics.language import formulas as f
from plg.semantics.language.affine import certainty
from plg.semantics.language.statements import Rule, Statement, mentioned
from plg.semantics.language.theory import Theory

_TAKEN = re.compile("Top|Bottom|(?i:signature|conditionals)")


def write(theory: Theory) -> str:
    """Write the rules and certain statements. Refuse anything else, as the format cannot hold it."""
    writer = _Writer(theory)
    rules = [_as_rule(statement, writer) for statement in theory.statements]
    for variable in writer.scope:
        if isinstance(variable, f.Variable):
            rules.append(Rule(f.Not(f.Count(variable.outcomes, 1, 1)), f.FALSE))
    signature = ", ".join(writer.names.values())
    return f"signature\n  {signature}\n\nconditionals\nbase{{\n{writer.listed(rules, '  ')}}}\n"


def write_queries(theory: Theory) -> str:
    """Write the theory's queries, with the atom names that `write` gives it."""
    rules = []
    for query in theory.queries:
        if not isinstance(query.target, Rule):
            raise InputError("a .clq file holds only rule queries", query.span, "remove this query")
        rules.append(query.target)
    return _Writer(theory).listed(rules, "")


def _as_rule(statement: Statement, writer: _Writer) -> Rule:
    if isinstance(rule := statement.claim, Rule):
        # `(Bottom|A)` would be read as a fact, so the rule gets a contradiction that is spelt otherwise.
        if writer.plain(rule.consequent) == f.FALSE:
            leaf = next(iter(writer.names))
            return Rule(rule.antecedent, leaf & ~leaf)
        return rule
    certain = certainty(statement.claim)
    if certain is None:
        raise InputError("a .cl file holds only rules and facts", statement.span, f"remove `{statement}`")
    return Rule(f.negate(certain), f.FALSE)


class _Writer:
    def __init__(self, theory: Theory) -> None:
        asked = [
            v for query in theory.queries if isinstance(query.target, Rule) for v in mentioned(query.target)
        ]
        self.scope = tuple(dict.fromkeys([*theory.vocabulary, *asked]))
        self.names = _legal_names(self.scope or (f.Atom("unused"),))
        self._plain: dict[f.Formula, f.Formula] = {}
        self._room = limits.GROUND_FORMULA_NODES

    def listed(self, rules: Iterable[Rule], indent: str) -> str:
        lines = [f"{indent}({self._text(rule.consequent)} | {self._text(rule.antecedent)})" for rule in rules]
        return ",\n".join(lines) + "\n" if lines else ""

    def plain(self, formula: f.Formula) -> f.Formula:
        return f.fold(formula, self._spelled_out, self._plain)

    def _text(self, formula: f.Formula) -> str:
        return self._plain_text(self.plain(formula), 0)

    def _spend(self, parts: int) -> None:
        self._room -= parts
        if self._room < 0:
            message = f"in .cl this takes more than {limits.GROUND_FORMULA_NODES:,} formula parts"
            raise InputError(message, None, "the format has no `let`, `xor` or counting; shorten those")

    def _plain_text(self, formula: f.Formula, binding: int) -> str:
        self._spend(1)
        if isinstance(formula, f.Not):
            return "!" + self._plain_text(formula.operand, 2)
        if isinstance(formula, f.Constant):
            return "Top" if formula.value else "Bottom"
        if not formula.children:
            return self.names[formula]
        level, sign = (1, ",") if isinstance(formula, f.And) else (0, ";")
        text = sign.join([self._plain_text(child, level) for child in formula.children])
        return f"({text})" if level < binding else text

    def _spelled_out(self, node: f.Formula, below: list[f.Formula]) -> f.Formula:
        """Return the same formula with only `not`, `and` and `or`."""
        match node:
            case f.Implies():
                return ~below[0] | below[1]
            case f.Iff():
                return _differ(~below[0], below[1])
            case f.Xor():
                return _parity(below) if below else f.FALSE
            case f.Count(_, least, most):
                return self._at_least(below, least, {}) & ~self._at_least(below, most + 1, {})
            case f.And():
                return f.conjoin(*below)
            case f.Or():
                return f.disjoin(*below)
        return ~below[0] if below else node

    def _at_least(
        self, parts: Sequence[f.Formula], count: int, known: dict[tuple[object, ...], f.Formula]
    ) -> f.Formula:
        if not 0 < count <= len(parts):
            return f.Constant(count <= 0)
        if count in (1, len(parts)):
            return f.disjoin(*parts) if count == 1 else f.conjoin(*parts)
        if (key := (count, *parts)) not in known:
            self._spend(count * len(parts))
            left, right = parts[: len(parts) // 2], parts[len(parts) // 2 :]
            splits = range(max(0, count - len(right)), min(count, len(left)) + 1)
            known[key] = f.disjoin(
                *[self._at_least(left, k, known) & self._at_least(right, count - k, known) for k in splits]
            )
        return known[key]


def _differ(left: f.Formula, right: f.Formula) -> f.Formula:
    return (left & ~right) | (~left & right)


def _parity(parts: Sequence[f.Formula]) -> f.Formula:
    """Spell out a parity as a balanced tree, so that its text grows with the square of its length."""
    half = len(parts) // 2
    return _differ(_parity(parts[:half]), _parity(parts[half:])) if half else parts[0]


def _legal_names(scope: f.Scope) -> dict[f.Formula, str]:
    """Give each atom and each value of a variable a distinct ASCII name. A legal one stays as it is."""

    def wishes() -> Iterator[tuple[f.Formula, str]]:
        for variable in scope:
            if isinstance(variable, f.Atom):
                yield variable, "_".join((variable.name, *variable.arguments))
            else:
                yield from ((f.Equals(variable, v), f"{variable.name}_{v}") for v in variable.values)

    def legal(wish: str) -> str:
        letters = "".join(c for c in unicodedata.normalize("NFKD", wish) if not unicodedata.combining(c))
        name = re.sub(r"[^A-Za-z0-9_-]", "_", letters)
        return name if name[:1].isalpha() and not _TAKEN.fullmatch(name) else f"x{name}"

    names = {leaf: legal(wish) for leaf, wish in wishes()}
    owners = {name: leaf for leaf, name in names.items() if leaf == f.Atom(name)}
    repeats: dict[str, int] = {}
    for leaf, stem in names.items():
        while owners.setdefault(names[leaf], leaf) != leaf:
            repeats[stem] = repeats.get(stem, 1) + 1
            names[leaf] = f"{stem}_{repeats[stem]}"
    return names
