"""This module checks a proof file against a theory, with the parser and the checker alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from plg.grammar.proof_files import OPENING, PROOF_BYTES, read_proof
from plg.reports.plain import counted, headline, printable, query_text
from plg.reports.records import Record, answer_record
from plg.semantics.checker.proof_file import CheckStatus, Finding, check_proof_file
from plg.semantics.errors import InvalidProof
from plg.semantics.evidence.answers import Answer
from plg.semantics.language.parameters import require_values
from plg.semantics.language.theory import Theory
from plg.semantics.limits import timer


@dataclass(frozen=True, repr=False)
class Verification:
    """This says what the checker made of each claim in a proof file. It is true when `verified` is."""

    findings: tuple[Finding, ...] = ()
    fault: str = ""  # why the file as a whole is refused
    unanswered: tuple[str, ...] = ()  # the theory's own queries that the file says nothing of

    def _count(self, standing: CheckStatus) -> int:
        return sum(finding.standing is standing for finding in self.findings)

    @property
    def verified(self) -> bool:
        """Return whether the file makes some claim, and every claim in it is checked and follows."""
        return 0 < self._count(CheckStatus.VERIFIED) == len(self.findings)

    @property
    def reason(self) -> str:
        """Return why it is not verified, or nothing if it is."""
        faults = [_line(finding) for finding in self.findings if finding.standing is not CheckStatus.VERIFIED]
        return "" if self.verified else self.fault or "\n".join(faults) or "it claims nothing"

    def as_dict(self) -> Record:
        """Return what `--json` prints for it."""
        head = {"verified": self.verified, "reason": self.reason}
        return head | {"claims": list(map(_record, self.findings)), "unanswered": list(self.unanswered)}

    def __bool__(self) -> bool:
        return self.verified

    def __repr__(self) -> str:
        lines = [f"{f'{finding.standing}:':<13}{_line(finding)}" for finding in self.findings]
        lines += [f"{'no answer:':<13}{query}" for query in self.unanswered]
        if refused := self._count(CheckStatus.REFUSED):
            lines.append(f"NOT VERIFIED: {counted(refused, 'claim')} refused")
            lines.append("  hint: a proof fits only the theory and the --set values that it was made with")
        elif uncovered := self._count(CheckStatus.NOT_COVERED):
            lines.append(f"NOT VERIFIED: {counted(uncovered, 'claim')} of {len(self.findings)} not covered")
        elif not self.verified:
            lines.append(f"NOT VERIFIED: {self.reason}")
        else:
            rest = f"; no answer to {len(self.unanswered)} of the theory's queries" * bool(self.unanswered)
            lines.append(f"{counted(len(self.findings), 'claim')} verified{rest}")
        return printable("\n".join(lines))


def _record(finding: Finding) -> Record:
    claim, outcome = finding.claim, {"standing": str(finding.standing), "reason": finding.reason}
    if isinstance(claim, Answer):
        return answer_record(claim) | {"checked": finding.standing is CheckStatus.VERIFIED} | outcome
    return {"consistent": claim.consistent} | outcome


def _line(finding: Finding) -> str:
    claim = finding.claim
    if isinstance(claim, Answer):
        text = f"{query_text(claim.query)} under {claim.under}: {headline(claim)}"
    else:
        text = f"the theory is {'consistent' if claim.consistent else 'inconsistent'}"
    return f"{text} ({finding.reason})" if finding.reason else text


def shortcomings(answers: Sequence[Answer], verification: Verification) -> Iterator[str]:
    """Yield where a proof that was written for these answers shows less than they say."""
    if not verification:
        yield f"will not verify: {verification.reason}"
    shown = [finding.claim for finding in verification.findings if isinstance(finding.claim, Answer)]
    for answer, claim in zip(answers, shown, strict=False):
        if claim.status is not answer.status:
            yield f"shows only this of {query_text(answer.query)}: {headline(claim)}"


def is_proof(path: Path) -> bool:
    """Return whether it starts as the proof files that we write do."""
    if not path.is_file():
        return False
    with open(path, "rb") as stream:
        return stream.read(len(OPENING)) == OPENING.encode()


def proof_content(path: Path) -> bytes:
    with open(path, "rb") as stream:
        return stream.read(PROOF_BYTES + 1)


def verify(theory: Theory, content: str | bytes, seconds: float) -> Verification:
    """Check a proof file, taking at most `seconds` to read it and as long for each claim."""
    require_values(theory, "a proof")
    try:
        proof_file = read_proof(content, theory, timer(seconds))
        findings = check_proof_file(theory, proof_file, seconds)
    except InvalidProof as error:
        return Verification(fault=f"the proof file is refused: {error}")
    answered = {answer.query.target for answer in proof_file.answers}
    missing = [query_text(query) for query in theory.queries if query.target not in answered]
    return Verification(
        tuple(findings), unanswered=tuple(missing) * (proof_file.consistency.consistent is not False)
    )
