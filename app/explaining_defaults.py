"""Explains answers that go beyond what follows: under `mci`, under `me`, and about rules."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from math import exp, prod

from plg.presumptions import default_key, outranking
from plg.prover.budget import Budget
from plg.prover.explain.proof_files import parts_in_force
from plg.reports.bets import ticket
from plg.reports.citing import Citer, columns, shortened
from plg.reports.explanation import Section
from plg.reports.models import world_lines
from plg.reports.plain import brief_text, class_text, summary_lines, value_text
from plg.reports.worlds import best_worlds_lines
from plg.semantics.checker.trees import Bags
from plg.semantics.encoding.background import conjunct_set
from plg.semantics.evidence.answers import Answer, DefaultStatus, Extension
from plg.semantics.evidence.entropy import EntropyModel
from plg.semantics.evidence.rankings import BestWorlds
from plg.semantics.language.affine import certainty, stated_interval
from plg.semantics.language.expressions import Number, Probability
from plg.semantics.language.formulas import Atom, Variable, negate
from plg.semantics.language.statements import (
    Claim,
    Comparison,
    Independence,
    Query,
    Statement,
    claim_text,
    expressions_in,
    mentioned,
)
from plg.semantics.language.theory import Theory
from plg.semantics.language.worlds import cell_count, projection
from plg.settings import CLASSES_BOUNDED, EXTENSIONS_EXPLAINED, TABLE_WORLDS

_FACTORS = (
    (True, "  A statement that holds P(a | b) at q multiplies a world's weight by its factor to the"),
    (True, "  power 1 - q if a and b hold there, and to the power -q if b holds and a does not."),
    (False, "  A sum's factor is raised to the amount by which a world meets its statement."),
)
_CRITERIA = {
    "epsilon": "A rule holds if adding its opposite makes the rules inconsistent.",
    "z": "A world's rank is 1 more than the highest Z rank among the rules that it breaks.",
    "me": "A world's rank is the sum of κ over the rules that it breaks; constant factors decide a tie.",
    "lex": "Worlds are compared by how many rules they break in each layer, the most specific layer first.",
    "w": "Worlds are compared by which rules they break in each layer, the most specific layer first.",
    "c": "A rule holds if it does in every ranking that charges each rule a fixed cost and accepts them all.",
}


def mci_sections(
    answer: Answer,
    theory: Theory,
    priorities: Sequence[tuple[DefaultStatus, DefaultStatus]],
    hard: Callable[[Query], Answer],
) -> Iterator[Section]:
    cite = Citer(theory)
    stated = _stated_terms(theory)
    met = {
        default_key(d): d for extension in answer.extensions for d in extension.adopted + extension.blocked
    }
    # The query's own class holds trivially, but where it has a stated value that is the point.
    defaults = [default for default in met.values() if not default.trivial or _term_key(default) in stated]
    levels = _levels(len(defaults), outranking(defaults, priorities))
    places = sorted(range(len(defaults)), key=levels.__getitem__)
    ordered = [defaults[place] for place in places]
    if not ordered:
        yield Section("No default adds anything, so this is the hard answer.")
        return
    rows = []
    for place, default in enumerate(ordered):
        rank = f"{levels[places[place]]}."
        if default.reference_class is not None and isinstance(default.claim, Independence):
            term = Probability(default.claim.events[0], default.reference_class)
            source = stated.get(_term_key(default))
            if source:
                rows.append((rank, class_text(default), cite.claim(source), cite.place(source)))
            else:
                known = value_text(hard(Query(term))) if place < CLASSES_BOUNDED else ""
                relation = " in " if known.startswith("[") else " = " * bool(known)
                rows.append((rank, class_text(default), f"{cite.expression(term)}{relation}{known}", ""))
        else:
            where = cite.place(default.source) if default.source else ""
            rows.append((rank, "default", shortened(claim_text(default.claim, cite.names)), where))
    kinds = {default.reference_class is None for default in ordered}
    what = " and ".join(["defaults"] * (True in kinds) + ["reference classes"] * (False in kinds))
    yield Section(f"{what.capitalize()}, highest priority first:", tuple(columns(rows)))
    for number, extension in enumerate(answer.extensions[:EXTENSIONS_EXPLAINED], 1):
        title = f"Extension {number}" if len(answer.extensions) > 1 else "The one extension"
        heading, *_ = summary_lines(f"{title}: {value_text(answer, extension)}", extension.summary)
        yield Section(heading, tuple(columns(list(_fates(extension, ordered, cite)))))
    if (more := len(answer.extensions) - EXTENSIONS_EXPLAINED) > 0:
        yield Section(f"`plg run` lists the other {more}.")


def _term_key(default: DefaultStatus) -> object:
    if default.reference_class is None or not isinstance(default.claim, Independence):
        return None
    return default.claim.events[0], conjunct_set(default.reference_class)


def _levels(count: int, pairs: list[tuple[int, int]]) -> list[int]:
    """The length of the longest chain down to each default. The order is transitive."""
    above: list[list[int]] = [[] for _ in range(count)]
    for high, low in pairs:
        above[low].append(high)
    levels = [1] * count
    for place in sorted(range(count), key=lambda place: len(above[place])):
        levels[place] = 1 + max([levels[high] for high in above[place]], default=0)
    return levels


def _stated_terms(theory: Theory) -> dict[object, Statement]:
    found: dict[object, Statement] = {}
    for statement in theory.statements:
        if stated := stated_interval(statement.claim):
            for event in (stated.term.event, negate(stated.term.event)):
                found.setdefault((event, conjunct_set(stated.term.condition)), statement)
    return found


def _fates(extension: Extension, ordered: list[DefaultStatus], cite: Citer) -> Iterator[tuple[str, str, str]]:
    adopted, blocked = (
        set(map(default_key, extension.adopted)),
        {default_key(d): d.reason for d in extension.blocked},
    )
    for default in ordered:
        if default_key(default) in blocked:
            yield "blocked", shortened(class_text(default)), blocked[default_key(default)]
        elif default_key(default) in adopted:
            effect = ""
            if default.reference_class is not None and isinstance(default.claim, Independence):
                event, given = default.claim.events
                terms = Probability(event, given), Probability(event, default.reference_class)
                effect = (
                    "the query's own class"
                    if default.trivial
                    else f"so {' = '.join(map(cite.expression, terms))}"
                )
            yield "adopted", shortened(class_text(default)), effect


def value_sections(claim: Claim, theory: Theory, ask: Callable[[Query], Answer]) -> Iterator[Section]:
    """What each side of a comparison comes to, under the semantics that judged it."""
    sides, cite = [side for side in expressions_in(claim) if not isinstance(side, Number)], Citer(theory)
    if sides:
        values = [f"{cite.expression(side)} is {brief_text(ask(Query(side)))}" for side in sides]
        yield Section(f"Here {', and '.join(values)}.")


def me_sections(answer: Answer, theory: Theory, budget: Budget) -> Iterator[Section]:
    model = next((each for each in answer.evidence if isinstance(each, EntropyModel)), None)
    if model is None:
        yield Section("The answer was reached without the factors of the model, so there are none to show.")
        return
    cite, factors = Citer(theory), dict[Statement, float]()
    for constraint, multiplier in model.multipliers:
        if constraint.source:
            count = found[1] if (found := ticket(constraint)) else 1
            factors[constraint.source] = factors.get(constraint.source, 0) + multiplier * float(count)
    statements = parts_in_force(theory, budget).touching(mentioned(answer.query.target)).statements
    factors = {s: factors[s] for s in statements if s in factors and not certainty(s.claim)}
    if factors:
        rows = [(f"× {_factor_text(log)}", cite.claim(s), cite.place(s)) for s, log in factors.items()]
        kinds = {bool(stated_interval(statement.claim)) for statement in factors}
        lines = [*columns(rows), *(line for kind, line in _FACTORS if kind in kinds)]
        yield Section("Active statements, with their factors:", tuple(lines))
    rest = [statement for statement in statements if statement not in factors]
    groups: dict[str, list[Statement]] = {}
    for statement in rest:
        if certainty(statement.claim):
            title = "These rule out worlds:"
        elif isinstance(statement.claim, Comparison):
            title = "These need no factor:"
        else:
            title = "The model is the best among those with these independences:"
        groups.setdefault(title, []).append(statement)
    yield from (Section(title, tuple(cite.listing(group))) for title, group in groups.items())
    if not statements:
        yield Section("No statement bears on it, so all worlds are equally likely.")
    yield from _table(model)


def _factor_text(log: float) -> str:
    return f"{exp(log):.5g}" if abs(log) < 700 else f"e^{log:.5g}"


def _table(model: EntropyModel) -> Iterator[Section]:
    """A world's probability is the product of each bag's, given its separator."""
    everything = tuple(dict.fromkeys(variable for bag in model.tree.bags for variable in bag))
    if len(everything) > 16 or cell_count(everything) > 64 * TABLE_WORLDS:
        return
    bags, shares = Bags(model.tree), []
    for number, (bag, table) in enumerate(zip(model.tree.bags, model.tables, strict=True)):
        upward, totals = bags.cells_to(number, bags.separators[number]), dict[int, float]()
        for cell, mass in zip(upward, table, strict=True):
            totals[cell] = totals.get(cell, 0) + mass
        shares.append(
            [table[cell] and table[cell] / totals[upward[cell]] for cell in projection(everything, bag)]
        )
    scope = tuple([variable for variable in everything if type(variable) in (Atom, Variable)])
    masses = [0.0] * cell_count(scope)
    for cell, column in zip(projection(everything, scope), zip(*shares, strict=True), strict=True):
        masses[cell] += prod(column)
    worlds = zip(masses, product(*[range(variable.size) for variable in scope]), strict=True)
    rows = [(f"{mass:.6g}", world) for mass, world in worlds if mass]
    if len(rows) <= TABLE_WORLDS:
        yield Section("The model, rounded:", tuple(world_lines(scope, reversed(rows))))


def rule_sections(answer: Answer, theory: Theory) -> Iterator[Section]:
    lines = tuple([f"  {line}" for line in best_worlds_lines(answer)])
    beaten = "\nA rule holds if each world that falsifies it is beaten by one that verifies it."
    yield Section(_CRITERIA[answer.under] + beaten * (answer.under not in ("epsilon", "c")), lines)
    sides = [
        w for e in answer.evidence if isinstance(e, BestWorlds) for w in (e.verifying, e.falsifying) if w
    ]
    if broken := list(dict.fromkeys(rule for world in sides for rule in world.broken)):
        yield Section("The rules that they break:", tuple(Citer(theory).listing(broken)))
