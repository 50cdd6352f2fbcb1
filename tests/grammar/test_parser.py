from fractions import Fraction
from unicodedata import normalize

import pytest

from plg.grammar import is_incomplete, parse, parse_formula, parse_number, parse_query, read
from plg.semantics.errors import Span
from plg.semantics.language import statements as s
from plg.semantics.language.expressions import (
    Negation,
    Number,
    Parameter,
    Probability,
    Product,
    Quotient,
    Sum,
)
from plg.semantics.language.formulas import (
    FALSE,
    TRUE,
    And,
    Atom,
    Count,
    Equals,
    Iff,
    Implies,
    Not,
    Or,
    Variable,
    Xor,
)
from plg.semantics.language.theory import Theory

a, b, c, d = map(Atom, "abcd")


def said(text, **options):
    return [str(statement) for statement in parse(text, **options).statements]


@pytest.mark.parametrize(
    "text", ["0.3", ".3", "3/10", "30%", "30 %", "3e-1", "3.E−1", "1 - 0.7", "0.6 / 2", "+.30"]
)
def test_numbers_are_exact(text):
    assert parse_number(text) == Fraction(3, 10)
    assert parse(f"P(a) = {text}").statements[0].claim.sides[1] == Number(Fraction(3, 10))


@pytest.mark.parametrize(
    ("text", "value"),
    [("1 - 2 - 3", -4), ("8 / 4 / 2", 1), ("1 + 2 * 3", 7), ("6 / 2 * 3", 9), ("-(1 - 3)", 2)],
)
def test_arithmetic_groups_as_usual(text, value):
    assert parse_number(text) == value


@pytest.mark.parametrize(
    ("text", "formula"),
    [
        ("not a and b", And((Not(a), b))),
        ("a xor b and c", Xor((a, And((b, c))))),
        ("a or b xor c", Or((a, Xor((b, c))))),
        ("a or b -> c", Implies(Or((a, b)), c)),
        ("a -> b -> c", Implies(a, Implies(b, c))),
        ("a -> b <-> c", Iff(Implies(a, b), c)),
        ("a <-> b, c or d", And((Iff(a, b), Or((c, d))))),
        ("¬a ∧ !b & ~c ∨ d → ⊥ ↔ TRUE", Iff(Implies(Or((And((Not(a), Not(b), Not(c))), d)), FALSE), TRUE)),
        ("a = true, b = False, c != true", And((a, Not(b), Not(c)))),
        ("atleast(2, a, b, c)", Count((a, b, c), 2, 3)),
        ("AtMost(1, a, b or c)", Count((a, Or((b, c))), 0, 1)),
        ("exactly(1, x in {a, b}: not x, c)", Count((Not(a), Not(b), c), 1, 1)),
        ("exactly(ann)", Atom("exactly", ("ann",))),
        ("`not` or `a b`(1, `x y`)", Or((Atom("not"), Atom("a b", ("1", "x y"))))),
        ("c and exists x in {a, b}: x or d, c", And((And((c, Or((Or((a, d)), Or((b, d)))))), c))),
        ("forall x in {a, b}: exists y in {c}: x -> y", And((Implies(a, c), Implies(b, c)))),
        ("exists x, y in {a} where x != y: d", FALSE),
    ],
)
def test_formulas(text, formula):
    assert parse_formula(text, Theory()) == formula


def test_expressions_keep_their_shape():
    pa, pb = Probability(a), Probability(b, And((c, d)))
    assert parse_query("P(a) - 1/2 * P(b | c, d) / P(a)", Theory()).target == Sum(
        (pa, Negation(Quotient(Product((Number(Fraction(1, 2)), pb)), pa)))
    )


def test_every_kind_of_claim():
    text = """
        variable v in {x, True}
        fact v != True
        indep(a, b | c, d)
        indep({a, v}, b | {c}, not d)
        network {
          c -> d  # comment
          {a, b} ->
            c
          v
        }
        prefer one > two
        one: default indep(a, b)
        two: default evidential a from b, c
        a ~> not b
        epsilon = 1%
    """
    theory, v = parse(text), Variable("v", ("x", "True"))
    assert [statement.claim for statement in theory.statements] == [
        s.Fact(Not(Equals(v, "True"))),
        s.Independence((a, b), And((c, d))),
        s.SetIndependence(((a, v), (b,)), (c,), Not(d)),
        s.Network((a, b, v, c, d), ((c, d), (a, c), (b, c))),
        s.Preference(("one", "two")),
        s.Default(s.Independence((a, b))),
        s.Default(s.Evidential(a, (b, c))),
        s.Rule(a, Not(b)),
    ]
    assert theory.epsilon == Fraction(1, 100)


@pytest.mark.parametrize(
    "name",
    [
        "p",
        "P",
        "default",
        "in",
        "fact",
        "query",
        "prove",
        "network",
        "epsilon",
        "indep",
        "let",
        "forall",
        "exists",
        "under",
        "import",
        "proven",
    ],
)
def test_keywords_are_not_reserved(name):
    atom, call = Atom(name), Atom(name, ("ann",))
    theory = parse(
        "X ~> X\nX(ann) ~> a\nX and a ~> b\nfact X\nX: P(X | X) = 1\nquery X ~> X under z".replace("X", name)
    )
    assert [statement.claim for statement in theory.statements] == [
        s.Rule(atom, atom),
        s.Rule(call, a),
        s.Rule(And((atom, a)), b),
        s.Fact(atom),
        s.Comparison((Probability(atom, atom), Number(1)), ("=",)),
    ]
    assert theory.queries == (s.Query(s.Rule(atom, atom), ("z",)),)
    assert said(f"variable {name} in {{on, off}}\n{name} = on ~> a") == [f"{name} = on ~> a"]


def test_keywords_in_a_row():
    text = "default evidential exists from in, from"
    assert said(text) == [text]
    assert said("forall from in {u}: fact exists in in {v}: f(from, in)") == ["fact f(u, v)"]
    assert parse("param fact\nquery fact under me").queries == (s.Query(Parameter("fact"), ("me",)),)


def test_forall_makes_a_statement_for_each_instance():
    theory = parse(
        "domain d = {u, v}\nk: forall x in d: forall y in d, z in {w} where x != y: f(x, z) ~> f(y, k)"
    )
    assert [*map(str, theory.statements)] == ["k: f(u, w) ~> f(v, k)", "k: f(v, w) ~> f(u, k)"]
    assert all(statement.generated for statement in theory.statements)
    assert said("variable v in {r, g}\nforall x in v: P(v = x) <= 0.6") == [
        "P(v = r) <= 0.6",
        "P(v = g) <= 0.6",
    ]
    assert said("forall x in {u}: fact f(x) and (exists x in {v}: f(x)) and g(x)") == [
        "fact f(u) and f(v) and g(u)"
    ]


def test_only_forall_and_optional_mark_a_statement_as_generated():
    theory = parse("P(a | b) = 0.5\noptional P(a | b) = 0.5\nfact forall x in {u}: f(x)")
    assert [statement.generated for statement in theory.statements] == [False, True, False]


def test_queries_keep_the_users_text():
    text = """query Pr( a|b )  under MCI, me # why
        q: prove P(a, # one
                   b) ≥ 30%
        query forall x in {u, v}: P(f(x))"""
    assert [(query.text, query.under, query.prove, query.label) for query in parse(text).queries] == [
        ("Pr( a|b )", ("mci", "me"), False, None),
        ("P(a, b) ≥ 30%", (), True, "q"),
        ("P(f(u))", (), False, None),
        ("P(f(v))", (), False, None),
    ]


def test_params():
    text = "param p = 0.3 in [0, 1]\nparam q, r in [0, 1/2], t\nP(a) = 1 - p\nP(p) >= q"
    theory, half = parse(text), Fraction(1, 2)
    assert theory.values == (("p", Fraction(3, 10)),)
    assert theory.parameters == (Parameter("q", 0, half), Parameter("r", 0, half), Parameter("t"))
    assert said(text) == ["P(a) = 0.7", "P(p) >= q"]
    assert said(text, values={"p": Fraction(0), "q": half}) == ["P(a) = 1", "P(p) >= 0.5"]


def test_a_text_can_continue_a_theory():
    lines = ["variable v in {x, y}", "let w = a or v = x", "domain e = {u}", "param p = 0.5", "epsilon = 0.1"]
    lines += ["one: default indep(a, b)", "two: default indep(a, c)", "prefer one > two", "query P(w)"]
    lines += ["forall x in e: P(f(x) | w) = p"]
    theory = None
    for number, line in enumerate(lines, 1):
        theory = parse(line, "repl", base=theory, first_line=number)
    assert theory == parse("\n".join(lines))
    assert theory.statements[-1].span == Span("repl", 10, 1, len(lines[-1]), lines[-1])


CLEAN = "# é\nd: P(café | not b) <= 1 - 0.25\nnetwork {\n  a -> b\n  b -> c\n}\nfact a\nquery P(a) under me\n"


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "  \n\n\t"),
        CLEAN.replace(" ", "\t"),
        CLEAN.replace(" ", "\u00a0"),
        CLEAN.replace("b", "b\u200b"),
        CLEAN.replace("\n", ";\n").replace("{;", "{"),
        CLEAN.replace("5\n", "5.\n").replace("}", "}.").replace("a\n", "a. # end\n"),
        CLEAN.replace("a\nquery", "a; query").rstrip(),
        CLEAN.replace("P(", "Pr (").replace("not", "NOT").replace("query", "Query").replace("me", "ME"),
        CLEAN.replace("<=", "≤").replace("1 -", "1 −").replace("->", "→").replace("|", "∣"),
        normalize("NFD", CLEAN),
    ],
)
def test_files_as_people_save_them(text, tmp_path):
    path = tmp_path / "theory.txt"
    path.write_bytes(text.encode())
    assert read(path) == parse(text) == parse(CLEAN)


def test_a_final_point_is_no_part_of_a_value():
    assert said("variable v in {1, 2}\nfact v = 1.\nP(a) in [0., 1.].") == ["fact v = 1", "P(a) in [0, 1]"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("network {", True),
        ("fact a\nP(a |\n", True),
        ("P(a) = 1 # (", False),
        ("fact `(`", False),
        ("a)", False),
    ],
)
def test_is_incomplete(text, expected):
    assert is_incomplete(text) is expected


@pytest.mark.parametrize(
    "form",
    [
        "indep(LIST)",
        "default indep(g, LIST | h)",
        "indep(g, h | LIST)",
        "indep(LIST | {h})",
        "indep({LIST}, {g} | h)",
        "indep(g, h | {k, LIST})",
        "network { h -> {LIST} -> g }",
        "default evidential h from LIST, g",
    ],
)
def test_a_list_may_range_over_a_domain(form):
    short, full = (
        parse("domain d = {a, b}\n" + form.replace("LIST", items)) for items in ("x in d: f(x)", "f(a), f(b)")
    )
    assert short == full
