"""A note says when a default has narrowed an interval that the user stated, and how to block it."""

from collections.abc import Sequence

from plg.prover.budget import SECOND, Budget
from plg.prover.core.questions import Question
from plg.prover.queries.mci.extension_search import Cluster, ExtensionSearch
from plg.prover.queries.mci.wording import sources
from plg.prover.schedule import solve
from plg.semantics.defaults.candidates import Candidate, names
from plg.semantics.evidence.answers import Extension, Status
from plg.semantics.language.affine import ONE, ZERO
from plg.semantics.language.expressions import Number, Probability, expression_text
from plg.semantics.language.formulas import Names
from plg.semantics.limits import tight_gap


def narrowing_note(
    search: ExtensionSearch, extensions: Sequence[tuple[Extension, Cluster]], spelling: Names, budget: Budget
) -> str:
    """Only the most specific stated rate counts, since it is the job of a subclass to narrow a wider one."""
    (inheritance,) = search.inheritances
    for extension, cluster in extensions:
        low, high = extension.lower, extension.upper
        if extension.status is not Status.TIGHT or low is None or high is None:
            continue
        stated = cluster.part.background.interval
        terms = {
            default: Probability(inheritance.term.event, default.shown.reference_class)
            for default in inheritance.inherited
            if default.shown.reference_class and (default.trivial or default in cluster.defaults)
        }
        rated = {d: ends for d, t in terms.items() if (ends := stated(t.event, t.condition)) != (ZERO, ONE)}
        for own in (d for d in rated if not any(d in inheritance.more_general[other] for other in rated)):
            least, most = rated[own]
            if high - low >= most - least - 4 * tight_gap(most - least):
                continue
            # What the hard statements do to the interval is no presumption.
            hard = solve(
                Question(cluster.part, inheritance.term if own.trivial else terms[own]),
                budget.at_most(SECOND),
            )
            if not hard.attained or (low - hard.attained[0]) + (hard.attained[1] - high) <= 4 * tight_gap(
                high
            ):
                continue
            others = [d for d in sources(inheritance, cluster, own) if d in rated or not _declared(cluster)]
            text = expression_text(terms[own], spelling)
            who = "an extension" if len(extensions) > 1 else "mci"
            lead = f"{who} narrows the stated {text} in [{Number(least)}, {Number(most)}] by presuming"
            if others:
                other = expression_text(terms[others[0]], spelling)
                ends = rated.get(others[0], (ZERO, ONE))
                mark = Number(ends[0]) if ends[0] == ends[1] else other
                side = ">" if most - high >= low - least else "<"
                remedy = f"state how they differ, as in `{text} {side} {mark}`"
                return f"{lead} that it equals {other}; to block that, {remedy}"
            if declared := _declared(cluster):
                equal = [expression_text(terms[d], spelling) for d in sources(inheritance, cluster, own)]
                lead += f" that it equals {equal[0]}, and" if equal else ""
                return f"{lead} {names(declared)}; to block that, state a dependence"
    return ""


def _declared(cluster: Cluster) -> list[Candidate]:
    return [default for default in cluster.defaults if not default.inherited]
