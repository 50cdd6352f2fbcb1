"""Stand-ins for what an editor does with a buffer."""

import re
from pathlib import Path

from pygls.workspace import PositionCodec

from plg.lsp.buffers import Buffer


def buffer(text, name="main.plg", encoding="utf-16"):
    return Buffer(Path(name).resolve().as_uri(), text, PositionCodec(encoding))


def with_cursor(text, **options):
    """The buffer without its `‸`, and the offset at which that stood."""
    return buffer(text.replace("‸", ""), **options), text.index("‸")


def applied(text, edits):
    """Applies edits as the protocol defines them, in UTF-16, without the server's own arithmetic."""
    lines = [line.encode("utf-16-le") for line in re.findall(r"[^\r\n]*(?:\r\n|\r|\n|\Z)", text)]
    data = b"".join(lines)

    def offset(position):
        return sum(map(len, lines[: position.line])) + 2 * position.character

    for edit in sorted(edits, key=lambda edit: offset(edit.range.start), reverse=True):
        new = edit.new_text.encode("utf-16-le")
        data = data[: offset(edit.range.start)] + new + data[offset(edit.range.end) :]
    return data.decode("utf-16-le")
