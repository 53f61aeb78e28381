"""Regions on a genome as rows of a dataset."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from seqenh.data.dataset import OUTPUT, Dataset
from seqenh.data.groups import footprints
from seqenh.data.intervals import overlaps
from seqenh.data.rules import pick_regions
from seqenh.data.windows import SPAN, cut_windows, load_spans, place_regions, resolve_window
from seqenh.io.genome import Genome
from seqenh.io.regions import read_regions
from seqenh.settings.data import Negatives, RegionData, RegionNegatives


class RegionRows(NamedTuple):
    dataset: Dataset  # the positives, and the user's own negatives if any
    off_limits: pd.DataFrame  # what no drawn window may touch


def _with_outputs(sets: dict[str, Dataset]) -> Dataset:
    """A window counts for each set that has a window or region over any of its central half."""
    union = Dataset.join(list(sets.values()))
    union = union.take(~union.table.duplicated(SPAN))
    table, margin = union.table, union.table["length"] // 4
    middles = table.assign(start=table["start"] + margin, end=table["end"] - margin)
    labels = {
        OUTPUT + name: overlaps(middles, footprints(own.table)).astype(int)
        for name, own in sets.items()
    }
    return union.assign(**labels)


def region_rows(
    sets: dict[str, RegionData],
    negatives: Negatives | None,
    genome: Genome,
    rng: np.random.Generator,
) -> RegionRows:
    """Several sets each become an output. They share the first one's way of cutting windows."""
    data = next(iter(sets.values()))
    picks = [pick_regions(each, genome) for each in sets.values()]
    window = resolve_window(pd.concat([picked.regions for picked in picks]), data)
    excluded = load_spans(data.exclude, genome)
    parts = {}
    for name, picked in zip(sets, picks, strict=True):
        part = cut_windows(picked.regions, genome, data, window=window, excluded=excluded)
        if len(picked.dropped):
            part = replace(
                part, dropped=pd.concat([picked.dropped, part.dropped], ignore_index=True)
            )
        parts[name] = part.assign(label=1, split=None).noting(*picked.notes)
    positives = _with_outputs(parts) if len(parts) > 1 else parts[name]
    if data.window == "auto":
        positives = positives.noting(f"Windows are {window:,} bp, from the regions' median length.")
    # A region that yielded no window is an enhancer all the same.
    enhancers = pd.concat([*(picked.active for picked in picks), footprints(positives.table)])
    if not isinstance(negatives, RegionNegatives):
        return RegionRows(positives, pd.concat([enhancers, excluded]))

    path = Path(negatives.regions)
    placed = place_regions(read_regions(path), genome, path)
    own = cut_windows(placed.regions, genome, data, window=window, excluded=excluded)
    own = own.assign(label=0, split=None).noting(placed.note)
    if negatives.shared == "drop":
        others = pd.concat([placed.regions[SPAN], own.table[SPAN]])
        positives = positives.drop(overlaps(positives.table, others), "overlaps a negative region")
    own = own.drop(overlaps(own.table, enhancers), "overlaps a positive region")
    if negatives.ratio is not None:
        wanted = round(negatives.ratio * len(positives))
        if wanted > len(own):
            own = own.noting(f"{wanted:,} negatives were asked for; the file gives {len(own):,}.")
        own = own.drop(rng.permutation(len(own)) >= wanted, "not needed at this negatives.ratio")
    return RegionRows(Dataset.join([positives, own]), pd.concat([enhancers, excluded]))
