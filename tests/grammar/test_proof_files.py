"""A proof file is untrusted: whatever it holds, the answer is a verdict and never a fault."""

import json
import random

import pytest
from proof_samples import SAMPLES, proof_of

import plg

STRANGE = [
    *(None, True, -1, 0, 1, 10**16, 0.5, float("nan"), "", "x", "1/0", "1e999999999", "-0x" + "f" * 9000),
    *("٣", "\ud800", "\x1b[2J", [], [[]], [0] * 50, {}, {"kind": "Atom"}, "Statement", "Tally", "Split"),
]


def scrambled(node, pick):
    """Puts a strange value somewhere in the container, or takes something out."""
    while True:
        key = pick.choice(list(node)) if isinstance(node, dict) else pick.randrange(len(node))
        if not isinstance(node[key], dict | list) or not node[key] or pick.random() < 0.15:
            break
        node = node[key]
    if pick.random() < 0.1:
        del node[key]
    else:
        node[key] = pick.choice(STRANGE)


@pytest.mark.parametrize("name", SAMPLES)
def test_strange_values_get_a_verdict_that_can_be_shown(name):
    base, pick, refused = plg.parse(SAMPLES[name]), random.Random(name), 0
    for _ in range(40):
        top = json.loads(proof_of(name))
        scrambled(pick.choice([top, top["objects"], top["objects"]]), pick)
        verification = base.verify(text=json.dumps(top))
        assert str(verification).replace("\n", "").isprintable()
        json.dumps(verification.as_dict(), allow_nan=False)
        refused += not verification
    assert refused > 25


def with_objects(*objects, **fields):
    head = {"format": "plg-proof", "version": 1, "consistent": False, "numerical": False, "evidence": []}
    return json.dumps(head | {"applicability": None, "answers": [], "objects": objects} | fields)


ATOM = {"kind": "Atom", "name": "a", "arguments": []}
IGOR = plg.parse(SAMPLES["igor"])


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "not JSON"),
        ("[" * 100_000, "nests too deeply"),
        ("[]", "not a plg proof file"),
        (with_objects(version=2), "only version 1"),
        (with_objects(version=True), "a whole number"),
        (with_objects()[:-1] + ', "consistent": true}', "given twice"),
        (with_objects()[:-1] + f', "more": {"9" * 5000}}}', "long number"),
        (with_objects(more=1), "the fields should be"),
        (with_objects({"kind": "Number", "value": "9" * 5000}), "too long"),
        (with_objects({"kind": "Number", "value": "1/0"}), "denominator is 0"),
        (with_objects({"kind": "Theory"}), "no known kind"),
        (with_objects({"kind": "Not", "operand": 0}), "earlier object"),
        (with_objects(ATOM, {"kind": "Not", "operand": -1}), "earlier object"),
        (with_objects(ATOM, evidence=[0]), "wrong kind"),
        (with_objects(ATOM, *({"kind": "Not", "operand": n} for n in range(5000))), "nests too deeply"),
        (with_objects({"kind": "Number", "value": "1"}, {"kind": "Sum", "terms": [0, 0]}), "used twice"),
        (with_objects({"kind": "Statement", "position": 2, "as_fact": False}), "no such hard statement"),
        (with_objects({"kind": "Statement", "position": 0, "as_fact": True}), "no such hard statement"),
        (with_objects({"kind": "Variable", "name": "v", "values": []}), "not a valid Variable"),
        (with_objects(), "nothing shows that there is no model"),
    ],
    ids=lambda value: value[:30],
)
def test_each_fault_is_named(text, reason):
    verification = IGOR.verify(text=text)
    assert not verification and reason in verification.reason


def test_a_file_that_is_cut_short_or_not_text_is_refused(tmp_path):
    for content in (proof_of("igor").encode()[:-40], bytes(range(256))):
        (tmp_path / "proof.json").write_bytes(content)
        assert "not JSON" in IGOR.verify(tmp_path / "proof.json").reason


def test_a_file_may_be_laid_out_and_saved_again(tmp_path):
    text = json.dumps(json.loads(proof_of("igor")), indent="\t", sort_keys=True).replace("\n", "\r\n")
    (tmp_path / "proof.json").write_text(text, encoding="utf-8-sig")
    assert IGOR.verify(tmp_path / "proof.json")


def test_a_query_cannot_bring_a_statement_with_it():
    top = json.loads(proof_of("igor"))
    top["answers"][0]["query"] = "P(fights)\nfact false"
    assert "its query cannot be read" in IGOR.verify(text=json.dumps(top)).reason


def refutation(objects, bag, assumed):
    """Adds a refutation with no multipliers, over one bag."""
    start = len(objects)
    return with_objects(
        *objects,
        {"kind": "JunctionTree", "bags": [bag], "parents": [-1]},
        {"kind": "Exclusion", "tree": start, "multipliers": []},
        {"kind": "Branch", "steps": [], "end": start + 1},
        {"kind": "Frame", "statements": [], "asked": [], "widest": 12},
        {"kind": "Refutation", "frame": start + 3, "branch": start + 2, "assumed": assumed},
        evidence=[start + 4],
    )


def test_a_few_bytes_cannot_name_a_vast_table():
    atoms = [ATOM | {"name": f"a{number}"} for number in range(60)]
    assert "too large" in IGOR.verify(text=refutation(atoms, list(range(60)), [])).reason


@pytest.mark.parametrize("kind", ["And", "Or", "Xor"])
def test_a_few_bytes_cannot_name_a_vast_formula(kind):
    objects = [ATOM, *({"kind": kind, "operands": [n, n]} for n in range(150))]
    objects.append({"kind": "Fact", "formula": 150})
    assert not IGOR.verify(text=refutation(objects, [0], [151]))
