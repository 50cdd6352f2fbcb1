"""This module draws the pictures of a comparison and of a sweep."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import pairwise
from math import ceil, inf, nan

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from plg.reports.bars import are_small, study_parts, study_scale
from plg.reports.measures import Kind, Score, allowed
from plg.reports.numbers import rounded_text
from plg.reports.pictures import label
from plg.reports.plain import best_found, query_text, value_text
from plg.semantics.errors import InputError
from plg.semantics.evidence.answers import Answer, Status
from plg.semantics.language.expressions import Expression
from plg.settings import PLOTTED_QUERIES, PLOTTED_SIZE
from plg.study import Study

# Okabe and Ito's colours, which stay apart for colour-blind readers.
_COLOURS = {"hard": "#999999", "mci": "#0072B2", "me": "#D55E00"}
_REGIONS = {
    "=": ("MCI and ME agree", "#0072B2"),
    "in": ("ME lies inside an extension", "#A6D4F2"),
    "x": ("inconsistent", "#BBBBBB"),
    "?": ("undefined, or not settled", "#555555"),
}


def _require_plottable(count: int, answers: Iterable[Answer], values: Iterable[Fraction] = ()) -> None:
    numbers: list[Fraction | None] = list(values)
    for answer in answers:
        if answer.symbolic:
            remedy = "give each param a value with --set, or sweep it"
            raise InputError("a formula cannot be plotted", remedy=remedy)
        numbers += answer.lower, answer.upper
    if any(abs(number) > PLOTTED_SIZE for number in numbers if number):
        raise InputError(f"a number beyond {PLOTTED_SIZE:g} cannot be plotted", remedy="scale it down")
    if not count:
        raise InputError("no query has a number to plot", remedy="ask for a value, such as P(a | b)")
    if count > PLOTTED_QUERIES:
        message = f"a picture holds at most {PLOTTED_QUERIES} queries, and there are {count}"
        raise InputError(message, remedy="choose some with -q")


def draw_comparison(figure: Figure, studies: Sequence[Study]) -> None:
    """Draw a panel for each query, with a bar for each semantics and each MCI extension."""
    numeric = [study for study in studies if isinstance(study.query.target, Expression)]
    _require_plottable(len(numeric), (answer for study in studies for answer in study.answers))
    heights = [len(list(study_parts(study))) + 0.4 for study in numeric]
    figure.set_size_inches(7, 0.22 * sum(heights) + 0.6 * len(numeric))
    panels = figure.subplots(len(numeric), squeeze=False, height_ratios=heights)[:, 0]
    for axes, study in zip(panels, numeric, strict=True):
        _draw_study(axes, study)


def _draw_study(axes: Axes, study: Study) -> None:
    parts = list(study_parts(study))
    scale = study_scale(study)
    start, end = max(float(scale.start), 1 / PLOTTED_SIZE if scale.is_log else -inf), float(scale.end)
    for row, (_, answer, extension) in enumerate(parts):
        part, colour = extension or answer, _COLOURS[answer.under]
        if part.status is Status.UNDEFINED:
            continue
        ends = [
            start if part.lower is None else max(start, float(part.lower)),
            end if part.upper is None else max(start, float(part.upper)),
        ]
        if scale.share(Fraction(ends[1])) - scale.share(Fraction(ends[0])) < 0.01:
            axes.plot(sum(ends) / 2, row, "o", color=colour)
        else:
            style = "-" if part.status is Status.TIGHT else (0, (1, 0.5))
            axes.plot(ends, [row, row], color=colour, linewidth=7, linestyle=style, solid_capstyle="butt")
        if (best := best_found(answer)) is not None:
            axes.plot(float(best), row, "o", color="black", markerfacecolor="white")
        elif answer.under == "me":
            axes.axvline(ends[0], color=colour, linewidth=0.7, linestyle=":")
    if scale.is_log:
        stretch = (end / start) ** (1 / 50)
        axes.set(xscale="log", xlim=(start / stretch, end * stretch))
    else:
        axes.set_xlim(start - (end - start) / 50, end + (end - start) / 50)
    axes.set_ylim(len(parts) - 0.3, -0.7)
    axes.set_yticks(range(len(parts)), [name for name, _, _ in parts])
    axes.tick_params(axis="y", length=0)
    values = axes.secondary_yaxis("right")
    values.set_yticks(range(len(parts)), [value_text(answer, extension) for _, answer, extension in parts])
    values.tick_params(length=0)
    axes.set_title(label(query_text(study.query), 75, lines=2), loc="left", fontsize=10)


def draw_sweep(
    figure: Figure,
    parameter: str,
    points: Sequence[tuple[Fraction, Sequence[Answer] | None]],
    series: Sequence[tuple[str, dict[str, int]]],
    changes: Sequence[tuple[str, Fraction]],
) -> None:
    """Draw a panel for each query: a band for hard bounds, a bar for each MCI extension, a line for ME."""
    points = sorted(points, key=lambda point: point[0])
    sample = next((results for _, results in points if results), ())
    series = [
        (title, at) for title, at in series if isinstance(sample[min(at.values())].query.target, Expression)
    ]
    _require_plottable(len(series), (a for _, found in points for a in found or ()), (x for x, _ in points))
    columns = min(len(series), 2)
    rows = ceil(len(series) / columns)
    figure.set_size_inches(1.5 + 4.2 * columns, 0.5 + 3.1 * rows)
    xs = [float(value) for value, _ in points]
    legend: dict[str, Artist] = {}
    for number, (title, places) in enumerate(series, 1):
        axes = figure.add_subplot(rows, columns, number)
        for under, place in places.items():
            _draw_series(axes, under, xs, [results[place] if results else None for _, results in points])
        if clashes := [x for x, (_, results) in zip(xs, points, strict=True) if results is None]:
            floor = axes.get_xaxis_transform()
            axes.plot(clashes, [0.03] * len(clashes), "kx", transform=floor, label="inconsistent")
        for value in [value for query, value in changes if query == title]:
            axes.axvline(float(value), color="black", linewidth=0.7, linestyle=":", label="extensions change")
        axes.set_xscale(_scale(xs))
        if are_small(results[place] for _, results in points if results for place in places.values()):
            axes.set_yscale("log")
        axes.set_title(label(title, 55, lines=2), loc="left", fontsize=10)
        axes.set_xlabel(label(parameter, 50, lines=1))
        handles, names = axes.get_legend_handles_labels()
        legend |= dict(zip(names, handles, strict=True))
    figure.legend(
        list(legend.values()), list(legend), loc="outside lower center", ncols=len(legend), frameon=False
    )


def _scale(values: Sequence[float]) -> str:
    """Values that rise by equal ratios go on a logarithmic axis."""
    ratios = [high / low for low, high in pairwise(values)] if min(values) > 0 else []
    return "log" if ratios[1:] and min(ratios) > 1.05 and max(ratios) < 1.01 * min(ratios) else "linear"


def draw_map(
    figure: Figure,
    parameters: Sequence[str],
    maps: Sequence[tuple[str, dict[tuple[Fraction, ...], Fraction | str]]],
) -> None:
    """Draw a panel for each query, with a cell for each pair of values. Its shade is the gap."""
    _require_plottable(
        len(maps), (), [gap for _, m in maps for gap in m.values() if not isinstance(gap, str)]
    )
    columns = min(len(maps), 2)
    rows = ceil(len(maps) / columns)
    figure.set_size_inches(5.6 * columns, 0.5 + 4.4 * rows)
    legend: dict[str, Artist] = {}
    for number, (title, marks) in enumerate(maps, 1):
        axes = figure.add_subplot(rows, columns, number)
        downs, acrosses = (sorted(set(values)) for values in zip(*marks, strict=True))
        grid = [[marks.get((x, y), "?") for y in acrosses] for x in downs]
        gaps = [[float(m) if not isinstance(m, str) else nan for m in line] for line in grid]
        most = max([gap for line in gaps for gap in line if gap > 0], default=1)
        image = axes.imshow(gaps, "Oranges", vmin=0, vmax=most, origin="lower", aspect="auto")
        figure.colorbar(image, label="from ME to the nearest MCI extension")
        for sign, (name, colour) in _REGIONS.items():
            if any(sign in line for line in grid):
                region = [[0 if mark == sign else nan for mark in line] for line in grid]
                axes.imshow(region, ListedColormap([colour]), origin="lower", aspect="auto")
                legend[name] = Patch(color=colour)
        for axis, values, name in zip((axes.yaxis, axes.xaxis), (downs, acrosses), parameters, strict=True):
            ticks = range(0, len(values), ceil(len(values) / 11))
            axis.set_ticks(ticks, [rounded_text(values[at]) for at in ticks])
            axis.set_label_text(label(name, 50, lines=1))
        axes.tick_params(axis="x", labelrotation=45)
        axes.set_title(label(title, 55, lines=2), loc="left", fontsize=10)
    if legend:
        figure.legend(list(legend.values()), list(legend), loc="outside lower center", ncols=2, frameon=False)


def _number(value: Fraction | None) -> float:
    return nan if value is None else float(value)


def _draw_series(axes: Axes, under: str, xs: list[float], answers: list[Answer | None]) -> None:
    colour = _COLOURS[under]
    lower = [_number(None if answer is None else answer.lower) for answer in answers]
    upper = [_number(None if answer is None else answer.upper) for answer in answers]
    found = [(x, answer) for x, answer in zip(xs, answers, strict=True) if answer is not None]
    if under == "hard":
        axes.fill_between(xs, lower, upper, facecolor="#DDDDDD", edgecolor=colour, label=under)
    elif under == "me":
        best = [None if answer is None else best_found(answer) for answer in answers]
        lower = upper = [
            low if value is None else float(value) for low, value in zip(lower, best, strict=True)
        ]
        axes.plot(xs, lower, ".-", color=colour, label=under, zorder=3)
    else:
        # Extensions cannot be matched from one point to the next, so they are not joined.
        bars = [(x, _number(e.lower), _number(e.upper)) for x, a in found for e in a.extensions or (a,)]
        at, lows, highs = zip(*bars, strict=True)
        axes.vlines(at, lows, highs, color=colour, linewidth=2.5)
        axes.plot(at + at, lows + highs, "s", color=colour, markersize=5, label=under)
    if unsettled := [(x, a) for x, a in found if a.status is Status.OPEN]:
        at = tuple(x for x, _ in unsettled)
        ends = [side[xs.index(x)] for side in (lower, upper) for x in at]
        axes.plot(at + at, ends, "o", color="black", fillstyle="none", markersize=9, label="open")


def draw_scores(figure: Figure, title: str, kinds: Sequence[Kind], scores: dict[str, Score]) -> None:
    """Draw a panel for each semantics, with each kind's answer against its observed rate."""
    figure.set_size_inches(0.5 + 3.1 * len(scores), 3.8)
    panels = figure.subplots(1, len(scores), squeeze=False, sharey=True)[0]
    largest = max(kind.size for kind in kinds)
    for place, (axes, (under, score)) in enumerate(zip(panels, scores.items(), strict=True)):
        bars = [(kind, *ends) for kind in kinds for ends in allowed(kind.results[place])]
        rates, areas = (
            [kind.rate for kind, _, _ in bars],
            [6 + 150 * float(k.size / largest) for k, _, _ in bars],
        )
        lows, highs = [low for _, low, _ in bars], [high for _, _, high in bars]
        axes.plot([0, 1], [0, 1], color="black", linewidth=0.6)
        axes.vlines(rates, lows, highs, color=_COLOURS[under], linewidth=1.5, alpha=0.6)
        middles = [(low + high) / 2 for _, low, high in bars]
        axes.scatter(rates, middles, areas, color=_COLOURS[under], alpha=0.6, linewidths=0)
        axes.set(xlim=(-0.04, 1.04), ylim=(-0.04, 1.04), xlabel="observed rate")
        axes.set_title(f"{under}: error {score.error:.3f}, Brier {score.brier:.3f}", loc="left", fontsize=10)
    panels[0].set_ylabel("answer")
    figure.suptitle(label(f"{title}; a dot's area shows the number of cases", 100, lines=2))
