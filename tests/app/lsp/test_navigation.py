from pathlib import Path

import pytest
from editing import with_cursor

from plg.lsp.navigation import definition, description, references


def place(location):
    return Path(location.uri).name, location.range.start.line, location.range.start.character


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("P(p) = 0.1\nparam p\nP(a) = ‸p", ("main.plg", 1, 6)),
        ("P(b) = 0.1\nP(a) = 0.1\nquery P(a‸)", ("main.plg", 1, 2)),
        ("prefer ‸d > e\nd: default indep(a, b)", ("main.plg", 1, 0)),
        ("variable v in {x, y}\nforall x in ‸v: P(v = x) > 0", ("main.plg", 0, 9)),
        ("variable v in {x, y}\nforall x in v: P(v = ‸x) > 0", ("main.plg", 1, 7)),
        ("variable v in {x, y}\nP(v = ‸y | ", ("main.plg", 0, 18)),
        ('import "ponens.plg" as m\nP(c) = ‸m_p', ("ponens.plg", 0, 6)),
        ('import "ponens.plg" with ‸p = 0.5', ("ponens.plg", 0, 6)),
        ("let r = P(a) * 2\nquery ‸r", ("main.plg", 0, 4)),
        ("variable v in {x, y}\ndomain d = {x}\nfact v in ‸d", ("main.plg", 1, 7)),
        ("variable v in {x, y}\nfact v = ‸y", ("main.plg", 0, 18)),
        ("import ‸nixon", ("nixon.plg", 0, 0)),
    ],
)
def test_a_name_leads_to_its_declaration(text, expected):
    assert place(definition(*with_cursor(text))) == expected


@pytest.mark.parametrize("text", ["P(a) ‸= 0.1", "import ‸nothing", "# ‸a", "‸"])
def test_other_places_lead_nowhere(text):
    assert definition(*with_cursor(text)) is None


def test_references_follow_imports_even_in_a_cycle():
    Path("main.plg").write_text('import "part.plg"')
    Path("part.plg").write_text('import "main.plg"\nlet w = a or b\nP(w) = 0.5')
    here = with_cursor('import "part.plg"\nquery P(‸w)')
    assert list(map(place, references(*here, False))) == [("main.plg", 1, 8), ("part.plg", 2, 2)]
    assert len(references(*here, True)) == 3


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("let w = a or b  # wet\nquery P(‸w)", "let w = a or b  # wet"),
        ("P(a | a) = 1\nP(b) = 1\nquery P(‸a)", "# the atom a, in 2 statements\nP(a | a) = 1\nquery P(a)"),
        ('import "ponens.plg"\nP(c) = ‸p', "param p  # in ponens.plg"),
    ],
)
def test_hover_quotes_the_source(text, expected):
    page, offset = with_cursor(text)
    assert description(page, page.outline.mention_at(offset)) == expected
