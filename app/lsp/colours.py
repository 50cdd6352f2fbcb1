"""The Pygments lexer's styles go to the editor as semantic tokens, so it needs no grammar of its own."""

from lsprotocol.types import Position, SemanticTokens, SemanticTokensLegend
from pygments.token import Comment, Keyword, Name, Number, Operator, String

from plg.grammar.highlighting import PlgLexer
from plg.lsp.buffers import Buffer

_TYPES = {
    Comment.Single: "comment",
    Keyword: "keyword",
    Keyword.Constant: "keyword",
    Operator.Word: "keyword",
    Operator: "operator",
    Number: "number",
    String: "string",
    Name: "variable",
    Name.Builtin: "function",
    Name.Constant: "enumMember",
    Name.Label: "namespace",
    Name.Variable: "parameter",
}
LEGEND = SemanticTokensLegend(list(dict.fromkeys(_TYPES.values())), [])


def colours(buffer: Buffer) -> SemanticTokens:
    data, last = list[int](), Position(0, 0)
    for offset, style, text in PlgLexer().get_tokens_unprocessed(buffer.text):
        if style in _TYPES:
            here = buffer.position(offset)
            step = here.character - (last.character if here.line == last.line else 0)
            length = buffer.codec.client_num_units(text)
            data += here.line - last.line, step, length, LEGEND.token_types.index(_TYPES[style]), 0
            last = here
    return SemanticTokens(data)
