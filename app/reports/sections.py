"""An explanation's sections are written here, for each semantics in its own way."""

from collections.abc import Iterator
from contextlib import suppress
from math import exp

from plg.prover.budget import Budget
from plg.prover.engine import Prover
from plg.prover.explain.defaults import RankedDefault, blamed, default_key, ranked_defaults
from plg.prover.explain.entropy import log_factors, world_table
from plg.prover.explain.hard import HardExplainer
from plg.reports.arguments import argument_section
from plg.reports.citing import Citer, columns, shortened
from plg.reports.explanation import Section
from plg.reports.models import world_lines
from plg.reports.numbers import pair_text, rounded_text
from plg.reports.plain import brief_text, class_text, summary_lines, value_text
from plg.reports.worlds import best_worlds_lines
from plg.semantics.encoding.dag import ancestry
from plg.semantics.encoding.entropy import EntropyModel
from plg.semantics.encoding.point_network import PointNetwork
from plg.semantics.errors import GaveUp
from plg.semantics.evidence.answers import Answer, Extension, Status
from plg.semantics.evidence.rankings import BestWorlds
from plg.semantics.language.affine import certainty, stated_interval
from plg.semantics.language.expressions import Number, Probability
from plg.semantics.language.formulas import variable_text
from plg.semantics.language.statements import (
    Claim,
    Comparison,
    Independence,
    Query,
    Rule,
    Statement,
    claim_text,
    expressions_in,
    mentioned,
)
from plg.semantics.language.theory import Theory
from plg.settings import ARGUED_EVENTS, EXTENSIONS_EXPLAINED

_FACTORS = (
    (True, "  A statement that holds P(a | b) at q multiplies a world's weight by its factor to the"),
    (True, "  power 1 - q if a and b hold there, and to the power -q if b holds and a does not."),
    (False, "  A sum's factor is raised to the amount by which a world meets its statement."),
)
_MARGINAL = (
    "The network's tables give the probabilities that are cited at its line.\n"
    "A model below agrees with the network on those events, and says nothing more of its nodes."
)
_CRITERIA = {
    "epsilon": "A rule holds if adding its opposite makes the rules inconsistent.",
    "z": "A world's rank is 1 more than the highest Z rank among the rules that it breaks.",
    "me": "A world's rank is the sum of κ over the rules that it breaks; constant factors decide a tie.",
    "lex": "Worlds are compared by how many rules they break in each layer, the most specific layer first.",
    "w": "Worlds are compared by which rules they break in each layer, the most specific layer first.",
    "c": "A rule holds if it does in every ranking that charges each rule a fixed cost and accepts them all.",
}


def sections(answer: Answer, prover: Prover, budget: Budget) -> Iterator[Section]:
    target, theory, under = answer.query.target, prover.numbers, answer.under
    cite, undefined = Citer(theory), answer.status is Status.UNDEFINED
    if isinstance(target, Rule):
        yield from _rule_sections(answer, cite)
    elif prover.params.is_symbolic(target):
        how = (
            "It comes from eliminating the unknowns"
            if answer.symbolic
            else "It covers all the params' values"
        )
        yield Section(f"{how}. For the steps, give the params values.")
    elif under == "hard" and isinstance(target, Claim) and answer.status is Status.OPEN:
        yield Section("Neither a proof nor a countermodel was found.")
    elif smaller := prover.on_marginal(target, budget, under):
        yield Section(_MARGINAL)
        yield from sections(smaller.answer(answer.query, under, budget), smaller, budget)
    elif prover.points and prover.points.network.covers(target):
        yield from _table_sections(answer, prover.points.network, cite)
    elif under == "hard" or undefined:
        hard = answer if under == "hard" else prover.answer(answer.query, "hard", budget)
        if undefined and hard.status is not Status.UNDEFINED:
            yield Section(f"Some models give it a value, but in those that {under} picks it divides by 0.")
        else:
            yield from _hard_sections(hard, prover, cite, budget)
    else:
        sides = [side for side in expressions_in(target) if not isinstance(side, Number)]
        if sides and isinstance(target, Claim):
            values = [brief_text(prover.answer(Query(side), under, budget)) for side in sides]
            said = [f"{cite.expression(side)} is {value}" for side, value in zip(sides, values, strict=True)]
            yield Section(f"Here {', and '.join(said)}.")
        if under == "me":
            yield from _me_sections(answer, theory, cite, budget)
        elif answer.extensions:
            ranked = ranked_defaults(answer, prover, budget)
            yield from _mci_sections(blamed(answer, prover, budget), ranked, cite)
        else:
            yield Section("No extension was found, so there are no defaults to show.")


def _hard_sections(answer: Answer, prover: Prover, cite: Citer, budget: Budget) -> Iterator[Section]:
    from plg.prover.explain.cut_sets import cut_sets

    target, found = answer.query.target, None
    with suppress(GaveUp):
        found = cut_sets(prover, target, budget)
    if found and found.events > ARGUED_EVENTS:
        yield Section(
            f"Its {found.events:,} events are too many for a short argument; `sensitivity` ranks them."
        )
    else:
        for argument in HardExplainer(prover.numbers, target, budget).arguments(answer):
            yield argument_section(argument, answer, cite)
    if found:
        rows = [
            (pair_text(rounded_text(each.lower), rounded_text(each.upper)), ", ".join(map(str, each.events)))
            for each in found.likeliest
        ]
        which = "The minimal cut sets" if found.is_all else "The likeliest minimal cut sets"
        what = "their probabilities" + ", were their events independent" * (not found.are_independent)
        yield Section(f"{which}, with {what}:", tuple(columns(rows)))


def _table_sections(answer: Answer, network: PointNetwork, cite: Citer) -> Iterator[Section]:
    if answer.under != "hard":
        yield Section("The tables allow just one model, so this is the hard answer.")
    if network.separates(answer.query.target):
        yield Section("The graph shows it, by d-separation.")
        return
    dag, rows = network.dag, []
    for node in ancestry(dag.parents, dag.numbers(mentioned(answer.query.target))):
        table = network.tables[node]
        given = " | " * bool(table.parents) + ", ".join(map(variable_text, table.parents))
        rows.append((shortened(f"P({variable_text(table.child)}{given})"), cite.line(table.span)))
    yield Section("It comes from multiplying out these tables:", tuple(columns(rows)))


def _mci_sections(answer: Answer, ranked: list[RankedDefault], cite: Citer) -> Iterator[Section]:
    if not ranked:
        yield Section("No default adds anything, so this is the hard answer.")
        return
    kinds = {each.default.reference_class is None for each in ranked}
    what = " and ".join(["defaults"] * (True in kinds) + ["reference classes"] * (False in kinds))
    rows = [(f"{each.level}.", *_default_cells(each, cite)) for each in ranked]
    yield Section(f"{what.capitalize()}, highest priority first:", tuple(columns(rows)))
    for number, extension in enumerate(answer.extensions[:EXTENSIONS_EXPLAINED], 1):
        title = f"Extension {number}" if len(answer.extensions) > 1 else "The one extension"
        heading, *_ = summary_lines(f"{title}: {value_text(answer, extension)}", extension.summary)
        yield Section(heading, tuple(columns(list(_fates(extension, ranked, cite)))))
    if (more := len(answer.extensions) - EXTENSIONS_EXPLAINED) > 0:
        yield Section(f"`plg run` lists the other {more}.")


def _default_cells(ranked: RankedDefault, cite: Citer) -> tuple[str, str, str]:
    _, default, term, known = ranked
    if term is None:
        where = cite.place(default.source) if default.source else ""
        label = default.source and default.source.label
        text = claim_text(default.claim, cite.names) if default.name == label else default.name
        return "default", shortened(text.removeprefix(f"{label}: ")), where
    if isinstance(known, Statement):
        return class_text(default), cite.claim(known), cite.place(known)
    value = value_text(known) if known else ""
    relation = " in " if value.startswith("[") else " = " * bool(value)
    return class_text(default), f"{cite.expression(term)}{relation}{value}", ""


def _fates(extension: Extension, ranked: list[RankedDefault], cite: Citer) -> Iterator[tuple[str, str, str]]:
    adopted = set(map(default_key, extension.adopted))
    blocked = {default_key(default): default.reason for default in extension.blocked}
    for _, default, term, _ in ranked:
        key, name, effect = default_key(default), shortened(class_text(default)), ""
        if term and isinstance(default.claim, Independence):
            equation = f"so {cite.expression(Probability(*default.claim.events))} = {cite.expression(term)}"
            effect = "the query's own class" if default.trivial else equation
        if key in blocked:
            yield "blocked", name, blocked[key]
        elif key in adopted:
            yield "adopted", name, effect


def _me_sections(answer: Answer, theory: Theory, cite: Citer, budget: Budget) -> Iterator[Section]:
    model = next((each for each in answer.evidence if isinstance(each, EntropyModel)), None)
    if model is None:
        yield Section("The answer was reached without the factors of the model, so there are none to show.")
        return
    logs = log_factors(model, theory, answer.query.target, budget)
    rows, kinds, groups = [], set(), dict[str, list[Statement]]()
    for statement, log in logs.items():
        if log is None:
            groups.setdefault(_why_no_factor(statement.claim), []).append(statement)
        else:
            factor = f"{exp(log):.5g}" if abs(log) < 700 else f"e^{log:.5g}"
            rows.append((f"× {factor}", cite.claim(statement), cite.place(statement)))
            kinds.add(bool(stated_interval(statement.claim)))
    if rows:
        lines = [*columns(rows), *(line for kind, line in _FACTORS if kind in kinds)]
        yield Section("Active statements, with their factors:", tuple(lines))
    yield from (Section(title, tuple(cite.listing(group))) for title, group in groups.items())
    if theory.prior:
        yield Section("Each world starts from its probability in the prior.")
    elif not logs:
        yield Section("No statement bears on it, so all worlds are equally likely.")
    if table := world_table(model):
        worlds = [(f"{mass:.6g}", world) for mass, world in table[1]]
        yield Section("The model, rounded:", tuple(world_lines(table[0], worlds)))


def _why_no_factor(claim: Claim) -> str:
    if certainty(claim):
        return "These rule out worlds:"
    if isinstance(claim, Comparison):
        return "These need no factor:"
    return "The model is the best among those with these independences:"


def _rule_sections(answer: Answer, cite: Citer) -> Iterator[Section]:
    lines = tuple([f"  {line}" for line in best_worlds_lines(answer)])
    beaten = "\nA rule holds if each world that falsifies it is beaten by one that verifies it."
    yield Section(_CRITERIA[answer.under] + beaten * (answer.under not in ("epsilon", "c")), lines)
    sides = [
        w for e in answer.evidence if isinstance(e, BestWorlds) for w in (e.verifying, e.falsifying) if w
    ]
    if broken := list(dict.fromkeys(rule for world in sides for rule in world.broken)):
        yield Section("The rules that they break:", tuple(cite.listing(broken)))
