"""`seqenh predict`: score sequences or regions, a batch at a time."""

from pathlib import Path

from seqenh.data.records import read_records
from seqenh.settings.commands import PredictSettings
from seqenh.workflows.folder import check_file
from seqenh.workflows.streaming import model_in_use, scored, write_rows


def predict(settings: PredictSettings) -> Path | None:
    check_file(settings, settings.out)
    model = model_in_use(settings, all_outputs=True)
    write_rows(
        (scored(model, part) for part in read_records(settings, model.window)),
        settings.out,
        "records",
    )
    return settings.out
