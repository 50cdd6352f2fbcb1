"""The arguments for a hard answer are put into words here."""

from collections.abc import Iterable
from fractions import Fraction

from plg.prover.explain.algebra import Algebra
from plg.prover.explain.bets import Bets
from plg.prover.explain.hard import (
    Argument,
    Basis,
    BoundArgument,
    ByAlgebra,
    ImpossibleCondition,
    NetworkRows,
    Steps,
)
from plg.prover.explain.models import Attainment, Countermodel
from plg.reports.algebra import algebra_section
from plg.reports.bets import bet_lines
from plg.reports.citing import Citer
from plg.reports.explanation import Section
from plg.reports.models import model_lines, row_lines
from plg.reports.numbers import exact_text, range_text
from plg.reports.plain import exact_ends, value_text
from plg.semantics.evidence.answers import Answer
from plg.semantics.evidence.mixtures import Mixture
from plg.semantics.evidence.networks import NetworkModel
from plg.semantics.evidence.positivstellensatz import PolynomialRefutation
from plg.semantics.language.expressions import Expression, Number
from plg.semantics.language.statements import (
    Comparison,
    Target,
    claim_text,
    mentioned,
    unequal,
)

_NO_MODEL = {
    "unreached": "Models come as close as one likes to {}, but none reaches it.",
    "numerical": "A model near {} is known only numerically.",
    "too large": "The models that attain this are too large to list.",
}


def argument_section(argument: Argument, answer: Answer, cite: Citer) -> Section:
    match argument:
        case Steps():
            return _steps("Derivation", argument)
        case Basis():
            return _basis("Why it holds" if answer.holds else "Why no model gives it a value", argument, cite)
        case ByAlgebra(proof, either_way):
            return algebra_section(_supposing(proof, either_way, cite), proof, cite, either_way)
        case BoundArgument():
            return _bound(argument, cite)
        case ImpossibleCondition(condition):
            return Section(f"The condition `{cite.event(condition)}` has probability 0 in every model.")
        case Attainment(subject, value, model, in_the_limit):
            shown = f"{cite.expression(subject)} = {exact_text(value)}"
            if isinstance(model, str):
                return Section(_NO_MODEL[model].format(shown))
            how = ", in the limit" * in_the_limit + ", by its tables" * isinstance(model, NetworkModel)
            return _model(f"A model with {shown}{how}:", model, subject, cite)
        case Countermodel(claim, found, values):
            if found is None:
                return Section(
                    "A countermodel was found, but it is too large to list or known only numerically."
                )
            shown, how = _values(values, cite), " by its tables," * isinstance(found, NetworkModel)
            title = (
                f"A countermodel,{how} in which {shown}:" if shown else "It fails in every model, such as:"
            )
            return _model(title, found, claim, cite)


def _supposing(proof: Algebra, either_way: bool, cite: Citer) -> tuple[str, str, str]:
    claims = list(proof.supposed)
    if either_way and isinstance(last := claims[-1], Comparison):
        claims[-1] = unequal(*last.sides)
    said = " and ".join([claim_text(claim, cite.names) for claim in claims])
    return (
        ("Suppose, to the contrary, that ", said, ":") if claims else ("No model meets all of these:", "", "")
    )


def _model(title: str, model: Mixture | NetworkModel, target: Target, cite: Citer) -> Section:
    if isinstance(model, Mixture):
        return Section(title, tuple(model_lines(model)), model)
    return Section(title, tuple(row_lines(model, mentioned(target), cite)))


def _values(values: Iterable[tuple[Expression, Fraction | None]], cite: Citer) -> str:
    known = [(side, value) for side, value in values if value is not None and not isinstance(side, Number)]
    return " and ".join(f"{cite.expression(side)} = {exact_text(value)}" for side, value in known)


def _steps(title: str, steps: Steps) -> Section:
    return Section(f"{title}:", tuple([f"  {line}" for line in steps.lines]))


def _bound(argument: BoundArgument, cite: Citer) -> Section:
    answer, subject, upper, end, reason = argument
    title = f"Why {cite.expression(subject)} "
    if end is None:
        title += f"= {value_text(answer)}"
    else:
        exact = {end} if reason is None or answer.exact else exact_ends(answer)
        title += f"{'<=' if upper else '>='} {range_text(end, end, exact=exact, nearest=True)}"
    match reason:
        case None:
            return Section(f"{title}: probabilities lie between 0 and 1.")
        case Steps():
            return _steps(title, reason)
        case NetworkRows(rows, intervals):
            worst = ", each interval at its worst" * intervals
            return Section(f"{title}, by multiplying out the network{worst}:", tuple(cite.listing(rows)))
        case Algebra():
            return algebra_section(
                ("Why ", title.removeprefix("Why "), ". Suppose the contrary:"), reason, cite
            )
        case Bets():
            return Section(f"{title}, as bets:", tuple(bet_lines(reason, subject, cite)))
        case Basis():
            return _basis(title, reason, cite)


def _basis(title: str, basis: Basis, cite: Citer) -> Section:
    if not basis.statements:
        return Section(f"{title}: that is so in every distribution, whatever the statements say.")
    lines = cite.listing(basis.statements)
    if any(isinstance(each, PolynomialRefutation) for each in basis.evidence):
        lines.append("  Multiplied together and added up, these and the contrary give a contradiction.")
    elif cases := basis.cases:
        search = f"The search takes {cases} cases; in each,"
        search = search if cases > 1 else "With each product bounded by the ranges of its factors,"
        lines.append(f"  {search} bets at the stated prices make a Dutch book.")
    needed = ", and each is needed" if basis.minimal else ""
    return Section(f"{title}. It follows from these statements{needed}:", tuple(lines))
