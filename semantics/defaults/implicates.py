"""What a formula depends on, and what it says of some variables, however it is spelt.

Both are read from truth tables. A formula with too many joint values for one is taken as it is written.
"""

from collections.abc import Collection, Iterator

from plg.semantics.encoding.components import connected_parts
from plg.semantics.language.formulas import (
    And,
    Formula,
    Implies,
    Not,
    Or,
    RandomVariable,
    Scope,
    conjoin,
    conjuncts,
    negate,
    variables_of,
)
from plg.semantics.language.worlds import TruthTables, cell_count, strides
from plg.semantics.limits import RESPELT_VALUES


def essential_variables(formula: Formula) -> Scope:
    """Return the variables whose values can change the formula's truth."""
    scope = formula.variables
    if not formula.children or cell_count(scope[:64]) > RESPELT_VALUES:
        return scope
    tables, steps = TruthTables(scope), strides(scope)
    table = tables(formula)

    def cofactors(variable: RandomVariable) -> set[int]:
        return {(table & tables.outcome(variable, v)) >> steps[variable] * v for v in range(variable.size)}

    return tuple(variable for variable in scope if len(cofactors(variable)) > 1)


def about(formula: Formula, relevant: Collection[RandomVariable]) -> Formula:
    """Return the conjunction of the formula's prime implicates that mention a relevant variable."""
    parts, kept = list(_flattened(formula)), list[Formula]()
    for group in connected_parts([part.variables for part in parts]):
        linked = [parts[position] for position in group]
        scope = variables_of(linked)
        if 0 < sum(v in relevant for v in scope) < len(scope) and cell_count(scope[:64]) <= RESPELT_VALUES:
            clauses = _prime_implicates(conjoin(*linked))
            if not all(any(v in relevant for v in clause.variables) for clause in clauses):
                linked = clauses
        kept += [part for part in linked if any(v in relevant for v in part.variables)]
    return conjoin(*kept)


def _flattened(formula: Formula) -> Iterator[Formula]:
    """Yield the conjuncts, with negations moved inward wherever that makes more of them."""
    match formula:
        case And():
            parts = conjuncts(formula)
        case Not(Or(operands)):
            parts = tuple(map(negate, operands))
        case Not(Implies(left, right)):
            parts = left, negate(right)
        case Not(Not(operand)):
            parts = (operand,)
        case _:
            yield formula
            return
    for part in parts:
        yield from _flattened(part)


def _prime_implicates(formula: Formula) -> list[Formula]:
    """Return the negation of each least set of values that makes the formula false."""
    scope = formula.variables
    tables = TruthTables(scope)
    table, found = tables(formula), list[Formula]()

    def extend(values: list[Formula], cells: int, without_one: list[int], start: int) -> None:
        if not all(wider & table for wider in without_one):
            return
        if not cells & table:
            found.append(negate(conjoin(*values)))
        elif cells & ~table:
            for place in range(start, len(scope)):
                for outcome in scope[place].outcomes:
                    true = tables(outcome)
                    others = [cells, *(wider & true for wider in without_one)]
                    extend([*values, outcome], cells & true, others, place + 1)

    extend([], tables.everywhere, [], 0)
    return found
