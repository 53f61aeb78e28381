"""`seqenh prepare`: build the dataset and stop."""

import logging
from pathlib import Path

from seqenh.data.build import prepare as prepare_dataset
from seqenh.data.dataset import Dataset
from seqenh.report.page import Page
from seqenh.report.plots import balance
from seqenh.report.sections import add_data
from seqenh.report.style import save_figure
from seqenh.settings.commands import PrepareSettings
from seqenh.settings.data import DatasetSettings
from seqenh.workflows.folder import REPORT, check_folder, config_text, output_folder

log = logging.getLogger(__name__)


def describe(settings: DatasetSettings, dataset: Dataset) -> str:
    """One line on a dataset, for the top of a report."""
    positives, lengths = int(dataset.labels.sum()), dataset.sequences.lengths
    low, high = lengths.min(), lengths.max()
    size = f"{low:,} bp" if low == high else f"{low:,} to {high:,} bp"
    source = f"negatives={settings.negatives.kind}" if settings.negatives else "given"
    return (
        f"{positives:,} positives and {len(dataset) - positives:,} negatives ({source}) of {size}."
    )


def prepare(settings: PrepareSettings) -> Path:
    check_folder(settings)
    dataset = prepare_dataset(settings).dataset
    with output_folder(settings, "dataset") as folder:
        dataset.archive(folder)
        dataset.write_fasta(folder)
        save_figure(balance(dataset), folder / "balance.png")
        page = Page(settings.data.title, describe(settings, dataset))
        add_data(page, dataset)
        page.add("code", title="Settings", text=config_text(settings))
        page.write(folder / REPORT)
    log.info("Dataset written to %s", folder)
    return folder
