"""This module answers an editor's requests, over standard input and output."""

import asyncio
import logging
import os
import re
import sys
from contextlib import suppress
from importlib.metadata import version

from lsprotocol import types
from pygls.exceptions import JsonRpcContentModified, JsonRpcException, JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer

from plg import grammar
from plg.lsp import navigation
from plg.lsp.buffers import Buffer
from plg.lsp.colours import LEGEND, colours
from plg.lsp.completion import completions
from plg.lsp.drafts import Draft, Drafts
from plg.lsp.renaming import renamed
from plg.reports.plain import printable
from plg.semantics.errors import InputError
from plg.settings import EDITOR_WAIT_SECONDS

type Placed = (
    types.HoverParams
    | types.CompletionParams
    | types.DefinitionParams
    | types.ReferenceParams
    | types.RenameParams
    | types.PrepareRenameParams
)


def serve(seconds: float) -> bool:
    """Serve one editor, and say whether it shut the server down before it left."""
    # The protocol gets descriptors of its own, so that no library or child process can read or write on them.
    with open(os.dup(0), "rb") as reading, open(os.dup(1), "wb") as writing, open(os.devnull) as nothing:
        os.dup2(nothing.fileno(), 0)
        os.dup2(sys.stderr.fileno(), 1)
        # Whole texts are asked for, as pygls would apply a change by Python's idea of a line.
        server = LanguageServer("plg", version("plg-prover"), types.TextDocumentSyncKind.Full)
        drafts, is_shut_down = Drafts(server, seconds), False

        @server.feature(types.SHUTDOWN)
        def shut_down(_: None) -> None:
            nonlocal is_shut_down
            is_shut_down = True
            for uri in list(drafts.open):
                drafts.close(uri)

        logging.basicConfig()
        logging.root.handlers[0].addFilter(_is_no_refusal)
        _follow_changes(server, drafts)
        _show_findings(server, drafts)
        _help_to_edit(server, drafts)
        server.start_io(reading, writing)
    return is_shut_down


def _is_no_refusal(record: logging.LogRecord) -> bool:
    """pygls would log a traceback for each request that is refused, though the editor is told why."""
    return not (record.exc_info and isinstance(record.exc_info[1], JsonRpcException))


def _draft(drafts: Drafts, document: types.TextDocumentIdentifier) -> Draft:
    if document.uri not in drafts.open:
        raise JsonRpcInvalidParams(f"{document.uri} is not open")
    return drafts.open[document.uri]


def _place(drafts: Drafts, params: Placed) -> tuple[Buffer, int]:
    buffer = _draft(drafts, params.text_document).buffer
    return buffer, buffer.offset(params.position)


def _follow_changes(server: LanguageServer, drafts: Drafts) -> None:
    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def opened(params: types.DidOpenTextDocumentParams) -> None:
        drafts.update(params.text_document.uri)

    @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def changed(params: types.DidChangeTextDocumentParams) -> None:
        drafts.update(params.text_document.uri)

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def closed(params: types.DidCloseTextDocumentParams) -> None:
        drafts.close(params.text_document.uri)


def _show_findings(server: LanguageServer, drafts: Drafts) -> None:
    @server.feature(types.TEXT_DOCUMENT_INLAY_HINT)
    async def hints(params: types.InlayHintParams) -> list[types.InlayHint]:
        draft = _draft(drafts, params.text_document)
        if not drafts.can_refresh:  # this editor will not ask again until the next edit
            with suppress(TimeoutError):
                await asyncio.wait_for(draft.finished.wait(), EDITOR_WAIT_SECONDS)
        return list(draft.marks.hints(params.range)) if draft in drafts.open.values() else []

    quick_fixes = types.CodeActionOptions([types.CodeActionKind.QuickFix])

    @server.feature(types.TEXT_DOCUMENT_CODE_ACTION, quick_fixes)
    def repairs(params: types.CodeActionParams) -> list[types.CodeAction]:
        return _draft(drafts, params.text_document).marks.repairs(params.range)

    @server.feature(types.TEXT_DOCUMENT_HOVER)
    def hover(params: types.HoverParams) -> types.Hover | None:
        buffer, offset = _place(drafts, params)
        here = buffer.outline.mention_at(offset)
        blocks = {
            "plg": navigation.description(buffer, here) if here else "",
            "text": drafts.open[buffer.uri].marks.answers_at(offset),
        }
        page = "\n\n".join(_fenced(text, language) for language, text in blocks.items() if text)
        return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, page)) if page else None

    @server.feature(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, LEGEND)
    async def tokens(params: types.SemanticTokensParams) -> types.SemanticTokens:
        draft = _draft(drafts, params.text_document)
        # Colouring takes as long as reading, so it waits for a pause and never holds up the errors.
        await draft.paused.wait()
        if draft not in drafts.open.values():
            raise JsonRpcContentModified
        return await asyncio.to_thread(colours, draft.buffer)


def _help_to_edit(server: LanguageServer, drafts: Drafts) -> None:
    @server.feature(types.TEXT_DOCUMENT_COMPLETION)
    def complete(params: types.CompletionParams) -> list[types.CompletionItem]:
        return completions(*_place(drafts, params), _draft(drafts, params.text_document).theory)

    @server.feature(types.TEXT_DOCUMENT_DEFINITION)
    def definition(params: types.DefinitionParams) -> types.Location | None:
        return navigation.definition(*_place(drafts, params))

    @server.feature(types.TEXT_DOCUMENT_REFERENCES)
    def references(params: types.ReferenceParams) -> list[types.Location]:
        return navigation.references(*_place(drafts, params), params.context.include_declaration)

    @server.feature(types.TEXT_DOCUMENT_PREPARE_RENAME)
    def prepare_rename(params: types.PrepareRenameParams) -> types.Range | None:
        buffer, offset = _place(drafts, params)
        here = buffer.outline.mention_at(offset)
        return buffer.range(here.start, here.end) if here else None

    @server.feature(types.TEXT_DOCUMENT_RENAME)
    def rename(params: types.RenameParams) -> types.WorkspaceEdit:
        buffer, offset = _place(drafts, params)
        try:
            edits = renamed(buffer, offset, params.new_name, [draft.buffer for draft in drafts.open.values()])
        except InputError as error:
            reason = "; ".join(filter(None, [error.message, error.remedy]))
            raise JsonRpcException(reason, types.LSPErrorCodes.RequestFailed.value) from None
        return types.WorkspaceEdit({buffer.uri: edits})

    @server.feature(types.TEXT_DOCUMENT_FORMATTING)
    def lay_out(params: types.DocumentFormattingParams) -> list[types.TextEdit]:
        buffer = _draft(drafts, params.text_document).buffer
        try:
            text = grammar.format_text(buffer.text)
        except InputError:  # the faults are marked already, and many editors format at every save
            return []
        edit = buffer.edit(0, len(buffer.text), text)
        return [edit] if edit.new_text != buffer.written else []


def _fenced(text: str, language: str) -> str:
    """The fence is longer than any run of backticks inside, so that the user's text stays text."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{printable(text)}\n{fence}"
