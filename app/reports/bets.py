"""A certificate is worded as a Dutch book: bets at the stated prices that never beat a bet on the query."""

from fractions import Fraction
from math import lcm

from plg.prover.explain.bets import Bets, ticket
from plg.reports.citing import Citer, columns
from plg.reports.numbers import exact_text
from plg.semantics.encoding.linear import Constraint, conditions
from plg.semantics.language.affine import ONE, certainty
from plg.semantics.language.expressions import Expression, Probability
from plg.semantics.language.formulas import TRUE
from plg.settings import WHOLE_STAKES

_MARGIN = (
    "  A margin pays the greater side less the other (for `=`, left less right), with each P(...) a ticket."
)


def bet_lines(proof: Bets, subject: Expression, cite: Citer) -> list[str]:
    bets: list[tuple[Fraction, str, Constraint]] = []
    certain = [constraint.source for constraint in proof.excluding]
    for constraint, stake in proof.stakes:
        if (source := constraint.source) is None:
            continue
        if certainty(source.claim):
            certain.append(source)
        elif found := ticket(constraint):
            term, count, price = found
            bets.append((stake * count, f"{cite.expression(term)} at {exact_text(price)}", constraint))
        else:
            bets.append((stake, f"the margin in {cite.claim(source)}", constraint))
    unit = lcm(*[stake.denominator for stake, _, _ in bets])
    unit = unit if unit * max([ONE, *(abs(stake) for stake, _, _ in bets)]) <= WHOLE_STAKES else 1
    rows = [
        (f"{'buy ' if stake > 0 else 'sell'} {exact_text(abs(stake) * unit)}", what, cite.place(bet.source))
        for stake, what, bet in bets
        if bet.source
    ]
    lines = columns(rows)
    if ruling_out := list(dict.fromkeys(filter(None, certain))):
        lines += "  These rule out some worlds:", *(f"  {line}" for line in cite.listing(ruling_out))
    worlds = "world that is left" if ruling_out else "world"
    bound = exact_text(proof.bound)
    deal = f"{'selling' if proof.upper else 'buying'} {unit} of {cite.expression(subject)} at {bound}"
    if not bets:
        return [*lines, f"  In no {worlds} does {deal} lose."]
    given = any(bet.source and conditions(bet.source.claim) for _, _, bet in bets)
    given |= isinstance(subject, Probability) and subject.condition != TRUE
    return [
        *lines,
        f"  A ticket pays 1 if its event holds{', and is refunded if its condition fails' * given}.",
        *[_MARGIN] * any(not ticket(bet) for _, _, bet in bets),
        f"  In every {worlds}, {deal} gains at least what these bets do.",
        "  The statements say that the bets do not lose on average, so neither does that.",
    ]
