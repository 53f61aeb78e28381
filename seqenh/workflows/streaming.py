"""What the commands that apply a model to a stream of rows share."""

import logging
import sys
from collections import Counter
from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path

import pandas as pd

from seqenh.data.records import Records
from seqenh.io.files import writing
from seqenh.io.tables import append_table
from seqenh.models.ensemble import one_output
from seqenh.models.storage import load_model
from seqenh.models.trained import OK, TrainedModel
from seqenh.progress import progress
from seqenh.settings.commands import UsesRun

log = logging.getLogger(__name__)


def model_in_use(settings: UsesRun, *, all_outputs: bool = False) -> TrainedModel:
    model = load_model(settings.run, device=settings.device)
    for note in model.notes:
        log.warning(note)
    return model if all_outputs and settings.output is None else one_output(model, settings.output)


def scored(model: TrainedModel, records: Records) -> pd.DataFrame:
    scores, statuses = model.assess(records.sequences)
    faulty = records.faults != ""
    statuses[faulty] = "no score: " + records.faults[faulty]
    titles = [f"score:{name}" for name in model.outputs] or ["score"]
    table = pd.DataFrame(scores.reshape(len(scores), -1), columns=titles).assign(status=statuses)
    return pd.concat([records.table["name"], table, records.table.drop(columns="name")], axis=1)


def write_rows(tables: Iterable[pd.DataFrame], out: Path | None, unit: str) -> Counter[str]:
    """Write to the file or to standard output, and count the rows of each status."""
    statuses: Counter[str] = Counter()
    with writing(out) if out else nullcontext(sys.stdout) as handle, progress(None, unit) as bar:
        for number, table in enumerate(tables):
            append_table(handle, table, header=number == 0)
            statuses.update(table["status"].value_counts().to_dict())
            bar.update(len(table))
    log.info("%s %s%s", f"{statuses.total():,}", unit, f" written to {out}" if out else "")
    for status, count in statuses.items():
        if status != OK:
            log.warning("%s of them: %s", f"{count:,}", status)
    return statuses
