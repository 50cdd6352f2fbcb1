"""Sends an answer to the explainer for its semantics."""

from collections.abc import Iterator
from contextlib import suppress

from plg.explaining import HardExplainer
from plg.explaining_defaults import mci_sections, me_sections, rule_sections, value_sections
from plg.prover.budget import Budget
from plg.prover.engine import Prover
from plg.prover.explain.arguments import STEP_WORK
from plg.reports.explanation import Section
from plg.reports.results import Result
from plg.semantics.errors import InputError
from plg.semantics.evidence.answers import Status
from plg.semantics.language.statements import Claim, Rule


def sections(result: Result, prover: Prover, budget: Budget) -> Iterator[Section]:
    target, theory = result.query.target, prover.numbers
    if isinstance(target, Rule):
        yield from rule_sections(result, theory)
    elif prover.params.is_symbolic(target):
        yield Section("It comes from eliminating the unknowns. For the steps, give the params values.")
    elif result.under == "hard":
        yield from HardExplainer(theory, target, budget).sections(result)
    elif result.status is Status.UNDEFINED:
        hard = prover.answer(result.query, "hard", budget)
        if hard.status is Status.UNDEFINED:
            yield from HardExplainer(theory, target, budget).sections(hard)
        else:
            yield Section(
                f"Some models give it a value, but in those that {result.under} picks it divides by 0."
            )
    else:
        if isinstance(target, Claim):
            yield from value_sections(
                target, theory, lambda query: prover.answer(query, result.under, budget)
            )
        if result.under == "me":
            yield from me_sections(result, theory, budget)
        else:
            yield from _under_mci(result, prover, budget)


def _under_mci(result: Result, prover: Prover, budget: Budget) -> Iterator[Section]:
    if not result.extensions:
        yield Section("No extension was found, so there are no defaults to show.")
        return
    priorities = []
    with suppress(InputError):  # out of time: they are then shown in the order in which they were taken
        priorities = prover.priorities(result.query, budget.at_most(STEP_WORK))
    yield from mci_sections(
        result,
        prover.numbers,
        priorities,
        lambda query: prover.answer(query, "hard", budget.at_most(STEP_WORK)),
    )
