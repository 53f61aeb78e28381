"""What the commands that train a run for each entry of a list share."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from seqenh.errors import InputError
from seqenh.settings.studies import ManyRuns
from seqenh.training.fit import prepare_for
from seqenh.workflows.folder import FITS, REPORT, check_folder, output_folder
from seqenh.workflows.train import check_one_of_many, train_inside

log = logging.getLogger(__name__)


@contextmanager
def study_folder(settings: ManyRuns, command: str) -> Iterator[Path]:
    check_folder(settings, is_study=True)
    for run in settings.runs.values():
        check_one_of_many(run, command)
    with output_folder(settings, command, is_study=True) as folder:
        yield folder
    log.info("Report: %s", folder / REPORT)


def train_each(settings: ManyRuns, folder: Path) -> dict[str, Path]:
    # All the data first: a fault in the last dataset should not wait for the first model.
    prepared = {name: prepare_for(run) for name, run in settings.runs.items()}
    for name, each in prepared.items():
        if each.dataset.outputs or not len(each.dataset.part("test")):
            raise InputError(f"{name} needs one output, and test rows. Set split.test above 0.")
    runs = {}
    for number, (name, run) in enumerate(settings.runs.items(), 1):
        log.info("Run %d of %d: %s", number, len(prepared), name)
        runs[name] = train_inside(folder / FITS / name, prepared[name], run)
    return runs
