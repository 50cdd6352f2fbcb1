"""A bit that only the numerator reads, and always in one sense, can be put at one end of its interval."""

from collections.abc import Iterable

from plg.semantics.encoding.bit_programs import BitProgram
from plg.semantics.language import formulas as f

RISING, FALLING, EITHER = 1, 2, 3
_MIRRORED = 0, FALLING, RISING, EITHER


def senses(roots: Iterable[tuple[f.Formula, int]]) -> dict[f.Formula, int]:
    """Return whether a sum of formulas can rise or fall with each of their parts, as the syntax shows."""
    found: dict[f.Formula, int] = {}
    pending = list(roots)
    while pending:
        node, sense = pending.pop()
        if found.get(node, 0) | sense == found.get(node, 0):
            continue
        found[node] = found.get(node, 0) | sense
        match node:
            case f.Not():
                sense = _MIRRORED[sense]
            case f.Implies(left, right):
                pending += (left, _MIRRORED[sense]), (right, sense)
                continue
            case f.Count(operands, least, most) if most < len(operands):
                sense = EITHER if least > 0 else _MIRRORED[sense]
            case f.Xor() | f.Iff():
                sense = EITHER
        pending += [(child, sense) for child in node.children]
    return found


def monotone_bits(program: BitProgram) -> dict[f.Atom, bool]:
    """Return those bits, each with whether the query rises with it."""
    top, bottom = program.asked
    others = [
        *program.theory.facts,
        *[x for feature in (bottom, *program.features) for x, _ in feature.terms],
    ]
    roots = [(formula, RISING if weight > 0 else FALLING) for formula, weight in top.terms]
    found, tied = senses(roots), set(f.variables_of(others))
    flags = set(program.flags.values())
    bits = [bit for bit in program.bits if bit not in tied and bit not in flags]
    return {bit: found.get(bit) != FALLING for bit in bits if found.get(bit) != EITHER}
