"""What each part of the default model adds: out-of-fold auROC on the tasks' training files."""

from dataclasses import replace
from unittest.mock import patch

import numpy as np
from accuracy import TASKS
from common import cell_type_windows, print_header, print_row, settings, task_overrides

from seqenh.data.combine import holding_out
from seqenh.evaluation.metrics import auroc
from seqenh.models.ensemble import leaves
from seqenh.training import motif_scan
from seqenh.training.fit import fit, prepare_for
from seqenh.training.fitted import Job

FOLDS = dict.fromkeys("abc", 1 / 3)
SCAN_ALONE = "model.network=null"


def out_of_fold(*overrides: str) -> np.ndarray:
    """The mean auROC of the model, and then of each of its members."""
    own, areas = settings("train", *overrides, "split=random"), []
    prepared = prepare_for(own, FOLDS)
    for fold in FOLDS:
        splits = np.where(prepared.dataset.table["split"] == fold, "test", "train")
        dataset = holding_out(prepared.dataset.assign(split=splits), 0.1, 0)
        model, rows = (
            fit(replace(prepared, dataset=dataset), own, Job()).model,
            dataset.part("test"),
        )
        models = [model, *(member for member, _ in leaves(model))]
        areas.append([auroc(rows.labels, each.values(rows.sequences)[:, 0]) for each in models])
    return np.mean(areas, axis=0)


def on_tasks(*overrides: str) -> np.ndarray:
    return np.transpose([out_of_fold(*task_overrides(task)[:3], *overrides) for task in TASKS])


def without(*terms: str):
    return patch.dict(motif_scan._PRIOR_SIZES, dict.fromkeys(terms, (1e-4, 1e-4)))


def show(title: str, areas: np.ndarray) -> None:
    print_row(title, *(f"{area:.3f}" for area in [*areas, areas.mean()]))


def main() -> None:
    print_header("model", *TASKS, "mean")
    whole, scan, network = on_tasks()
    for title, areas in {"default": whole, "CNN alone": network, "scan alone": scan}.items():
        show(title, areas)
    for title, change in {
        "the best site": without("best"),
        "central pooling": without("central", "central excess"),
        "squares": without("even excess", "central excess"),
        "penalties by evidence": patch.object(motif_scan, "_EVIDENCE_WEIGHT", 0),
    }.items():
        with change:
            show(f"scan without {title}", on_tasks(SCAN_ALONE)[0])
    show("scan without words of 3 and 4", on_tasks(SCAN_ALONE, "model.scan.longest_word=2")[0])
    for most in (0, 4):
        area = out_of_fold(*cell_type_windows("K562"), f"model.negatives_per_positive={most}")[0]
        print(f"K562 regions, negatives_per_positive={most}: {area:.3f}")


if __name__ == "__main__":
    main()
