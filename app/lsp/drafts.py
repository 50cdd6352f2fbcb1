"""This module keeps each open file's findings up to date, without ever holding up a request.

An edit starts a new draft, and cancels the work on the last. The text is read on a thread. After a pause
in the typing it is solved in another process. No finding outlives the text that it was made for.
"""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing, suppress
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from plg.lsp import background
from plg.lsp.buffers import Buffer
from plg.lsp.findings import Reply, faults, noted
from plg.lsp.marks import Marks
from plg.semantics.errors import InputError
from plg.semantics.language.theory import Theory
from plg.settings import EDITOR_PAUSE_SECONDS, EDITOR_POLL_SECONDS, EDITOR_REFRESH_SECONDS, EDITOR_SOLVERS


class Draft:
    def __init__(self, buffer: Buffer, version: int | None, theory: Theory) -> None:
        self.buffer, self.version, self.marks = buffer, version, Marks(buffer)
        self.theory = theory  # the last one that could be read
        self.paused, self.finished = asyncio.Event(), asyncio.Event()


def _stamps(paths: list[Path]) -> dict[Path, tuple[int, int]]:
    stamps = {}
    for path in paths:
        with suppress(OSError, ValueError):
            status = path.stat()
            stamps[path] = status.st_mtime_ns, status.st_size
    return stamps


class Drafts:
    def __init__(self, server: LanguageServer, seconds: float) -> None:
        self._server, self._seconds = server, seconds
        self.open: dict[str, Draft] = {}
        self._work: dict[str, asyncio.Task[None]] = {}
        self._reader, self._solvers = ThreadPoolExecutor(1), asyncio.Semaphore(EDITOR_SOLVERS)
        self._refresh: asyncio.TimerHandle | None = None

    @property
    def can_refresh(self) -> bool:
        """This says whether the editor can be told that there are new inline answers."""
        workspace = self._server.client_capabilities.workspace
        return bool(workspace and workspace.inlay_hint and workspace.inlay_hint.refresh_support)

    def update(self, uri: str) -> None:
        document = self._server.workspace.get_text_document(uri)
        buffer = Buffer(uri, document.source, document.position_codec)
        last = self._stop(uri)
        self.open[uri] = draft = Draft(buffer, document.version, last.theory if last else Theory())
        self._work[uri] = asyncio.create_task(self._study(draft))

    def close(self, uri: str) -> None:
        self._stop(uri)
        self._server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))

    def _stop(self, uri: str) -> Draft | None:
        if draft := self.open.pop(uri, None):
            self._work.pop(uri).cancel()
            draft.paused.set()
            draft.finished.set()
        return draft

    async def _study(self, draft: Draft) -> None:
        try:
            is_sound = await self._read(draft)
            await asyncio.sleep(EDITOR_PAUSE_SECONDS)
            draft.paused.set()
            sources = await asyncio.to_thread(draft.buffer.sources)
            stamps = _stamps(sources)
            async with asyncio.TaskGroup() as work:
                if sources:
                    work.create_task(self._follow(draft, sources, stamps))
                if is_sound:
                    await self._solve(draft)
                draft.finished.set()
        except Exception as error:
            message = f"a fault in plg itself: {error!r}"
            self._server.window_show_message(types.ShowMessageParams(types.MessageType.Error, message))
        finally:
            draft.paused.set()
            draft.finished.set()

    async def _follow(self, draft: Draft, sources: list[Path], stamps: object) -> None:
        """Start again when an import or a table changes. Many editors report no change made outside them."""
        while _stamps(sources) == stamps:
            await asyncio.sleep(EDITOR_POLL_SECONDS)
        self.update(draft.buffer.uri)

    async def _read(self, draft: Draft) -> bool:
        try:
            draft.theory = await asyncio.wrap_future(self._reader.submit(draft.buffer.theory))
            remarks, is_sound = list(map(noted, draft.theory.notes)), True
        except InputError as error:
            remarks, is_sound = faults(error), False
        for remark in remarks:
            draft.marks.add(remark)
        self._publish(draft)
        self._refresh_soon()
        return is_sound

    async def _solve(self, draft: Draft) -> None:
        found = background.findings(draft.buffer.text, draft.buffer.file, self._seconds)
        async with self._solvers, aclosing(found):
            async for finding in found:
                if not draft.marks.add(finding):
                    continue
                if isinstance(finding, Reply):
                    self._refresh_soon()
                else:
                    self._publish(draft)

    def _publish(self, draft: Draft) -> None:
        found = types.PublishDiagnosticsParams(draft.buffer.uri, draft.marks.diagnostics(), draft.version)
        self._server.text_document_publish_diagnostics(found)

    def _refresh_soon(self) -> None:
        """One request serves all the answers that come close together."""

        def refresh() -> None:
            self._refresh = None
            if self.open:
                self._server.workspace_inlay_hint_refresh(None)

        if self.can_refresh and not self._refresh:
            self._refresh = asyncio.get_running_loop().call_later(EDITOR_REFRESH_SECONDS, refresh)
