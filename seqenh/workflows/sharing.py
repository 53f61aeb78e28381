"""`seqenh sharing`: the transcription factors that several models point to."""

import logging
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from seqenh.analysis.sharing import (
    binomial_tests,
    expression_enrichment,
    factors_of,
    find_hits,
    shared_by_chance,
)
from seqenh.errors import InputError, examples
from seqenh.io.databases import load_database
from seqenh.io.tables import numbers_in, read_user_table, write_table
from seqenh.report.page import Page
from seqenh.report.study_plots import upset
from seqenh.report.style import save_figure
from seqenh.settings.commands import SharingSettings
from seqenh.workflows.folder import FITS, REPORT, check_folder, config_text, output_folder
from seqenh.workflows.judging import cautions_of, write_metrics
from seqenh.workflows.motifs import model_and_sample

log = logging.getLogger(__name__)


def _named_runs(folders: list[Path]) -> dict[str, Path]:
    runs = [run for folder in folders for run in sorted(folder.glob(f"{FITS}/*/")) or [folder]]
    if len(set(runs)) < 2:
        raise InputError("give two or more runs, or a folder made by transfer.")
    names_differ = len({run.name for run in runs}) == len(runs)
    return {run.name if names_differ else str(run): run for run in runs}


def _expressed(path: Path, tissue: str, above: float) -> pd.Series:
    table = read_user_table(path, "a table of genes by tissues")
    column = next((title for title in table.columns[1:] if title.lower() == tissue.lower()), None)
    if column is None:
        raise InputError(
            f"{path} has no column {tissue!r}, only {examples(table.columns[1:], 30)}."
        )
    levels = numbers_in(table[column], path).groupby(table.iloc[:, 0].str.upper()).max()
    return levels.dropna() > above


def sharing(settings: SharingSettings) -> Path:
    check_folder(settings)
    runs = _named_runs(settings.runs)
    database = load_database(settings.database, settings.cache)
    expressed = None
    if settings.expression and settings.tissue:
        expressed = _expressed(settings.expression, settings.tissue, settings.expressed_above)
    rng = np.random.default_rng(settings.seed)
    hits = {
        name: find_hits(
            *model_and_sample(run, None, "cpu"), database, settings.top, settings.q_value, rng
        )
        for name, run in runs.items()
    }
    top, bottom = (
        factors_of({name: getattr(own, end) for name, own in hits.items()}, database)
        for end in ("top", "bottom")
    )
    shared = top.all(axis=1)
    chance = shared_by_chance(hits, database, settings.random_sets, rng)
    controls = {
        "shared by all": int(shared.sum()),
        "shared by the bottom motifs": int(bottom.all(axis=1).sum()),
        "shared by random sets, on average": float(chance.mean()),
        "p-value against the random sets": float(
            (1 + (chance >= shared.sum()).sum()) / (1 + len(chance))
        ),
    }
    tests, matched = binomial_tests(hits), top[top.any(axis=1)]
    results: dict[str, Any] = {
        "shared": list(shared.index[shared]),
        "bottom_shared": list(bottom.index[bottom.all(axis=1)]),
        "random_sets": {
            "shared": chance.tolist(),
            "p_value": controls["p-value against the random sets"],
        },
        "binomial": tests.to_dict("records"),
    }
    with output_folder(settings, "sharing") as folder:
        source = f"Matched to {Path(settings.database).name} at q < {settings.q_value}."
        page = Page(
            f"Factors shared by {len(runs)} models", source, cautions_of(list(runs.values()))
        )
        page.section("Shared by all", ", ".join(results["shared"]) or "None.")
        if len(matched):
            figure = upset(matched)
            save_figure(figure, folder / "upset.png")
            page.figure(figure, "UpSet plot")
        page.section(
            "Controls",
            "The bottom motifs speak most against enhancers. A random set is k-mers of any "
            "weight, or filters with their columns shuffled.",
        )
        page.table(pd.DataFrame([controls]))
        page.text("Binomial tests of how many motifs match any factor:")
        page.table(tests)
        if expressed is not None:
            results["expression"] = expression_enrichment(shared, expressed)
            page.section(
                f"Expression in {settings.tissue}",
                "The shared factors against the database's others, by a one-sided Fisher test.",
            )
            page.table(pd.DataFrame([results["expression"]]))
        write_table(folder / "factors.tsv", matched.astype(int).rename_axis("factor").reset_index())
        write_metrics(folder, **results)
        page.add("code", title="Settings", text=config_text(settings))
        page.write(folder / REPORT)
    log.info(
        "%d factors are shared by all, and %.1f by chance. Report: %s",
        shared.sum(),
        chance.mean(),
        folder / REPORT,
    )
    return folder
