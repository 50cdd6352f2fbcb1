import pytest
from pygments.token import Error

from plg.grammar import format_text, parse, parse_number, parse_query, theory_text
from plg.grammar.highlighting import PlgLexer
from plg.semantics.errors import InputError


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("P(a) = 0·05", "P(a) = 0.05"),
        ("P(a) in [0⋅05, 12·5%].", "P(a) in [0.05, 0.125]"),
        ("P(a) = 0·5/2", "P(a) = 0.25"),
        ("P(a) = 2·0.3", "P(a) = 0.6"),
        ("P(a) = 0.1·2", "P(a) = 0.2"),
        ("P(a) = 2 · 3 · P(b)", "P(a) = 6 * P(b)"),
        *[
            (f"P(a) = 0.035{sign}0.01", "P(a) in [0.025, 0.045]")
            for sign in ("±", " +- ", "+-", " +/- ", " +−")
        ],
        ("0.3 ± 0.1 = P(a)", "P(a) in [0.2, 0.4]"),
        ("P(a) = 2% ± 3%", "P(a) in [0, 0.05]"),
        ("P(a) = 1 - 0.1 ± 1/5", "P(a) in [0.7, 1]"),
        ("P(a) - P(b) = 0 ± 0.1", "P(a) - P(b) in [-0.1, 0.1]"),
        ("P(a) = P(b) ± 0.1", "P(b) - 0.1 <= P(a) <= P(b) + 0.1"),
        ("param p, d; P(a) = p ± d", "param p, d; p - d <= P(a) <= p + d"),
        ("prove P(a) = 0.3 ± 0.1", "prove P(a) in [0.2, 0.4]"),
        ("P(a) = 0.035 + -0.01", "P(a) = 0.025"),
        ("P(a) = 1 + + -0.25", "P(a) = 0.75"),
        ("P(a) = 1+-2*P(b)", "P(a) = 1 - 2 * P(b)"),
    ],
)
def test_numbers_as_journals_print_them(written, meant):
    theory = parse(written)
    assert theory == parse(meant) == parse(format_text(written)) == parse(theory_text(theory))
    assert not theory.notes
    assert all(style is not Error for style, _ in PlgLexer().get_tokens(written))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("P(a) >= 0.3 +- 0.1", "last number of an equation"),
        ("P(a) = (0.3 +- 0.1) * 2", "last number of an equation"),
        ("P(a) = 0.3 ± 0.1 ± 0.1", "last number of an equation"),
        ("P(a) = 0.3 ± P(b)", "last number of an equation"),
        ("param p = 0.3 +- 0.1", "last number of an equation"),
        ("P(a) - P(b) = +-0.1", "between two numbers"),
        ("P(a) = 0.3 ± 10%", "percentage"),
        ("P(a) = 1/3 ± 10%", "percentage"),
        ("P(a) = 30% ± 5", "percentage"),
        ("P(a) = 30 ± 5", "lies in [0, 1]"),
        ("P(a) = 0.3 ± -0.1", "negative"),
        ("P(a) = 1/1,000", "write `1000`"),
        ("P(a) in [1/2,500,000, 1/10]", "write `2500000`"),
        ("P(a) = 1,250 * P(b)", "write `1250`, or `1.250`"),
        ("P(a) = 0,125", "write `0.125`"),
    ],
)
def test_doubtful_numbers_are_refused(text, words):
    with pytest.raises(InputError) as caught:
        parse(text)
    assert words in str(caught.value)


@pytest.mark.parametrize(
    ("written", "meant", "words"),
    [
        ("P(a) = 2·5 * P(b)", "P(a) = 2.5 * P(b)", "`2·5` is read as 2.5"),
        ("P(a) = 1/2·1/3", "P(a) = 1/6", "`2·1` is read as a product"),
        ("P(a) = 0 · 05", "P(a) = 0", "is read as a product"),
        ("P(a) = 1/1.000", "P(a) = 1", "`1.000` is read as 1;"),
        ("P(a) +- 0.1 <= 0.5", "P(a) - 0.1 <= 0.5", "`+-` is read as a minus sign"),
    ],
)
def test_an_ambiguous_spelling_is_never_read_silently(written, meant, words):
    theory = parse(written)
    (note,) = theory.notes
    assert theory == parse(meant)
    assert words in note.message
    with pytest.raises(InputError, match="two ways"):
        parse_query(written, theory)


def test_a_lone_number_may_have_a_raised_point():
    assert parse_number("0·05") == parse_number("5%")
