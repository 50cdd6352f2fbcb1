"""Networks with whole tables, against a sum over all their worlds."""

import pickle
from fractions import Fraction as F
from itertools import product
from math import prod
from random import Random

import pytest

import plg
from plg.grammar import parse, parse_query, theory_text
from plg.grammar.formats import bif
from plg.prover.budget import Deadline
from plg.prover.methods.networks import contraction
from plg.prover.queries import point_networks
from plg.semantics.encoding.point_network import PointNetwork
from plg.semantics.errors import InputError
from plg.semantics.evidence.answers import Status


def random_network(random, count, most_parents=3, zeros=0.3, sizes=(1, 2, 2, 3, 4)):
    """Return each node's size, parents and rows. The parents stand in any order."""
    nodes = []
    for node in range(count):
        size, parents = random.choice(sizes), random.sample(range(node), min(node, most_parents))
        rows = {}
        for state in product(*[range(nodes[parent][0]) for parent in parents]):
            cuts = sorted(0 if random.random() < zeros else random.randint(1, 999) for _ in range(size - 1))
            row = [F(high - low, 1000) for low, high in zip([0, *cuts], [*cuts, 1000], strict=True)]
            rows[state] = random.sample(row, size)
        nodes.append((size, parents, rows))
    return nodes


def bif_text(nodes):
    lines = []
    for node, (size, parents, rows) in enumerate(nodes):
        lines.append(f"variable x{node} {{ type discrete [{size}] {{ {' '.join('abcd'[:size])} }}; }}")
        lines.append(f"probability (x{node} {' '.join(f'x{parent}' for parent in parents)}) {{")
        for state, row in rows.items():
            lines.append(f"({', '.join('abcd'[v] for v in state)}) {', '.join(str(float(p)) for p in row)};")
        lines.append("}")
    return "\n".join(lines)


def random_event(random, nodes):
    """Return an event as text, and as a test of a world."""
    picks = [(node, random.randrange(nodes[node][0])) for node in random.choices(range(len(nodes)), k=3)]
    picks, (word, combine) = picks[: random.randint(1, 3)], random.choice([(" and ", all), (" or ", any)])
    text = word.join(f"x{node} = {'abcd'[value]}" for node, value in picks)
    return text, lambda world: combine(world[node] == value for node, value in picks)


def masses(nodes):
    return {
        world: prod(
            rows[tuple(world[p] for p in above)][v] for v, (_, above, rows) in zip(world, nodes, strict=True)
        )
        for world in product(*[range(size) for size, _, _ in nodes])
    }


@pytest.fixture(params=["exact", "floats", "slices"])
def arithmetic(request, monkeypatch):
    if request.param != "exact":
        monkeypatch.setattr(point_networks, "EXACT_WORK", -1e9)
    if request.param == "slices":
        monkeypatch.setattr(contraction, "CONTRACTION_CELLS", 4)
    return request.param


def answer(theory, text):
    prover = point_networks.PointProver(PointNetwork.of(theory))
    return prover.answer(parse_query(text, theory), "hard", Deadline(20))


@pytest.mark.parametrize("seed", range(12))
def test_each_arithmetic_encloses_the_sum_over_worlds(seed, arithmetic):
    random = Random(seed)
    nodes = random_network(random, 7)
    theory, worlds = bif.read(bif_text(nodes), "f"), masses(nodes)
    for _ in range(8):
        (event, holds), (given, is_given) = random_event(random, nodes), random_event(random, nodes)
        found = answer(theory, f"P({event} | {given})")
        if not (total := sum(mass for world, mass in worlds.items() if is_given(world))):
            assert found.status is Status.UNDEFINED
            continue
        value = sum(mass for world, mass in worlds.items() if is_given(world) and holds(world)) / total
        assert found.status is Status.TIGHT
        assert found.lower <= value <= found.upper <= found.lower + min(value, 1 - value) / 10**12
        assert found.exact == (arithmetic == "exact" or value in (0, 1))


LAWN = """variable rain { type discrete [2] { y, n }; } variable wet { type discrete [2] { y, n }; }
variable sun { type discrete [2] { y, n }; } variable dew { type discrete [2] { y, n }; }
probability (rain) { table 0.2, 0.8; } probability (wet | rain) { (y) 1, 0; (n) 0.1, 0.9; }
probability (sun | rain) { (*) 0.3, 0.7; } probability (dew) { table 0.5, 0.5; }"""


@pytest.mark.parametrize(
    ("claim", "holds"),
    [
        ("P(wet = y) = 0.28", True),
        ("P(wet = y) > 0.28", False),
        ("P(wet = y) < 0.28 + 1e-30", True),
        ("0.2 < P(wet = y) < 0.3", True),
        ("P(rain = y) > P(wet = y)", False),
        ("fact rain = y -> wet = y", True),
        ("fact wet = y -> rain = y", False),
        ("indep({rain}, {dew})", True),
        ("indep({wet}, {sun})", True),
        ("indep(wet = y, rain = y)", False),
        ("indep({wet}, {rain} | {sun})", False),
        ("network { rain -> wet, sun, dew }", True),
        ("network { rain -> sun, wet }", False),
        ("P(wet = y) != 0.28 or P(rain = y) < 0.3", True),
        ("P(wet = y) = 0.28 and not (P(rain = y) < 0.3)", False),
        ("P(wet = y) > 0.1 assuming P(rain = y) > 0.3", None),
        ("1 / (P(wet = y) - 0.28) > 0", None),
        ("P(sun = y | rain = y, wet = n) >= 0", None),
    ],
)
def test_claims_are_decided_even_where_floats_cannot_tell(claim, holds, arithmetic):
    found = answer(bif.read(LAWN, "f"), claim)
    assert (found.holds, found.status) == (holds, Status.UNDEFINED if holds is None else Status.TIGHT)


def test_a_product_that_would_underflow_is_worked_out_exactly(arithmetic):
    text = LAWN.replace("table 0.2, 0.8", "table 1e-200, 1").replace("(y) 1, 0", "(y) 1e-200, 1")
    found = answer(bif.read(text, "f"), "P(rain = y, wet = y)")
    assert found.lower == found.upper == F(1, 10**200 + 1) ** 2


def test_stated_entries_are_gathered_only_where_they_allow_one_model():
    text = theory_text(bif.read(LAWN, "f"))
    assert answer(parse(text), "P(wet = y)").lower == F("0.28")
    head = "network { a -> b }\nP(a) = 0.5\nP(b | a) = 0.1\n"
    assert answer(parse(head + "P(not b | not a) = 0.7"), "P(b)").lower == F("0.2")
    for rest in ("P(b | not a) <= 0.3", "P(b | a) = 0.1", "P(b | not a) + 1 = 0", "P(b) = 0.3", "P(c) = 0.3"):
        assert PointNetwork.of(parse(head + rest)) is None
    assert PointNetwork.of(parse(head + "P(b | not a) = 0.3\nP(b | a) = 0.2")) is None
    assert PointNetwork.of(parse(head.replace("0.5", "1") + "P(b | not a) = 0.3")) is None


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """A network of 500 entries, and one with too many to write out."""
    folder = tmp_path_factory.mktemp("networks")
    (folder / "medium.bif").write_text(bif_text(random_network(Random(1), 10, sizes=(3,), zeros=0)))
    values = " ".join(f"v{n}" for n in range(100))
    huge = "".join(f"variable {name} {{ type discrete [100] {{ {values} }}; }}\n" for name in "abc")
    huge += "".join(
        f"probability ({names}) {{ default {'0.01 ' * 100}; }}\n" for names in ("a", "b", "c a b")
    )
    (folder / "huge.bif").write_text(huge)
    return folder


def test_a_network_past_the_limit_on_statements_is_imported_answered_and_explained(files):
    (files / "asking.plg").write_text('import "huge.bif"\nimport "huge.bif"\nquery P(a = v0 | c = v1)')
    base = plg.load(files / "asking.plg")
    for result in base.run(under=["hard", "mci", "me"]):
        assert result.status is Status.TIGHT and result.lower < F(1, 100) < result.upper
    assert base.check().consistent and not base.notes()
    assert "P(c | a, b)" in str(base.explain("P(c = v1)", "mci"))
    assert pickle.loads(pickle.dumps(base.theory)) == base.theory
    with pytest.raises(InputError, match="1,000,201 statements pass the limit"):
        base.save(files / "huge.cl")


def test_a_proof_holds_for_its_own_tables_only(files, arithmetic):
    base = plg.load(files / "medium.bif")
    results = base.run("P(x9 = a | x1 = b)", "P(x4 = a) > 0", "indep({x0}, {x1})", under="hard")
    assert [result.checked for result in results] == [arithmetic == "exact"] * 3
    proof = base.proof(results)
    assert base.verify(text=proof)
    assert not base.verify(text=proof.replace('"holds":true', '"holds":false'))
    assert not plg.parse(base.text.replace("optional P(x0 = a) =", "P(x0 = a) <=")).verify(text=proof)
    (files / "other.bif").write_text(bif_text(random_network(Random(2), 10, sizes=(3,), zeros=0)))
    assert not plg.load(files / "other.bif").verify(text=proof)


def test_a_query_beyond_the_network_goes_to_the_general_methods(files):
    base = plg.load(files / "medium.bif")
    inside, beyond = base.run("P(x0 = a)", "P(x0 = a, other)", under="hard")
    assert (beyond.lower, beyond.upper) == (0, inside.upper)
    assert base.verify(text=base.proof([inside, beyond]))


@pytest.mark.parametrize(
    ("more", "query"),
    [
        ("P(slips | x2 = a) = 0.1\nP(slips | x2 != a) <= 0.4", "P(x0 = b | slips)"),
        ("fact slips -> x1 = a or x2 = b\nP(slips) >= 0.05", "P(slips or x0 = a | x2 = b)"),
        ("", "P(other, x1 = b)"),
    ],
)
@pytest.mark.parametrize("under", ["hard", "me"])
def test_a_marginal_answers_as_the_whole_network_does(more, query, under, tmp_path, monkeypatch):
    (tmp_path / "small.bif").write_text(bif_text(random_network(Random(3), 3, sizes=(3,), zeros=0)))
    (path := tmp_path / "more.plg").write_text(f'import "small.bif"\n{more}')
    whole = plg.load(path).query(query, under)
    monkeypatch.setattr("plg.semantics.language.theory.MARGINAL_ENTRIES", 0)
    part = plg.load(path).query(query, under)
    assert whole.status is part.status is Status.TIGHT and not part.evidence
    assert (part.lower, part.upper) == pytest.approx((whole.lower, whole.upper), abs=2e-7)


def test_statements_may_be_added_to_a_network_past_the_limit(files):
    (files / "more.plg").write_text('import "huge.bif"\nP(slips | a = v0) = 0.5\nquery P(slips)')
    base = plg.load(files / "more.plg")
    found = base.query("P(slips)", "hard")
    assert (found.lower, found.upper) == (F("0.005"), F("0.995"))
    assert base.check().consistent and not base.notes()
    assert "huge.bif, line 4" in str(base.explain("P(slips)", "hard"))


def test_a_large_network_that_is_told_more_stays_an_import(files, tmp_path):
    base = plg.load(files / "huge.bif")
    base.tell("P(slips | a = v0) = 0.5")
    assert base.text == 'import "huge.bif"\nP(slips | a = v0) = 0.5\n'
    base.save(tmp_path / "saved.plg")
    assert plg.load(tmp_path / "saved.plg").query("P(slips)", "hard").lower == F("0.005")
