"""An atom is barren if it can be drawn last, whatever the rest of a model is. It is then left out.

Its statements must give its probability under conditions that exclude each other, and nothing else may read
it but defaults that hold it apart from other things. Such a default holds if its condition says which
statement applies, or if one number suits them all. Each open-minded model of what is left then extends to an
open-minded model of the whole, so consistency and bounds are unchanged.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import combinations

from plg.prover.core.parts import Part
from plg.semantics.encoding.background import conjunct_set
from plg.semantics.encoding.dag import pinned
from plg.semantics.language.affine import stated_interval
from plg.semantics.language.formulas import Atom, Formula, RandomVariable, conjuncts, negate, variables_of
from plg.semantics.language.independence import Mutual
from plg.semantics.language.statements import Claim, Statement, mentioned

_MOST_ROWS = 64
_PARTS_KEPT = 8


def without_barren(
    part: Part, assumed: Sequence[Claim | Mutual], asked: Collection[RandomVariable]
) -> tuple[Part, list[Claim | Mutual]]:
    if part.nonlinear:
        return part, [*assumed]
    users = defaultdict[RandomVariable, dict[Statement | Claim | Mutual, None]](dict)
    items: list[Statement | Claim | Mutual] = [*part.statements, *assumed]
    for item in items:
        for variable in _variables(item):
            users[variable][item] = None
    pending, gone = list(users), set[Statement | Claim | Mutual]()
    while pending:
        atom = pending.pop()
        if (
            (own := list(users[atom]))
            and isinstance(atom, Atom)
            and atom not in asked
            and _is_barren(atom, own, part)
        ):
            gone.update(own)
            for item in own:
                for variable in _variables(item):
                    del users[variable][item]
                    pending.append(variable)
    kept, known = tuple(each for each in part.statements if each not in gone), part.kept(_lesser_parts)
    if len(known) >= _PARTS_KEPT:
        known.clear()
    lesser = part if len(kept) == len(part.statements) else known.setdefault(kept, Part(kept))
    return lesser, [each for each in assumed if each not in gone]


def _lesser_parts(part: Part) -> dict[tuple[Statement, ...], Part]:
    return {}


def _variables(item: Statement | Claim | Mutual) -> Sequence[RandomVariable]:
    if isinstance(item, Mutual):
        return variables_of([item.condition, *(values[0] for group in item.groups for values in group)])
    return mentioned(item.claim if isinstance(item, Statement) else item)


def _is_barren(atom: Atom, users: Sequence[Statement | Claim | Mutual], part: Part) -> bool:
    rows, givens = dict[object, Formula](), []
    for user in users:
        if isinstance(user, Mutual) and _holds_apart(user, atom):
            givens.append(user.condition)
        elif isinstance(user, Statement) and (stated := stated_interval(user.claim)) and not stated.strict:
            if stated.term.event not in atom.outcomes or atom in stated.term.condition.variables:
                return False
            rows[conjunct_set(stated.term.condition)] = stated.term.condition
        else:
            return False
    if len(rows) > _MOST_ROWS:
        return False
    ends = [part.background.interval(atom, condition) for condition in rows.values()]
    low, high = max([low for low, _ in ends], default=0), min([high for _, high in ends], default=1)
    if low <= high and low < 1 and high > 0:
        return True
    return all(_exclude(*pair) for pair in combinations(rows.values(), 2)) and all(
        conjunct_set(row) <= conjunct_set(given) or _exclude(row, given)
        for given in givens
        for row in rows.values()
    )


def _holds_apart(mutual: Mutual, atom: Atom) -> bool:
    others = [group for group in mutual.groups if len(group) > 1 or {*group[0]} != {*atom.outcomes}]
    return (
        len(mutual.groups) == 2
        and len(others) == 1
        and atom not in _variables(Mutual((*others,), mutual.condition))
    )


def _exclude(one: Formula, other: Formula) -> bool:
    values = dict(filter(None, map(pinned, conjuncts(one))))
    return any(
        negate(part) in conjuncts(one) or ((own := pinned(part)) and values.get(own[0], own[1]) != own[1])
        for part in conjuncts(other)
    )
