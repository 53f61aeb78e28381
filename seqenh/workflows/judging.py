"""Scoring held-out rows, and writing down the result."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from seqenh.data.dataset import Dataset
from seqenh.evaluation.metrics import Evaluation, baselines_of, evaluate
from seqenh.io.tables import read_json, write_json
from seqenh.models.trained import OK, TrainedModel
from seqenh.report.page import Page
from seqenh.report.sections import add_outputs, add_performance

log = logging.getLogger(__name__)

_METRICS_FORMAT = 1


@dataclass(frozen=True)
class Verdict:
    """An evaluation for each output; a lone one has the empty name."""

    title: str
    evaluations: dict[str, Evaluation]

    def summary(self) -> dict[str, Any]:
        each = {name: evaluation.summary() for name, evaluation in self.evaluations.items()}
        if "" in each:
            return each[""]
        keys = ("auroc", "auprc", "accuracy")
        return {key: float(np.mean([own[key] for own in each.values()])) for key in keys} | {
            "outputs": each
        }

    def add_to(self, page: Page, model: str) -> None:
        if "" in self.evaluations:
            add_performance(page, model, self.title, self.evaluations[""])
        else:
            add_outputs(page, self.title, self.evaluations)


def judge(
    title: str, rows: Dataset, scores: np.ndarray, threshold: float, training: Dataset
) -> Verdict:
    cases = {
        name: (rows.for_output(name), column, training.for_output(name))
        for name, column in zip(rows.outputs, scores.T, strict=False)
    } or {"": (rows, scores, training)}
    evaluations = {
        name: evaluate(own.labels, values, own.groups, threshold, baselines_of(own, learned))
        for name, (own, values, learned) in cases.items()
    }
    for name, evaluation in evaluations.items():
        model, gc = evaluation.model, evaluation.baselines["gc_only"]
        log.info(
            "%s: auROC %.3f (%.3f to %.3f), auPR %.3f; GC alone: auROC %.3f",
            f"{title.capitalize()} {name}".strip(),
            *(model.counts.auroc, *model.auroc_interval, model.counts.auprc, gc.counts.auroc),
        )
    return Verdict(title, evaluations)


def predictions(rows: Dataset, scores: np.ndarray) -> pd.DataFrame:
    """With several outputs, each row comes once for each."""
    if not rows.outputs:
        return rows.table[["name", "label"]].assign(score=scores)
    return pd.concat(
        rows.for_output(name).table[["name", "label"]].assign(score=column, output=name)
        for name, column in zip(rows.outputs, scores.T, strict=True)
    )


def cautions_for(model: TrainedModel, dataset: Dataset) -> list[str]:
    counts = pd.Series(model.length_statuses(dataset.sequences.lengths)).value_counts()
    cautions = list(model.notes) + [
        f"{count:,} rows do not fit the model's window and are scored as: {status}."
        for status, count in counts.items()
        if status != OK
    ]
    for caution in cautions:
        log.warning(caution)
    return cautions


def write_metrics(folder: Path, **content: Any) -> None:
    write_json(folder / "metrics.json", {"format": _METRICS_FORMAT, **content})


def cautions_of(runs: list[Path]) -> list[str]:
    """What the runs' models say about their own scores."""
    return list(
        dict.fromkeys(note for run in runs for note in read_json(run / "model.json")["notes"])
    )
