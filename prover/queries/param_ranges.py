"""A param with a range can be an interval: bounds span all its values, and a claim must hold at each.

An expression that is affine in each param takes its extremes at the corners of their box, in any one
model. So params that only the query mentions need one numeric answer for each corner, under any semantics.
Otherwise each param becomes `low + (high - low) P(x)` for a new atom x, which is exact under `hard`. One
with no range becomes a ratio that can take any value.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import product
from typing import cast

from plg.prover.budget import SECOND, Budget
from plg.semantics.checker.claims import value_of
from plg.semantics.checker.extensions.mixtures import check_mixture
from plg.semantics.errors import InputError
from plg.semantics.evidence.answers import Answer, Extension, Status
from plg.semantics.evidence.mixtures import Mixture
from plg.semantics.language.expressions import (
    Expression,
    Leaf,
    Negation,
    Number,
    Parameter,
    Probability,
    Product,
    Quotient,
    Sum,
    leaves,
    operands,
    substitute,
)
from plg.semantics.language.formulas import Atom, negate
from plg.semantics.language.statements import (
    Claim,
    Comparison,
    Query,
    Target,
    expressions_in,
    mentioned,
    with_sides,
)
from plg.semantics.language.theory import Theory

CORNER_PARAMS = 8

type Solve = Callable[[Theory, Query, Budget], Answer]


def parameters_in(*targets: Target) -> list[Parameter]:
    found = (leaf for target in targets for side in expressions_in(target) for leaf in leaves(side))
    return list(dict.fromkeys(leaf for leaf in found if isinstance(leaf, Parameter)))


def has_range(parameter: Parameter) -> bool:
    return parameter.lower is not None and parameter.upper is not None


def _ends(parameter: Parameter) -> tuple[Fraction, Fraction]:
    assert parameter.lower is not None and parameter.upper is not None
    return parameter.lower, parameter.upper


def _put[T: Target](target: T, meanings: Mapping[Leaf, Expression]) -> Target:
    return with_sides(target, lambda side: substitute(side, lambda leaf: meanings.get(leaf, leaf)))


def _is_affine(target: Target) -> bool:
    """Say whether the target is affine in each param. The corners do not settle joined claims."""
    if not isinstance(target, Comparison | Expression):
        return False
    sides = target.sides if isinstance(target, Comparison) else (target,)
    return all(degree == 1 for side in sides for degree in _degrees(side).values())


def _degrees(expression: Expression) -> Counter[Parameter]:
    """Bound the degree in each param. A param in a divisor counts as not affine."""
    if isinstance(expression, Parameter):
        return Counter([expression])
    total: Counter[Parameter] = Counter()
    for place, operand in enumerate(operands(expression)):
        part = _degrees(operand)
        if isinstance(expression, Sum | Negation):
            total |= part
        else:
            is_factor = isinstance(expression, Product) or (isinstance(expression, Quotient) and not place)
            total += part if is_factor else part + part
    return total


def over_ranges(
    numbers: Theory, whole: Theory, is_tied: bool, query: Query, under: str, solve: Solve, budget: Budget
) -> Answer:
    """`numbers` holds the statements without params, and `is_tied` says that others bear on the query."""
    asked = parameters_in(query.target)
    stated = parameters_in(*[statement.claim for statement in whole.statements])
    if (
        _is_affine(query.target)
        and all(map(has_range, asked))
        and not is_tied
        and set(asked).isdisjoint(stated)
        and len(asked) <= CORNER_PARAMS
    ):
        corners = [dict(zip(asked, map(Number, ends), strict=True)) for ends in product(*map(_ends, asked))]
        asking = [replace(query, target=_put(query.target, dict(at.items()))) for at in corners]
        answers = _in_turns([partial(solve, numbers, each) for each in asking], budget)
        reached = [end for answer in answers for end in answer.attained or ()]
        found = replace(
            _spanning(answers),
            extensions=_extensions(answers),
            attained=(min(reached), max(reached)) if reached else None,
            numerical=any(answer.numerical for answer in answers),
        )
        notes = list(
            dict.fromkeys(
                note
                for answer in answers
                if answer.holds is False or found.holds is not False
                for note in answer.notes
            )
        )
        for corner, answer in zip(corners, answers, strict=True):
            if answer.holds is False:
                notes.append(
                    f"it fails at {', '.join(f'{name} = {value}' for name, value in corner.items())}"
                )
                break
        found, stated = replace(found, notes=tuple(notes)), []
    elif under == "hard":
        meanings = _meanings([*asked, *stated])
        found = solve(without_params(whole), replace(query, target=_put(query.target, meanings)), budget)
        found = replace(found, notes=found.notes + _failing_values(found, meanings))
    else:
        message = f"under {under}, an interval param must stand only in the query, and linearly"
        raise InputError(message, query.span, "state the interval with `in [...]`, or use `plg sweep`")
    ranges = ", ".join(
        f"{p} in [{Number(_ends(p)[0])}, {Number(_ends(p)[1])}]" if has_range(p) else str(p)
        for p in dict.fromkeys(asked + stated)
    )
    return replace(
        found, query=query, notes=(f"over all values of {ranges}", *found.notes), evidence=(), check=None
    )


def _meanings(parameters: Sequence[Parameter]) -> dict[Leaf, Expression]:
    meanings: dict[Leaf, Expression] = {}
    for parameter in parameters:
        x, y = (
            Atom(f"`{parameter.name}`", arguments) for arguments in ((), ("sign",))
        )  # no theory spells these
        if has_range(parameter):
            low, high = _ends(parameter)
            meanings[parameter] = Sum((Number(low), Product((Number(high - low), Probability(x)))))
        else:
            signed = Sum((Probability(x & y), Negation(Probability(x & negate(y)))))
            meanings[parameter] = Quotient(signed, Probability(negate(x)))
    return meanings


def without_params(theory: Theory) -> Theory:
    """Return a theory that has a model just when some values of the params give this one a model."""
    meanings = _meanings(parameters_in(*[statement.claim for statement in theory.statements]))
    statements = [replace(each, claim=cast(Claim, _put(each.claim, meanings))) for each in theory.statements]
    return replace(theory, statements=tuple(statements), parameters=(), queries=())


def _failing_values(answer: Answer, meanings: Mapping[Leaf, Expression]) -> tuple[str, ...]:
    """Return a note of the params' values in the countermodel, if that lists its worlds."""
    for model in answer.evidence if answer.holds is False else ():
        if isinstance(model, Mixture):
            measure, held = check_mixture(model), set(model.scope)
            values = {
                p: value_of(each, measure) for p, each in meanings.items() if held.issuperset(mentioned(each))
            }
            return (f"it fails at {', '.join(f'{p} = {value}' for p, value in values.items())}",) * bool(
                values
            )
    return ()


def _in_turns(tasks: Sequence[Callable[[Budget], Answer]], budget: Budget) -> list[Answer]:
    """Give the corners growing allowances, so that one that stays open does not take all the time."""
    answers: dict[int, Answer] = {}
    waiting, work = list(range(len(tasks))), 2 * SECOND
    while waiting:
        for place in list(waiting):
            found = tasks[place](turn := budget.at_most(work))
            is_open = found.status is Status.OPEN
            if is_open and budget.exhausted:  # an earlier try that ran its course is likely the better
                found = replace(answers.get(place, found), notes=found.notes)
            answers[place] = found
            if not is_open or not turn.exhausted or budget.exhausted:
                waiting.remove(place)
        if any(answer.holds is False for answer in answers.values()):
            break
        work *= 4
    return list(answers.values())


def _spanning[T: (Answer, Extension)](parts: Sequence[T]) -> T:
    """Join the answers at the corners. One at which a claim fails settles it."""
    if failing := [part for part in parts if part.holds is False]:
        return failing[0]
    first = next((part for part in parts if part.status is Status.OPEN), parts[0])
    lowers, uppers = [part.lower for part in parts], [part.upper for part in parts]
    return replace(
        first,
        lower=None if None in lowers else min(end for end in lowers if end is not None),
        upper=None if None in uppers else max(end for end in uppers if end is not None),
        exact=all(part.exact for part in parts),
    )


def _extensions(answers: Sequence[Answer]) -> tuple[Extension, ...]:
    """The corners have the same terms, and so the same extensions, unless some were not found."""
    same: dict[object, list[Extension]] = {}
    for answer in answers:
        for extension in answer.extensions:
            same.setdefault(extension.adopted, []).append(extension)
    return (
        tuple(map(_spanning, same.values()))
        if all(len(each) == len(answers) for each in same.values())
        else ()
    )
