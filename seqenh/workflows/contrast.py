"""`seqenh contrast`: each dataset's enhancers against each other's."""

import logging
from itertools import combinations
from pathlib import Path

import pandas as pd

from seqenh.data.build import Prepared, announce, prepare
from seqenh.data.combine import against
from seqenh.data.splits import holdout_shares
from seqenh.errors import InputError
from seqenh.io.tables import read_json, write_table
from seqenh.report.page import Page
from seqenh.report.study_plots import heat_maps
from seqenh.report.style import save_figure
from seqenh.settings.studies import ManyRuns
from seqenh.workflows.folder import FITS, REPORT, config_text
from seqenh.workflows.judging import cautions_of, write_metrics
from seqenh.workflows.many import study_folder
from seqenh.workflows.train import train_inside

log = logging.getLogger(__name__)


def contrast(settings: ManyRuns) -> Path:
    names = list(settings.runs)
    if not all(run.split.test for run in settings.runs.values()):
        raise InputError("contrast needs test rows. Set split.test above 0.")
    with study_folder(settings, "contrast") as folder:
        sets = {name: prepare(run).dataset for name, run in settings.runs.items()}
        rows, runs = [], []
        for first, second in combinations(names, 2):
            log.info("%s against %s", first, second)
            own = settings.runs[first].model_copy(update={"negatives": None})
            dataset = against(
                sets[first], sets[second], own.split, holdout_shares(own.split), own.seed
            )
            announce(dataset)
            runs.append(
                train_inside(folder / FITS / f"{first}_vs_{second}", Prepared(dataset), own)
            )
            test = read_json(runs[-1] / "metrics.json")["test"]
            shared = int((dataset.dropped["reason"] == "shared by both sets").sum())
            areas = test["auroc"], *test["auroc_ci"], test["baselines"]["gc_only"]["auroc"]
            rows.append(
                (
                    first,
                    second,
                    *areas,
                    test["accuracy"],
                    test["positives"],
                    test["negatives"],
                    shared,
                )
            )
        columns = [
            "auroc",
            "auroc_low",
            "auroc_high",
            "gc_only_auroc",
            "accuracy",
            "first_rows",
            "second_rows",
            "shared",
        ]
        pairs = pd.DataFrame(rows, columns=["first", "second", *columns])
        grid = pairs.pivot(index="first", columns="second", values="auroc").reindex(
            index=names, columns=names
        )
        grid, cautions = grid.fillna(grid.T), cautions_of(runs)
        log.info("auROC:\n%s", grid.to_string(float_format="%.3f", na_rep=""))
        write_table(folder / "contrast.tsv", pairs)
        write_table(folder / "auroc.tsv", grid.reset_index())
        write_metrics(folder, pairs=pairs.to_dict("records"), notes=cautions)
        figure = heat_maps({"auROC": grid.rename_axis(index=None, columns=None)})
        save_figure(figure, folder / "heat_maps.png")

        page = Page(f"{len(names)} sets against each other", f"Model: {own.model.name}.", cautions)
        page.section(
            "Each pair",
            "Regions that a pair shares are left out. The sets are not matched in GC, so read "
            "each auROC beside that of GC alone.",
        )
        page.figure(figure, "Heat map")
        page.table(pairs)
        page.add("code", title="Settings", text=config_text(settings))
        page.write(folder / REPORT)
    return folder
