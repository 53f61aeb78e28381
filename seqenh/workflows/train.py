"""`seqenh train`: prepare, fit, test, extract motifs, report."""

import logging
from pathlib import Path

import numpy as np
import pandas as pd

from seqenh.analysis.matching import load_database
from seqenh.analysis.motifs import learned_motifs, motif_sample
from seqenh.data.build import prepare
from seqenh.data.dataset import Dataset
from seqenh.evaluation.metrics import Evaluation, evaluate
from seqenh.io.tables import write_json, write_table
from seqenh.models.device import find_device
from seqenh.models.storage import save_model
from seqenh.models.trained import OK, TrainedModel
from seqenh.report.page import Page
from seqenh.report.sections import add_data, add_learning, add_motifs, add_performance
from seqenh.settings.commands import TrainSettings
from seqenh.training.fit import fit
from seqenh.workflows.folder import REPORT, check_folder, config_text, output_folder
from seqenh.workflows.motifs import SAMPLE_FOLDER, write_motifs
from seqenh.workflows.prepare import describe

log = logging.getLogger(__name__)

METRICS_FORMAT = 1
_MOST_KMERS = 200  # `seqenh motifs` takes the time to match more
_SPLIT_TITLES = {"test": "test", "val": "validation"}


def length_notes(model: TrainedModel, dataset: Dataset) -> list[str]:
    counts = pd.Series(model.length_statuses(dataset.sequences.lengths)).value_counts()
    return [
        f"{count:,} rows do not fit the model's window and are scored as: {status}."
        for status, count in counts.items()
        if status != OK
    ]


def predictions(rows: Dataset, scores: np.ndarray) -> pd.DataFrame:
    return rows.table[["name", "label"]].assign(score=scores)


def announce(title: str, evaluation: Evaluation) -> None:
    model, gc = evaluation.model, evaluation.baselines["gc_only"]
    log.info(
        "%s: auROC %.3f (%.3f to %.3f), auPR %.3f; GC alone: auROC %.3f",
        *(title, model.counts.auroc, *model.auroc_interval, model.counts.auprc, gc.counts.auroc),
    )


def _judge(model: TrainedModel, dataset: Dataset, folder: Path) -> dict[str, Evaluation]:
    """Evaluate each held-out split that has rows, the test split first."""
    evaluations = {}
    for split, title in _SPLIT_TITLES.items():
        rows = dataset.part(split)
        scores = model.score(rows.sequences) if len(rows) else np.empty(0)
        if split == "test":
            write_table(folder / "predictions.tsv", predictions(rows, scores))
        if len(rows):
            evaluations[split] = evaluate(rows, scores, model.threshold, dataset.part("train"))
            announce(title.capitalize(), evaluations[split])
    return evaluations


def train(settings: TrainSettings) -> Path:
    check_folder(settings)
    find_device(settings.trainer.accelerator)
    database = load_database(settings.database, settings.cache)
    prepared = prepare(settings, controls=settings.controls)
    dataset, name = prepared.dataset, settings.model.name
    with output_folder(settings, name) as folder:
        dataset.write_tables(folder)
        fitted = fit(prepared, settings, folder)
        model = fitted.model
        save_model(model, folder)
        cautions = [*model.notes, *length_notes(model, dataset)]
        for caution in cautions:
            log.warning(caution)

        evaluations = _judge(model, dataset, folder)
        metrics = {split: evaluation.summary() for split, evaluation in evaluations.items()}
        facts = {"training": fitted.facts, "notes": [*cautions, *dataset.notes]}
        write_json(folder / "metrics.json", {"format": METRICS_FORMAT, **metrics, **facts})

        sample = motif_sample(dataset)
        sample.export(folder / SAMPLE_FOLDER)
        learned = learned_motifs(model, sample, most=_MOST_KMERS)
        matches = write_motifs(learned, database, folder)

        page = Page(f"{name} on {settings.data.title}", describe(settings, dataset), cautions)
        if split := next(iter(evaluations), None):
            add_performance(page, name, _SPLIT_TITLES[split], evaluations[split])
        add_motifs(page, learned, matches, database)
        if fitted.history:
            add_learning(page, fitted.history, fitted.facts["best_epoch"])
        add_data(page, dataset)
        page.add("code", title="Settings", text=config_text(settings))
        page.write(folder / REPORT)
    log.info("Report: %s", folder / REPORT)
    return folder
