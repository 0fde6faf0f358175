"""Draws the data of the program's plots with matplotlib.

Colours, fonts and line widths are those of the current style, so that a style sheet changes them.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm, to_hex
from matplotlib.figure import Figure

from .errors import UsageError

Data = dict[str, Any]
# What stands for each label in the legend.
Keys = dict[str, Any]

MARKERS = "os^D"
# With more, a figure would take minutes to draw, and be too large to read.
MOST_PANELS = 48
MOST_BAR_ROWS = 100
# The first of these that the results have is their main figure.
MAIN_FIGURES = ["curves", "picked", "quality", "rows-by-class", "scores", "different-rows",
                "confusion-"]


def main_figure(names: Iterable[str]) -> str:
    preferred = (name for start in MAIN_FIGURES for name in names if name.startswith(start))
    return next(preferred, next(iter(names)))


def colour(index: int) -> str:
    """It is looked up now, as the caller's style may have ended before the figure is saved."""
    return to_hex(f"C{index}")


def set_axis(ax: Axes, side: str, axis: Data) -> None:
    ax.set(**{f"{side}scale": axis["scale"], f"{side}label": axis["label"]})
    ax.set(**{f"{side}lim": axis["limits"]})


def draw_trace(ax: Axes, trace: Data) -> Any:
    kind, x, y, low, high = (trace[name] for name in ("kind", "x", "y", "low", "high"))
    style = {"color": colour(trace['index']), "label": trace["label"]}
    if kind == "band":
        return ax.fill_between(x, low, high, alpha=0.18, linewidth=0, **style)
    if kind == "line":
        return ax.plot(x, y, linestyle=trace["dash"], **style)[0]
    if len(low):
        ax.vlines(x, low, high, color=style["color"], linewidth=0.6)
    return ax.plot(x, y, marker=MARKERS[trace["index"] % len(MARKERS)], markersize=4,
                   linestyle="none" if kind == "marks" else trace["dash"], **style)[0]


def draw_charts(data: Data, axes: list[Axes]) -> Keys:
    keys = {}
    for ax, chart in zip(axes, data["panels"]):
        ax.set_title(chart["title"])
        set_axis(ax, "x", chart["x"])
        set_axis(ax, "y", chart["y"])
        for trace in chart["traces"]:
            keys[trace["label"]] = draw_trace(ax, trace)
        for rule in chart["rules"]:
            ink = plt.rcParams["text.color"] if rule["is_black"] else colour(rule['index'])
            keys[rule["label"]] = (ax.axvline if rule["vertical"] else ax.axhline)(
                rule["value"], color=ink, linestyle=rule["dash"], linewidth=1,
                label=rule["label"])
    return keys


def draw_bars(data: Data, axes: list[Axes]) -> Keys:
    keys = {}
    places = np.arange(len(data["rows"]))
    for ax, panel in zip(axes, data["panels"]):
        ax.set(xscale=panel["scale"], xlabel=panel["label"], ylim=(len(places) - 0.5, -0.5),
               xmargin=0.2)
        ax.set_yticks(places, data["rows"] if ax is axes[0] else [""] * len(places))
        height = 0.8 / len(panel["series"])
        for index, series in enumerate(panel["series"]):
            values, texts, stands_out = (series[name][:len(places)]
                                         for name in ("values", "texts", "stands_out"))
            colours = [colour(index) if flag else "silver" for flag in stands_out or [True]]
            bars = ax.barh(places - 0.4 + height * (index + 0.5), values, height, color=colours,
                           label=series["label"])
            ax.bar_label(bars, texts, padding=2, fontsize="small")
            keys[series["label"]] = bars
        if not math.isnan(panel["threshold"]):
            ax.axvline(panel["threshold"], color=colour(1), linestyle="dashed", linewidth=1)
    return keys


def draw_confusion(data: Data, axes: list[Axes]) -> Keys:
    [ax], shares = axes, np.nan_to_num(data["shares"])
    # The square root makes small shares visible.
    ax.imshow(shares, cmap="Blues", norm=PowerNorm(0.5, 0, 1))
    ax.set_xticks(range(len(shares)), data["classes"], rotation=45, horizontalalignment="right")
    ax.set_yticks(range(len(shares)), data["classes"])
    ax.set(xlabel="predicted", ylabel="actual")
    ax.grid(False)
    for (row, column), text in zip(np.ndindex(shares.shape), data["texts"]):
        if text:
            ax.text(column, row, text, horizontalalignment="center", verticalalignment="center",
                    fontsize="small", color="white" if shares[row, column] > 0.36 else "black")
    return {}


def draw_cloud(data: Data, axes: list[Axes]) -> Keys:
    keys = {}
    features = data["features"]
    for ax, (y, x) in zip(axes, np.ndindex(len(features), len(features))):
        set_axis(ax, "x", features[x])
        if x != y:
            set_axis(ax, "y", features[y])
        scale = ax.xaxis.get_transform()
        low, high = scale.transform(ax.get_xlim())
        edges = scale.inverted().transform(np.linspace(low, high, 21))
        for label, name in enumerate(data["classes"]):
            values = data["values"][data["labels"] == label]
            if x == y:
                counts = np.histogram(values[:, x], edges)[0]
                ax.stairs(counts / max(len(values), 1), edges, color=colour(label))
                ax.set_ylabel("share of the class")
            else:
                keys[name] = ax.scatter(values[:, x], values[:, y], s=8, color=colour(label),
                                        marker=MARKERS[label % len(MARKERS)], alpha=0.55)
    return keys


def shortened(data: Data) -> Data:
    """The title says so if the figure is cut short."""
    name, most = ("rows", MOST_BAR_ROWS) if data["kind"] == "bars" else ("panels", MOST_PANELS)
    if (count := len(data.get(name, []))) <= most:
        return data
    return data | {name: data[name][:most],
                   "title": f"{data['title']}: the first {most} of {count:,}"}


def layout(data: Data) -> tuple[int, int, tuple[float, float]]:
    """The number of panels, the columns that they stand in, and one panel's size in inches."""
    if data["kind"] == "charts":
        return len(data["panels"]), data["columns"], (3.8, 3) if data["columns"] > 1 else (5.5, 4)
    if data["kind"] == "bars":
        count = len(data["panels"])
        bars = len(data["rows"]) * max(len(panel["series"]) for panel in data["panels"])
        return count, count, (3 + 3.5 / count, 1.4 + 0.24 * bars)
    if data["kind"] == "confusion":
        side = 2.5 + 0.45 * len(data["classes"])
        return 1, 1, (side, side)
    return len(data["features"]) ** 2, len(data["features"]), (2.7, 2.4)


def add_legend(holder: Any, keys: Keys, **options: Any) -> None:
    shown = {label: key for label, key in keys.items() if label}
    if shown:
        # matplotlib would leave out a label that starts with an underscore.
        legend = holder.legend(shown.values(), ["-"] * len(shown), **options)
        for text, label in zip(legend.get_texts(), shown):
            text.set_text(label)


def draw(data: Data, ax: Axes | Iterable[Axes] | None) -> Figure:
    data = shortened(data)
    count, columns, (width, height) = layout(data)
    if ax is None:
        rows = math.ceil(count / columns)
        figure = plt.figure(figsize=(width * columns, height * rows), layout="constrained")
        grid = figure.add_gridspec(rows, columns)
        axes = [figure.add_subplot(grid[place]) for place in range(count)]
        if data["title"]:
            figure.suptitle(data["title"])
    else:
        axes = list(np.ravel(ax if isinstance(ax, (Axes, np.ndarray)) else list(ax)))
        if len(axes) < count:
            raise UsageError(f"this figure has {count} panels, but `ax` has {len(axes)} axes")
        figure = axes[0].figure
    kinds = {"charts": draw_charts, "bars": draw_bars, "confusion": draw_confusion,
             "cloud": draw_cloud}
    add_legend(axes[0], kinds[data["kind"]](data, axes[:count]), fontsize="small")
    return figure
