from random import Random

import random_syntax
from pygments.token import Comment, Keyword, Name

from plg.grammar.highlighting import PlgLexer


def test_the_lexer_tells_keywords_from_atoms():
    text = "d: default indep(default, `#`) # note\nfact ~> P\nquery P(a |"
    styled = [(style, word) for style, word in PlgLexer().get_tokens(text) if word.strip("():,|~> \n")]
    assert styled == [
        (Name.Label, "d"),
        (Keyword, "default"),
        (Name.Builtin, "indep"),
        (Name, "default"),
        (Name, "`#`"),
        (Comment.Single, "# note"),
        (Name, "fact"),
        (Name, "P"),
        (Keyword, "query"),
        (Name.Builtin, "P"),
        (Name, "a"),
    ]


def test_the_lexer_covers_any_text_exactly():
    random = Random(0)
    for text in [
        "",
        "(" * 500,
        "a" + "(" * 500 + "\nb",
        *(random_syntax.mutated(random_syntax.MESSY, random) for _ in range(200)),
    ]:
        position = 0
        for start, _, piece in PlgLexer().get_tokens_unprocessed(text):
            assert start == position
            assert text.startswith(piece, start)
            position += len(piece)
        assert position == len(text)
