"""This module says what is wrong with a statement that does not parse, in the user's terms."""

import re
import unicodedata

from plg.grammar.numbers import MARGINS
from plg.grammar.source import Source
from plg.grammar.spelling import did_you_mean, quote
from plg.grammar.tokens import CLOSERS, END, MOST_TOKENS, WORDS, Lexeme, LogicalLine
from plg.grammar.words import COUNTING, JOINERS, OPENERS, QUANTIFIERS
from plg.semantics import limits
from plg.semantics.errors import InputError
from plg.semantics.language.notation import RESERVED

_RELATIONS = ("=", "<=", ">=", "<", ">")
_CONNECTIVES = ("and", "or", "xor", "->", "<->")
_DECLARING = ("let", "variable", "domain", "param")
_BACKTICKS = "join a name's words with `_`, or put the name in backticks"
_NO_CLAIM = (
    "a formula alone is not a statement",
    "write `fact ...` if it is certain, `P(...) = 0.9` for its probability, or `a ~> b` for a rule",
)
_COMMA_NUMBER = re.compile(
    r"(?P<thousands>[1-9][0-9]{0,2}(?:,[0-9]{2})*(?:,[0-9]{3})+(?![0-9])(?:\.[0-9]+)?)|[0-9]+,[0-9]+"
)
_COMMENTS = "a comment starts with `#`"
_ARROW = 'write `->` for "implies", `~>` for a rule, or `>=` for "at least"'

# Other languages' symbols, longest first.
_FOREIGN = {
    "<=>": 'write `<->` for "if and only if"',
    "-->": _ARROW,
    "||": 'write `or`; a single `|` means "given"',
    "|~": "write a rule as `a ~> b`",
    "=>": _ARROW,
    "=<": "write `<=`",
    "<>": "write `!=`",
    "<-": "arrows point to the right: `a -> b`",
    ":-": "write `fact body -> head`",
    "::": "write `P(a) = 0.3`",
    ":=": "write `=`",
    "//": _COMMENTS,
    "/*": _COMMENTS,
    "**": "write a power as `P(a)^2`",
    "/\\": "write `and`",
    "\\/": "write `or`",
    "\\+": "write `not`",
}
_STRAYS = {
    "%": f"a percentage is written `30%`, and {_COMMENTS}",
    "²": "write `^2`",
    "³": "write `^3`",
    "`": "close it on the same line; the name between is not empty, and has no tab or control character",
    '"': "close the quotation marks on the same line",
    "≈": "give an interval, as in `P(a) in [0.25, 0.35]`",
    "∓": MARGINS,
    "?": "ask with `query P(...)`",
}
_EXAMPLES = {
    "let": "let wet = rain or sprinkler",
    "variable": "variable colour in {red, green}",
    "domain": "domain person = {ann, bob}",
    "param": "param p = 0.3 in [0, 1]",
    "import": 'import birds` or `import "other.plg"',
    "prior": 'prior "other.plg"',
    "default": "default indep(a, b | c)` or `default evidential h from e1, e2",
    "evidential": "default evidential h from e1, e2",
    "prefer": "prefer d1 > d2",
    "indep": "indep(a, b | c)",
    "network": "network { a -> b -> c }",
    "forall": "forall x in person: P(smokes(x)) = 0.2",
    "exists": "P(exists x in person: smokes(x)) >= 0.5",
    "query": "query P(a | b) under hard, me",
    "prove": "prove P(a | b) >= 0.5",
    "fact": "fact penguin -> bird",
    "epsilon": "epsilon = 0.01",
}


def diagnose(
    source: Source, line: LogicalLine, index: int, start: str, expected: set[str]
) -> tuple[InputError, int]:
    """Return the error for a statement that is stuck at a token, and the offset at which to read on."""
    text, token = source.text, line.tokens[index]
    fault = _Fault(text, line, index, start, expected)
    resume = text.index("\n", token.start) + 1 if line.unclosed else line.end
    if fault.opened and line.unclosed and token.kind not in ("too deep", "too long"):
        bracket = fault.opened[-1]
        line_start = text.rfind("\n", 0, token.start) + 1
        if token.kind == END or bracket.start < line_start:
            span = source.span(bracket.start, bracket.end)
            error = InputError(
                f"this `{bracket.kind}` is never closed", span, f"add `{CLOSERS[bracket.kind]}`"
            )
            return error, resume if token.kind == END else line_start
    message, remedy = fault.lettering() or fault.bracketing() or fault.usage() or fault.expectation()
    return InputError(message, source.span(fault.start, fault.end), remedy), resume


def _open_brackets(tokens: list[Lexeme]) -> list[Lexeme]:
    opened = []
    for token in tokens:
        if token.kind in CLOSERS:
            opened.append(token)
        elif token.kind in CLOSERS.values():
            opened.pop()
    return opened


def _comma_in_number(number: re.Match[str], is_divisor: bool) -> tuple[str, str]:
    whole, decimal = quote(number[0].replace(",", "")), quote(number[0].replace(",", "."))
    if not number["thousands"]:
        return f"{quote(number[0])} has a comma where a number takes a decimal point", f"write {decimal}"
    is_plain = is_divisor or ",000" in number[0] or not re.fullmatch("[0-9]+,[0-9]+", number[0])
    remedy = f"write {whole}" if is_plain else f"write {whole}, or {decimal} if the comma is a decimal point"
    return f"{quote(number[0])} has a comma, and thousands take no separator", remedy


def _reserved(shown: str) -> tuple[str, str]:
    return f"{shown} is a reserved word", "put it in backticks to use it as a name"


class _Fault:
    """Each method gives a message and a remedy for one family of faults, and may move the span."""

    def __init__(self, text: str, line: LogicalLine, index: int, rule: str, expected: set[str]) -> None:
        tokens, self.is_rule = line.tokens, line.is_rule
        self.text, self.tokens, self.index, self.rule, self.expected = text, tokens, index, rule, expected
        self.opened = _open_brackets(tokens[:index])
        self.token = tokens[index]
        self.previous = tokens[index - 1] if index else Lexeme("", -1, -1, "")
        self.start, self.end = self.token.start, self.token.end
        self.shown = quote(text[self.start : self.end])
        self.touching = self.previous.end == self.start
        word = self.token.text.lower()
        self.kind = word if self.token.kind == "word" and word in RESERVED else self.token.kind
        self.first = tokens[2] if tokens[0].kind == "LABEL" else tokens[0]

    def lettering(self) -> tuple[str, str] | None:
        kind, spelling = self.kind, self.token.text
        if kind == "too deep":
            return f"brackets nest deeper than the limit of {limits.NESTING}", "use fewer brackets"
        if kind == "too long":
            return f"this statement is longer than the limit of {MOST_TOKENS:,} words and symbols", "split it"
        for start in (self.previous.start, self.start) if self.touching else (self.start,):
            for symbol, remedy in _FOREIGN.items():
                if self.text.startswith(symbol, start) and start + len(symbol) > self.start:
                    self.start, self.end = start, start + len(symbol)
                    return f"`{symbol}` is not part of the language", remedy
        if kind == "stray":
            place = next((i for i, c in enumerate(spelling) if not f"a{c}".isidentifier()), 0)
            letter = spelling[place]
            self.start, self.end = self.start + place, self.start + place + 1
            name = f"U+{ord(letter):04X} {unicodedata.name(letter, '')}".strip()
            shown = letter if letter == "`" else quote(letter) if letter.isprintable() else ""
            shown = shown if shown and letter.isascii() else f"{shown} ({name})".strip()
            plain = unicodedata.normalize("NFKC", letter).replace("⁄", "/")
            retype = f"type {quote(plain)}" if plain != letter and plain.isascii() else "remove it"
            remedy = retype + ("; a name that holds it goes in backticks" if letter.isprintable() else "")
            return f"the character {shown} cannot stand here", _STRAYS.get(letter, remedy)
        if kind == "number" and self.previous.kind == "NUMBER":
            self.start = self.previous.start
            shown = quote(self.text[self.start : self.end])
            return f"{shown} is not one number", "a number has one decimal point and no thousands separator"
        if kind == "±":
            return f"{self.shown} stands only between two numbers", MARGINS
        if kind == "code":
            remedy = "write a product with `*`; a name that starts with a digit goes in backticks"
            return f"{self.shown} is neither a number nor a name", remedy
        # In `[0,1, 0,2]` it is the second comma that sticks.
        for comma in range(self.index - 2, self.index + 1):
            if comma > 0 and self.tokens[comma].kind == "," and self.tokens[comma - 1].kind == "NUMBER":
                start = self.tokens[comma - 1].start
                if number := _COMMA_NUMBER.match(self.text, start):
                    self.start, self.end = number.span()
                    return _comma_in_number(number, comma > 1 and self.tokens[comma - 2].kind == "/")
        return None

    def bracketing(self) -> tuple[str, str] | None:
        if self.kind in CLOSERS.values():
            if not self.opened:
                return f"this `{self.kind}` closes nothing", "remove it, or add the bracket that it closes"
            bracket = self.opened[-1].kind
            if CLOSERS[bracket] != self.kind:
                strict = "; for an open interval write `0.1 < P(a) < 0.2`" if bracket == "[" else ""
                return f"`{bracket}` is closed by `{self.kind}`", f"write `{CLOSERS[bracket]}`{strict}"
        if self.previous.kind == "in" and "[" in self.expected:
            return "an interval goes in square brackets", "write `in [0.1, 0.2]`, or `0.1 < P(a) < 0.2`"
        if self.kind == "[" and self.previous.kind == "in" and "{" in self.expected:
            return "values go in braces, or in a range", "write `in {a, b}` or `in 0..30`"
        if self.previous.kind == "=" and self.kind == "[":
            return "an interval takes `in`, not `=`", "write `P(a) in [0.1, 0.2]`"
        if self.previous.text.lower() in ("p", "pr") and self.kind in ("[", "{"):
            return "a probability takes round brackets", "write `P(...)`"
        return None

    def usage(self) -> tuple[str, str] | None:
        kind, previous, expected = self.kind, self.previous, self.expected
        inside = self.opened[-1].start if self.opened else len(self.text)
        if kind == "|" and ("or" in expected or previous.kind == "SYMBOL"):
            if any(token.kind == "|" and token.start > inside for token in self.tokens[: self.index]):
                return 'a second `|`: it only ever means "given"', "write `or`, or a comma for `and`"
            return '`|` means "given", and stands only directly inside `P(...)` or `indep(...)`', "write `or`"
        if self.token.text.lower() == "under" and END in expected:
            return "`under` belongs after a `query` or a `prove`", "write `query P(a) under me`"
        if kind == "~>" and "and" in expected:
            return "a rule cannot stand here", 'write `a ~> b` on a line of its own, or `->` for "implies"'
        if self.first.kind == "exists" and not self.is_rule:
            return "`exists` stands only inside a formula", f"write `{_EXAMPLES['exists']}`"
        if self.first.kind == "import" and kind in RESERVED and ("NUMBER" in expected or "*" in expected):
            return (
                "`with` cannot pass a formula",
                "name it first, as in `let well = not flu`, and pass the name",
            )
        if kind in ("-", "number") and "not" in expected and "NUMBER" not in expected:
            remedy = "write `not`" if kind == "-" else "put a name that starts with a digit in backticks"
            return f"expected a formula, but found {self.shown}", remedy
        if kind == "-" and "VALUE" in expected:
            return "a value cannot start with `-`", "put it in backticks"
        if kind in RESERVED and previous is self.first and previous.text.lower() in _DECLARING:
            return _reserved(self.shown)
        if kind == "^":
            return "`^` raises a number to a power", "in a formula, write `and` or `xor`"
        if claims := self._joined_claims():
            return claims
        if previous.kind == "SYMBOL" and (misspelt := self._misspelling()):
            return misspelt
        if (kind in _CONNECTIVES and previous.kind == "SYMBOL") or (kind == END and "~>" in expected):
            if self.first.kind in ("query", "prove") or self.rule == "asked":
                return "a formula alone cannot be asked", "ask for `P(...)`, `fact ...` or a rule `a ~> b`"
            return _NO_CLAIM
        if kind == END and "<=" in expected and END not in expected:
            if self.tokens[0].kind == "LABEL" and self.text.startswith(":-", self.tokens[1].start):
                return "`:-` is not part of the language", _FOREIGN[":-"]
            if previous is self.first and previous.kind == "SYMBOL":
                return _NO_CLAIM
            self.start = self.first.start
            return (
                "this is a quantity, not a statement",
                "give it a value, as in `= 0.3`, or put `query` first",
            )
        if kind in _CONNECTIVES and "<=" in expected:
            return (
                f"{self.shown} joins formulas, not numbers",
                "put it inside `P(...)`, or use two statements",
            )
        if kind in RESERVED and "NAME" in expected and "not" not in expected:
            return _reserved(self.shown)
        if kind == "STRING":
            return (
                "quotation marks are only for the file of an `import` or a table",
                "put a name in backticks",
            )
        if kind == "," and "and" in expected and not self.opened:
            return "a comma means `and` only inside `P(...)`", "write `and`"
        if previous.kind == "NAME" and "and" in expected:
            if kind == "-" and self.touching:
                return "a name cannot hold `-`", _BACKTICKS
            if self.token.text.lower() == "given":
                return "`given` is not part of the language", "write `|`, as in `P(a | b)`"
            if kind in WORDS and self.token.text.lower() not in JOINERS:
                known = did_you_mean(previous.text, [*QUANTIFIERS, "not"])
                remedy = known or f"put `and`, `or` or a comma between them; or {_BACKTICKS}"
                return f"nothing joins {quote(previous.text)} and {self.shown}", remedy
        if kind in WORDS and previous.kind in ("NAME", "VALUE") and self.opened and "," in expected:
            return f"nothing joins {quote(previous.text)} and {self.shown}", f"add a comma; or {_BACKTICKS}"
        if kind in _RELATIONS and self.opened and "and" in expected:
            return f"{self.shown} cannot stand in a formula", "close the bracket first, as in `P(a) >= 0.3`"
        if previous.kind == "NUMBER" and kind in ("word", "(") and "*" in expected and END not in expected:
            return f"nothing joins {quote(previous.text)} and {self.shown}", "write a product with `*`"
        return None

    def _joined_claims(self) -> tuple[str, str] | None:
        """Explain a fault in a `!=`, or in joining claims."""
        kind, earlier = self.kind, [token.kind for token in self.tokens[: self.index]]
        is_asked = self.rule == "asked" or "query" in earlier or "prove" in earlier
        if kind in (*_RELATIONS, "!=") and "*" in self.expected and "!=" in (kind, *earlier):
            return "`!=` compares two sides, and cannot stand in a chain", "write each comparison by itself"
        if self.token.text.lower() == "assuming" and END in self.expected and not is_asked:
            return "`assuming` belongs after a `query` or a `prove`", "write the assumption as a statement"
        runs_on = "fact" in earlier and not self.opened and kind in (*_RELATIONS, "!=")
        is_bare = self.previous.kind == "SYMBOL" and self.previous.text.lower() == "fact"
        if is_asked and (runs_on or is_bare) and {"and", "or", "not"}.intersection(earlier):
            return "a `fact` takes brackets among other claims", "write `(fact a -> b) and P(a) > 0`"
        if kind == "," and "assuming" in earlier and not self.opened:
            return "a comma does not join assumptions", "write `and`"
        return None

    def _misspelling(self) -> tuple[str, str] | None:
        """Explain a word that was read as a param, where a keyword or `P(...)` was meant."""
        word = self.previous.text
        if self.kind not in WORDS and self.kind not in ("(", "{", "STRING", "not"):
            return None
        if word.lower() in _EXAMPLES:
            remedy = f"it is written like this: `{_EXAMPLES[word.lower()]}`"
            message = f"`{word}` cannot be used like this"
        elif self.kind == "(":
            remedy = did_you_mean(word, ["indep", "query", "prove", "fact"]) or (
                "did you mean `indep`?" if word.lower().startswith("ind") else ""
            )
            remedy = remedy or "a formula goes inside `P(...)` or after `fact`; a product needs `*`"
            message = f"{quote(word + '(...)')} is not a number or a statement"
        elif self.previous is self.first:
            remedy = did_you_mean(word, sorted(OPENERS | QUANTIFIERS)) or _NO_CLAIM[1]
            message = f"no statement starts with {quote(word)}"
        else:
            return None
        self.start, self.end = self.previous.start, self.previous.end
        return message, remedy

    def expectation(self) -> tuple[str, str]:
        expected = self.expected
        if "LABEL" in expected:
            return f"a statement cannot start with {self.shown}", "a line goes on only inside open brackets"
        wanted: list[str] = []
        if "STRING" in expected and "{" in expected and "P" not in expected:
            wanted += "members in braces", "a range such as `0..30`"
        elif "NUMBER" in expected:
            wanted += "a number", "`P(...)`"
        if "not" in expected:
            wanted.append("a formula")
        elif "NAME" in expected or "VALUE" in expected:
            wanted.append("a value" if self.previous.kind in ("=", "!=") else "a name")
        if not wanted:
            if "<=" in expected and END not in expected:
                wanted.append("a comparison")
            if "and" in expected:
                wanted.append("a connective such as `and`")
            marks = ["indep", "network", "evidential", "from", "under", "~>", ",", ":", ")", "]", "}"]
            marks += (
                [] if wanted or "<=" in expected else ["=", "!=", ">", "->", "in", "with", "as", "{", "("]
            )
            marks += ["..", "interval"] * (END not in expected)
            wanted += [f"`{mark}`" for mark in marks if mark in expected]
            wanted += ["the end of the line"] if END in expected else []
        choices = " or ".join(filter(None, [", ".join(wanted[:-1]), *wanted[-1:]]))
        found = "the line ends" if self.kind == END else f"found {self.shown}"
        keywords = [word for word in sorted(OPENERS | JOINERS | COUNTING) if word in expected]
        remedy = did_you_mean(self.token.text, keywords) if self.kind == "word" else ""
        if not remedy and (example := _EXAMPLES.get(self.first.text.lower())):
            remedy = f"it is written like this: `{example}`"
        if not remedy and self.kind == END:
            remedy = "finish the statement; a line goes on only inside open brackets"
        if not remedy and END in expected:
            remedy = f"write one statement a line; {_COMMENTS}"
        return f"expected {choices}, but {found}", remedy or "a statement looks like `P(a | b, not c) >= 0.3`"
