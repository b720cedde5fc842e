"""A benchmark's figures, as SVG."""

import io
from collections.abc import Sequence
from typing import Any

import numpy as np

from preact_nav_core.benchmark.analysis import Analysis, Key
from preact_nav_core.benchmark.comparison import NamedRun
from preact_nav_core.benchmark.statistics import Estimate
from preact_nav_core.errors import needs_extra
from preact_nav_core.geometry import Floats
from preact_nav_core.report.benchmark.scores import upper_bounds

with needs_extra("report"):
    from matplotlib import colormaps, rc_context
    from matplotlib.figure import Figure

_STYLE: Any = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "font.size": 9,
    "text.parse_math": False,
    "svg.hashsalt": "preact-nav",
}
_POINTS: Any = {"marker": "o", "markersize": 4, "elinewidth": 0.7}
_SCORES = "Scores, with 95% intervals."


def figures(analysis: Analysis) -> dict[str, tuple[str, bytes]]:
    """By file name: the caption and the picture."""
    with rc_context(_STYLE):
        drawn = {"scores.svg": (_SCORES, _svg(_scores(analysis)))}
        # Beside the others, the floor would squash the axis.
        others = [method for method in analysis.methods if method != analysis.baseline]
        if (methods := [method for method in others if method != "blind"] or others) and analysis.groups:
            caption = f"Gains over {analysis.baseline} by route length and turning, with 95% intervals. Up is better."
            drawn["gains.svg"] = (caption, _svg(_gains(analysis, methods)))
    return _labelled(drawn, analysis)


def comparison_figures(analysis: Analysis, runs: Sequence[NamedRun], swept: str) -> dict[str, tuple[str, bytes]]:
    """`swept` is the setting that the runs vary, if there is just one."""
    with rc_context(_STYLE):
        drawn = {"scores.svg": (_SCORES, _svg(_scores(analysis)))}
        if swept:
            drawn["curve.svg"] = (f"Success against {swept}, with 95% intervals.", _svg(_curve(analysis, runs, swept)))
    return _labelled(drawn, analysis)


def _labelled(drawn: dict[str, tuple[str, bytes]], analysis: Analysis) -> dict[str, tuple[str, bytes]]:
    return {name: (caption + upper_bounds(analysis), svg) for name, (caption, svg) in drawn.items()}


def _curve(analysis: Analysis, runs: Sequence[NamedRun], swept: str) -> Figure:
    figure = Figure(figsize=(10, 3.4), layout="constrained")
    runs = sorted(runs, key=lambda run: run.settings[swept])
    for axes, (metric, up) in zip(figure.subplots(1, 2), {"sr": "SR (%)", "spl": "SPL (%)"}.items(), strict=True):
        for method in dict.fromkeys(analysis.own_names.values()):
            points = {run.label(method): run.settings[swept] for run in runs if method in run.methods}
            means, spans = _with_spans([analysis.estimates[Key(label, metric)] for label in points])
            style = _POINTS | {"color": _colour(analysis, next(iter(points))), "clip_on": False}
            axes.errorbar(list(points.values()), means, spans, label=method, **style)
        axes.set(xlabel=swept, ylabel=up, ylim=(0, 100))
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=7, frameon=False)
    return figure


def _scores(analysis: Analysis) -> Figure:
    figure = Figure(figsize=(10, 0.9 + 0.3 * len(analysis.methods)), layout="constrained")
    colours = [_colour(analysis, method) for method in analysis.methods]
    labels = {"sr": "SR (%)", "spl": "SPL (%)", "ndtw": "nDTW (%)", "ne": "NE (m), lower is better"}
    for axes, (metric, label) in zip(figure.subplots(1, len(labels), sharey=True), labels.items(), strict=True):
        means, spans = _with_spans([analysis.estimates[Key(method, metric)] for method in analysis.methods])
        axes.barh(analysis.methods, means, xerr=spans, color=colours, height=0.65, error_kw={"linewidth": 1})
        axes.set(xlabel=label, xlim=(0, None if metric == "ne" else 100), ylim=(len(means) - 0.5, -0.5))
    return figure


def _gains(analysis: Analysis, methods: Sequence[str]) -> Figure:
    """Figure 3."""
    figure = Figure(figsize=(10, 5.5), layout="constrained")
    grid = figure.subplots(2, 2, sharex="col", sharey="row")
    for column, (partition, across) in enumerate([("length", "Route length (m)"), ("turning", "Turning (°)")]):
        groups = analysis.labels(partition)
        for row, (metric, sign, up) in enumerate([("sr", 1, "SR gain (points)"), ("ne", -1, "NE reduction (m)")]):
            axes = grid[row, column]
            axes.axhline(0, color="0.6", linewidth=0.8)
            for index, method in enumerate(methods):
                keys = [Key(method, metric, analysis.baseline, partition, group) for group in groups]
                means, spans = _with_spans([analysis.estimates[key] for key in keys])
                at = np.arange(len(groups)) + (index - (len(methods) - 1) / 2) * 0.4 / len(methods)
                style = _POINTS | {"color": _colour(analysis, method)}
                axes.errorbar(at, sign * means, spans[::sign], label=method, **style)
            grid[row, 0].set_ylabel(up)
        ticks = [f"{group}\nn={analysis.groups[partition, group].sum()}" for group in groups]
        grid[1, column].set(xticks=range(len(groups)), xticklabels=ticks, xlim=(-0.5, len(groups) - 0.5), xlabel=across)
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=7, frameon=False)
    return figure


def _with_spans(estimates: Sequence[Estimate]) -> tuple[Floats, Floats]:
    _, means, lows, highs = np.array(estimates, dtype=float).T
    return means, np.array([means - lows, highs - means]).clip(min=0)


def _colour(analysis: Analysis, method: str) -> object:
    fixed = {"blind": "0.8", "policy": "0.5", "full": "tab:blue"}
    method = analysis.own_names[method]  # so that it has one colour in every run
    others = [name for name in dict.fromkeys(analysis.own_names.values()) if name not in fixed]
    return fixed.get(method) or colormaps["tab20"]((2, 4, 6, 8, 10, 12, 16, 18, 3, 5, 7, 9)[others.index(method) % 12])


def _svg(figure: Figure) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    return file.getvalue()
