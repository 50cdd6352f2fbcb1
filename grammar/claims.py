"""This module turns the syntax of statements and queries into claims."""

from collections.abc import Hashable, Iterable, Sequence
from fractions import Fraction
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from plg.grammar.arithmetic import uses_exp
from plg.grammar.exponentials import outward
from plg.grammar.formatting import one_line
from plg.grammar.grounding import Grounder
from plg.grammar.parser import Phrase, Syntax
from plg.grammar.spelling import did_you_mean, listing, quote
from plg.grammar.tokens import Field
from plg.semantics.language import statements as s
from plg.semantics.language.expressions import Expression, Number, Probability, probabilities
from plg.semantics.language.formulas import TRUE, And, Atom, RandomVariable, Scope, Variable, variable_text

_RELATIONS = {relation.value: relation for relation in s.Relation}
_CONNECTIVES = {
    "assuming": s.Connective.ASSUMING,
    "any_of": s.Connective.OR,
    "all_of": s.Connective.AND,
    "denial": s.Connective.NOT,
}
_EQUAL = (s.Relation.EQUAL,)
_BETWEEN = (s.Relation.AT_MOST, s.Relation.AT_MOST)


def ordered[T: Hashable](nodes: Iterable[T], edges: Iterable[tuple[T, T]]) -> tuple[T, ...]:
    """Return the nodes, each after its parents. Raise graphlib's `CycleError` on a cycle."""
    sorter: TopologicalSorter[T] = TopologicalSorter(dict.fromkeys(nodes, ()))
    for parent, child in edges:
        sorter.add(child, parent)
    return tuple(sorter.static_order())


def claim(node: Syntax, grounder: Grounder) -> s.Claim:
    children = node.children
    match node.kind:
        case "comparison" if children[1].kind == "!=":
            return _unequal(*_comparison(children[::2], _EQUAL, grounder).sides)
        case "comparison":
            relations = tuple([_RELATIONS[token.kind] for token in children[1::2]])
            if relations == _EQUAL and (interval := _interval(children[0], children[2], grounder)):
                return interval
            return _comparison(children[::2], relations, grounder)
        case "within" if children[1].kind == "ci":
            low, high = map(Number, grounder.range_ends(children[1]))
            return s.Comparison((low, grounder.expression(children[0]), high), _BETWEEN)
        case "within":
            lower, upper = children[1].children
            return _comparison((lower, children[0], upper), _BETWEEN, grounder)
        case "fact":
            return s.Fact(grounder.formula(children[0]))
        case "rule":
            return s.Rule(grounder.formula(children[0]), grounder.formula(children[1]))
        case "prefer":
            return s.Preference(tuple([grounder.space.resolve(token.text) for token in children]))
        case "default":
            return s.Default(_structure(children[0], grounder))
    return _structure(node, grounder)


def _unequal(left: Expression, right: Expression) -> s.Comparison:
    """A probability that is not at one end of its range is strictly on one side of it, which is linear."""
    for term, end in ((left, right), (right, left)):
        if isinstance(term, Probability) and isinstance(end, Number) and end.value in (0, 1):
            return s.Comparison((term, end), (s.Relation.LESS if end.value else s.Relation.GREATER,))
    return s.unequal(left, right)


def _joined(node: Syntax, grounder: Grounder, depth: int = 0) -> s.Claim:
    if node.kind not in _CONNECTIVES:
        return claim(node, grounder)
    depth = grounder.deeper(node, depth)
    parts = tuple([_joined(child, grounder, depth) for child in node.children])
    for child, part in zip(node.children, parts, strict=True):
        if isinstance(part, s.Fact) and any(v.name.lower() == "indep" for v in part.formula.variables):
            message = "this `fact` runs on into the `indep` that follows"
            raise grounder.space.error(child, message, "write `(fact a -> b) and indep(a, c)`")
    return s.Compound(_CONNECTIVES[node.kind], parts)


def _interval(left: Syntax, right: Syntax, grounder: Grounder) -> s.Comparison | None:
    """Read `left = x ± d`, or the same the other way round. A probability's interval is cut to [0, 1]."""
    if uses_exp(left) != uses_exp(right):
        constant, other = (left, right) if uses_exp(left) else (right, left)
        found = _comparison((constant, other, constant), _BETWEEN, grounder)
        return s.Comparison(found.sides[1:], _EQUAL) if found.sides[0] == found.sides[2] else found
    if not (margin := grounder.margin(right)):
        if right.kind != "probability" or not (margin := grounder.margin(left)) or probabilities(margin[1]):
            return None
        left = right
    centre, lower, upper = margin
    subject = _comparison((left, centre), _EQUAL, grounder).sides[0]
    if isinstance(subject, Probability) and isinstance(lower, Number) and isinstance(upper, Number):
        lower, upper = Number(max(lower.value, Fraction(0))), Number(min(upper.value, Fraction(1)))
    return s.Comparison((lower, subject, upper), _BETWEEN)


def _comparison(
    nodes: Sequence[Syntax], relations: tuple[s.Relation, ...], grounder: Grounder
) -> s.Comparison:
    sides = tuple(
        [
            _rounded(node, place, relations, grounder) if uses_exp(node) else grounder.expression(node)
            for place, node in enumerate(nodes)
        ]
    )
    for place, side in enumerate(sides):
        if not isinstance(side, Number) or 0 <= side.value.numerator <= side.value.denominator:
            continue
        if any(isinstance(other, Probability) for other in sides[max(place - 1, 0) : place + 2]):
            percent = nodes[place].text.replace(".", "").isdigit() and side.value <= 100
            remedy = f"did you mean `{side}%`?" if percent else "write a number from 0 to 1"
            message = f"a probability lies in [0, 1], and {quote(str(side))} does not"
            raise grounder.space.error(nodes[place], message, remedy)
    if relations == _BETWEEN:
        lower, _, upper = sides
        if isinstance(lower, Number) and isinstance(upper, Number) and lower.value > upper.value:
            message = f"the interval is empty: {quote(str(lower))} is above {quote(str(upper))}"
            ends = Phrase("range", [nodes[0], nodes[2]]) if isinstance(nodes[0], Field) else nodes[0]
            raise grounder.space.error(ends, message, "put the lower end first")
    return s.Comparison(sides, relations)


def _rounded(node: Syntax, place: int, relations: tuple[s.Relation, ...], grounder: Grounder) -> Number:
    """Read a side that uses `exp`, rounded the way that makes the comparison weaker."""
    relation = relations[-1 if place else 0]
    if 0 < place < len(relations) or relation is s.Relation.EQUAL:
        message = "this side cannot be rounded outward, as one that uses `exp` must be"
        raise grounder.space.error(node, message, "compare it with one other side at a time")
    return Number(outward(grounder.enclosure(node))[("<" in relation) == (place > 0)])


def _structure(
    node: Syntax, grounder: Grounder
) -> s.Independence | s.SetIndependence | s.Network | s.Evidential:
    if node.kind == "network":
        return _network(node, grounder)
    if node.kind == "evidential":
        hypothesis, *evidence = [
            grounder.named(child) if child.kind == "NAME" else grounder.formula(child)
            for child in grounder.each(node.children)
        ]
        return s.Evidential(hypothesis, tuple(evidence))
    items = node.children[0].children
    after = node.children[1].children if len(node.children) > 1 else ()
    if sum(1 for _ in grounder.each(items)) < 2:
        message = "`indep` needs at least two things to be independent"
        raise grounder.space.error(node, message, "write `indep(a, b)` or `indep(a, b | c)`")
    events = [grounder.formula(item, 1) for item in grounder.each(after) if item.kind != "group"]
    condition = And(tuple(events)) if len(events) > 1 else events[0] if events else TRUE
    if all(item.kind != "group" for item in (*items, *after)):
        return s.Independence(tuple([grounder.formula(item) for item in grounder.each(items)]), condition)
    given = [variable for item in after if item.kind == "group" for variable in _group(item, grounder)]
    groups = tuple([_group(item, grounder) for item in grounder.each(items)])
    return s.SetIndependence(groups, tuple(dict.fromkeys(given)), condition)


def _group(node: Syntax, grounder: Grounder) -> Scope:
    """Return the atoms and variables in braces, or a single one without."""
    variables: dict[RandomVariable, None] = {}
    for item in grounder.each(node.children) if node.kind == "group" else (node,):
        grounder.declared.formula_nodes += 1
        found = grounder.named(item) if item.kind in ("NAME", "atom") else None
        if not isinstance(found, Atom | Variable):
            message = f"{quote(grounder.space.written(item))} is a formula, not an atom or a variable"
            raise grounder.space.error(item, message, "give it an atom of its own, with `fact name <-> ...`")
        variables[found] = None
    return tuple(variables)


def _network(node: Syntax, grounder: Grounder) -> s.Network:
    nodes: list[RandomVariable] = []
    edges: dict[tuple[RandomVariable, RandomVariable], Syntax] = {}
    for path in node.children:
        parents: Scope = ()
        for step in path.children:
            children = _group(step, grounder)
            grounder.declared.formula_nodes += len(parents) * len(children)
            grounder.check_room(step)
            edges.update({(parent, child): path for parent in parents for child in children})
            nodes += children
            parents = children
    try:
        return s.Network(ordered(nodes, edges), tuple(edges))
    except CycleError as error:
        cycle = error.args[1]
        last = max([edges[edge] for edge in pairwise(cycle)], key=lambda path: path.start)
        message = f"the network has a cycle: {listing([*map(variable_text, cycle)], ' -> ')}"
        raise grounder.space.error(last, message, "remove or reverse one of these arrows") from None


def query(node: Syntax, target: Syntax, label: str | None, grounder: Grounder) -> s.Query:
    """Return one instance of a `query` or `prove`. `target` is what it asks, inside any `forall`."""
    space, prove = grounder.space, node.kind == "prove"
    asked: s.Target
    if target.kind != "quantity":
        asked = _joined(target, grounder)
    elif prove:
        remedy = "compare it with something, as in `>= 0.5`, or ask for its bounds with `query`"
        raise space.error(target, "`prove` needs a claim, and this is a quantity", remedy)
    else:
        asked = grounder.expression(target.children[0])
    under = [_semantics(token, asked, grounder) for clause in node.children[1:] for token in clause.children]
    text = str(asked) if grounder.bound else space.written(target)
    if "\n" in text:
        text = one_line(text)
    return s.Query(asked, tuple(dict.fromkeys(under)), prove, label, text, space.span(node))


def _semantics(token: Syntax, target: s.Target, grounder: Grounder) -> str:
    name = "epsilon" if token.text in ("ε", "ϵ") else token.text.lower()
    is_rule = isinstance(target, s.Rule)
    allowed = s.RULE_SEMANTICS if is_rule else s.NUMERIC_SEMANTICS
    if name in allowed:
        return name
    if name in s.RULE_SEMANTICS + s.NUMERIC_SEMANTICS:
        message = (
            f"`{name}` does not answer rules" if is_rule else f"`{name}` answers only rules, such as `a ~> b`"
        )
    else:
        message = f"there is no semantics {quote(token.text)}"
    raise grounder.space.error(
        token, message, f"{did_you_mean(name, allowed)} choose from {listing(allowed)}".strip()
    )
