from fractions import Fraction
from math import expm1

import pytest

from plg.grammar import parse, read, theory_text
from plg.semantics.errors import InputError

A, B, C = (f'<basic-event name="{name}"/>' for name in "abc")
DATA = "".join(f'<define-basic-event name="{n}"><float value="0.1"/></define-basic-event>\n' for n in "abc")
STATED = "P(a) = 0.1; P(b) = 0.1; P(c) = 0.1; indep(a, b, c)\n"


def gate(name, body, role=""):
    return f'<define-gate name="{name}" {role}>{body}</define-gate>\n'


def event(body):
    return f'<define-basic-event name="e">{body}</define-basic-event>'


def model(body):
    return f'<?xml version="1.0"?>\n<opsa-mef>\n{body}</opsa-mef>\n'


@pytest.fixture
def load(tmp_path):
    def loaded(text, **values):
        (path := tmp_path / "tree.XML").write_bytes(text.encode())
        return read(path, values=values)

    return loaded


@pytest.mark.parametrize(
    ("body", "same"),
    [
        (f"<and>{A}<not>{B}</not></and>", "a and not b"),
        (f"<label>x</label><nor>{A}{B}</nor>", "not (a or b)"),
        (f"<nand>{A}{B}</nand>", "not (a and b)"),
        (f"<xor>{A}{B}{C}</xor>", "a xor b xor c"),
        (f"<iff>{A}<imply>{B}{C}</imply></iff>", "a <-> (b -> c)"),
        (f'<atleast min="2">{A}{B}{C}</atleast>', "atleast(2, a, b, c)"),
        (f'<cardinality min="1" max="1">{A}{B}{C}</cardinality>', "exactly(1, a, b, c)"),
        ('<or><event name="a"/></or>', "a"),
    ],
)
def test_a_gate_keeps_its_name_and_is_asked(load, body, same):
    theory = load(model(DATA + gate("top", body)))
    assert theory == parse(f"let top = {same}\n{STATED}query P(top)") == parse(theory_text(theory))


def test_a_file_reads_the_same_however_it_was_saved(load, tmp_path):
    text = model(DATA + gate("top", f"<or>{A}{B}</or>"))
    spaced = text.replace("<opsa-mef>", '<!DOCTYPE opsa-mef><opsa-mef xmlns="urn:psa"><!-- a tree -->')
    assert load(text) == load("\ufeff\r\n" + text.replace("\n", "\r\n")) == load(spaced)
    imported = parse('import "tree.XML"\n' * 2 + "query P(top)", str(tmp_path / "main.plg"))
    assert imported == load(text)


def test_house_events_and_private_names(load):
    house = '<define-house-event name="on"><constant value="true"/></define-house-event>'
    inner = gate("g", A, 'role="private"') + gate("top", '<and><gate name="g"/><event name="on"/></and>')
    tree = f'<define-fault-tree name="t">{inner}</define-fault-tree>'
    theory = load(model(DATA + house + '<define-house-event name="off"/>' + gate("g", B) + tree))
    lets = "let on = true; let off = false; let g = b; let `t.g` = a; let top = a and true"
    assert theory.definitions == parse(lets).definitions


@pytest.mark.parametrize("rate", ["3e-5", "1e-40", "0.002"])
def test_the_exponential_law_is_rounded_outward(load, rate):
    parameter = '<define-parameter name="rate"><float value="1"/></define-parameter>'
    text = model(
        parameter + event('<exponential><parameter name="rate"/><system-mission-time/></exponential>')
    )
    theory = load(text, rate=Fraction(rate))
    lower, _, upper = theory.statements[0].claim.sides
    assert lower.value < upper.value < lower.value * (1 + Fraction(1, 10**15))
    assert float(lower.value) == pytest.approx(-expm1(-float(rate) * 8760), rel=1e-14, abs=0)
    assert theory.statements == parse(f"P(e) = 1 - exp(-{rate} * 8760)").statements
    assert "8760 hours" in theory.notes[0].message
    assert not load(text, mission_time=Fraction(1)).notes


def test_an_event_without_a_probability_gets_a_note(load):
    theory = load(model(gate("top", f"<or>{A}{B}</or>")))
    assert theory.statements == parse("indep(a, b)").statements
    assert "no probability for" in theory.notes[0].message


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('<define-event-tree name="t"/>', "event trees"),
        ('<define-CCF-group name="t"/>', "common-cause groups"),
        (event("<lognormal-deviate/>"), "`lognormal-deviate`"),
        (event('<float value="1.5"/>'), r"lies in \[0, 1\]"),
        (event('<float value="0,5"/>'), "not a number"),
        (event('<div><int value="1"/><int value="0"/></div>'), "by zero"),
        (event('<exp><int value="-99999"/></exp>'), "`exp` takes"),
        (gate("g", '<gate name="h"/>'), "no gate `h`"),
        (gate("g", '<gate name="g"/>'), "cycle"),
        (DATA + gate("g", '<gate name="a"/>'), "is defined as a `basic-event`"),
        (gate("g", A) + gate("g", B), "already defined on line 3"),
        (gate("g", f"<not>{A}{B}</not>"), "takes 1 operand"),
        (gate("g", "<and/>"), "needs an operand"),
        (gate("g", f"<atleast>{A}</atleast>"), "needs a `min`"),
        (gate("g`", A), "backtick"),
        ("<define-gate>", "not well-formed"),
        ("", "no gate or event"),
        pytest.param(
            "".join(gate(f"g{n}", f'<gate name="g{n + 1}"/>') for n in range(999)), "nested", id="deep"
        ),
    ],
)
def test_a_fault_is_named_with_its_place(load, body, message):
    with pytest.raises(InputError, match=message) as raised:
        load(model(body))
    assert raised.value.span


@pytest.mark.parametrize("meaning", ['"0.1"', 'SYSTEM "data.txt"'])
def test_entities_are_refused(load, meaning):
    with pytest.raises(InputError, match="entities"):
        load(f"<!DOCTYPE opsa-mef [<!ENTITY p {meaning}>]><opsa-mef>&p;</opsa-mef>")
