"""`seqenh predict`: score sequences or regions, a batch at a time."""

import logging
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pandas as pd

from seqenh.data.windows import centred
from seqenh.errors import InputError
from seqenh.io.contigs import check_assembly, placement_faults, rename_to_genome
from seqenh.io.fasta import stream_fasta
from seqenh.io.files import writing
from seqenh.io.genome import Genome, open_genome
from seqenh.io.regions import coordinate_names, read_regions
from seqenh.io.sequences import wipe_soft_mask
from seqenh.io.tables import append_table
from seqenh.models.storage import load_model
from seqenh.models.trained import OK, TrainedModel
from seqenh.progress import progress
from seqenh.settings.commands import PredictSettings

log = logging.getLogger(__name__)

_BASES_PER_BATCH = 1 << 24


def _score_fasta(model: TrainedModel, path: Path) -> Iterator[pd.DataFrame]:
    for records in stream_fasta(path, hint="If it holds regions, add genome=FILE."):
        values, statuses = model.assess(records.sequences)
        yield pd.DataFrame({"name": records.names, "score": values, "status": statuses})


def _score_regions(
    model: TrainedModel, path: Path, genome: Genome, window: int | None
) -> Iterator[pd.DataFrame]:
    given = read_regions(path)
    placed = rename_to_genome(given, genome, path)
    check_assembly(placed.regions, genome, path)
    if placed.note:
        log.info(placed.note)
    windows = placed.regions if window is None else centred(placed.regions, window)
    lengths = windows["end"] - windows["start"]
    if window and (resized := int((lengths != given["end"] - given["start"]).sum())):
        log.info("%s regions are scored by their central %d bp", f"{resized:,}", window)

    for _, batch in windows.groupby(lengths.cumsum() // _BASES_PER_BATCH):
        faults = placement_faults(batch, genome)
        usable = faults == ""
        values, statuses = np.full(len(batch), np.nan, np.float32), "no score: " + faults
        sequences = genome.fetch(batch[usable])
        wipe_soft_mask(sequences)
        values[usable], statuses[usable] = model.assess(sequences)
        rows = given.loc[batch.index]
        names = rows["name"].mask(rows["name"].isin(["", "."]), coordinate_names(rows))
        scored = pd.DataFrame({"name": names, "score": values, "status": statuses})
        yield scored.join(rows[["chrom", "start", "end"]])


def predict(settings: PredictSettings) -> Path | None:
    out = settings.out
    if (
        out
        and out.exists()
        and any(out.samefile(p) for p in (settings.input, settings.genome) if p)
    ):
        raise InputError(f"out={out} is one of the inputs. Choose another name.")
    model = load_model(settings.run, device=settings.device)
    for note in model.notes:
        log.warning(note)
    if settings.genome:
        window = model.window if settings.window == "model" else settings.window
        genome = open_genome(settings.genome, settings.cache)
        tables = _score_regions(model, settings.input, genome, window)
    else:
        tables = _score_fasta(model, settings.input)

    statuses: Counter[str] = Counter()
    with (
        writing(out) if out else nullcontext(sys.stdout) as handle,
        progress(None, "records") as bar,
    ):
        for table in tables:
            append_table(handle, table, header=not statuses)
            statuses.update(table["status"].value_counts().to_dict())
            bar.update(len(table))
    log.info("%s records%s", f"{statuses.total():,}", f" written to {out}" if out else "")
    for status, count in statuses.items():
        if status != OK:
            log.warning("%s of them: %s", f"{count:,}", status)
    return out
