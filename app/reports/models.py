"""Models are shown as tables of worlds, or as the rows of a network."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

from plg.reports.citing import Citer, columns
from plg.reports.numbers import exact_text, fraction_text
from plg.reports.records import Record
from plg.reports.worlds import true_outcomes
from plg.semantics.encoding.dag import Dag, ancestry
from plg.semantics.evidence.mixtures import Mixture
from plg.semantics.evidence.networks import NetworkModel
from plg.semantics.language.expressions import Probability
from plg.semantics.language.formulas import Formula, Not, Scope, conjoin
from plg.settings import OUTCOMES_SPELT


def _outcomes(scope: Scope, world: Sequence[int]) -> list[Formula]:
    return [variable.outcomes[value] for variable, value in zip(scope, world, strict=True)]


def world_lines(scope: Scope, worlds: Iterable[tuple[str, Sequence[int]]]) -> list[str]:
    """Write each world after its probability. With many atoms, only those that are true are named."""
    rows = []
    for probability, world in worlds:
        outcomes = _outcomes(scope, world)
        if len(scope) <= OUTCOMES_SPELT:
            cells = [str(outcome) for outcome in outcomes]
        else:
            true, rest = true_outcomes(outcomes)
            cells = [", ".join(true) + rest]
        rows.append([probability, *cells])
    return columns(rows)


def _shares(model: Mixture) -> list[Fraction]:
    total = sum(model.weights)
    return [Fraction(weight, total) for weight in model.weights]


def model_lines(model: Mixture) -> list[str]:
    shares = _shares(model)
    shown = list(map(exact_text, shares))
    if any("/" in text or "~" in text for text in shown) and sum(model.weights) < 10**6:
        shown = [f"{weight}/{sum(model.weights)}" for weight in model.weights]  # these add up at a glance
    return world_lines(model.scope, zip(shown, model.worlds, strict=True))


def model_record(model: Mixture) -> list[Record]:
    return [
        {"probability": fraction_text(share), "world": list(map(str, _outcomes(model.scope, world)))}
        for share, world in zip(_shares(model), model.worlds, strict=True)
    ]


def row_lines(model: NetworkModel, asked: Scope, cite: Citer) -> list[str]:
    """Write the tables of the asked variables and their ancestors. No other has a bearing on them."""
    dag, lines = Dag(model.network), []
    for node in sorted(ancestry(dag.parents, dag.numbers(asked))):
        outcomes, parents = dag.nodes[node].outcomes, dag.scope(dag.parents[node])
        for state, row in zip(dag.states(node), model.rows[node], strict=True):
            given = conjoin(*_outcomes(parents, state))
            for outcome, share in list(zip(outcomes, row, strict=True))[isinstance(outcomes[0], Not) :]:
                lines.append(f"  {cite.expression(Probability(outcome, given))} = {exact_text(share)}")
    return lines
