"""An extension in words: what was adopted, what was blocked, and by what."""

from collections.abc import Sequence
from dataclasses import replace

from plg.prover.queries.mci.extension_search import Cluster, ExtensionSearch
from plg.semantics.defaults.candidates import Candidate, names
from plg.semantics.defaults.classes import Inheritance
from plg.semantics.defaults.extensions import Block, Choice
from plg.semantics.evidence.answers import Answer, Extension
from plg.semantics.language.affine import ONE, ZERO


def described(choice: Choice, answer: Answer, search: ExtensionSearch, cluster: Cluster) -> Extension:
    adopted = tuple(default.shown for default in choice.adopted)
    blocked = tuple(
        replace(default.shown, why=_reason(default, block, search))
        for default, block in choice.blocked.items()
    )
    summary = _summary(choice, search.inheritances, cluster)
    return Extension(
        answer.status, answer.lower, answer.upper, adopted, blocked, answer.exact, answer.holds, summary
    )


def rivals(default: Candidate, block: Block, search: ExtensionSearch) -> list[Candidate]:
    """Return the adopted defaults that rule a default out. A conflict leaves the narrower classes unsaid."""
    return [each for each in search.ranking.with_narrower([*block.by, default]) if each is not default]


def _reason(default: Candidate, block: Block, search: ExtensionSearch) -> str:
    several = len(search.inheritances) > 1
    if block.passed_over:
        return f"passed over, since {names(block.by, several)} is more specific and failed"
    return f"conflicts with {names(rivals(default, block, search), several) or 'the hard statements'}"


def _summary(choice: Choice, inheritances: Sequence[Inheritance], cluster: Cluster) -> str:
    inherited, several = [d for each in inheritances for d in sources(each, cluster)], len(inheritances) > 1
    presumed = [default for default in cluster.defaults if not default.inherited]
    failed = [default for default, block in choice.blocked.items() if not block.passed_over]
    overridden = [default for default in failed if default.inherited]
    blocked = [default for default in failed if not default.inherited]
    clauses = [f"presumes {names(presumed)}"] if presumed else []
    clauses += [f"inherited from {names(inherited, several)}"] if inherited else []
    for defaults, fate in ((blocked, "blocked"), (overridden, "overridden")):
        verb = "is" if len(defaults) == 1 else "are"
        clauses += [f"{names(defaults, several)} {verb} {fate}"] if defaults else []
    return "; ".join(clauses) or "no default adds anything"


def sources(inheritance: Inheritance, cluster: Cluster, besides: Candidate | None = None) -> list[Candidate]:
    """The most specific adopted classes, among those that have a stated value if any has."""
    adopted = [d for d in inheritance.inherited if d in cluster.defaults and d is not besides]
    stated = cluster.part.background.interval
    adopted = [
        d for d in adopted if stated(inheritance.term.event, d.mutuals[0].condition) != (ZERO, ONE)
    ] or adopted
    return [d for d in adopted if not any(d in inheritance.more_general[other] for other in adopted)]
