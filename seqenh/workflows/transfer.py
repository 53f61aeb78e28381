"""`seqenh transfer`: train on each dataset, and test on each."""

import logging
from pathlib import Path

import pandas as pd

from seqenh.data.dataset import Dataset
from seqenh.data.repeats import without_repeats_of
from seqenh.errors import InputError, examples
from seqenh.evaluation.grids import (
    AREAS,
    RELATIVE,
    group_tests,
    score_correlations,
    with_relative_values,
)
from seqenh.evaluation.metrics import baselines_of, performance
from seqenh.io.sequences import Sequences
from seqenh.io.tables import numbers_in, read_user_table, write_table
from seqenh.models.storage import load_model
from seqenh.progress import progress
from seqenh.report.page import Page
from seqenh.report.sections import performance_table
from seqenh.report.study_plots import against_divergence, heat_maps
from seqenh.report.style import save_figure
from seqenh.settings.studies import TransferSettings
from seqenh.workflows.folder import REPORT, config_text
from seqenh.workflows.judging import cautions_for, predictions, write_metrics
from seqenh.workflows.many import study_folder, train_each
from seqenh.workflows.seen import seen_rows

log = logging.getLogger(__name__)

_TITLES = dict(
    zip([*AREAS, *RELATIVE], ["auROC", "auPR", "relative auROC", "relative auPR"], strict=True)
)


def _divergences(path: Path, names: list[str]) -> pd.DataFrame:
    """Each pair in both orders."""
    table = read_user_table(path, "a table of two datasets and their divergence")
    if table.shape[1] != 3 or table.columns[0] in names:
        raise InputError(
            f"{path} needs a line of titles over three columns: two datasets and a number."
        )
    first, second, values = (table.iloc[:, column] for column in range(3))
    pairs = pd.DataFrame(
        {"source": first, "target": second, "divergence": numbers_in(values, path)}
    )
    if not (first.isin(names) & second.isin(names)).any():
        raise InputError(f"{path} names no two of the datasets {examples(names, 10)}.")
    mirrored = pairs.rename(columns={"source": "target", "target": "source"})
    return pd.concat([pairs, mirrored]).drop_duplicates(["source", "target"])


def _unseen_targets(runs: dict[str, Path]) -> dict[str, Dataset]:
    """Each dataset's test rows, without any that a source has learned from."""
    tests = {name: Dataset.from_archive(run).part("test") for name, run in runs.items()}
    targets = {
        name: Dataset(rows.table, Sequences.join([rows.sequences])) for name, rows in tests.items()
    }
    for source, run in progress(runs.items(), "finding repeated rows"):
        seen = seen_rows(run)
        for name in set(targets) - {source}:
            targets[name] = without_repeats_of(
                targets[name], seen, ["test"], f"{source} learned from it"
            )
    for name, rows in targets.items():
        if len(set(rows.labels)) < 2:
            raise InputError(f"{name} has too few test rows left to score ({rows.why_dropped()}).")
    return targets


def _add_analyses(
    page: Page, cells: pd.DataFrame, scored: pd.DataFrame, settings: TransferSettings, folder: Path
) -> None:
    correlations = score_correlations(scored)
    write_table(folder / "correlations.tsv", correlations)
    page.section(
        "How alike the models score", "The mean over the targets. correlations.tsv has each."
    )
    page.table(
        correlations.groupby(["first", "second"], sort=False)[["pearson", "spearman"]]
        .mean()
        .reset_index()
    )
    if settings.divergence:
        known = cells[cells["source"] != cells["target"]].dropna(subset="divergence")
        rho = known["divergence"].rank().corr(known["relative_auroc"].rank())
        page.section(
            "Against divergence",
            f"Spearman's rho with relative auROC is {rho:.2f}, over {len(known)} cells.",
        )
        page.figure(against_divergence(known), "Relative areas against divergence")
    if settings.groups:
        tests = group_tests(cells, settings.groups)
        write_table(folder / "group_tests.tsv", tests)
        page.section(
            "Groups of cells",
            "Two-sided Mann-Whitney tests. Cells that share a model or a target are not "
            "independent, so the p-values are optimistic.",
        )
        page.table(tests)


def transfer(settings: TransferSettings) -> Path:
    names = list(settings.runs)
    distances = _divergences(settings.divergence, names) if settings.divergence else None
    with study_folder(settings, "transfer") as folder:
        runs = train_each(settings, folder)
        targets, tables, parts, cautions = _unseen_targets(runs), [], [], []
        gc = {
            name: baselines_of(rows, Dataset.from_archive(runs[name]).part("train"))["gc_only"]
            for name, rows in targets.items()
        }
        for source, run in runs.items():
            model, results = load_model(run, device=settings.runs[source].trainer.accelerator), {}
            cautions += cautions_for(model, Dataset.join(list(targets.values())))
            for target, rows in targets.items():
                scores = model.score(rows.sequences)
                results[target] = performance(rows.labels, scores, rows.groups)
                tables.append(predictions(rows, scores).assign(source=source, target=target))
            parts.append(performance_table("target", results).assign(source=source))
        cells = with_relative_values(pd.concat(parts).set_index("source").reset_index())
        if distances is not None:
            cells = cells.merge(distances, how="left")
        scored, cautions = pd.concat(tables), list(dict.fromkeys(cautions))
        sizes = pd.DataFrame(
            [
                (
                    name,
                    rows.labels.sum(),
                    (rows.labels == 0).sum(),
                    len(rows.dropped),
                    gc[name].counts.auroc,
                )
                for name, rows in targets.items()
            ],
            columns=["target", "positives", "negatives", "left_out", "gc_only_auroc"],
        )
        write_table(folder / "transfer.tsv", cells.merge(sizes))
        write_table(folder / "predictions.tsv", scored)
        write_table(
            folder / "dropped.tsv",
            pd.concat(rows.dropped.assign(file=name) for name, rows in targets.items()),
        )

        grids = {
            key: cells.pivot(index="source", columns="target", values=key).loc[names, names]
            for key in _TITLES
        }
        for key, grid in grids.items():
            write_table(folder / f"{key}.tsv", grid.reset_index())
        write_metrics(
            folder, **{key: grid.to_dict("index") for key, grid in grids.items()}, notes=cautions
        )
        log.info("auROC:\n%s", grids["auroc"].to_string(float_format="%.3f"))
        figure = heat_maps(
            {
                _TITLES[key]: grid.rename_axis(index="trained on", columns="tested on")
                for key, grid in grids.items()
            }
        )
        save_figure(figure, folder / "heat_maps.png")

        page = Page(
            f"Transfer among {len(names)} datasets",
            f"Model: {settings.runs[names[0]].model.name}.",
            cautions,
        )
        page.section(
            "Train on each, test on each",
            "A relative value is the area over that of the target's own model.",
        )
        page.figure(figure, "Heat maps")
        page.text(
            "All models meet the same test rows of a target. Those that repeat a row that any of "
            "them learned from are left out."
        )
        page.table(sizes)
        _add_analyses(page, cells, scored, settings, folder)
        page.section("Every cell", "With 95% intervals.")
        page.table(cells.drop(columns=list(RELATIVE)))
        page.add("code", title="Settings", text=config_text(settings))
        page.write(folder / REPORT)
    return folder
