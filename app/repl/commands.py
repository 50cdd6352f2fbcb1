"""Each REPL command is a function of the session and the rest of the line, and a row of `COMMANDS`."""

import os
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from plg import api
from plg.axes import Axis, only_parameter, values_along
from plg.grammar import formats
from plg.library import library, listing
from plg.output import keeping_finished
from plg.questions import directed, semantics_named
from plg.repl.editing import edit
from plg.repl.help import LANGUAGE, TOPICS
from plg.repl.session import Session
from plg.reports.plain import counted
from plg.semantics.errors import InputError
from plg.semantics.evidence.answers import InconsistentTheory
from plg.semantics.language.formulas import Variable, variable_text
from plg.semantics.language.notation import value_text
from plg.semantics.language.statements import Query
from plg.spelling import hint

_SWEEP = re.compile(
    r"(?:(?!from\s)(?P<name>[^\W\d]\w*)\s+(?=[^\s(*/+~<>=-]|$))?"
    r"(?:from\s+(?P<start>\S+)\s+to\s+(?P<end>\S+)\s+)?(?P<query>.*)",
    re.S,
)


class Command(NamedTuple):
    run: Callable[[Session, str], None]
    arguments: str
    summary: str
    example: str = ""


def _help(session: Session, topic: str) -> None:
    def row(name: str) -> str:
        return f"  {f'{name} {COMMANDS[name].arguments}':<30}{COMMANDS[name].summary}"

    if not (topic := topic.lower()):
        topics = f"`help` also takes a command, or one of: {', '.join(TOPICS)}"
        session.output.say("\n".join([LANGUAGE, "\nCommands:", *map(row, COMMANDS), "", topics]))
    elif topic in COMMANDS:
        example = COMMANDS[topic].example
        session.output.say(row(topic).lstrip() + (f"\nfor example: {topic} {example}" if example else ""))
    elif topic in TOPICS:
        session.output.say(TOPICS[topic])
    else:
        remedy = hint(topic, [*COMMANDS, *TOPICS], "`help` alone lists what there is")
        raise InputError(f"there is no help on {topic}", remedy=remedy)


def _atoms(session: Session, _: str) -> None:
    theory = session.base.theory
    uses = Counter(variable for statement in theory.statements for variable in statement.variables)
    rows = []
    for each in dict.fromkeys((*theory.vocabulary, *theory.variables)):
        values = f" in {{{', '.join(map(value_text, each.values))}}}" if isinstance(each, Variable) else ""
        rows.append((variable_text(each) + values, counted(uses[each], "statement")))
    width = min(40, max((len(name) for name, _ in rows), default=0))
    session.output.say(
        "\n".join(f"{name:<{width}}  {count}" for name, count in sorted(rows)) or "there are none"
    )


def _graph(session: Session, query: str) -> None:
    session.output.say(str(session.base.graph(query or None)))


def _list(session: Session, _: str) -> None:
    lines = session.base.text.split("\n")[:-1]
    numbered = [f"{number:>4}  {line}".rstrip() for number, line in enumerate(lines, 1)]
    session.output.say("\n".join(numbered) or "the theory is empty")


def _under(session: Session, names: str) -> None:
    session.under = semantics_named(names) or session.under
    session.output.say(f"answering under {', '.join(session.under) or 'hard, and rules under me'}")


def _compared(session: Session, query: str) -> list[Query]:
    if query or session.base.theory.queries:
        return session.base.queries([query] * bool(query))
    return [replace(watched, under=()) for watched in session.base.queries(session.watchlist.queries)]


def _compare(session: Session, query: str) -> None:
    with keeping_finished(session.output):
        session.output.show(session.base.compare(*_compared(session, query)))
    session.note()


def _sweep(session: Session, rest: str) -> None:
    found = _SWEEP.fullmatch(rest + " ")
    assert found
    theory = session.base.theory
    name = found["name"] or only_parameter(theory)
    values = values_along(theory, name, Axis(found["start"], found["end"]))
    asked = _compared(session, found["query"].strip())
    with keeping_finished(session.output):
        session.output.show(session.base.sweep(name, values, *asked, under=session.under))


def _run(session: Session, file: str) -> None:
    if file and not file.startswith("#"):
        session.answer(session.base.read_queries(_path(file)))
        return
    if not session.base.theory.queries:
        raise InputError("the theory has no `query` or `prove` lines", remedy="ask with a bare P(...)")
    session.answer(session.base.theory.queries)


def _path(text: str) -> str:
    """Read a file's name as typed, with or without quotes."""
    return os.path.expanduser(text[1:-1] if len(text) > 1 and text[0] == text[-1] in "'\"" else text)


def _load(session: Session, source: str) -> None:
    if not source:
        raise InputError("`load` needs a theory", remedy="give a file's path, or a name from `examples`")
    _start_from(
        session, api.load(_path(source), engine=session.base.engine, time_limit=session.base.time_limit)
    )


def _reload(session: Session, _: str) -> None:
    if saved := session.saved_as.get(session.base):
        _load(session, f'"{saved}"')
    elif session.base.file.startswith("<"):
        raise InputError("the theory has no file", remedy="`load` one, or `save` this one")
    else:
        _start_from(session, session.base.reloaded())


def _start_from(session: Session, loaded: api.KnowledgeBase) -> None:
    theory, had_work = loaded.theory, session.base.text
    session.earlier_bases.append(session.base)
    session.base, session.last_asked = loaded, []
    session.saved_texts.add(loaded.text)
    session.output.noted.clear()
    session.output.say(
        f"loaded {counted(len(theory.statements), 'statement')}"
        + ("; `run` answers its queries" if theory.queries else "")
        + ("; `undo` brings back the theory before" if had_work else "")
    )
    session.changed()


def _save(session: Session, rest: str) -> None:
    name, forced = re.subn(r"^--force\s*|\s+--force$", "", rest)
    own = session.saved_as.get(session.base, Path(session.base.file))
    if not name and (own.suffix != ".plg" or own in library().values()):
        raise InputError("`save` needs a file's name", remedy="for example, `save cars.plg`")
    path = Path(_path(name)) if name else own
    if path.is_file() and not forced and session.confirm:
        if not session.confirm(f"{path} exists. Replace it?"):
            session.output.say("not saved")
            return
        forced = True
    session.base.save(path, replace=bool(forced))
    if not formats.reader(path):  # another tool's format holds neither comments nor queries
        session.saved_texts.add(session.base.text)
        session.saved_as[session.base] = path
    session.output.say(f"saved {path}")


def _retract(session: Session, which: str) -> None:
    if not which:
        raise InputError("`retract` needs a statement", remedy="give its label, its line number or its text")
    taken = session.base.retract(int(which) if re.fullmatch(r"\d{1,9}", which) else which)
    session.output.say(f"retracted {taken}")
    session.changed()


def _set(session: Session, binding: str) -> None:
    name, _, value = map(str.strip, binding.partition("="))
    if not name or not value:
        raise InputError("`set` needs a param and a value", remedy="for example, `set p = 0.7`")
    try:
        session.base.bind({name: value})
    except InconsistentTheory as error:
        session.refuse(error)
    else:
        session.changed()


def _undo(session: Session, _: str) -> None:
    before = Counter(session.base.text.splitlines())
    if not session.base.undo():
        if not session.earlier_bases:
            raise InputError("there is nothing to undo")
        session.base = session.earlier_bases.pop()
        session.output.say("back to the theory before `load`")
    else:
        after = Counter(session.base.text.splitlines())
        changes = [f"removed {line}" for line in before - after] + [
            f"restored {line}" for line in after - before
        ]
        session.output.say("\n".join(changes) or "undone")
    session.changed()


def _watch(session: Session, query: str) -> None:
    if query:
        session.base.queries([query])  # a faulty one is refused now, and not after every change
        session.watchlist.add(query)
    elif not session.watchlist.queries:
        session.output.say("nothing is watched; try `watch P(a | b) under mci`")
    for line in session.watchlist.review(session.base, session.under, only=query or None):
        session.output.say(line)


def _unwatch(session: Session, query: str) -> None:
    session.watchlist.remove(query)


def _examples(session: Session, _: str) -> None:
    session.output.say(listing())


def _check(session: Session, _: str) -> None:
    session.output.show(session.base.check())
    session.note()


def _meant(session: Session, query: str, command: str) -> list[Query]:
    """Return the query that is given, or else the last that was asked, or else those that are watched."""
    texts = [query] if query else [] if session.last_asked else session.watchlist.queries
    asked = directed(session.base.queries(texts), session.under) if texts else session.last_asked
    if not asked:
        raise InputError(f"`{command}` needs a query", remedy=f"for example, `{command} P(a | b)`")
    return list(asked)


def _sensitivity(session: Session, query: str) -> None:
    for asked in _meant(session, query, "sensitivity"):
        for under in asked.under or (None,):
            session.output.show(session.base.sensitivity(replace(asked, under=()), under))
    session.note()


def _explain(session: Session, query: str) -> None:
    asked = _meant(session, query, "explain")
    for place, explanation in enumerate(session.base.explanations(*asked)):
        session.output.say("\n" * bool(place) + str(explanation))
    session.note()


def _ranks(session: Session, formula: str) -> None:
    session.output.show(session.base.ranks(*filter(None, [formula])))


def _quit(session: Session, _: str) -> None:
    session.finished = True


COMMANDS = {
    "help": Command(_help, "[COMMAND|TOPIC]", "show this, or more on one thing", "mci"),
    "list": Command(_list, "", "show the theory, with line numbers"),
    "atoms": Command(_atoms, "", "list the atoms and variables, and how often each is used"),
    "retract": Command(_retract, "LABEL|LINE|TEXT", "take a statement out", "3"),
    "set": Command(_set, "PARAM = VALUE", "give a param a value", "p = 0.7"),
    "edit": Command(edit, "", "change the theory in $EDITOR"),
    "undo": Command(_undo, "", "take back the last change"),
    "load": Command(_load, "FILE|NAME", "start again from a file or a library theory", "neptune"),
    "reload": Command(_reload, "", "read the theory's file again"),
    "save": Command(_save, "[FILE]", "write the theory, with its comments", "cars.plg"),
    "examples": Command(_examples, "", "list the library's theories"),
    "run": Command(_run, "[FILE]", "answer the theory's `query` and `prove` lines, or a file's", "asks.plg"),
    "watch": Command(_watch, "[QUERY]", "answer it again after each change", "P(a | b) under mci"),
    "unwatch": Command(_unwatch, "[QUERY]", "stop watching it, or all of them", "P(a | b) under mci"),
    "under": Command(_under, "[A, B]", "choose the semantics for the queries that follow", "mci, me"),
    "compare": Command(_compare, "[QUERY]", "hard bounds, MCI and ME side by side", "P(a | b)"),
    "sweep": Command(
        _sweep, "[PARAM] [QUERY]", "answer at each value of a param", "p from 0.1 to 0.5 P(a | b)"
    ),
    "graph": Command(_graph, "[QUERY]", "draw the network, or a query's MCI defaults", "P(a | b)"),
    "explain": Command(
        _explain, "[QUERY]", "give the argument for an answer, by default the last", "P(a | b)"
    ),
    "sensitivity": Command(
        _sensitivity, "[QUERY]", "rank the statements by how far they move it", "P(a | b)"
    ),
    "check": Command(_check, "", "say whether the theory is consistent, and what would mend it"),
    "ranks": Command(
        _ranks, "[FORMULA]", "show how the rules rank, and a formula's most normal worlds", "bird"
    ),
    "quit": Command(_quit, "", "leave; so does Ctrl-D"),
}
