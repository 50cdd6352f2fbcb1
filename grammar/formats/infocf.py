"""InfOCF's belief bases (.cl) and query lists (.clq).

`(B|A)` is the rule `A ~> B`. Tightest first: `!`, `,` (and), `;` (or). The format has no facts, so
we follow its convention for weakly consistent bases: `(Bottom|A)` says that `A` is impossible.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from plg.grammar.source import MOST_ERRORS, TooLarge, raise_all
from plg.grammar.spelling import did_you_mean, quote
from plg.semantics import limits
from plg.semantics.errors import InputError, Note, Span
from plg.semantics.language import formulas as f
from plg.semantics.language.affine import certainty
from plg.semantics.language.statements import Fact, Query, Rule, Statement, mentioned
from plg.semantics.language.theory import Theory

_TOKEN = re.compile(r"//[^\n]*|/\*.*?\*/|(/\*|\w[\w-]*|\S)", re.DOTALL)
_CONSTANTS: dict[str, f.Formula] = {"Top": f.TRUE, "Bottom": f.FALSE}
_KEYWORDS = ("signature", "conditionals")
_END = ""
_SHAPE = "a base is `signature`, its atoms, `conditionals`, then `name{ (B|A), ... }`"
_CONDITIONAL = "write `(B|A)`, with `!` for not, `,` for and, `;` for or"


def read(text: str, file: str) -> Theory:
    reader = _Reader(text, file)
    if reader.next == "(":
        raise reader.error("this is a list of queries, not a base", "give it with --queries, beside its base")
    statements = tuple(_statement(rule, span) for rule, span in reader.base())
    return Theory(statements, notes=tuple(reader.notes))


def read_queries(text: str, file: str) -> tuple[Query, ...]:
    """A list of conditionals, or the conditionals of a whole base."""
    reader = _Reader(text, file)
    rules = reader.base() if reader.next.lower() in _KEYWORDS else reader.conditionals(_END)
    return tuple(Query(rule, span=span) for rule, span in rules)


def _statement(rule: Rule, span: Span) -> Statement:
    claim = Fact(f.negate(rule.antecedent)) if rule.consequent == f.FALSE else rule
    return Statement(claim, generated=claim is rule, span=span)


class _Reader:
    def __init__(self, text: str, file: str) -> None:
        if len(text) > limits.FILE_BYTES:
            raise InputError(f"{file} is longer than {limits.FILE_BYTES:,} characters", None, "split it")
        text = unicodedata.normalize("NFC", text.removeprefix("\ufeff"))
        self._text, self._file = re.sub(r"\r\n?", "\n", text), file
        self._tokens = (match for match in _TOKEN.finditer(self._text) if match[1])
        self._lines = self._text.split("\n")
        self._line = self._line_start = self._at = self._count = 0
        self._atoms = dict(_CONSTANTS)
        self._signature: set[str] | None = None
        self.notes: list[Note] = []
        self.next = _END
        self._take()

    def _take(self) -> str:
        taken, match = self.next, next(self._tokens, None)
        self.next, self._at = (match[1], match.start()) if match else (_END, self._at + len(taken))
        if self.next == "/*":
            raise self.error("this comment is never closed", "end it with `*/`")
        return taken

    def _span(self) -> Span:
        while self._line_start + len(self._lines[self._line]) < self._at:
            self._line_start += len(self._lines[self._line]) + 1
            self._line += 1
        column = self._at - self._line_start + 1
        return Span(self._file, self._line + 1, column, len(self.next), self._lines[self._line])

    def error(self, message: str, remedy: str) -> InputError:
        return InputError(message, self._span(), remedy)

    def _unexpected(self, wanted: str, remedy: str) -> InputError:
        found = repr(self.next[:40]) if self.next else "the end of the file"
        return self.error(f"expected {wanted}, but found {found}", remedy)

    def _expect(self, token: str, remedy: str) -> None:
        if self.next.lower() != token:
            raise self._unexpected(f"`{token}`", remedy)
        self._take()

    def _at_name(self) -> bool:
        return self.next[:1].isalnum() or self.next[:1] == "_"

    def base(self) -> list[tuple[Rule, Span]]:
        if self.next.lower() != "conditionals":
            self._expect("signature", _SHAPE)
            self._signature = set()
            while self.next == "," or (self._at_name() and self.next.lower() != "conditionals"):
                self._signature.add(self._take())
        self._expect("conditionals", _SHAPE)
        while self._at_name():
            self._take()
        self._expect("{", _SHAPE)
        rules = self.conditionals("}")
        self._take()
        if self.next != _END:
            raise self._unexpected("the end of the file", "keep one base in each file")
        return rules

    def conditionals(self, closing: str) -> list[tuple[Rule, Span]]:
        """After a fault, reading goes on at the next line that opens a conditional."""
        rules: list[tuple[Rule, Span]] = []
        errors: list[InputError] = []
        while self.next != closing and len(errors) < MOST_ERRORS:
            span = self._span()
            if len(rules) == limits.GROUND_STATEMENTS:
                raise TooLarge(f"more than {limits.GROUND_STATEMENTS:,} conditionals", span, "split the file")
            try:
                rules.append((self._conditional(closing), span))
            except TooLarge:
                raise
            except InputError as error:
                errors.append(error)
                if not self._resume_after(span.line):
                    break
        raise_all(errors)
        return rules

    def _resume_after(self, line: int) -> bool:
        while self.next != _END:
            if self.next == "(":
                span = self._span()
                if span.line > line and not span.source_line[: span.column - 1].strip():
                    return True
                line = span.line
            self._take()
        return False

    def _conditional(self, closing: str) -> Rule:
        if self.next != "(":
            raise self._unexpected("a conditional" + (" or `}`" if closing else ""), _CONDITIONAL)
        self._take()
        consequent = self._formula(0)
        self._expect("|", "a rule with no condition is `(B|Top)`" if self.next == ")" else _CONDITIONAL)
        antecedent = self._formula(0)
        self._expect(")", _CONDITIONAL)
        if self.next == ",":
            self._take()
        return Rule(antecedent, consequent)

    def _formula(self, depth: int) -> f.Formula:
        alternatives: list[list[f.Formula]] = [[self._operand(depth)]]
        while self.next in (",", ";"):
            if self._take() == ";":
                alternatives.append([])
            alternatives[-1].append(self._operand(depth))
        terms = [f.conjoin(*parts) if len(parts) > 1 else parts[0] for parts in alternatives]
        formula = f.disjoin(*terms) if len(terms) > 1 else terms[0]
        self._check_nesting(formula.depth)
        return formula

    def _operand(self, depth: int) -> f.Formula:
        negated = False
        while self.next == "!":
            self._take()
            negated = not negated
        if self.next == "(":
            self._check_nesting(depth + 1)
            self._take()
            formula = self._formula(depth + 1)
            self._expect(")", _CONDITIONAL)
        elif self._at_name():
            self._count += 1
            if self._count > limits.GROUND_FORMULA_NODES:
                raise TooLarge(
                    f"more than {limits.GROUND_FORMULA_NODES:,} formula parts", self._span(), "split the file"
                )
            signature = self._signature
            if signature is not None and self.next not in self._atoms and self.next not in signature:
                guess = did_you_mean(self.next, signature) if len(self.notes) < 10 else ""
                message = f"{quote(self.next)} is not in the signature; {guess or 'it is read as a new atom'}"
                self.notes.append(Note(message, self._span()))
            name = self._take()
            formula = self._atoms.get(name) or self._atoms.setdefault(name, f.Atom(name))
        else:
            raise self._unexpected("an atom, `!` or `(`", _CONDITIONAL)
        return f.negate(formula) if negated else formula

    def _check_nesting(self, depth: int) -> None:
        if depth > limits.NESTING:
            raise TooLarge(
                f"this formula is nested more than {limits.NESTING} deep", self._span(), "flatten it"
            )


def write(theory: Theory) -> str:
    """The rules and certain statements. Anything else is refused, as the format cannot hold it."""
    writer = _Writer(theory)
    rules = [_as_rule(statement, writer) for statement in theory.statements]
    for variable in writer.scope:
        if isinstance(variable, f.Variable):
            rules.append(Rule(f.Not(f.Count(variable.outcomes, 1, 1)), f.FALSE))
    signature = ", ".join(writer.names.values())
    return f"signature\n  {signature}\n\nconditionals\nbase{{\n{writer.listed(rules, '  ')}}}\n"


def write_queries(theory: Theory) -> str:
    """The theory's queries, with the atom names that `write` gives it."""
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
        """The same formula with only `not`, `and` and `or`."""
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
    """A balanced tree, so that a parity's text grows with the square of its length."""
    half = len(parts) // 2
    return _differ(_parity(parts[:half]), _parity(parts[half:])) if half else parts[0]


def _legal_names(scope: f.Scope) -> dict[f.Formula, str]:
    """A distinct ASCII name for each atom and each value of a variable. One that is legal stays as it is."""

    def wishes() -> Iterator[tuple[f.Formula, str]]:
        for variable in scope:
            if isinstance(variable, f.Atom):
                yield variable, "_".join((variable.name, *variable.arguments))
            else:
                yield from ((f.Equals(variable, v), f"{variable.name}_{v}") for v in variable.values)

    def legal(wish: str) -> str:
        letters = "".join(c for c in unicodedata.normalize("NFKD", wish) if not unicodedata.combining(c))
        name = re.sub(r"[^A-Za-z0-9_-]", "_", letters)
        return (
            name
            if name[:1].isalpha() and name not in _CONSTANTS and name.lower() not in _KEYWORDS
            else f"x{name}"
        )

    names = {leaf: legal(wish) for leaf, wish in wishes()}
    owners = {name: leaf for leaf, name in names.items() if leaf == f.Atom(name)}
    repeats: dict[str, int] = {}
    for leaf, stem in names.items():
        while owners.setdefault(names[leaf], leaf) != leaf:
            repeats[stem] = repeats.get(stem, 1) + 1
            names[leaf] = f"{stem}_{repeats[stem]}"
    return names
