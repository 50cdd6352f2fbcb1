"""This module puts findings on a buffer: as diagnostics, as inline answers and as a quick fix."""

from collections.abc import Iterator
from pathlib import Path

from lsprotocol import types

from plg.lsp.buffers import Buffer
from plg.lsp.findings import Clash, Finding, Remark, Replacement, Reply, Severity
from plg.lsp.outline import Extent
from plg.reports.citing import shortened
from plg.reports.plain import printable
from plg.semantics.errors import Span
from plg.settings import EDITOR_MARKS


class Marks:
    """This holds all that has been found about one buffer."""

    def __init__(self, buffer: Buffer) -> None:
        self.buffer = buffer
        self._remarks: dict[Remark, None] = {}
        self._replies: dict[Span, list[Reply]] = {}
        self._clash: Clash | None = None
        self._importers: dict[Path, Extent] | None = None

    def add(self, finding: Finding) -> bool:
        """Take in a finding, and say whether it changes what is shown."""
        match finding:
            case Remark():
                ahead = sum(remark.severity <= finding.severity for remark in self._remarks)
                if finding in self._remarks or ahead >= EDITOR_MARKS:
                    return False
                self._remarks[finding] = None
            case Reply():
                self._replies.setdefault(finding.span, []).append(finding)
            case Clash():
                self._clash = finding
        return True

    def diagnostics(self) -> list[types.Diagnostic]:
        remarks = sorted(self._remarks, key=lambda remark: remark.severity)[:EDITOR_MARKS]
        return [*self._clash_diagnostics(), *map(self._diagnostic, remarks)]

    def hints(self, within: types.Range) -> Iterator[types.InlayHint]:
        for span, replies in self._replies.items():
            position = self.buffer.position(self._statement(span).end)
            if within.start.line <= position.line <= within.end.line and (label := _label(replies)):
                yield types.InlayHint(position, printable(label), padding_left=True)

    def answers_at(self, offset: int) -> str:
        """Return the answers to the query that stands here, as `plg run` prints them."""
        here, lines = self.buffer.outline.statement_at(offset), list[str]()
        for span, replies in self._replies.items():
            if self._statement(span) == here:
                for instance in _instances(replies):
                    lines += [instance[0].query, *(reply.full for reply in instance)]
        return "\n".join(lines)

    def repairs(self, within: types.Range) -> list[types.CodeAction]:
        """Offer the repair on each line of the clash, if all that it changes is in this file."""
        repair = self._clash.repair if self._clash else ()
        marked = self._clash_diagnostics()
        is_near = any(
            d.range.start.line <= within.end.line and within.start.line <= d.range.end.line for d in marked
        )
        if not is_near or not repair or any(each.spans[0].file != self.buffer.file for each in repair):
            return []
        changes = [
            f"replace line {each.spans[0].line} with {'; '.join(each.lines)}"
            if each.lines
            else f"remove line {each.spans[0].line}"
            for each in repair
        ]
        action = types.CodeAction(
            printable(shortened(f"Mend the clash: {', and '.join(changes)}")),
            types.CodeActionKind.QuickFix,
            diagnostics=marked,
            is_preferred=True,
            edit=types.WorkspaceEdit({self.buffer.uri: list(map(self._edit, repair))}),
        )
        return [action]

    def _edit(self, replacement: Replacement) -> types.TextEdit:
        text, extents = self.buffer.text, list(map(self._statement, replacement.spans))
        start, end = min(extent.start for extent in extents), max(extent.end for extent in extents)
        line_start, line_end = text.rfind("\n", 0, start) + 1, text.index("\n", end)
        if replacement.whole_line:
            # The lines hold the comment only where it follows a statement that stays.
            is_last = text[end:line_end].lstrip(".; \t").startswith("#")
            start, end = line_start, end if is_last else max(end, text.index("\n", start))
        elif not replacement.lines:
            end = line_end - len(text[end:line_end].lstrip(".; \t"))
            if end == line_end:
                start, end = line_start, line_end + 1
        return self.buffer.edit(start, end, "\n".join(replacement.lines))

    def _clash_diagnostics(self) -> list[types.Diagnostic]:
        if not self._clash:
            return []
        spans = self._clash.spans[:EDITOR_MARKS]
        message = shortened(self._clash.message.replace(f"{self.buffer.file}:", "line "), 2_000)
        extents = [self._statement(span) for span in spans] or [Extent(0, 0)]
        return [self._marked(extent, Severity.ERROR, message) for extent in dict.fromkeys(extents)]

    def _diagnostic(self, remark: Remark) -> types.Diagnostic:
        severity, message, span = remark
        if span is None or span.file == self.buffer.file:
            return self._marked(self._extent(span), severity, message)
        marked = self._marked(self._extent(span), severity, f"{Path(span.file).name}:{span.line}: {message}")
        start = types.Position(
            span.line - 1, self.buffer.codec.client_num_units(span.source_line[: span.column - 1])
        )
        there = types.Location(Path(span.file).resolve().as_uri(), types.Range(start, start))
        marked.related_information = [types.DiagnosticRelatedInformation(there, printable(message))]
        return marked

    def _marked(self, extent: Extent, severity: Severity, message: str) -> types.Diagnostic:
        level = types.DiagnosticSeverity(severity)
        return types.Diagnostic(self.buffer.range(*extent), printable(message), level, source="plg")

    def _statement(self, span: Span) -> Extent:
        """Return the whole of a statement, of which a span covers only the first line."""
        extent = self._extent(span)
        return self.buffer.outline.statement_at(extent.start) or extent

    def _extent(self, span: Span | None) -> Extent:
        """What lies in another file is marked on the `import` that brings it in."""
        if span is None:
            return Extent(0, 0)
        if span.file == self.buffer.file:
            return Extent(start := self.buffer.start(span), start + span.length)
        if self._importers is None:
            self._importers = {}
            for target in reversed(self.buffer.outline.imports):
                if path := self.buffer.imported(target.kind, target.text):
                    files = [path, *(Path(each.file) for each in self.buffer.saved(path).imports())]
                    self._importers |= dict.fromkeys(files, Extent(target.start, target.end))
        return self._importers.get(Path(span.file).resolve(), Extent(0, 0))


def _instances(replies: list[Reply]) -> list[list[Reply]]:
    instances: dict[int, list[Reply]] = {}
    for reply in replies:
        instances.setdefault(reply.instance, []).append(reply)
    return list(instances.values())


def _label(replies: list[Reply]) -> str:
    """A `forall` shows one answer if all its queries have it, and otherwise names the query that is shown."""
    instances = _instances(replies)
    texts = ["  ".join(f"{r.under}: {shortened(r.brief)}" for r in each if r.brief) for each in instances]
    count = replies[0].instances
    if count == 1 or not texts[0]:
        return texts[0]
    if len(texts) == count and len(set(texts)) == 1:
        return f"{texts[0]}  (all {count})"
    return f"{shortened(replies[0].query)}  {texts[0]}  (first of {count})"
