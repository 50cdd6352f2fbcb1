"""Compiling within a limited room."""

from functools import reduce
from operator import xor

import pytest

from plg.prover.budget import Deadline
from plg.prover.core import tuning
from plg.prover.core.decision_diagrams import TooManyNodes, compiled
from plg.semantics import limits
from plg.semantics.language.formulas import Atom


def test_the_largest_room_is_cleared_of_gates_that_are_no_longer_needed(monkeypatch):
    # Each gate copies the one before, since its new atom lies at the bottom.
    atoms, room = [Atom(f"a{n}") for n in range(200)], 20_000
    monkeypatch.setattr(tuning, "DIAGRAM_ROOMS", ((room, 1),))
    with pytest.raises(TooManyNodes):
        compiled(reduce(xor, atoms), [atoms], Deadline())
    monkeypatch.setattr(limits, "DIAGRAM_NODES", room)
    diagram = compiled(reduce(xor, atoms), [atoms], Deadline())
    assert diagram.effort > room
    assert len(diagram.levels) == 2 * len(atoms) + 1
