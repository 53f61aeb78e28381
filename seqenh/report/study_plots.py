"""The plots of many runs: grids of datasets, shared factors, and searches."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from seqenh.report.style import BASELINE, MODEL, SECOND, literal, panels

_MOST_INTERSECTIONS = 25


def heat_maps(grids: dict[str, pd.DataFrame]) -> Figure:
    """The names of each grid's index and columns label its axes."""
    size = max(len(grid) for grid in grids.values())
    across = 2 if len(grids) > 1 and size <= 8 else 1
    down, side = -(-len(grids) // across), 2.6 + 0.5 * size
    figure = Figure(figsize=(across * (side + 0.5), down * side), layout="constrained")
    for number, (title, grid) in enumerate(grids.items(), 1):
        panel = figure.add_subplot(down, across, number)
        values = grid.to_numpy(float)
        low, high = np.nanmin(values), np.nanmax(values)
        low = min(low, high - 0.1)  # or trifling differences would look large
        panel.imshow(values, cmap="Blues", vmin=low - 0.15 * (high - low), vmax=high)
        for (row, column), value in np.ndenumerate(values):
            if not np.isnan(value):
                colour = "white" if value > (low + high) / 2 else "black"
                panel.text(
                    column, row, f"{value:.3f}", ha="center", va="center", color=colour, fontsize=9
                )
        panel.set_xticks(range(grid.shape[1]), map(literal, grid.columns), rotation=35, ha="right")
        panel.set_yticks(range(len(grid)), map(literal, grid.index))
        panel.set(title=title, xlabel=grid.columns.name, ylabel=grid.index.name)
    return figure


def against_divergence(cells: pd.DataFrame) -> Figure:
    figure, axes = panels(2, width=4.8)
    for panel, (column, title) in zip(
        axes,
        {"relative_auroc": "relative auROC", "relative_auprc": "relative auPR"}.items(),
        strict=True,
    ):
        panel.plot(cells["divergence"], cells[column], "o", color=MODEL, alpha=0.7)
        panel.axhline(1, color=BASELINE, linestyle=":")
        panel.set(xlabel="divergence", ylabel=title)
    return figure


def upset(members: pd.DataFrame) -> Figure:
    """How many factors (rows) belong to exactly each combination of runs (boolean columns)."""
    sizes = members.value_counts()[:_MOST_INTERSECTIONS]
    runs = members.shape[1]
    figure = Figure(
        figsize=(min(3.5 + 0.45 * len(sizes), 10), 3 + 0.3 * runs), layout="constrained"
    )
    bars, dots = figure.subplots(2, sharex=True, height_ratios=[2.6, 0.3 * runs])
    colours = [SECOND if all(combination) else MODEL for combination in sizes.index]
    bars.bar_label(bars.bar(range(len(sizes)), sizes, color=colours), fontsize=9)
    for place, (combination, colour) in enumerate(zip(sizes.index, colours, strict=True)):
        held = np.flatnonzero(combination)
        dots.plot([place] * runs, range(runs), "o", color="#e1e4ea")
        dots.plot([place] * len(held), held, "o-", color=colour)
    dots.set_yticks(
        range(runs), [f"{literal(name)} ({own.sum()})" for name, own in members.items()]
    )
    dots.set(xticks=[], ylim=(runs - 0.5, -0.5))
    dots.spines[:].set_visible(False)
    bars.set(ylabel="factors")
    bars.yaxis.set_major_locator(MaxNLocator(integer=True))
    bars.spines[["top", "right"]].set_visible(False)
    return figure


def search_history(trials: pd.DataFrame, metric: str, default: float) -> Figure:
    figure, (panel,) = panels(1, width=8)
    for state, marker, colour in (("COMPLETE", "o", MODEL), ("PRUNED", "x", BASELINE)):
        own = trials[trials["state"] == state]
        panel.plot(own["number"], own["value"], marker, color=colour, label=state.lower())
    done = trials[trials["state"] == "COMPLETE"]
    best = done["value"].cummin() if metric == "loss" else done["value"].cummax()
    panel.step(done["number"], best, where="post", color=MODEL, label="best so far")
    panel.axhline(default, color=SECOND, linestyle="--", label="unsearched settings")
    panel.set(xlabel="trial", ylabel=f"validation {metric.replace('roc', 'ROC')}")
    panel.xaxis.set_major_locator(MaxNLocator(integer=True))
    figure.legend(loc="outside right upper", fontsize=9, edgecolor="none")
    return figure


def search_importance(importances: dict[str, float]) -> Figure:
    figure, (panel,) = panels(1, width=8, height=1.2 + 0.3 * len(importances))
    panel.barh([literal(key) for key in importances], list(importances.values()), color=MODEL)
    panel.invert_yaxis()
    panel.set(xlabel="importance" if importances else "too few finished trials to tell")
    return figure
