"""This module says which terminal of the grammar a word is, given what the parser can take next.

Only the connectives and constants are reserved. Where either a keyword or a name could stand, the
tokens that follow decide, and so does whether the statement is a rule or names a formula, since those
hold no arithmetic.
"""

from collections.abc import Container

from plg.grammar.tokens import WORDS, Lexeme, LogicalLine
from plg.semantics.language.notation import RESERVED
from plg.semantics.language.statements import NUMERIC_SEMANTICS

PREFIXES = frozenset({"query", "prove", "optional"})  # a whole claim follows these
HEADINGS = PREFIXES | {"fact", "let", "variable", "domain", "param", "import", "prior", "default", "prefer"}
COUNTING = frozenset({"atleast", "atmost", "exactly"})
QUANTIFIERS = frozenset({"forall", "exists"})
OPENERS = HEADINGS | {"indep", "network", "evidential", "epsilon"}
JOINERS = frozenset({"in", "under", "from", "with", "as", "where", "assuming"})
KEYWORDS = {word: word for word in OPENERS | COUNTING | QUANTIFIERS | JOINERS | RESERVED}
KEYWORDS["exp"] = "exp"
KEYWORDS |= {"p": "P", "pr": "P", "prob": "P", "ℙ": "P", "ε": "epsilon", "ϵ": "epsilon"}
KEYWORDS |= {"e": "E", "𝔼": "E", "ci": "ci", "interval": "interval"}
TERMS = ("P", "E")
_CONNECTING = RESERVED | QUANTIFIERS | {"->", "<->", "=", "!=", "in"}


def terminal(line: LogicalLine, index: int, choices: Container[str]) -> str:
    """Return the terminal that a word or a `∀` is. `choices` holds lark's names, which are in capitals."""
    token = line.tokens[index]
    kind = token.kind
    if kind == "forall":
        return "_FOR_EACH" if "_FOR_EACH" in choices else kind
    if "VALUE" in choices:
        return "VALUE"
    keyword = KEYWORDS.get(token.text.lower()) if kind == "word" else None
    if keyword in RESERVED:
        return keyword
    if "LABEL" in choices and line.tokens[index + 1].kind == ":":
        return "LABEL"
    if kind == "number":
        return "NUMBER"
    if kind == "code":
        return kind
    is_logical = "NAME" in choices and "SYMBOL" in choices and (line.is_rule or _names_formula(line, index))
    if keyword and keyword.upper() in choices and not (is_logical and keyword in TERMS):
        could_be_name = "NAME" in choices or "SYMBOL" in choices
        if not could_be_name or _is_keyword(keyword, line, index):
            return "_FOR_EACH" if keyword == "forall" and "_FOR_EACH" in choices else keyword
    return "SYMBOL" if "SYMBOL" in choices and not is_logical else "NAME"


def _names_formula(line: LogicalLine, index: int) -> bool:
    """Say whether this is a `let` with no sure sign of arithmetic. `P(a)` alone could be an atom."""
    tokens = line.tokens
    if index < 3 or not (first := next((at + 3 for at in (0, 2) if tokens[at].kind == "let"), 0)):
        return False
    while first < len(tokens) - 1:
        token, word = tokens[first], tokens[first].text.lower()
        if token.kind in _CONNECTING or (token.kind == "word" and word in _CONNECTING):
            return True
        if token.kind in ("number", "+", "-", "*", "/", "^"):
            return False
        if token.kind != "(" and tokens[first + 1].kind == "(":
            if not (end := _arguments_end(tokens, first + 1)):
                return KEYWORDS.get(word) not in TERMS or token.kind != "word"
            first = end
        first += 1
    return True


def _is_keyword(keyword: str, line: LogicalLine, index: int) -> bool:
    tokens = line.tokens
    following = tokens[index + 1]
    if keyword in TERMS or keyword in ("indep", "exp"):
        return following.kind == "(" and not line.is_rule
    second = tokens[min(index + 2, len(tokens) - 1)]
    if keyword == "network":
        return following.kind == "{"
    if keyword == "epsilon":
        return following.kind == "=" and not line.is_rule
    if keyword in COUNTING:
        is_atom = second.kind != "number" and _arguments_end(tokens, index + 1) == index + 3
        return following.kind == "(" and not is_atom
    if keyword in QUANTIFIERS:
        if following.text.lower() == "from":  # as in `evidential exists from in, out`
            return any(token.kind == ":" for token in tokens[index:])
        return _is_name(following) and (second.kind in (",", ":", "in") or second.text.lower() == "in")
    if following.kind == "(":
        touching = following.start == tokens[index].end
        return not (line.is_rule and touching and _arguments_end(tokens, index + 1))
    if following.kind in ("-", "+"):
        return keyword in PREFIXES
    if following.kind == "word":
        word = following.text.lower()
        is_asked = word == "under" and second.text.lower() in NUMERIC_SEMANTICS
        return word not in ("and", "or", "xor") and second.kind != "[" and not is_asked
    return following.kind in WORDS or following.kind in ("STRING", "not", "true", "false", *QUANTIFIERS)


def _is_name(token: Lexeme) -> bool:
    return token.kind == "quoted" or (token.kind == "word" and token.text.lower() not in RESERVED)


def _arguments_end(tokens: list[Lexeme], bracket: int) -> int:
    """Return where the bracket closes if it holds only an atom's arguments, or else 0."""
    for index in range(bracket + 1, len(tokens) - 1, 2):
        if tokens[index].kind not in WORDS or tokens[index + 1].kind not in (",", ")"):
            break
        if tokens[index + 1].kind == ")":
            return index + 1
    return 0
