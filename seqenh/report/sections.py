"""The sections that reports are made of."""

from typing import Any

import pandas as pd

from seqenh.analysis.matching import SIGNIFICANT
from seqenh.analysis.motifs import Learned
from seqenh.data.dataset import Dataset
from seqenh.evaluation.metrics import Evaluation
from seqenh.io.meme import Motif
from seqenh.report import plots
from seqenh.report.logos import letters
from seqenh.report.page import Page

_MOTIFS_FOR, _MOTIFS_AGAINST = 15, 3
_FACTORS_SHOWN = 10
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
    shown = dropped.groupby("reason").head(_DROPPED_EXAMPLES)
    names = shown["name"].fillna("line " + shown["line"].astype(str))
    reasons = dropped["reason"].value_counts().rename("rows").to_frame()
    reasons["for example"] = names.groupby(shown["reason"]).agg(", ".join)
    page.table(reasons.reset_index())


def _motif_card(
    motif: Motif, importance: float, best: Any, targets: dict[str, Motif]
) -> dict[str, Any]:
    """A learned motif above its best match, with their columns aligned."""
    width = motif.probabilities.shape[1]
    card = {"id": motif.id, "importance": importance, "match": None, "columns": width}
    if best is None:
        return card | {"letters": letters(motif.probabilities)}
    target = targets[best["target"]].probabilities
    target = target[::-1, ::-1] if best["strand"] == "reverse" else target
    own_start, target_start = max(best["offset"], 0), max(-best["offset"], 0)
    verdict = f"q = {best['q_value']:.2g}" + ("" if best["q_value"] < SIGNIFICANT else ", weak")
    match = {"id": best["target"], "name": best["target_name"], "verdict": verdict}
    return card | {
        "letters": letters(motif.probabilities, own_start),
        "match": match | {"letters": letters(target, target_start)},
        "columns": max(own_start + width, target_start + target.shape[1]),
    }


def add_motifs(page: Page, learned: Learned, matches: pd.DataFrame, database: list[Motif]) -> None:
    page.section("Motifs", learned.method)
    if not learned.motifs:
        return
    best = matches.drop_duplicates("motif")
    best_of = {row["motif"]: row for row in best.to_dict("records")}
    targets = {motif.id: motif for motif in database}
    ranked = list(zip(learned.motifs, learned.importances, strict=True))
    selections = {
        "for": [pair for pair in ranked if pair[1] > 0][:_MOTIFS_FOR],
        "against": [pair for pair in ranked[::-1] if pair[1] < 0][:_MOTIFS_AGAINST],
    }
    for side, pairs in selections.items():
        if pairs:
            below = ", each above its best match in the database" if database else ""
            page.text(f"The motifs that speak most {side} enhancers{below}:")
            cards = [_motif_card(*pair, best_of.get(pair[0].id), targets) for pair in pairs]
            page.add("motifs", motifs=cards)

    sound = best[(best["q_value"] < SIGNIFICANT) & (best["importance"] > 0)]
    if len(sound):
        page.text(
            f"Best matches at q < {SIGNIFICANT}. Factors of one family bind alike, so read each "
            "name as its family."
        )
        factors = sound.groupby("target_name").agg(
            motifs=("motif", "size"), importance=("importance", "sum"), q=("q_value", "min")
        )
        factors = factors.nlargest(_FACTORS_SHOWN, "importance").reset_index()
        page.table(factors.rename(columns={"target_name": "factor", "q": "best q-value"}))
