from pathlib import Path

import pytest
from editing import applied, buffer, with_cursor

import plg
from plg.library import library
from plg.lsp.renaming import renamed


def rename(text, new, others=()):
    page, offset = with_cursor(text)
    return applied(page.written, renamed(page, offset, new, others))


@pytest.mark.parametrize(
    ("text", "new", "expected"),
    [
        ("param p\nP(‸p) = p  # p", "q", "param p\nP(q) = p  # p"),
        ("param p\nP(p) = p‸", "q", "param q\nP(p) = q"),
        (
            "P(‸a | `a`, `😀`, a) = 0.1",
            "lung cancer",
            "P(`lung cancer` | `lung cancer`, `😀`, `lung cancer`) = 0.1",
        ),
        ("let r = P(a) * 2\nquery ‸r + 1", "s", "let s = P(a) * 2\nquery s + 1"),
        (
            "param ‸n = 2\nforall t in 0..n - 1 where t < n: P(n(t + n)) = t / n",
            "m",
            "param m = 2\nforall t in 0..m - 1 where t < m: P(n(t + m)) = t / m",
        ),
        ("forall ‸t in 0..1: P(u(t + 1)) = t", "s", "forall s in 0..1: P(u(s + 1)) = s"),
        ("domain d = {‸x in 0..2 where x > 0: x + 1}", "y", "domain d = {y in 0..2 where y > 0: y + 1}"),
        ("P(‸a) = 0.1", "not", "P(`not`) = 0.1"),
        (
            "‸d: default indep(d, b)\ne: default indep(b, c)\nprefer d > e",
            "f",
            "f: default indep(d, b)\ne: default indep(b, c)\nprefer f > e",
        ),
        ("forall ‸x in {a}: P(f(x)) = 0.1\nP(x) = 0.2", "y", "forall y in {a}: P(f(y)) = 0.1\nP(x) = 0.2"),
        (
            "variable v in {‸hi, lo}\nvariable w in {hi, lo}\nfact v = hi or w = hi",
            "2",
            "variable v in {2, lo}\nvariable w in {hi, lo}\nfact v = 2 or w = hi",
        ),
        (
            "domain d = {a, b}\nforall x in d: P(x) = 0.1\nquery P(‸a)",
            "c",
            "domain d = {c, b}\nforall x in d: P(x) = 0.1\nquery P(c)",
        ),
        (
            'import "igor.plg" with drunk = ‸tipsy\nfact tipsy -> a',
            "t",
            'import "igor.plg" with drunk = t\nfact t -> a',
        ),
    ],
)
def test_a_name_changes_wherever_it_means_the_same(text, new, expected):
    assert rename(text, new) == expected


@pytest.mark.parametrize(
    ("text", "new", "reason"),
    [
        ("P(‸a | b) = 0.1", "b", "already in use"),
        ("forall x in {c}: P(‸a | f(x)) = 0.1", "x", "would change the meaning"),
        ("forall ‸x in {c}: P(a | f(x)) = 0.1", "a", "would change the meaning"),
        ('import "igor.plg"\nquery P(‸drunk)', "tipsy", "would change the meaning"),
        ('import "igor.plg"\nquery P(‸tipsy)', "drunk", "would change the meaning"),
        ('import "igor.plg" with ‸drunk = a', "b", "belongs to the imported file"),
        ("P(‸a) = 2", "b", "has errors"),
        ("P(a) = 0.‸1", "b", "no name here"),
        *[("P(‸a) = 0.1", new, "cannot be a name") for new in ("", "a`b", "a\nb", "a\u2028b")],
    ],
)
def test_a_rename_that_is_not_safe_is_refused(text, new, reason):
    with pytest.raises(plg.InputError, match=reason):
        rename(text, new)


def test_a_name_that_an_importer_uses_stays():
    Path("main.plg").write_text(text := "P(a | b) = 0.1")
    Path("user.plg").write_text('import "main.plg" as m\nquery P(m_a)')
    with pytest.raises(plg.InputError, match=r"user\.plg imports"):
        rename("P(‸a | b) = 0.1", "c")
    assert rename("P(a | ‸b) = 0.1", "c") == text.replace("b", "c")
    Path("sub").mkdir()
    with pytest.raises(plg.InputError, match=r"open\.plg imports"):
        rename("P(a | ‸b) = 0.1", "c", [buffer('import "../main.plg"\nfact b', "sub/open.plg")])


def test_a_row_can_be_renamed_but_not_an_atom_that_a_table_names():
    Path("t.csv").write_text("event,p\na,0.1\n")
    text = 'forall ‸r in "t.csv" where r.p > 0: P(r.event) = r.p'
    assert rename(text, "q") == 'forall q in "t.csv" where q.p > 0: P(q.event) = q.p'
    with pytest.raises(plg.InputError, match="would change the meaning"):
        rename(text.replace("‸", "") + "\nquery P(‸a)", "b")


def test_every_name_of_the_library_can_be_renamed():
    pages = [buffer(path.read_text(encoding="utf-8")) for path in library().values()]
    for page in [page for page in pages if not page.outline.imports]:
        for symbol, mention in {mention.symbol: mention for mention in page.outline.mentions}.items():
            after = buffer(applied(page.written, renamed(page, mention.start, "fresh")))
            assert not after.outline.mentions_of(symbol)
            assert len(after.theory().vocabulary) == len(page.theory().vocabulary)
