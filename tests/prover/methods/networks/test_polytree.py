"""The rows that 2U leads back to attain its bounds, and no other extreme rows go beyond them."""

from itertools import product
from random import Random

import pytest

from plg.grammar import parse, parse_query
from plg.prover.methods.networks.credal import CredalNetwork, changed
from plg.prover.methods.networks.polytree import polytree_extremes
from plg.semantics.encoding.dag import Dag
from plg.semantics.encoding.rows import RowReading
from plg.semantics.encoding.tables import Tables
from plg.semantics.limits import untimed

TERMS = "a", "b", "c | a, b", "c | a, not b", "c | not a, b", "c | not a, not b", "d | c", "d | not c"


@pytest.mark.parametrize("query", ["P(d)", "P(a | d)", "P(not b | not d)", "P(b | a, d)", "P(c | b, not d)"])
@pytest.mark.parametrize("seed", range(3))
def test_against_every_choice_of_rows(seed, query):
    random = Random(seed)
    lines = [f"P({term}) in {sorted(n / 100 for n in random.sample(range(1, 99), 2))}" for term in TERMS]
    theory = parse("\n".join(["network { a -> c, b -> c, c -> d }", *lines]))
    term, dag = parse_query(query, theory).target, Dag(theory.statements[0].claim)
    credal = CredalNetwork(RowReading(dag, theory.statements), untimed)

    def value(changes):
        return Tables(dag, changed(credal.inside.rows, changes)).value(term)

    rows = {(node, row): ends for node, table in enumerate(credal.vertices) for row, ends in enumerate(table)}
    values = [value(dict(zip(rows, choice, strict=True))) for choice in product(*rows.values())]
    (least, lowest), (greatest, highest) = polytree_extremes(credal, term, untimed)
    assert least == value(lowest) == min(values)
    assert greatest == value(highest) == max(values)
