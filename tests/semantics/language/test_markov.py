from plg.semantics.language.formulas import Atom
from plg.semantics.language.markov import markov_statements
from plg.semantics.language.statements import Network

a, b, c, d = map(Atom, "abcd")


def test_each_node_is_set_against_its_non_descendants():
    network = Network((a, b, c, d), ((a, c), (b, c), (c, d)))
    assert list(map(str, markov_statements(network))) == [
        "indep({a}, {b})",
        "indep({b}, {a})",
        "indep({d}, {a, b} | {c})",
    ]


def test_a_complete_graph_says_nothing():
    assert markov_statements(Network((a, b, c), ((a, b), (a, c), (b, c)))) == []
