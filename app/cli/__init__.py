"""This package is the `plg` command. A subcommand's module is imported only when it is used."""

import argparse
import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from plg.grammar.spelling import closest
from plg.output import Exit, Output
from plg.semantics.errors import InputError, PlgError
from plg.settings import COLLECTION_THRESHOLD

# Each is the function of that name in a module of `plg.cli`.
COMMANDS = {
    "run": ("run", "answer a theory's queries"),
    "compare": ("reporting", "put hard bounds, MCI and maximum entropy side by side"),
    "check": ("asking", "say whether a theory is consistent, and what clashes if it is not"),
    "explain": ("asking", "give the argument for an answer, with a model that attains it"),
    "verify": ("asking", "check a proof that `plg run --proof` wrote"),
    "ranks": ("asking", "show how a theory's rules rank, and the most normal worlds of a formula"),
    "repl": ("asking", "build and question a theory at a prompt"),
    "sweep": ("sweep", "vary a param or two, and tabulate or plot the answers"),
    "sensitivity": ("reporting", "rank the statements by how far an answer moves with their numbers"),
    "rates": ("data", "print the theory of a table's subgroups, with their sizes and rates"),
    "score": ("data", "set each semantics against the rates that a table shows"),
    "graph": ("reporting", "draw a theory's network, or the priority order of a query's defaults"),
    "examples": ("files", "list the standard library's theories, or print one"),
    "fmt": ("files", "lay out .plg files, keeping their comments"),
    "convert": ("files", "write a theory in another format"),
    "lsp": ("editing", "serve an editor: errors, inline answers, completion and more"),
}


class CommandParser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(message, remedy=f"`{self.prog} --help` lists the options")


def _overview() -> str:
    listing = "".join(f"  {name:<13}{summary}\n" for name, (_, summary) in COMMANDS.items())
    return (
        "usage: plg COMMAND [ARGUMENTS]\n\nA probabilistic-logic theorem prover.\n\n"
        f"commands:\n{listing}\nSee also `plg COMMAND --help` and `plg --version`."
    )


def _queries_joined(arguments: list[str]) -> list[str]:
    """argparse would take the query in `-q '-P(a)'` for an option."""
    joined: list[str] = []
    for argument in arguments:
        if joined[-1:] in (["-q"], ["--query"]) and argument.startswith("-") and "(" in argument:
            joined[-1] = f"--query={argument}"
        else:
            joined.append(argument)
    return joined


def _dispatch(arguments: Sequence[str], output: Output) -> None:
    name, *rest = arguments or ["--help"]
    if name == "help" and rest:
        _dispatch([rest[0], "--help"], output)
    elif name in ("-h", "--help", "help"):
        output.say(_overview())
    elif name == "--version":
        from importlib.metadata import version

        output.say(f"plg {version('plg-prover')}")
    elif name in COMMANDS:
        module, summary = COMMANDS[name]
        command = getattr(import_module(f"plg.cli.{module}"), name)
        parser = CommandParser(prog=f"plg {name}", description=summary, allow_abbrev=False)
        for add in command.options:
            add(parser)
        command.run(parser.parse_intermixed_args(_queries_joined(rest)), output)
    else:
        guess = f"run {name}" if os.path.isfile(name) else closest(name, COMMANDS)
        remedy = f"did you mean `plg {guess}`?" if guess else "`plg --help` lists the commands"
        raise InputError(f"there is no command named {name}", remedy=remedy)


def _prepare_process() -> None:
    # Our matrices are small, so BLAS threads cost more to start and wake than they save.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", os.environ["OMP_NUM_THREADS"])
    # Imports and parsing make many objects and few cycles.
    gc.set_threshold(COLLECTION_THRESHOLD)
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:  # the caller closed it
            setattr(sys, name, open(os.open(os.devnull, os.O_RDWR), "r+", closefd=False))  # noqa: SIM115
    for name in ("stdout", "stderr"):
        # An unbuffered stream, as under PYTHONUNBUFFERED, silently loses the rest of a short write.
        old = getattr(sys, name)
        new = open(old.fileno(), "w", 1, old.encoding, "backslashreplace", closefd=False)  # noqa: SIM115
        setattr(sys, name, new)


def execute(arguments: Sequence[str]) -> int:
    """Run one command line, and return its exit status."""
    output = Output(json="--json" in arguments)
    try:
        with output.reporting():
            _dispatch(arguments, output)
    except KeyboardInterrupt:
        output.fail(PlgError("interrupted"), Exit.INTERRUPTED)
    output.finish()
    return output.status


def main() -> int:
    _prepare_process()
    try:
        return execute(sys.argv[1:])
    except OSError as error:
        # The output itself failed. Python flushes it again at exit, so it must lead somewhere.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            return Exit.BROKEN_PIPE
        print(f"error: cannot write the output: {error.strerror}", file=sys.stderr)
        return Exit.BAD_INPUT
    except KeyboardInterrupt:
        return Exit.INTERRUPTED
    finally:
        gc.freeze()  # spares a last collection of everything at exit
