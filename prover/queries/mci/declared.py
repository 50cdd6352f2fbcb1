"""Whether declared defaults can hold together, where they have too many joint values to search with ease."""

from contextlib import suppress
from dataclasses import replace

from plg.prover.budget import Budget
from plg.prover.core.conflicts import minimal_conflict
from plg.prover.core.questions import Trait
from plg.prover.methods.defaults.questions import Declared
from plg.prover.methods.defaults.weakening import weakened
from plg.prover.schedule import solve
from plg.semantics.defaults.candidates import Candidate, Undecided
from plg.semantics.encoding.factoring import program_of
from plg.semantics.encoding.regions import Region
from plg.semantics.language.independence import TooManyProducts


def conflict_in(declared: Declared, budget: Budget) -> list[Candidate]:
    """Return some of the defaults that cannot hold together, or none if all can. Raises `Undecided`."""
    if declared.conflict is None:
        declared.conflict = _conflict(declared, budget)
    return declared.conflict


def _conflict(declared: Declared, budget: Budget) -> list[Candidate]:
    part = declared.part
    local = {default: near for default in declared.defaults if (near := weakened(default, part))}

    def plainly(defaults: list[Candidate]) -> bool:
        assumed = [mutual for default in defaults for mutual in local[default]]
        with suppress(TooManyProducts):
            return Region(program_of((), part.background, assumed, None, budget.check)[0]).empty
        return False

    def refuted(defaults: list[Candidate], requires: Trait) -> bool:
        question = replace(Declared(part, defaults).question(), requires=requires)
        return solve(question, budget.optional()).exists is False

    if plainly(list(local)):
        return minimal_conflict(list(local), plainly)
    if (found := solve(declared.question(), budget)).exists:
        return []
    if found.exists is None:
        raise Undecided.whether(declared.defaults, found.reasons)
    if not declared.defaults:
        raise Undecided.without_largest_support()
    requires = Trait.OUTER if refuted(declared.defaults, Trait.OUTER) else Trait.NONE
    return minimal_conflict(declared.defaults, lambda some: refuted(some, requires))
