"""InfOCF's .clq files, as theories that hold only queries."""

from plg.grammar.formats import infocf
from plg.semantics.language.theory import Theory

write = infocf.write_queries


def read(text: str, file: str) -> Theory:
    return Theory(queries=infocf.read_queries(text, file))
