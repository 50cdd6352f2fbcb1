"""This module decides what Tab offers at the prompt."""

import re
from collections.abc import Iterable

from prompt_toolkit.completion import CompleteEvent, Completer, Completion, PathCompleter
from prompt_toolkit.document import Document

from plg.grammar.words import KEYWORDS
from plg.library import library
from plg.questions import SEMANTICS
from plg.repl.commands import COMMANDS
from plg.repl.help import TOPICS
from plg.repl.session import Session
from plg.semantics.language.formulas import variable_text
from plg.semantics.language.notation import name_text, value_text
from plg.spelling import known_names


class Names(Completer):
    """This offers commands, paths, semantics, keywords and the theory's names, each where it can stand."""

    def __init__(self, session: Session) -> None:
        self._session = session

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterable[Completion]:
        text = document.text_before_cursor
        if file := re.fullmatch(r"\s*(load|save|run)\s+(.*)", text, re.I):
            yield from PathCompleter(expanduser=True).get_completions(Document(file[2]), complete_event)
            word, words = file[2], list(library()) if file[1].lower() == "load" else []
        else:
            word = re.split(r"[^\w`]", text)[-1]
            words = self._words(text.removesuffix(word))
        for found in dict.fromkeys(words):
            if found.startswith(word) and found.isprintable():
                yield Completion(found, -len(word))

    def _words(self, before: str) -> list[str]:
        theory = self._session.base.theory
        if re.search(r"(^|\s)under\s+(\w+\s*,\s*)*$", before, re.I):
            return list(SEMANTICS)
        if re.fullmatch(r"\s*import\s+", before, re.I):
            return list(library())
        if re.fullmatch(r"\s*help\s+", before, re.I):
            return [*COMMANDS, *TOPICS]
        for variable in theory.variables:
            if re.search(rf"(?<!\w){re.escape(name_text(variable.name))}\s*!?=\s*$", before):
                return list(map(value_text, variable.values))
        if re.match(r"\s*(retract|prefer)\s[^(]*$", before, re.I):
            return [name_text(statement.label) for statement in theory.outline if statement.label]
        names = [*known_names(theory), *map(variable_text, theory.variables), *map(str, theory.parameters)]
        if before.count("(") > before.count(")"):
            return sorted(names)
        keywords = sorted(word for word, meaning in KEYWORDS.items() if word == meaning)
        return [*(() if before.strip() else COMMANDS), *sorted(names), *keywords]
