"""What it takes for two events to be independent in a network.

Where a two-valued node separates them, their covariance is a multiple of each one's covariance with that
node. So they are dependent when each link of a chain of such nodes is, however faint the whole effect.
Otherwise they are independent exactly when some link is cut, and each such case is far easier to search.
"""

from plg.prover.budget import Budget
from plg.prover.methods.defaults.graphical import Graphical
from plg.semantics.language.expressions import Probability
from plg.semantics.language.formulas import Formula, negate

type Pair = tuple[Probability, Probability]

_MOST_CUTS = 6


def equal_if_independent(
    graph: Graphical, one: Formula, other: Formula, given: Formula, budget: Budget
) -> list[Pair]:
    """An open-minded model has the independence just when the terms of one of these pairs are equal.

    `other` and its negation must both be possible together with `given`.
    """
    if apart := graph.apart(*(backward := _likelihoods(other, one, given)), budget):
        return []
    # Given a cause, many rows move just one side of the equation, so it is easier to meet and to bound.
    is_cause = apart is False and graph.is_before(one, other)
    whole, cuts = backward if is_cause else _likelihoods(one, other, given), list[Pair]()
    if not (links := graph.between(one, other, given, budget)):
        return [whole]
    for link in zip([one, *links], [*links, other], strict=True):
        cause, effect = sorted(link, key=graph.place)
        pair = _likelihoods(effect, cause, given)
        apart = graph.apart(*pair, budget)
        if not apart and not graph.apart(*_likelihoods(cause, effect, given), budget):
            if apart is None or len(cuts) == _MOST_CUTS:
                return [whole]
            cuts.append(pair)
    return cuts


def _likelihoods(event: Formula, cause: Formula, given: Formula) -> Pair:
    return Probability(event, given & cause), Probability(event, given & negate(cause))
