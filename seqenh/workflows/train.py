"""`seqenh train`: prepare, fit, test, extract motifs, report."""

import logging
from dataclasses import replace
from pathlib import Path

from seqenh.analysis.motifs import motif_sample
from seqenh.data.build import Prepared
from seqenh.errors import InputError
from seqenh.io.databases import load_database
from seqenh.io.tables import write_table
from seqenh.models.device import find_device
from seqenh.models.storage import load_model, save_model
from seqenh.report.board import log_logos
from seqenh.report.page import Page
from seqenh.report.sections import add_data, add_learning, add_members
from seqenh.settings.commands import TrainSettings
from seqenh.settings.data import MultiData
from seqenh.training.fit import fit, prepare_for
from seqenh.training.fitted import Fitted, Job
from seqenh.training.ranks import is_distributed, is_helper
from seqenh.workflows.folder import (
    REPORT,
    changed_settings,
    check_folder,
    config_text,
    output_folder,
)
from seqenh.workflows.judging import cautions_for, judge, predictions, write_metrics
from seqenh.workflows.motifs import find_motifs
from seqenh.workflows.prepare import describe
from seqenh.workflows.seen import check_unchanged, keep_rows, unseen_by

log = logging.getLogger(__name__)

_MOST_KMERS = 200  # `seqenh motifs` takes the time to match more
_SPLIT_TITLES = {"test": "test", "val": "validation"}


def ready_to_fit(prepared: Prepared, settings: TrainSettings) -> tuple[Prepared, Job]:
    """In fine-tuning, the rows that the earlier run learned from are no longer held out."""
    if not settings.init:
        return prepared, Job()
    start = load_model(settings.init, device="cpu")
    dataset = unseen_by(settings.init, prepared.dataset, list(_SPLIT_TITLES))
    log.info(
        "%s held-out rows are left out: init= learned from them",
        f"{len(prepared.dataset) - len(dataset):,}",
    )
    return replace(prepared, dataset=dataset), Job(start=start)


def _write_results(
    fitted: Fitted, prepared: Prepared, settings: TrainSettings, folder: Path
) -> None:
    model, dataset, name = fitted.model, prepared.dataset, settings.model.name
    save_model(model, folder)
    cautions, verdicts = cautions_for(model, dataset), {}
    for split, title in _SPLIT_TITLES.items():
        rows = dataset.part(split)
        scores = model.score(rows.sequences)
        if split == "test":
            write_table(folder / "predictions.tsv", predictions(rows, scores))
        if len(rows):
            verdicts[split] = judge(title, rows, scores, model.threshold, dataset.part("train"))
    summaries = {split: verdict.summary() for split, verdict in verdicts.items()}
    write_metrics(folder, **summaries, training=fitted.facts, notes=[*cautions, *dataset.notes])

    page = Page(f"{name} on {settings.data.title}", describe(settings, dataset), cautions)
    if verdicts:
        next(iter(verdicts.values())).add_to(page, name)
    if "members" in fitted.facts:
        add_members(page, fitted.facts["members"])
    database = load_database(settings.database, settings.cache)
    learned = find_motifs(model, motif_sample(dataset), database, folder, page, most=_MOST_KMERS)
    if fitted.history:
        add_learning(page, fitted.history, fitted.facts["best_epoch"])
        log_logos(folder / "tensorboard", learned.motifs, fitted.facts["best_epoch"])
    add_data(page, dataset)
    page.add("code", title="Settings", text=config_text(settings))
    page.write(folder / REPORT)


def train_prepared(prepared: Prepared, settings: TrainSettings) -> Path:
    prepared, job = ready_to_fit(prepared, settings)
    out = settings.out
    if settings.resume and out and (out / REPORT).exists() and not changed_settings(settings, out):
        check_unchanged(prepared.dataset, out)
        log.info("%s is already finished", out)
        return out
    if is_helper(settings.trainer):
        fit(prepared, settings, replace(job, folder=out or Path("checkpoints")))
        raise SystemExit(0)  # or a script's later steps would run once in every process
    with output_folder(settings, settings.model.name) as folder:
        keep_rows(prepared, settings.init, folder)
        _write_results(
            fit(prepared, settings, replace(job, folder=folder)), prepared, settings, folder
        )
    log.info("Report: %s", folder / REPORT)
    return folder


def check_ready(settings: TrainSettings) -> None:
    """Find what faults can be found before the data is prepared."""
    find_device(settings.trainer.accelerator)
    load_database(settings.database, settings.cache)


def check_one_of_many(settings: TrainSettings, command: str) -> None:
    check_ready(settings)
    if is_distributed(settings.trainer):
        raise InputError(f"{command} trains each model on one device. Leave trainer.devices at 1.")
    if isinstance(settings.data, MultiData) and command != "tune":
        raise InputError(f"{command} takes data with one output, so not data=multi.")


def train_inside(folder: Path, prepared: Prepared, settings: TrainSettings) -> Path:
    """One run of a larger study. If it was begun or finished before, that work is kept."""
    own = {name: getattr(settings, name) for name in TrainSettings.model_fields}
    own |= {"out": folder, "overwrite": False, "resume": True}
    return train_prepared(prepared, TrainSettings.model_construct(**own))


def train(settings: TrainSettings) -> Path:
    if is_helper(settings.trainer):
        logging.getLogger("seqenh").setLevel(logging.ERROR)
    else:
        check_folder(settings)
    check_ready(settings)
    return train_prepared(prepare_for(settings), settings)
