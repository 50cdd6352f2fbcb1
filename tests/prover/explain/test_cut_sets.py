from itertools import combinations
from math import prod
from random import Random

import pytest

import plg
from plg.prover.budget import Deadline
from plg.prover.engine import Prover
from plg.prover.explain.cut_sets import cut_sets


@pytest.mark.parametrize("seed", range(8))
def test_the_likeliest_minimal_cut_sets_of_a_sum_of_products(seed):
    random = Random(seed)
    chances = dict(zip("abcdefghi", random.sample([2, 3, 5, 7, 11, 13, 17, 19, 23], 9), strict=True))
    terms = {frozenset(term) for size in (2, 3) for term in random.sample([*combinations(chances, size)], 9)}
    top = " or ".join(sorted(f"({' and '.join(sorted(term))})" for term in terms))
    base = plg.parse(f"let top = {top}\n" + "".join(f"P({x}) = {p}%\n" for x, p in chances.items()))
    found = cut_sets(Prover(base.theory), base.queries(["P(top)"])[0].target, Deadline())
    minimal = [term for term in terms if not any(other < term for other in terms)]
    minimal.sort(key=lambda term: -prod(chances[x] / 100 for x in term))
    assert [{atom.name for atom in each.events} for each in found.likeliest] == minimal[:10]
    assert found.is_all == (len(minimal) <= 10) and not found.are_independent


def test_explain_names_them():
    text = "fact top <-> a or (b and c); indep(a, b, c); P(a) = 0.001; P(b) = 0.1; P(c) in [0.1, 0.2]"
    section = plg.parse(text).explain("P(top)").sections[-1]
    assert section.title == "The minimal cut sets, with their probabilities:"
    assert section.lines == ("  [0.01, 0.02]   b, c", "  0.001          a")
