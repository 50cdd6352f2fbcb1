"""What a theory can say and ask. A claim is the content; a statement adds its label and place."""

from dataclasses import dataclass, field
from enum import StrEnum

from plg.semantics.errors import Span
from plg.semantics.language.expressions import Expression, probabilities
from plg.semantics.language.formulas import TRUE, Formula, RandomVariable, Scope, variables_of


class Relation(StrEnum):
    EQUAL = "="
    AT_MOST = "<="
    AT_LEAST = ">="
    LESS = "<"
    GREATER = ">"


def mirrored(relation: Relation) -> Relation:
    """The same relation, read from the other side."""
    return Relation(relation.translate(str.maketrans("<>", "><")))


@dataclass(frozen=True)
class Claim:
    def __str__(self) -> str:
        from plg.semantics.language.notation import claim_text

        return claim_text(self)


@dataclass(frozen=True)
class Comparison(Claim):
    """`sides[0] relations[0] sides[1] ...`. `P(a) in [l, u]` is `l <= P(a) <= u`."""

    sides: tuple[Expression, ...]
    relations: tuple[Relation, ...]

    @property
    def links(self) -> tuple[tuple[Expression, Relation, Expression], ...]:
        return tuple(zip(self.sides, self.relations, self.sides[1:], strict=False))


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
    """An acyclic graph. Each node is independent of its non-descendants given its parents."""

    nodes: Scope  # each after its parents
    edges: tuple[tuple[RandomVariable, RandomVariable], ...]


@dataclass(frozen=True)
class Evidential(Claim):
    """`evidential hypothesis from evidence`, which stands only inside a `Default`."""

    hypothesis: Formula
    evidence: tuple[Formula, ...]


@dataclass(frozen=True)
class Default(Claim):
    claim: Independence | SetIndependence | Network | Evidential


@dataclass(frozen=True)
class Preference(Claim):
    """`prefer a > b > c`: each label outranks the next."""

    labels: tuple[str, ...]


@dataclass(frozen=True)
class Rule(Claim):
    antecedent: Formula
    consequent: Formula


@dataclass(frozen=True)
class Statement:
    claim: Claim
    label: str | None = None  # the instances of one `forall` share theirs
    # Made by `forall` or an importer: dropped where the certain statements rule out its condition.
    generated: bool = False
    span: Span | None = field(default=None, compare=False)

    def __str__(self) -> str:
        from plg.semantics.language.notation import statement_text

        return statement_text(self)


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
        return target.sides
    return (target,) if isinstance(target, Expression) else ()


def mentioned(target: Target) -> Scope:
    """The atoms and variables in a claim or expression, in order of first mention."""
    formulas: list[Formula] = []
    match target:
        case Expression() | Comparison():
            for term in probabilities(*expressions_in(target)):
                formulas += term.event, term.condition
        case Fact(formula):
            return formula.variables
        case Independence(events, other) | Evidential(other, events):
            formulas += *events, other
        case SetIndependence(groups, given, condition):
            return tuple(dict.fromkeys(v for group in (*groups, given, condition.variables) for v in group))
        case Network(nodes):
            return nodes
        case Default(claim):
            return mentioned(claim)
        case Rule(antecedent, consequent):
            formulas += antecedent, consequent
    return variables_of(formulas)
