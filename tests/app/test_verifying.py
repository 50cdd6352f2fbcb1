"""Answers under `hard` yield proofs that verify, and what is not covered is named."""

import json
import subprocess
import sys
from dataclasses import replace
from fractions import Fraction
from itertools import product
from pathlib import Path

import pytest
from proof_samples import SAMPLES, proof_of
from random_theories import Generator, term, text_of

import plg
from plg.cli import execute
from plg.grammar.proof_kinds import KINDS
from plg.semantics.evidence.answers import Evidence
from plg.semantics.evidence.mixtures import Mixture
from plg.verifying import shortcomings

HERE = Path(__file__).parent
# The first release wrote these files. They are never written again, so that old proofs keep verifying.
VERSION_1 = sorted((HERE / "version_1").glob("*.json"))


def standings(verification):
    return [str(finding.standing) for finding in verification.findings]


@pytest.mark.parametrize("name", SAMPLES)
def test_each_sample_verifies_and_claims_what_was_answered(name):
    base = plg.parse(SAMPLES[name])
    verification = base.verify(text=proof_of(name))
    assert set(standings(verification)) == {"verified"} and not verification.unanswered
    consistency, *claims = [finding.claim for finding in verification.findings]
    assert consistency.consistent == ("clash" not in name)
    for claim, answer in zip(claims, base.run() if consistency.consistent else (), strict=True):
        assert (claim.status, claim.holds) == (answer.status, answer.holds) and claim.status != "open"


def test_the_samples_use_every_kind_of_evidence():
    used = {each["kind"] for name in SAMPLES for each in json.loads(proof_of(name))["objects"]}
    evidence = {name for name, kind in KINDS.items() if issubclass(kind, Evidence)}
    assert evidence - used <= {
        "Mixture",
        "CaseBound",
        "MciProof",
        "OnlyModel",
        "PairRefutation",
    }  # these have tests of their own
    assert {"Applicability", "Tally", "Auxiliary", "Split"} <= used


def test_a_mixture_is_a_model_only_if_it_meets_the_statements():
    base = plg.parse("P(a) = 0.25\nprove P(a) >= 0.5")
    (answer,), (statement,) = base.run(), base.theory.statements
    mixture = Mixture((statement,), (statement.claim.sides[0].event,), ((0,), (1,)), (3, 1))
    proof = base.proof([replace(answer, evidence=(mixture,))])
    assert '"weights":[3,1]' in proof and base.verify(text=proof)
    assert not base.verify(text=proof.replace('"weights":[3,1]', '"weights":[4,1]'))


@pytest.mark.parametrize("seed", range(12))
def test_random_theories_verify(seed):
    generator = Generator(seed, 4, rare=seed % 3 == 0)
    queries = [f"query {term(*generator.pair())}" for _ in range(2)]
    base = plg.parse("\n".join([text_of(generator.theory()), *queries]))
    assert set(standings(base.verify(text=base.proof()))) == {"verified"}


def test_evidence_that_an_answer_lacks_is_found_again():
    base = plg.parse(SAMPLES["igor"])
    answers = [replace(answer, evidence=()) for answer in base.run()]
    verification = base.verify(text=base.proof(answers))
    assert verification and not list(shortcomings(answers, verification))


def test_a_false_answer_is_not_written_as_a_claim():
    base = plg.parse(SAMPLES["igor"])
    bounds, _, refuted, _ = base.run()
    answers = [replace(bounds, lower=Fraction(1, 5)), replace(refuted, holds=True)]
    verification = base.verify(text=base.proof(answers))
    _, first, second = [finding.claim for finding in verification.findings]
    assert first.lower == Fraction(9, 50) and second.holds is None
    assert list(shortcomings(answers, verification)) == [
        "will not verify: P(fights) >= 0.2 under hard: not settled (it settles nothing)",
        "shows only this of prove P(fights) >= 0.2: not settled",
    ]


def test_other_semantics_are_named_and_are_not_enough():
    base = plg.parse("P(a | b) = 0.3")
    mixed = base.verify(text=base.proof(base.run("P(a | b, c)", under="hard, mci, me")))
    assert not mixed and standings(mixed) == ["verified", "verified", "verified", "not covered"]
    assert "answers under me have no proof" in str(mixed)
    assert not base.verify(text=base.proof(base.run("P(a | b, c)", under="me")))


def test_an_irrational_model_is_named():
    base = plg.parse("indep(a, b)\nP(a) = P(b)\nP(a, b) = 0.5\nprove P(a) >= 0.7")
    verification = base.verify(text=base.proof())
    assert standings(verification) == ["not covered", "not covered"]
    assert not verification and "said to be numerical" in str(verification)


FALSE_CLAIMS = [
    {"query": "P(fights) >= 0.9", "holds": True},
    {"query": "P(fights) >= 0.1", "holds": False},
    {"query": "P(fights) >= 0.9", "status": "open"},
    {"query": "P(fights | drunk, not drunk) = 1", "holds": True},
    {"query": "P(fights)", "lower": "0", "upper": "1"},
    {"query": "P(fights)", "lower": "0", "upper": "1", "status": "open", "exact": True},
    {"query": "P(fights)", "lower": "0", "upper": "1", "status": "open", "attained": ["0", "1"]},
    {"query": "P(fights)", "status": "undefined"},
    {"query": "indep(drunk, fights)", "holds": True},
    {"query": "default indep(drunk, fights)", "holds": True},
    {"query": "drunk ~> fights", "holds": True},
]


@pytest.mark.parametrize("claim", FALSE_CLAIMS, ids=str)
def test_no_flag_gets_a_false_claim_verified_even_beside_true_ones(claim):
    base, top = plg.parse(SAMPLES["igor"]), json.loads(proof_of("igor"))
    blank = dict.fromkeys(["lower", "upper", "attained", "holds"]) | {"exact": False}
    for numerical, under, consistent in product([False, True], ["hard", "mci", "z"], [True, None]):
        forged = top["answers"][0] | blank | claim | {"numerical": numerical, "under": under}
        head = {"consistent": consistent, "numerical": numerical, "answers": [*top["answers"], forged]}
        verification = base.verify(text=json.dumps(top | head))
        assert not verification and standings(verification)[-1:] != ["verified"]
        assert "NOT VERIFIED" in str(verification)


def test_rules_are_not_verified_as_consistent_by_a_model_at_one_epsilon():
    numbers = plg.parse("epsilon = 0.6\nP(b | a) >= 0.4\nP(not b | a) >= 0.4")
    verification = plg.parse("epsilon = 0.6\na ~> b\na ~> not b").verify(text=numbers.proof())
    assert not verification and standings(verification) == ["not covered"]


def test_a_query_that_the_proof_leaves_out_is_named():
    verification = plg.parse(SAMPLES["igor"] + "query P(sober)").verify(text=proof_of("igor"))
    assert verification.unanswered == ("P(sober)",)


@pytest.mark.parametrize("path", VERSION_1, ids=lambda path: path.stem)
def test_a_file_of_version_1_still_verifies(path):
    verification = plg.load(path.with_suffix(".plg")).verify(path)
    assert standings(verification) == ["verified"] * (1 + len(json.loads(path.read_bytes())["answers"]))


def test_the_files_of_version_1_pin_the_name_of_every_kind():
    used = {each["kind"] for path in VERSION_1 for each in json.loads(path.read_bytes())["objects"]}
    polynomial = {"PolynomialRefutation", "Identity", "Summand", "SignSplit"}
    mci = {"MciProof", "ExtensionProof", "ExtensionBound", "Conflict", "Approach"}
    assert used ^ (set(KINDS) - polynomial - mci) == {
        "DiagramBound",
        "DiagramModel",
        "Fact",
        "OnlyModel",
        "Subquery",
    }  # the first release wrote none of these


def test_the_manual_names_every_kind_of_object():
    manual = (HERE.parents[1] / "docs" / "proofs.md").read_text(encoding="utf-8")
    assert [name for name in KINDS if f"`{name}`" not in manual] == []


def test_the_commands(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("ponens.plg").write_text("param p\nP(a) = p\nP(a -> b) = 0.8\nquery P(b)\n")
    Path("clash.plg").write_text(SAMPLES["clash"])
    assert execute(["run", "ponens.plg", "--proof", "out.json"]) == 2
    assert execute(["run", "ponens.plg", "--set", "p=0.7", "--proof", "out.json"]) == 0
    assert execute(["verify", "ponens.plg", "out.json", "--set", "p=0.7"]) == 0
    capsys.readouterr()
    assert execute(["verify", "ponens.plg", "out.json", "--set", "p=0.6", "--json"]) == 1
    record = json.loads(capsys.readouterr().out)
    assert record["verified"] is False and "P(a) = 0.6" in record["reason"]
    assert execute(["run", "clash.plg", "--proof", "out.json"]) == 3
    assert execute(["verify", "clash.plg", "out.json"]) == 0
    assert execute(["run", "clash.plg", "--proof", "ponens.plg"]) == 2
    assert Path("ponens.plg").read_text().startswith("param p")


def test_verifying_loads_no_solver():
    script = (
        "import sys; from plg.cli import execute; status = execute(['verify', *sys.argv[1:]]);"
        "print(status, *sys.modules)"
    )
    files = [HERE / "version_1" / "several.plg", HERE / "version_1" / "several.json"]
    ran = subprocess.run([sys.executable, "-c", script, *files], capture_output=True, encoding="utf-8")
    status, *modules = ran.stdout.splitlines()[-1].split()
    assert status == "0"
    assert not {"numpy", "scipy", "flint", "sympy", "networkx", "pysat"} & set(modules)
    assert {name for name in modules if name.startswith("plg.prover.")} <= {"plg.prover.budget"}
