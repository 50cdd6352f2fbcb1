"""This module holds proofs about hard statements. The checker says what makes each one valid."""

from dataclasses import dataclass
from fractions import Fraction

from plg.semantics.evidence.answers import Evidence
from plg.semantics.language.expressions import Expression
from plg.semantics.language.formulas import Atom, Formula, Scope, Variable
from plg.semantics.language.statements import Claim, Statement

# Pairs of a constraint's position and its multiplier.
type Multipliers = tuple[tuple[int, Fraction], ...]


class Auxiliary(Atom):
    """Its probability carries the value of a subexpression. Its class keeps it apart from a user's atom."""


@dataclass(frozen=True, eq=False)
class CounterVariable(Variable):
    """It counts the true operands of a wide formula. Its class keeps it apart from a user's variable."""


@dataclass(frozen=True)
class JunctionTree:
    bags: tuple[Scope, ...]
    parents: tuple[int, ...]  # each comes before its child; the first bag is the root and has -1


@dataclass(frozen=True)
class Witness:
    """A witness is a distribution: each bag of a junction tree has the weights of its cells that have any."""

    tree: JunctionTree
    tables: tuple[tuple[tuple[int, int], ...], ...]


@dataclass(frozen=True)
class Exclusion:
    """These bets can never gain, and every model accepts them, so no model has a world where they lose.

    One that leaves a strict constraint unmet shows that there is no model at all.
    """

    tree: JunctionTree
    multipliers: Multipliers


@dataclass(frozen=True)
class Certificate:
    """It shows that a ratio is at least `bound`.

    In every world that the exclusion leaves, `numerator - bound [condition] - Σ multiplier feature >= 0`.
    """

    exclusion: Exclusion
    multipliers: Multipliers
    bound: Fraction


@dataclass(frozen=True)
class Limit:
    """It certifies one end of a quantity's interval. For the upper end it is about the negative."""

    quantity: int
    upper: bool
    multipliers: Multipliers
    bound: Fraction


@dataclass(frozen=True)
class Narrowing:
    """These are limits that all follow from the rows of one region."""

    exclusion: Exclusion
    limits: tuple[Limit, ...]


@dataclass(frozen=True)
class Cutoff:
    """It sets aside the models whose objective is on the safe side of this value."""

    value: Fraction


@dataclass(frozen=True)
class Split:
    quantity: int
    value: Fraction
    below: Branch
    above: Branch


@dataclass(frozen=True)
class Branch:
    """A branch has steps that shrink a region, and then shows that it has no model beyond the bound.

    With no `end`, that can be read from the region's box.
    """

    steps: tuple[Narrowing | Cutoff, ...] = ()
    end: Exclusion | Split | None = None


@dataclass(frozen=True)
class Frame:
    """It fixes the constraints that a proof's positions refer to.

    They are the linear part of each statement in turn, then the definitions of the tallies that stand in for
    formulas of more than `widest` variables, in the statements and then among the `asked` formulas.
    """

    statements: tuple[Statement, ...]
    asked: tuple[Formula, ...]
    widest: int


@dataclass(frozen=True)
class Model(Evidence):
    """It meets the frame's statements, and the assumed claims."""

    frame: Frame
    witness: Witness
    assumed: tuple[Claim, ...] = ()


@dataclass(frozen=True)
class Refutation(Evidence):
    """No model meets both the frame's statements and the assumed claims."""

    extension = "branches"
    frame: Frame
    branch: Branch
    assumed: tuple[Claim, ...] = ()


@dataclass(frozen=True)
class LinearBound(Evidence):
    """It proves one end of a linear query. For the upper end the certificate is about the query's negative.

    The witness need meet strict statements only weakly: it is a limit of true models.
    """

    frame: Frame
    upper: bool
    certificate: Certificate
    witness: Witness | None  # None when the frame holds only some of the statements that bear on the query


@dataclass(frozen=True)
class Subquery(Evidence):
    """It holds evidence about a term of the query, the term's complement, or one side of a claim."""

    expression: Expression
    evidence: tuple[Evidence, ...]


@dataclass(frozen=True)
class OnlyModel(Evidence):
    """The theory is just a network with all its tables, and the checker works out the answer from those."""

    extension = "point_networks"


@dataclass(frozen=True)
class BranchedBound(Evidence):
    """It proves one end of any query, by branch and prune."""

    extension = "branches"
    frame: Frame
    upper: bool
    bound: Fraction
    branch: Branch
