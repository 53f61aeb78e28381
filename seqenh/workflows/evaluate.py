"""`seqenh evaluate`: test a trained model on another dataset."""

import logging
from pathlib import Path

from seqenh.data.build import prepare
from seqenh.data.splits import check_classes
from seqenh.errors import InputError
from seqenh.io.tables import write_table
from seqenh.models.ensemble import one_output
from seqenh.models.storage import load_model
from seqenh.report.page import Page
from seqenh.report.sections import add_data
from seqenh.settings.commands import EvaluateSettings
from seqenh.settings.data import Windowing
from seqenh.workflows.folder import REPORT, check_folder, config_text, output_folder
from seqenh.workflows.judging import cautions_for, judge, predictions, write_metrics
from seqenh.workflows.prepare import describe
from seqenh.workflows.seen import unseen_by

log = logging.getLogger(__name__)


def evaluate(settings: EvaluateSettings) -> Path:
    check_folder(settings)
    model, data = load_model(settings.run, device=settings.device), settings.data
    if isinstance(data, Windowing) and data.window == "auto":
        data = data.model_copy(update={"window": max(model.window - 2 * data.flank, 10)})
    dataset = prepare(settings.model_copy(update={"data": data})).dataset
    if not dataset.outputs:
        model = one_output(model, settings.output)
    elif dataset.outputs != model.outputs or settings.output:
        raise InputError(
            "data with several outputs needs a model with the same ones, and no output=."
        )

    has_test_files = bool(getattr(data, "test_positives", None))
    only_test = settings.rows == "test" or (settings.rows == "auto" and has_test_files)
    asked = dataset.part("test") if only_test else dataset.assign(split="test")
    check_classes(asked, {"test"})
    rows = unseen_by(settings.run, asked, ["test"])
    seen = len(asked) - len(rows)
    note = f"{seen:,} of {len(asked):,} rows are left out, as the model learned from them."
    log.info(note)
    rows = rows.noting(note)
    with output_folder(settings, "evaluate") as folder:
        scores, cautions = model.score(rows.sequences), cautions_for(model, rows)
        verdict = judge("test", rows, scores, model.threshold, dataset.part("train"))
        rows.write_tables(folder)
        write_table(folder / "predictions.tsv", predictions(rows, scores))
        write_metrics(folder, test=verdict.summary(), notes=[*cautions, *rows.notes])
        page = Page(f"{settings.run.name} on {data.title}", describe(settings, rows), cautions)
        verdict.add_to(page, settings.run.name)
        add_data(page, rows)
        page.add("code", title="Settings", text=config_text(settings))
        page.write(folder / REPORT)
    log.info("Report: %s", folder / REPORT)
    return folder
