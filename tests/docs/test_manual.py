"""Runs the examples of the README and of each page under docs/, in order, in an empty folder for each page.

- A `plg` block must parse, and its `prove` lines must pass.
- A block is also saved as a file if it opens with `# NAME.plg`, or if its fence has `title="NAME"`.
- A `pycon` block is a doctest. The blocks of a page share their names.
- A block that opens with `$ ` or `plg> ` is a session, and must show what is printed. Its commands are `plg`
  or `scripts/plg` (perhaps with `> FILE`), `cat FILE` and `echo $?`. Lines after `plg> ` go to the REPL.
- In any output, `...` stands for any text.
"""

import doctest
import io
import re
import shlex
import shutil
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple

import pytest

import plg
from plg.cli import execute

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FENCE = re.compile(r"^```(?P<language>\w*)(?P<options>.*)\n(?P<text>(?s:.*?))^```$", re.MULTILINE)
REPL_ENTRY = re.compile(r"^(?:plg|\.\.\.)> ?(.*\n)", re.MULTILINE)

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


class Block(NamedTuple):
    line: int
    language: str
    file: str | None
    text: str


def blocks(markdown):
    for fence in FENCE.finditer(markdown):
        named = re.search(r'title="(.+)"', fence["options"]) or re.match(r"# (\S+\.plg)\n", fence["text"])
        line = markdown.count("\n", 0, fence.start()) + 1
        yield Block(line, fence["language"], named and named[1], fence["text"])


def theory_faults(block):
    try:
        base = plg.parse(block.text)
        if any(query.prove for query in base.theory.queries):
            yield from (str(result) for result in base.run() if result.failed)
    except plg.PlgError as error:
        yield str(error)


def doctest_faults(block, names):
    test = doctest.DocTestParser().get_doctest(block.text, {}, "pycon", "the page", block.line)
    test.globs = names
    faults = []
    doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS).run(
        test, out=faults.append, clear_globs=False
    )
    return faults


def run_plg(arguments, typed):
    """The exit status, and all that the command prints on either stream."""
    screen = io.TextIOWrapper(io.BytesIO(), encoding="utf-8", write_through=True)
    Path(".typed").write_text(typed, encoding="utf-8")
    with open(".typed") as keys, pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "stdin", keys)
        with redirect_stdout(screen), redirect_stderr(screen):
            status = execute(arguments)
    return int(status), screen.buffer.getvalue().decode()


def run_command(command, typed, last_status):
    match shlex.split(command, comments=True):
        case ["plg" | "scripts/plg", *arguments, ">", file]:
            status, printed = run_plg(arguments, typed)
            Path(file).write_text(printed, encoding="utf-8")
            return status, ""
        case ["plg" | "scripts/plg", *arguments]:
            return run_plg(arguments, typed)
        case ["cat", file]:
            return 0, Path(file).read_text(encoding="utf-8")
        case ["echo", "$?"]:
            return 0, f"{last_status}\n"
    return 127, "this command cannot be tested: put it in an `sh` block, with no prompt\n"


def trimmed(text):
    return "".join(f"{line.rstrip()}\n" for line in text.rstrip().splitlines())


def session_faults(block):
    session = block.text if block.text.startswith("$ ") else f"$ plg repl\n{block.text}"
    status = 0
    for step in re.split(r"^\$ ", session, flags=re.MULTILINE)[1:]:
        command, shown = step.split("\n", 1)
        status, printed = run_command(command, "".join(REPL_ENTRY.findall(shown)), status)
        shown, printed = trimmed(REPL_ENTRY.sub("", shown)), trimmed(printed)
        hides_failure = status and not shown.strip(".\n")
        if hides_failure or not doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS):
            yield f"$ {command}\nthe page shows:\n{shown}but it exits with {status}, and prints:\n{printed}"


def example_faults(markdown):
    names = {}
    for block in blocks(markdown):
        if block.file:
            Path(block.file).write_text(block.text, encoding="utf-8")
        faults = ()
        if block.language == "plg":
            faults = theory_faults(block)
        elif block.language == "pycon":
            faults = doctest_faults(block, names)
        elif block.text.startswith(("$ ", "plg> ")):
            faults = session_faults(block)
        yield from (f"the block at line {block.line}: {fault}" for fault in faults)


def prose(page):
    return FENCE.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page):
    for link in re.findall(r"\]\(([^\s():]+)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
        path, _, anchor = link.partition("#")
        target = page.parent / (path or page.name)
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield link


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "stdlib", tmp_path / "stdlib")
    shutil.copytree(ROOT / "docs/data", tmp_path / "docs/data")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "100")
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


@each_page
def test_examples_do_what_the_page_shows(page):
    if faults := list(example_faults(page.read_text(encoding="utf-8"))):
        pytest.fail("\n".join(faults), pytrace=False)


@each_page
def test_links_lead_somewhere(page):
    assert list(broken_links(page)) == []


@pytest.mark.parametrize(
    ("language", "example"),
    [
        ("plg", "P(a) = 0.3\nprove P(not a) = 0.6"),
        ("plg", "P(a | b | c) = 0.3"),
        ("pycon", ">>> 1 + 1\n3"),
        ("console", "$ plg check nixon\ninconsistent"),
        ("console", "$ plg run no-such-file\n..."),
        ("console", "$ plg check nixon\n...\n$ echo $?\n3"),
        ("console", "$ ls\n..."),
        ("console", "plg> P(a) = 0.3\nplg> P(not a)\nP(not a)\n  hard: 0.6..."),
    ],
)
def test_a_wrong_example_is_caught(language, example):
    assert len(list(example_faults(f"```{language}\n{example}\n```\n"))) == 1


def test_a_broken_link_is_caught(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# A `b`, c\n[1](#a-b-c) [2](page.md#d) [3](other.md) [4](stdlib/nixon.plg)\n")
    assert list(broken_links(page)) == ["page.md#d", "other.md"]


def test_the_library_page_lists_every_theory():
    linked = re.findall(r"stdlib/(\w+)\.plg\)", prose(ROOT / "docs/library.md"))
    assert sorted(linked) == sorted(plg.examples())
