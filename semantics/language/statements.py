"""A claim is what a theory can say or ask. A statement adds its label and place."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from fractions import Fraction
from functools import cached_property
from typing import Any, cast

from plg.semantics.errors import Span
from plg.semantics.language import formulas as f
from plg.semantics.language.expressions import (
    Expression,
    Negation,
    Number,
    Product,
    Sum,
    expression_text,
    probabilities,
)
from plg.semantics.language.formulas import TRUE, Formula, RandomVariable, Scope, variables_of
from plg.semantics.language.notation import name_text


class Relation(StrEnum):
    EQUAL = "="
    AT_MOST = "<="
    AT_LEAST = ">="
    LESS = "<"
    GREATER = ">"


def mirrored(relation: Relation) -> Relation:
    """Return the same relation, read from the other side."""
    return Relation(relation.translate(str.maketrans("<>", "><")))


def descending(
    left: Expression, relation: Relation, right: Expression
) -> tuple[Expression, Relation, Expression]:
    """Return the same link, with `=`, `>=` or `>`."""
    return (right, Relation(relation.replace("<", ">")), left) if "<" in relation else (left, relation, right)


@dataclass(frozen=True)
class Claim:
    def __str__(self) -> str:
        return claim_text(self)


@dataclass(frozen=True)
class Comparison(Claim):
    """It says `sides[0] relations[0] sides[1] ...`. `P(a) in [l, u]` is `l <= P(a) <= u`."""

    sides: tuple[Expression, ...]
    relations: tuple[Relation, ...]

    @property
    def links(self) -> tuple[tuple[Expression, Relation, Expression], ...]:
        return tuple(zip(self.sides, self.relations, self.sides[1:], strict=False))


def unequal(left: Expression, right: Expression) -> Comparison:
    """Return `left != right` as `(left - right)^2 > 0`, which every method can read."""
    difference = Sum((left, Negation(right)))
    return Comparison((Product((difference, difference)), Number(Fraction(0))), (Relation.GREATER,))


def unequal_sides(claim: Claim) -> tuple[Expression, Expression] | None:
    """Return the two sides of a claim that `unequal` made."""
    match claim:
        case Comparison((Product((Sum((left, Negation(right))), _)), _)) if vars(claim) == vars(
            unequal(left, right)
        ):
            return left, right
    return None


@dataclass(frozen=True)
class Fact(Claim):
    formula: Formula


@dataclass(frozen=True)
class Independence(Claim):
    """The events are mutually independent given the condition."""

    events: tuple[Formula, ...]
    condition: Formula = TRUE


@dataclass(frozen=True)
class SetIndependence(Claim):
    """All values of the groups are mutually independent, given `condition` and each value of `given`."""

    groups: tuple[Scope, ...]
    given: Scope = ()
    condition: Formula = TRUE


@dataclass(frozen=True)
class Network(Claim):
    """This is an acyclic graph. Each node is independent of its non-descendants given its parents."""

    nodes: Scope  # each after its parents
    edges: tuple[tuple[RandomVariable, RandomVariable], ...]


@dataclass(frozen=True)
class Evidential(Claim):
    """This is `evidential hypothesis from evidence`, which stands only inside a `Default`."""

    hypothesis: Formula | f.Variable
    evidence: tuple[Formula | f.Variable, ...]

    @property
    def is_of_events(self) -> bool:
        return all(isinstance(piece, Formula) for piece in (self.hypothesis, *self.evidence))


@dataclass(frozen=True)
class Default(Claim):
    claim: Independence | SetIndependence | Network | Evidential


@dataclass(frozen=True)
class Preference(Claim):
    """In `prefer a > b > c`, each label outranks the next."""

    labels: tuple[str, ...]


@dataclass(frozen=True)
class Rule(Claim):
    antecedent: Formula
    consequent: Formula


class Connective(StrEnum):
    """They are listed from the loosest to the tightest."""

    ASSUMING = "assuming"
    OR = "or"
    AND = "and"
    NOT = "not"


@dataclass(frozen=True)
class Compound(Claim):
    """Claims are joined only in a query. `assuming` is outermost, and has the claim before its assumption."""

    connective: Connective
    claims: tuple[Claim, ...]


def simple_claims(claim: Claim) -> list[Claim]:
    if isinstance(claim, Compound):
        return [simple for part in claim.claims for simple in simple_claims(part)]
    return [claim]


@dataclass(frozen=True)
class Statement:
    claim: Claim
    label: str | None = None  # the instances of one `forall` share theirs
    # Made by `forall` or an importer: dropped where the certain statements rule out its condition.
    generated: bool = False
    span: Span | None = field(default=None, compare=False)

    def __str__(self) -> str:
        return statement_text(self)

    @cached_property
    def variables(self) -> Scope:
        return mentioned(self.claim)

    @cached_property
    def derived(self) -> dict[object, Any]:
        """This keeps what functions of the statement alone have worked out, each under its function."""
        return {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Statement, (self.claim, self.label, self.generated, self.span)


type Target = Expression | Claim

NUMERIC_SEMANTICS = ("hard", "mci", "me")
RULE_SEMANTICS = ("epsilon", "z", "me", "lex", "w", "c")


@dataclass(frozen=True)
class Query:
    """An expression asks for bounds; a claim asks whether it holds."""

    target: Target
    under: tuple[str, ...] = ()
    prove: bool = False  # a failure sets the exit status
    label: str | None = None
    text: str = field(default="", compare=False)  # the target as the user wrote it
    span: Span | None = field(default=None, compare=False)

    def __str__(self) -> str:
        return self.text or str(self.target)


def expressions_in(target: Target) -> tuple[Expression, ...]:
    if isinstance(target, Comparison):
        return unequal_sides(target) or target.sides
    if isinstance(target, Compound):
        return tuple([side for claim in target.claims for side in expressions_in(claim)])
    return (target,) if isinstance(target, Expression) else ()


def with_sides[T: Target](target: T, change: Callable[[Expression], Expression]) -> T:
    """Return the target with each of its expressions changed."""
    changed: Any = target
    if isinstance(target, Expression):
        changed = change(target)
    elif isinstance(target, Comparison):
        changed = Comparison(tuple(map(change, target.sides)), target.relations)
    elif isinstance(target, Compound):
        changed = Compound(target.connective, tuple([with_sides(claim, change) for claim in target.claims]))
    return cast(T, changed)


def mentioned(target: Target) -> Scope:
    """Return the atoms and variables in a claim or expression, in order of first mention."""
    formulas: list[Formula] = []
    match target:
        case Expression() | Comparison():
            for term in probabilities(*expressions_in(target)):
                formulas += term.event, term.condition
        case Fact(formula):
            return formula.variables
        case Evidential(hypothesis, evidence):
            formulas += [x if isinstance(x, Formula) else x.outcomes[0] for x in (*evidence, hypothesis)]
        case Independence(events, other):
            formulas += *events, other
        case SetIndependence(groups, given, condition):
            return tuple(dict.fromkeys(v for group in (*groups, given, condition.variables) for v in group))
        case Network(nodes):
            return nodes
        case Default(claim):
            return mentioned(claim)
        case Compound(_, claims):
            return tuple(dict.fromkeys(variable for claim in claims for variable in mentioned(claim)))
        case Rule(antecedent, consequent):
            formulas += antecedent, consequent
    return variables_of(formulas)


def _braces(scope: Scope) -> str:
    return "{" + ", ".join(map(f.variable_text, scope)) + "}"


def piece_text(piece: Formula | f.Variable, names: f.Names) -> str:
    return f.formula_text(piece, names) if isinstance(piece, Formula) else f.variable_text(piece)


def claim_text(claim: Claim, names: f.Names = f.NO_NAMES) -> str:
    match claim:
        case Comparison((Number() as low, middle, Number() as high), ("<=", "<=")):
            return f"{expression_text(middle, names)} in [{low}, {high}]"
        case Comparison() if sides := unequal_sides(claim):
            return " != ".join([expression_text(side, names) for side in sides])
        case Compound(connective, claims):
            texts = [_operand_text(each, connective, names) for each in claims]
            return f"not {texts[0]}" if connective is Connective.NOT else f" {connective} ".join(texts)
        case Comparison():
            rest = [f" {relation} {expression_text(right, names)}" for _, relation, right in claim.links]
            return expression_text(claim.sides[0], names) + "".join(rest)
        case Fact(formula):
            return f"fact {f.formula_text(formula, names)}"
        case Independence(events, condition):
            return f"indep({f.list_text(events, names)}{f.condition_text(condition, names)})"
        case SetIndependence(groups, given, condition):
            after = [_braces(given)] if given else []
            after += [f.event_text(condition, names)] if condition != TRUE else []
            return f"indep({', '.join(map(_braces, groups))}{' | ' if after else ''}{', '.join(after)})"
        case Network(nodes, edges):
            linked = {node for edge in edges for node in edge}
            paths = [*edges, *((node,) for node in nodes if node not in linked)]
            return "network { " + ", ".join(" -> ".join(map(f.variable_text, path)) for path in paths) + " }"
        case Evidential(hypothesis, evidence):
            events = tuple(piece if isinstance(piece, Formula) else f.Atom(piece.name) for piece in evidence)
            return f"evidential {piece_text(hypothesis, names)} from {f.list_text(events, names)}"
        case Default(presumed):
            return f"default {claim_text(presumed, names)}"
        case Preference(labels):
            return "prefer " + " > ".join(map(name_text, labels))
        case Rule(antecedent, consequent):
            return f"{f.formula_text(antecedent, names)} ~> {f.formula_text(consequent, names)}"
    raise TypeError(f"not a claim: {claim!r}")


def _operand_text(claim: Claim, connective: Connective, names: f.Names) -> str:
    order = list(Connective)
    is_loose = isinstance(claim, Compound) and order.index(claim.connective) <= order.index(connective)
    text = claim_text(claim, names)
    return f"({text})" if is_loose or isinstance(claim, Fact) else text


def statement_text(statement: Statement, names: f.Names = f.NO_NAMES) -> str:
    label = f"{name_text(statement.label)}: " if statement.label else ""
    return label + claim_text(statement.claim, names)
