"""These tests run cells in a real Jupyter kernel."""

import sys
from typing import NamedTuple

import pytest
from jupyter_client.manager import start_new_kernel


class Shown(NamedTuple):
    succeeded: bool
    text: str
    html: str


@pytest.fixture(scope="module")
def cell(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in ("IPYTHONDIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"):
            patch.setenv(name, str(tmp_path_factory.mktemp("jupyter")))
        manager, client = start_new_kernel(startup_timeout=120)

    def run(code):
        messages = []
        reply = client.execute_interactive(
            code, output_hook=messages.append, timeout=120, stop_on_error=False
        )
        text, html = [], []
        for content in (message["content"] for message in messages):
            data = content.get("data", {})
            text += [content.get("text"), data.get("text/plain"), *content.get("traceback", ())]
            html += [data.get("text/html", "")]
        return Shown(reply["content"]["status"] == "ok", "\n".join(filter(None, text)), "".join(html))

    try:
        assert run("import sys; print(sys.prefix, end='')").text == sys.prefix
        assert run("%load_ext plg") == (True, "", "")
        yield run
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def test_a_cell_shows_its_answers_and_keeps_its_theory(cell):
    shown = cell("%%plg igor --under hard,me\nP(drunk) = 0.3\nP(`<b>` | drunk) = 0.6\nquery P(`<b>`)")
    assert shown.succeeded and "hard: [0.18, 0.88]" in shown.text and "me:" in shown.text
    assert "<table" in shown.html and "&lt;b&gt;" in shown.html and "<b>" not in shown.html
    assert cell("igor.query('P(drunk)').lower").text == "Fraction(3, 10)"


def test_a_cell_goes_on_from_another_without_changing_it(cell):
    assert cell("%%plg first\nparam p\nP(a) = p\nquery P(a)").succeeded and cell("x = 0.25").succeeded
    for value in ("0.5", "0.75"):
        shown = cell(f"%%plg --from first --set p={{x}} --compare\nP(b | a) = {value}\nquery P(b | a)")
        assert shown.succeeded and value in shown.text and "me in mci" in shown.text
        assert "P(a)" not in shown.text
    assert cell("len(first.theory.statements), len(first.theory.parameters)").text == "(1, 1)"


def test_a_cell_without_queries_is_checked_and_noted(cell):
    shown = cell("%%plg\nfact not u\noptional P(h | u) = 0.5")
    assert shown.succeeded and "<cell>:3:1: note: dropped" in shown.text and shown.text.endswith("consistent")
    assert cell("%%plg --help\n#").succeeded


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("%%plg\nP(a) = 0.1\nP(a | b | c) = 0.1", "<cell>:3:9: error: a second `|`"),
        ("%%plg\nP(a) = 0.2\nP(a, b) = 0.4", "replace line"),
        ("%%plg\nP(a) = 0.2\nprove P(a) > 0.5", "NOT PROVED"),
        ("%%plg --compare\nP(a) = 0.2\nprove P(a) > 0.5", "did not succeed"),
        ("%%plg --from nothing\nfact a", "nothing holds no theory"),
        ("%%plg my-theory\nfact a", "cannot name a Python variable"),
        ("%%plg --under 'me\nfact a", "not closed"),
        ("%%plg --fast\nfact a", "`%%plg --help` lists the options"),
    ],
)
def test_a_fault_stops_the_cell_without_a_traceback(cell, code, message):
    shown = cell(code)
    assert not shown.succeeded and message in shown.text and "Traceback" not in shown.text
