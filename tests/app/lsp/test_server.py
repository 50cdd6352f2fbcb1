"""These tests start `plg lsp`, and talk to it through pygls's client."""

import asyncio
import subprocess
import sys
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from random import Random

import psutil
import pytest
from editing import applied
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.client import LanguageClient

EVERYWHERE = types.Range(types.Position(0, 0), types.Position(9999, 0))


def endless():
    """A theory whose query takes far longer than any test waits."""
    random = Random(0)
    triples = [random.sample(range(60), 3) for _ in range(150)]
    lines = [f"P(a{a} and a{b} | a{c}) in [0.2, 0.3]\nindep(a{a}, a{b})\n" for a, b, c in triples]
    return "".join(lines) + "query P(a0 | a1, a2, a3)\n"


class Editor(LanguageClient):
    """This editor cannot be told to ask again, so the server answers it once the solving is done."""

    def __init__(self):
        super().__init__("test", "1")
        self.published, self.versions, self.status = asyncio.Queue(), {}, None
        self.solvers = []
        self.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda found: self.published.put_nowait(found))

    async def server_exit(self, server):
        self.status, self.log = server.returncode, await server.stderr.read()

    def write(self, name, text):
        uri = Path(name).resolve().as_uri()
        version = self.versions[uri] = self.versions.get(uri, 0) + 1
        if version == 1:
            item = types.TextDocumentItem(uri, "plg", version, text)
            self.text_document_did_open(types.DidOpenTextDocumentParams(item))
        else:
            change = types.TextDocumentContentChangeWholeDocument(text)
            document = types.VersionedTextDocumentIdentifier(version, uri)
            self.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
        return types.TextDocumentIdentifier(uri)

    async def answers(self, document):
        hints = await self.text_document_inlay_hint_async(types.InlayHintParams(document, EVERYWHERE))
        return [hint.label for hint in hints]

    async def told(self, words):
        while not any(words in found.message for found in (await self.published.get()).diagnostics):
            pass

    async def solver(self):
        """The next process that the server starts for solving."""
        while True:
            for child in psutil.Process().children(recursive=True):
                with suppress(psutil.NoSuchProcess):
                    if child not in self.solvers and child.nice() > psutil.Process().nice():
                        self.solvers.append(child)
                        return child
            await asyncio.sleep(0.02)


@asynccontextmanager
async def session(*arguments):
    editor = Editor()
    async with asyncio.timeout(120):
        await editor.start_io(sys.executable, "-m", "plg", "lsp", *arguments)
        await editor.initialize_async(types.InitializeParams(types.ClientCapabilities()))
        try:
            yield editor
        finally:
            await editor.shutdown_async(None)
            editor.exit(None)
            await editor.stop()
    assert editor.status == 0


def test_answers_follow_the_saved_files_and_requests_are_served():
    async def script():
        async with session("--stdio") as editor:
            main = editor.write("main.plg", text := 'import "igor.plg"\r\nquery P( drunk ) under hard')
            assert await editor.answers(main) == ["hard: 0.3"]
            Path("igor.plg").write_text('forall row in "rates.csv": P(drunk) = row.rate')
            await editor.told("rates.csv")
            await editor.answers(main)
            Path("rates.csv").write_text("name,rate\ndrunk,0.4\n")
            while (await editor.published.get()).diagnostics:
                pass
            assert await editor.answers(main) == ["hard: 0.4"]

            layout = types.DocumentFormattingParams(main, types.FormattingOptions(2, True))
            edits = await editor.text_document_formatting_async(layout)
            assert applied(text, edits) == 'import "igor.plg"\r\nquery P(drunk) under hard\r\n'
            with pytest.raises(JsonRpcException, match="would change the meaning"):
                await editor.text_document_rename_async(types.RenameParams(main, types.Position(1, 10), "d"))
            editor.write("main.plg", "P(a")
            assert not await editor.text_document_formatting_async(layout)
            assert await editor.answers(main) == []
        assert editor.log == b""

    asyncio.run(script())


@pytest.mark.skipif(sys.platform == "win32", reason="the solver is known by its priority")
def test_an_edit_ends_the_solver_and_a_killed_one_is_reported():
    async def script():
        async with session("--time-limit", "1000") as editor:
            main = editor.write("main.plg", endless())
            first = await editor.solver()
            hover = await editor.text_document_hover_async(types.HoverParams(main, types.Position(0, 3)))
            assert "the atom" in hover.contents.value and first.is_running()
            editor.write("main.plg", "P(a) = 0.3\nquery P(a) under hard")
            assert await editor.answers(main) == ["hard: 0.3"] and not first.is_running()

            await asyncio.sleep(0.2)
            editor.write("main.plg", endless())
            (await editor.solver()).kill()
            await editor.told("the solver was killed")
            editor.write("main.plg", endless())
            last = await editor.solver()
        assert not psutil.wait_procs([last], 30)[1] and editor.log == b""

    asyncio.run(script())


def test_an_editor_that_just_leaves_gets_status_1():
    ran = subprocess.run([sys.executable, "-m", "plg", "lsp"], input=b"", capture_output=True, timeout=60)
    assert (ran.returncode, ran.stdout, ran.stderr) == (1, b"", b"")


def test_a_missing_extra_is_named(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "pygls", None)
    assert "needs pygls" in cli("lsp").err
    assert "positive number" in cli("lsp", "--time-limit", "0").err
