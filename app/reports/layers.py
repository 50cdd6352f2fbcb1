"""A directed graph is drawn in layers, after Sugiyama, Tagawa and Toda (1981).

Each node stands below all that point to it. An arrow that skips layers gets a bend in each, which takes
a place like a node, so that arrows go round boxes. Each layer is ordered by its neighbours' mean place.
"""

from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean
from typing import Any

import networkx
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch

from plg.reports.pictures import label
from plg.semantics.errors import InputError
from plg.settings import DRAWN_NODES

# In inches, for 9-point type.
_LETTER, _LINE, _PADDING, _GAP, _RISE = 0.078, 0.16, 0.16, 0.25, 0.5
_SWEEPS = 8
_LARGEST_SIDE = 60


def _layers(count: int, edges: Sequence[tuple[int, int, bool]]) -> dict[int, int]:
    graph = networkx.DiGraph([(source, target) for source, target, _ in edges])
    graph.add_nodes_from(range(count))
    # Two networks may disagree on a direction; nodes on a cycle share a layer.
    acyclic = networkx.condensation(graph)
    depth = {part: n for n, parts in enumerate(networkx.topological_generations(acyclic)) for part in parts}
    for part in reversed(list(networkx.topological_sort(acyclic))):
        if acyclic.out_degree(part) > acyclic.in_degree(part):
            depth[part] = min(depth[child] for child in acyclic.successors(part)) - 1
    return {node: depth[acyclic.graph["mapping"][node]] for node in range(count)}


def _places(layer: dict[int, int], routes: list[list[int]], widths: list[float]) -> dict[int, float]:
    rows: list[list[int]] = [[] for _ in range(max(layer.values(), default=0) + 1)]
    for node, depth in layer.items():
        rows[depth].append(node)
    links = networkx.DiGraph([step for route in routes for step in pairwise(route)])
    links.add_nodes_from(layer)
    x = dict.fromkeys(layer, 0.0)
    for sweep in range(_SWEEPS + 1):
        neighbours = links.succ if sweep % 2 else links.pred
        for row in filter(None, rows[::-1] if sweep % 2 else rows):
            wanted = {node: fmean([x[other] for other in neighbours[node]] or [x[node]]) for node in row}
            row.sort(key=wanted.__getitem__)
            x[row[0]] = wanted[row[0]]
            for left, node in pairwise(row):
                x[node] = max(wanted[node], x[left] + (widths[left] + widths[node]) / 2 + _GAP)
            drift = fmean([x[node] - wanted[node] for node in row])
            x |= {node: x[node] - drift for node in row}
    return x


def draw_layers(
    figure: Figure, title: str, nodes: Sequence[tuple[str, str]], edges: Sequence[tuple[int, int, bool]]
) -> None:
    """`nodes` are labels with colours; an edge is two nodes' numbers, and whether it is dashed."""
    if len(nodes) > DRAWN_NODES:
        remedy = "write it with `--format dot`, and draw that with Graphviz"
        raise InputError(
            f"a picture holds at most {DRAWN_NODES} nodes, and there are {len(nodes)}", remedy=remedy
        )
    layer = _layers(len(nodes), edges)
    widths = [_LETTER * max(map(len, text.split("\n"))) + _PADDING for text, _ in nodes]
    height = _LINE * max([text.count("\n") + 1 for text, _ in nodes], default=1) + _PADDING
    routes = []
    for source, target, _ in edges:
        bends = dict(enumerate(range(layer[source] + 1, layer[target]), len(layer)))
        layer |= bends
        widths += [0.0] * len(bends)
        routes.append([source, *bends, target])
    x = _places(layer, routes, widths)
    y = {node: -depth * (height + _RISE) for node, depth in layer.items()}

    left = min([x[node] - widths[node] / 2 for node in x], default=0.0)
    right = max([x[node] + widths[node] / 2 for node in x], default=0.0)
    margin = max(_GAP, (_LETTER * 1.15 * min(len(title), 70) - (right - left)) / 2)
    top, bottom = height / 2 + 0.7, min(y.values(), default=0.0) - height / 2 - _GAP
    across, down = right - left + 2 * margin, top - bottom
    scale = min(1.0, _LARGEST_SIDE / max(across, down))
    figure.set_layout_engine("none")
    figure.set_size_inches(across * scale, down * scale)
    axes = figure.add_axes((0, 0, 1, 1), xlim=(left - margin, right + margin), ylim=(bottom, top))
    axes.set_axis_off()
    axes.text((left + right) / 2, top - 0.32, label(title, 70, 2), ha="center", va="center", size=10 * scale)

    for node, (text, colour) in enumerate(nodes):
        corner = x[node] - widths[node] / 2, y[node] - height / 2
        style = "round,pad=0,rounding_size=0.07"
        axes.add_patch(
            FancyBboxPatch(corner, widths[node], height, style, facecolor=colour, edgecolor="#444444")
        )
        axes.text(x[node], y[node], text, ha="center", va="center", size=9 * scale)
    for (source, *between, target), (_, _, dashed) in zip(routes, edges, strict=True):
        pen: dict[str, Any] = {"color": "#444444", "linewidth": scale, "linestyle": "--" if dashed else "-"}
        points = [(x[source], y[source] - height / 2)]
        points += [(x[bend], y[bend] + side * height / 2) for bend in between for side in (1, -1)]
        lean = max(-widths[target] / 3, min(widths[target] / 3, (points[-1][0] - x[target]) / 5))
        tip, curve = (x[target] + lean, y[target] + height / 2), 0.0
        if layer[source] == layer[target]:
            tip, curve = (tip[0], points[0][1]), 0.4 if x[source] < x[target] else -0.6
        axes.plot(*zip(*points, strict=True), **pen)
        shape: dict[str, Any] = {
            "arrowstyle": "-|>",
            "mutation_scale": 11 * scale,
            "connectionstyle": f"arc3,rad={curve}",
        }
        axes.add_patch(FancyArrowPatch(points[-1], tip, shrinkA=0, shrinkB=0, **shape, **pen))
