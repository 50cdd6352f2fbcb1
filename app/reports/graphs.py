"""A theory's network, or the priority order of a query's defaults, is shown as text, DOT or a picture."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from plg.prover.explain.defaults import defaults_of, outranking
from plg.reports import pictures
from plg.reports.pictures import Drawable, Figure
from plg.reports.plain import default_text, fate_text, printable, query_text, why_undefined
from plg.semantics.errors import InputError
from plg.semantics.evidence.answers import Answer, DefaultStatus, Status
from plg.semantics.language.formulas import variable_text
from plg.semantics.language.statements import Default, Network
from plg.semantics.language.theory import Theory

_PLAIN, _ADOPTED, _DISPUTED, _BLOCKED = "#EEEEEE", "#BFE3F7", "#F9EDB0", "#F6CDB0"


class GraphNode(NamedTuple):
    name: str
    fate: str = ""  # of a default: adopted, blocked, or adopted in some extensions
    colour: str = _PLAIN

    @property
    def label(self) -> str:
        return "\n".join(filter(None, [pictures.label(self.name, 28), pictures.label(self.fate, 28)]))


class Edge(NamedTuple):
    source: int
    target: int
    dashed: bool = False  # of a network that is only a default


@dataclass(frozen=True, repr=False)
class Graph(Drawable):
    title: str
    nodes: tuple[GraphNode, ...]
    edges: tuple[Edge, ...]
    relation: str  # what an arrow says

    def __repr__(self) -> str:
        below: list[list[str]] = [[] for _ in self.nodes]
        for source, target, dashed in self.edges:
            below[source].append(f"    {self.relation} {self.nodes[target].name}{' (by default)' * dashed}")
        lines = [self.title]
        for node, arrows in zip(self.nodes, below, strict=True):
            lines += [f"  {node.name}" + (node.fate and f": {node.fate}"), *arrows]
        return printable("\n".join(lines))

    def dot(self) -> str:
        """Write the graph in Graphviz's language."""

        def quoted(text: str) -> str:
            escapes = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "&": "&amp;"}
            return '"' + printable(text).translate(str.maketrans(escapes)) + '"'

        lines = [f"label={quoted(self.title)}", "labelloc=t", 'node [shape=box, style="rounded,filled"]']
        for number, node in enumerate(self.nodes):
            text = "\n".join(filter(None, (node.name, node.fate)))
            lines.append(f'n{number} [label={quoted(text)}, fillcolor="{node.colour}"]')
        lines += [
            f"n{source} -> n{target}{' [style=dashed]' * dashed}" for source, target, dashed in self.edges
        ]
        return "digraph {\n" + "".join(f"  {line};\n" for line in lines) + "}\n"

    def _draw(self, figure: Figure) -> None:
        from plg.reports.layers import draw_layers

        draw_layers(figure, self.title, [(node.label, node.colour) for node in self.nodes], self.edges)


def networks_in(theory: Theory) -> list[tuple[Network, bool]]:
    """List each network, and whether it is only a default."""
    claims = [
        (s.claim.claim, True) if isinstance(s.claim, Default) else (s.claim, False) for s in theory.outline
    ]
    return [(claim, by_default) for claim, by_default in claims if isinstance(claim, Network)]


def network_graph(theory: Theory) -> Graph:
    networks = networks_in(theory)
    if not networks:
        remedy = (
            "to draw the priority order of a query's defaults, give the query; on the command line, with -q"
        )
        raise InputError("the theory has no network", remedy=remedy)
    variables = dict.fromkeys(node for network, _ in networks for node in network.nodes)
    place = {variable: number for number, variable in enumerate(variables)}
    dashed: dict[tuple[int, int], bool] = {}
    for network, by_default in networks:
        for parent, child in network.edges:
            ends = place[parent], place[child]
            dashed[ends] = dashed.get(ends, True) and by_default
    nodes = tuple(GraphNode(variable_text(variable)) for variable in variables)
    title = "network" + " (dashed arrows hold by default)" * any(dashed.values())
    return Graph(title, nodes, tuple(Edge(*ends, flag) for ends, flag in dashed.items()), "->")


def priority_graph(
    answer: Answer, priorities: Callable[[], list[tuple[DefaultStatus, DefaultStatus]]]
) -> Graph:
    """Only arrows that no others imply are kept."""
    import networkx

    if not answer.extensions:
        undefined = answer.status is Status.UNDEFINED
        reason = why_undefined(answer.query.target) if undefined else "; ".join(answer.notes)
        raise InputError(f"there are no extensions to draw for {answer.query}: {reason}")
    defaults = defaults_of(answer.extensions)
    order = networkx.DiGraph(outranking([default for default, _ in defaults], priorities()))
    edges = tuple(Edge(*ends) for ends in sorted(networkx.transitive_reduction(order).edges))
    total = len(answer.extensions)
    nodes = tuple(
        GraphNode(
            default_text(default),
            fate_text(adopted_in, total),
            _BLOCKED if not adopted_in else _ADOPTED if len(adopted_in) == total else _DISPUTED,
        )
        for default, adopted_in in defaults
    )
    title = f"defaults for {query_text(answer.query)}, highest priority first"
    return Graph(
        title if nodes else f"no default bears on {query_text(answer.query)}", nodes, edges, "outranks"
    )
