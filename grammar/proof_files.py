"""This module writes and reads proof files, whose JSON format docs/proofs.md gives."""

import json
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from plg.grammar import parse_query
from plg.grammar.proof_kinds import KIND_NAMES
from plg.grammar.proof_objects import ObjectReader, ObjectWriter
from plg.semantics.errors import InputError, InvalidProof, require
from plg.semantics.evidence.answers import Answer, Consistency, Evidence, Status
from plg.semantics.evidence.proof_file import Applicability, ProofFile
from plg.semantics.language.statements import NUMERIC_SEMANTICS, RULE_SEMANTICS, Query
from plg.semantics.language.theory import Theory

FORMAT, VERSION = "plg-proof", 1
OPENING = f'{{"format": "{FORMAT}"'  # of each file that we write
PROOF_BYTES = 100_000_000

_EVIDENCE = tuple[Evidence, ...]
_HEAD: dict[str, Any] = {
    "format": str,
    "version": int,
    "consistent": bool | None,
    "numerical": bool,
    "evidence": _EVIDENCE,
    "applicability": Applicability | None,
    "answers": list,
    "objects": list,
}
_ANSWER: dict[str, Any] = {
    "query": str,
    "under": str,
    "status": Status,
    "lower": Fraction | None,
    "upper": Fraction | None,
    "exact": bool,
    "attained": tuple[Fraction, Fraction] | None,
    "holds": bool | None,
    "numerical": bool,
    "evidence": _EVIDENCE,
}


def proof_text(theory: Theory, proof_file: ProofFile) -> str:
    """Write one answer or object a line. Evidence of a kind that cannot be checked is left out."""
    write = ObjectWriter(theory)

    def checkable(evidence: tuple[Evidence, ...]) -> tuple[Evidence, ...]:
        return tuple([each for each in evidence if type(each) in KIND_NAMES])

    def answer_record(answer: Answer) -> dict[str, Any]:
        evidence = checkable(answer.evidence) if answer.under in ("hard", "mci") else ()
        known = vars(answer) | {"query": _query_text(answer.query, theory), "evidence": evidence}
        return {name: write(known[name]) for name in _ANSWER}

    def listed(records: list[dict[str, Any]]) -> str:
        lines = [json.dumps(record, separators=(",", ":")) for record in records]
        return "[\n" + ",\n".join(lines) + "\n]"

    head = {
        "format": FORMAT,
        "version": VERSION,
        "consistent": proof_file.consistency.consistent,
        "numerical": proof_file.consistency.numerical,
        "evidence": write(checkable(proof_file.consistency.evidence)),
        "applicability": write(proof_file.applicability),
    }
    answers = listed(list(map(answer_record, proof_file.answers)))
    return f'{json.dumps(head)[:-1]},\n"answers": {answers},\n"objects": {listed(write.objects)}}}\n'


def _query_text(query: Query, theory: Theory) -> str:
    """Return the query as the user wrote it, unless that means something else outside its file."""
    try:
        return str(query if parse_query(str(query), theory).target == query.target else query.target)
    except InputError:
        return str(query.target)


def read_proof(content: str | bytes, theory: Theory, tick: Callable[[], None]) -> ProofFile:
    """Read a proof file of this version, and raise `InvalidProof` for anything else."""
    require(len(content) <= PROOF_BYTES, f"it is larger than {PROOF_BYTES // 10**6} MB")
    try:
        top = json.loads(content, object_pairs_hook=_without_repeats, parse_int=_short)
    except ValueError as error:
        raise InvalidProof(f"it is not JSON: {error}") from None
    except RecursionError:
        raise InvalidProof("its JSON nests too deeply") from None
    require(isinstance(top, dict) and top.get("format") == FORMAT, "it is not a plg proof file")
    require(top.get("version") == VERSION, f"this plg reads only version {VERSION} of the proof format")
    reader = ObjectReader(theory, top.get("objects"), tick)
    head = reader.record(top, _HEAD)
    answers = []
    for number, record in enumerate(head["answers"], 1):
        tick()
        try:
            read = reader.record(record, _ANSWER)
            require(read["under"] in NUMERIC_SEMANTICS + RULE_SEMANTICS, "there is no such semantics")
            answers.append(Answer(parse_query(read.pop("query"), theory), **read))
        except InputError as error:
            raise InvalidProof(f"answer {number}: its query cannot be read: {error.message}") from None
        except InvalidProof as error:
            raise InvalidProof(f"answer {number}: {error}") from None
    consistency = Consistency(head["consistent"], evidence=head["evidence"], numerical=head["numerical"])
    return ProofFile(head["applicability"], consistency, tuple(answers))


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """With a key given twice, a person and the checker might read different claims."""
    record = dict(pairs)
    require(len(record) == len(pairs), "a key is given twice")
    return record


def _short(digits: str) -> int:
    require(len(digits) <= 17, "a long number is not in quotes")
    return int(digits)
