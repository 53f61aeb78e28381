"""The plots of one run: performance, learning and how well the classes match."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from seqenh.data.dataset import Dataset
from seqenh.evaluation.metrics import GRID, Performance, auroc
from seqenh.report.style import BASELINE, MODEL, SECOND, SERIES, literal, panels

BASELINE_TITLES = {"gc_only": "GC alone", "length_only": "length alone"}
_PROPERTIES = {
    "gc": "GC content",
    "repeat": "share of repeats (lower case)",
    "length": "length (bp)",
}


def curves(models: dict[str, Performance], baselines: dict[str, Performance]) -> Figure:
    """ROC and precision-recall curves, with 95% bands."""
    figure, (roc, pr) = panels(2, width=4.8, height=4.4)
    lines = [
        (name, result, SERIES[i % len(SERIES)], "-")
        for i, (name, result) in enumerate(models.items())
    ]
    for (name, result), dashes in zip(baselines.items(), ("--", "-."), strict=False):
        lines.append((BASELINE_TITLES[name], result, BASELINE, dashes))
    for name, result, colour, dashes in lines:
        counts = result.counts
        for panel, curve, band, area, (low, high) in (
            (roc, counts.roc_curve, result.roc_band, counts.auroc, result.auroc_interval),
            (pr, counts.pr_curve, result.pr_band, counts.auprc, result.auprc_interval),
        ):
            label = f"{literal(name)}  {area:.3f} ({low:.3f} to {high:.3f})"
            panel.plot(GRID, curve, dashes, color=colour, linewidth=1.8, label=label)
            panel.fill_between(GRID, *band, color=colour, alpha=0.3 / len(lines), linewidth=0)
    prevalence = counts.precision[-1]
    roc.plot([0, 1], [0, 1], ":", color="black", linewidth=0.8)
    if len({result.counts.true[-1] for _, result, _, _ in lines}) == 1:
        pr.plot([0, 1], [prevalence, prevalence], ":", color="black", linewidth=0.8)
    roc.set(title="ROC", xlabel="false-positive rate", ylabel="true-positive rate")
    pr.set(title="Precision and recall", xlabel="recall", ylabel="precision")
    for panel, place in ((roc, "lower right"), (pr, "lower left" if prevalence > 0.3 else "best")):
        panel.set(xlim=(0, 1), ylim=(0, 1.01))
        panel.legend(loc=place, fontsize=9, edgecolor="none")
    return figure


def learning_curves(history: list[dict[str, float]], best_epoch: int) -> Figure:
    epochs = pd.DataFrame(history)
    figure, axes = panels(2 if "val/loss" in epochs else 1, width=4.8, height=3.0)
    series = [
        (0, "train/loss", "training", MODEL),
        (0, "val/loss", "validation", SECOND),
        (1, "val/auroc", "auROC", SECOND),
        (1, "val/auprc", "auPR", SERIES[2]),
    ]
    for index, column, label, colour in series:
        if column in epochs:
            axes[index].plot(epochs["epoch"], epochs[column], ".-", color=colour, label=label)
    for panel, title in zip(axes, ("Loss", "On validation rows"), strict=False):
        panel.axvline(best_epoch, color=BASELINE, linestyle="--", label="weights kept")
        panel.set(title=title, xlabel="epoch")
        panel.xaxis.set_major_locator(MaxNLocator(integer=True))
        panel.legend(fontsize=9, edgecolor="none")
    return figure


def balance(dataset: Dataset) -> Figure:
    """Each property's distribution by class, with the auROC that it would give alone."""
    table, labels = dataset.table, dataset.labels
    shown = [
        column
        for column in _PROPERTIES
        if column == "gc" or (table[column].notna().all() and table[column].nunique() > 1)
    ]
    figure, axes = panels(len(shown), width=min(9.6 / len(shown), 4.8), height=3.0)
    for panel, column in zip(axes, shown, strict=True):
        values = table[column].to_numpy(float)
        low, high = np.quantile(values, [0.001, 0.999])
        # Edges between attainable values, or bins would catch unequal numbers of them.
        unit = 1 if column == "length" else 1 / dataset.window
        step = unit * max(round((high - low) / unit / 30), 1)
        edges = np.arange(low - unit / 2, high + step, step)
        for label, name, colour in ((1, "positives", MODEL), (0, "negatives", SECOND)):
            counts, _ = np.histogram(values[labels == label].clip(low, high), edges)
            style = {"fill": True, "alpha": 0.35} if label else {"linewidth": 1.6}
            panel.stairs(counts / counts.sum(), edges, color=colour, label=name, **style)
        panel.set(xlabel=_PROPERTIES[column])
        panel.set_title(f"auROC alone: {auroc(labels, values):.3f}", fontsize=10)
    axes[0].set(ylabel="share of the class")
    axes[0].legend(fontsize=9, edgecolor="none")
    return figure
