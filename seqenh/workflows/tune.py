"""`seqenh tune`: search for a model's settings on validation rows, then test the winner."""

import logging
import shlex
from dataclasses import replace
from pathlib import Path

import pandas as pd

from seqenh.data.build import Prepared
from seqenh.data.repeats import without_repeats_of
from seqenh.errors import InputError
from seqenh.io.cache import fingerprint
from seqenh.io.files import remove, write_text
from seqenh.io.tables import read_json, write_table
from seqenh.report.board import log_trials
from seqenh.report.page import Page
from seqenh.report.study_plots import search_history, search_importance
from seqenh.report.style import save_figure
from seqenh.settings.commands import TrainSettings
from seqenh.settings.studies import TuneSettings
from seqenh.training.fit import prepare_for
from seqenh.training.search import JOURNAL, Search
from seqenh.workflows.folder import (
    CONFIG,
    REPORT,
    changed_settings,
    check_folder,
    config_text,
    output_folder,
)
from seqenh.workflows.judging import cautions_of, write_metrics
from seqenh.workflows.prepare import describe
from seqenh.workflows.seen import keep_dataset
from seqenh.workflows.train import check_one_of_many, train_inside
from seqenh.workflows.trials import MakeSettings, Objective, run_workers

log = logging.getLogger(__name__)

_TRIALS_SHOWN = 10


def _winners_data(best: TrainSettings, search: Search, make: MakeSettings) -> Prepared:
    """Where the data is searched too, other trials may have been judged on its test rows."""
    prepared = prepare_for(best)
    sources = (
        [o for o in own if o.startswith(("data", "negatives"))]
        for own in search.finished_overrides()
    )
    for overrides in sorted(set(map(tuple, filter(None, sources)))):
        judged = prepare_for(make(list(overrides))).dataset.part("val")
        dataset = without_repeats_of(prepared.dataset, judged, ["test"], "a trial was judged on it")
        prepared = replace(prepared, dataset=dataset)
    return prepared


def _write_results(
    search: Search, settings: TuneSettings, folder: Path, run: Path, subtitle: str
) -> None:
    records = search.records()
    metric = settings.search.metric
    winner = search.winner()
    trials, default = pd.DataFrame(records), search.study.user_attrs["unsearched"]
    done, pruned = (trials[trials["state"] == state] for state in ("COMPLETE", "PRUNED"))
    # A pruned trial would have run as long as the finished ones did, on average.
    saved = round(float((done["epochs"].mean() - pruned["epochs"]).clip(lower=0).sum()))
    ran = int(done["epochs"].sum() + pruned["epochs"].sum())
    summary = (
        f"{len(done)} trials finished and {len(pruned)} were pruned, which saved about {saved:,} "
        f"of {ran + saved:,} epochs. Trial {winner.number} won with validation {metric} "
        f"{winner.value:.3f}; the unsearched settings gave {default:.3f}."
    )
    log.info(summary)
    if failures := search.failures:
        log.warning(
            "%d trials failed; trials.tsv says why. The last: %s", len(failures), failures[-1]
        )
    results = read_json(run / "metrics.json")
    facts = {
        "metric": metric,
        "best_trial": winner.number,
        "best": winner.value,
        "unsearched": default,
    }
    tested = {split: results[split] for split in ("test", "val") if split in results}
    write_metrics(
        folder,
        **tested,
        search=facts | {"epochs": ran, "epochs_saved": saved},
        notes=results["notes"],
    )
    log_trials(
        folder / "tensorboard",
        [r for r in records if r["value"] is not None],
        list(settings.search.space),
        f"val/{metric}",
    )

    page = Page(
        f"Search for {settings.model.name} on {settings.data.title}", subtitle, cautions_of([run])
    )
    page.section(
        "Search", f"{summary} Having been picked, the winner's validation score flatters it."
    )
    if test := tested.get("test"):
        page.add(
            "cards",
            cards=[
                ("auROC of the winner, test", f"{test['auroc']:.3f}", "its report is in best_run")
            ],
        )
    for name, figure in (
        ("history", search_history(trials, metric, default)),
        ("importance", search_importance(search.importances())),
    ):
        save_figure(figure, folder / f"{name}.png")
        page.figure(figure, f"The search's {name}")
    page.section("The best trials")
    page.table(
        done.sort_values("value", ascending=metric == "loss")
        .drop(columns=["state", "reason"])[:_TRIALS_SHOWN]
        .map(lambda v: str(v) if isinstance(v, list) else v)
    )
    page.add("code", title="best.yaml", text=(folder / "best.yaml").read_text(encoding="utf-8"))
    page.write(folder / REPORT)


def tune(settings: TuneSettings, make: MakeSettings) -> Path:
    """`make` gives the settings of `train` with further overrides."""
    check_folder(settings, is_study=True)
    check_one_of_many(settings, "tune")
    dataset = prepare_for(settings).dataset
    if not len(dataset.part("val")):
        raise InputError("tune judges trials on validation rows. Set split.val above 0.")
    with output_folder(settings, f"tune-{settings.model.name}", is_study=True) as folder:
        keep_dataset(dataset, folder)
        remove(folder / f"{JOURNAL}.lock")  # left by a killed worker
        search = Search(settings.search, folder, settings.seed)
        problem = settings.model_dump(
            mode="json",
            include={"model": True, "features": True, "search": {"space", "layers", "metric"}},
        )
        search.check_same_problem(
            fingerprint([problem, dataset.table[["name", "label", "split"]].to_numpy().tolist()])
        )
        search.fail_running()
        dashboard = (
            f"optuna-dashboard {shlex.quote(settings.search.storage or str(folder / JOURNAL))}"
        )
        log.info("To watch the study: %s", dashboard)
        try:
            run_workers(search, settings, make, folder)
        finally:
            write_table(folder / "trials.tsv", pd.DataFrame(search.records()))

        best, run = make(search.winner().user_attrs["overrides"]), folder / "best_run"
        if "unsearched" not in search.study.user_attrs:
            log.info("Fitting the unsearched settings, to compare")
            search.study.set_user_attr("unsearched", Objective(make, settings.search.metric)([]))
        write_text(folder / "best.yaml", config_text(best))
        if (run / CONFIG).exists() and changed_settings(best, run):
            remove(run)  # further trials found a better one
        train_inside(run, _winners_data(best, search, make), best)
        _write_results(search, settings, folder, run, describe(settings, dataset))
    log.info("Report: %s\nTo open the study: %s", folder / REPORT, dashboard)
    return folder
