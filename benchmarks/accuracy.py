"""Test auROC of the default model on the five frozen tasks, as the mean of three seeds."""

import tempfile
from pathlib import Path

import numpy as np
from common import metrics, print_header, print_row, run_command, task_overrides

import seqenh
from seqenh.data.dataset import Dataset
from seqenh.evaluation.metrics import Ranking, auroc, interval, resamples
from seqenh.models.ensemble import leaves

TASKS = ["k562", "hepg2", "gm12878_chromhmm", "liver", "nhlf"]
SEEDS = range(3)
GKM = ["model=gkm_svm", "model.kernel=gapped", "split.val=0", "database=null"]


def calibration_error(labels: np.ndarray, scores: np.ndarray) -> float:
    """The mean gap between score and share of positives, over ten equal bins of rows."""
    bins = np.array_split(np.argsort(scores), 10)
    return float(np.mean([abs(scores[rows].mean() - labels[rows].mean()) for rows in bins]))


def measure(task: str, folder: Path) -> tuple[list[float], str]:
    run_command("train", *task_overrides(task), *GKM, f"out={folder / 'gkm'}")
    gkm = metrics(folder / "gkm")["test"]["auroc"]
    rows, figures, rankings = Dataset.from_archive(folder / "gkm").part("test"), [], []
    for seed in SEEDS:
        run = folder / f"seed{seed}"
        cost = run_command("train", *task_overrides(task), f"seed={seed}", f"out={run}")
        model = seqenh.load(run)
        scores = model.score(rows.sequences)
        members = [auroc(rows.labels, m.values(rows.sequences)[:, 0]) for m, _ in leaves(model)]
        error = calibration_error(rows.labels, scores)
        figures.append([auroc(rows.labels, scores), gkm, *members, error, cost.seconds])
        rankings.append(Ranking(rows.labels, scores))
    draws = [
        np.mean([ranking.counts(weights).auroc for ranking in rankings])
        for weights in resamples(rows.labels, rows.groups)
    ]
    return np.mean(figures, axis=0).tolist(), "{:.3f} to {:.3f}".format(*interval(draws))


def show(name: str, figures: list[float], span: str) -> None:
    default, *others, seconds = figures
    print_row(name, f"{default:.3f}", span, *(f"{x:.3f}" for x in others), f"{seconds:.0f}")


def main() -> None:
    members = ["its scan alone", "its CNN alone"]
    print_header("task", "default", "95% interval", "gkm-SVM", *members, "calibration error", "s")
    results = []
    for task in TASKS:
        with tempfile.TemporaryDirectory() as folder:
            figures, span = measure(task, Path(folder))
        results.append(figures)
        show(task, figures, span)
    show("mean", np.mean(results, axis=0).tolist(), "")


if __name__ == "__main__":
    main()
