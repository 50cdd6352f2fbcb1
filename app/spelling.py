"""A name that is not known may be a slip for one that is, and these functions say which."""

from collections.abc import Iterable

from plg.grammar.spelling import closest
from plg.semantics.language.formulas import variable_text
from plg.semantics.language.hard import assumption_of
from plg.semantics.language.statements import Claim, Query, mentioned
from plg.semantics.language.theory import Theory
from plg.settings import NAMES_NOTED


def hint(name: str, known: Iterable[str], otherwise: str) -> str:
    return f"did you mean {guess}?" if (guess := closest(name, known)) else otherwise


def known_names(theory: Theory) -> list[str]:
    return [*map(variable_text, theory.vocabulary), *dict(theory.definitions), *dict(theory.quantities)]


def unmentioned_notes(query: Query, theory: Theory) -> tuple[str, ...]:
    """Note the query's atoms that no statement mentions. They are allowed, but may be slips."""
    if not theory.statements and isinstance(query.target, Claim):  # It is a theorem of probability itself.
        return ()
    assumption = assumption_of(query.target)
    known = {
        *theory.vocabulary,
        *theory.prior_vocabulary,
        *theory.variables,
        *(mentioned(assumption) if assumption else ()),
    }
    names = [variable_text(atom) for atom in mentioned(query.target) if atom not in known]
    if not names:
        return ()
    candidates = [name for name in known_names(theory) if name not in names]
    guesses = {name: closest(name, candidates) for name in names[:NAMES_NOTED]}
    notes = [f"the theory never mentions {name}; did you mean {to}?" for name, to in guesses.items() if to]
    if plain := [name for name, guess in guesses.items() if not guess]:
        notes.append(f"the theory never mentions {', '.join(plain)}")
    if len(names) > NAMES_NOTED:
        notes.append(f"the theory never mentions {len(names) - NAMES_NOTED} more of the query's atoms")
    return tuple(notes)
