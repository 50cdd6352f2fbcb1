"""The manual gives the true size of what each kind of proof rests on."""

import ast
import re
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
MANUAL = (ROOT / "docs" / "proofs.md").read_text(encoding="utf-8")
VERSION_1 = ROOT / "tests" / "app" / "version_1"
KERNEL = "import plg.semantics.checker.proof_file"
EXTENSIONS = sorted(
    path.stem
    for path in (ROOT / "semantics" / "checker" / "extensions").glob("*.py")
    if "\ndef establish(" in path.read_text(encoding="utf-8")
)


@cache
def loaded(script):
    """Return the lines of each module of plg that the script loads, in a fresh interpreter."""
    script += """
import sys
for name, module in sys.modules.items():
    if name.startswith("plg."):
        print(name, len(open(module.__file__, encoding="utf-8").readlines()))"""
    output = subprocess.check_output([sys.executable, "-c", script], encoding="utf-8")
    return {name: int(lines) for name, lines in map(str.split, output.splitlines())}


def verifying(*names):
    return "import plg.grammar, plg.verifying\n" + "".join(
        f"theory = plg.grammar.parse(open({str(VERSION_1 / name)!r} + '.plg', encoding='utf-8').read())\n"
        f"assert plg.verifying.verify(theory, open({str(VERSION_1 / name)!r} + '.json', 'rb').read(), 60)\n"
        for name in names
    )


def modules_of(row):
    kernel = loaded(KERNEL)
    own = {name: lines for name, lines in kernel.items() if name.startswith("plg.semantics.checker")}
    if row == "the linear kernel":
        return own
    if row == "the checker with every extension":
        return loaded(", plg.semantics.checker.extensions.".join([KERNEL, *EXTENSIONS]))
    if row == "what the kernel imports":
        whole, counted = kernel, own
    elif row == "reading the files":
        whole, counted = loaded(verifying("clash")), kernel
    else:
        whole, counted = loaded(f"{KERNEL}, plg.semantics.checker.extensions.{row.strip('`')}"), kernel
    return {name: lines for name, lines in whole.items() if name not in counted}


@pytest.mark.parametrize(
    "row",
    ["the linear kernel", "what the kernel imports", "reading the files", "the checker with every extension"]
    + [f"`{name}`" for name in EXTENSIONS],
)
def test_the_manual_gives_each_size_to_within_a_twentieth(row):
    modules = modules_of(row)
    lines = sum(modules.values())
    stated = re.search(rf"^\| {row} \|.*\| ([\d,]+) \|$", MANUAL, re.MULTILINE)
    assert stated and abs(int(stated[1].replace(",", "")) - lines) <= lines / 20, f"{row} has {lines} lines"


@pytest.mark.parametrize(("name", "needed"), [("clash", []), ("undefined", []), ("igor", ["derivations"])])
def test_a_linear_proof_loads_only_the_extensions_that_it_uses(name, needed):
    modules = loaded(verifying(name))
    assert [each for each in EXTENSIONS if f"plg.semantics.checker.extensions.{each}" in modules] == needed
    assert not any(module.startswith("plg.prover") for module in modules)


def test_the_manual_names_the_kernel_modules_that_the_search_uses():
    used = {
        node.module.split(".")[3]
        for folder in ("core", "intervals", "methods", "queries")
        for path in (ROOT / "prover" / folder).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("plg.semantics.checker.")
    }
    sentence = re.search(r"It also calls the kernel's (.*?)\.\s", MANUAL, re.DOTALL)[1]
    assert set(re.findall(r"`(\w+)`", sentence)) == used
