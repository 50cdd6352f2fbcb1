from fractions import Fraction

import pytest

from plg.grammar import parse, read
from plg.semantics import limits
from plg.semantics.errors import InputError

TEST = """param sensitivity = 0.9 in [0.5, 1]
let missed = disease and not positive
hit: P(positive | disease) = sensitivity
query P(missed)
prove P(disease) > 0.5
"""
VOTE = """param k = 1
domain parts = {left, right}
fact down <-> atleast(k, x in parts: x)
"""


@pytest.fixture
def load(tmp_path):
    def resolve(name):
        path = tmp_path / "library" / f"{name}.plg"
        return path if path.exists() else None

    def load(text, files=(), **options):
        for name, content in {
            "library/test": TEST,
            "library/vote": VOTE,
            "main": text,
            **dict(files),
        }.items():
            path = tmp_path / f"{name}.plg"
            path.parent.mkdir(exist_ok=True)
            path.write_text(content, encoding="utf-8")
        return read(tmp_path / "main.plg", resolve=resolve, **options)

    return load


def said(theory):
    return [str(statement) for statement in theory.statements]


def test_an_import_brings_statements_and_names_but_no_queries(load):
    theory = load("import test\nfact missed", values={"sensitivity": Fraction(3, 4)})
    assert said(theory) == ["hit: P(positive | disease) = 0.75", "fact disease and not positive"]
    assert theory.statements[0].span.file.endswith("test.plg")
    assert theory.queries == ()


def test_paths_are_relative_and_a_file_counts_once(load, tmp_path):
    files = {"sub/one": 'import "two.plg"\nimport "../three.plg"', "sub/two": "a ~> b", "three": "a ~> b"}
    theory = load('import "sub/one.plg"\nimport “sub/../sub/two.plg”\nimport "three.plg"', files)
    assert said(theory) == ["a ~> b", "a ~> b"]
    assert parse('import "sub/two.plg"', str(tmp_path / "repl"), base=theory) == theory


def test_a_diamond_of_imports_is_read_once(load, monkeypatch):
    monkeypatch.setattr("plg.grammar.reader.MOST_IMPORTS", 200)
    files = {f"f{i}": f'import "f{i + 1}.plg"\n' * 2 for i in range(25)} | {"f25": "fact a"}
    assert said(load('import "f0.plg"', files)) == ["fact a"]
    files = {name: text.replace('"\n', '" as x\n') for name, text in files.items()}
    with pytest.raises(InputError, match="limit of"):
        load('import "f0.plg"', files)


def test_one_part_used_twice(load):
    theory = load("""param s
        let ill = flu or cold
        import test as swab with sensitivity = 4/5, disease = flu
        import test with sensitivity = 1 - s, disease = ill, positive = fever, missed = quiet, hit = second
        import test as blood
    """)
    assert said(theory) == [
        "swab_hit: P(swab_positive | flu) = 0.8",
        "1 - s in [0.5, 1]",
        "second: P(fever | flu or cold) = 1 - s",
        "blood_hit: P(blood_positive | blood_disease) = 0.9",
    ]
    assert [name for name, _ in theory.definitions] == ["ill", "swab_missed", "quiet", "blood_missed"]
    assert theory.values == (("blood_sensitivity", Fraction(9, 10)),)


def test_domains_can_be_bound(load):
    text = "domain pumps = {p1, p2, p3}\nimport vote as a with parts = pumps, k = 2\n"
    assert said(load(text + "import vote as b with parts = {a_down, valve}\nimport vote as c")) == [
        "fact a_down <-> atleast(2, p1, p2, p3)",
        "fact b_down <-> atleast(1, a_down, valve)",
        "fact c_down <-> atleast(1, c_left, c_right)",
    ]


def test_renaming_reaches_through_nested_imports(load):
    pair = "param s\nimport test as one with sensitivity = s, disease = cause\nimport test"
    theory = load('import "pair.plg" as x with s = 0.6, cause = flu, sensitivity = 0.7', {"pair": pair})
    assert said(theory) == [
        "x_one_hit: P(x_one_positive | flu) = 0.6",
        "x_hit: P(x_positive | x_disease) = 0.7",
    ]


def test_a_files_own_epsilon_stands(load):
    for text in ('epsilon = 0.1\nimport "e.plg"', 'import "e.plg"\nepsilon = 0.1'):
        assert load(text, {"e": "epsilon = 0.2"}).epsilon == Fraction(1, 10)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("import nothing", "library has no theory"),
        ('import "nothing.plg"', "no file"),
        ('import "library"', "no file"),
        ('import "main.plg"', "cycle"),
        ('import "loop.plg"', "`main.plg` -> `loop.plg` -> `main.plg`"),
        ('import "bad.plg"', "bad.plg:2:8"),
        ("import test with sensitivty = 0.9", "did you mean `sensitivity`"),
        ("import test with sensitivity = 0.2", "main.plg:1:32: .* outside its range"),
        ("import test with sensitivity = s", "not a param"),
        ("import test with sensitivity = P(a)", "cannot stand for a probability"),
        ("import test with sensitivity = {a}", "takes a number"),
        ("import test with disease = 0.2", "new name"),
        ("import test with disease = a, disease = b", "twice"),
        ("import test\nimport test with disease = flu", "`as` a name"),
        ("import vote with parts = pumps", "no domain"),
        ("import vote with parts = 3", "member"),
    ],
)
def test_faults(load, text, expected):
    with pytest.raises(InputError, match=expected):
        load(text, {"loop": 'import "main.plg"', "bad": "fact a\nP(a) = 2"})


def test_import_depth(load):
    files = {f"f{i}": f'import "f{i + 1}.plg"' for i in range(1, limits.IMPORT_DEPTH)}
    files[f"f{limits.IMPORT_DEPTH}"] = "fact a"
    assert said(load('import "f1.plg"', files)) == ["fact a"]
    with pytest.raises(InputError, match="limit of"):
        load('import "f0.plg"', files | {"f0": 'import "f1.plg"'})


def test_a_parts_range_binds_a_param_that_has_no_value(load):
    def ranges(declared):
        return said(load(f"param s {declared}\nimport test with sensitivity = s"))[:-1]

    assert ranges("") == ranges("in [0, 0.7]") == ["s in [0.5, 1]"]
    assert ranges("in [0.6, 0.7]") == ranges("= 0.5") == []
    for declared in ("in [0, 0.4]", "= 0.4"):
        with pytest.raises(InputError, match=r"outside its range \[0.5, 1\]"):
            ranges(declared)
