"""The user's sequences to score, from FASTA or from regions of a genome, a batch at a time."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from seqenh.data.windows import SPAN, centred
from seqenh.io.contigs import check_assembly, map_names, placement_faults, rename_to_genome
from seqenh.io.fasta import stream_fasta
from seqenh.io.genome import Genome, open_genome
from seqenh.io.regions import coordinate_names, stream_regions
from seqenh.io.sequences import Sequences, wipe_soft_mask
from seqenh.settings.commands import ReadsInput

log = logging.getLogger(__name__)

_BASES_PER_BATCH = 1 << 24


class Records(NamedTuple):
    table: pd.DataFrame  # name, and for regions chrom, start and end as they were given
    sequences: Sequences
    faults: np.ndarray  # why a record has no sequence, or an empty string


def _from_regions(path: Path, genome: Genome, window: int | None) -> Iterator[Records]:
    for number, given in enumerate(stream_regions(path)):
        if number == 0:
            placed = rename_to_genome(given, genome, path)
            check_assembly(placed.regions, genome, path)
            if placed.note:
                log.info(placed.note)
        windows = given.assign(
            chrom=given["chrom"].map(map_names(given["chrom"].unique(), genome.lengths))
        )
        windows = windows if window is None else centred(windows, window)
        names = given["name"].mask(given["name"].isin(["", "."]), coordinate_names(given))
        faults = placement_faults(windows, genome)
        lengths = (windows["end"] - windows["start"]).where(faults == "", 0)
        for rows in windows.groupby(lengths.cumsum() // _BASES_PER_BATCH).indices.values():
            fetched = genome.fetch(windows.iloc[rows[faults[rows] == ""]])
            wipe_soft_mask(fetched)
            table = given[SPAN].iloc[rows].assign(name=names).reset_index(drop=True)
            yield Records(
                table, Sequences.packed(fetched.codes, lengths.to_numpy()[rows]), faults[rows]
            )


def read_records(settings: ReadsInput, model_window: int) -> Iterator[Records]:
    if settings.genome:
        window = model_window if settings.window == "model" else settings.window
        yield from _from_regions(
            settings.input, open_genome(settings.genome, settings.cache), window
        )
        return
    for part in stream_fasta(settings.input, hint="If it holds regions, add genome=FILE."):
        yield Records(
            pd.DataFrame({"name": part.names}), part.sequences, np.full(len(part.lines), "", object)
        )
