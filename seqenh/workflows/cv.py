"""`seqenh cv`: cross-validation with related rows in one fold."""

import logging
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from seqenh.data.combine import holding_out
from seqenh.errors import InputError
from seqenh.io.tables import read_json, read_table, write_json, write_table
from seqenh.models.storage import FOLDS_FILE, load_model
from seqenh.report.page import Page
from seqenh.report.sections import add_data
from seqenh.settings.studies import CvSettings
from seqenh.training.fit import prepare_for
from seqenh.workflows.folder import FITS, REPORT, check_folder, config_text, output_folder
from seqenh.workflows.judging import cautions_of, judge, write_metrics
from seqenh.workflows.prepare import describe
from seqenh.workflows.train import check_one_of_many, train_inside

log = logging.getLogger(__name__)

_FIGURES = ["auroc", "auprc", "accuracy"]


def cv(settings: CvSettings) -> Path:
    check_folder(settings, is_study=True)
    check_one_of_many(settings, "cv")
    names = [f"fold{number}" for number in range(1, settings.folds + 1)]
    prepared = prepare_for(settings, dict.fromkeys(names, 1 / len(names)))
    dataset, name = prepared.dataset, settings.model.name
    if dataset.outputs:
        raise InputError("cv takes data with one output.")
    with output_folder(settings, f"cv-{name}", is_study=True) as folder:
        runs, tables = [], []
        for number, fold in enumerate(names, 1):
            log.info("Fold %d of %d", number, len(names))
            rows = dataset.assign(split=np.where(dataset.table["split"] == fold, "test", "train"))
            if settings.split.val:
                rows = holding_out(rows, settings.split.val, settings.seed)
            unmatched = settings.model_copy(update={"database": None})
            runs.append(
                train_inside(folder / FITS / fold, replace(prepared, dataset=rows), unmatched)
            )
            tables.append(read_table(runs[-1] / "predictions.tsv").assign(fold=number))

        # Fine-tuning leaves some rows untested.
        scored = dataset.table[["name"]].merge(pd.concat(tables))
        tested = dataset.take(dataset.table["name"].isin(scored["name"]))
        threshold = load_model(runs[0], device="cpu").threshold
        verdict = judge("out of fold", tested, scored["score"].to_numpy(), threshold, dataset)
        folds = pd.DataFrame([read_json(run / "metrics.json")["test"] for run in runs])
        folds = folds[["positives", "negatives", *_FIGURES]].set_axis(range(1, len(runs) + 1))
        folds = folds.rename_axis("fold").reset_index()
        mean = folds[_FIGURES].mean()
        spread = folds[_FIGURES].std()
        cautions = cautions_of(runs)
        log.info(
            "Mean of the folds: auROC %.3f (sd %.3f), auPR %.3f",
            mean["auroc"],
            spread["auroc"],
            mean["auprc"],
        )

        dataset.write_tables(folder)
        write_table(folder / "predictions.tsv", scored)
        write_table(folder / "folds.tsv", folds)
        write_json(folder / FOLDS_FILE, {"folds": [f"{FITS}/{fold}" for fold in names]})
        each = {"mean": mean.to_dict(), "sd": spread.to_dict(), "folds": folds.to_dict("records")}
        write_metrics(folder, test=verdict.summary(), **each, notes=[*cautions, *dataset.notes])
        page = Page(
            f"{name} on {settings.data.title}, {len(names)} folds",
            describe(settings, dataset),
            cautions,
        )
        verdict.add_to(page, name)
        page.section(
            "Folds",
            f"Mean auROC {mean['auroc']:.3f} (standard deviation {spread['auroc']:.3f}), mean "
            f"auPR {mean['auprc']:.3f}.",
        )
        page.table(folds)
        add_data(page, dataset)
        page.add("code", title="Settings", text=config_text(settings))
        page.write(folder / REPORT)
    log.info("Report: %s", folder / REPORT)
    return folder
