"""An extension in words: what was adopted, what was blocked, and by what."""

from collections.abc import Sequence
from dataclasses import replace

from plg.prover.queries.mci.extension_search import Cluster
from plg.semantics.defaults.candidates import Candidate, names
from plg.semantics.defaults.classes import Inheritance
from plg.semantics.defaults.extensions import Block, Choice
from plg.semantics.evidence.answers import Answer, Extension
from plg.semantics.language.affine import ONE, ZERO


def described(
    choice: Choice, answer: Answer, inheritances: Sequence[Inheritance], cluster: Cluster
) -> Extension:
    adopted = tuple(default.shown for default in choice.adopted)
    blocked = tuple(
        replace(default.shown, reason=_reason(block)) for default, block in choice.blocked.items()
    )
    summary = _summary(choice, inheritances, cluster)
    return Extension(
        answer.status, answer.lower, answer.upper, adopted, blocked, answer.exact, answer.holds, summary
    )


def _reason(block: Block) -> str:
    if block.passed_over:
        return f"passed over, since {names(block.by)} is more specific and failed"
    return f"conflicts with {names(block.by)}" if block.by else "conflicts with the hard statements"


def _summary(choice: Choice, inheritances: Sequence[Inheritance], cluster: Cluster) -> str:
    sources = [default for each in inheritances for default in _sources(each, cluster)]
    presumed = [default for default in cluster.defaults if not default.inherited]
    failed = [default for default, block in choice.blocked.items() if not block.passed_over]
    overridden = [default for default in failed if default.inherited]
    blocked = [default for default in failed if not default.inherited]
    clauses = [f"presumes {names(presumed)}"] if presumed else []
    clauses += [f"inherited from {names(sources)}"] if sources else []
    for defaults, fate in ((blocked, "blocked"), (overridden, "overridden")):
        clauses += [f"{names(defaults)} {'is' if len(defaults) == 1 else 'are'} {fate}"] if defaults else []
    return "; ".join(clauses) or "no default adds anything"


def _sources(inheritance: Inheritance, cluster: Cluster) -> list[Candidate]:
    """The most specific adopted classes, among those that have a stated value if any has."""
    adopted = [default for default in inheritance.inherited if default in cluster.defaults]
    stated = cluster.part.background.interval
    adopted = [
        d for d in adopted if stated(inheritance.term.event, d.mutuals[0].condition) != (ZERO, ONE)
    ] or adopted
    return [d for d in adopted if not any(d in inheritance.more_general[other] for other in adopted)]
