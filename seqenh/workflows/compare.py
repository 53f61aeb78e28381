"""`seqenh compare`: several models on the same splits, with paired tests."""

import logging
from pathlib import Path

import pandas as pd

from seqenh.data.dataset import Dataset
from seqenh.errors import InputError
from seqenh.evaluation.metrics import baselines_of, performance
from seqenh.evaluation.paired import paired_differences
from seqenh.io.tables import read_table, write_table
from seqenh.report.page import Page
from seqenh.report.plots import curves
from seqenh.report.sections import add_data, performance_table
from seqenh.report.style import save_figure
from seqenh.settings.studies import ManyRuns
from seqenh.workflows.folder import REPORT, config_text
from seqenh.workflows.judging import cautions_of, write_metrics
from seqenh.workflows.many import study_folder, train_each
from seqenh.workflows.prepare import describe

log = logging.getLogger(__name__)


def compare(settings: ManyRuns) -> Path:
    with study_folder(settings, "compare") as folder:
        runs = train_each(settings, folder)
        dataset = Dataset.from_archive(next(iter(runs.values())))
        rows = dataset.part("test")
        tables = {name: read_table(run / "predictions.tsv") for name, run in runs.items()}
        if any(table["name"].tolist() != rows.table["name"].tolist() for table in tables.values()):
            raise InputError(
                "the runs have different test rows. Give them the same data and init=."
            )
        scores = {name: table["score"].to_numpy() for name, table in tables.items()}
        results = {name: performance(rows.labels, own, rows.groups) for name, own in scores.items()}
        table = performance_table("model", results).sort_values("auroc", ascending=False)
        differences = paired_differences(rows.labels, scores, rows.groups)
        log.info("%s", table.to_string(index=False, float_format="%.3f"))

        cautions = cautions_of(list(runs.values()))
        baselines = baselines_of(rows, dataset.part("train"))
        figure = curves(results, baselines)
        save_figure(figure, folder / "curves.png")
        write_table(folder / "comparison.tsv", table)
        write_table(folder / "differences.tsv", differences)
        write_table(
            folder / "predictions.tsv",
            pd.concat(t.assign(model=name) for name, t in tables.items()),
        )
        summaries = {name: result.summary() for name, result in results.items()}
        write_metrics(
            folder,
            models=summaries,
            baselines={k: v.summary() for k, v in baselines.items()},
            notes=cautions,
        )

        first = next(iter(settings.runs.values()))
        page = Page(f"{len(runs)} models on {first.data.title}", describe(first, dataset), cautions)
        page.section(
            "Performance",
            f"On the same {len(rows):,} test rows, with 95% intervals. The best of several test "
            "scores is a little flattered by having been picked.",
        )
        page.table(table)
        page.figure(figure, "ROC and PR curves")
        page.section(
            "Differences",
            "First minus second, by a paired bootstrap of groups of related rows. It covers the "
            "choice of test rows, not the luck of training. p_holm allows for the number of "
            "pairs.",
        )
        page.table(differences)
        add_data(page, dataset)
        page.add("code", title="Settings", text=config_text(settings))
        page.write(folder / REPORT)
    return folder
