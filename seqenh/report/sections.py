"""The sections that reports are made of."""

import pandas as pd

from seqenh.data.dataset import Dataset
from seqenh.evaluation.metrics import Evaluation, Performance
from seqenh.io.regions import coordinate_names
from seqenh.report import plots
from seqenh.report.page import Page

_DROPPED_EXAMPLES = 3


def add_performance(page: Page, name: str, rows: str, evaluation: Evaluation) -> None:
    """`rows` says what was scored, such as "test"."""
    summary = evaluation.summary()
    figures = [
        (f"auROC, {rows}", summary, "auroc"),
        (f"auPR, {rows}", summary, "auprc"),
        (f"Accuracy, {rows}", summary, "accuracy"),
    ]
    for key, baseline in summary["baselines"].items():
        figures.append((f"auROC of {plots.BASELINE_TITLES[key]}", baseline, "auroc"))
    cards = [
        (label, f"{values[key]:.3f}", "{:.3f} to {:.3f}".format(*values[f"{key}_ci"]))
        for label, values, key in figures
    ]
    page.add("cards", cards=cards)
    page.section(
        "Performance",
        f"On {summary['positives']:,} positives and {summary['negatives']:,} negatives ({rows}). "
        "Ranges and bands are 95% intervals from resampling groups of related rows. The dotted "
        "line is chance.",
    )
    page.figure(plots.curves({name: evaluation.model}, evaluation.baselines), "ROC and PR curves")


def add_learning(page: Page, history: list[dict[str, float]], best_epoch: int) -> None:
    page.section("Learning", f"The weights of epoch {best_epoch} of {len(history)} were kept.")
    page.figure(plots.learning_curves(history, best_epoch), "Learning curves")


def add_data(page: Page, dataset: Dataset) -> None:
    page.section("Data", " ".join(dataset.notes))
    counts = pd.crosstab(dataset.table["split"], dataset.table["label"])
    sizes = pd.DataFrame({"positives": counts[1], "negatives": counts[0]})
    page.table(sizes.sort_values("positives", ascending=False).reset_index())
    page.section(
        "How well the negatives match",
        "A property that separates the classes by itself (auROC far from 0.5) is one that a model "
        "can use in place of enhancer sequence.",
    )
    page.figure(plots.balance(dataset), "Composition of the two classes")

    dropped = dataset.dropped
    if not len(dropped):
        page.section("Dropped rows", "None: every input row was used.")
        return
    page.section("Dropped rows", f"All {len(dropped):,} are listed in dropped.tsv.")
    shown = dropped.groupby("reason").head(_DROPPED_EXAMPLES).reset_index(drop=True)
    located = shown.dropna(subset="chrom")  # names such as a state's would not tell the rows apart
    names = coordinate_names(located).astype(object).reindex(shown.index).fillna(shown["name"])
    reasons = dropped["reason"].value_counts().rename("rows").to_frame()
    reasons["for example"] = names.groupby(shown["reason"]).agg(
        lambda own: ", ".join(map(str, own))
    )
    page.table(reasons.reset_index())


def performance_table(title: str, results: dict[str, Performance]) -> pd.DataFrame:
    rows = [
        (name, r.counts.auroc, *r.auroc_interval, r.counts.auprc, *r.auprc_interval)
        for name, r in results.items()
    ]
    columns = [f"{area}{end}" for area in ("auroc", "auprc") for end in ("", "_low", "_high")]
    return pd.DataFrame(rows, columns=[title, *columns])


def add_outputs(page: Page, rows: str, evaluations: dict[str, Evaluation]) -> None:
    page.section(
        "Performance",
        f"Each output's enhancers against all other {rows} rows, the other sets' enhancers among "
        "them. Ranges and bands are 95% intervals.",
    )
    results = {name: evaluation.model for name, evaluation in evaluations.items()}
    gc = [evaluation.baselines["gc_only"].counts.auroc for evaluation in evaluations.values()]
    page.table(performance_table("output", results).assign(**{"GC alone": gc}))
    page.figure(plots.curves(results, {}), "ROC and PR curves")


def add_members(page: Page, members: dict[str, dict[str, float]]) -> None:
    page.text("The model blends these, by their fit to the validation rows:")
    table = pd.DataFrame(members).T.rename_axis("member").reset_index()
    page.table(table.rename(columns={"val_auroc": "validation auROC"}))
